"""The other services, as far as the publisher needs them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

from newsloom.contracts import lattice_pb2
from newsloom.contracts.gatherer_pb2 import (
    ListFeedsRequest,
    ListFeedsResponse,
    ResumeFeedRequest,
    ResumeFeedResponse,
    SubmitRequest,
    SubmitResponse,
)
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.contracts.lattice_pb2_grpc import LatticeServiceStub
from newsloom.contracts.threader_pb2 import EditRequest, EditResponse, MatchRequest, MatchResponse
from newsloom.contracts.threader_pb2_grpc import ThreaderServiceStub
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_client import dial

THREADER_SECONDS = 20
GATHERER_SECONDS = 60
LATTICE_SECONDS = 180
# A new lattice may be in DNS while it is still catching up, and then refuses these at once.
_LATTICE_QUERIES = [
    method
    for method in lattice_pb2.DESCRIPTOR.services_by_name["LatticeService"].methods
    if method.name != "AwaitUpdate"
]


class Threader(Protocol):
    @property
    def Match(self) -> Callable[[MatchRequest], MatchResponse]: ...

    @property
    def Edit(self) -> Callable[[EditRequest], EditResponse]: ...


class Gatherer(Protocol):
    @property
    def Submit(self) -> Callable[[SubmitRequest], SubmitResponse]: ...

    @property
    def ListFeeds(self) -> Callable[[ListFeedsRequest], ListFeedsResponse]: ...

    @property
    def ResumeFeed(self) -> Callable[[ResumeFeedRequest], ResumeFeedResponse]: ...


@dataclass(frozen=True)
class Peers:
    threader: Threader
    gatherer: Gatherer
    lattice: LatticeServiceStub  # always over gRPC, so that a long call can be cancelled

    @classmethod
    def dial(cls, threader: str, gatherer: str, lattice: str, server: ServerSettings) -> Self:
        return cls(
            ThreaderServiceStub(dial(threader, server, THREADER_SECONDS)),
            GathererServiceStub(dial(gatherer, server, GATHERER_SECONDS)),
            LatticeServiceStub(dial(lattice, server, LATTICE_SECONDS, _LATTICE_QUERIES)),
        )

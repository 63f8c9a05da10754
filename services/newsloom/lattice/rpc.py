"""The lattice service over gRPC."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import grpc

from newsloom.contracts.lattice_pb2 import DESCRIPTOR
from newsloom.contracts.lattice_pb2_grpc import add_LatticeServiceServicer_to_server
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.queries import Queries
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.serving.grpc_server import Api

Request = TypeVar("Request")
Response = TypeVar("Response")

AT_ONCE = 4  # calls; the rest wait their turn, which bounds memory
WAIT_SECONDS = 0.2


class LatticeRpc:
    def __init__(self, queries: Queries, ready: Callable[[], bool]) -> None:
        self._ready = ready
        self._turns = threading.Semaphore(AT_ONCE)
        self.ListTerms = self._served(queries.list_terms)
        self.BuildLattice = self._served(queries.build_lattice)
        self.Browse = self._served(queries.browse)
        self.SuggestTerms = self._served(queries.suggest_terms)
        self.FindChains = self._served(queries.find_chains)
        self.Connect = self._served(queries.connect)
        self.ScoreChain = self._served(queries.score_chain)
        # It does no work, so it takes no turn.
        self.AwaitUpdate = lambda request, _: queries.await_update(request)

    def _served(
        self, answer: Callable[[Request, Cancellation], Response]
    ) -> Callable[[Request, grpc.ServicerContext], Response]:
        def call(request: Request, context: grpc.ServicerContext) -> Response:
            if not self._ready():
                raise Unavailable("the lattice's index is still catching up")
            cancellation = Cancellation()
            context.add_callback(cancellation.set)
            if not context.is_active():
                cancellation.set()
            while not self._turns.acquire(timeout=WAIT_SECONDS):
                cancellation.check()
            try:
                cancellation.check()
                return answer(request, cancellation)
            finally:
                self._turns.release()

        return call


def api(queries: Queries, ready: Callable[[], bool] = lambda: True) -> Api:
    servicer: Any = LatticeRpc(queries, ready)
    return Api(
        DESCRIPTOR.services_by_name["LatticeService"].full_name,
        lambda server: add_LatticeServiceServicer_to_server(servicer, server),
    )

"""Calls to the lattice, passed on so that no answer shows what the archive has withdrawn.

The lattice follows the log at its own pace, and a search may outlast a kill.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import grpc

from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.lattice_pb2_grpc import (
    LatticeServiceServicer,
    add_LatticeServiceServicer_to_server,
)
from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive import Archive
from newsloom.publisher.peers import Peers
from newsloom.runtime.errors import NotFound, Unavailable
from newsloom.runtime.serving.grpc_client import refusals
from newsloom.runtime.serving.grpc_server import Api

SERVICE = pb.DESCRIPTOR.services_by_name["LatticeService"]
ATTEMPTS = 3

# Takes a function to call if the client leaves.
OnLeaving = Callable[[Callable[[], Any]], object]


class LatticeProxy:
    def __init__(self, archive: Archive, peers: Peers, check_ready: Callable[[], None]) -> None:
        self._archive, self._peers, self._check_ready = archive, peers, check_ready

    def ask(self, method: str, request: Any, on_leaving: OnLeaving) -> Any:
        """Raises grpc.FutureCancelledError if the client leaves."""
        self._check_ready()  # or the archive may not know of a kill either
        channel = getattr(request, "scope", request).channel
        for _ in range(ATTEMPTS):
            answer = self._call(method, request, on_leaving)
            if not (missed := self._last_missed(channel, answer)):
                return answer
            self._call(
                "AwaitUpdate", pb.AwaitUpdateRequest(channel=channel, sequence=missed), on_leaving
            )
        raise Unavailable("articles keep being withdrawn during the search; try again shortly")

    def api(self) -> Api:
        def answer(method: str, request: Any, context: grpc.ServicerContext) -> Any:
            return self.ask(method, request, context.add_callback)

        servicer = LatticeServiceServicer()  # type: ignore[abstract]
        for method in {*SERVICE.methods_by_name} - {"AwaitUpdate"}:
            setattr(servicer, method, partial(answer, method))
        return Api(SERVICE.full_name, partial(add_LatticeServiceServicer_to_server, servicer))

    def _call(self, method: str, request: Any, on_leaving: OnLeaving) -> Any:
        call = getattr(self._peers.lattice, method).future(request)
        on_leaving(call.cancel)
        with refusals():
            return call.result()

    def _last_missed(self, channel: str, answer: Any) -> int:
        """The last withdrawal after the answer's snapshot whose words it may show; 0 if none."""
        with suppress(NotFound), self._archive.read(channel) as snapshot:
            head, keys = snapshot.head, _keys_quoted(answer)
            if answer.sequence < head.forgotten:
                return head.reworded if head.reworded > answer.sequence else 0
            for change in reversed(snapshot.changes(answer.sequence, head.reworded, -1)):
                is_withdrawal = change.kind == ThreadUpdate.KIND_ARTICLE_WITHDRAWN
                if is_withdrawal and (keys is None or change.key in keys):
                    return change.sequence
        return 0


def _keys_quoted(answer: Any) -> set[str] | None:
    """Chains show only the words of their own articles. Other answers may show anyone's."""
    if isinstance(answer, pb.FindChainsResponse) and not answer.path:
        return {step.article.key for chain in answer.chains for step in chain.steps}
    if isinstance(answer, pb.ConnectResponse | pb.ScoreChainResponse):
        articles = [*(step.article for step in answer.chain.steps), *getattr(answer, "ends", ())]
        return {article.key for article in articles}
    return None

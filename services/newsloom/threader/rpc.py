"""The threader's gRPC service: Match and Edit."""

from collections.abc import Callable

import grpc

from newsloom.contracts.threader_pb2 import EditRequest, EditResponse, MatchRequest, MatchResponse
from newsloom.contracts.threader_pb2_grpc import (
    ThreaderServiceServicer,
    add_ThreaderServiceServicer_to_server,
)
from newsloom.contracts.updates_pb2 import EditorCommand, ThreaderInput
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.runtime.errors import TooCostly
from newsloom.runtime.serving.grpc_server import Api
from newsloom.threader.inputs import check

DEFAULT_CHANNEL = "main"
MAX_DRAFT_BYTES = 1 << 20
MAX_COMMAND_BYTES = 16 << 20

Match = Callable[[str, AnalyzedBatch], MatchResponse]
# Gives the owner's answer, or None if the channel is ours.
Forward = Callable[[MatchRequest, grpc.ServicerContext], MatchResponse | None]


class ThreaderRpc(ThreaderServiceServicer):
    """`enqueue` returns once the command is durable."""

    def __init__(
        self,
        analyze: Analyze,
        match: Match,
        enqueue: Callable[[EditorCommand], None],
        forward: Forward = lambda request, context: None,
    ) -> None:
        self._analyze = analyze
        self._match = match
        self._enqueue = enqueue
        self._forward = forward

    def Match(self, request: MatchRequest, context: grpc.ServicerContext) -> MatchResponse:
        request.channel = request.channel or DEFAULT_CHANNEL
        if not (request.draft.title.strip() or request.draft.body.strip()):
            raise UserError("a draft needs a title or a body")
        if request.draft.ByteSize() > MAX_DRAFT_BYTES:
            raise TooCostly(f"a draft may have at most {MAX_DRAFT_BYTES:,} bytes")
        if (answer := self._forward(request, context)) is not None:
            return answer
        return self._match(request.channel, self._analyze([request.draft]))

    def Edit(self, request: EditRequest, context: grpc.ServicerContext) -> EditResponse:
        command = request.command
        command.channel = command.channel or DEFAULT_CHANNEL
        if command.ByteSize() > MAX_COMMAND_BYTES:
            raise TooCostly(f"a command may have at most {MAX_COMMAND_BYTES:,} bytes")
        try:
            check(ThreaderInput(command=command))
        except ValueError as error:
            raise UserError(str(error)) from None
        self._enqueue(command)
        return EditResponse()


def api(servicer: ThreaderRpc) -> Api:
    return Api(
        name="newsloom.v1.ThreaderService",
        add=lambda server: add_ThreaderServiceServicer_to_server(servicer, server),
        edits=frozenset({"Edit"}),
    )

"""The publisher over gRPC."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import grpc

from newsloom.contracts.publisher_pb2 import (
    ListChainsRequest,
    ListChainsResponse,
    SendCommandRequest,
    SendCommandResponse,
    SubscribeRequest,
    SubscribeResponse,
)
from newsloom.contracts.publisher_pb2_grpc import add_PublisherServiceServicer_to_server
from newsloom.publisher import reader_languages
from newsloom.publisher.api import PublisherApi, selection_of
from newsloom.publisher.live import Broadcasts, SubscriberLimit
from newsloom.runtime.serving.auth import ServerSettings, authorize
from newsloom.runtime.serving.grpc_server import MAX_CALLS, Api, token_in

RECHECK_SECONDS = 30


def unary(answer: Callable[[Any], Any]) -> Callable[[Any, grpc.ServicerContext], Any]:
    def call(request: Any, context: grpc.ServicerContext) -> Any:
        header = dict(context.invocation_metadata()).get(reader_languages.HEADER, "")
        with reader_languages.accepting(str(header)):
            return answer(request)

    return call


class PublisherRpc:
    def __init__(
        self, publisher: PublisherApi, broadcasts: Broadcasts, server: ServerSettings
    ) -> None:
        self._server = server
        self._desk = publisher
        self._broadcasts = broadcasts
        self._limit = SubscriberLimit(MAX_CALLS * 3 // 4)  # each holds one of the server's threads
        self.ListChannels = unary(publisher.list_channels)
        self.ListThreads = unary(publisher.list_threads)
        self.GetThread = unary(publisher.get_thread)
        self.ListStrands = unary(publisher.list_strands)
        self.GetDigest = unary(publisher.get_digest)
        self.ListRelated = unary(publisher.list_related)
        self.Search = unary(publisher.search)
        self.ListSources = unary(publisher.list_sources)
        self.Lookup = unary(publisher.lookup)
        self.CatchUp = unary(publisher.catch_up)
        self.CatchUpChannel = unary(publisher.catch_up_channel)
        self.ExportTimeline = unary(publisher.export_timeline)
        self.MatchDraft = unary(publisher.match_draft)
        self.ListUpdates = unary(publisher.list_updates)
        self.GetCommand = unary(publisher.get_command)
        self.ListCommands = unary(publisher.list_commands)

    def SendCommand(
        self, request: SendCommandRequest, context: grpc.ServicerContext
    ) -> SendCommandResponse:
        editor = authorize(self._server, token_in(context.invocation_metadata()), edit=True)
        return self._desk.send_command(request, editor)

    def ListChains(
        self, request: ListChainsRequest, context: grpc.ServicerContext
    ) -> ListChainsResponse:
        leaving: Any = context.add_callback
        return ListChainsResponse(
            found=self._desk.lattice.ask("FindChains", request.query, leaving)
        )

    def Subscribe(
        self, request: SubscribeRequest, context: grpc.ServicerContext
    ) -> Iterator[SubscribeResponse]:
        archive, broadcasts = self._desk.archive, self._broadcasts
        with self._limit.taken():
            page = self._desk.open_stream(request)
            broadcast = broadcasts.join(page.channel, selection_of(request))
            context.add_callback(archive.wake)
            yield SubscribeResponse(page=page)

            def woken() -> bool:
                return (
                    broadcast.has_news(page.sequence) or broadcasts.ended or not context.is_active()
                )

            while not page.reset and context.is_active():
                broadcasts.raise_if_ended()
                if broadcast.has_news(page.sequence):
                    page = broadcast.page(page.sequence).message
                    yield SubscribeResponse(page=page)
                else:
                    archive.wait(woken, RECHECK_SECONDS)


def api(publisher: PublisherApi, broadcasts: Broadcasts, server: ServerSettings) -> Api:
    servicer: Any = PublisherRpc(publisher, broadcasts, server)
    return Api(
        name="newsloom.v1.PublisherService",
        add=partial(add_PublisherServiceServicer_to_server, servicer),
        edits=frozenset({"SendCommand", "ListCommands"}),
    )

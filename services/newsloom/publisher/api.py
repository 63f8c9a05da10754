"""Every call that the publisher answers, whether it came by HTTP or by gRPC."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.threader_pb2 import EditRequest, MatchRequest
from newsloom.domain.errors import UserError
from newsloom.publisher import reader_languages
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.archive.history import History
from newsloom.publisher.edits import history
from newsloom.publisher.edits.commands import command_for, outcome_of
from newsloom.publisher.lattice_proxy import LatticeProxy
from newsloom.publisher.overview import digest, related, strands
from newsloom.publisher.peers import Peers
from newsloom.publisher.queries import catch_up, listing, lookup, thread, timeline
from newsloom.publisher.queries.articles import Plain
from newsloom.publisher.queries.limits import size
from newsloom.publisher.queries.match import describe_match
from newsloom.publisher.queries.updates import Selection, page_of_updates
from newsloom.publisher.search import results, sources
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.serving.grpc_client import refusals

COMMAND_SECONDS = 10.0
LAG_SECONDS = 2.0  # how long a replica may take to reach a number that another has given out
MAX_UPDATES = 1_000
PENDING = api.CommandOutcome.STATE_PENDING

WithCursor = (
    api.ListUpdatesRequest | api.SubscribeRequest | api.CatchUpRequest | api.CatchUpChannelRequest
)


class PublisherApi:
    def __init__(self, archive: Archive, peers: Peers, ready: Callable[[], bool]) -> None:
        self.archive = archive
        self.peers = peers
        self.lattice = LatticeProxy(archive, peers, self.check_ready)
        self.ready = ready

    @contextmanager
    def read(self, channel: str) -> Iterator[Snapshot]:
        self.check_ready()
        with self.archive.read(channel) as snapshot:
            snapshot.reader_languages = reader_languages.wanted()
            yield snapshot

    def check_ready(self) -> None:
        # Part way through a replay, the archive may hold text that has since been killed.
        if not self.ready():
            raise Unavailable("the publisher is catching up; try again shortly")

    def list_channels(self, request: api.ListChannelsRequest) -> api.ListChannelsResponse:
        self.check_ready()
        return listing.list_channels(self.archive)

    def list_threads(self, request: api.ListThreadsRequest) -> api.ListThreadsResponse:
        with self.read(request.channel) as snapshot:
            return listing.list_threads(snapshot, request)

    def get_thread(self, request: api.GetThreadRequest) -> api.GetThreadResponse:
        with self.read(request.channel) as snapshot:
            return thread.get_thread(snapshot, request)

    def get_plain_thread(self, request: api.GetThreadRequest) -> Plain:
        with self.read(request.channel) as snapshot:
            return thread.plain_thread(snapshot, request)

    def list_strands(self, request: api.ListStrandsRequest) -> api.ListStrandsResponse:
        with self.read(request.channel) as snapshot:
            return strands.list_strands(snapshot, request)

    def get_digest(self, request: api.GetDigestRequest) -> api.GetDigestResponse:
        with self.read(request.channel) as snapshot:
            return digest.get_digest(snapshot, request)

    def list_related(self, request: api.ListRelatedRequest) -> api.ListRelatedResponse:
        with self.read(request.channel) as snapshot:
            return related.list_related(snapshot, request)

    def search(self, request: api.SearchRequest) -> api.SearchResponse:
        channels = results.channels_of(request, [head.channel for head in self.archive.heads()])
        with ExitStack() as stack:
            snapshots = [stack.enter_context(self.read(channel)) for channel in channels]
            return results.search(snapshots, request)

    def list_sources(self, request: api.ListSourcesRequest) -> api.ListSourcesResponse:
        with self.read(request.channel) as snapshot:
            return sources.list_sources(snapshot, request)

    def lookup(self, request: api.LookupRequest) -> api.LookupResponse:
        with self.read(request.channel) as snapshot:
            return lookup.lookup(snapshot, request)

    def catch_up(self, request: api.CatchUpRequest) -> api.CatchUpResponse:
        self.cursor_of(request)
        with self.read(request.channel) as snapshot:
            return catch_up.in_thread(snapshot, request)

    def catch_up_channel(self, request: api.CatchUpChannelRequest) -> api.CatchUpChannelResponse:
        self.cursor_of(request)
        with self.read(request.channel) as snapshot:
            return catch_up.in_channel(snapshot, request)

    def export_timeline(self, request: api.ExportTimelineRequest) -> api.ExportTimelineResponse:
        with self.read(request.channel or request.search.channel) as snapshot:
            return timeline.export_timeline(snapshot, request)

    def list_updates(self, request: api.ListUpdatesRequest) -> api.ListUpdatesResponse:
        limit = size("limit", request.limit, 100, MAX_UPDATES)
        after = self.cursor_of(request)
        with self.read(request.channel) as snapshot:
            return page_of_updates(
                snapshot, selection_of(request), after, limit, history=request.history
            )

    def open_stream(
        self, request: api.ListUpdatesRequest | api.SubscribeRequest
    ) -> api.ListUpdatesResponse:
        """A page with no updates, which checks the request and says where the stream starts."""
        after = self.cursor_of(request)
        with self.read(request.channel) as snapshot:
            return page_of_updates(
                snapshot, selection_of(request), after, 1, after or 0, request.history
            )

    def cursor_of(self, request: WithCursor) -> int | None:
        """Gives a lagging replica a moment to reach it."""
        self._reach(request.channel, max(request.after, History.parse(request.history).sequence))
        return request.after if request.HasField("after") else None

    def match_draft(self, request: api.MatchDraftRequest) -> api.MatchDraftResponse:
        if not (request.title.strip() or request.body.strip()):
            raise UserError("a draft needs a title or a body")
        self.check_ready()
        question = MatchRequest(channel=self.archive.head(request.channel).channel)
        for field in ("title", "body", "published_ms", "source", "language"):
            setattr(question.draft, field, getattr(request, field))
        with refusals():
            match = self.peers.threader.Match(question)
        self._reach(request.channel, match.sequence)
        with self.read(request.channel) as snapshot:
            return describe_match(snapshot, match, question.draft)

    def send_command(
        self, request: api.SendCommandRequest, editor: str = ""
    ) -> api.SendCommandResponse:
        """`editor` is the name of the caller's token."""
        if request.undo.command:  # another replica may have just answered it
            self._await_outcome(request.channel, request.undo.command, LAG_SECONDS)
        with self.read(request.channel) as snapshot:
            # Checked first, since a command that worked may have removed what it names.
            if (outcome := outcome_of(snapshot, request.id)).state != PENDING:
                return api.SendCommandResponse(outcome=outcome)
            command = command_for(snapshot, request)
        command.editor, command.made_ms = editor, time.time_ns() // 1_000_000
        with refusals():
            self.peers.threader.Edit(EditRequest(command=command))
        outcome = self._await_outcome(command.channel, command.id, COMMAND_SECONDS)
        return api.SendCommandResponse(outcome=outcome)

    def get_command(self, request: api.GetCommandRequest) -> api.GetCommandResponse:
        with self.read(request.channel) as snapshot:
            return api.GetCommandResponse(outcome=outcome_of(snapshot, request.id))

    def list_commands(self, request: api.ListCommandsRequest) -> api.ListCommandsResponse:
        with self.read(request.channel) as snapshot:
            return history.list_commands(snapshot, request)

    def _await_outcome(self, channel: str, command_id: str, seconds: float) -> api.CommandOutcome:
        asked = api.GetCommandRequest(channel=channel, id=command_id)
        self.archive.wait(lambda: self.get_command(asked).outcome.state != PENDING, seconds)
        return self.get_command(asked).outcome

    def _reach(self, channel: str, sequence: int) -> None:
        self.check_ready()
        self.archive.wait(lambda: self.archive.head(channel).sequence >= sequence, LAG_SECONDS)


def selection_of(request: api.ListUpdatesRequest | api.SubscribeRequest) -> Selection:
    return Selection(request.thread, request.q, request.bodies)

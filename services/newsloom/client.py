"""A typed client for the publisher, over gRPC. Failures are `grpc.RpcError`."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Self, TypeVar

import grpc

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts import watches_pb2 as watching
from newsloom.contracts.lattice_pb2 import Chain, FindChainsRequest, Scope
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.watches_pb2_grpc import WatchServiceStub

Answer = TypeVar("Answer")

RECONNECT_SECONDS = 1.0
SHORTEST_SILENCE = 2.0  # the server refuses pings that come much more often
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_reconnect_backoff_ms", 2_000),
]


class Reset(Exception):
    """The cursor cannot be served. Take a fresh snapshot, and follow from its sequence number."""


class Client:
    def __init__(
        self,
        address: str = "127.0.0.1:8471",
        channel: str = "main",
        token: str | None = None,
        tls: grpc.ChannelCredentials | None = None,
        timeout: float = 30.0,
        silence: float = 30.0,
        language: str = "",
    ) -> None:
        """A link that carries nothing for `silence` seconds is dropped, and `follow` reconnects.

        `language` is the reader's, as in Accept-Language: "fr", or "nl, en;q=0.5".
        """
        options = _OPTIONS + _keepalive(silence)
        self._connection = (
            grpc.secure_channel(address, tls, options)
            if tls
            else grpc.insecure_channel(address, options)
        )
        self._stub = PublisherServiceStub(self._connection)
        self._watches = WatchServiceStub(self._connection)
        self._channel = channel
        metadata = {"authorization": token and f"Bearer {token}", "accept-language": language}
        self._metadata = tuple((name, value) for name, value in metadata.items() if value)
        self._timeout = timeout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def channels(self) -> list[api.ListChannelsResponse.Channel]:
        return list(self._call(self._stub.ListChannels, api.ListChannelsRequest()).channels)

    def threads(
        self,
        order: Literal["latest", "breaking", "largest", "top"] = "latest",
        limit: int = 50,
        page: str = "",
        everything: bool = False,
        since: datetime | None = None,
        until: datetime | None = None,
        source: str = "",
        language: str = "",
        category: str = "",
    ) -> api.ListThreadsResponse:
        """`everything` includes routine and muted threads."""
        request = api.ListThreadsRequest(
            channel=self._channel,
            order=api.ListThreadsRequest.Order.Value(f"ORDER_{order.upper()}"),
            limit=limit,
            page=page,
            include_routine=everything,
            include_muted=everything,
            since_ms=_milliseconds(since),
            until_ms=_milliseconds(until),
            source=source,
            language=language,
            category=category,
        )
        return self._call(self._stub.ListThreads, request)

    def thread(
        self,
        thread: int,
        bodies: bool = False,
        limit: int = 0,
        page: str = "",
        article: str = "",
        strand: int = 0,
        day: str = "",
        zone: str = "",
        path: Literal["", "outline", "full_story"] = "",
    ) -> api.GetThreadResponse:
        """Whole, unless `limit` asks for pages, or `strand`, `day` or `path` for a part."""
        request = api.GetThreadRequest(
            channel=self._channel,
            thread=thread,
            bodies=bodies,
            limit=limit,
            page=page,
            article=article,
            strand=strand,
            day=day,
            zone=zone,
            path=api.GetThreadRequest.Path.Value(f"PATH_{(path or 'unspecified').upper()}"),
        )
        return self._call(self._stub.GetThread, request)

    def strands(self, thread: int) -> api.ListStrandsResponse:
        request = api.ListStrandsRequest(channel=self._channel, thread=thread)
        return self._call(self._stub.ListStrands, request)

    def digest(
        self,
        thread: int,
        zone: str = "",
        limit: int = 0,
        format: Literal["markdown", "csv"] | None = None,
    ) -> api.GetDigestResponse:
        """With a `format`, the answer's `text` is the digest as a cited timeline."""
        request = api.GetDigestRequest(
            channel=self._channel,
            thread=thread,
            zone=zone,
            limit=limit,
            format=api.ExportTimelineRequest.Format.Value(
                f"FORMAT_{(format or 'unspecified').upper()}"
            ),
        )
        return self._call(self._stub.GetDigest, request)

    def related(self, thread: int) -> api.ListRelatedResponse:
        request = api.ListRelatedRequest(channel=self._channel, thread=thread)
        return self._call(self._stub.ListRelated, request)

    def search(
        self,
        words: str = "",
        since: datetime | None = None,
        until: datetime | None = None,
        source: str = "",
        category: str = "",
        page: str = "",
        *,
        query: str = "",
        channels: Sequence[str] = (),
        thread: int = 0,
        through: int = 0,
        zone: str = "",
    ) -> api.SearchResponse:
        """`query` takes AND, OR, NOT, brackets, phrases and names. `channels=["*"]` is all."""
        request = api.SearchRequest(
            channel=self._channel,
            q=words,
            since_ms=_milliseconds(since),
            until_ms=_milliseconds(until),
            source=source,
            category=category,
            page=page,
            query=query,
            channels=_listed(channels),
            thread=thread,
            through=through,
            zone=zone,
        )
        return self._call(self._stub.Search, request)

    def sources(self, containing: str = "") -> api.ListSourcesResponse:
        request = api.ListSourcesRequest(channel=self._channel, q=containing)
        return self._call(self._stub.ListSources, request)

    def lookup(self, article: str) -> api.LookupResponse:
        """By key, source's id or URL."""
        request = api.LookupRequest(channel=self._channel, article=article)
        return self._call(self._stub.Lookup, request)

    def catch_up(
        self,
        thread: int,
        since: datetime | None = None,
        after: int | None = None,
        page: str = "",
        history: str = "",
    ) -> api.CatchUpResponse:
        """`after` is the sequence number at which the thread was last seen."""
        request = api.CatchUpRequest(
            channel=self._channel,
            thread=thread,
            since_ms=_milliseconds(since),
            after=after,
            page=page,
            history=history,
        )
        return self._call(self._stub.CatchUp, request)

    def catch_up_channel(
        self, after: int, follow: Iterable[int] = (), page: str = "", history: str = ""
    ) -> api.CatchUpChannelResponse:
        """The threads in `follow` come first."""
        request = api.CatchUpChannelRequest(
            channel=self._channel, after=after, follow=follow, page=page, history=history
        )
        return self._call(self._stub.CatchUpChannel, request)

    def match(self, title: str, body: str = "") -> api.MatchDraftResponse:
        request = api.MatchDraftRequest(channel=self._channel, title=title, body=body)
        return self._call(self._stub.MatchDraft, request)

    def chains(self, *terms: str, top: int = 10) -> list[Chain]:
        """Short reading orders among the articles that hold all of `terms`."""
        query = FindChainsRequest(scope=Scope(channel=self._channel, terms=terms), top=top)
        answer = self._call(self._stub.ListChains, api.ListChainsRequest(query=query))
        return list(answer.found.chains)

    def send(self, command: api.SendCommandRequest) -> api.CommandOutcome:
        request = api.SendCommandRequest(channel=self._channel)
        request.MergeFrom(command)
        return self._call(self._stub.SendCommand, request).outcome

    def undo(self, command: str) -> api.CommandOutcome:
        """Takes back the command with that id."""
        request = api.SendCommandRequest()
        request.undo.command = command
        return self.send(request)

    def history(self, thread: int = 0, limit: int = 50, page: str = "") -> api.ListCommandsResponse:
        """The edits of the channel or of one thread, the latest first."""
        request = api.ListCommandsRequest(
            channel=self._channel, thread=thread, limit=limit, page=page
        )
        return self._call(self._stub.ListCommands, request)

    def follow(
        self,
        after: int | None = None,
        thread: int = 0,
        words: str = "",
        bodies: bool = False,
        history: str = "",
    ) -> Iterator[api.Update]:
        """For ever, with no gap: once connected, it resumes whenever the publisher comes back.

        `history` is that of the snapshot or update that gave `after`.
        """
        request = api.SubscribeRequest(
            channel=self._channel,
            after=after,
            thread=thread,
            q=words,
            bodies=bodies,
            history=history,
        )
        for page in self._pages(self._stub.Subscribe, request):
            if page.reset:
                raise Reset(f"the stream cannot resume after {request.after}")
            yield from page.updates
            request.after, request.history = page.sequence, page.history

    def watch(
        self,
        name: str,
        query: str = "",
        notify: Literal["new_thread", "development", "article"] = "development",
        *,
        thread: int = 0,
        channels: Sequence[str] = (),
        webhook: str = "",
        secret: str = "",
        slack: str = "",
    ) -> watching.Watch:
        """Saves a query or follows a thread, by default in this client's channel."""
        request = watching.CreateWatchRequest(
            name=name,
            query=query,
            notify=notify,
            thread=thread,
            channels=_listed(channels or self._channel),
            webhook=webhook,
            secret=secret,
            slack=slack,
        )
        return self._call(self._watches.CreateWatch, request).watch

    def watches(self) -> list[watching.Watch]:
        request, found = watching.ListWatchesRequest(limit=1_000), list[watching.Watch]()
        while True:
            answer = self._call(self._watches.ListWatches, request)
            found += answer.watches
            request.page = answer.next_page
            if not request.page:
                return found

    def get_watch(self, name: str) -> watching.Watch:
        return self._call(self._watches.GetWatch, watching.GetWatchRequest(name=name)).watch

    def change_watch(self, name: str, **changes: Any) -> watching.Watch:
        """It takes the arguments of `watch`, and leaves the rest as they are."""
        changes["channels"] = _listed(changes.get("channels", ()))
        request = watching.UpdateWatchRequest(name=name, **changes)
        return self._call(self._watches.UpdateWatch, request).watch

    def delete_watch(self, name: str) -> None:
        self._call(self._watches.DeleteWatch, watching.DeleteWatchRequest(name=name))

    def alerts(
        self, watch: str = "", after: int | None = None, limit: int = 100, before: int = 0
    ) -> watching.ListAlertsResponse:
        """Of one watch, or of all. `after=0` is from the start, and None gives the latest."""
        request = watching.ListAlertsRequest(name=watch, after=after, limit=limit, before=before)
        return self._call(self._watches.ListAlerts, request)

    def follow_alerts(self, watch: str = "", after: int | None = None) -> Iterator[watching.Alert]:
        """For ever and with no gap, like `follow`."""
        request = watching.SubscribeAlertsRequest(name=watch, after=after)
        for page in self._pages(self._watches.SubscribeAlerts, request):
            yield from page.alerts
            request.after = page.sequence

    def _pages(self, method: Callable[..., Any], request: Any) -> Iterator[Any]:
        """It reconnects with `request` as the caller has left it."""
        was_connected = False
        while True:
            call = method(request, metadata=self._metadata)
            try:
                for response in call:
                    was_connected = True
                    yield response.page
            except grpc.RpcError as error:
                if not was_connected or error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
            finally:
                call.cancel()
            time.sleep(RECONNECT_SECONDS)

    def _call(self, method: Callable[..., Answer], request: Any) -> Answer:
        return method(request, timeout=self._timeout, metadata=self._metadata)


@dataclass
class Mirror:
    """A local copy of threads and articles. Fill it from snapshots, then `apply` each update."""

    threads: dict[int, api.ThreadSummary] = field(default_factory=dict)
    articles: dict[str, api.ThreadedArticle] = field(default_factory=dict)

    def add(self, snapshot: api.GetThreadResponse) -> None:
        self.threads[snapshot.thread.id] = snapshot.thread
        self.articles.update((article.key, article) for article in snapshot.articles)

    def apply(self, update: api.Update) -> None:
        self.threads.update((thread.id, thread) for thread in update.threads)
        self.articles.update((article.key, article) for article in update.articles)
        for thread in update.removed_threads:
            self.threads.pop(thread, None)
        for key in update.removed_keys:
            self.articles.pop(key, None)


def _keepalive(silence: float) -> list[tuple[str, int]]:
    """A ping after half of the time, which has the other half to be answered."""
    if not silence >= SHORTEST_SILENCE:
        raise ValueError(f"silence must be at least {SHORTEST_SILENCE:g} seconds")
    half_ms = round(min(silence * 500, 2**31 - 1))
    return [
        ("grpc.keepalive_time_ms", half_ms),
        ("grpc.keepalive_timeout_ms", half_ms),
        ("grpc.http2.ping_timeout_ms", half_ms),
        ("grpc.http2.max_pings_without_data", 0),  # or they would stop on a quiet wire
    ]


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _milliseconds(moment: datetime | None) -> int | None:
    return None if moment is None else round(moment.timestamp() * 1000)

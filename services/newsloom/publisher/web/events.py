"""The update stream as server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import orjson
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from newsloom.contracts.publisher_pb2 import ListUpdatesRequest, ListUpdatesResponse
from newsloom.domain.errors import UserError
from newsloom.publisher.api import selection_of
from newsloom.publisher.archive import Archive
from newsloom.publisher.live import Broadcast, Broadcasts, Page, SubscriberLimit
from newsloom.publisher.proto_json import as_json

EVENT_STREAM = "text/event-stream"
MAX_SUBSCRIBERS = 800  # within the usual limit of 1,024 open files
KEEP_ALIVE_SECONDS = 15
KEEP_ALIVE = b":\n\n"


class EventStreams:
    def __init__(self, archive: Archive, broadcasts: Broadcasts) -> None:
        self._broadcasts = broadcasts
        self._limit = SubscriberLimit(MAX_SUBSCRIBERS)
        self._turns: WeakKeyDictionary[Broadcast, asyncio.Lock] = WeakKeyDictionary()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._changed = asyncio.Event()
        archive.listen(self._wake)

    def respond(self, asked: ListUpdatesRequest, start: ListUpdatesResponse) -> Response:
        broadcast = self._broadcasts.join(start.channel, selection_of(asked))
        return self.stream(self._frames(broadcast, start, bool(asked.history)))

    def stream(self, frames: AsyncIterator[bytes]) -> Response:
        self._loop = asyncio.get_running_loop()
        return _LimitedStream(self._limit, frames)

    @property
    def ended(self) -> bool:
        return self._broadcasts.ended

    async def wait(self, until: Callable[[], bool]) -> bool:
        """False if it is time for a keep-alive. `until` is tried whenever the archive wakes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                while not (until() or self.ended):
                    await self._changed.wait()
                return True
        return False

    async def _frames(
        self, broadcast: Broadcast, start: ListUpdatesResponse, with_history: bool
    ) -> AsyncIterator[bytes]:
        yield _frames_of(start, with_history)
        at = start
        while not at.reset and not self.ended:
            if broadcast.has_news(at.sequence):
                page = await self._page(broadcast, at.sequence, with_history)
                at = page.message
                yield page.frames[with_history]
                await asyncio.sleep(0)  # or a quick client far behind would keep the loop
            elif not await self.wait(partial(broadcast.has_news, at.sequence)):
                yield KEEP_ALIVE

    async def _page(self, broadcast: Broadcast, cursor: int, with_history: bool) -> Page:
        # One client has the page made, and the others wait here, not each on a thread.
        if (page := broadcast.kept(cursor)) and with_history in page.frames:
            return page
        async with self._turns.setdefault(broadcast, asyncio.Lock()):
            if (page := broadcast.kept(cursor)) and with_history in page.frames:
                return page
            return await asyncio.to_thread(_framed, broadcast, cursor, with_history)

    def _wake(self) -> None:
        if self._loop:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self._announce)

    def _announce(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()


class _LimitedStream(StreamingResponse):
    def __init__(self, limit: SubscriberLimit, frames: AsyncIterator[bytes]) -> None:
        super().__init__(frames, 200, {"X-Accel-Buffering": "no"}, EVENT_STREAM)
        self._limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._limit.taken():
            await super().__call__(scope, receive, send)


def resume_from(asked: ListUpdatesRequest, event_id: str) -> None:
    after, _, history = event_id.partition(":")
    try:
        asked.after = int(after)
    except ValueError:
        raise UserError("Last-Event-ID must be the id of an event") from None
    asked.history = history or asked.history


def _framed(broadcast: Broadcast, cursor: int, with_history: bool) -> Page:
    page = broadcast.page(cursor)
    page.frames[with_history] = _frames_of(page.message, with_history)
    return page


def _frames_of(page: ListUpdatesResponse, with_history: bool) -> bytes:
    """A client that sent no history gets ids that are plain numbers, and may read them as such."""
    position = orjson.dumps({"sequence": page.sequence, "history": page.history})
    if page.reset:
        # With no id, so that a client which reconnects by itself does not skip the gap.
        return b"event: reset\ndata: %b\n\n" % position
    ending = f":{page.history}".encode() if with_history else b""
    frame = b"event: %b\nid: %d" + ending + b"\ndata: %b\n\n"
    frames = [frame % (b"update", update.sequence, as_json(update)) for update in page.updates]
    if not frames or page.updates[-1].sequence < page.sequence:
        frames.append(frame % (b"cursor", page.sequence, position))
    return b"".join(frames)

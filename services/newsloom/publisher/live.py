"""Following the stream. Clients pull at their own pace, and those in step share each page."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from newsloom.contracts.publisher_pb2 import ListUpdatesResponse
from newsloom.publisher.archive import Archive
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.queries.updates import Selection, page_of_updates
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.metrics import SUBSCRIBERS

PAGE_UPDATES = 200
PAGES_KEPT = 64
BYTES_KEPT = 2 << 20


@dataclass
class Page:
    message: ListUpdatesResponse
    size: int
    reworded: int  # it is stale once the channel's text has changed since
    # As server-sent events, once someone has needed them: by whether their ids hold the history.
    frames: dict[bool, bytes] = field(default_factory=dict)


class Broadcast:
    """The recent pages of one channel and selection, by the cursor that each starts from."""

    def __init__(self, archive: Archive, channel: str, selection: Selection) -> None:
        self._archive = archive
        self._channel = channel
        self._selection = selection
        self._lock = threading.Lock()
        self._pages: OrderedDict[int, Page] = OrderedDict()

    def has_news(self, cursor: int) -> bool:
        return self._archive.head(self._channel).sequence > cursor

    def kept(self, cursor: int) -> Page | None:
        page = self._pages.get(cursor)
        return (
            page if page and page.reworded >= self._archive.head(self._channel).reworded else None
        )

    def page(self, cursor: int) -> Page:
        with self._lock:
            if page := self.kept(cursor):
                return page
            # Ending where a kept page starts lets a slow client share the others' pages.
            through = min((start for start in self._pages if start > cursor), default=LARGEST_ID)
            with self._archive.read(self._channel) as snapshot:
                message = page_of_updates(snapshot, self._selection, cursor, PAGE_UPDATES, through)
                page = Page(message, message.ByteSize(), snapshot.head.reworded)
            if message.sequence > cursor:
                self._pages[cursor] = page
                self._trim()
            return page

    def _trim(self) -> None:
        size = sum(page.size for page in self._pages.values())
        while len(self._pages) > (1 if size > BYTES_KEPT else PAGES_KEPT):
            size -= self._pages.popitem(last=False)[1].size


class Broadcasts:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._lock = threading.Lock()
        self._open: WeakValueDictionary[tuple[str, Selection], Broadcast] = WeakValueDictionary()
        self.ended = False

    def join(self, channel: str, selection: Selection) -> Broadcast:
        with self._lock:
            fresh = Broadcast(self._archive, channel, selection)
            return self._open.setdefault((channel, selection), fresh)

    def end(self) -> None:
        self.ended = True
        self._archive.wake()

    def raise_if_ended(self) -> None:
        if self.ended:
            raise Unavailable("the publisher is stopping; resume from your last number")


class SubscriberLimit:
    """A limit on open streams, so that they cannot crowd out other calls."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._free = threading.Semaphore(count)

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            raise Unavailable(f"this publisher has its limit of {self._count} subscribers")
        try:
            with SUBSCRIBERS.track_inprogress():
                yield
        finally:
            self._free.release()

"""An LRU cache of values derived from a thread, each valid until the thread changes."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

from newsloom.publisher.archive.rows import ThreadRow

Value = TypeVar("Value")
CAPACITY = 40_000  # in articles or summaries, of about a kilobyte each


class ThreadCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: OrderedDict[tuple[str, int], tuple[int, int, Any]] = OrderedDict()
        self._size = 0

    def earlier(self, what: str, thread: ThreadRow) -> tuple[int, Any] | None:
        """What is held of an older state of the thread, with that state's sequence number."""
        with self._lock:
            entry = self._entries.get((what, thread.id))
        return (entry[0], entry[2]) if entry and entry[0] < thread.changed else None

    def holds(self, what: str, thread: ThreadRow) -> bool:
        with self._lock:
            entry = self._entries.get((what, thread.id))
        return entry is not None and entry[0] == thread.changed

    def get_or_make(
        self, what: str, thread: ThreadRow, size: int, make: Callable[[], Value]
    ) -> Value:
        """The value is shared, so callers must not change it."""
        key = (what, thread.id)
        with self._lock:
            if (entry := self._entries.get(key)) and entry[0] == thread.changed:
                self._entries.move_to_end(key)
                known: Value = entry[2]
                return known
        self.put(what, thread, size, value := make())
        return value

    def put(self, what: str, thread: ThreadRow, size: int, value: object) -> None:
        key = (what, thread.id)
        with self._lock:
            self._size += size - self._entries.pop(key, (0, 0))[1]
            self._entries[key] = (thread.changed, size, value)
            while self._size > CAPACITY:
                self._size -= self._entries.popitem(last=False)[1][1]

"""The watch log, which is the truth about watches, alerts and deliveries."""

from pathlib import Path
from typing import Protocol

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.publisher.watches.store import WatchStore


class WatchLog(Protocol):
    store: WatchStore

    def sync(self) -> None:
        """Applies to the store all that any publisher had appended before this call."""

    def append(self, *entries: WatchLogEntry) -> None:
        """On return they are durable, and applied."""


class LocalWatchLog:
    """For one process, where the store is all that needs keeping."""

    def __init__(self, path: Path) -> None:
        self.store = WatchStore(path)

    def sync(self) -> None:
        pass

    def append(self, *entries: WatchLogEntry) -> None:
        self.store.apply(entries)

    def close(self) -> None:
        self.store.close()

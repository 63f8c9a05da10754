"""The folder of channel files."""

import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import xxhash

from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.domain.words import GENUS_LIMIT
from newsloom.publisher.archive.apply import Step, Words
from newsloom.publisher.archive.channel_file import ChannelFile
from newsloom.publisher.archive.database import open_for_writing
from newsloom.publisher.archive.migration import migrate
from newsloom.publisher.archive.retention import Retention
from newsloom.publisher.archive.rows import Head
from newsloom.publisher.archive.snapshot import Snapshot
from newsloom.runtime.errors import NotFound
from newsloom.runtime.private_files import private_folder

DEFAULT_CHANNEL = "main"
MOST_OPEN = 32  # each takes 3 descriptors, and 2 for each reader
_NO_WORDS = Words()


class Archive:
    def __init__(
        self, folder: Path, retention_days: float = 0.0, genus_limit: int | None = GENUS_LIMIT
    ) -> None:
        """`genus_limit` is how many words an arc shows; the paper profile shows them all."""
        self._genus_limit = genus_limit
        self._folder = folder
        self.retention_days = retention_days
        self._retention = Retention(retention_days)
        self._files: dict[str, ChannelFile] = {}  # a closed one still has its head
        self._users: OrderedDict[str, int] = OrderedDict()  # of open files, the idlest first
        self._opening = threading.Lock()
        self._words: defaultdict[str, Words] = defaultdict(Words)
        self._writing = threading.Lock()
        self._changed = threading.Condition()
        self._listeners: list[Callable[[], None]] = []
        private_folder(folder)
        for path in sorted(folder.glob("channel-*.sqlite")):
            db = open_for_writing(path, None)
            if db.pragma("user_version"):
                migrate(db)
                file = ChannelFile(path, db, self._retention)
                self._files[file.head.channel] = file
                has_room = len(self._users) < MOST_OPEN
                file.resume_purge(wait=not has_room)
                self._users[file.head.channel] = 0
                self._close_idle()
            else:
                db.close()
        with self._opened(DEFAULT_CHANNEL):
            pass

    def apply(self, entries: Sequence[LogEntry]) -> None:
        """Durable on return. Updates already applied are dropped, with their words."""
        with self._writing:
            for channel, steps in self._steps(entries).items():
                with self._opened(channel) as file:
                    file.apply(steps)
        if entries:
            self.wake()

    def sequences(self) -> dict[str, int]:
        return {head.channel: head.sequence for head in self.heads() if head.sequence}

    def heads(self) -> list[Head]:
        return [file.head for _, file in sorted(self._files.items())]

    def head(self, channel: str) -> Head:
        return self._file(channel).head

    def read(self, channel: str) -> AbstractContextManager[Snapshot]:
        """Keep it short, since a kill waits for readers before it leaves the disk."""
        return self._read(self.head(channel).channel)

    @contextmanager
    def _read(self, channel: str) -> Iterator[Snapshot]:
        with self._opened(channel) as file, file.read(self._genus_limit) as snapshot:
            yield snapshot

    def wait(self, until: Callable[[], object], seconds: float) -> bool:
        """`until` is tried after each batch and each `wake`, and must be quick."""
        with self._changed:
            return bool(self._changed.wait_for(until, seconds))

    def listen(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()
        for listener in self._listeners:
            listener()

    def close(self) -> None:
        with self._writing, self._opening:
            for channel in self._users:
                self._files[channel].close()

    def _steps(self, entries: Sequence[LogEntry]) -> dict[str, list[Step]]:
        # A deleted record needs nothing, because the withdrawal after it says the same.
        steps = defaultdict(list)
        for entry in entries:
            channel = entry.channel
            match entry.WhichOneof("entry"):
                case "article":
                    self._words[channel].records.append(entry.article)
                case "name":
                    self._words[channel].names.append(entry.name)
                case "update":
                    steps[channel].append((entry.update, self._words.pop(channel, _NO_WORDS)))
        return steps

    def _file(self, channel: str) -> ChannelFile:
        if file := self._files.get(channel or DEFAULT_CHANNEL):
            return file
        raise NotFound(f"there is no channel {channel!r}")

    @contextmanager
    def _opened(self, channel: str) -> Iterator[ChannelFile]:
        """Makes the file if the channel is new."""
        with self._opening:
            if channel not in self._users:
                self._open(channel)
            self._users[channel] += 1
            self._users.move_to_end(channel)
            self._close_idle()
        try:
            yield self._files[channel]
        finally:
            with self._opening:
                self._users[channel] -= 1

    def _open(self, channel: str) -> None:
        readable = re.sub(r"[^a-z0-9]+", "-", channel.lower())[:40]
        digest = xxhash.xxh3_64_hexdigest(channel.encode())
        path = self._folder / f"channel-{readable}-{digest}.sqlite"
        # Replaced, not changed, since readers go through it with no lock.
        file = ChannelFile(path, open_for_writing(path, channel), self._retention)
        self._files = self._files | {channel: file}
        self._users[channel] = 0

    def _close_idle(self) -> None:
        for channel in list(self._users)[:-MOST_OPEN]:
            if not (self._users[channel] or self._files[channel].owes_erasure):
                del self._users[channel]
                self._files[channel].close()

"""One channel's file, with one writer and any number of readers."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import apsw

from newsloom.publisher.archive.apply import WITHDRAWN, Step, apply_steps
from newsloom.publisher.archive.cache import ThreadCache
from newsloom.publisher.archive.database import listed, open_for_reading
from newsloom.publisher.archive.retention import Retention
from newsloom.publisher.archive.rows import Head
from newsloom.publisher.archive.snapshot import AMONG, Snapshot
from newsloom.publisher.archive.texts import purge_expired
from newsloom.runtime.scrubbing.job import PacedJob, Steps
from newsloom.runtime.scrubbing.sqlite_log import LogScrubber

IDLE_READERS = 4


class ChannelFile:
    def __init__(self, path: Path, writer: apsw.Connection, retention: Retention) -> None:
        self._path = path
        self._writer = writer
        self._retention = retention
        self._readers: list[apsw.Connection] = []
        self._cache = ThreadCache()
        self._writing = threading.Lock()
        self._log = LogScrubber(writer, self._writing)
        self._purging = PacedJob(str(path), self._purge)
        self.head = Head(*writer.execute("SELECT * FROM head").get)
        with self._writing:
            self._log.scrub()  # a crash may have cut it short

    @property
    def owes_erasure(self) -> bool:
        return self._log.owed or self._purging.owed

    def resume_purge(self, wait: bool) -> None:
        """A crash may have cut one short."""
        if not (self._retention.days and self.head.sequence):
            return
        if wait:
            deque(self._purge(), maxlen=0)
        else:
            self._purging.request()

    def apply(self, steps: Sequence[Step]) -> None:
        withdrawn = {update.key for update, _ in steps if update.kind == WITHDRAWN}
        with self._writing:
            purge = self._may_have_expired(withdrawn)
            with self._writer:
                head = apply_steps(self._writer, steps, self._retention)
            if purge or self._retention.calls_for_purge(self.head.clock, head.clock):
                self._purging.request()
            self._log.owed |= bool(withdrawn) or any(words.names for _, words in steps)
            self.head = head
        self._scrub()

    def _may_have_expired(self, keys: set[str]) -> bool:
        """The words of an expired article stay in the search index until a purge."""
        if not (keys and self._retention.days):
            return False
        sql = f"SELECT count(*) FROM articles WHERE key {AMONG}"
        return bool(self._writer.execute(sql, (listed(keys),)).get < len(keys))

    def _purge(self) -> Steps:
        merging = purge_expired(self._writer)
        while True:
            with self._writing:
                began = time.monotonic()
                if not next(merging, False):
                    self._log.scrub()
                    return
            yield time.monotonic() - began  # so that the writer has half the time

    def _scrub(self) -> None:
        """A reader that is in the way does it as it leaves."""
        if self._log.owed:
            with self._writing:
                if self._log.owed:  # unless the file was closed meanwhile
                    self._log.scrub()

    @contextmanager
    def read(self, genus_limit: int | None) -> Iterator[Snapshot]:
        try:
            db = self._readers.pop()
        except IndexError:
            db = open_for_reading(self._path)
        try:
            with db:
                yield Snapshot(db, self._cache, genus_limit)
        except BaseException:
            db.close()  # the traceback may hold a half-read query, which would pin the log
            raise
        else:
            if len(self._readers) < IDLE_READERS:
                self._readers.append(db)
            else:
                db.close()
        finally:
            self._scrub()

    def close(self) -> None:
        self._purging.close()
        self._log.close()
        with self._writing:
            while self._readers:
                self._readers.pop().close()
            self._writer.close()

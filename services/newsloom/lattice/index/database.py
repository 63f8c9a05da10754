"""The index file: one writer that follows the updates, and any number of readers."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.domain.terms import SINCE_FORMAT_1
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.domain.times import DAY_MS
from newsloom.lattice.index import placing
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.index.schema import SCHEMA, VERSION, StoredText, stored_texts
from newsloom.lattice.index.stored_reader import StoredReader
from newsloom.lattice.index.writer import ChannelWriter
from newsloom.runtime.scrubbing.sqlite_log import LogScrubber
from newsloom.runtime.sqlite import connect, transaction

CACHE_KIB = 32_768


class Index:
    """Safe to share between threads. Writing never waits for a reader.

    With `analyze`, a record whose analysis is of format 1 is analysed again.
    """

    def __init__(
        self,
        path: Path,
        retention_days: float = 0,
        read_only: bool = False,
        analyze: Analyze | None = None,
    ) -> None:
        self._path, self._analyze = path, analyze
        self._retention_ms = round(retention_days * DAY_MS)
        if read_only and not path.is_file():
            raise UserError(f"{path}: there is no such file")
        self._db = connect(path, SCHEMA, VERSION, read_only)
        if not self._db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'blocks'").fetchone():
            self._db.close()
            raise UserError(f"{path} is not a lattice index")
        self._db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        self._db.set_busy_timeout(0)  # a scrub is put off rather than waited for
        self._turn = threading.Condition()
        self._readers = 0
        # Records whose update has yet to come, by channel and key.
        self._waiting: dict[str, dict[str, StoredText | None]] = defaultdict(dict)
        self._log = LogScrubber(self._db, self._turn)
        if not read_only:  # a crash may have come between a kill and its scrubbing
            with self._turn:
                self._log.scrub()
            placing.prepare(self._db)

    def apply(self, entries: Sequence[LogEntry], bookmark: str | None = None) -> None:
        """Updates already applied are dropped, with their records."""
        by_channel = defaultdict(list)
        for entry in entries:
            by_channel[entry.channel].append(entry)
        with self._turn:
            with transaction(self._db):
                for channel, own in by_channel.items():
                    self._apply(channel, own)
                if bookmark is not None:
                    query = "UPDATE bookmark SET position = ?1 WHERE position != ?1"
                    self._db.execute(query, (bookmark,))
            self._turn.notify_all()
            self._scrub()

    def load(self, channel: str, whole: ThreadedBatch) -> None:
        """Indexes a finished input, which has no updates to follow."""
        with self._turn, transaction(self._db):
            writer = ChannelWriter(self._db, channel)
            writer.load(whole)
            writer.finish(self._retention_ms)

    def sequences(self) -> dict[str, int]:
        with self._turn:
            return dict(self._db.execute("SELECT name, sequence FROM channels"))

    def reaches(self, channel: str, sequence: int, seconds: float) -> bool:
        """Waits for that update."""
        with self._turn:
            return self._turn.wait_for(
                lambda: self.sequences().get(channel, 0) >= sequence, seconds
            )

    def bookmark(self) -> str:
        with self._turn:
            return str(self._db.execute("SELECT position FROM bookmark").get)

    @contextmanager
    def reading(self, channel: str) -> Iterator[ChannelReader]:
        """A snapshot. Leave it before any long work, for killed words last as long as it does."""
        with self._turn:
            # Overlapping readers could otherwise put off a scrub for ever.
            self._turn.wait_for(lambda: not (self._log.owed and self._readers))
            self._readers += 1
        try:
            with closing(connect(self._path, version=VERSION, read_only=True)) as db:
                db.execute("BEGIN")
                yield StoredReader(db, channel)
        finally:
            with self._turn:
                self._readers -= 1
                self._turn.notify_all()
                self._scrub()

    def close(self) -> None:
        self._log.close()
        with self._turn:
            self._db.close()

    def _apply(self, channel: str, entries: Sequence[LogEntry]) -> None:
        records = [entry.article for entry in entries if entry.HasField("article")]
        articles = [record.article for record in records]
        batch = AnalyzedBatch.of(articles, [record.analysis for record in records])
        if self._analyze and not (batch.traits["form"] & SINCE_FORMAT_1).all():
            batch = self._analyze(articles)
        packed = stored_texts(batch)
        writer, waiting = ChannelWriter(self._db, channel), self._waiting[channel]
        writer.expect(entry.update for entry in entries if entry.HasField("update"))
        for entry in entries:
            match entry.WhichOneof("entry"):
                case "article":
                    waiting[entry.article.article.key] = next(packed)
                case "deleted_key":
                    waiting[entry.deleted_key] = None
                case "update":
                    writer.apply(entry.update, waiting)
                    waiting.clear()
        writer.note_languages(articles)
        writer.finish(self._retention_ms)
        self._log.owed |= writer.removed_words

    def _scrub(self) -> None:
        if self._log.owed and not self._readers:
            self._log.scrub()

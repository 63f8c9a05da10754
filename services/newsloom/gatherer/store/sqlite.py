"""The admission store and cursors of a gatherer that runs alone, in one SQLite file."""

import struct
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from newsloom.gatherer.store.protocol import DEAD_LETTER, HOLD, OUTBOX, Edits, Entries, has_text
from newsloom.runtime.scrubbing.sqlite_log import LogScrubber
from newsloom.runtime.sqlite import connect, padded, transaction, unpadded, write_values

_UNFINISHED = f"name = '{OUTBOX}' OR name GLOB '{HOLD}*' OR name GLOB '{DEAD_LETTER}*'"
# Keys are random, so identities are appended by rowid and only a narrow index is scattered.
_SCHEMA = f"""
CREATE TABLE ledger (owner TEXT NOT NULL, name TEXT NOT NULL, value BLOB NOT NULL);
CREATE UNIQUE INDEX ledger_names ON ledger (owner, name);
CREATE INDEX unfinished ON ledger (owner) WHERE {_UNFINISHED};
CREATE TABLE cursors (
    owner TEXT NOT NULL, name TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (owner, name)
) WITHOUT ROWID
"""


_COUNT, _PACKED_COUNT = "count", struct.Struct("<QQ")


@dataclass
class LedgerCount:
    """Shared with the threader, which stores it too. Files from different times then disagree."""

    commits: int = 0
    threaded: int = 0  # how many there had been when the threader last wrote


class SqliteStore:
    batch_scale = 4  # each commit rewrites most pages of an index, so fewer are far cheaper

    def __init__(
        self,
        path: Path,
        count: LedgerCount | None = None,
        wait_stored: Callable[[], None] = lambda: None,
    ) -> None:
        """`wait_stored` returns once all that was sent is durable, and so may leave the outbox."""
        self._wait_stored = wait_stored
        self._db = connect(path, _SCHEMA)
        self._lock = threading.Lock()
        stored = self.read(_COUNT).get(_COUNT, bytes(_PACKED_COUNT.size))
        self.count = count or LedgerCount(*_PACKED_COUNT.unpack(stored))
        self._log = LogScrubber(self._db, self._lock)
        # A crash may have come between deleting killed text and erasing it.
        self.erase()

    def owns(self, feed: str) -> bool:
        return True

    def unfinished(self) -> set[str]:
        with self._lock:
            rows = self._db.execute(f"SELECT DISTINCT owner FROM ledger WHERE {_UNFINISHED}")
            return {feed for (feed,) in rows}

    def feeds(self) -> list[str]:
        # It steps from feed to feed, since the index begins with the feed.
        query = """
        WITH RECURSIVE feeds (feed) AS (
            SELECT min(owner) FROM ledger
            UNION ALL
            SELECT (SELECT min(owner) FROM ledger WHERE owner > feed) FROM feeds WHERE feed NOTNULL
        ) SELECT feed FROM feeds WHERE feed NOTNULL
        """
        with self._lock:
            return [feed for (feed,) in self._db.execute(query)]

    def every_feed(self) -> list[str]:
        return self.feeds()

    def identities(self, feed: str, keys: Collection[str]) -> Entries:
        query = "SELECT name, value FROM ledger WHERE owner = ? AND name = ?"
        with self._lock:
            return dict(row for key in keys for row in self._db.execute(query, (feed, key)))

    def load(self, feed: str) -> Entries:
        return {
            name: unpadded(value) if has_text(name) else value
            for name, value in self._read("ledger", feed).items()
        }

    def history(self, feeds: Collection[str]) -> Iterator[tuple[str, str, bytes | None]]:
        return ((feed, name, value) for feed in feeds for name, value in self.load(feed).items())

    def commit(self, feed: str, edits: Edits, erase: bool = False) -> None:
        texts = {
            name: padded(value)
            for name, value in edits.items()
            if value is not None and has_text(name)
        }
        self._wait_stored()
        with self._lock:
            with transaction(self._db):
                self._write("ledger", feed, {**edits, **texts})
                count = _PACKED_COUNT.pack(self.count.commits + 1, self.count.threaded)
                self._write("cursors", _COUNT, {_COUNT: count})
            self.count.commits += 1
        if erase:
            self.erase()

    def erase(self) -> None:
        with self._lock:
            self._log.scrub()

    def read(self, table: str) -> Entries:
        return self._read("cursors", table)

    def write(self, table: str, edits: Edits) -> None:
        with self._lock, transaction(self._db):
            self._write("cursors", table, edits)

    def close(self) -> None:
        self._log.close()
        with self._lock:
            self._db.close()

    def _read(self, table: str, owner: str) -> Entries:
        with self._lock:
            return dict(
                self._db.execute(f"SELECT name, value FROM {table} WHERE owner = ?", (owner,))
            )

    def _write(self, table: str, owner: str, edits: Edits) -> None:
        write_values(self._db, table, "owner, name", owner, edits)

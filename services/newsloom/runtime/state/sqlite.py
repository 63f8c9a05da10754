"""The threader's state in a SQLite file, for the embedded run."""

import threading
from collections import defaultdict
from pathlib import Path

from newsloom.runtime.scrubbing.sqlite_log import LogScrubber
from newsloom.runtime.sqlite import connect, transaction, write_values
from newsloom.runtime.state.protocol import Changes, Conflict, StateStore, Stored, Tables

SCHEMA = """
CREATE TABLE position (owner TEXT NOT NULL, offset INTEGER NOT NULL);
INSERT INTO position VALUES ('', 0);
CREATE TABLE fields (name TEXT NOT NULL, field BLOB NOT NULL, value BLOB NOT NULL);
CREATE UNIQUE INDEX fields_by_name ON fields (name, field);
"""


class SqliteState(StateStore):
    def __init__(self, path: Path) -> None:
        self._db = connect(path, SCHEMA)
        # Every batch touches most pages of the index, so they are kept and written back seldom.
        self._db.execute("PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000").fetchall()
        self._lock = threading.Lock()
        self._log = LogScrubber(self._db, self._lock)

    def claim(self, owner: str) -> Stored:
        tables: Tables = defaultdict(dict)
        with self._lock, transaction(self._db):
            self._db.execute("UPDATE position SET owner = ?", [owner])
            offset = self._db.execute("SELECT offset FROM position").get
            for name, field, value in self._db.execute("SELECT name, field, value FROM fields"):
                tables[name][field] = value
        return Stored(offset, dict(tables))

    def commit(self, owner: str, expected: int, offset: int, changes: Changes) -> None:
        with self._lock, transaction(self._db):
            self._db.execute(
                "UPDATE position SET offset = ? WHERE owner = ? AND offset = ?",
                [offset, owner, expected],
            )
            if not self._db.changes():
                raise Conflict(f"the state has another owner, or is not at offset {expected}")
            for name, fields in changes.items():
                write_values(self._db, "fields", "name, field", name, fields)

    def scrub(self) -> None:
        with self._lock:
            self._log.scrub()

    def close(self) -> None:
        self._log.close()
        self._db.close()

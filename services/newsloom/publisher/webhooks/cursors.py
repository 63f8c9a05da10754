"""Each webhook's place in the stream, which only the holder of its lease may move."""

import threading
import time
from pathlib import Path
from typing import NamedTuple, Protocol

from newsloom.runtime.sqlite import connect, transaction

_SCHEMA = "CREATE TABLE webhooks (name PRIMARY KEY, owner, expires, cursor DEFAULT '')"


class Claim(NamedTuple):
    is_held: bool
    cursor: str  # empty if new


class Cursors(Protocol):
    def claim(self, name: str, owner: str, seconds: float) -> Claim:
        """Takes or renews the lease, unless another holds it."""

    def save(self, name: str, owner: str, cursor: str) -> bool:
        """False if the lease has passed to another."""

    def release(self, name: str, owner: str) -> None: ...

    def backup(self, name: str) -> str:
        """For when `claim` finds none: a cursor that it once had, or empty if it never had one."""


class SqliteCursors:
    """For the one process that owns the file: leases end when it is opened."""

    def __init__(self, path: Path) -> None:
        self._db = connect(path, _SCHEMA)
        self._db.execute("UPDATE webhooks SET expires = 0")
        self._lock = threading.Lock()

    def claim(self, name: str, owner: str, seconds: float) -> Claim:
        sql = """INSERT INTO webhooks (name, owner, expires) VALUES (:name, :owner, :now + :seconds)
            ON CONFLICT DO UPDATE SET owner = :owner, expires = excluded.expires
            WHERE owner = :owner OR expires <= :now"""
        bindings = {"name": name, "owner": owner, "now": time.time(), "seconds": seconds}
        with self._lock, transaction(self._db):
            self._db.execute(sql, bindings)
            is_held = self._db.changes() == 1
            (row,) = self._db.execute("SELECT cursor FROM webhooks WHERE name = ?", (name,))
        return Claim(is_held, row[0])

    def save(self, name: str, owner: str, cursor: str) -> bool:
        sql = "UPDATE webhooks SET cursor = ? WHERE name = ? AND owner = ?"
        with self._lock, transaction(self._db):
            self._db.execute(sql, (cursor, name, owner))
            return self._db.changes() == 1

    def release(self, name: str, owner: str) -> None:
        sql = "UPDATE webhooks SET expires = 0 WHERE name = ? AND owner = ?"
        with self._lock, transaction(self._db):
            self._db.execute(sql, (name, owner))

    def backup(self, name: str) -> str:
        return ""

    def close(self) -> None:
        self._db.close()

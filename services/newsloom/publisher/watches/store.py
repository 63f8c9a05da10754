"""Watches, their alerts and their deliveries, as a fold of the watch log.

An alert is stored as keys and numbers, so a kill has nothing to erase here.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from newsloom.contracts.watches_pb2 import Alert, WatchLogEntry
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.snapshot import AMONG, LARGEST_ID
from newsloom.publisher.webhooks.progress import sequence_in
from newsloom.runtime.errors import NotFound
from newsloom.runtime.sqlite import connect, insert, transaction

Saved = WatchLogEntry.Saved
Batch = WatchLogEntry.Batch
Delivered = WatchLogEntry.Delivered

_SCHEMA = """
CREATE TABLE head (offset, last);
INSERT INTO head VALUES (0, 0);
CREATE TABLE cursors (channel PRIMARY KEY, sequence);
CREATE TABLE watches (id INTEGER PRIMARY KEY, saved);
CREATE TABLE deliveries (watch, destination, delivered, PRIMARY KEY (watch, destination));
CREATE TABLE alerts (sequence INTEGER PRIMARY KEY, watch, kind, channel, "update", key, thread);
CREATE TABLE batches (id INTEGER PRIMARY KEY, channel, after, last, counts);
CREATE INDEX alerts_by_watch ON alerts (watch);
CREATE INDEX alerts_by_key ON alerts (key);
"""
_IN_BATCH = """sequence > (SELECT after FROM batches WHERE id = ?1 AND counts)
    AND sequence <= (SELECT last FROM batches WHERE id = ?1)"""


class AlertRow(NamedTuple):
    sequence: int
    watch: int
    kind: Alert.Kind.ValueType
    channel: str
    update: int
    key: str
    thread: int  # as it was then


class BatchRow(NamedTuple):
    id: int
    channel: str
    after: int
    last: int
    counts: bool  # or a rival came first


class WatchStore:
    """Its attributes may be read from any thread. A `Saved` is replaced, never changed."""

    def __init__(self, path: Path) -> None:
        self._db = connect(path, _SCHEMA)
        # A batch of alerts touches most pages of both indexes.
        self._db.execute("PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000").fetchall()
        self._lock = threading.Lock()
        self.version = 0  # rises whenever `watches` changes
        self.deletions = 0
        self._load()

    def _load(self) -> None:
        run = self._db.execute
        self.offset: int = run("SELECT offset FROM head").get
        self.last: int = run("SELECT last FROM head").get
        self.cursors = {row[0]: int(row[1]) for row in run("SELECT * FROM cursors")}
        self.watches = {row[0]: Saved.FromString(row[1]) for row in run("SELECT * FROM watches")}
        self.named = {saved.watch.name: saved for saved in self.watches.values()}
        self.deliveries = {
            (watch, destination): Delivered.FromString(packed)
            for watch, destination, packed in run("SELECT * FROM deliveries")
        }
        sql = "SELECT id, (SELECT max(sequence) FROM alerts WHERE watch = id) FROM watches"
        self.newest = {watch: int(sequence or 0) for watch, sequence in run(sql)}
        self.version += 1

    def get(self, name: str) -> Saved:
        if saved := self.named.get(name):
            return saved
        raise NotFound(f"there is no watch {name!r}")

    def apply(self, entries: Iterable[WatchLogEntry], offset: int = 0) -> None:
        """`offset` is where to go on reading the log."""
        with self._lock:
            try:
                with transaction(self._db):
                    for entry in entries:
                        self._apply(entry)
                    self._db.execute("UPDATE head SET offset = ?, last = ?", (offset, self.last))
            except BaseException:
                self._load()
                raise
            self.offset = offset

    def alerts(
        self, watch: int, after: int | None, before: int, limit: int
    ) -> tuple[list[AlertRow], int]:
        """Of one watch, or of all for 0, and the last number given out. Those nearest to `after`
        come first or, if it is None, the latest.
        """
        sql = f"""SELECT * FROM alerts WHERE sequence > ?1 AND sequence < ?2
            AND {"watch = ?3" if watch else "+watch IN (SELECT id FROM watches)"}
            ORDER BY sequence {"DESC" if after is None else "ASC"} LIMIT ?4"""
        bounds = min(after or 0, LARGEST_ID), min(before or LARGEST_ID, LARGEST_ID)
        with self._lock:
            rows = self._db.execute(sql, (*bounds, watch, limit))
            return list(map(AlertRow._make, rows)), self.last

    def alerted(self, channel: str, keys: Collection[str]) -> defaultdict[str, dict[int, int]]:
        """For each article, the kind of each watch's last alert on it."""
        sql = f"SELECT key, watch, kind FROM alerts WHERE key {AMONG} AND channel = ?"
        found: defaultdict[str, dict[int, int]] = defaultdict(dict)
        with self._lock:
            rows = self._db.execute(f"{sql} ORDER BY +sequence", (listed(keys), channel))
            for key, watch, kind in rows:
                found[key][watch] = kind
        return found

    def batches_before(self, number: int) -> list[BatchRow]:
        """First all that do not count. Never a channel's latest, which holds its cursor."""
        sql = """SELECT * FROM batches WHERE NOT counts OR last < ? AND last NOT IN (
            SELECT max(last) FROM batches WHERE counts GROUP BY channel
        ) ORDER BY counts, last"""
        with self._lock:
            return list(map(BatchRow._make, self._db.execute(sql, (number,))))

    def keys_in(self, batch: BatchRow) -> set[str]:
        sql = f"SELECT key FROM alerts WHERE {_IN_BATCH}"
        with self._lock:
            return {key for (key,) in self._db.execute(sql, (batch.id,))}

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _apply(self, entry: WatchLogEntry) -> None:
        match entry.WhichOneof("entry"):
            case "saved":
                self._save(entry.saved)
            case "batch":
                self._add(entry.batch)
            case "expired_batch":
                self._expire(entry.expired_batch)
            case "delivered" if not self._goes_back(entry.delivered):
                each = entry.delivered
                self.deliveries[each.watch, each.destination] = each
                row = each.watch, each.destination, each.SerializeToString()
                self._insert("deliveries", [row])

    def _goes_back(self, new: Delivered) -> bool:
        """A publisher that has lost its lease may still report the post that it had in hand."""
        old = self.deliveries.get((new.watch, new.destination))
        return old is not None and sequence_in(new.progress) < sequence_in(old.progress)

    def _save(self, saved: Saved) -> None:
        if not saved.HasField("watch"):
            self._delete(saved.id)
            return
        # Two publishers were given one name at once.
        if (rival := self.named.get(saved.watch.name)) and rival.id != saved.id:
            self._delete(rival.id)
        self._insert("watches", [(saved.id, saved.SerializeToString())])
        self.watches[saved.id] = self.named[saved.watch.name] = saved
        self.version += 1

    def _delete(self, watch: int) -> None:
        for table, column in (("watches", "id"), ("alerts", "watch"), ("deliveries", "watch")):
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", (watch,))
        if saved := self.watches.pop(watch, None):
            del self.named[saved.watch.name]
            self.deletions += 1
        self.version += 1

    def _add(self, batch: Batch) -> None:
        """In a compacted log, alerts may come before their watch, and earlier batches be gone."""
        channel, counts = batch.channel, batch.after >= self.last
        row = batch.id, channel, batch.after, batch.last, counts
        insert(self._db, "INSERT OR IGNORE INTO batches", [row])  # a retry may repeat it
        if not counts:
            return
        rows = [
            (each.sequence, each.watch, each.kind, channel, each.update, each.key, each.thread)
            for each in batch.alerts
        ]
        self._insert("alerts", rows)
        self._insert("cursors", [(channel, batch.through)])
        self.newest.update((row[1], row[0]) for row in rows)
        self.cursors[channel], self.last = batch.through, batch.last

    def _expire(self, batch: int) -> None:
        sql = f"DELETE FROM alerts WHERE {_IN_BATCH} RETURNING watch"
        for (watch,) in set(self._db.execute(sql, (batch,))):
            newest = self._db.execute("SELECT max(sequence) FROM alerts WHERE watch = ?", (watch,))
            self.newest[watch] = newest.get or 0
        self._db.execute("DELETE FROM batches WHERE id = ?", (batch,))

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        insert(self._db, f"REPLACE INTO {table}", rows)

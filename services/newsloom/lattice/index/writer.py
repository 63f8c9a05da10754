"""Changing one channel of the index, inside a transaction."""

from collections.abc import Iterable, Mapping

import apsw
import numpy as np
import orjson

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import Placement, ThreadUpdate
from newsloom.domain import expiry
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.domain.times import HOUR_MS
from newsloom.domain.withdrawal import promoted_by, successor_of
from newsloom.lattice.index import erasable_text
from newsloom.lattice.index.placing import Placings
from newsloom.lattice.index.postings import Blocks
from newsloom.lattice.index.schema import (
    CHANNEL_SHIFT,
    COPY,
    INSERT,
    ROUTINE,
    WORDLESS,
    StoredText,
    stored_texts,
)

LOAD_AT_ONCE = 4096


class ChannelWriter:
    def __init__(self, db: apsw.Connection, name: str) -> None:
        self._db = db
        db.execute("INSERT OR IGNORE INTO channels (name) VALUES (?)", (name,))
        self._channel, self._sequence, self._arrivals = db.execute(
            "SELECT number, sequence, arrivals FROM channels WHERE name = ?", (name,)
        ).get
        self._arrived_before = self._arrivals
        self._blocks = Blocks(db, self._channel)
        self._placings = Placings(db, self._channel)
        self._met: set[str] = set()  # keys that may be in the index, or killed
        self._clock_ms = self._deleted = 0
        self.removed_words = False

    def expect(self, updates: Iterable[ThreadUpdate]) -> None:
        """Call it first, with all the updates to come."""
        among = "WHERE channel = ?1 AND key IN (SELECT value FROM json_each(?2))"
        query = f"SELECT key FROM articles {among} UNION ALL SELECT key FROM killed {among}"
        keys = orjson.dumps([update.key for update in updates]).decode()
        self._met = {key for (key,) in self._db.execute(query, (self._channel, keys))}

    def apply(self, update: ThreadUpdate, words: Mapping[str, StoredText | None]) -> None:
        """`words` has the records that came just before the update; None is a deletion."""
        if update.sequence <= self._sequence:
            return
        self._sequence, self._clock_ms = update.sequence, update.clock_ms
        if update.kind == ThreadUpdate.KIND_RETHREADING_STARTED:
            erasable_text.reclaim(self._db, max(self._delete("place > ?", 0), default=0))
        for merge in update.threads_merged[:]:
            self._placings.merge(merge)
        key, placed, words = update.key, update.placed[:], dict(words)
        if update.kind == ThreadUpdate.KIND_ARTICLE_ADDED and placed:
            self._add(placed.pop(0), words.pop(key, None), update.backfill.received_ms)
        if placed:
            self._placings.move(placed)
        self._met.add(key)
        if update.kind == ThreadUpdate.KIND_ARTICLE_WITHDRAWN:
            words[key] = None
        for changed, stored_text in words.items():
            if stored_text is None:
                self._withdraw(changed, update.final, promoted_by(update))
            else:
                self._revise(changed, stored_text)

    def load(self, threading: ThreadedBatch) -> None:
        batch = threading.batch
        marks = (ROUTINE * threading.routine + COPY * (threading.copy_of >= 0)).tolist()
        threads, originals = threading.thread.tolist(), threading.copy_of.tolist()
        for start in range(0, len(batch), LOAD_AT_ONCE):
            part = batch.take(np.arange(start, min(len(batch), start + LOAD_AT_ONCE)))
            rows, stored = [], self._append_texts(list(stored_texts(part)))
            for row, stored_text in enumerate(stored, start):
                article = batch.articles[row]
                original = batch.articles[originals[row]].key if originals[row] >= 0 else ""
                placing = (article.key, article.published_ms, threads[row], original, marks[row])
                rows.append((self._next_place(), self._channel, *placing, *stored_text))
            self._db.executemany(INSERT, rows)
        self.note_languages(batch.articles)

    def note_languages(self, articles: Iterable[Article]) -> None:
        """Seed words must be stemmed as the articles were."""
        languages = {(self._channel, article.language) for article in articles}
        self._db.executemany("INSERT OR IGNORE INTO languages VALUES (?, ?)", sorted(languages))

    def finish(self, retention_ms: int) -> None:
        self._placings.flush()
        if retention_ms and self._clock_ms:
            query = "SELECT published FROM articles WHERE channel = ? ORDER BY 1 DESC LIMIT ?"
            newest = [row[0] for row in self._db.execute(query, (self._channel, expiry.WITNESSES))]
            exact = int(expiry.horizon(self._clock_ms, newest, retention_ms))
            # By the hour, so that the oldest block is not inverted again for every article.
            horizon = (exact + retention_ms) // HOUR_MS * HOUR_MS - retention_ms
            if erased := self._delete("max(published, backfilled) < ?", horizon):
                erasable_text.reclaim(self._db, max(erased))
                query = "DELETE FROM killed WHERE channel = ? AND clock < ?"
                self._db.execute(query, (self._channel, horizon))
        self._blocks.store(self._arrived_before)
        gained = self._arrivals - self._arrived_before - self._deleted
        self._db.execute(
            "UPDATE channels SET sequence = ?, arrivals = ?, articles = articles + ?"
            " WHERE number = ?",
            (self._sequence, self._arrivals, gained, self._channel),
        )

    def _next_place(self) -> int:
        self._arrivals += 1
        return int((self._channel << CHANNEL_SHIFT) + self._arrivals - 1)

    def _add(self, placement: Placement, stored_text: StoredText | None, received: int) -> None:
        """In a compacted log, the words may come with a later revision, or never."""
        if placement.key in self._met:
            query = "SELECT 1 FROM killed WHERE channel = ? AND key = ?"
            if self._db.execute(query, (self._channel, placement.key)).fetchone():
                return
            self._delete("key = ?", placement.key)  # the threader may have forgotten it
        self._placings.add(placement, self._next_place(), stored_text, received)

    def _revise(self, key: str, stored_text: StoredText) -> None:
        self._placings.flush()
        query = "SELECT place, wording FROM articles WHERE channel = ? AND key = ?"
        if found := list(self._db.execute(query, (self._channel, key))):
            self._erase(found)
            self._db.execute(
                f"UPDATE articles SET marks = marks & ~{WORDLESS},"
                " id = ?, categories = ?, language = ?, wording = ? WHERE place = ?",
                (*self._append_texts([stored_text])[0], found[0][0]),
            )

    def _withdraw(self, key: str, final: bool, promoted: str | None) -> None:
        self._delete("key = ?", key)
        self.removed_words = True
        if final:
            self._met.add(key)
            killed = (self._channel, key, self._clock_ms)
            self._db.execute("INSERT OR IGNORE INTO killed VALUES (?, ?, ?)", killed)
        copies = "channel = ? AND copy_of = ? AND copy_of != ''"
        query = f"SELECT key, published, place FROM articles INDEXED BY by_original WHERE {copies}"
        order = {row[0]: row[1:] for row in self._db.execute(query, (self._channel, key))}
        if successor := successor_of(order, order.__getitem__, promoted):
            query = f"UPDATE articles SET copy_of = ? WHERE {copies}"
            self._db.execute(query, (successor, self._channel, key))
            self._db.execute(
                f"UPDATE articles SET copy_of = '', marks = marks & ~{COPY}"
                " WHERE channel = ? AND key = ?",
                (self._channel, successor),
            )

    def _delete(self, condition: str, value: str | int) -> list[int]:
        self._placings.flush()
        query = f"DELETE FROM articles WHERE channel = ? AND {condition} RETURNING place, wording"
        gone = list(self._db.execute(query, (self._channel, value)))
        self._deleted += len(gone)
        return self._erase(gone)

    def _append_texts(self, stored_texts: list[StoredText]) -> list[tuple[str, str, str, int]]:
        numbers = erasable_text.append(self._db, stored_texts)
        return [(*text[:-1], n) for text, n in zip(stored_texts, numbers, strict=True)]

    def _erase(self, articles: list[tuple[int, int | None]]) -> list[int]:
        """Takes each one's place and wording, and returns the wordings."""
        self._blocks.forget(place for place, _ in articles)
        numbers = [number for _, number in articles if number]
        erasable_text.erase(self._db, numbers)
        return numbers

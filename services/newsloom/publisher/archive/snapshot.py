"""A channel as of one sequence number."""

from collections.abc import Iterable
from dataclasses import fields
from itertools import starmap
from operator import attrgetter
from typing import Any

import apsw
import orjson

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.publisher.archive.cache import ThreadCache
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.history import History
from newsloom.publisher.archive.lineage import survivor_of
from newsloom.publisher.archive.rows import ArticleRow, Change, Head, ThreadRow
from newsloom.runtime.errors import NotFound

AMONG = "IN (SELECT value FROM json_each(?))"
LARGEST_ID = 2**63 - 1
_ARTICLE_COLUMNS = ", ".join(field.name for field in fields(ArticleRow))


class Snapshot:
    def __init__(self, db: apsw.Connection, cache: ThreadCache, genus_limit: int | None) -> None:
        self.db = db
        self.cache = cache
        self.genus_limit = genus_limit
        self.reader_languages: tuple[str, ...] = ()  # the most wanted first
        self.head = Head(*db.execute("SELECT * FROM head").get)

    @property
    def history(self) -> str:
        return str(self.history_at(self.head.sequence))

    def history_at(self, sequence: int) -> History:
        kept = self.changes_numbered([sequence])
        return History(sequence, kept[0].digest if kept else 0)

    def continues(self, after: int | None, history: str = "") -> bool:
        """Whether a cursor can be served: the updates since are kept, and none before was lost."""
        seen, head = History.parse(history), self.head
        is_kept = after is None or head.forgotten <= after <= head.sequence
        return is_kept and seen.sequence <= head.sequence and seen == self.history_at(seen.sequence)

    def run(self, sql: str, *bindings: Any) -> apsw.Cursor:
        return self.db.execute(sql, bindings)

    def table(self, columns: str, source: str, *bindings: Any) -> list[Any]:
        """Rows of text and whole numbers, in one step: each step waits for the interpreter."""
        sql = f"SELECT json_group_array(json_array({columns})) FROM {source}"
        rows: list[Any] = orjson.loads(self.run(sql, *bindings).get)
        return rows

    def thread(self, thread: int) -> ThreadRow:
        """A merged id gives the survivor."""
        if thread <= LARGEST_ID:
            for row in self.threads([survivor_of(self.run, thread)]).values():
                return row
        raise NotFound(f"there is no thread {thread} in channel {self.head.channel!r}")

    def threads(self, threads: Iterable[int]) -> dict[int, ThreadRow]:
        rows = self.run(f"SELECT * FROM threads WHERE id {AMONG}", listed(threads))
        return {values[0]: ThreadRow(*values) for values in rows}

    def articles_where(self, condition: str, *bindings: Any) -> list[ArticleRow]:
        """In order of publication."""
        rows = self.table(_ARTICLE_COLUMNS, f"articles WHERE {condition}", *bindings)
        return sorted(starmap(ArticleRow, rows), key=attrgetter("published", "id"))

    def articles(self, ids: Iterable[int]) -> list[ArticleRow]:
        return self.articles_where(f"id {AMONG}", listed(ids))

    def articles_keyed(self, keys: Iterable[str]) -> list[ArticleRow]:
        return self.articles_where(f"key {AMONG}", listed(keys))

    def records(self, ids: Iterable[int]) -> dict[int, ArticleRecord]:
        """Only a replay that has yet to catch up lacks an article's record."""
        rows = self.packed_records(ids).items()
        return {article: ArticleRecord.FromString(packed) for article, packed in rows}

    def packed_records(self, ids: Iterable[int]) -> dict[int, bytes]:
        return dict(self.run(f"SELECT id, record FROM records WHERE id {AMONG}", listed(ids)))

    def arcs_into(self, ids: Iterable[int]) -> list[tuple[int, int, str, float]]:
        """Child, parent, parent's key and similarity, the most similar first."""
        source = f"arcs JOIN articles ON id = parent WHERE child {AMONG}"
        arcs = self.table("child, parent, key, similarity", source, listed(ids))
        return sorted(arcs, key=lambda arc: (-arc[3], -arc[1]))

    def changes(self, after: int, through: int, limit: int) -> list[Change]:
        sql = "SELECT * FROM changes WHERE sequence > ? AND sequence <= ? ORDER BY 1 LIMIT ?"
        return [Change.unpacked(*row) for row in self.run(sql, after, through, limit)]

    def keys_touched(self, thread: int, after: int) -> set[str]:
        """By the later updates that changed this thread. `after` must not be forgotten."""
        source = "touches JOIN changes USING (sequence) WHERE thread = ? AND sequence > ?"
        rows = self.run(f"SELECT sequence, change FROM {source}", thread, after)
        return {key for row in rows for key in Change.unpacked(*row).keys}

    def changes_numbered(self, sequences: Iterable[int]) -> list[Change]:
        sql = f"SELECT * FROM changes WHERE sequence {AMONG} ORDER BY 1"
        return [Change.unpacked(*row) for row in self.run(sql, listed(sequences))]

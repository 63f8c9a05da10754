"""One transaction's view of a channel: rows are changed in memory and written in bulk."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import apsw
import orjson

from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.rows import ArticleRow, Head, ThreadRow
from newsloom.runtime.sqlite import insert

_ARTICLE_COLUMNS = [field.name for field in fields(ArticleRow)]
_article_values = attrgetter(*_ARTICLE_COLUMNS)
_thread_values = attrgetter(*(field.name for field in fields(ThreadRow)))
_head_values = attrgetter(*(field.name for field in fields(Head)))


_AMONG = "IN (SELECT value FROM json_each(?))"


class Named(NamedTuple):
    keys: set[str]
    threads: set[int]
    absorbed: dict[str, set[int]]  # by level, which is "thread" or "event"


class UnitOfWork:
    def __init__(self, db: apsw.Connection) -> None:
        self.db = db
        self.head = Head(*db.execute("SELECT * FROM head").get)
        self.killed: set[str] = set()
        self._articles: dict[str, ArticleRow | None] = {}
        self._threads: dict[int, ThreadRow | None] = {}
        self._changed_articles: dict[int, ArticleRow] = {}
        self._changed_threads: dict[int, ThreadRow] = {}
        self._deleted_threads: set[int] = set()
        # Of the threads and events that were loaded whole: every article that has been in each.
        self._members: dict[tuple[str, int], dict[int, ArticleRow]] = {}
        self._additions: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._days: dict[int, tuple[int, int]] = {}

    def load(self, named: Named) -> None:
        """Fetches ahead all that a batch names, including which of its keys were killed."""
        keys, threads = named.keys, named.threads
        self._articles = dict.fromkeys(keys)
        self.articles_where(f"key {_AMONG}", listed(keys))
        for level, absorbed in named.absorbed.items():
            self._members |= {(level, group): {} for group in absorbed}
            for row in self.articles_where(f"{level} {_AMONG}", listed(absorbed)):
                self._members[level, getattr(row, level)][row.id] = row
        killed = self.db.execute(f"SELECT key FROM killed WHERE key {_AMONG}", (listed(keys),))
        self.killed = {key for (key,) in killed}
        self._threads = dict.fromkeys(threads)
        for values in self.db.execute(
            f"SELECT * FROM threads WHERE id {_AMONG}", (listed(threads),)
        ):
            self._threads[values[0]] = ThreadRow(*values)

    def forget_rows(self) -> None:
        """After the tables have been emptied."""
        self._articles, self._threads = {}, {}
        self._members = {group: {} for group in self._members}

    def article(self, key: str) -> ArticleRow | None:
        """`key` is one that was loaded, or that a query found."""
        return self._articles.get(key)

    def articles_where(self, condition: str, *bindings: Any) -> list[ArticleRow]:
        """In order of publication."""
        sql = f"SELECT json_group_array(json_array({','.join(_ARTICLE_COLUMNS)})) FROM articles"
        rows = []
        for values in orjson.loads(self.run(f"{sql} WHERE {condition}", *bindings).get):
            row = self._articles.get(values[1]) or ArticleRow(*values)
            self._articles[row.key] = row
            rows.append(row)
        return sorted(rows, key=attrgetter("order"))

    def members(self, level: str, absorbed: int) -> list[ArticleRow]:
        """Of a thread or an event that was loaded, in order of publication."""
        rows = [
            row
            for row in self._members[level, absorbed].values()
            if getattr(row, level) == absorbed and self._articles[row.key] is row
        ]
        return sorted(rows, key=attrgetter("order"))

    def save_article(self, row: ArticleRow) -> None:
        self._articles[row.key] = self._changed_articles[row.id] = row
        for group in (("thread", row.thread), ("event", row.event)):
            if group in self._members:
                self._members[group][row.id] = row
        day = row.published // DAY_MS
        first, last = self._days.get(day, (row.id, row.id))
        self._days[day] = (min(first, row.id), max(last, row.id))

    def delete_article(self, row: ArticleRow) -> None:
        self.run("DELETE FROM articles WHERE id = ?", row.id)
        self._articles[row.key] = None

    def thread(self, thread: int) -> ThreadRow | None:
        if thread not in self._threads:
            values = self.db.execute("SELECT * FROM threads WHERE id = ?", (thread,)).get
            self._threads[thread] = values and ThreadRow(*values)
        return self._threads[thread]

    def save_thread(self, row: ThreadRow) -> None:
        self._threads[row.id] = self._changed_threads[row.id] = row

    def delete_thread(self, row: ThreadRow) -> None:
        self._deleted_threads.add(row.id)
        self._changed_threads.pop(row.id, None)
        self._threads[row.id] = None

    def add(self, table: str, values: tuple[Any, ...]) -> None:
        self._additions[table].append(values)

    def run(self, sql: str, *bindings: Any) -> apsw.Cursor:
        """Sees every change to articles, arcs and lineage, but other tables need `flush`."""
        rows = list(map(_article_values, self._changed_articles.values()))
        insert(self.db, "REPLACE INTO articles", rows)
        self._changed_articles.clear()
        self._write(("arcs", "lineage"))
        return self.db.execute(sql, bindings)

    def flush(self) -> None:
        self.run("DELETE FROM head")
        self.add("head", _head_values(self.head))
        if self._deleted_threads:
            self.db.execute(
                f"DELETE FROM threads WHERE id {_AMONG}", (listed(self._deleted_threads),)
            )
            self._deleted_threads.clear()
        rows = list(map(_thread_values, self._changed_threads.values()))
        insert(self.db, "REPLACE INTO threads", rows)
        self._changed_threads.clear()
        self._write(list(self._additions))
        self.db.execute(
            "INSERT INTO days SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)"
            " WHERE true ON CONFLICT DO UPDATE"
            " SET first = min(first, excluded.first), last = max(last, excluded.last)",
            (orjson.dumps([(day, *ids) for day, ids in self._days.items()]).decode(),),
        )
        self._days.clear()

    def _write(self, tables: Iterable[str]) -> None:
        for table in tables:
            insert(self.db, f"REPLACE INTO {table}", self._additions.pop(table, []))

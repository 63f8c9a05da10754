"""Editors' titles within one transaction. One that quotes a withdrawn article is dropped.

A title is kept after it is replaced, for the history and for an undo, so every title is checked,
shown or not. Only the archive has both the titles and every article's words, so it decides. It
lists a dropped one in `dropped_titles` until the log has been cleared too; see
`publisher/edits/log_eraser.py`.
"""

from collections.abc import Collection, Iterable, Sequence

import apsw
import orjson

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ThreadUpdate, TitleRecord
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.graph import GraphEditor
from newsloom.publisher.archive.quoting import Quoting
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.archive.texts import Texts
from newsloom.publisher.archive.unit_of_work import UnitOfWork
from newsloom.runtime.sqlite import insert

OPENING = 300  # characters of the body, which stand in for a missing headline


def shown_title(db: apsw.Connection, thread: int) -> int:
    """Its number, or 0. A thread that is gone keeps the one that it last had."""
    sql = "SELECT number FROM thread_titles WHERE thread = ? AND shown"
    return int(db.execute(sql, (thread,)).get or 0)


def words_of_title(db: apsw.Connection, number: int) -> str:
    return str(db.execute("SELECT words FROM titles WHERE number = ?", (number,)).get or "")


class Titles:
    def __init__(self, work: UnitOfWork, texts: Texts) -> None:
        self._work, self._texts, self._db = work, texts, work.db
        self._quoting = Quoting(work.db)
        self._has_any = bool(work.db.execute("SELECT 1 FROM thread_titles LIMIT 1").get)

    def apply(
        self, graph: GraphEditor, update: ThreadUpdate, records: Sequence[TitleRecord]
    ) -> None:
        """The update's articles must have been placed."""
        for record in records:
            self._store(graph, record)
        for title in update.titles[:]:
            self._show(graph, title.thread, title.number)
        if not self._has_any:
            return
        for merge in (*update.threads_merged, *update.successors):
            sql = "SELECT ?, number, 0 FROM thread_titles WHERE thread = ?"
            bindings = merge.survivor, merge.absorbed
            self._db.execute(f"INSERT OR IGNORE INTO thread_titles {sql}", bindings)
        emptied = [thread.id for thread in graph.threads.values() if not thread.articles]
        for number in self._unused([*emptied, *(record.thread for record in records)]):
            self._drop(graph, number)

    def before_revision(self, row: ArticleRow, new: Article) -> None:
        """A later withdrawal is of this version too, so what a title may quote of it is noted."""
        if (old := self._texts.article(row.id)) is None:
            return
        phrases = self._quoting.phrases
        lost = phrases(_headline(old)) if _headline(old) != _headline(new) else set()
        if titles := self._titles_of(row.thread).values():
            lost |= set().union(*map(phrases, titles)) & phrases(old.body)
        if lost:
            packed = listed(sorted(lost | self._take_replaced(row)))
            self._db.execute("INSERT INTO replaced_phrases VALUES (?, ?)", (row.id, packed))

    def after_withdrawal(
        self, graph: GraphEditor, row: ArticleRow, article: Article | None
    ) -> None:
        """Its text must have been erased. A replay of a compacted log has no `article`."""
        article = article or Article()
        phrases = self._quoting.phrases(_headline(article)) | self._take_replaced(row)
        insert(self._db, "REPLACE INTO withdrawn_phrases", [(each,) for each in phrases])
        titles = list(self._db.execute("SELECT number, words FROM titles"))
        if not titles:
            return
        everything = phrases | self._quoting.phrases(article.body)
        own = self._titles_of(row.thread)
        published: set[str] = set()
        for number, title in titles:
            passages = set(self._quoting.passages(title, everything))
            if number not in own:
                # Another story's title may share a short phrase by chance.
                passages = {each for each in passages if 2 * len(each) > len(title)}
                for passage in self._quoting.passages(title, phrases):
                    passages.update(filter(self._quoting.phrases, passage.split()))
            if self._are_published(passages - published):
                published |= passages
            else:
                self._drop(graph, number)

    def after_unknown_withdrawal(self, graph: GraphEditor, key: str) -> None:
        """If it has expired, its words cannot be compared, so its thread's titles go."""
        sql = "DELETE FROM expired_under_title WHERE key = ? RETURNING thread"
        if thread := self._db.execute(sql, (key,)).get:
            for number in self._numbers_of(thread):
                self._drop(graph, number)

    def before_expiry(self, rows: list[ArticleRow]) -> None:
        """The log keeps their threads' titles."""
        sql = "DELETE FROM replaced_phrases WHERE article IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, (listed(row.id for row in rows),))
        titled = set(filter(self._numbers_of, {row.thread for row in rows}))
        under = [(row.key, row.thread) for row in rows if row.thread in titled]
        insert(self._db, "REPLACE INTO expired_under_title", under)
        for number in self._unused(titled, expiring=titled):
            self._db.execute("DELETE FROM titles WHERE number = ?", (number,))

    def _store(self, graph: GraphEditor, record: TitleRecord) -> None:
        number = record.number or record.thread
        self._db.execute("DELETE FROM dropped_titles WHERE number = ?", (number,))
        self._set_words(graph, number, record.title)
        if not record.number:  # format 1's
            self._show(graph, record.thread, number if record.title else 0)
        # A withdrawal may have overtaken the command.
        if not self._are_published(self._quoting.withdrawn_passages(record.title)):
            self._drop(graph, number)

    def _show(self, graph: GraphEditor, thread: int, number: int) -> None:
        self._db.execute("UPDATE thread_titles SET shown = 0 WHERE thread = ?", (thread,))
        if number:
            self._has_any = True
            self._db.execute("REPLACE INTO thread_titles VALUES (?, ?, 1)", (thread, number))
        if row := graph.touch_thread(thread):
            row.name = words_of_title(self._db, number)

    def _set_words(self, graph: GraphEditor, number: int, words: str) -> None:
        self._db.execute("DELETE FROM titles WHERE number = ?", (number,))
        if words:
            self._db.execute("INSERT INTO titles VALUES (?, ?)", (number, words))
        # Format 1 numbered a title by its thread, and a replay may never have seen it given.
        graph.touch_thread(number)
        sql = "SELECT thread FROM thread_titles WHERE number = ? AND shown"
        for (thread,) in list(self._db.execute(sql, (number,))):
            if row := graph.touch_thread(thread):
                row.name = words

    def _drop(self, graph: GraphEditor, number: int) -> None:
        self._set_words(graph, number, "")
        sql = "REPLACE INTO dropped_titles VALUES (?, ?)"
        self._db.execute(sql, (number, self._work.head.sequence))

    def _numbers_of(self, thread: int) -> list[int]:
        rows = self._db.execute("SELECT number FROM thread_titles WHERE thread = ?", (thread,))
        return [number for (number,) in rows]

    def _titles_of(self, thread: int) -> dict[int, str]:
        sql = "SELECT number, words FROM thread_titles JOIN titles USING (number) WHERE thread = ?"
        return dict(self._db.execute(sql, (thread,)))

    def _unused(self, threads: Iterable[int], expiring: Collection[int] = ()) -> list[int]:
        """Those of the threads' titles that no living thread has had."""

        def is_living(thread: int) -> bool:
            row = self._work.thread(thread)
            return bool(row and row.articles) and thread not in expiring

        sql = "SELECT thread FROM thread_titles WHERE number = ?"
        return [
            number
            for number in sorted({each for thread in threads for each in self._titles_of(thread)})
            if not any(is_living(thread) for (thread,) in self._db.execute(sql, (number,)))
        ]

    def _are_published(self, passages: Iterable[str]) -> bool:
        if passages := list(passages):
            self._texts.flush()
        return all(map(self._quoting.is_published, passages))

    def _take_replaced(self, row: ArticleRow) -> set[int]:
        sql = "DELETE FROM replaced_phrases WHERE article = ? RETURNING hashes"
        return set(orjson.loads(self._db.execute(sql, (row.id,)).get or "[]"))


def _headline(article: Article) -> str:
    return article.title or article.body[:OPENING]

"""Articles' words within one transaction: their records and their place in the search index."""

from collections.abc import Iterator, Sequence

import apsw

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.language_tags import primary_language
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.fulltext import columns
from newsloom.publisher.matching.article_words import ArticleWords, words_in
from newsloom.runtime.sqlite import insert

MERGE_PAGES = 500
_SET_ERASING = "INSERT INTO search (search, rank) VALUES ('secure-delete', ?)"


def index_words(db: apsw.Connection, records: Sequence[tuple[int, bytes]]) -> None:
    """Takes rows of `records`."""
    entries, languages = [], []
    for number, article, words in _read(records):
        entries.append((number, *columns(article, words)))
        if (language := primary_language(article.language)) not in ("en", ""):
            languages.append((number, language))
    insert(db, "INSERT INTO search (rowid, title, body, facets)", entries)
    insert(db, "REPLACE INTO languages", languages)


def _read(records: Sequence[tuple[int, bytes]]) -> Iterator[tuple[int, Article, ArticleWords]]:
    read = words_in([packed for _, packed in records])
    for (number, packed), words in zip(records, read, strict=True):
        yield number, ArticleRecord.FromString(packed).article, words


def purge_expired(db: apsw.Connection) -> Iterator[bool]:
    """Merges the whole index into one segment, a step at a time, as FTS5's manual describes."""

    def merge(pages: int) -> bool:
        before = db.total_changes()
        db.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", (pages,))
        return db.total_changes() - before > 1

    # A merge that is under way may already have passed the words, so it is finished first.
    for first in (MERGE_PAGES, -MERGE_PAGES):
        pages = first
        while merge(pages):
            pages = MERGE_PAGES
            yield True


class Texts:
    """Written at the end, because each statement makes the index start a new segment."""

    def __init__(self, db: apsw.Connection) -> None:
        self._db = db
        self._new: dict[int, ArticleRecord] = {}
        self._erased: set[int] = set()
        self._expired: set[int] = set()

    def add(self, article: int, record: ArticleRecord) -> None:
        self._new[article] = record

    def article(self, article: int) -> Article | None:
        """As of now, written or not."""
        if article in self._new:
            return self._new[article].article
        if article in self._erased:
            return None
        packed = self._db.execute("SELECT record FROM records WHERE id = ?", (article,)).get
        return ArticleRecord.FromString(packed).article if packed else None

    def erase(self, article: int) -> None:
        self._new.pop(article, None)
        self._erased.add(article)

    def expire(self, article: int) -> None:
        """Far quicker than `erase`, as its words stay in the index until `purge_expired`."""
        self._new.pop(article, None)
        self._expired.add(article)

    def flush(self) -> None:
        self._delete(self._erased)
        if self._expired:
            self._db.execute(_SET_ERASING, (0,))
            self._delete(self._expired)
            self._db.execute(_SET_ERASING, (1,))
        new = sorted(self._new.items())
        records = [(article, record.SerializeToString()) for article, record in new]
        insert(self._db, "INSERT INTO records", records)
        index_words(self._db, records)
        self._new, self._erased, self._expired = {}, set(), set()

    def _delete(self, articles: set[int]) -> None:
        if not articles:
            return
        among, bindings = "IN (SELECT value FROM json_each(?))", (listed(articles),)
        self._db.execute(f"DELETE FROM languages WHERE article {among}", bindings)
        gone = self._db.execute(f"DELETE FROM records WHERE id {among} RETURNING *", bindings)
        entries = [
            ("delete", number, *columns(article, words))
            for number, article, words in _read(sorted(gone))
        ]
        insert(self._db, "INSERT INTO search (search, rowid, title, body, facets)", entries)

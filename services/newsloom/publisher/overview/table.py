"""A thread's articles as columns of numbers. Each is read again only when an update touches it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from newsloom.contracts.articles_pb2 import Analysis
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.headlines import rewrites, sidebars
from newsloom.domain.terms import IN_LEAD, IN_TITLE, NEGATION, NUMBER, TERM, TITLE_CASE, TRAITS
from newsloom.domain.word_table import vectors_of
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.publisher.overview.vectors import Numbers, Vectors
from newsloom.publisher.queries.articles import batch_of

OPENING_TERMS = 16
READ_AT_ONCE = 1_000  # records, which hold whole bodies
ROWS_IN_A_KILOBYTE = 3
NO_RECORD = ArticleRecord(analysis=Analysis(traits=bytes(TRAITS.itemsize)))

# A report stands if what supersedes it is only a copy, which has the same words.
_COLUMNS = """id, published, event,
    coalesce((SELECT id FROM articles AS other WHERE key = articles.copy_of), id),
    routine OR advisory OR EXISTS (
        SELECT 1 FROM articles AS other
        WHERE key = articles.superseded_by AND copy_of != articles.key
    )"""


class Table(NamedTuple):
    """In order of arrival."""

    ids: Numbers
    published: Numbers
    events: Numbers
    originals: Numbers  # a report's is its own id
    unquotable: Numbers  # routine, a withdrawal notice, or superseded
    sidebars: Numbers  # its headline asks a question, or is labelled as comment or background
    title_case: Numbers
    rewrites: Numbers  # 3 for "UPDATE 3"
    figures: NDArray[np.uint64]  # a hash of those in its title and lead; 0 for none
    terms: NDArray[np.uint64]  # the first of its title and lead, and then zeros
    vectors: Vectors

    def take(self, rows: Numbers) -> "Table":
        return Table._make(column.take(rows, axis=0) for column in self)

    @property
    def reports(self) -> Numbers:
        """Their rows."""
        return np.flatnonzero(self.originals == self.ids)

    @property
    def report_places(self) -> Numbers:
        """For each article, the place among `reports` of itself or its original."""
        return np.searchsorted(self.ids[self.reports][:-1], self.originals)


def table_of(snapshot: Snapshot, thread: ThreadRow) -> Table:
    def make() -> Table:
        sql = "SELECT json_group_array(id) FROM articles WHERE thread = ?"
        ids = np.sort(np.array(orjson.loads(snapshot.run(sql, thread.id).get), np.int64))
        parts = _untouched(snapshot, thread, ids)
        unread = np.setdiff1d(ids, parts[0].ids, assume_unique=True) if parts else ids
        for start in range(0, len(unread), READ_AT_ONCE):
            parts.append(_read_table(snapshot, unread[start : start + READ_AT_ONCE].tolist()))
        joined = Table._make(map(np.concatenate, zip(*parts, strict=True)))
        return joined.take(np.argsort(joined.ids, kind="stable"))

    size = thread.articles // ROWS_IN_A_KILOBYTE + 1
    return snapshot.cache.get_or_make("table", thread, size, make)


def _untouched(snapshot: Snapshot, thread: ThreadRow, ids: Numbers) -> list[Table]:
    """The rows of the last table that still hold, if there was one."""
    earlier = snapshot.cache.earlier("table", thread)
    if not earlier or earlier[0] < snapshot.head.forgotten:
        return []
    since, old = earlier
    touched = [row.id for row in snapshot.articles_keyed(snapshot.keys_touched(thread.id, since))]
    return [old.take(np.flatnonzero(np.isin(old.ids, ids) & ~np.isin(old.ids, touched)))]


def _read_table(snapshot: Snapshot, ids: Sequence[int]) -> Table:
    rows = sorted(snapshot.table(_COLUMNS, f"articles WHERE id {AMONG}", listed(ids)))
    records = snapshot.records(ids)
    ordered = [records.get(row[0], NO_RECORD) for row in rows]
    batch = batch_of(ordered)
    aside = sidebars(batch.articles, batch.traits)
    rewritten = [rewrites(article.prefix) for article in batch.articles]
    title_case = batch.traits["form"] & TITLE_CASE != 0
    numbers = np.column_stack([rows, aside, title_case, rewritten]).T
    opening = _opening(batch.terms, batch.bounds)
    return Table._make([*numbers, *opening, vectors_of(batch.terms, batch.bounds)])


def read_terms(snapshot: Snapshot, ids: Sequence[int]) -> NDArray[np.uint64]:
    """The column `terms` alone, in any order, for a fraction of the table's cost."""
    packed = snapshot.packed_records(ids).values()
    each = [ArticleRecord.FromString(record).analysis.terms for record in packed]
    each += [b""] * (len(ids) - len(each))
    bounds = np.cumsum([0, *map(len, each)]) // TERM.itemsize
    return _opening(np.frombuffer(b"".join(each), TERM), bounds)[1]


def _opening(
    held: NDArray[np.void], bounds: Numbers
) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The figures and the other terms of each title and lead."""
    chosen = np.flatnonzero(held["flags"] & (IN_TITLE | IN_LEAD))
    ids, flags = held["id"][chosen], held["flags"][chosen]
    rows = np.searchsorted(bounds, chosen, "right") - 1
    figures = np.zeros(len(bounds) - 1, np.uint64)
    np.add.at(figures, rows, ids * (flags & NUMBER != 0))
    is_word = flags & (NUMBER | NEGATION) == 0
    ids, rows = ids[is_word], rows[is_word]
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    fits = places < OPENING_TERMS
    terms = np.zeros((len(figures), OPENING_TERMS), np.uint64)
    terms[rows[fits], places[fits]] = ids[fits]
    return figures, terms

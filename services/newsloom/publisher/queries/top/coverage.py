"""Reading a few articles of each of many threads, to see what they are about."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.terms import IN_LEAD, IN_TITLE, TITLE_CASE
from newsloom.domain.vectors import unit
from newsloom.domain.word_table import VECTOR_SIZE, vectors_of
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.queries.articles import batch_of
from newsloom.publisher.queries.top.interest import Floats, interest, releases

READ_OF_A_THREAD = 8


class Coverage:
    """Group `n` of the articles is at the rows `self.rows[n]`."""

    def __init__(self, snapshot: Snapshot, groups: Sequence[Sequence[int]]) -> None:
        records = snapshot.records(chain.from_iterable(groups))
        groups = [[article for article in group if article in records] for group in groups]
        self.ids = list(chain.from_iterable(groups))
        self.records = [records[article] for article in self.ids]
        sizes = np.array([len(group) for group in groups], np.int64)
        self.rows = [
            slice(end - size, end) for size, end in zip(sizes, sizes.cumsum(), strict=True)
        ]

        batch = batch_of(self.records)
        self.articles, self.traits = batch.articles, batch.traits
        self.vectors = _vectors(batch)
        self.releases = releases(self.articles, (batch.traits["form"] & TITLE_CASE != 0).tolist())

        group_of = np.repeat(np.arange(len(groups)), sizes)
        totals = np.zeros((len(groups), VECTOR_SIZE), np.float32)
        totals[sizes > 0] = np.add.reduceat(self.vectors, (sizes.cumsum() - sizes)[sizes > 0])
        self.centres = unit(totals)
        released = np.bincount(group_of, self.releases, len(groups)) / np.maximum(sizes, 1)
        self.interest = interest(self.centres, released.astype(np.float32))


def spread(ids: Sequence[int], most: int = READ_OF_A_THREAD) -> Sequence[int]:
    """Evenly, from the first to the last."""
    if len(ids) <= most:
        return ids
    return [ids[step * (len(ids) - 1) // (most - 1)] for step in range(most)]


def interest_of(snapshot: Snapshot, articles: Mapping[int, Sequence[int]]) -> dict[int, float]:
    """For each thread, going by those articles of it."""
    coverage = Coverage(snapshot, [spread(ids) for ids in articles.values()])
    return dict(zip(articles, coverage.interest.tolist(), strict=True))


def _vectors(batch: AnalyzedBatch) -> Floats:
    """Of the headline and the lead, which say what is new."""
    leading = np.flatnonzero(batch.terms["flags"] & (IN_TITLE | IN_LEAD))
    return unit(vectors_of(batch.terms.take(leading), np.searchsorted(leading, batch.bounds)))

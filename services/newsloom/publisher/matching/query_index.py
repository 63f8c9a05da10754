"""Many queries, indexed so that an article meets only those whose stems it has."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, product
from math import prod

import numpy as np
from numpy.typing import NDArray

from newsloom.publisher.matching.article_words import ArticleWords
from newsloom.publisher.matching.query import And, Not, Or, Phrase, Query
from newsloom.publisher.matching.tagging import END
from newsloom.publisher.matching.vocabulary import hashed

MOST_CLAUSES = 64  # of one query; beyond that, some of its ANDed parts go unindexed
MOST_STEMS = 4  # of one clause
BUCKETS = 1 << 20  # for stems; two that share one only make more candidates
ARTICLES_AT_ONCE = 512

Clause = frozenset[str]


class QueryIndex:
    """For each stem it notes a batch's articles as bits, which it then ANDs for every clause."""

    def __init__(self) -> None:
        self._clauses: dict[int, NDArray[np.int64]] = {}  # each query's, as rows of buckets
        self._table: _Table | None = None

    def add(self, number: int, query: Query) -> None:
        found = clauses(query)
        rows = np.full((len(found), MOST_STEMS), END)  # which every article has
        for row, clause in zip(rows, found, strict=True):
            # A long stem is usually a rare one.
            row[: len(clause)] = hashed(sorted(clause, key=len)[-MOST_STEMS:])
        self._clauses[number], self._table = rows % BUCKETS, None

    def remove(self, number: int) -> None:
        del self._clauses[number]
        self._table = None

    def candidates(self, articles: Sequence[ArticleWords]) -> dict[int, set[int]]:
        """By an article's place, every query that it could match. Most have none."""
        found = defaultdict(set)
        for start in range(0, len(articles) if self._clauses else 0, ARTICLES_AT_ONCE):
            self._table = self._table or _Table(self._clauses)
            for query, place in self._table.pairs(articles[start : start + ARTICLES_AT_ONCE]):
                found[start + place].add(query)
        return found


class _Table:
    def __init__(self, by_query: dict[int, NDArray[np.int64]]) -> None:
        self._queries = np.repeat(list(by_query), list(map(len, by_query.values())))
        buckets, terms = np.unique(np.concatenate([*by_query.values()]), return_inverse=True)
        self._terms, self._count = terms.reshape(-1, MOST_STEMS).T + 1, len(buckets) + 1
        self._term_of = np.zeros(BUCKETS, np.int32)  # 0 for a stem of no query
        self._term_of[buckets] = np.arange(1, self._count)

    def pairs(self, articles: Sequence[ArticleWords]) -> "zip[tuple[int, int]]":
        """Each query that has a clause whose stems an article has, with the article's place."""
        stems = [article.stems for article in articles]
        terms = self._term_of[np.frombuffer(b"".join(stems), np.int64) & BUCKETS - 1]
        places = np.repeat(np.arange(len(stems)), np.fromiter(map(len, stems), np.int64) // 8)
        width = (len(stems) + 63) // 64
        bits, is_there = np.zeros((self._count, width), "<i8"), np.zeros(self._count, np.bool_)
        np.bitwise_or.at(bits.ravel(), terms * width + (places >> 6), 1 << (places & 63))
        is_there[terms] = True
        possible = np.flatnonzero(is_there[self._terms].all(0))
        met = np.bitwise_and.reduce(bits.take(self._terms[:, possible], 0)).ravel()
        at = np.flatnonzero(met)
        ones = np.flatnonzero(np.unpackbits(met[at].view(np.uint8), bitorder="little").view(bool))
        clause, word = np.divmod(at[ones >> 6], width)
        queries = self._queries[possible[clause]]
        return zip(queries.tolist(), (word * 64 + (ones & 63)).tolist(), strict=True)


def clauses(query: Query, negated: bool = False) -> set[Clause]:
    """A matching article has all the stems of at least one of these."""
    match query:
        case Phrase(terms):
            return {frozenset(() if negated else (term.stem for term in terms))}
        case Not(part):
            return clauses(part, not negated)
        case And(parts) | Or(parts):
            of_parts = [clauses(part, negated) for part in parts]
            if isinstance(query, Or) != negated:
                return set(chain.from_iterable(of_parts))
            of_parts.sort(key=lambda each: (frozenset() in each, len(each)))
            while of_parts[1:] and prod(map(len, of_parts)) > MOST_CLAUSES:
                of_parts.pop()
            return {frozenset().union(*choice) for choice in product(*of_parts)}

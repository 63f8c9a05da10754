"""The words of a thread's reports, and what each report is about within its thread."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.terms import TERM
from newsloom.domain.word_table import UNKNOWN_SALIENCE, vectors_of, word_table
from newsloom.publisher.overview.vectors import (
    Numbers,
    Vectors,
    centre,
    weighted_sums,
    without,
)

HALVING_SHARE = 0.2  # a word in this share of the reports counts half, and a commoner far less
_WHOLE = 256  # weights are whole numbers, in such parts


@cache
def _known_terms() -> NDArray[np.uint64]:
    """Side by side, or each search would copy them."""
    return word_table().rows["id"].copy()


class Vocabulary:
    """A word is an index into `terms`. Word 0 fills the end of a report's row."""

    def __init__(self, terms: NDArray[np.uint64]) -> None:
        """`terms` has a row for each report."""
        present = terms != 0
        distinct, words = np.unique(terms[present], return_inverse=True)
        self.terms = np.insert(distinct, 0, 0)
        self.words = np.zeros(terms.shape, np.int64)
        self.words[present] = words + 1

        known = word_table().rows
        rows = np.searchsorted(_known_terms(), self.terms) % len(known)
        is_known = known["id"][rows] == self.terms
        self.salience = np.where(is_known, known["salience"][rows], UNKNOWN_SALIENCE)
        self.is_name = ~is_known | (known["name_share"][rows] > 0.5)
        self.is_country = is_known & known["is_country"][rows]
        alone = np.zeros(len(self.terms), TERM)
        alone["id"] = self.terms
        self._vectors = vectors_of(alone, np.arange(len(alone) + 1))

    def uses(self, reports: slice | Numbers) -> Numbers:
        """For each word, how many of these reports have it."""
        uses = np.bincount(self.words[reports].ravel(), minlength=len(self.terms))
        uses[0] = 0
        return uses

    def sum_of(self, weights: NDArray[np.float64]) -> Vectors:
        """As one row, given a weight for each word."""
        parts = (_WHOLE * self.salience * weights).astype(np.int64)
        return weighted_sums(self._vectors, parts, np.arange(1, len(parts))[None])

    def angles(self, judged_by: int, reports: int) -> Vectors:
        """The first `reports`, less what the first `judged_by` have in common.

        Every headline on an earthquake in Japan may say "Japan" and "quake". Its other words tell
        whether it is on the reactors or the markets.
        """
        share = self.uses(slice(judged_by)) / (judged_by * HALVING_SHARE)
        weights = (_WHOLE * self.salience / (1 + share * share * share)).astype(np.int64)
        weights[0] = 0
        vectors = weighted_sums(self._vectors, weights, self.words[:reports])
        return without(vectors, centre(vectors[:judged_by]))

"""TF-IDF weights for each article's top terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.terms import IN_LEAD, IN_TITLE, NAME, NEGATION, NUMBER
from newsloom.lattice.index.article_columns import ArticleColumns
from newsloom.lattice.ragged import Floats, Ints, Longs, Mask, Ragged, Whole, bounds_of

BOOSTS = {IN_TITLE: 1.8, IN_LEAD: 1.3, NAME: 1.3, NUMBER: 0.3, NEGATION: 0.3}
_BOOST_BY_FLAGS = np.array(
    [np.prod([by for flag, by in BOOSTS.items() if flags & flag]) for flags in range(256)]
)


@dataclass(frozen=True)
class TermWeights:
    """`top_terms` lists each article's heaviest terms, the heaviest first. Alongside its values run
    `weights`, of unit length for each article, and `at`, their positions in `columns.held`."""

    columns: ArticleColumns
    frequency: Longs  # articles of the whole archive that hold each term
    articles: int  # in that archive
    top_terms: Ragged
    weights: Floats
    at: Longs

    @classmethod
    def of(
        cls, columns: ArticleColumns, frequency: Longs, articles: int, ignored: Mask, top_terms: int
    ) -> Self:
        terms, held = columns.terms, columns.held
        rarity = np.log((articles + 1) / np.maximum(frequency, 1)) * ~ignored
        # A term of one article alone, often a misprint, can link it to nothing.
        rarity[frequency == 1] /= 2
        counts = 1 + np.log(np.maximum(held["count"], 1), dtype=np.float64)
        weights = counts * rarity[terms.values] * _BOOST_BY_FLAGS[held["flags"]]
        useful = np.diff(bounds_of(weights > 0)[terms.bounds])
        bounds = bounds_of(np.minimum(useful, top_terms))
        at = np.empty(bounds[-1], np.int64)
        _heaviest(terms.bounds, weights, bounds, at)
        kept, weights = Ragged(bounds, terms.values[at]), weights[at]
        owners = kept.owners()
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        return cls(columns, frequency, articles, kept, weights, at)

    @cached_property
    def openings(self) -> Ragged:
        """The words of each title and lead."""
        terms, flags = self.columns.terms, self.columns.held["flags"]
        opening = (flags & (IN_TITLE | IN_LEAD) > 0) & (flags & NUMBER == 0)
        return Ragged(bounds_of(opening)[terms.bounds], terms.values[opening])

    def ranks(self) -> Longs:
        """Each top term's place among its article's, from 0."""
        return np.arange(len(self.at)) - np.repeat(
            self.top_terms.bounds[:-1], self.top_terms.sizes()
        )

    def centroid(self, rows: Whole) -> tuple[Ints, Floats]:
        """The top terms of some articles, and their weights in all."""
        at = self.top_terms.places(rows)
        terms, number = np.unique(self.top_terms.values[at], return_inverse=True)
        return terms, np.bincount(number, self.weights[at]).astype(np.float64)

    def are_words(self) -> Mask:
        """Which top terms could name something."""
        return np.asarray(self.columns.held["flags"][self.at] & (NUMBER | NEGATION) == 0)


@compiled_in_place
def _heaviest(bounds: Longs, weights: Floats, kept_bounds: Longs, kept: Longs) -> None:
    for article in range(len(bounds) - 1):
        first, end = kept_bounds[article], kept_bounds[article + 1]
        for at in range(bounds[article], bounds[article + 1]):
            place = min(end, first + at - bounds[article])
            while place > first and weights[kept[place - 1]] < weights[at]:
                if place < end:
                    kept[place] = kept[place - 1]
                place -= 1
            if place < end:
                kept[place] = at

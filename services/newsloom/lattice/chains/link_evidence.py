"""The evidence that two articles tell one story, and the odds that it gives."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.jit.prefetch import prefetch
from newsloom.domain.terms import NAME
from newsloom.domain.times import DAY_MS
from newsloom.domain.word_table import VECTOR_LENGTH, VECTOR_SIZE, word_table
from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.ragged import Floats, Ints, Longs, Ragged

# Log odds for a unit of each feature. `python -m scripts.fitting.chain_links` prints them.
WEIGHTS = {
    "constant": -2.65,
    "meaning": 3.32,  # the squared cosine of their vectors
    "words": -1.12,  # this and the next three are roots of cosines
    "rare_words": 5.86,
    "thread_words": -0.74,  # which seldom occur outside their thread
    "plain_words": -0.02,  # which are not names
    "burst": 0.84,  # how much commoner their shared words are here than in news at large
    "other_names": -0.38,  # each has names that the other lacks
    "extra_country": -0.3,  # one has a country that the other lacks
    "other_country": -0.16,  # each has
    "same_thread": 0.92,
    "days": -0.38,  # the logarithm of one more
    "opening": 1.35,  # the share of words that their titles and leads have in common
}
COLUMN = {name: number for number, name in enumerate(WEIGHTS)}
MOST_BURST = 4.0

Features = NDArray[np.float32]  # those of WEIGHTS, along the last axis

# Each top term's weight in six cosines.
_TERM = np.dtype([(name, "f4") for name in "all rare thread name burst country".split()])
_ARTICLE = np.dtype([("published", "i8"), ("thread", "i8"), ("names", "f4"), ("countries", "f4")])


class Evidence(NamedTuple):
    """`weights` runs alongside the values of `terms`."""

    terms: Ragged
    weights: NDArray[np.void]
    openings: Ragged
    articles: NDArray[np.void]
    vectors: NDArray[np.int8]
    vocabulary: int

    @classmethod
    def of(cls, weighted: TermWeights) -> Self:
        columns, terms, weight = weighted.columns, weighted.top_terms, weighted.weights
        owners, frequency = terms.owners(), np.maximum(weighted.frequency, 1)
        table = word_table().rows
        at = np.searchsorted(table["id"], columns.vocabulary).clip(max=len(table) - 1)
        known = table["id"][at] == columns.vocabulary
        usual = np.where(known, table["frequency"][at], table["frequency"].min())
        expected = usual * weighted.articles * len(columns.held) / len(columns)
        burst = np.log((frequency + 1) / (expected + 1)).clip(0, MOST_BURST)
        threads = np.unique(columns.threads, return_inverse=True)[1]
        uses = threads[owners] * len(frequency) + terms.values
        _, use, in_thread = np.unique(uses, return_inverse=True, return_counts=True)

        weights = np.empty(len(weight), _TERM)
        weights["all"] = weight
        weights["rare"] = weight * (frequency**-0.25)[terms.values]
        weights["thread"] = weight * np.sqrt((in_thread[use] - 1) / frequency[terms.values])
        weights["name"] = weight * (columns.held["flags"][weighted.at] & NAME > 0)
        weights["burst"] = weight * np.sqrt(burst)[terms.values]
        weights["country"] = (known & table["is_country"][at])[terms.values]
        articles = np.empty(len(columns), _ARTICLE)
        articles["published"], articles["thread"] = columns.published, threads
        articles["names"] = np.bincount(owners, weights["name"] ** 2, len(columns))
        articles["countries"] = np.bincount(owners, weights["country"], len(columns))
        return cls(terms, weights, weighted.openings, articles, columns.vectors, len(frequency))

    def features(self, rows: Longs, earlier: Ints) -> Features:
        """From each of `rows` to its line of `earlier`, in which -1 is none."""
        features = np.zeros((*earlier.shape, len(WEIGHTS)), np.float32)
        _features(self, rows, earlier, np.full((2, self.vocabulary), -1), features)
        return features


def log_odds(features: Features) -> Floats:
    weights = np.array(list(WEIGHTS.values()), np.float32)
    return np.asarray(np.einsum("...f,f", features, weights), np.float64)


@compiled_in_place
def _features(
    evidence: Evidence, rows: Longs, earlier: Ints, marks: Longs, features: Features
) -> None:
    """`marks` notes where in `terms` and `openings` the article at hand has each term."""
    terms, weights, openings, articles, vectors, _ = evidence
    for line, row in enumerate(rows):
        # Candidates lie far apart, and waiting for each in turn would take half the time.
        for other in earlier[min(line + 1, len(rows) - 1)]:
            prefetch(terms.values, terms.bounds[other])
            prefetch(openings.values, openings.bounds[other])
            prefetch(articles, other)
            for step in range(4):
                prefetch(weights, terms.bounds[other] + 5 * step // 2)
                prefetch(vectors, other * VECTOR_SIZE + step * (VECTOR_SIZE - 1) // 3)
        first, end = terms.bounds[row], terms.bounds[row + 1]
        for at in range(first, end):
            marks[0, terms.values[at]] = at
        opening = openings.values[openings.bounds[row] : openings.bounds[row + 1]]
        for term in opening:
            marks[1, term] = row
        for column, other in enumerate(earlier[line]):
            if other < 0:
                continue
            words = rare = thread = names = burst = countries = 0.0
            for at in range(terms.bounds[other], terms.bounds[other + 1]):
                if first <= marks[0, terms.values[at]] < end:
                    ours, theirs = weights[marks[0, terms.values[at]]], weights[at]
                    words += ours["all"] * theirs["all"]
                    rare += ours["rare"] * theirs["rare"]
                    thread += ours["thread"] * theirs["thread"]
                    names += ours["name"] * theirs["name"]
                    burst += ours["burst"] * theirs["burst"]
                    countries += ours["country"] * theirs["country"]
            its_first, its_end = openings.bounds[other], openings.bounds[other + 1]
            shared = 0
            for at in range(its_first, its_end):
                shared += marks[1, openings.values[at]] == row
            product = np.int32(0)  # in 32 bits, which the processor takes many at a time
            for axis in range(VECTOR_SIZE):
                product = np.int32(product + vectors[row, axis] * vectors[other, axis])
            one, two = articles[row], articles[other]
            values = (
                1.0,
                (max(0, int(product)) / VECTOR_LENGTH**2) ** 2,
                np.sqrt(words),
                np.sqrt(rare),
                np.sqrt(thread),
                np.sqrt(max(0.0, words - names)),
                burst / (words + 0.02),
                np.sqrt(max(0.0, min(one["names"], two["names"]) - names)),
                1.0 * (max(one["countries"], two["countries"]) > countries),
                1.0 * (min(one["countries"], two["countries"]) > countries),
                1.0 * (one["thread"] == two["thread"]),
                np.log1p(abs(one["published"] - two["published"]) / DAY_MS),
                shared / np.sqrt(max(1, len(opening) * (its_end - its_first))),
            )
            for feature, value in enumerate(values):
                features[line, column, feature] = value

"""Dividing a thread's reports into strands, by k-means that goes on from where it was.

Reports are taken in order of arrival, and the strands are reviewed at fixed sizes. A review sees
only the reports before it, so growth never alters an earlier one. A strand begins from a word and
not at random, so a kill or a merge leads to much the same strands, mostly under the same ids.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.publisher.overview.vectors import SAME, Numbers, Vectors, centres, similarities
from newsloom.publisher.overview.vocabulary import Vocabulary

LEAST_REPORTS = 50
MOST_STRANDS = 12
GROWTH, LONGEST_WAIT = 0.2, 2_000  # between two reviews: as a share, and in reports
ROUNDS = 2  # of k-means in a review
LOYALTY = int(0.15 * SAME)  # how much nearer another strand must be to take a report

SEED_WORDS, LEAST_USES = 64, 3
SAMPLE = 1_500  # reports on which strands are tried
# A strand's worth is how much nearer it is to its reports than any other strand, or than this.
CHANCE = SAME // 10
LEAST_WORTH, LEAST_WORTH_EACH = 2.2 * SAME, 0.006 * SAME  # to begin: in all, and for each report
STANDING = 2  # a strand that exists counts this many times its worth


class Review(NamedTuple):
    seeds: NDArray[np.uint64]  # for each strand, the term that began it
    centres: Vectors
    strands: Numbers  # for each report reviewed, its strand's index


class Division(NamedTuple):
    reviews: list[Review]
    strands: Numbers  # for every report, its strand's index in the last review
    nearness: NDArray[np.int32]  # to that strand's centre


def divide(vocabulary: Vocabulary, done: Sequence[Review] = ()) -> Division:
    """It takes LEAST_REPORTS or more. `done` spares the first reviews, if they are known."""
    reports, reviews = len(vocabulary.words), list(done)
    for size in list(_sizes(reports))[len(reviews) :]:
        reviews.append(_review(vocabulary, size, reviews[-1] if reviews else None))
    last = reviews[-1]
    near = similarities(vocabulary.angles(len(last.strands), reports), last.centres)
    strands = np.concatenate([last.strands, near[len(last.strands) :].argmax(axis=1)])
    return Division(reviews, strands, near[np.arange(reports), strands])


def _sizes(reports: int) -> Iterator[int]:
    size = LEAST_REPORTS
    while size <= reports:
        yield size
        size += min(int(size * GROWTH), LONGEST_WAIT)


def _review(vocabulary: Vocabulary, size: int, last: Review | None) -> Review:
    vectors = vocabulary.angles(size, size)
    seeds, middles, held_by = vocabulary.terms[:0], vectors[:0], vocabulary.terms[:0]
    if last:
        # The reports since the last review stay where readers have seen them.
        later = vocabulary.angles(len(last.strands), size)[len(last.strands) :]
        strands = np.concatenate([last.strands, similarities(later, last.centres).argmax(axis=1)])
        seeds, held_by = last.seeds, last.seeds[strands]
        middles = centres(vectors, strands, len(seeds))
    seeds, middles = _begin_and_end(vocabulary, vectors, seeds, middles)
    for _ in range(ROUNDS):
        near = similarities(vectors, middles)
        near[: len(held_by)] += (held_by[:, None] == seeds) * np.int32(LOYALTY)
        strands = near.argmax(axis=1)
        middles = centres(vectors, strands, len(seeds))
    return Review(seeds, middles, strands)


def _begin_and_end(
    vocabulary: Vocabulary, vectors: Vectors, seeds: NDArray[np.uint64], middles: Vectors
) -> tuple[NDArray[np.uint64], Vectors]:
    """Ends the strands that are worth too little, and begins those that are worth most."""
    # By their words and not by their places, which a kill would shift.
    hashes = vocabulary.terms[vocabulary.words[: len(vectors)]].sum(axis=1)
    sample = np.flatnonzero(hashes % (1 << 20) < (SAMPLE << 20) // len(vectors))
    vectors = vectors[sample]
    terms, proposed = _proposals(vocabulary, sample, vectors)
    offers, chance = similarities(vectors, proposed), np.full((len(sample), 2), CHANCE)
    least = max(LEAST_WORTH, LEAST_WORTH_EACH * len(sample))
    for _ in range(2 * MOST_STRANDS):
        near = np.column_stack([similarities(vectors, middles), chance])
        second, best = np.sort(near, axis=1)[:, -2:].T
        worths = STANDING * np.bincount(near.argmax(axis=1), best - second, len(seeds) + 2)[:-2]
        gains = np.maximum(offers - best[:, None], 0).sum(axis=0) * ~np.isin(terms, seeds)
        gain, is_full = gains.max(initial=0), len(seeds) == MOST_STRANDS
        if len(seeds) > 1 and worths.min() < max(least, gain if is_full else 0):
            weakest = worths.argmin()
            seeds, middles = np.delete(seeds, weakest), np.delete(middles, weakest, axis=0)
        elif gain > least and not is_full:
            seeds = np.append(seeds, terms[gains.argmax()])
            middles = np.vstack([middles, proposed[gains.argmax()]])
        else:
            break
    if not len(seeds):  # nothing sets any reports apart, so one strand takes them all
        return vocabulary.terms[:1], np.zeros((1, middles.shape[1]), np.int8)
    return seeds, middles


def _proposals(
    vocabulary: Vocabulary, reports: Numbers, vectors: Vectors
) -> tuple[NDArray[np.uint64], Vectors]:
    """The commonest terms of these reports, each with the centre of those that have it."""
    uses = vocabulary.uses(reports)
    common = np.argsort(-uses, kind="stable")[:SEED_WORDS]
    common = common[uses[common] >= LEAST_USES]
    ranks = np.full(len(uses), -1)
    ranks[common] = np.arange(len(common))
    ranked = ranks[vocabulary.words[reports]]
    rows, places = np.nonzero(ranked >= 0)
    return vocabulary.terms[common], centres(vectors[rows], ranked[rows, places], len(common))

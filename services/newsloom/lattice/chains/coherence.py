"""Scoring a chain, and saying what holds it together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from newsloom.contracts.lattice_pb2 import Chain, Headline
from newsloom.domain.times import DAY_MS
from newsloom.lattice.chains.coherence_lp import influences, solve
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.index.selection import NO_TERMS, weigh
from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.ragged import Floats, Longs, Whole, grouped

WORDS_PER_TRANSITION = 4
WORDS_IN_ALL = 5
CANDIDATE_WORDS = 20  # given to the programme, beside the best few of each transition
FADING_DAYS = 10
OTHER_THREAD = 0.3
ENOUGH = 0.5  # a higher cosine makes no better chain
SCALE = 100_000  # so that figures are easy to read
SHOWN = 4  # words for each step
ACTIVE = 0.05

NEIGHBOURS = 30
KEY_TERMS = 8
TOP_TERMS = 96  # more than in the search, or two long articles of one story may share none

Places = Sequence[int]


@dataclass(frozen=True)
class ChainScore:
    coherence: float
    terms: list[str]
    shares: list[list[str]]
    adds: list[list[str]]


def score_chain(weighted: TermWeights, chain: Longs, neighbours: Longs) -> ChainScore:
    """The walk is over the rows of `chain` and `neighbours`, and their top terms."""
    columns, top_terms = weighted.columns, weighted.top_terms
    rows = np.concatenate([chain, neighbours])
    at = top_terms.places(rows)
    terms, column = np.unique(top_terms.values[at], return_inverse=True)
    weights = np.zeros((len(rows), len(terms)))
    weights[np.repeat(np.arange(len(rows)), top_terms.sizes()[rows]), column] = weighted.weights[at]
    holders = np.count_nonzero(weights, axis=0)
    # At their full number, other holders would leave only the rarest words any influence.
    elsewhere = weights.sum(axis=0) / holders * np.sqrt(weighted.frequency[terms] - holders)
    influence = influences(weights, elsewhere, len(chain))

    held = weights[: len(chain)] > 0
    influence *= held.mean(axis=0)[:, None] ** 2
    days = np.diff(columns.published[chain]) / DAY_MS
    influence /= 1 + np.abs(days) / FADING_DAYS
    influence *= ((1 + abs(days.sum())) / (1 + np.abs(days).sum())) ** 2  # 1 unless it doubles back
    influence[:, np.diff(columns.threads[chain]) != 0] *= OTHER_THREAD
    influence *= _likeness(weights[: len(chain)], columns.vectors[chain] / 127) ** 2
    words = _candidates(influence)
    coherence, active = solve(influence[words], WORDS_PER_TRANSITION, WORDS_IN_ALL)

    carried = (active * influence[words]).sum(axis=1)
    holding = words[_best(np.where(carried > ACTIVE * carried.max(initial=0), carried, 0))]
    shared = influence.T * (held[1:] & held[:-1])
    lists = [holding if coherence else holding[:0], *(_best(step)[:SHOWN] for step in shared)]
    shown = np.unique(np.concatenate(lists))
    spelt = dict(zip(shown.tolist(), columns.spell(terms[shown], chain), strict=True))
    together, *shares = ([spelt[word] for word in listed.tolist()] for listed in lists)
    return ChainScore(coherence * SCALE, together, [[], *shares], _additions(weighted, chain))


def _likeness(weights: Floats, vectors: Floats) -> float:
    """Of the average pair of articles, in words and in meaning. Without it, a stray article would
    go unnoticed in a chain that had a weaker step elsewhere."""
    pairs = len(weights) * (len(weights) - 1)
    words, meaning = (
        float((rows.sum(axis=0) ** 2).sum() - (rows**2).sum()) / pairs
        for rows in (weights, vectors)
    )
    return min(words, ENOUGH) * max(meaning, words)


def _candidates(influence: Floats) -> Longs:
    overall = (influence / np.maximum(influence.sum(axis=0), 1e-300)).sum(axis=1)
    each = [_best(transition)[:WORDS_PER_TRANSITION] for transition in influence.T]
    return np.unique(np.concatenate([_best(overall)[:CANDIDATE_WORDS], *each]))


def _best(scores: Floats) -> Longs:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]


def _additions(weighted: TermWeights, chain: Longs) -> list[list[str]]:
    columns, bounds = weighted.columns, weighted.top_terms.bounds
    seen: set[int] = set()
    additions = []
    for row in chain.tolist():
        top_terms = weighted.at[bounds[row] : bounds[row + 1]].tolist()
        fresh = [at for at in top_terms if columns.terms.values[at] not in seen][:SHOWN]
        additions.append([columns.spelling(at) for at in sorted(fresh)])
        seen.update(columns.terms.at(row).tolist())
    return additions


class TermPostings:
    """The postings of some terms, for finding the articles that resemble others."""

    def __init__(self, reader: ChannelReader, terms: Sequence[TermIds]) -> None:
        self._terms = np.unique(np.concatenate([NO_TERMS, *terms]))
        found = reader.blocks.postings(self._terms)
        self._places = found.place
        self._postings = grouped(found.term, np.arange(len(found.term)), len(self._terms))

    def overlap(self, terms: TermIds, weights: Floats) -> tuple[Longs, Floats]:
        """The places that hold any of `terms`, and the weight of those that each holds."""
        held = self._postings.take(np.searchsorted(self._terms, terms))
        places, number = np.unique(self._places[held.values], return_inverse=True)
        return places, np.bincount(number, np.repeat(weights, held.sizes())).astype(np.float64)


def key_terms(weighted: TermWeights, rows: Whole) -> tuple[TermIds, Floats]:
    terms, weights = weighted.centroid(rows)
    best = np.argsort(-weights * (weighted.frequency[terms] > 1), kind="stable")[:KEY_TERMS]
    return weighted.columns.vocabulary[terms[best]], weights[best]


@dataclass(frozen=True)
class Scorer:
    weighted: TermWeights
    headlines: dict[int, Headline]
    neighbours: dict[tuple[int, ...], Longs]

    @classmethod
    def reading(cls, reader: ChannelReader, chains: Sequence[Places], stopped: TermIds) -> Self:
        headlines = reader.headlines({place for chain in chains for place in chain})
        whole = [tuple(chain) for chain in chains if all(place in headlines for place in chain)]
        own = weigh(reader, np.array(list(headlines), np.int64), stopped)
        keys = [key_terms(own, own.columns.rows_at(chain)) for chain in whole]
        holders = TermPostings(reader, [terms for terms, _ in keys])
        neighbours = {}
        for chain, key in zip(whole, keys, strict=True):
            places, overlap = holders.overlap(*key)
            nearest = places[np.lexsort((np.abs(places - chain[len(chain) // 2]), -overlap))]
            nearest = nearest[: NEIGHBOURS + len(chain)]
            neighbours[chain] = nearest[~np.isin(nearest, chain)][:NEIGHBOURS]
        everything = np.unique(np.concatenate([own.columns.places, *neighbours.values()]))
        return cls(weigh(reader, everything, stopped, TOP_TERMS), headlines, neighbours)

    def chain(self, places: Places) -> Chain | None:
        """None if one of its articles has been withdrawn since it was proposed."""
        if (neighbours := self.neighbours.get(tuple(places))) is None:
            return None
        rows_at = self.weighted.columns.rows_at
        score = score_chain(self.weighted, rows_at(places), rows_at(neighbours))
        steps = [
            Chain.Step(article=self.headlines[place], shares=shares, adds=adds)
            for place, shares, adds in zip(places, score.shares, score.adds, strict=True)
        ]
        return Chain(steps=steps, terms=score.terms, coherence=float(f"{score.coherence:.6g}"))

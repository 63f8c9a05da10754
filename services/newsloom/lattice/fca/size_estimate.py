"""Estimating a lattice's size without building it, so that a hopeless one is refused at once.

This is Knuth's estimate of a search tree. A probe goes down from the top concept by adding random
terms, and each concept that it meets stands for as many as the odds against reaching it.
"""

import numpy as np

from newsloom.domain.jit import compiled, compiled_inner
from newsloom.lattice.fca.context import Context
from newsloom.lattice.ragged import Floats, Longs, Ragged, grouped

ROUNDS = 5
PROBES = 2_000  # in a round, unless it has read its share of postings first
POSTINGS_READ = 3_000_000
STEPS = 16


def estimated_size(context: Context, by_rank: Longs, floor: int) -> Floats:
    """Of the concepts and of their links, the median of several estimates, which errs low.

    `by_rank` has the terms that reach the floor, the rarest first.
    """
    postings = context.postings.take(by_rank[context.postings.sizes()[by_rank] < context.articles])
    if not postings.lists:
        return np.ones(2)
    rows = grouped(postings.values, postings.owners(), context.articles)
    draws = np.random.RandomState(0).random_sample((ROUNDS, PROBES, STEPS))
    return np.median([_probe(postings, rows, floor, own) for own in draws], axis=0)


@compiled
def _probe(postings: Ragged, rows: Ragged, floor: int, draws: Floats) -> tuple[float, float]:
    terms = len(postings.bounds) - 1
    counts, closed = np.zeros(terms, np.int64), np.full(terms, -1)
    touched, held = np.empty(terms, np.int64), np.empty(len(rows.bounds), np.int64)
    concepts, links, probe, read = 0.0, 0.0, 0, 0
    while probe < len(draws) and read < POSTINGS_READ:
        term, odds = int(draws[probe, 0] * terms), float(terms)
        size = postings.bounds[term + 1] - postings.bounds[term]
        for n in range(size):
            held[n] = postings.values[postings.bounds[term] + n]
        for draw in draws[probe, 1:]:
            # A concept counts only by the one way to it that brings in no earlier term.
            is_counted, frequent, later = True, 0, 0
            for other in touched[: _count(rows, held[:size], counts, touched)]:
                frequent += counts[other] >= floor
                if counts[other] == size:
                    is_counted &= other >= term or closed[other] == probe
                    closed[other] = probe
                elif other > term and counts[other] >= floor:
                    touched[later] = other
                    later += 1
                read, counts[other] = read + counts[other], 0
            concepts += is_counted * odds
            links += is_counted * odds * frequent
            if not (is_counted and later):
                break
            term, odds = touched[int(draw * later)], odds * later
            size = _narrow(rows, held[:size], term)
        probe += 1
    return 1 + concepts / probe, links / probe


@compiled_inner
def _count(rows: Ragged, held: Longs, counts: Longs, touched: Longs) -> int:
    """Counts the terms of the articles, lists them, and returns how many they are."""
    kinds = 0
    for article in held:
        for term in rows.values[rows.bounds[article] : rows.bounds[article + 1]]:
            if not counts[term]:
                touched[kinds] = term
                kinds += 1
            counts[term] += 1
    return kinds


@compiled_inner
def _narrow(rows: Ragged, held: Longs, term: int) -> int:
    """Moves the articles with the term to the front, and returns how many they are."""
    kept = 0
    for article in held:
        for other in rows.values[rows.bounds[article] : rows.bounds[article + 1]]:
            if other == term:
                held[kept] = article
                kept += 1
    return kept

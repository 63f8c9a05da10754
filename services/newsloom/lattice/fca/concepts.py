"""The concepts of a context and their covering edges, and pruning them by stability."""

from dataclasses import dataclass

import numpy as np
from pyroaring import BitMap

from newsloom.lattice.fca import closure
from newsloom.lattice.fca.context import Context
from newsloom.lattice.fca.size_estimate import estimated_size
from newsloom.lattice.limits import MAX_SEEDS, MAX_TOP_TERMS, Cancellation
from newsloom.lattice.ragged import Ints, Ragged, bounds_of, grouped
from newsloom.runtime.errors import TooCostly

MAX_TERMS = MAX_TOP_TERMS + MAX_SEEDS
MAX_CONCEPTS = 500_000
# Working room, which costs nothing until it is used.
LINKS_PER_CONCEPT = 32
BUCKETS_PER_TAIL = 32
SPARE_ROOM = 1 << 20
FEW_TERMS = 100  # with no more, the search itself runs out of room soon enough
MARGIN = 1.5  # by which an estimate must pass the room, since it may be too high


@dataclass(frozen=True)
class Lattice:
    """Concepts by falling support, so an edge (broader, narrower) always leads to a later one.

    At least `stability` of a concept's articles must go before the rest share a further term.
    """

    context: Context
    terms: Ragged
    support: Ints
    stability: Ints
    edges: Ints

    def __len__(self) -> int:
        return len(self.support)

    def words(self, concept: int) -> list[str]:
        return self.context.words(self.terms.at(concept))


def build_lattice(
    context: Context,
    min_support: int = 0,
    max_concepts: int = MAX_CONCEPTS,
    cancellation: Cancellation | None = None,
) -> Lattice:
    """Every concept with at least `min_support` articles."""
    floor = max(1, min_support)
    frequency = context.postings.sizes()
    by_rank = np.argsort(frequency, kind="stable")[np.count_nonzero(frequency < floor) :]
    if len(by_rank) > MAX_TERMS:
        raise TooCostly(f"{len(by_rank):,} terms are too many: set top-terms to {MAX_TOP_TERMS:,}")
    concepts, links = _search(context, by_rank, floor, max_concepts, cancellation or Cancellation())

    support = concepts[:-1, closure.SUPPORT]
    owner = np.repeat(np.arange(len(support)), np.diff(concepts[:, closure.FIRST_LINK]))
    own = np.flatnonzero(links[:, closure.TARGET] == owner)
    sizes = np.bincount(owner[own], minlength=len(support))
    terms = Ragged(bounds_of(sizes), by_rank[links[own, closure.TERM]].astype(np.int32))

    order = np.argsort(-support, kind="stable")
    edges = np.empty((len(links) - len(own), 2), np.int32)
    # A narrower concept under the floor was not found, so assume the largest there could be.
    runner = np.full(len(support), floor - 1, np.int32)
    count = closure.cover(concepts, links, order, sizes, np.zeros_like(sizes), edges, runner)
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    order = order[: len(order) if context.articles >= min_support else 0]
    stability = (support - runner)[order]
    lattice = Lattice(context, terms.take(order), support[order], stability, place[edges[:count]])
    if min_support == 0 and sizes.max() < len(context.terms):
        return _with_bottom(lattice)
    return lattice


def _search(
    context: Context, by_rank: np.ndarray, floor: int, limit: int, cancellation: Cancellation
) -> tuple[Ints, Ints]:
    room = limit, LINKS_PER_CONCEPT * limit + SPARE_ROOM
    too_large = TooCostly(
        f"the lattice outgrows the room for {limit:,} concepts: "
        "raise min-support or lower top-terms"
    )
    if len(by_rank) > FEW_TERMS and (estimated_size(context, by_rank, floor) / room).max() > MARGIN:
        raise too_large
    whole = np.zeros(context.articles, np.int32)
    tails = np.zeros((len(context.postings.values) + 1, 4), np.int32)
    tails = tails[: closure.share_tails(context.postings, by_rank, whole, tails)]
    starts, weights = np.unique(whole, return_counts=True)
    buckets = np.empty((BUCKETS_PER_TAIL * len(tails) + SPARE_ROOM, 2), np.int32)
    buckets[: len(starts), 0], buckets[: len(starts), 1] = starts, weights
    concepts = np.empty((limit + 1, 2), np.int32)
    links = np.empty((room[1], 2), np.int32)
    top = (context.articles, len(starts))
    found = closure.search(
        tails, buckets, top, len(by_rank), floor, concepts, links, cancellation.flag
    )
    cancellation.check()
    if found == closure.STOPPED:
        raise too_large
    return concepts[: found + 1], links[: concepts[found, closure.FIRST_LINK]]


def _with_bottom(lattice: Lattice) -> Lattice:
    """Adds the concept of every term and no article."""
    context, bottom = lattice.context, len(lattice)
    every = np.arange(len(context.terms), dtype=np.int32)
    if not context.articles:
        terms = Ragged(bounds_of([len(every)]), every)
        return Lattice(context, terms, lattice.support, lattice.stability, lattice.edges)
    ends = np.flatnonzero(np.bincount(lattice.edges[:, 0], minlength=bottom) == 0)
    edges = np.column_stack([ends, np.full(len(ends), bottom)]).astype(np.int32)
    sizes = np.append(lattice.terms.sizes(), len(every))
    return Lattice(
        context,
        Ragged(bounds_of(sizes), np.append(lattice.terms.values, every)),
        np.append(lattice.support, np.int32(0)),
        np.append(lattice.stability, np.int32(0)),
        np.concatenate([lattice.edges, edges]),
    )


def pruned(
    lattice: Lattice, min_stability: int, keep: int, cancellation: Cancellation, most: int = 0
) -> Lattice:
    """The top, and the concepts stable enough; with `keep`, only so many of the most stable.

    More than `most` are refused before their edges are worked out.
    """
    stability = lattice.stability.copy()
    stability[:1] = np.iinfo(np.int32).max
    ranked = np.argsort(-stability, kind="stable")[: np.count_nonzero(stability >= min_stability)]
    kept = np.sort(ranked[: keep or None])
    if 0 < most < len(kept):
        raise TooCostly(f"{len(kept):,} concepts: set keep to {most:,} or less")
    if len(kept) == len(lattice):
        return lattice
    terms = lattice.terms.take(kept)
    edges = _covering(terms, lattice.context, cancellation)
    return Lattice(lattice.context, terms, lattice.support[kept], lattice.stability[kept], edges)


def _covering(terms: Ragged, context: Context, cancellation: Cancellation) -> Ints:
    """The covering edges among sets of terms, where a subset always comes first."""
    holders = grouped(terms.values, terms.owners(), len(context.terms))
    concepts = Context(context.terms, terms.lists, holders)
    below = [concepts.holding(terms.at(concept)) for concept in range(terms.lists)]
    edges = []
    for broader, others in enumerate(below):
        cancellation.check()
        left = BitMap(others)
        left.discard(broader)
        while left:
            narrower = left.min()
            edges.append((broader, narrower))
            left -= below[narrower]
    return np.array(edges, np.int32).reshape(-1, 2)

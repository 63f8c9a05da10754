"""How well one article reads after another, and finding each one's best predecessors."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.times import DAY_MS
from newsloom.lattice.chains.link_evidence import COLUMN, Evidence, Features, log_odds
from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.ragged import Floats, Ints, Longs, Mask, Ragged, grouped

POWER = 4
LEAST_WITHIN, LEAST_ACROSS = 0.15, 0.3  # the chance that a link needs in a thread, and between two
SILENCE = 0.35  # more log odds off for each unit of `days`: prompt steps make better chains
SURE = 0.01  # the least surprise
FRESH, RETOLD = 0.5, 0.75  # between these shares of the same opening words, a step loses its worth
REPEATING = 0.35  # the surprise that is then added

PROBES = 8  # an article's terms that are looked up to find earlier articles
REACH = 40  # holders of each, back from the latest
CANDIDATES = 12
LINKS = 6  # to recent articles, and as many to those a stride or more before
AT_ONCE = 2_048


class Links(NamedTuple):
    """For each article, rows of earlier ones, and each link's strength; 0 is no link."""

    earlier: Ints
    strength: Floats


def strengths(features: Features, least_chance: Floats | float = 0) -> Floats:
    """Raised to -POWER, a strength is the surprise of staying on one story. So the cheapest path
    is the likeliest to, except that a step which repeats the one before costs more."""
    surprise = np.logaddexp(0, SILENCE * features[..., COLUMN["days"]] - log_odds(features))
    is_likely = np.exp(-surprise) >= least_chance
    surprise += REPEATING * np.clip(
        (features[..., COLUMN["opening"]] - FRESH) / (RETOLD - FRESH), 0, 1
    )
    return np.asarray(is_likely / (surprise + SURE) ** (1 / POWER))


def nearest_links(weighted: TermWeights, stride_ms: int, cancellation: Cancellation) -> Links:
    """An article that opens in the words of one from an earlier day is a retelling, or a form that
    was filled in again, and gets no links."""
    weigh = partial(_weighed_candidates, weighted, Evidence.of(weighted), cancellation)
    with ThreadPoolExecutor(2) as pool:
        halves = list(pool.map(weigh, (stride_ms, 0)))
    formulaic, kept = np.zeros(len(weighted.columns), np.bool_), []
    for (found, strength), retells in halves:
        formulaic |= retells
        strength[formulaic[found] | (found < 0)] = 0
        best = np.argsort(-strength, axis=1, kind="stable")[:, :LINKS]
        kept.append([np.take_along_axis(each, best, axis=1) for each in (found, strength)])
    links = Links(*map(np.hstack, zip(*kept, strict=True)))
    links.strength[formulaic[:, None] | formulaic[links.earlier]] = 0
    return links


def _weighed_candidates(
    weighted: TermWeights, evidence: Evidence, cancellation: Cancellation, gap_ms: int
) -> tuple[Links, Mask]:
    """And which articles retell one of theirs."""
    published = weighted.columns.published
    shape = (len(published), CANDIDATES)
    links, retells = Links(np.empty(shape, np.int32), np.empty(shape)), np.empty(shape[0], np.bool_)
    for rows, found in candidates_of(weighted, gap_ms):
        cancellation.check()
        features = evidence.features(rows, found)
        links.earlier[rows] = found
        links.strength[rows] = strengths(features, _least_chance(features))
        overnight = published[rows, None] - published[found] > DAY_MS / 2
        retells[rows] = ((features[..., COLUMN["opening"]] >= RETOLD) & overnight).any(axis=1)
    return links, retells


def _least_chance(features: Features) -> Floats:
    """Between threads, like words and different countries mark two like events, not one story."""
    across = np.where(features[..., COLUMN["other_country"]], np.inf, LEAST_ACROSS)
    return np.where(features[..., COLUMN["same_thread"]], LEAST_WITHIN, across)


def candidates_of(weighted: TermWeights, gap_ms: int) -> Iterator[tuple[Longs, Ints]]:
    """Some rows at a time, each with the articles at least `gap_ms` older that overlap it most."""
    top_terms, published = weighted.top_terms, weighted.columns.published
    probed = np.flatnonzero(weighted.ranks() < PROBES)
    uses = grouped(top_terms.values[probed], probed, len(weighted.frequency))
    holders = Ragged(uses.bounds, top_terms.owners()[uses.values])
    held_weights, count = weighted.weights[uses.values], len(published)
    before = np.minimum(np.searchsorted(published, published - gap_ms, "right"), np.arange(count))
    touched = np.empty(PROBES * REACH + 1, np.uint32)
    room = (holders.bounds.copy(), np.zeros(count), touched, np.empty(CANDIDATES))
    for start in range(0, count, AT_ONCE):
        rows = np.arange(start, min(count, start + AT_ONCE))
        found = np.full((len(rows), CANDIDATES), -1, np.int32)
        _candidates(top_terms, weighted.weights, holders, held_weights, before, rows, room, found)
        yield rows, found


@compiled_in_place
def _candidates(
    top_terms: Ragged,
    weights: Floats,
    holders: Ragged,
    held_weights: Floats,
    before: Longs,
    rows: Longs,
    room: tuple[Longs, Floats, NDArray[np.uint32], Floats],
    found: Ints,
) -> None:
    """Indexes are unsigned, which spares the test for a negative one."""
    passed, overlap, touched, best = room
    for line, row in enumerate(rows):
        size = np.uint32(0)
        first = top_terms.bounds[row]
        for at in range(first, min(first + PROBES, top_terms.bounds[row + 1])):
            term, weight = top_terms.values[at], weights[at]
            while holders.values[passed[term]] < before[row]:  # at the latest, stops at `row`
                passed[term] += 1
            for place in range(max(holders.bounds[term], passed[term] - REACH), passed[term]):
                other = np.uint32(holders.values[np.uint64(place)])
                touched[size] = other
                size = np.uint32(size + (overlap[other] == 0))
                overlap[other] += weight * held_weights[np.uint64(place)]
        best[:] = 0
        for n in range(np.int64(size)):
            other = touched[n]
            value, overlap[other] = overlap[other], 0
            if value > best[CANDIDATES - 1]:
                place = min(n, CANDIDATES - 1)
                while place and best[place - 1] < value:
                    best[place], found[line, place] = best[place - 1], found[line, place - 1]
                    place -= 1
                best[place], found[line, place] = value, other

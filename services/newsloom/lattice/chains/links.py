"""How well one article reads after another, and finding each one's best predecessors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.times import DAY_MS
from newsloom.lattice.chains.link_evidence import COLUMN, Evidence, Features, log_odds
from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.ragged import Floats, Ints, Longs, Ragged, grouped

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
AT_ONCE = 16_384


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
    published, evidence = weighted.columns.published, Evidence.of(weighted)
    shape = (len(published), 2 * LINKS)
    links = Links(np.zeros(shape, np.int32), np.zeros(shape))
    formulaic = np.zeros(len(published), np.bool_)
    for half, gap_ms in enumerate((stride_ms, 0)):
        side = slice(half * LINKS, (half + 1) * LINKS)
        for rows, found in candidates_of(weighted, gap_ms):
            cancellation.check()
            features = evidence.features(rows, found)
            strength = strengths(features, _least_chance(features))
            overnight = published[rows, None] - published[found] > DAY_MS / 2
            formulaic[rows] |= ((features[..., COLUMN["opening"]] >= RETOLD) & overnight).any(
                axis=1
            )
            strength[formulaic[found] | (found < 0)] = 0
            best = np.argsort(-strength, axis=1, kind="stable")[:, :LINKS]
            links.earlier[rows, side] = np.take_along_axis(found, best, axis=1)
            links.strength[rows, side] = np.take_along_axis(strength, best, axis=1)
    links.strength[formulaic[:, None] | formulaic[links.earlier]] = 0
    return links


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
    room = (holders.bounds.copy(), np.zeros(count), np.empty(PROBES * REACH, np.int64))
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
    room: tuple[Longs, Floats, Longs],
    found: Ints,
) -> None:
    passed, overlap, touched = room
    for line, row in enumerate(rows):
        size = 0
        first = top_terms.bounds[row]
        for at in range(first, min(first + PROBES, top_terms.bounds[row + 1])):
            term = top_terms.values[at]
            while holders.values[passed[term]] < before[row]:  # at the latest, stops at `row`
                passed[term] += 1
            for place in range(max(holders.bounds[term], passed[term] - REACH), passed[term]):
                other = holders.values[place]
                if not overlap[other]:
                    touched[size] = other
                    size += 1
                overlap[other] += weights[at] * held_weights[place]
        for n in range(size):
            place = min(n, CANDIDATES)
            while place and overlap[found[line, place - 1]] < overlap[touched[n]]:
                if place < CANDIDATES:
                    found[line, place] = found[line, place - 1]
                place -= 1
            if place < CANDIDATES:
                found[line, place] = touched[n]
        for n in range(size):
            overlap[touched[n]] = 0

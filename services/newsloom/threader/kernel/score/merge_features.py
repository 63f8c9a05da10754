"""The features from which the model judges whether two sets of articles are one story.

The two are groups that might merge, or the parts of a thread that might be split.
"""

import math

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import NAME
from newsloom.threader.kernel.score.similarity import (
    MEAN_LENGTH,
    add_to_pool,
    clear_pool,
    dot,
    gap,
    pace,
)
from newsloom.threader.kernel.state.layout import COUNTRY, EVENT, TINY, Array, Record, State

# As in join_features.py. The first part is the larger.
# fmt: off
MERGE_DIRECTIONS = {
    "terms_cosine": 1, "names_cosine": 1, "meaning": 1, "mean_meaning": 1,
    "shared_core": 1, "shared_names": 1, "smaller_covered": 1, "topic_cosine": 1,
    "larger_name_missed": -1, "smaller_name_missed": -1, "countries_differ": -1,
    "larger_size": 0, "smaller_size": 0, "larger_cohesion": 0, "smaller_cohesion": 0,
    "larger_focus": 0, "smaller_focus": 0, "apart": -1, "chosen_odds": 0, "rival_odds": 1,
    "terms": 0, "known": 0, "sport": 0, "sport_differs": -1, "pace": 0, "events_shared": 1,
}
# fmt: on


@compiled_inner
def _span(state: State, members: Array) -> tuple[int, int]:
    first = last = state.entries[members[0]].published
    for slot in members:
        published = state.entries[slot].published
        first, last = min(first, published), max(last, published)
    return first, last


@compiled_inner
def _sport(state: State, members: Array) -> float:
    total = 0.0
    for slot in members:
        total += state.entries[slot].sport
    return total / len(members)


@compiled_inner
def _events_shared(state: State, larger: Array, smaller: Array) -> float:
    """The share of the smaller part whose event has articles in the larger too."""
    shared = 0
    for slot in smaller:
        found = False
        for other in larger:
            found |= state.memberships[slot, EVENT] == state.memberships[other, EVENT]
        shared += found
    return shared / len(smaller)


@compiled_inner
def describe_parts(state: State, entry: Record, pair: Record) -> None:
    """From the pair's sizes, and each part's sample and mean in `scalars`."""
    scalars, ours, theirs = state.scalars, state.pools[0], state.pools[1]
    features, sizes = pair.features, pair.sizes
    larger, smaller = scalars.samples[0, : pair.sampled[0]], scalars.samples[1, : pair.sampled[1]]
    square, name_square = add_to_pool(state, ours, larger)
    other_square, other_name_square = add_to_pool(state, theirs, smaller)
    product = name_product = core = names = covered = 0.0
    for side, members in enumerate((larger, smaller)):
        name_missed = country_missed = 0.0
        for at, slot in enumerate(members):
            other = state.entries[slot]
            pair.added_sequences[side, at] = other.added_sequence
            for n in range(other.start + other.terms, other.start + other.terms + other.keys):
                term = state.terms[np.uint64(n)]
                one, two = ours[np.uint32(term.word)], theirs[np.uint32(term.word)]
                is_name = term.flags & NAME != 0
                shares = one.count / len(larger), two.count / len(smaller)
                missed = max(0.0, shares[side] - 2 * shares[1 - side])
                name_missed = max(name_missed, is_name * missed * term.weight)
                country_missed = max(country_missed, missed * (term.flags & COUNTRY != 0))
                if side:
                    product += term.weight * one.weight
                    name_product += term.weight * one.weight * is_name
                    core = max(core, min(shares) * term.weight)
                    names += is_name * min(shares) / two.count
                    covered += term.weight**2 * (one.count > 0)
        if side:
            features.smaller_name_missed = name_missed
            features.countries_differ = min(features.countries_differ, country_missed)
        else:
            features.larger_name_missed, features.countries_differ = name_missed, country_missed
    clear_pool(state, ours, larger)
    clear_pool(state, theirs, smaller)

    means = scalars.means
    lengths = math.sqrt(dot(means[0], means[0]) + 1), math.sqrt(dot(means[1], means[1]) + 1)
    along = dot(means[0], means[1])
    (first, last), (other_first, other_last) = _span(state, larger), _span(state, smaller)
    features.terms_cosine = product / math.sqrt(square * other_square)
    features.names_cosine = min(
        1.0, name_product / math.sqrt(name_square * other_name_square + 1e-4)
    )
    topic_squares = (square - name_square + 0.05) * (other_square - other_name_square + 0.05)
    features.topic_cosine = (product - name_product) / math.sqrt(topic_squares)
    features.meaning = along / (lengths[0] * lengths[1] + TINY)
    features.mean_meaning = along / MEAN_LENGTH**2
    features.shared_core = core
    features.shared_names = math.log(1 + names)
    features.smaller_covered = covered / len(smaller)
    features.larger_size = math.log(min(sizes[0], 300))
    features.smaller_size = math.log(min(sizes[1], 300))
    features.larger_cohesion = math.sqrt(square) / len(larger)
    features.smaller_cohesion = math.sqrt(other_square) / len(smaller)
    features.larger_focus = lengths[0] / MEAN_LENGTH
    features.smaller_focus = lengths[1] / MEAN_LENGTH
    features.apart = gap(max(0, max(first, other_first) - min(last, other_last)))
    features.chosen_odds = features.rival_odds = 0  # known only of a merge
    features.terms = math.log(min(max(entry.terms, 3), 200))
    features.known = entry.known
    sport, other_sport = _sport(state, larger), _sport(state, smaller)
    features.sport, features.sport_differs = min(sport, other_sport), abs(sport - other_sport)
    features.events_shared = _events_shared(state, larger, smaller)
    features.pace = pace(state)

"""The features from which a thread in any language is judged: to join, merge or split it."""

import math

from newsloom.domain.jit import compiled_inner
from newsloom.domain.signature import ENGLISH, MEANING_SIZE, NUMBER_SOUND
from newsloom.domain.times import DAY_MS
from newsloom.threader.kernel.languages.likeness import compare_signature, rarity, tally_of
from newsloom.threader.kernel.score.similarity import compare, gap, pace
from newsloom.threader.kernel.state.layout import TINY, Array, Record, State
from newsloom.threader.kernel.state.signatures import language_of

# As in score/join_features.py.
# fmt: off
JOIN_DIRECTIONS = {
    # Against each article of the sample: those in the article's own language, and the others.
    "own_meaning": 1, "other_meaning": 1, "mean_meaning": 1, "best_sound": 1, "mean_sound": 1,
    "best": 1, "fresh": 1, "recent": 1, "gap": -1, "gap_to_best": -1, "own_terms": 1,
    # Against the sample, pooled.
    "centre": 1, "names_covered": 1, "names_shared": 1, "numbers_shared": 1, "core_covered": 1,
    "core_missed": -1,
    # What the choice by terms made of it.
    "odds_by_terms": 1, "chosen_by_terms": 1,
    # Of the candidate, the article and the window alone.
    "log_size": 0, "cohesion": 0, "own_share": 0, "english": 0, "english_share": 0, "sounds": 0,
    "terms": 0, "pace": 0,
    # Against the other neighbours and candidates.
    "votes": 1, "crowd": -1, "centre_lead": 1, "best_lead": 1, "sound_lead": 1,
}
MERGE_DIRECTIONS = {
    "meaning": 1, "mean_meaning": 1, "sound": 1, "core_shared": 1, "apart": -1,
    "larger_size": 0, "smaller_size": 0, "larger_cohesion": 0, "smaller_cohesion": 0,
    "languages_shared": 0, "chosen_odds": 0, "rival_odds": 1, "merged_by_terms": 1, "pace": 0,
}
# fmt: on


@compiled_inner
def set_centre(state: State, centre: Array, members: Array) -> float:
    """The mean of the members' unit vectors, each less its language's mean. Gives its length."""
    for axis in range(MEANING_SIZE):
        centre[axis] = 0
    for slot in members:
        other, mean = compare_signature(state, slot), tally_of(state, slot).mean
        scale = 1 / (other.norm * len(members))
        for axis in range(MEANING_SIZE):
            centre[axis] += scale * (other.vector[axis] - mean[axis])
    square = TINY
    for axis in range(MEANING_SIZE):
        square += centre[axis] * centre[axis]
    return math.sqrt(square)


@compiled_inner
def _pool_sounds(state: State, pool: Array, members: Array, step: int) -> None:
    for slot in members:
        held = state.languages.held[slot]
        for n in range(held.sound_count):
            pool[held.sounds[n]] += step


@compiled_inner
def _describe_members(state: State, slot: int, members: Array, features: Record) -> None:
    entry, language, share = state.entries[slot], language_of(state, slot), 1 / len(members)
    features.gap = features.gap_to_best = gap(365 * DAY_MS)
    for member in members:
        other = compare_signature(state, member)
        apart = abs(entry.published - state.entries[member].published)
        if other.language == language:
            features.own_share += share
            features.own_meaning = max(features.own_meaning, other.meaning)
            features.own_terms = max(features.own_terms, compare(state, entry, member).cosine)
        else:
            features.other_meaning = max(features.other_meaning, other.meaning)
        if other.likeness > features.best:
            features.best, features.gap_to_best = other.likeness, gap(apart)
        features.english_share += share * (other.language == ENGLISH)
        features.mean_meaning += share * other.meaning
        features.mean_sound += share * other.sound
        features.best_sound = max(features.best_sound, other.sound)
        features.fresh = max(features.fresh, other.likeness / (1 + apart / DAY_MS))
        features.recent = max(features.recent, other.likeness / (1 + apart / (14 * DAY_MS)))
        features.gap = min(features.gap, gap(apart))


@compiled_inner
def _describe_sounds(state: State, slot: int, members: Array, features: Record) -> None:
    languages, share = state.languages, 1 / len(members)
    own, pool = languages.held[slot], languages.pools[0]
    _pool_sounds(state, pool, members, 1)
    names = shared = core = covered = 0.0
    for n in range(own.sound_count):
        sound = own.sounds[n]
        found = languages.query_rarities[sound] * math.sqrt(share * pool[sound])
        if sound & NUMBER_SOUND:
            features.numbers_shared += found
        else:
            names, shared = names + languages.query_rarities[sound], shared + found
    for member in members:
        held = languages.held[member]
        for n in range(held.sound_count):
            sound = held.sounds[n]
            weight = rarity(state, int(sound)) * share * share * pool[sound]
            core, covered = core + weight, covered + weight * (languages.query_rarities[sound] > 0)
    _pool_sounds(state, pool, members, -1)
    features.numbers_shared = min(features.numbers_shared, 1.0)
    features.names_shared = math.log(1 + shared)
    features.names_covered = shared / (names + 0.5)
    features.core_covered = covered / (core + 0.3)
    features.core_missed = ((core - covered) / (core + 0.3)) ** 2 * min(names, 1.0)


@compiled_inner
def describe_thread(state: State, slot: int, thread: int, members: Array, features: Record) -> None:
    """All but the features that come from the other candidates or from the choice by terms."""
    for n in range(len(features.vector)):
        features.vector[n] = 0
    _describe_members(state, slot, members, features)
    _describe_sounds(state, slot, members, features)
    features.cohesion = set_centre(state, state.languages.scalars.centres[0], members)
    features.centre = features.mean_meaning / features.cohesion
    features.log_size = math.log(min(state.groups[thread].indexed, 50))
    features.english = language_of(state, slot) == ENGLISH
    features.sounds = math.log(1 + state.languages.held[slot].sound_count)
    features.terms = math.log(1 + min(state.entries[slot].terms, 30))
    features.pace = pace(state)


@compiled_inner
def _sound_product(state: State, members: Array, pool: Array) -> float:
    total = TINY
    for slot in members:
        held = state.languages.held[slot]
        for n in range(held.sound_count):
            total += rarity(state, int(held.sounds[n])) * pool[held.sounds[n]]
    return total


@compiled_inner
def describe_threads(state: State, larger: Array, smaller: Array, features: Record) -> None:
    """From a sample of each."""
    centres, pools = state.languages.scalars.centres, state.languages.pools
    features.larger_size, features.smaller_size = math.log(len(larger)), math.log(len(smaller))
    features.larger_cohesion = set_centre(state, centres[0], larger)
    features.smaller_cohesion = set_centre(state, centres[1], smaller)
    along = 0.0
    for axis in range(MEANING_SIZE):
        along += centres[0, axis] * centres[1, axis]
    features.mean_meaning = along
    features.meaning = along / (features.larger_cohesion * features.smaller_cohesion)
    _pool_sounds(state, pools[0], larger, 1)
    _pool_sounds(state, pools[1], smaller, 1)
    both = _sound_product(state, smaller, pools[0])
    squares = _sound_product(state, larger, pools[0]) * _sound_product(state, smaller, pools[1])
    features.sound = both / math.sqrt(squares + 0.1)
    features.core_shared = math.log(1 + both / (len(larger) * len(smaller)))
    _pool_sounds(state, pools[0], larger, -1)
    _pool_sounds(state, pools[1], smaller, -1)
    apart = shared = 0.0
    for slot in smaller:
        nearest, is_shared = 365 * DAY_MS, False
        for other in larger:
            between = abs(state.entries[slot].published - state.entries[other].published)
            nearest = min(nearest, between)
            is_shared |= language_of(state, slot) == language_of(state, other)
        apart, shared = apart + gap(nearest), shared + is_shared
    features.apart, features.languages_shared = apart / len(smaller), shared / len(smaller)
    features.pace = pace(state)

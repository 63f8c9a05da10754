"""How the new article's signature compares with held ones, and which of those are nearest."""

import math

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.signature import ENGLISH, MEANING_SIZE
from newsloom.domain.terms import DIGEST
from newsloom.domain.times import DAY_MS
from newsloom.threader.kernel.score.similarity import BACKGROUND_DOUBT
from newsloom.threader.kernel.state.layout import NONE, Record, State
from newsloom.threader.kernel.state.signatures import (
    ALL_LANGUAGES,
    IN_ENGLISH,
    NOT_IN_ENGLISH,
    language_of,
)
from newsloom.threader.kernel.state.window import places_back

# A language's mean is taken off its vectors. Until it has so many reports, the mean of all the
# languages counts for more than its own.
LANGUAGE_DOUBT = 12
UNSEEN_REPORTS, UNSEEN_SOUNDS = 200, 3
MEANING_SHARE, SOUND_SHARE = 0.65, 0.45
WEAKEST_NEIGHBOUR = 0.12
# Articles looked at in each list, which keeps an article's cost flat. English looks back over so
# many of any language, or a few strays would slow down all of an English wire.
REACH = 4096


@compiled_inner
def tally_of(state: State, slot: int) -> Record:
    """That of the article's language, with its mean up to date."""
    language = language_of(state, slot)
    tally, every = state.languages.tallies[language], state.languages.tallies[ALL_LANGUAGES]
    if tally.mark != state.scalars.pair_mark:
        tally.mark = state.scalars.pair_mark
        prior = LANGUAGE_DOUBT / (every.reports + BACKGROUND_DOUBT)
        share = 1 / (tally.reports + LANGUAGE_DOUBT)
        for axis in range(MEANING_SIZE):
            tally.mean[axis] = (tally.total[axis] + prior * every.total[axis]) * share
    return tally


@compiled_inner
def rarity(state: State, sound: int) -> float:
    """From 0 to 1: the square of the key's inverse frequency."""
    reports = state.languages.tallies[ALL_LANGUAGES].reports + UNSEEN_REPORTS
    return (1 - math.log(state.languages.sound_reports[sound] + 1) / math.log(reports)) ** 2


@compiled_inner
def load_signature_query(state: State, slot: int) -> None:
    """After `load_query`. `clear_signature_query` undoes it."""
    languages, own = state.languages, state.languages.held[slot]
    scalars, mean, square = languages.scalars, tally_of(state, slot).mean, 1
    for axis in range(MEANING_SIZE):
        scalars.query[axis] = own.vector[axis] - mean[axis]
        square += scalars.query[axis] * scalars.query[axis]
    scalars.query_norm, scalars.query_sounds = math.sqrt(square), own.sound_count
    for n in range(own.sound_count):
        languages.query_rarities[own.sounds[n]] = rarity(state, int(own.sounds[n]))


@compiled_inner
def clear_signature_query(state: State, slot: int) -> None:
    own = state.languages.held[slot]
    for n in range(own.sound_count):
        state.languages.query_rarities[own.sounds[n]] = 0


@compiled_inner
def compare_signature(state: State, slot: int) -> Record:
    """The held signature, with its `meaning`, `sound` and `likeness` set for the new article."""
    languages, other = state.languages, state.languages.held[slot]
    if other.mark == state.scalars.pair_mark:
        return other
    other.mark, scalars = state.scalars.pair_mark, languages.scalars
    mean, along, square = tally_of(state, slot).mean, np.int32(0), np.int32(1)
    for axis in range(MEANING_SIZE):
        centred = np.int16(other.vector[axis] - mean[axis])
        along = np.int32(along + centred * scalars.query[axis])
        square = np.int32(square + centred * centred)
    shared = np.float32(0)
    for n in range(other.sound_count):
        shared += languages.query_rarities[other.sounds[n]]
    sizes = (scalars.query_sounds + UNSEEN_SOUNDS) * (other.sound_count + UNSEEN_SOUNDS)
    other.norm = math.sqrt(square)
    other.meaning = along / (other.norm * scalars.query_norm)
    other.sound = min(1.0, 2 * shared / math.sqrt(sizes))
    other.likeness = min(1.0, MEANING_SHARE * other.meaning + SOUND_SHARE * other.sound)
    return other


@compiled_inner
def is_story(entry: Record) -> bool:
    return not (entry.routine or entry.form & DIGEST)


@compiled_inner
def find_neighbours(state: State, slot: int) -> None:
    """Fill `neighbours`, best first. English is left to find English by its terms."""
    languages, entry = state.languages, state.entries[slot]
    neighbours, found = languages.neighbours, 0
    floor = max(WEAKEST_NEIGHBOUR, state.scalars.threshold)
    is_english = language_of(state, slot) == ENGLISH
    for which in range(NOT_IN_ENGLISH, (NOT_IN_ENGLISH if is_english else IN_ENGLISH) - 1, -1):
        at, left = languages.scalars.newest[which], REACH
        while at != NONE and left:
            if is_english and places_back(state, state.entries[at]) > REACH:
                break
            other, candidate = compare_signature(state, at), at
            at, left = other.older, left - 1
            if other.likeness <= floor:
                continue
            theirs = state.entries[candidate]
            days = abs(entry.published - theirs.published) / DAY_MS
            score = other.likeness * (0.5 + 0.5 / (1 + days / 7))
            if score <= floor or not (theirs.indexed and is_story(theirs)):
                continue
            place = found = min(found + 1, len(neighbours))
            while place > 1 and neighbours[place - 2].score < score:
                neighbours[place - 1] = neighbours[place - 2]
                place -= 1
            neighbours[place - 1].slot, neighbours[place - 1].score = candidate, score
            if found == len(neighbours):
                floor = neighbours[found - 1].score
    languages.scalars.neighbours = found

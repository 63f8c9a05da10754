"""Telling from an article's own words whether it is a routine item, sport or a press release.

The classifier is linear, on hashed words and pairs of words. `scripts/fitting/genre.py` fits it.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import IN_TITLE, NUMBER, TABLE, TITLE_CASE
from newsloom.domain.word_table import UNKNOWN, WordTable, look_up
from newsloom.threader.kernel.state.layout import (
    MOST_GENRE_FEATURES,
    MOST_TERMS,
    Array,
    Record,
    State,
)

ROUTINE, SPORT, RELEASE = range(3)
BITS = 18
WEIGHT_UNIT = 1 / 16  # of log odds
WEIGHTS_FILE = Path(__file__).with_name("genre.npy")

# Of the title, and of the body. Each gives two features.
OPENING_TERMS = (MOST_GENRE_FEATURES - 8) // 4
MIX = np.uint64(0x9E3779B97F4A7C15)
# What stands for the edge of a title or body, for any number, and for any unknown word.
EDGE, FIGURE, RARE = np.uint64(1), np.uint64(2), np.uint64(3)


@cache
def genre_weights() -> Array:
    return np.load(WEIGHTS_FILE)


@compiled_inner
def mixed(seed: np.uint64, value: np.uint64) -> np.uint64:
    product = (seed ^ value) * MIX
    return product ^ (product >> np.uint64(29))


@compiled_inner
def _feature(part: int, one: np.uint64, other: np.uint64) -> int:
    return int(mixed(mixed(mixed(MIX, np.uint64(part)), one), other) >> np.uint64(64 - BITS))


@compiled_inner
def list_features(table: WordTable, traits: Record, terms: Array, features: Array) -> int:
    """Fill `features`, and give their count. Each word feature has a known word in it."""
    title, figures, terms = 0, 0, terms[:MOST_TERMS]
    for term in terms:
        title += term.flags & IN_TITLE != 0
        figures += term.flags & NUMBER != 0
    features[0] = _feature(0, np.uint64(traits.form & TABLE), EDGE)
    features[1] = _feature(0, np.uint64(8 * figures // (len(terms) + 2)), FIGURE)
    count = 2
    for part, (first, last) in enumerate(((0, title), (title, len(terms)))):
        before, part = EDGE, 2 if part and title else 1
        for at in range(first, min(last, first + OPENING_TERMS)):
            word = RARE if look_up(table, terms[at].id) == UNKNOWN else terms[at].id
            word = FIGURE if terms[at].flags & NUMBER else word
            if word > RARE:
                features[count] = _feature(part, word, word)
                count += 1
            if max(before, word) > RARE:
                features[count] = _feature(part, before, word)
                count += 1
            before = word
        if before > RARE and last <= first + OPENING_TERMS:
            features[count] = _feature(part, before, EDGE)
            count += 1
    return count


@compiled_inner
def classify(state: State, entry: Record, traits: Record, terms: Array) -> float:
    """Set how likely the article is to be sport or a release; give the log odds of routine."""
    features, routine, sport, release = state.scalars.genre_features, 0, 0, 0
    for feature in features[: list_features(state.table, traits, terms, features)]:
        routine += state.genre_weights[feature, ROUTINE]
        sport += state.genre_weights[feature, SPORT]
        release += state.genre_weights[feature, RELEASE]
    # News of companies has the same words, but seldom in title case.
    entry.release = (traits.form & TITLE_CASE != 0) / (1 + math.exp(-release * WEIGHT_UNIT))
    entry.sport = 1 / (1 + math.exp(-sport * WEIGHT_UNIT))
    entry.formulaic = 1 / (1 + math.exp(-0.5 * routine * WEIGHT_UNIT))
    return routine * WEIGHT_UNIT

"""Choosing a thread's main developments.

A wire shows what matters by how much it says: it reprints a report, rewrites it and writes more
like it. So each day's first development is the report that speaks for most of that day's, the next
is the one that speaks for most of the rest, and so on.
"""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from newsloom.publisher.overview.table import Table
from newsloom.publisher.overview.vectors import (
    SAME,
    Numbers,
    Vectors,
    centre,
    similarities,
    without,
)

DAY_SIZES = (3, 8, 20, 50, 120)  # a day has one development, and one more for each that it passes
SPARE = 3  # candidates of a day beyond those, in place of repeats
MOST_CANDIDATES, MOST_HEARD = 300, 1_000  # of one day's reports
UNLIKE = int(0.3 * SAME)  # a report speaks for no other that is as far from it as this
# How near a repeat is: on a later day, on the same day, and on the same day in the same event.
REPEAT, REPEAT_THAT_DAY, RETELLING = int(0.9 * SAME), int(0.85 * SAME), int(0.75 * SAME)
SIDEBAR_WEIGHT, MOST_REWRITES = 0.2, 6
QUIET = 0.1  # of the articles of the busiest day
ON_SUBJECT = 0.9  # of the usual nearness to the thread's centre
SHORTEST = 5  # terms; a shorter headline says less

Ranking = list[tuple[int, float]]  # places among a day's reports, with their importance


class Development(NamedTuple):
    row: int  # of the table
    day: int
    importance: float


class Digest(NamedTuple):
    developments: list[Development]  # by day, and then by importance
    rankings: dict[int, Ranking]  # by a hash of all that each depends on


def digest_of(table: Table, days: Numbers, known: Mapping[int, Ranking]) -> Digest:
    """`days` has each article's. `known` rankings spare the work for days that have not changed."""
    reports = table.reports
    rewrites = np.zeros(len(reports), np.int64)
    np.maximum.at(rewrites, table.report_places, np.minimum(table.rewrites, MOST_REWRITES))
    voices = 2 * np.bincount(table.report_places) + rewrites  # a rewrite counts half a reprint
    # Of a number of reports that seldom changes, since every day's ranking depends on it.
    common = centre(table.vectors[reports[: 1 << (len(reports).bit_length() - 1)]])
    fitness = _fitness(table, common, days)
    order = np.argsort(days[reports], kind="stable")
    rankings, candidates, quotas = {}, [], {}
    for places in np.split(order, np.flatnonzero(np.diff(days[reports[order]])) + 1):
        rows = reports[places]
        day, quota = int(days[rows[0]]), 1 + bisect_left(DAY_SIZES, len(rows))
        given = table.vectors[rows], voices[places], fitness[rows], common
        mark = xxhash.xxh3_128_intdigest(b"".join(part.tobytes() for part in given))
        rankings[mark] = known[mark] if mark in known else _ranked(*given, quota + SPARE)
        candidates += [Development(int(rows[at]), day, worth) for at, worth in rankings[mark]]
        quotas[day] = quota
    return Digest(_without_repeats(table, candidates, quotas), rankings)


def _fitness(table: Table, common: Vectors, days: Numbers) -> Numbers:
    """To be quoted, in hundredths. A stray is far from the thread's centre."""
    near = similarities(table.vectors, common)[:, 0]
    nearness = np.clip(near / (0.6 * SAME), 0.1, 1)
    length = np.clip(np.count_nonzero(table.terms, axis=1) / SHORTEST, 0.1, 1)
    fitness = nearness * nearness * length * np.where(table.sidebars, SIDEBAR_WEIGHT, 1)
    # A thread may have held a trickle of other news before its story broke.
    is_preamble = _before_it_broke(days) & (near < ON_SUBJECT * np.median(near))
    return np.where(table.unquotable | is_preamble, 0, np.ceil(100 * fitness)).astype(np.int64)


def _before_it_broke(days: Numbers) -> NDArray[np.bool_]:
    distinct, sizes = np.unique(days, return_counts=True)
    broke: int = distinct[np.argmax(sizes > QUIET * sizes.max())]
    return days < broke


def _ranked(
    vectors: Vectors, voices: Numbers, fitness: Numbers, common: Vectors, count: int
) -> Ranking:
    vectors = without(vectors, common)
    heard = np.argsort(-voices, kind="stable")[:MOST_HEARD]
    candidates = np.sort(np.argsort(-voices * fitness, kind="stable")[:MOST_CANDIDATES])
    spoken_for = np.maximum(similarities(vectors[candidates], vectors[heard]) - UNLIKE, 0)
    spoken_for = spoken_for * voices[heard]
    open_to, ranking = fitness[candidates], []
    for _ in range(count):
        gains = (spoken_for.sum(axis=1) + 1) * open_to
        if not gains[best := gains.argmax()]:
            break
        ranking.append((int(candidates[best]), float(gains[best])))
        spoken_for = np.maximum(spoken_for - spoken_for[best], 0)
        open_to[best] = 0
    return ranking


def _without_repeats(
    table: Table, candidates: list[Development], quotas: dict[int, int]
) -> list[Development]:
    """On a later day, the same words with other figures are news."""
    offered = table.take(np.array([one.row for one in candidates], np.int64))
    days = np.array([one.day for one in candidates])
    is_kept = np.zeros(len(candidates), bool)
    for at, candidate in enumerate(candidates):
        if not quotas[candidate.day]:
            continue
        near = similarities(offered.vectors[:at], offered.vectors[at : at + 1])[:, 0]
        if len(like := np.flatnonzero(is_kept[:at] & (near >= RETELLING))):
            figures = offered.figures[at]
            has_new_figures = bool(figures) & (offered.figures[like] != figures)
            in_its_event = offered.events[like] == offered.events[at]
            that_day = in_its_event | (near[like] >= REPEAT_THAT_DAY)
            later = (near[like] >= REPEAT) & ~has_new_figures
            if np.where(days[like] == candidate.day, that_day, later).any():
                continue
        is_kept[at] = True
        quotas[candidate.day] -= 1
    return list(compress(candidates, is_kept))

"""Putting the threads of a period in order, each story once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.queries.top.interest import Floats

COPY_WORTH = 0.1  # of a report
HISTORY = 0.2  # what the logarithm of a thread's size adds; it decides on a thin stream
# Cosines between threads: from the first, one is held back by the other; from the second, hidden.
ALIKE, SAME_STORY = 0.4, 0.76
MOST_HELD_BACK = 0.6


class Candidate(NamedTuple):
    """A thread, with what it has in the period."""

    thread: ThreadRow
    reports: float
    copies: float
    sources: int
    ids: list[int]  # of its articles, or of a sample of them

    @property
    def attention(self) -> float:
        taken_up = COPY_WORTH * self.copies + max(self.sources - 1, 0)
        return self.reports + taken_up + HISTORY * math.log(max(self.thread.reports, 1))


class Story(NamedTuple):
    thread: ThreadRow
    ids: list[int]  # the articles that its headline may come from
    interest: float
    twins: list[int]  # other threads that tell the same story

    @property
    def threads(self) -> list[int]:
        return [self.thread.id, *self.twins]


def rank(candidates: Sequence[Candidate], centres: Floats, interest: Floats) -> list[Story]:
    """Of equals, the earlier candidate comes first."""
    weights = np.array([each.attention for each in candidates]) * interest
    likeness = centres @ centres.T
    # An editor who has shaped two threads means them to be two.
    shaped = np.array([each.thread.is_pinned for each in candidates], np.bool_)
    same = (likeness >= SAME_STORY) & ~np.outer(shaped, shaped)
    stories: dict[int, Story] = {}
    is_listed = np.zeros(len(candidates), np.bool_)
    for each in np.argsort(-weights, kind="stable").tolist():
        thread, ids = candidates[each].thread, candidates[each].ids
        if (twins := same[each] & is_listed).any():
            listed = int(np.argmax(likeness[each] * twins))
            stories[listed].twins.append(thread.id)
            weights[listed] += weights[each]
        else:
            stories[each], is_listed[each] = Story(thread, ids, interest[each], []), True

    kept = 1 - MOST_HELD_BACK * np.clip((likeness - ALIKE) / (SAME_STORY - ALIKE), 0, 1)
    order, share = [], np.ones(len(candidates))
    while is_listed.any():
        best = int(np.argmax(np.where(is_listed, weights * share, -1)))
        order.append(stories[best])
        is_listed[best], share = False, np.minimum(share, kept[best])
    return order

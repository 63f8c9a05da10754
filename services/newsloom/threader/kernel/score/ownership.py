"""How far each candidate owns the new article's terms: its share of their latest uses.

A country's name means much where one story has nearly all its uses, and little where a hundred
stories share them. That holds on a thin wire and a dense one alike.
"""

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.threader.kernel.state.layout import (
    CANDIDATES,
    QUERY_TERMS,
    WINDOW,
    Record,
    State,
)
from newsloom.threader.kernel.state.window import places_back

LATEST_USES = 64
# A young window has seen few uses of anything, so those expected in so many reports are added.
UNSEEN_REPORTS = 300


@compiled_inner
def _burst(state: State, word: Record) -> float:
    """Near 1 if most of the term's uses are of late, and low if they are spread over the window."""
    if word.end == word.first:
        return 0.0
    early = state.entries[state.postings[word.first + (word.end - word.first) // 4].slot]
    held = state.groups[WINDOW].held
    return float((held - places_back(state, early)) / (held + 1))


@compiled_inner
def count_uses(state: State, entry: Record, decision: Record, level: int) -> None:
    """Fill `uses` by candidate (from 1; 0 is any other group) and the term's rank."""
    scalars, marks = state.scalars, state.group_marks
    uses = scalars.uses
    for at in range(decision.count[level]):
        marks[decision.groups[level, at]] = at + 1
    for rank in range(1, min(entry.keys, QUERY_TERMS) + 1):
        word = state.words[state.terms[scalars.query_start + rank].word]
        for at in range(CANDIDATES + 1):
            uses[at, rank] = 0
        first = max(word.first, word.end - LATEST_USES)
        for at in range(first, word.end):
            slot = np.uint32(state.postings[np.uint64(at)].slot)
            uses[np.uint32(marks[np.uint32(state.memberships[slot, level])]), rank] += 1
        scalars.query_bursts[rank] = _burst(state, word)
        unseen = UNSEEN_REPORTS * word.frequency * min(entry.terms, 40)
        scalars.all_uses[rank] = word.end - first + unseen + 0.5
    for at in range(decision.count[level]):
        marks[decision.groups[level, at]] = 0

"""The few events or threads that a new article might join, with a sample of each one's articles."""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.times import HOUR_MS
from newsloom.threader.kernel.score.similarity import compare
from newsloom.threader.kernel.state.layout import (
    CANDIDATES,
    EVENT,
    NONE,
    SAMPLE,
    THREAD,
    TINY,
    Record,
    State,
)

WEAKEST_HIT, SHARE_OF_BEST_HIT = 0.04, 0.2  # that can bring in a candidate
BEST_MEMBERS = SAMPLE // 2
# So that a heap of copies is not walked through for every arrival.
LONGEST_WALK = 4 * SAMPLE
# What two routine items of one source must share to be versions of one: nearly everything.
ROUTINE_COSINE = 0.75
ROUTINE_LIFE = 18 * HOUR_MS  # so that a daily table makes no thread


@compiled_inner
def _may_follow(state: State, entry: Record, slot: int) -> bool:
    """Routine items and stories keep apart, so that the one never bridges the other."""
    other = state.entries[slot]
    if not (entry.routine and other.routine):
        return bool(entry.routine == other.routine)
    first = state.entries[state.groups[other.group[THREAD]].oldest]
    if abs(entry.published - first.published) > ROUTINE_LIFE:
        return False
    return bool(
        entry.source != other.source or compare(state, entry, slot).cosine >= ROUTINE_COSINE
    )


@compiled_inner
def find_candidates(state: State, entry: Record, decision: Record, level: int) -> None:
    """The groups of the best hits, each sampled by its best hits and its newest reports."""
    groups, sizes, members = decision.groups[level], decision.sizes[level], decision.members[level]
    votes, count, all_votes = decision.votes[level], 0, TINY
    floor = max(WEAKEST_HIT, SHARE_OF_BEST_HIT * state.hits[0].score)
    for n in range(state.scalars.hits):
        slot, score = state.hits[n].slot, state.hits[n].score
        group = state.entries[slot].group[level]
        all_votes += score * score
        at = 0
        while at < count and groups[at] != group:
            at += 1
        if at == count:
            if count == CANDIDATES or score < floor or not _may_follow(state, entry, slot):
                continue
            thread = state.entries[slot].group[THREAD]
            if level == EVENT and thread not in (decision.group[THREAD], decision.absorbs[THREAD]):
                continue
            groups[at], sizes[at], votes[at] = group, 0, 0
            count += 1
        votes[at] += score * score
        if sizes[at] < BEST_MEMBERS:
            members[at, sizes[at]] = slot
            sizes[at] += 1
    for at in range(count):
        votes[at] /= all_votes
        slot, best = state.groups[groups[at]].newest, sizes[at]
        for _ in range(LONGEST_WALK):
            if slot == NONE or sizes[at] == SAMPLE:
                break
            wanted = state.entries[slot].indexed
            for n in range(best):
                wanted &= members[at, n] != slot
            if wanted:
                members[at, sizes[at]] = slot
                sizes[at] += 1
            slot = state.entries[slot].older[level]
        for n in range(sizes[at]):
            decision.added_sequences[level, at, n] = state.entries[members[at, n]].added_sequence
    decision.count[level] = count

"""Mending a thread: the part of it that is another story leaves for a thread of its own.

An article leaves at most once, and the parts never merge again, so nothing flips back and forth.
"""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.word_table import VECTOR_SIZE
from newsloom.threader.kernel.decide.decision import FIRST_SPLIT, SPLIT_TRIALS
from newsloom.threader.kernel.decide.moves import count_move, reluctance
from newsloom.threader.kernel.score.merge_features import describe_parts
from newsloom.threader.kernel.score.model import SPLIT, log_odds
from newsloom.threader.kernel.score.similarity import MEAN_SCALE, dot, set_mean
from newsloom.threader.kernel.state.groups import add_vector, move, open_group
from newsloom.threader.kernel.state.journal import Journal, record_placement, record_split
from newsloom.threader.kernel.state.layout import (
    EVENT,
    EVENT_STRIDE,
    MOST_EVENTS,
    NONE,
    SAMPLE,
    THREAD,
    Array,
    Record,
    State,
)
from newsloom.threader.kernel.state.thread_stats import count_report, split_stats

FEWEST_REPORTS = 3
# The log odds of their being one story, below which two parts are split.
SPLIT_ODDS = -1.7
# What each trial starts from: the least central report alone, which finds strays; the half of the
# thread that lies towards it, which finds a second story; and the new article's event, which
# finds a story that has only just begun.
STRAY, HALF, NEW_EVENT = range(SPLIT_TRIALS)
ROUNDS = (2, 4, 1)  # of 2-means, in each


@compiled_inner
def _least_central(state: State, thread: int, members: Array) -> int:
    """Of those that may leave."""
    least, lowest, total = NONE, 0, state.vector_sums[thread]
    for slot in members:
        entry, along = state.entries[slot], 0
        for axis in range(VECTOR_SIZE):  # this needs more bits than `dot` keeps
            along += entry.vector[axis] * total[axis]
        if not entry.was_split_off and (least == NONE or along < lowest):
            least, lowest = slot, along
    return least


@compiled_inner
def _divide(state: State, thread: int, members: Array, seed: int, trial: int) -> int:
    """Fill `sides` and `means`, and give the size of side 1, which is to leave."""
    scalars, sides = state.scalars, state.sides
    means, normal, sums = scalars.means, scalars.normal, scalars.sums
    set_mean(scalars, means[0], state.vector_sums[thread], len(members))
    set_mean(scalars, means[1], state.entries[seed].vector, 1)
    size, is_half, event = 0, trial == HALF, state.memberships[seed, EVENT]
    for attempt in range(ROUNDS[trial]):
        shift = 0
        for axis in range(VECTOR_SIZE):
            normal[axis] = means[1, axis] - means[0, axis]
            shift += normal[axis] * scalars.background[axis]
            sums[0, axis], sums[1, axis] = state.vector_sums[thread, axis], 0
        halfway = (dot(normal, means[0]) + dot(normal, means[1])) / 2
        border = (
            shift + (dot(normal, means[0]) if is_half and not attempt else halfway) / MEAN_SCALE
        )
        size = 0
        for n, slot in enumerate(members):
            if trial == NEW_EVENT:
                sides[n] = state.memberships[slot, EVENT] == event
            else:
                sides[n] = dot(normal, state.entries[slot].vector) > border
            size += sides[n]
        # The smaller side is the one to leave, so that the id stays with the larger.
        flipped, size = 2 * size > len(members), 0
        for n, slot in enumerate(members):
            sides[n] = sides[n] != flipped and not state.entries[slot].was_split_off
            if sides[n]:
                add_vector(sums[1], state.entries[slot].vector, 1)
                size += 1
        if not size:
            break
        add_vector(sums[0], sums[1], -1)
        set_mean(scalars, means[0], sums[0], len(members) - size)
        set_mean(scalars, means[1], sums[1], size)
    return size


@compiled_inner
def _sample(state: State, members: Array, side: int, size: int, pair: Record) -> None:
    """Evenly spread over the side."""
    sample, wanted, taken, passed = state.scalars.samples[side], min(size, SAMPLE), 0, 0
    for n, slot in enumerate(members):
        if state.sides[n] == side:
            if passed * wanted >= taken * size:
                sample[taken] = slot
                taken += 1
            passed += 1
    pair.sizes[side], pair.sampled[side] = size, taken


@compiled_inner
def find_split(state: State, model: Array, decision: Record, members: Array, first: int) -> bool:
    """Whether a thread's reports, the newest first, should part as `sides` then says."""
    entry = state.entries[members[0]]
    thread = entry.group[THREAD]
    for trial in range(first, SPLIT_TRIALS if len(members) >= FEWEST_REPORTS else 0):
        seed = members[0] if trial == NEW_EVENT else _least_central(state, thread, members)
        if seed == NONE or (trial != STRAY and len(members) == FEWEST_REPORTS):
            continue
        size = _divide(state, thread, members, seed, trial)
        pair = decision.pairs[FIRST_SPLIT + trial]
        if 0 < size < MOST_EVENTS:
            _sample(state, members, 0, len(members) - size, pair)
            _sample(state, members, 1, size, pair)
            describe_parts(state, entry, pair)
            odds = log_odds(state.scalars, model[SPLIT], pair.features)
            if odds < SPLIT_ODDS - reluctance(state, size):
                return True
    return False


@compiled_inner
def _add_copies(state: State, thread: int, leaving: Array, reports: int) -> int:
    """List the copies of the first `reports` after them, and give the new length."""
    count, slot = reports, state.groups[thread].oldest
    while slot != NONE:
        entry = state.entries[slot]
        for n in range(reports if entry.copy_of else 0):
            if entry.copy_of == state.entries[leaving[n]].added_sequence:
                leaving[count] = slot
                count += 1
        slot = entry.newer[THREAD]
    return count


@compiled_inner
def split_off(state: State, journal: Journal, thread: int, members: Array) -> int:
    """Carry out what `find_split` found, and give the new thread."""
    scalars, groups, marks = state.scalars, state.groups, state.group_marks
    leaving, reports = state.touched, 0
    for n in range(len(members) - 1, -1, -1):
        leaving[reports] = members[n]
        reports += state.sides[n]
    leaving = leaving[: _add_copies(state, thread, leaving, reports)]
    started = open_group(scalars, groups, scalars.sequence)
    # An event lies within one thread, so the articles that leave one make a new event.
    new_events, opened = state.members[: len(leaving)], 0
    for n, slot in enumerate(leaving):
        event = state.entries[slot].group[EVENT]
        if not marks[event]:
            opened += 1
            marks[event] = open_group(scalars, groups, scalars.sequence + opened * EVENT_STRIDE)
        new_events[n] = marks[event]
    for n, slot in enumerate(leaving):
        entry = state.entries[slot]
        marks[entry.group[EVENT]], entry.was_split_off = 0, True
        if entry.added_sequence == groups[thread].title:
            groups[thread].title = 0
        move(state, slot, EVENT, new_events[n], groups[new_events[n]].newest)
        move(state, slot, THREAD, started, groups[started].newest)
        count_move(state, slot)
        record_placement(state, journal, slot)
        if entry.indexed:
            count_report(state, slot)
    split_stats(groups[thread], groups[started])
    record_split(state, journal, thread, started)
    return started

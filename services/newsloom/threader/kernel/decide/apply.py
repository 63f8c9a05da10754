"""Carrying out a decision: merging groups, placing the article, and writing the journal."""

from newsloom.domain.jit import compiled_inner
from newsloom.threader.kernel.decide.assign import is_hinted
from newsloom.threader.kernel.decide.moves import count_move
from newsloom.threader.kernel.state.groups import move, open_group
from newsloom.threader.kernel.state.journal import (
    Journal,
    record_arc,
    record_merge,
    record_placement,
    record_supersession,
)
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, WINDOW, Record, State
from newsloom.threader.kernel.state.signatures import language_of
from newsloom.threader.kernel.state.thread_stats import count_report, merge_stats
from newsloom.threader.kernel.state.window import insert, update_index

SURELY_THE_SAME = 0.6


@compiled_inner
def merge(state: State, journal: Journal, level: int, one: int, other: int) -> int:
    """The larger survives, or else the older, so that few articles ever move."""
    groups = state.groups
    lead = groups[one].held - groups[other].held
    if level == THREAD:
        lead = groups[one].reports - groups[other].reports
    keeps = lead > 0 or (lead == 0 and groups[one].id < groups[other].id)
    survivor, absorbed = (one, other) if keeps else (other, one)
    record_merge(state, journal, level, absorbed, survivor)
    if level == THREAD:
        merge_stats(groups[survivor], groups[absorbed])
    search_from = groups[survivor].newest
    while groups[absorbed].newest != NONE:
        slot = groups[absorbed].newest
        move(state, slot, level, survivor, search_from)
        search_from = slot
        count_move(state, slot)
        record_placement(state, journal, slot)
    return survivor


@compiled_inner
def _take_over_copies(state: State, journal: Journal, slot: int, reprint: int) -> None:
    """The original has come after its reprint, which with all its copies now points to it."""
    entries, added_sequence = state.entries, state.entries[reprint].added_sequence
    update_index(state, reprint, -1)
    member = state.groups[entries[slot].group[EVENT]].oldest
    while member != NONE:
        if member == reprint or entries[member].copy_of == added_sequence:
            entries[member].copy_of = entries[slot].added_sequence
            record_placement(state, journal, member)
        member = entries[member].newer[EVENT]


@compiled_inner
def _record_arcs(state: State, journal: Journal, arrival: Record, slot: int) -> None:
    entry, sure = state.entries[slot], True
    for n in range(state.scalars.links):
        other, similarity = state.entries[state.links[n].slot], state.links[n].score + 0.0
        if other.published > entry.published:
            other.has_late_parent = True
            record_arc(state, journal, entry, other, similarity)
            continue
        record_arc(state, journal, other, entry, similarity)
        same = similarity >= SURELY_THE_SAME or is_hinted(entry, arrival, other)
        same &= language_of(state, state.links[n].slot) == language_of(state, slot)
        if sure and arrival.amends and same and other.source == entry.source:
            record_supersession(state, journal, other, entry)
        sure = False


@compiled_inner
def place(state: State, journal: Journal, arrival: Record, slot: int, decision: Record) -> None:
    scalars, entry = state.scalars, state.entries[slot]
    for level in range(THREAD, EVENT - 1, -1):
        group, absorbed = decision.group[level], decision.absorbs[level]
        if group == NONE:
            decision.group[level] = open_group(scalars, state.groups, scalars.sequence)
        elif absorbed != NONE:
            decision.group[level] = merge(state, journal, level, group, absorbed)
    event, thread = decision.group[EVENT], decision.group[THREAD]
    for n in range(scalars.links):
        other = state.entries[state.links[n].slot].group[THREAD]
        if other != thread:
            thread = merge(state, journal, THREAD, thread, other)

    entry.added_sequence = entry.revised_sequence = scalars.sequence
    original = decision.original
    if original != NONE and state.entries[original].published <= entry.published:
        entry.copy_of = state.entries[original].added_sequence
    insert(state, slot, event, thread, WINDOW)
    record_placement(state, journal, slot)
    if original == NONE:
        count_report(state, slot)
    elif not entry.copy_of:
        _take_over_copies(state, journal, slot, original)
    _record_arcs(state, journal, arrival, slot)

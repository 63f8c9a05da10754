"""Changes to the window that were decided elsewhere: by a stored state, a kill or an editor."""

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.terms import DIGEST
from newsloom.threader.kernel.decide.review import choose_title
from newsloom.threader.kernel.score.boilerplate import add_phrases
from newsloom.threader.kernel.score.genre import classify
from newsloom.threader.kernel.score.term_weights import choose_keys, embed
from newsloom.threader.kernel.state.allocate import has_room
from newsloom.threader.kernel.state.groups import move, open_group
from newsloom.threader.kernel.state.journal import Journal, record_placement, record_thread_stats
from newsloom.threader.kernel.state.layout import NONE, WINDOW, Array, State
from newsloom.threader.kernel.state.signatures import load_signature
from newsloom.threader.kernel.state.window import anchor, insert, load_entry, release, update_index
from newsloom.threader.kernel.step import Columns


@compiled_in_place
def restore(state: State, batch: Columns, places: Array, start: int) -> int:
    """Hold again articles already weighed and placed, oldest first, until room runs out."""
    for row in range(start, len(places)):
        terms, known = batch.terms[batch.bounds[row] : batch.bounds[row + 1]], places[row]
        if not has_room(state, len(terms)):
            return row
        slot = load_entry(state, batch.arrivals[row], batch.traits[row], terms)
        entry = state.entries[slot]
        entry.added_sequence, entry.revised_sequence, entry.copy_of = (
            known.added_sequence,
            known.revised_sequence,
            known.copy_of,
        )
        entry.routine, entry.has_late_parent = known.routine, known.has_late_parent
        entry.was_moved, entry.was_split_off = known.was_moved, known.was_split_off
        choose_keys(state, slot)
        embed(state, entry)
        load_signature(state, slot, batch.signatures[row])
        classify(state, entry, batch.traits[row], terms)
        add_phrases(state, slot)
        insert(state, slot, known.event, known.thread, WINDOW)
        if known.anchored:
            anchor(state, slot)
    return len(places)


@compiled_in_place
def remove(state: State, slot: int) -> None:
    release(state, slot, True)


@compiled_in_place
def promote(state: State, slot: int) -> None:
    """Count a former copy, and index it where it would be had it never been one."""
    entry, postings = state.entries[slot], state.postings
    update_index(state, slot, 1)
    keys = 0 if entry.form & DIGEST else entry.keys
    for n in range(entry.start + entry.terms, entry.start + entry.terms + keys):
        word = state.words[state.terms[n].word]
        at = word.end - 1
        while (
            at > word.first
            and state.entries[postings[at - 1].slot].revised_sequence > entry.revised_sequence
        ):
            postings[at] = postings[at - 1]
            at -= 1
        postings[at].slot, postings[at].weight = slot, state.terms[n].weight


@compiled_in_place
def demote(state: State, slot: int) -> None:
    """Stop counting a report that has become a copy."""
    update_index(state, slot, -1)


@compiled_in_place
def regroup(state: State, slot: int, level: int, group: int, group_id: int) -> None:
    """Move an article to `group`, or if that is NONE to a new group with the given id."""
    if group == NONE:
        group = open_group(state.scalars, state.groups, group_id)
    if group != state.entries[slot].group[level]:
        move(state, slot, level, group, state.groups[group].newest)


@compiled_in_place
def retitle(state: State, thread: int) -> None:
    state.groups[thread].title = 0
    choose_title(state, thread)


@compiled_in_place
def record_changes(state: State, journal: Journal, slots: Array, threads: Array) -> None:
    """Journal the articles' places and the threads' statistics as they now stand."""
    for slot in slots:
        record_placement(state, journal, slot)
    for thread in threads:
        record_thread_stats(state, journal, thread)

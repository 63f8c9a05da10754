"""The kernel's entry point: score, decide and place each article, in either profile."""

from typing import NamedTuple

from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.domain.signature import ENGLISH
from newsloom.domain.terms import TABLE
from newsloom.threader.kernel.decide.apply import place
from newsloom.threader.kernel.decide.arcs import link_closest, link_hits
from newsloom.threader.kernel.decide.assign import assign
from newsloom.threader.kernel.decide.differentia import mark_differentia, mark_genus
from newsloom.threader.kernel.decide.review import review
from newsloom.threader.kernel.languages.choice import choose_by_signature
from newsloom.threader.kernel.languages.likeness import (
    clear_signature_query,
    find_neighbours,
    is_story,
    load_signature_query,
)
from newsloom.threader.kernel.languages.review import has_several_languages, review_by_signature
from newsloom.threader.kernel.languages.within_thread import (
    find_retold,
    link_by_signature,
    unmark_translated,
)
from newsloom.threader.kernel.score.boilerplate import (
    add_phrases,
    discount_boilerplate,
    discount_shared_part,
    is_recurring,
)
from newsloom.threader.kernel.score.duplicates import is_copy
from newsloom.threader.kernel.score.genre import classify
from newsloom.threader.kernel.score.search import find_hits
from newsloom.threader.kernel.score.similarity import clear_query, load_query
from newsloom.threader.kernel.score.term_weights import choose_keys, embed, weigh
from newsloom.threader.kernel.state.allocate import has_room
from newsloom.threader.kernel.state.journal import (
    Journal,
    is_full,
    record_placement,
    record_thread_stats,
)
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, WINDOW, Array, Record, State
from newsloom.threader.kernel.state.signatures import is_all_english, language_of, load_signature
from newsloom.threader.kernel.state.window import evict, insert, load_entry, release, update_index

# What to do with an article. Any number from 0 up is the slot of the version that it replaces.
ADD, CONSIDER = -1, -2
ROUTINE_ODDS = 0.5  # log odds; a story taken for routine is the worse mistake
RECURRING_ODDS = 12.0  # added where the source keeps sending the like


class Columns(NamedTuple):
    """A batch. The engine writes its weights and flags into `terms`."""

    arrivals: Array
    traits: Array
    terms: Array
    bounds: Array
    signatures: Array


@compiled_inner
def _search(state: State, slot: int) -> None:
    """Weigh the article, and find those most like it."""
    entry, is_default = state.entries[slot], not state.scalars.paper
    weigh(state, slot)
    if is_default:
        discount_boilerplate(state, slot)
    for attempt in range(2):
        choose_keys(state, slot)
        find_hits(state, slot)
        if attempt or not (is_default and discount_shared_part(state, entry)):
            break
    embed(state, entry)
    add_phrases(state, slot)


@compiled_inner
def _decide(
    state: State, model: Array, arrival: Record, slot: int, decision: Record, old: int
) -> None:
    scalars, entry = state.scalars, state.entries[slot]
    decision.original, scalars.links = NONE, 0
    for level in range(THREAD + 1):
        decision.count[level] = 0
        decision.chosen[level] = NONE
        decision.group[level] = decision.absorbs[level] = NONE
    for pair in decision.pairs:
        pair.sampled[0] = pair.sampled[1] = 0
    if scalars.paper:
        link_hits(state, decision)
        mark_genus(state, slot)
        return
    load_query(state, slot)
    if old >= 0:
        decision.group[THREAD] = state.entries[old].group[THREAD]
    else:
        assign(state, model, arrival, slot, decision)
    by_signature = not is_all_english(state, slot) and decision.original == NONE and is_story(entry)
    if by_signature:
        load_signature_query(state, slot)
        if old < 0:
            find_neighbours(state, slot)
            choose_by_signature(state, arrival, slot, decision)
        find_retold(state, slot, decision)
    link_closest(state, slot, decision)
    if by_signature:
        for linked in (decision.group[THREAD], decision.absorbs[THREAD]):
            link_by_signature(state, slot, linked)
        clear_signature_query(state, slot)
    clear_query(state, slot)
    mark_genus(state, slot)
    if decision.original == NONE or state.entries[decision.original].published > entry.published:
        thread, absorbed = decision.group[THREAD], decision.absorbs[THREAD]
        mark_differentia(state, slot, thread, absorbed)
    if by_signature:
        unmark_translated(state, slot, decision.group[THREAD])


@compiled_inner
def _replace(state: State, journal: Journal, slot: int, old: int) -> None:
    """A new version keeps its place and its arcs, but is a copy only while it changes nothing."""
    entry, former = state.entries[slot], state.entries[old]
    event, thread = former.group[EVENT], former.group[THREAD]
    entry.added_sequence, entry.revised_sequence = former.added_sequence, state.scalars.sequence
    entry.routine, entry.has_late_parent = former.routine, former.has_late_parent
    entry.was_moved, entry.was_split_off = former.was_moved, former.was_split_off
    if former.copy_of and is_copy(state, entry, former):
        entry.copy_of = former.copy_of
    elif former.copy_of:
        state.groups[thread].reports += 1
    insert(state, slot, event, thread, WINDOW)
    release(state, old, True)
    record_placement(state, journal, slot)
    record_thread_stats(state, journal, thread)


@compiled_in_place
def receive(
    state: State,
    model: Array,
    journal: Journal,
    decisions: Array,
    batch: Columns,
    start: int,
    end: int,
    action: int,
) -> int:
    """Take rows from `start` until `end` or until room runs out; give the next row."""
    scalars = state.scalars
    for row in range(start, end):
        terms, arrival = batch.terms[batch.bounds[row] : batch.bounds[row + 1]], batch.arrivals[row]
        if is_full(journal) or not has_room(state, len(terms)):
            return row
        if action >= 0:
            arrival.published = state.entries[action].published
            if state.entries[action].indexed:
                update_index(state, action, -1)
        if action != CONSIDER:
            scalars.sequence += 1
            scalars.clock = (
                max(scalars.clock, arrival.published) if arrival.dated else scalars.clock
            )
        slot = load_entry(state, arrival, batch.traits[row], terms)
        entry, decision = state.entries[slot], decisions[row % len(decisions)]
        _search(state, slot)
        load_signature(state, slot, batch.signatures[row])
        if not scalars.paper:
            odds = classify(state, entry, batch.traits[row], terms)
            if language_of(state, slot) != ENGLISH and not entry.form & TABLE:
                odds = min(odds, 0.0)  # the classifier knows only English words
            entry.routine = odds + RECURRING_ODDS * is_recurring(state, slot) > ROUTINE_ODDS
        _decide(state, model, arrival, slot, decision, action)
        for n in range(entry.terms):
            held = state.terms[entry.start + n]
            terms[n].weight, terms[n].flags = held.weight, held.flags
        if action == CONSIDER:
            release(state, slot, False)
            continue
        if action == ADD:
            place(state, journal, arrival, slot, decision)
            if has_several_languages(state, entry.group[THREAD]):
                review_by_signature(state, journal, slot, decision)
            else:
                review(state, model, journal, slot, decision)
        else:
            _replace(state, journal, slot, action)
        evict(state, journal)
    return end

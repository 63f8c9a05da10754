"""Loading an article into the window, indexing it, and evicting it.

An anchor is one of a thread's last few reports, kept after the window so that it can be followed.
"""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import DIGEST, NAME
from newsloom.domain.times import DAY_MS
from newsloom.domain.word_table import UNKNOWN, look_up
from newsloom.threader.kernel.state.groups import add_vector, count_in_group, join, leave, move
from newsloom.threader.kernel.state.journal import Journal, record_anchoring, record_retirement
from newsloom.threader.kernel.state.layout import (
    ANCHORS,
    COUNTRY,
    MOST_TERMS,
    NONE,
    QUEUE,
    THREAD,
    WINDOW,
    Array,
    Record,
    State,
)
from newsloom.threader.kernel.state.postings import (
    add_posting,
    hold_word,
    release_word,
    remove_posting,
)
from newsloom.threader.kernel.state.signatures import (
    count_signature,
    list_signature,
    unlist_signature,
)

ANCHORS_A_THREAD = 3
HORIZON = 60 * DAY_MS
LONGEST_WALK = 16


@compiled_inner
def load_entry(state: State, arrival: Record, traits: Record, terms: Array) -> int:
    """Give an article a slot and words. It is in no group or index until `insert`."""
    scalars = state.scalars
    slot: int = scalars.free_entry
    if slot == NONE:
        slot = scalars.entry_top
        scalars.entry_top += 1
    else:
        scalars.free_entry = state.entries[slot].next_free
    entry = state.entries[slot]
    entry.published = state.times[slot] = arrival.published
    entry.source, entry.slug, entry.id = arrival.source, arrival.slug, arrival.id
    entry.headline, entry.sketch, entry.form = traits.headline, traits.sketch, traits.form
    entry.length, entry.title_words = traits.words, traits.title_words
    entry.copy_of = 0
    entry.routine = entry.has_late_parent = entry.was_moved = entry.was_split_off = False
    entry.start = scalars.term_top
    entry.terms = len(terms) if scalars.paper else min(len(terms), MOST_TERMS)
    for n in range(entry.terms):
        held = state.terms[entry.start + n]
        held.word = hold_word(scalars, state.words, state.buckets, terms[n].id)
        held.count, held.flags, held.weight = terms[n].count, terms[n].flags, terms[n].weight
        word = state.words[held.word]
        if word.holders == 1:
            word.row = look_up(state.table, word.id)
            word.frequency = 0 if word.row == UNKNOWN else state.table.rows[word.row].frequency
        if word.row != UNKNOWN and held.flags & NAME and state.table.rows[word.row].is_country:
            held.flags |= COUNTRY
    return slot


@compiled_inner
def update_index(state: State, slot: int, step: int) -> None:
    """Add the article to the counts and the index (1), or take it out (-1)."""
    scalars, entry = state.scalars, state.entries[slot]
    for n in range(entry.start, entry.start + entry.terms):
        word = state.words[state.terms[n].word]
        word.reports += step
        word.names += step * (state.terms[n].flags & NAME != 0)
    # A digest touches many stories, so nothing may find its way in through one.
    if scalars.paper or not entry.form & DIGEST:
        for n in range(entry.start + entry.terms, entry.start + entry.terms + entry.keys):
            word = state.words[state.terms[n].word]
            if step > 0:
                add_posting(scalars, state.postings, word, slot, state.terms[n].weight)
            else:
                remove_posting(scalars, state.postings, word, slot)
    add_vector(scalars.vector_sum, entry.vector, step)
    count_signature(state, slot, step)
    scalars.reports += step
    scalars.foreign_reports += step * (entry.known < 0.5)
    entry.indexed = step > 0
    for level in range(QUEUE + 1):
        count_in_group(state, entry, level, step)


@compiled_inner
def insert(state: State, slot: int, event: int, thread: int, queue: int) -> None:
    """The article's revised_sequence must be the newest."""
    scalars, entry = state.scalars, state.entries[slot]
    scalars.term_top = entry.start + entry.terms + entry.keys + entry.phrases
    scalars.moved += entry.was_moved
    entry.position, scalars.next_position = scalars.next_position, scalars.next_position + 1
    list_signature(state, slot)
    for level, group in enumerate((event, thread, queue)):
        join(state, slot, level, group, state.groups[group].newest)
    for n in range(scalars.term_top - entry.phrases, scalars.term_top):
        add_posting(scalars, state.postings, state.words[state.terms[n].word], slot, 0.0)
    if not entry.copy_of:
        update_index(state, slot, 1)


@compiled_inner
def forget_phrases(state: State, slot: int, posted: bool) -> None:
    entry = state.entries[slot]
    start = entry.start + entry.terms + entry.keys
    for n in range(start, start + entry.phrases):
        if posted:
            remove_posting(state.scalars, state.postings, state.words[state.terms[n].word], slot)
        release_word(state.scalars, state.words, state.buckets, state.terms[n].word)
    entry.phrases = 0


@compiled_inner
def places_back(state: State, entry: Record) -> int:
    """1 for the window's newest article. An anchor is as far back as its oldest.

    Sequence numbers would not do, since edits and back-filled articles take them too.
    """
    return int(min(state.scalars.next_position - entry.position, state.groups[WINDOW].held))


@compiled_inner
def _close_gap(state: State, entry: Record) -> None:
    if entry.group[QUEUE] == WINDOW and entry.older[QUEUE] != NONE:
        state.scalars.next_position -= 1
        newer = entry.newer[QUEUE]
        while newer != NONE:
            state.entries[newer].position -= 1
            newer = state.entries[newer].newer[QUEUE]


@compiled_inner
def release(state: State, slot: int, inserted: bool) -> None:
    scalars, entry = state.scalars, state.entries[slot]
    if entry.indexed:
        update_index(state, slot, -1)
    forget_phrases(state, slot, inserted)
    if inserted:
        unlist_signature(state, slot)
        _close_gap(state, entry)
        for level in range(QUEUE + 1):
            leave(state, slot, level)
    for n in range(entry.start, entry.start + entry.terms):
        release_word(scalars, state.words, state.buckets, state.terms[n].word)
    scalars.moved -= entry.was_moved
    entry.added_sequence = entry.terms = entry.keys = 0
    entry.next_free = scalars.free_entry
    scalars.free_entry = slot


@compiled_inner
def _anchors_thread(state: State, slot: int) -> bool:
    entry = state.entries[slot]
    if not state.scalars.anchors or not entry.indexed or entry.routine:
        return False
    if state.groups[entry.group[THREAD]].reports < 2:
        return False
    newer, reports = entry.newer[THREAD], 0
    for _ in range(LONGEST_WALK):
        if newer == NONE or reports == ANCHORS_A_THREAD:
            break
        reports += state.entries[newer].indexed
        newer = state.entries[newer].newer[THREAD]
    return reports < ANCHORS_A_THREAD


@compiled_inner
def anchor(state: State, slot: int) -> None:
    forget_phrases(state, slot, True)
    move(state, slot, QUEUE, ANCHORS, state.groups[ANCHORS].newest)


@compiled_inner
def _retire(state: State, journal: Journal, slot: int) -> None:
    record_retirement(state, journal, slot)
    release(state, slot, True)


@compiled_inner
def evict(state: State, journal: Journal) -> None:
    scalars, window, anchors = state.scalars, state.groups[WINDOW], state.groups[ANCHORS]
    if window.held > scalars.window:
        slot = window.oldest
        if _anchors_thread(state, slot):
            record_anchoring(state, journal, slot)
            anchor(state, slot)
        else:
            _retire(state, journal, slot)
    while anchors.held and (
        anchors.held > scalars.anchors
        or state.entries[anchors.oldest].published < scalars.clock - HORIZON
    ):
        _retire(state, journal, anchors.oldest)

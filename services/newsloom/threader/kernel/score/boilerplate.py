"""What a source says over and over: boilerplate within articles, and routine items."""

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import IN_TITLE, NAME, NUMBER, TABLE
from newsloom.domain.times import DAY_MS, HOUR_MS
from newsloom.threader.kernel.score.duplicates import mark_terms
from newsloom.threader.kernel.score.genre import MIX, mixed
from newsloom.threader.kernel.state.layout import THREAD, Record, State
from newsloom.threader.kernel.state.postings import hold_word, release_word

# An article's phrases are its source, its headline, the headline's frame (what is left without
# names and numbers), then each run of three of its first words.
# All are the source's own: many outlets saying the same thing is news, not routine.
SOURCE, HEADLINE, FRAME, TRIPLES = 0, 1, 2, 3
LEADING_WORDS = 16

RECURRENT_USES = 12  # uses that make a phrase recurrent
REPEATED_HEADLINE = 4
RECURRENT_AGE = 20 * HOUR_MS  # a breaking story repeats itself too, but did not do so yesterday
STORY_AGE = 4 * DAY_MS  # and one thread, such as a rising toll, may go on doing so for days
LAPSE = 7 * DAY_MS  # within which those uses must fall
SHORT_WORDS = 80

PREDECESSORS = 3
RUN, RUN_AT_END = 8, 4


@compiled_inner
def add_phrases(state: State, slot: int) -> None:
    scalars, entry, terms = state.scalars, state.entries[slot], state.terms
    if scalars.paper:
        return
    at = first = entry.start + entry.terms + entry.keys
    source = mixed(MIX, np.uint64(entry.source))
    terms[at + SOURCE].word = hold_word(scalars, state.words, state.buckets, source)
    headline = mixed(source, entry.headline)
    terms[at + HEADLINE].word = hold_word(scalars, state.words, state.buckets, headline)
    frame, plain = mixed(source, MIX), 0
    for n in range(entry.start, entry.start + min(entry.terms, entry.title_words)):
        if terms[n].flags & IN_TITLE and not terms[n].flags & (NAME | NUMBER):
            frame, plain = mixed(frame, state.words[terms[n].word].id), plain + 1
    frame = frame if plain >= 2 else mixed(headline, MIX)
    terms[at + FRAME].word = hold_word(scalars, state.words, state.buckets, frame)
    at += TRIPLES
    seen, before, last = 0, source, source
    for n in range(entry.start, entry.start + entry.terms):
        if terms[n].flags & NUMBER:
            continue
        term_id = state.words[terms[n].word].id
        seen += 1
        if seen >= 3:
            triple = mixed(mixed(mixed(source, before), last), term_id)
            terms[at].word = hold_word(scalars, state.words, state.buckets, triple)
            at += 1
        if seen == LEADING_WORDS:
            break
        before, last = last, term_id
    entry.phrases = at - first


@compiled_inner
def _mostly_one_thread(state: State, word: Record, uses: int) -> bool:
    newest, same = state.entries[state.postings[word.end - 1].slot].group[THREAD], 0
    for at in range(word.end - uses, word.end):
        same += state.entries[state.postings[at].slot].group[THREAD] == newest
    return 4 * same >= 3 * uses


@compiled_inner
def _is_recurrent(state: State, entry: Record, phrase: int, uses: int) -> bool:
    word = state.words[state.terms[entry.start + entry.terms + entry.keys + phrase].word]
    if word.end - word.first < uses:
        return False
    if entry.published - state.entries[state.postings[word.end - uses].slot].published > LAPSE:
        return False
    age = entry.published - state.entries[state.postings[word.first].slot].published
    if phrase != HEADLINE and _mostly_one_thread(state, word, uses):
        return bool(age >= STORY_AGE)
    return bool(age >= RECURRENT_AGE or word.end - word.first >= 5 * uses)


@compiled_inner
def is_recurring(state: State, slot: int) -> bool:
    """Whether the source has long been sending items that begin like this one."""
    entry = state.entries[slot]
    if entry.length > SHORT_WORDS and not entry.form & TABLE:
        return False
    if entry.headline and _is_recurrent(state, entry, HEADLINE, REPEATED_HEADLINE):
        return True
    if entry.headline and _is_recurrent(state, entry, FRAME, RECURRENT_USES):
        return True
    covered = reach = 0
    for n in range(entry.phrases - TRIPLES):
        if _is_recurrent(state, entry, TRIPLES + n, RECURRENT_USES):
            covered += n + 3 - max(n, reach)
            reach = n + 3
    return bool(covered and covered >= (0.25 if entry.form & TABLE else 0.5) * (entry.phrases - 1))


@compiled_inner
def discount_boilerplate(state: State, slot: int) -> None:
    """Take all weight from passages that the source's last few articles have under other titles."""
    scalars, entry = state.scalars, state.entries[slot]
    if entry.length - entry.title_words < RUN_AT_END:
        return
    source = hold_word(scalars, state.words, state.buckets, mixed(MIX, np.uint64(entry.source)))
    recent = state.words[source]
    for at in range(max(recent.first, recent.end - PREDECESSORS), recent.end):
        mark_terms(state, state.entries[state.postings[at].slot])
        _discount_marked_runs(state, entry)
    release_word(scalars, state.words, state.buckets, source)


@compiled_inner
def _is_disjointed(state: State, entry: Record) -> bool:
    """Whether it has a title and a body, and the body takes up next to nothing of the title."""
    title = repeated = 0
    for n in range(entry.start, entry.start + min(entry.terms, entry.title_words)):
        if state.terms[n].flags & IN_TITLE:
            title, repeated = title + 1, repeated + (state.terms[n].count > 1)
    return bool(title and entry.terms - title >= RUN_AT_END and 4 * repeated <= title)


@compiled_inner
def discount_shared_part(state: State, entry: Record) -> bool:
    """Take the weight from a body or a title that an unrelated article has too, if there is one.

    Such a body is a notice in place of the text, and such a title is a column's.
    """
    if not state.scalars.hits or not _is_disjointed(state, entry):
        return False
    other, terms = state.entries[state.hits[0].slot], state.terms[entry.start :][: entry.terms]
    if not _is_disjointed(state, other):
        return False
    mark_terms(state, other)
    title = body = shared_title = shared_body = names = 0
    for term in terms:
        in_title, shared = (
            term.flags & IN_TITLE != 0,
            state.words[term.word].mark == state.scalars.mark,
        )
        title, shared_title = title + in_title, shared_title + (in_title and shared)
        body, shared_body = body + (not in_title), shared_body + (shared and not in_title)
        names += in_title and term.flags & NAME != 0
    is_notice = 4 * shared_title <= title and 4 * shared_body >= 3 * body
    is_column = entry.headline == other.headline and 4 * shared_body <= body and not names
    for term in terms:
        if is_column if term.flags & IN_TITLE else is_notice:
            term.weight = 0
    return bool(is_notice or is_column)


@compiled_inner
def _discount_marked_runs(state: State, entry: Record) -> None:
    terms, end = state.terms, entry.start + entry.terms
    opening = shared = 0.0
    for n in range(entry.start, end):
        if terms[n].flags & IN_TITLE or (not entry.title_words and n < entry.start + RUN):
            opening += terms[n].weight
            shared += terms[n].weight * (state.words[terms[n].word].mark == state.scalars.mark)
    if shared > 0.4 * opening:
        return  # a follow-up that repeats its background
    run = 0
    for n in range(entry.start, end + 1):
        marked = n < end and state.words[terms[n].word].mark == state.scalars.mark
        if marked and not terms[n].flags & IN_TITLE:
            run += 1
            continue
        at_end = n == end or n - run == entry.start or terms[n - run - 1].flags & IN_TITLE
        if run >= (RUN_AT_END if at_end else RUN):
            for repeated in range(n - run, n):
                terms[repeated].weight = 0
        run = 0

"""Near-duplicate detection: telling a reprint from a report that only looks like one."""

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import IN_TITLE, NAME, NEGATION, NUMBER
from newsloom.domain.times import HOUR_MS
from newsloom.threader.kernel.state.layout import Record, State

FACT = NUMBER | NEGATION
LONG = 40  # terms; a shorter text is a copy only word for word, and only while it is news
SHORT_LIFE = 36 * HOUR_MS


@compiled_inner
def mark_terms(state: State, other: Record) -> None:
    """Mark the article's words, each with its place in it."""
    state.scalars.mark += 1
    for n in range(other.start, other.start + other.terms):
        word = state.words[state.terms[n].word]
        word.mark, word.place = state.scalars.mark, n


@compiled_inner
def is_new_fact(state: State, term: Record) -> bool:
    """A number or negation that the marked article lacks, or has less often."""
    word = state.words[term.word]
    if not term.flags & FACT:
        return False
    if word.mark != state.scalars.mark:
        return True
    known = state.terms[word.place]
    # A rewritten headline may repeat a figure from the body.
    repeated = term.flags & NUMBER and term.flags & IN_TITLE and not known.flags & IN_TITLE
    return bool(term.count > known.count + (1 if repeated else 0))


@compiled_inner
def _sketch_distance(a: np.uint64, b: np.uint64) -> int:
    bits, distance = a ^ b, 0
    while bits:
        bits &= bits - np.uint64(1)
        distance += 1
    return distance


@compiled_inner
def is_copy(state: State, entry: Record, other: Record) -> bool:
    """A reprint may be cut short, retitled or given a byline, but it changes no fact."""
    long = min(entry.terms, other.terms) >= LONG
    if not long and abs(entry.published - other.published) > SHORT_LIFE:
        return False
    mark_terms(state, other)
    fresh = negations = last_number = 0
    weight = fresh_weight = 0.0
    for n in range(entry.start, entry.start + entry.terms):
        term = state.terms[n]
        word = state.words[term.word]
        weight += term.weight
        if is_new_fact(state, term):
            return False
        if word.mark != state.scalars.mark:
            if term.flags & IN_TITLE and term.flags & NAME:
                return False
            fresh += 1
            fresh_weight += term.weight
        elif term.flags & NEGATION:
            negations += term.count
        elif term.flags & NUMBER and not (term.flags | state.terms[word.place].flags) & IN_TITLE:
            if word.place < last_number:
                return False  # the same figures, swapped about
            last_number = word.place
    uncut = entry.length >= 0.9 * other.length
    for n in range(other.start, other.start + other.terms):
        negations -= state.terms[n].count if state.terms[n].flags & NEGATION else 0
    if uncut and negations:
        return False
    if long:
        kept = (entry.terms - fresh) / other.terms
        return bool(kept >= 0.5 and fresh <= 0.08 * entry.terms and fresh_weight <= 0.12 * weight)
    if fresh or entry.terms < other.terms - other.title_words // 2 * (other.terms > 20):
        return False
    if entry.length == entry.title_words:
        return bool(entry.headline == other.headline)
    return _sketch_distance(entry.sketch, other.sketch) <= 12

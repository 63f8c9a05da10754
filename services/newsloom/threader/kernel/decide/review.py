"""Looking over a thread as it grows: choosing its title, and mending it if need be."""

import math

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import CAPITALS, DIGEST, IN_TITLE, SIDEBAR, TABLE
from newsloom.threader.kernel.decide.split import NEW_EVENT, STRAY, find_split, split_off
from newsloom.threader.kernel.score.similarity import add_to_pool, clear_pool
from newsloom.threader.kernel.state.journal import Journal, record_thread_stats
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, Array, Record, State

# A review costs time in the thread's size, so the next is when it has grown by this share.
GROWTH, LONGEST_WAIT = 0.1, 100
STANDING_TITLE = 1.04  # its advantage, so that the title does not flicker
FEWEST_HELD = 1 / 3  # of a thread's reports. Fewer show its aftermath, and not the whole of it.
SHORT_TITLE = 3  # words counted against every headline, or a bare name would always win
COVERAGE = 0.09  # for each e-fold of its event's articles: a much reported event is the main line


@compiled_inner
def _list_reports(state: State, thread: int) -> int:
    """Put those held in `members`, newest first, and give their count."""
    slot, count = state.groups[thread].newest, 0
    while slot != NONE:
        state.members[count] = slot
        count += state.entries[slot].indexed
        slot = state.entries[slot].older[THREAD]
    return count


@compiled_inner
def _title_fitness(entry: Record) -> float:
    if not entry.title_words:
        return 0.0
    fitness = 0.01 if entry.routine else 0.65 if entry.form & CAPITALS else 1.0
    is_headline = 4 <= entry.title_words <= 30 and not entry.form & (DIGEST | SIDEBAR | TABLE)
    return fitness if is_headline else 0.5 * fitness


@compiled_inner
def _typicality(state: State, entry: Record, reports: int) -> float:
    """How many of the pooled reports use the headline's words."""
    shared, words = 0.1, SHORT_TITLE
    for n in range(entry.start, entry.start + min(entry.terms, entry.title_words)):
        term = state.terms[n]
        if term.flags & IN_TITLE:
            shared += math.sqrt(max(state.pools[0, term.word].count - 1, 0) / reports)
            words += 1
    return shared / words


@compiled_inner
def choose_title(state: State, thread: int) -> None:
    """The headline whose words run most through the whole thread."""
    group, best = state.groups[thread], -1.0
    standing = group.title
    if standing and group.indexed < FEWEST_HELD * group.reports:
        return
    members = state.members[: _list_reports(state, thread)]
    add_to_pool(state, state.pools[0], members)
    for slot in members:
        entry = state.entries[slot]
        fit = _typicality(state, entry, len(members)) * _title_fitness(entry)
        fit *= 1 + COVERAGE * math.log(state.groups[entry.group[EVENT]].held)
        fit *= STANDING_TITLE if entry.added_sequence == standing else 1.0
        if fit > best:
            group.title, best = entry.added_sequence, fit
    clear_pool(state, state.pools[0], members)


@compiled_inner
def review(state: State, model: Array, journal: Journal, slot: int, decision: Record) -> None:
    """The new article's thread, if that is due; then journal its statistics."""
    entry = state.entries[slot]
    thread, started = entry.group[THREAD] + 0, NONE
    group = state.groups[thread]
    is_due, in_event = group.reports >= group.next_review, state.groups[entry.group[EVENT]].indexed
    has_doubled = 1 < in_event < group.indexed and in_event & (in_event - 1) == 0
    if group.reports == 1 and entry.indexed and not group.title:
        group.title = entry.added_sequence
    elif entry.indexed and (is_due or has_doubled) and not state.scalars.paper:
        # An update makes one change of threads, and a late article's arcs are not yet settled.
        is_settled = decision.absorbs[THREAD] == NONE and entry.published >= group.latest
        if is_settled and not (group.pinned or entry.routine):
            members = state.members[: _list_reports(state, thread)]
            if find_split(state, model, decision, members, STRAY if is_due else NEW_EVENT):
                started = split_off(state, journal, thread, members)
        if is_due or started != NONE:
            wait = min(int(GROWTH * group.reports), LONGEST_WAIT) if started == NONE else 0
            group.next_review = group.reports + 1 + wait
            for titled in (thread, started):
                if titled != NONE:
                    choose_title(state, titled)
    record_thread_stats(state, journal, thread)
    if started != NONE:
        record_thread_stats(state, journal, started)

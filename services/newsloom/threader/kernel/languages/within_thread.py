"""An article's place in a thread that has other languages: event, arcs and differentia."""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import DIFFERENTIA, NUMBER
from newsloom.domain.times import DAY_MS
from newsloom.threader.kernel.languages.likeness import compare_signature
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, Record, State
from newsloom.threader.kernel.state.signatures import language_of

NEWEST_REPORTS = 100  # of a thread, which stand for it here
REPORTS_READ = 20  # of those, for their names and figures
OTHER_LANGUAGE = 0.3  # what is left of a parent's fit if it is in one
LATEST_RETELLING = 3 * DAY_MS


@compiled_inner
def list_reports(state: State, thread: int, most: int) -> int:
    """Put the thread's newest reports in `members`, and give their count."""
    slot, count, left = NONE if thread == NONE else state.groups[thread].newest, 0, 4 * most
    while slot != NONE and left and count < most:
        state.members[count] = slot
        count += state.entries[slot].indexed
        slot, left = state.entries[slot].older[THREAD], left - 1
    return count


@compiled_inner
def _closest(state: State, slot: int, thread: int, later: bool) -> int:
    entry, best, best_fit = state.entries[slot], NONE, 0.0
    for member in state.members[: list_reports(state, thread, NEWEST_REPORTS)]:
        other, after = compare_signature(state, member), state.entries[member].published
        after -= entry.published
        fit = other.likeness * (0.6 + 0.4 / (1 + abs(after) / (3 * DAY_MS)))
        fit *= 1.0 if other.language == language_of(state, slot) else OTHER_LANGUAGE
        if (after > 0) == later and other.likeness > state.scalars.threshold and fit > best_fit:
            best, best_fit = member, fit
    return best


@compiled_inner
def link_by_signature(state: State, slot: int, thread: int) -> None:
    """Give it a parent in the thread if its terms found none in its own language."""
    scalars, links, entry = state.scalars, state.links, state.entries[slot]
    at, is_linked = scalars.links, False
    for n in range(scalars.links):
        other = state.entries[links[n].slot]
        if other.group[THREAD] == thread:
            is_linked = True
            if other.published <= entry.published:
                if language_of(state, links[n].slot) == language_of(state, slot):
                    return
                at = min(at, n)
    end = _closest(state, slot, thread, False)
    if at == scalars.links and (end == NONE or at >= scalars.parents):
        end = NONE if is_linked else _closest(state, slot, thread, True)
    for n in range(scalars.links):
        end = NONE if links[n].slot == end else end
    if end != NONE and at < len(links):
        links[at].slot, links[at].score = end, compare_signature(state, end).likeness
        scalars.links = max(scalars.links, at + 1)


@compiled_inner
def find_retold(state: State, slot: int, decision: Record) -> None:
    """Note the report in another language that this one tells again, and join its event.

    Also notes whether the thread's earlier reports are all in other languages.
    """
    scalars, entry = state.languages.scalars, state.entries[slot]
    scalars.retold = NONE
    best, own, others = scalars.retelling + 0.0, 0, 0
    for thread in (decision.group[THREAD], decision.absorbs[THREAD]):
        for member in state.members[: list_reports(state, thread, NEWEST_REPORTS)]:
            age = entry.published - state.times[member]
            if language_of(state, member) == language_of(state, slot):
                own += age >= 0
            elif age >= 0:
                others += 1
                likeness = compare_signature(state, member).likeness
                if likeness > best and age <= LATEST_RETELLING:
                    scalars.retold, best = member, likeness
    scalars.is_first_in_language = others > 0 and own == 0
    if scalars.retold != NONE and decision.group[EVENT] == NONE:
        decision.group[EVENT] = state.entries[scalars.retold].group[EVENT]


@compiled_inner
def unmark_translated(state: State, slot: int, thread: int) -> None:
    """Words that are new only for being in another language are not news. New figures are."""
    scalars, entry = state.languages.scalars, state.entries[slot]
    state.scalars.mark += 1
    for member in state.members[: list_reports(state, thread, REPORTS_READ)]:
        other = state.entries[member]
        if language_of(state, member) != language_of(state, slot):
            for n in range(other.terms if other.published <= entry.published else 0):
                state.words[state.terms[other.start + n].word].mark = state.scalars.mark
    is_translated = scalars.retold != NONE or scalars.is_first_in_language
    for term in state.terms[entry.start : entry.start + entry.terms]:
        was_said = state.words[term.word].mark == state.scalars.mark
        if was_said or (is_translated and not term.flags & NUMBER):
            term.flags &= ~DIFFERENTIA

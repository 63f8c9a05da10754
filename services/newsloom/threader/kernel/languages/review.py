"""Looking over a thread of several languages, which its terms would tear into one for each."""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.signature import ENGLISH, MEANING_SIZE
from newsloom.threader.kernel.decide.moves import reluctance
from newsloom.threader.kernel.decide.review import GROWTH, LONGEST_WAIT, STANDING_TITLE
from newsloom.threader.kernel.decide.split import split_off
from newsloom.threader.kernel.languages.features import describe_threads, set_centre
from newsloom.threader.kernel.languages.likeness import tally_of
from newsloom.threader.kernel.languages.model import SAMPLE, SPLIT, SPLIT_TRIALS
from newsloom.threader.kernel.languages.within_thread import NEWEST_REPORTS, list_reports
from newsloom.threader.kernel.score.model import log_odds
from newsloom.threader.kernel.state.journal import Journal, record_thread_stats
from newsloom.threader.kernel.state.layout import MOST_EVENTS, NONE, THREAD, Array, Record, State
from newsloom.threader.kernel.state.signatures import NOT_IN_ENGLISH, language_of

FEWEST_REPORTS, ROUNDS = 5, 4
# Of a thread's reports. Beyond it, signatures would tear a wide story that its terms have joined.
MOST_ENGLISH = 0.75


@compiled_inner
def has_several_languages(state: State, thread: int) -> bool:
    if state.languages.scalars.newest[NOT_IN_ENGLISH] == NONE:
        return False
    differs = False
    for slot in state.members[: list_reports(state, thread, NEWEST_REPORTS)]:
        differs |= language_of(state, slot) != language_of(state, state.members[0])
    return differs


@compiled_inner
def _along(state: State, slot: int, centre: Array) -> float:
    """The product with the report's unit vector. `set_centre` must have seen the report."""
    held, mean, along = state.languages.held[slot], tally_of(state, slot).mean, 0.0
    for axis in range(MEANING_SIZE):
        along += centre[axis] * (held.vector[axis] - mean[axis])
    return float(along / held.norm)


@compiled_inner
def _choose_title(state: State, thread: int) -> None:
    """The most central headline, of those in the language that the window has most of."""
    languages, group = state.languages, state.groups[thread]
    reports = state.members[: list_reports(state, thread, NEWEST_REPORTS)]
    centre, standing, best = languages.scalars.centres[0], group.title, (-1, 0.0)
    set_centre(state, centre, reports)
    for slot in reports:
        entry, fit = state.entries[slot], 1 + _along(state, slot, centre)
        fit *= STANDING_TITLE if entry.added_sequence == standing else 1.0
        rank = tally_of(state, slot).reports * (entry.title_words > 0), fit
        if rank > best:
            group.title, best = entry.added_sequence, rank


@compiled_inner
def _sort_by_side(state: State, members: Array) -> int:
    """List side 0 and then side 1 in `touched`, and give the size of side 0."""
    first, last = 0, len(members)
    for n, slot in enumerate(members):
        last -= state.sides[n]
        state.touched[last if state.sides[n] else first] = slot
        first += not state.sides[n]
    return first


@compiled_inner
def _divide(state: State, members: Array, trial: int) -> int:
    """By 2-means, from the half that lies towards the newest report, or the least central.

    Fills `sides`, of which the smaller is 1, and gives the size of side 0.
    """
    centres, sides, count = state.languages.scalars.centres, state.sides, len(members)
    set_centre(state, centres[0], members)
    seed, lowest = 0, 1.0
    for n in range(count if trial else 0):
        along = _along(state, members[n], centres[0])
        if along < lowest:
            seed, lowest = n, along
    set_centre(state, centres[1], members[seed : seed + 1])
    staying, scale, border = count, 1.0, 0.0
    for axis in range(MEANING_SIZE):
        border += (centres[1, axis] - centres[0, axis]) * centres[0, axis]
    for _ in range(ROUNDS):
        for axis in range(MEANING_SIZE):
            centres[1, axis] -= scale * centres[0, axis]
        size = 0
        for n in range(count):
            sides[n] = _along(state, members[n], centres[1]) > border
            size += sides[n]
        for n in range(count):
            is_smaller = sides[n] != (2 * size > count)
            sides[n] = is_smaller and not state.entries[members[n]].was_split_off
        staying = _sort_by_side(state, members)
        if staying == count:
            break
        scale, border = 1 / set_centre(state, centres[0], state.touched[:staying]), 0.0
        scale *= set_centre(state, centres[1], state.touched[staying:count])
    return staying


@compiled_inner
def _find_split(state: State, members: Array) -> bool:
    """Whether the reports should part as `sides` then says."""
    english = 0
    for slot in members:
        english += language_of(state, slot) == ENGLISH
    if len(members) < FEWEST_REPORTS or english > MOST_ENGLISH * len(members):
        return False
    for trial in range(SPLIT_TRIALS):
        staying, parts = _divide(state, members, trial), state.languages.choices[0].parts[trial]
        leaving = len(members) - staying
        if not 0 < leaving < MOST_EVENTS:
            continue
        for side in range(2):
            start, size = (staying, leaving) if side else (0, staying)
            parts.sizes[side] = min(size, SAMPLE)
            for n in range(parts.sizes[side]):
                parts.members[side, n] = state.touched[start + n * size // parts.sizes[side]]
        samples, sizes, features = parts.members, parts.sizes, parts.features
        describe_threads(state, samples[0, : sizes[0]], samples[1, : sizes[1]], features)
        odds = log_odds(state.scalars, state.languages.networks[SPLIT], features)
        if odds < -reluctance(state, leaving):
            return True
    return False


@compiled_inner
def review_by_signature(state: State, journal: Journal, slot: int, decision: Record) -> None:
    """As `review` does for a thread of one language."""
    entry = state.entries[slot]
    thread, started = entry.group[THREAD] + 0, NONE
    group = state.groups[thread]
    if entry.indexed and group.reports >= group.next_review:
        state.scalars.pair_mark += 1  # the languages' means have changed
        is_settled = decision.absorbs[THREAD] == NONE and entry.published >= group.latest
        members = state.members[: list_reports(state, thread, group.held)]
        if is_settled and not group.pinned and _find_split(state, members):
            started = split_off(state, journal, thread, members)
        wait = min(int(GROWTH * group.reports), LONGEST_WAIT) if started == NONE else 0
        group.next_review = group.reports + 1 + wait
        for titled in (thread, started):
            if titled != NONE:
                _choose_title(state, titled)
    record_thread_stats(state, journal, thread)
    if started != NONE:
        record_thread_stats(state, journal, started)

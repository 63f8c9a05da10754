"""The default profile's choice: the article's original, event and thread, and any merge."""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import DIGEST
from newsloom.domain.times import DAY_MS
from newsloom.threader.kernel.decide.candidates import find_candidates
from newsloom.threader.kernel.decide.moves import reluctance
from newsloom.threader.kernel.score.duplicates import is_copy
from newsloom.threader.kernel.score.join_features import compare_candidates, describe_candidate
from newsloom.threader.kernel.score.merge_features import describe_parts
from newsloom.threader.kernel.score.model import JOIN, MERGE, log_odds
from newsloom.threader.kernel.score.ownership import count_uses
from newsloom.threader.kernel.score.similarity import compare, set_group_mean
from newsloom.threader.kernel.score.templates import share_template
from newsloom.threader.kernel.state.layout import EVENT, NONE, SAMPLE, THREAD, Array, Record, State

COPY_COSINE = 0.6
POSSIBLE_ORIGINALS = 3
# A late original takes over its copies only in an event this small, or reprints that came newest
# first would cost quadratic time.
TAKEOVER = 64
LONGEST_SILENCE = (5 * DAY_MS, 90 * DAY_MS)  # in an event, and in a thread
UNMISTAKABLE = 0.5  # a cosine that outweighs the dates, which are often wrong
HINT = 4.0  # log odds that a shared slug or a `derivedFrom` link adds
WORTH_A_LOOK = -3.5  # log odds below which a candidate is passed over
# The log odds needed, by level. A missed follow-up starts a rival thread, so it costs more than
# a wrong one; and a merge moves what readers have already seen.
JOIN_ODDS, MERGE_ODDS = (-0.2, -0.4), (0.8, -0.65)
# More log odds, divided by the group's reports. A stray spoils a small thread, and is hard to
# tell from the rest later, while two small threads of one story can still merge.
STRAY_COST = (0.0, 0.5)
# The cosine below which the model is not believed. It is higher until the window has shown which
# words are common, and most so in a language of which the word table says nothing.
LEAST_CENTRE, YOUNG_CENTRE, FOREIGN_CENTRE = 0.04, 0.06, 0.21
YOUNG = 100  # reports, at which half of that caution remains
# A country's name, as this share of all that is common, does not make a story of a few reports.
ONLY_COUNTRY, ESTABLISHED = 0.55, 5
OUTGROWN = 6  # times an older thread's reports


@compiled_inner
def find_original(state: State, entry: Record) -> int:
    for n in range(min(state.scalars.hits, POSSIBLE_ORIGINALS)):
        slot = state.hits[n].slot
        other = state.entries[slot]
        if other.published > entry.published and state.groups[other.group[EVENT]].held > TAKEOVER:
            continue
        if compare(state, entry, slot).cosine >= COPY_COSINE and is_copy(state, entry, other):
            return int(slot)
    return NONE


@compiled_inner
def is_hinted(entry: Record, arrival: Record, other: Record) -> bool:
    """The source itself says that the two belong together."""
    if arrival.derived_from and arrival.derived_from == other.id:
        return True
    recent = abs(entry.published - other.published) <= 2 * DAY_MS
    return bool(entry.slug and entry.slug == other.slug and recent)


@compiled_inner
def _same_thread(state: State, decision: Record, at: int) -> int:
    """The thread candidate that this event candidate is the whole of, if there is one."""
    thread = state.entries[decision.members[EVENT, at, 0]].group[THREAD]
    if SAMPLE >= state.groups[thread].held == state.groups[decision.groups[EVENT, at]].held:
        for other in range(decision.count[THREAD]):
            if decision.groups[THREAD, other] == thread:
                return other
    return NONE


@compiled_inner
def _least_centre(scalars: Record, entry: Record) -> float:
    young = YOUNG_CENTRE / (1 + (scalars.reports / YOUNG) ** 2)
    foreign = FOREIGN_CENTRE * (1 - entry.known) / (1 + (scalars.foreign_reports / YOUNG) ** 2)
    return float(LEAST_CENTRE + max(young, foreign))


@compiled_inner
def _is_plausible(state: State, entry: Record, decision: Record, level: int, at: int) -> bool:
    slot = decision.members[level, at, 0]
    best, likeness = state.entries[slot], state.pairs[slot].cosine
    if decision.features[level, at].centre < _least_centre(state.scalars, entry):
        return False
    if abs(entry.published - best.published) > LONGEST_SILENCE[level] and likeness < UNMISTAKABLE:
        return False
    is_small = state.groups[decision.groups[level, at]].indexed < ESTABLISHED
    if is_small and decision.features[level, at].only_country > ONLY_COUNTRY:
        return False
    return not share_template(state, entry, best)


@compiled_inner
def _are_one(
    state: State, model: Array, entry: Record, decision: Record, level: int, rival: int
) -> bool:
    """Whether the chosen candidate and its rival should merge."""
    chosen, groups, pair = decision.chosen[level], decision.groups[level], decision.pairs[level]
    is_larger = state.groups[groups[chosen]].indexed >= state.groups[groups[rival]].indexed
    for side, at in enumerate((chosen, rival) if is_larger else (rival, chosen)):
        sample = decision.members[level, at, : decision.sizes[level, at]]
        set_group_mean(state, state.scalars.means[side], level, groups[at], sample)
        pair.sizes[side], pair.sampled[side] = state.groups[groups[at]].indexed, len(sample)
        for n, slot in enumerate(sample):
            state.scalars.samples[side, n] = slot
    describe_parts(state, entry, pair)
    features = pair.features
    features.chosen_odds = min(decision.odds[level, chosen], 6.0)
    features.rival_odds = min(decision.odds[level, rival], 6.0)
    # An article that is like two unrelated groups, as a round-up is, does not make them one.
    if features.terms_cosine < LEAST_CENTRE:
        return False
    moving = min(state.groups[groups[chosen]].held, state.groups[groups[rival]].held)
    needed = MERGE_ODDS[level] + reluctance(state, moving)
    return bool(log_odds(state.scalars, model[MERGE + level], features) > needed)


@compiled_inner
def must_stay_apart(one: Record, other: Record, level: int) -> bool:
    # A big story fills the news of every standing thread near it, such as a central bank's after
    # an earthquake. Those began as something else, though their latest reports no longer show it.
    older, newer = (
        (one.reports, other.reports) if one.id < other.id else (other.reports, one.reports)
    )
    if level == THREAD and older >= ESTABLISHED and newer > OUTGROWN * older:
        return True
    return bool(one.pinned or other.pinned or (one.family and one.family == other.family))


@compiled_inner
def _describe(state: State, entry: Record, decision: Record, level: int) -> None:
    is_counted = False
    for at in range(decision.count[level]):
        same = _same_thread(state, decision, at) if level == EVENT else NONE
        if same != NONE:
            decision.features[EVENT, at] = decision.features[THREAD, same]
            continue
        if not is_counted:
            count_uses(state, entry, decision, level)
            is_counted = True
        describe_candidate(state, entry, decision, level, at)
    compare_candidates(decision, level)


@compiled_inner
def _choose(
    state: State, model: Array, arrival: Record, entry: Record, decision: Record, level: int
) -> None:
    odds, groups, chosen, rival = decision.odds[level], decision.groups[level], NONE, NONE
    for at in range(decision.count[level]):
        hinted = False
        for slot in decision.members[level, at, : decision.sizes[level, at]]:
            hinted |= is_hinted(entry, arrival, state.entries[slot])
        odds[at] = log_odds(state.scalars, model[JOIN + level], decision.features[level, at])
        odds[at] += HINT * hinted - STRAY_COST[level] / max(state.groups[groups[at]].indexed, 1)
        if odds[at] < WORTH_A_LOOK or not _is_plausible(state, entry, decision, level, at):
            continue
        if chosen == NONE or odds[at] > odds[chosen]:
            chosen, rival = at, chosen
        elif rival == NONE or odds[at] > odds[rival]:
            rival = at
    if chosen == NONE or odds[chosen] <= JOIN_ODDS[level]:
        return
    decision.chosen[level], decision.group[level] = chosen, groups[chosen]
    if rival == NONE or entry.routine or entry.form & DIGEST:
        return
    if must_stay_apart(state.groups[groups[chosen]], state.groups[groups[rival]], level):
        return
    if _are_one(state, model, entry, decision, level, rival):
        decision.absorbs[level] = groups[rival]


@compiled_inner
def assign(state: State, model: Array, arrival: Record, slot: int, decision: Record) -> None:
    entry = state.entries[slot]
    decision.original = find_original(state, entry)
    if decision.original != NONE:
        for level in range(THREAD + 1):
            decision.group[level] = state.entries[decision.original].group[level]
        entry.routine = state.entries[decision.original].routine
        return
    # The thread comes first, and the event is one of its own.
    for level in range(THREAD, EVENT - 1, -1):
        find_candidates(state, entry, decision, level)
        _describe(state, entry, decision, level)
        _choose(state, model, arrival, entry, decision, level)

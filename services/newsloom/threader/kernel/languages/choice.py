"""The choice of thread by signatures, which amends the choice by terms."""

import math

from newsloom.domain.jit import compiled_inner
from newsloom.domain.signature import ENGLISH
from newsloom.threader.kernel.decide.assign import (
    HINT,
    LONGEST_SILENCE,
    WORTH_A_LOOK,
    is_hinted,
    must_stay_apart,
)
from newsloom.threader.kernel.decide.moves import reluctance
from newsloom.threader.kernel.languages.features import describe_thread, describe_threads
from newsloom.threader.kernel.languages.likeness import tally_of
from newsloom.threader.kernel.languages.model import JOIN, MERGE, SAMPLE
from newsloom.threader.kernel.score.model import log_odds
from newsloom.threader.kernel.score.similarity import gap
from newsloom.threader.kernel.score.templates import share_template
from newsloom.threader.kernel.state.layout import CANDIDATES, EVENT, NONE, THREAD, Record, State
from newsloom.threader.kernel.state.signatures import language_of

BEST_MEMBERS, LONGEST_WALK = 6, 4 * SAMPLE
SURE = 6.0  # log odds, beyond which a feature tells no more
# Until its mean is known, all of one language looks alike. So joining it needs more log odds, of
# which half remain at YOUNG reports.
YOUNG_CAUTION, YOUNG = 2.0, 15
CROWD = 8  # neighbours in other threads, which show how alike articles are by chance


@compiled_inner
def _offer(state: State, choice: Record, slot: int, most: int) -> None:
    """Make the report's thread a candidate, and the report one of its sample, if there is room."""
    thread, at = state.entries[slot].group[THREAD], 0
    while at < choice.count and choice.threads[at] != thread:
        at += 1
    if at == choice.count < CANDIDATES:
        choice.threads[at], choice.sizes[at] = thread, 0
        choice.count += 1
    if at < choice.count and choice.sizes[at] < most and state.entries[slot].indexed:
        for member in choice.members[at, : choice.sizes[at]]:
            if member == slot:
                return
        choice.members[at, choice.sizes[at]] = slot
        choice.sizes[at] += 1


@compiled_inner
def _find_threads(state: State, decision: Record, choice: Record) -> None:
    """The threads chosen by terms come first, then those of the nearest neighbours."""
    for thread in (decision.group[THREAD], decision.absorbs[THREAD]):
        for at in range(decision.count[THREAD]):
            if decision.groups[THREAD, at] == thread:
                _offer(state, choice, decision.members[THREAD, at, 0], 1)
    for n in range(state.languages.scalars.neighbours):
        _offer(state, choice, state.languages.neighbours[n].slot, BEST_MEMBERS)
    for at in range(choice.count):
        slot, left = state.groups[choice.threads[at]].newest, LONGEST_WALK
        while slot != NONE and left and choice.sizes[at] < SAMPLE:
            _offer(state, choice, slot, SAMPLE)
            slot, left = state.entries[slot].older[THREAD], left - 1


@compiled_inner
def _describe(state: State, slot: int, decision: Record, choice: Record, at: int) -> None:
    features, thread = choice.features[at], choice.threads[at]
    describe_thread(state, slot, thread, choice.members[at, : choice.sizes[at]], features)
    features.odds_by_terms = -SURE
    features.chosen_by_terms = thread == decision.group[THREAD]
    for other in range(decision.count[THREAD]):
        if decision.groups[THREAD, other] == thread:
            features.odds_by_terms = max(-SURE, min(decision.odds[THREAD, other], SURE))
    votes, all_votes, others = 0.0, 0.01, 0
    for neighbour in state.languages.neighbours[: state.languages.scalars.neighbours]:
        all_votes += neighbour.score**4
        if state.entries[neighbour.slot].group[THREAD] == thread:
            votes += neighbour.score**4
        elif others < CROWD:
            features.crowd += neighbour.score / CROWD
            others += 1
    features.votes = votes / all_votes


@compiled_inner
def _judge(state: State, arrival: Record, slot: int, choice: Record, at: int) -> float:
    entry, features = state.entries[slot], choice.features[at]
    centre = best = sound = 0.0
    for other in range(choice.count):
        if other != at:
            rival = choice.features[other]
            centre, best = max(centre, rival.centre), max(best, rival.recent)
            sound = max(sound, rival.mean_sound)
    features.centre_lead, features.best_lead = features.centre - centre, features.recent - best
    features.sound_lead = features.mean_sound - sound
    nearest, is_too_old = choice.members[at, 0], features.gap > gap(LONGEST_SILENCE[THREAD])
    is_own = language_of(state, nearest) == language_of(state, slot)
    if not features.chosen_by_terms and (
        is_too_old or (is_own and share_template(state, entry, state.entries[nearest]))
    ):
        return -math.inf
    hinted = False
    for member in choice.members[at, : choice.sizes[at]]:
        hinted |= is_hinted(entry, arrival, state.entries[member])
    young = YOUNG_CAUTION * features.own_share / (1 + (tally_of(state, slot).reports / YOUNG) ** 2)
    odds = log_odds(state.scalars, state.languages.networks[JOIN], features)
    return float(odds + HINT * hinted - young)


@compiled_inner
def _are_one(state: State, decision: Record, choice: Record, rival: int) -> bool:
    chosen, features = choice.chosen, choice.merge_features
    one, other = state.groups[choice.threads[chosen]], state.groups[choice.threads[rival]]
    if must_stay_apart(one, other, THREAD):
        return False
    choice.rival = rival
    larger, smaller = (chosen + 0, rival) if one.indexed >= other.indexed else (rival, chosen + 0)
    members, sizes = choice.members, choice.sizes
    describe_threads(
        state, members[larger, : sizes[larger]], members[smaller, : sizes[smaller]], features
    )
    features.chosen_odds = max(-SURE, min(choice.odds[chosen], SURE))
    features.rival_odds = min(choice.odds[rival], SURE)
    features.merged_by_terms = decision.absorbs[THREAD] != NONE and max(chosen, rival) == 1
    odds = log_odds(state.scalars, state.languages.networks[MERGE], features)
    return bool(odds > reluctance(state, min(one.held, other.held)))


@compiled_inner
def _best(choice: Record, floor: float) -> int:
    """Of those not yet chosen."""
    best = NONE
    for at in range(choice.count):
        if at != choice.chosen and choice.odds[at] > floor:
            best, floor = at, choice.odds[at]
    return best


@compiled_inner
def _keep_events_within(state: State, decision: Record) -> None:
    for events in (decision.group, decision.absorbs):
        if events[EVENT] != NONE:
            thread = state.entries[state.groups[events[EVENT]].newest].group[THREAD]
            if thread not in (decision.group[THREAD], decision.absorbs[THREAD]):
                events[EVENT] = NONE
    if decision.group[EVENT] == NONE:
        decision.absorbs[EVENT] = NONE


@compiled_inner
def choose_by_signature(state: State, arrival: Record, slot: int, decision: Record) -> None:
    """A choice by terms within a language stands, if it is sure or in English. It may merge."""
    choice, by_terms = state.languages.choices[0], decision.chosen[THREAD]
    choice.count, choice.chosen, choice.rival = 0, NONE, NONE
    own = language_of(state, slot)
    stays = by_terms != NONE and language_of(state, decision.members[THREAD, by_terms, 0]) == own
    sure = state.languages.scalars.sure_by_terms
    stays = stays and (own == ENGLISH or decision.odds[THREAD, by_terms] > sure)
    has_merged = own == ENGLISH and decision.absorbs[THREAD] != NONE
    if stays and (has_merged or not state.languages.scalars.neighbours):
        return
    _find_threads(state, decision, choice)
    for at in range(choice.count):
        _describe(state, slot, decision, choice, at)
    for at in range(choice.count):
        choice.odds[at] = _judge(state, arrival, slot, choice, at)
    choice.chosen = 0 if stays else _best(choice, 0.0)
    rival = NONE if choice.chosen == NONE else _best(choice, WORTH_A_LOOK)
    merges = rival != NONE and _are_one(state, decision, choice, rival)
    decision.group[THREAD] = NONE if choice.chosen == NONE else choice.threads[choice.chosen]
    decision.absorbs[THREAD] = choice.threads[rival] if merges else NONE
    _keep_events_within(state, decision)

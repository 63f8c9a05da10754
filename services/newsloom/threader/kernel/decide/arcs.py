"""The rules that turn similarities into arcs. Each fills `links` with the arcs' other ends."""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.times import DAY_MS
from newsloom.threader.kernel.score.similarity import compare
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, Record, State

# A further parent must be nearly as close as the first, and report something else.
NEARLY = 0.8
FURTHER_PARENT = 0.3  # its least cosine


@compiled_inner
def _link(state: State, slot: int, similarity: float) -> None:
    state.links[state.scalars.links].slot = slot
    state.links[state.scalars.links].score = similarity
    state.scalars.links += 1


@compiled_inner
def link_hits(state: State, decision: Record) -> None:
    """The paper's rule: every hit, except that an editor's threads are never joined to others."""
    for n in range(state.scalars.hits):
        slot = state.hits[n].slot
        thread = state.entries[slot].group[THREAD]
        if n == 0:
            decision.group[THREAD] = thread
        home = decision.group[THREAD]
        if thread == home or not (state.groups[thread].pinned or state.groups[home].pinned):
            _link(state, slot, state.hits[n].score)


@compiled_inner
def _closest(state: State, entry: Record, thread: int, later: bool) -> int:
    """The thread's best hit, earlier or later than the article, in an event not yet linked."""
    best, best_fit = NONE, 0.0
    for n in range(state.scalars.hits):
        slot = state.hits[n].slot
        other = state.entries[slot]
        wanted = other.group[THREAD] == thread and (other.published > entry.published) == later
        for link in range(state.scalars.links):
            wanted &= (
                later or state.entries[state.links[link].slot].group[EVENT] != other.group[EVENT]
            )
        if not wanted:
            continue
        days = abs(entry.published - other.published) / DAY_MS
        fit = compare(state, entry, slot).cosine * (0.6 + 0.4 / (1 + days / 3))
        # One late parent is enough for any article.
        fit *= 0.01 if later and other.has_late_parent else 1.0
        if fit > best_fit:
            best, best_fit = int(slot), fit
    return best


@compiled_inner
def link_closest(state: State, slot: int, decision: Record) -> None:
    """The default rule: the closest earlier report, and that of each strand drawn together."""
    scalars, entry, home = state.scalars, state.entries[slot], decision.group[THREAD]
    if decision.original != NONE:
        original = decision.original
        _link(state, original, state.pairs[original].cosine)
        return
    if home == NONE:
        return
    child = _closest(state, entry, home, True)
    for thread in (home, decision.absorbs[THREAD]):
        parent = _closest(state, entry, thread, False)
        if parent != NONE and scalars.links < scalars.parents:
            _link(state, parent, state.pairs[parent].cosine)
        elif thread != home:
            child = _closest(state, entry, thread, True) if thread != NONE else child
    while 0 < scalars.links < min(scalars.parents, len(state.hits)):
        parent = _closest(state, entry, home, False)
        if parent == NONE or state.pairs[parent].cosine < max(
            FURTHER_PARENT, NEARLY * state.links[0].score
        ):
            break
        _link(state, parent, state.pairs[parent].cosine)
    # A late article leads on to the report that follows it best.
    if child != NONE and (
        scalars.links == 0
        or (
            not state.entries[child].has_late_parent
            and state.pairs[child].cosine >= NEARLY * state.links[0].score
        )
    ):
        _link(state, child, state.pairs[child].cosine)

"""A thread's running figures: its size and how fast it is breaking."""

from newsloom.domain.breaking import HALF_LIFE_MS
from newsloom.domain.jit import compiled_inner
from newsloom.domain.times import HOUR_MS
from newsloom.threader.kernel.state.layout import NONE, THREAD, Record, State

# `burst` counts reports over the last hour or so, and `baseline` over the last day or so.
BASELINE_HALF_LIFE = 24 * HOUR_MS
SOURCES_RECALLED = 32


@compiled_inner
def _decay_to(thread: Record, time: int) -> None:
    if time > thread.latest:
        thread.burst *= 0.5 ** ((time - thread.latest) / HALF_LIFE_MS)
        thread.baseline *= 0.5 ** ((time - thread.latest) / BASELINE_HALF_LIFE)
        thread.latest = time


@compiled_inner
def _update_breaking(thread: Record) -> None:
    """Breaking is the burst beyond what the thread's usual pace would give."""
    usual = (thread.baseline - thread.burst) * HALF_LIFE_MS / BASELINE_HALF_LIFE
    thread.breaking = max(0.0, thread.burst - 0.9) / (1 + max(0.0, usual))


@compiled_inner
def _is_new_source(state: State, entry: Record) -> bool:
    other, others = entry.older[THREAD], 0
    while other != NONE and others < SOURCES_RECALLED:
        if state.entries[other].source == entry.source:
            return False
        other, others = state.entries[other].older[THREAD], others + 1
    return others > 0


@compiled_inner
def count_report(state: State, slot: int) -> None:
    entry = state.entries[slot]
    thread = state.groups[entry.group[THREAD]]
    if thread.reports == 0:
        thread.latest = entry.published
    thread.reports += 1
    _decay_to(thread, entry.published)
    if not entry.routine:
        news, late = 2.0 if _is_new_source(state, entry) else 1.0, thread.latest - entry.published
        thread.burst += news * 0.5 ** (late / HALF_LIFE_MS)
        thread.baseline += news * 0.5 ** (late / BASELINE_HALF_LIFE)
    _update_breaking(thread)


@compiled_inner
def merge_stats(survivor: Record, absorbed: Record) -> None:
    _decay_to(survivor, absorbed.latest)
    _decay_to(absorbed, survivor.latest)
    survivor.reports += absorbed.reports
    survivor.family = survivor.family or absorbed.family
    survivor.next_review = 0
    survivor.burst += absorbed.burst
    survivor.baseline += absorbed.baseline
    _update_breaking(survivor)


@compiled_inner
def split_stats(origin: Record, started: Record) -> None:
    """Take from a thread what has been counted for the one split from it."""
    age = origin.latest - started.latest
    origin.reports -= started.reports
    origin.burst = max(0.0, origin.burst - started.burst * 0.5 ** (age / HALF_LIFE_MS))
    baseline = origin.baseline - started.baseline * 0.5 ** (age / BASELINE_HALF_LIFE)
    origin.baseline = max(origin.burst, baseline)
    origin.family = started.family = origin.family or origin.id
    _update_breaking(origin)

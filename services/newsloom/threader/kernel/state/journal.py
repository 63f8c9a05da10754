"""What the engine decided, as rows: the form from which updates and file results are made.

Each kind of row has its own record type and array. Every row starts with the sequence number of
its update. Articles are named by `added_sequence`, with 0 for none, and threads and events by id.
"""

from typing import NamedTuple

import numpy as np

from newsloom.domain.jit import by_address, compiled_inner
from newsloom.threader.kernel.state.layout import (
    EVENT,
    GROUP,
    THREAD,
    Array,
    Record,
    State,
    record_type,
)

PLACEMENT = record_type(("i8", "sequence article thread event copy_of"), ("?", "routine"))
ARC = record_type(("i8", "sequence parent child"), ("f8", "similarity"))
MERGE = record_type(("i8", "sequence level absorbed survivor"))
SPLIT = record_type(("i8", "sequence origin started"))
RETIREMENT = record_type(("i8", "sequence article"))
ANCHORING = record_type(("i8", "sequence article"))
SUPERSESSION = record_type(("i8", "sequence earlier later"))
THREAD_STATS = record_type(("i8", "sequence"), (GROUP, "thread"))

PAGE_ROWS = 4096  # of any one kind, at which the kernel hands the journal over


class Page(NamedTuple):
    """The rows of some whole updates, each kind in the order of writing."""

    placements: Array
    arcs: Array
    merges: Array
    splits: Array
    retirements: Array
    anchorings: Array
    supersessions: Array
    thread_stats: Array


@by_address
class Journal(NamedTuple):
    page: Page
    used: Record  # rows written so far, with a field for each array of the page
    counts: Array  # the same memory as `used`


def new_journal(slots: int) -> Journal:
    """Past PAGE_ROWS, each array has room for the most that one more update can write."""
    page = Page(
        placements=np.zeros(PAGE_ROWS + 4 * slots, PLACEMENT),
        arcs=np.zeros(PAGE_ROWS + slots, ARC),
        merges=np.zeros(PAGE_ROWS + slots, MERGE),
        splits=np.zeros(PAGE_ROWS, SPLIT),
        retirements=np.zeros(PAGE_ROWS + slots, RETIREMENT),
        anchorings=np.zeros(PAGE_ROWS, ANCHORING),
        supersessions=np.zeros(PAGE_ROWS, SUPERSESSION),
        thread_stats=np.zeros(PAGE_ROWS + 1, THREAD_STATS),
    )
    counts = np.zeros(len(page), np.int64)
    return Journal(page, counts.view([(name, "i8") for name in page._fields])[0], counts)


def take_page(journal: Journal) -> Page:
    """A copy of the rows written, which leaves the journal empty."""
    used = journal.counts
    page = Page(*(rows[:n].copy() for rows, n in zip(journal.page, used.tolist(), strict=True)))
    used[:] = 0
    return page


def joined(pages: list[Page]) -> Page:
    empty = take_page(new_journal(0))
    return Page._make(map(np.concatenate, zip(empty, *pages, strict=True)))


@compiled_inner
def is_full(journal: Journal) -> bool:
    most = 0
    for rows in journal.counts:
        most = max(most, rows)
    return most >= PAGE_ROWS


@compiled_inner
def record_placement(state: State, journal: Journal, slot: int) -> None:
    entry, row = state.entries[slot], journal.page.placements[journal.used.placements]
    journal.used.placements += 1
    row.sequence, row.article = state.scalars.sequence, entry.added_sequence
    row.thread = state.groups[entry.group[THREAD]].id
    row.event = state.groups[entry.group[EVENT]].id
    row.copy_of, row.routine = entry.copy_of, entry.routine


@compiled_inner
def record_arc(
    state: State, journal: Journal, parent: Record, child: Record, similarity: float
) -> None:
    row = journal.page.arcs[journal.used.arcs]
    journal.used.arcs += 1
    row.sequence, row.similarity = state.scalars.sequence, similarity
    row.parent, row.child = parent.added_sequence, child.added_sequence


@compiled_inner
def record_merge(state: State, journal: Journal, level: int, absorbed: int, survivor: int) -> None:
    row = journal.page.merges[journal.used.merges]
    journal.used.merges += 1
    row.sequence, row.level = state.scalars.sequence, level
    row.absorbed, row.survivor = state.groups[absorbed].id, state.groups[survivor].id


@compiled_inner
def record_split(state: State, journal: Journal, origin: int, started: int) -> None:
    row = journal.page.splits[journal.used.splits]
    journal.used.splits += 1
    row.sequence = state.scalars.sequence
    row.origin, row.started = state.groups[origin].id, state.groups[started].id


@compiled_inner
def record_retirement(state: State, journal: Journal, slot: int) -> None:
    row = journal.page.retirements[journal.used.retirements]
    journal.used.retirements += 1
    row.sequence, row.article = state.scalars.sequence, state.entries[slot].added_sequence


@compiled_inner
def record_anchoring(state: State, journal: Journal, slot: int) -> None:
    row = journal.page.anchorings[journal.used.anchorings]
    journal.used.anchorings += 1
    row.sequence, row.article = state.scalars.sequence, state.entries[slot].added_sequence


@compiled_inner
def record_supersession(state: State, journal: Journal, earlier: Record, later: Record) -> None:
    row = journal.page.supersessions[journal.used.supersessions]
    journal.used.supersessions += 1
    row.sequence = state.scalars.sequence
    row.earlier, row.later = earlier.added_sequence, later.added_sequence


@compiled_inner
def record_thread_stats(state: State, journal: Journal, thread: int) -> None:
    row = journal.page.thread_stats[journal.used.thread_stats]
    journal.used.thread_stats += 1
    row.sequence, row.thread = state.scalars.sequence, state.groups[thread]

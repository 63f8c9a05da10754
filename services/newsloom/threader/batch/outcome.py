"""Folding what a run has decided into the result for a whole input."""

from array import array

import numpy as np

from newsloom.domain.threaded_batch import ARC, Threading
from newsloom.threader.batch.journal import BatchJournal
from newsloom.threader.batch.repair import repaired
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, Array


class Outcome:
    """All that a run has decided. It outlasts the engine, whose memory can be freed first."""

    def __init__(self) -> None:
        self.journal = BatchJournal()
        self.published = array("q", [0])  # by number
        self.revisions: dict[int, int] = {}  # an article to its latest input
        self.withdrawals: dict[int, int] = {}  # an article to the input that withdrew it
        self.unlisted = array("i", [0])  # inputs that are not articles of the result

    def threading(self) -> Threading:
        history, published = self.journal.history(), np.frombuffer(self.published, np.int64)
        placed, superseded, size = history.placements, history.supersessions, len(published)
        listed = np.ones(size, bool)
        listed[self.unlisted] = listed[list(self.withdrawals)] = False
        numbers = np.flatnonzero(listed)
        row_of = np.where(listed, np.cumsum(listed) - 1, NONE)
        place = _latest(placed["article"], size)[numbers] - 1
        arcs, copy_of = history.arcs, placed["copy_of"][place]
        if self.withdrawals or len(history.splits):
            arcs, originals = repaired(history, self.withdrawals, published)
            copy_of = originals[numbers]
        # A copy that had left the window still goes where its original was moved.
        home = np.where(copy_of > 0, place[row_of[copy_of]], place)
        thread = _survivors(history.merges, THREAD, placed["thread"][home])
        arcs = arcs[thread[row_of[arcs["parent"]]] == thread[row_of[arcs["child"]]]]
        rows = np.zeros(len(arcs), ARC)
        rows["parent"], rows["child"] = row_of[arcs["parent"]], row_of[arcs["child"]]
        rows["similarity"] = arcs["similarity"]
        titled_by = row_of[_last_values(history.titles, "id", "title", size)[thread]]
        untitled = np.flatnonzero(titled_by < 0)  # these go by their thread's first article
        _, firsts, places = np.unique(thread[untitled], return_index=True, return_inverse=True)
        titled_by[untitled] = untitled[firsts][places]
        inputs = np.arange(-1, size - 1)
        inputs[list(self.revisions)] = np.array(list(self.revisions.values()), np.int64) - 1
        return Threading(
            inputs=inputs[numbers],
            published_ms=published[numbers],
            thread=thread,
            event=_survivors(history.merges, EVENT, placed["event"][home]),
            copy_of=row_of[copy_of],
            superseded_by=row_of[_last_values(superseded, "earlier", "later", size)[numbers]],
            titled_by=titled_by,
            routine=placed["routine"][place],
            arcs=rows[np.lexsort((-rows["similarity"], rows["child"]))],
        )


def _latest(keys: Array, size: int) -> Array:
    """For each key, its last place among `keys`, counted from 1; or 0."""
    last = np.zeros(size, np.int32)
    np.maximum.at(last, keys, np.arange(1, len(keys) + 1, dtype=np.int32))
    return last


def _last_values(rows: Array, key: str, value: str, size: int) -> Array:
    """For each key, the value that came with it last, or 0."""
    return np.append(np.int32(0), rows[value])[_latest(rows[key], size)]


def _survivors(merges: Array, level: int, groups: Array) -> Array:
    survivor: dict[int, int] = {}
    merges = merges[merges["level"] == level]
    for absorbed, into in reversed(merges[["absorbed", "survivor"]].tolist()):
        survivor[absorbed] = survivor.get(into, into)
    survivors = groups.astype(np.int64)
    rows = np.flatnonzero(np.isin(groups, merges["absorbed"]))
    survivors[rows] = [survivor[group] for group in groups[rows].tolist()]
    return survivors

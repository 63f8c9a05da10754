"""A whole input's threading, whose articles are read from their spool a part at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.app.outputs.view import View
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.ranges import ranges
from newsloom.domain.threaded_batch import ThreadedBatch, Threading
from newsloom.runtime.spooling.articles import AnalyzedSpool
from newsloom.runtime.spooling.spool import Rows, stretches
from newsloom.threader.profile import Profile

# As `map`, perhaps on several cores.
Spread = Callable[[Callable[[Any], bytes], Sequence[Any]], Iterable[bytes]]

PART_BYTES = 1 << 21  # of articles


class ThreadList(NamedTuple):
    """Threads in order of their first article, and each one's rows in order of publication."""

    ids: Rows
    sizes: Rows
    reports: Rows
    is_routine: NDArray[np.bool_]
    starts: Rows  # in `members`
    members: Rows

    def by_prominence(self) -> Rows:
        """Their places: news before routine, then the most reports first."""
        return np.lexsort((-self.reports, self.is_routine))

    def rows_of(self, places: Rows) -> Rows:
        return self.members[ranges(self.starts[places], self.sizes[places])]


class Result:
    def __init__(self, threading: Threading, spool: AnalyzedSpool, profile: Profile) -> None:
        self.threading, self.spool, self._profile = threading, spool, profile
        self._by_parent = np.argsort(threading.arcs["parent"])
        self._parents = threading.arcs["parent"][self._by_parent]
        self._children = threading.arcs["child"].copy()

    def __len__(self) -> int:
        return len(self.threading.inputs)

    def whole(self) -> ThreadedBatch:
        return self.threading.with_articles(self.spool.take)

    def read(self, rows: Rows) -> AnalyzedBatch:
        """A revised article has its own time here, and not its first version's."""
        return self.spool.take(self.threading.inputs[rows])

    @cached_property
    def threads(self) -> ThreadList:
        threading = self.threading
        by_time = np.argsort(threading.published_ms, kind="stable")
        by_thread = np.argsort(threading.thread[by_time], kind="stable")
        members = by_time[by_thread]
        starts = np.flatnonzero(np.diff(threading.thread[members], prepend=-1))
        order, sizes = np.argsort(by_thread[starts]), np.diff(starts, append=len(self))
        reports, routine = (
            np.add.reduceat(marks[members], starts, dtype=np.int64)
            for marks in (threading.copy_of < 0, threading.routine)
        )
        columns = threading.thread[members[starts]], sizes, reports, 2 * routine > sizes, starts
        return ThreadList._make((*(column[order] for column in columns), members))

    def parts(self, rows: Rows | None = None) -> list[Rows]:
        """These rows, or all, in parts that are small enough to hold."""
        rows = np.arange(len(self)) if rows is None else rows
        return [rows[some] for some in stretches(self._sizes(rows), PART_BYTES)]

    def thread_parts(self, places: Rows) -> list[Rows]:
        """The same for the rows of these of `threads`, with no thread in two parts."""
        rows, counts = self.threads.rows_of(places), self.threads.sizes[places]
        bounds = np.append(0, np.cumsum(counts))
        sizes = np.add.reduceat(self._sizes(rows), bounds[:-1])
        return [
            rows[bounds[some.start] : bounds[some.stop]] for some in stretches(sizes, PART_BYTES)
        ]

    def view(self, rows: Rows, titled: bool = True) -> View:
        """Also reads the articles that they link to and, if `titled`, their threads' titles."""
        whole, leaving = self.threading, self._by_parent[_equal_to(self._parents, rows)]
        arcs = whole.arcs[_union(_equal_to(self._children, rows), leaving)]
        others = [arcs["parent"], arcs["child"], whole.copy_of[rows], whole.superseded_by[rows]]
        others += [whole.titled_by[rows]] * titled
        held = _union(rows, *others)

        def local(named: Rows) -> Rows:
            return np.where(named < 0, -1, np.searchsorted(held, named))

        arcs["parent"], arcs["child"] = local(arcs["parent"]), local(arcs["child"])
        part = Threading(
            inputs=whole.inputs[held],
            published_ms=whole.published_ms[held],
            thread=whole.thread[held],
            event=whole.event[held],
            copy_of=local(whole.copy_of[held]),
            superseded_by=local(whole.superseded_by[held]),
            titled_by=local(whole.titled_by[held]),
            routine=whole.routine[held],
            arcs=arcs,
        )
        return View(part.with_articles(self.spool.take), local(rows), self._profile)

    def _sizes(self, rows: Rows) -> Rows:
        return self.spool.articles.sizes(self.threading.inputs[rows])


def _union(*lists: Rows) -> Rows:
    """In order, and without -1."""
    rows = np.sort(np.concatenate(lists))
    distinct: Rows = rows[np.diff(rows, prepend=-1) > 0]
    return distinct


def _equal_to(ordered: Rows, values: Rows) -> Rows:
    """Every place where one of the values stands."""
    first = np.searchsorted(ordered, values)
    return ranges(first, np.searchsorted(ordered, values, "right") - first)

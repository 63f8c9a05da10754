"""Where a thread's id leads, through merges and splits."""

import heapq
import math
from collections.abc import Callable

import apsw

Run = Callable[..., apsw.Cursor]


def survivor_of(run: Run, thread: int, as_of: float = math.inf) -> int:
    sql = (
        "SELECT result FROM lineage WHERE origin = ? AND sequence <= ? AND merged"
        " ORDER BY sequence LIMIT 1"
    )
    passed = {thread}
    while (result := run(sql, thread, as_of).get) is not None and result not in passed:
        passed.add(thread := result)
    return thread


def descendants(run: Run, thread: int) -> dict[int, int]:
    """The thread and each one that took articles from it, with the update from which it counts."""
    since: dict[int, int] = {}
    waiting = [(0, thread)]
    while waiting:
        sequence, origin = heapq.heappop(waiting)
        if origin not in since:
            since[origin] = sequence
            sql = "SELECT sequence, result FROM lineage WHERE origin = ? AND sequence >= ?"
            for step in run(sql, origin, sequence):
                heapq.heappush(waiting, step)
    return since

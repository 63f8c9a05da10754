"""Where a thread's id leads, through merges and splits. A revival leads it to itself."""

import heapq
import math
from collections.abc import Callable

import apsw

Run = Callable[..., apsw.Cursor]

_STEPS = """SELECT sequence, result FROM lineage
WHERE origin = ? AND sequence >= ? AND (NOT merged OR sequence > ?)"""


def survivor_of(run: Run, thread: int, as_of: float = math.inf) -> int:
    sql = (
        "SELECT result FROM lineage WHERE origin = ? AND sequence <= ? AND merged"
        " ORDER BY sequence DESC LIMIT 1"
    )
    passed = {thread}
    while (result := run(sql, thread, as_of).get) is not None and result not in passed:
        passed.add(thread := result)
    return thread


def descendants(run: Run, thread: int, undone_too: bool = False, start: int = 0) -> dict[int, int]:
    """The thread and each one that took articles from it, with the update from which it counts."""
    since: dict[int, int] = {}
    waiting = [(start, thread)]
    while waiting:
        sequence, origin = heapq.heappop(waiting)
        if origin not in since:
            since[origin] = sequence
            revived = 0 if undone_too else last_revival(run, origin)
            for step in run(_STEPS, origin, sequence, revived):
                heapq.heappush(waiting, step)
    return since


def last_revival(run: Run, thread: int) -> int:
    """The update's sequence number, or 0."""
    sql = "SELECT max(sequence) FROM lineage WHERE origin = ? AND result = origin"
    return int(run(sql, thread).get or 0)

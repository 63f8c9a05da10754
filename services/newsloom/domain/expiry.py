"""When articles are too old to keep. The archive and the lattice's index go by the same rule."""

from collections.abc import Iterable

from newsloom.domain.times import DAY_MS

WITNESSES = 10  # this many articles must agree before a leap in time is believed


def horizon(clock_ms: int, newest_ms: Iterable[int], retention_ms: float) -> float:
    """What was published before it has expired. `newest_ms` has the witnesses, latest first.

    Each moves the present by a day at most, so one wrong date cannot expire an archive.
    """
    step = min(DAY_MS, retention_ms / 2)
    believed = (published + later * step for later, published in enumerate(newest_ms))
    return min((clock_ms, *believed)) - retention_ms

"""Ending the process when a SQLite file is damaged or cannot be written, whoever notices.

The thread that meets the error may be answering a call or polling a feed, and would carry on.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import apsw

from newsloom.domain.errors import UserError

_DAMAGED = (apsw.SQLITE_CORRUPT, apsw.SQLITE_NOTADB)
_FATAL = (*_DAMAGED, apsw.SQLITE_FULL, apsw.SQLITE_IOERR)
_listeners: list[Callable[[int, str], None]] = []


def report(code: int, cause: str) -> None:
    """Takes any of SQLite's result codes, and heeds only those that trying again cannot mend."""
    if (primary := code & 0xFF) in _FATAL:
        for listener in _listeners:
            listener(primary, cause)


@contextmanager
def stopping_on_disk_fault(stop: threading.Event, remedy: str) -> Iterator[None]:
    """Sets `stop` at the first fault, and raises it on leaving. `remedy` is for damage."""
    faults: list[str] = []

    def heed(code: int, cause: str) -> None:
        is_damage = code in _DAMAGED
        faults.append(f"a data file is damaged ({cause}); {remedy}" if is_damage else cause)
        stop.set()

    # SQLite logs every failed read. It logs no failed commit, so `transaction` reports those.
    apsw.config(apsw.SQLITE_CONFIG_LOG, _logged)
    _listeners.append(heed)
    try:
        yield
    except Exception:
        if not faults:
            raise
    finally:
        _listeners.remove(heed)
    if faults:
        raise UserError(faults[0])


def _logged(code: int, message: str) -> None:
    report(code, message.partition("; [")[0])  # what follows is the statement

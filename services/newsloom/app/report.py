"""What a long command tells standard error, and the status that it ends with."""

import sys
import threading
import time
from collections.abc import Callable
from types import TracebackType
from typing import Self

from newsloom.app.exits import SKIPPED, warn
from newsloom.domain.errors import Problem

# Seconds before progress first shows, and between showings.
_ON_TERMINAL = 1.0, 0.1
_IN_LOG = 3.0, 3.0
_CLEAR_LINE = "\r\x1b[K"


class Report:
    """On leaving its `with` block, ends the command with SKIPPED if a record was skipped."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.skipped = 0
        self._clock = clock
        self._on_terminal = sys.stderr.isatty()
        delay, self._interval = _ON_TERMINAL if self._on_terminal else _IN_LOG
        self._due = clock() + delay
        self._line_is_open = False
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.clear()
        if kind is None and self.skipped:
            warn(f"{counted(self.skipped, 'record')} skipped")
            from typer import Exit  # the library never needs it

            raise Exit(SKIPPED)

    def problem(self, problem: Problem) -> None:
        self.skipped += 1
        self.note(str(problem))

    def note(self, text: str) -> None:
        with self._lock:
            self.clear()
            warn(text)

    def progress(self, text: str) -> None:
        """Shown only now and then, and only once the work has proved long."""
        with self._lock:
            if self._clock() < self._due:
                return
            self._due = self._clock() + self._interval
            if self._on_terminal:
                print(_CLEAR_LINE, text, sep="", end="", file=sys.stderr, flush=True)
                self._line_is_open = True
            else:
                warn(text)

    def clear(self) -> None:
        """Takes the progress line off the terminal, to make way for other output."""
        with self._lock:
            if self._line_is_open:
                print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
                self._line_is_open = False


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

"""Waiting for a condition, with more patience on a busy machine."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from newsloom.runtime.cluster import TRANSIENT
from scripts.local.process import Failed

PATIENCE_SECONDS = 120


def overload() -> float:
    """How many times longer than usual a process waits for a core; at least 1."""
    return max(1, os.getloadavg()[0] / (os.cpu_count() or 1))


class Stopwatch:
    """It runs slow while processes wait for a core, so a starved one is not taken for stuck."""

    def __init__(self) -> None:
        self._read_at, self._seconds = time.monotonic(), 0.0

    def seconds(self) -> float:
        before, self._read_at = self._read_at, time.monotonic()
        self._seconds += (self._read_at - before) / overload()
        return self._seconds


def comes_true(
    condition: Callable[[], object], seconds: float = PATIENCE_SECONDS, pause: float = 0.2
) -> bool:
    waited = Stopwatch()
    while True:
        with suppress(*TRANSIENT):
            if condition():
                return True
        if waited.seconds() > seconds:
            return False
        time.sleep(pause)


def until(what: str, condition: Callable[[], object], pause: float = 0.2) -> None:
    if not comes_true(condition, pause=pause):
        raise Failed(f"gave up waiting for {what}, with {overload():.1f} processes to a core")

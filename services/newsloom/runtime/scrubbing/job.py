"""A background job that runs on request, and rests in proportion to what it costs."""

import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing

log = logging.getLogger(__name__)

REST_FACTOR = 25  # times as long as the last run took
LONGEST_REST_SECONDS = 6 * 3600
RETRY_SECONDS = 10

Steps = Generator[float, None, None]  # yields the pause before each further step


class PacedJob:
    """Each request is followed by a whole run that began after it. A failed run is tried again."""

    def __init__(
        self, name: str, steps: Callable[[], Steps], longest_rest: float = LONGEST_REST_SECONDS
    ) -> None:
        self._name, self._steps, self._longest_rest = name, steps, longest_rest
        self._changed = threading.Condition()
        self._requested = self._running = False
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="scrubbing", daemon=True)

    @property
    def owed(self) -> bool:
        with self._changed:
            return self._requested or self._running

    def request(self) -> None:
        with self._changed:
            self._requested = True
            self._changed.notify()
            if self._thread.ident is None and not self._closed:
                self._thread.start()

    def close(self) -> None:
        """Drops what is owed, so request a run at each start."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread.ident is not None:
            self._thread.join()

    def _work(self) -> None:
        while self._take_request():
            began = time.monotonic()
            try:
                self._run()
            except Exception as error:
                log.warning(
                    "cannot clear killed text from %s; trying again",
                    self._name,
                    extra={"cause": repr(error)},
                )
                self.request()
                rest: float = RETRY_SECONDS
            else:
                rest = REST_FACTOR * (time.monotonic() - began)
            self._running = False
            self._pause(min(rest, self._longest_rest))

    def _take_request(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._requested or self._closed)
            self._requested, self._running = False, True
            return not self._closed

    def _run(self) -> None:
        with closing(self._steps()) as steps:
            for seconds in steps:
                if not self._pause(seconds):
                    return

    def _pause(self, seconds: float) -> bool:
        """False once it is time to stop."""
        with self._changed:
            return not self._changed.wait_for(lambda: self._closed, seconds)

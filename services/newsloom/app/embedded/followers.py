"""Applying the threader's entries to the archive and the index, each on a thread of its own."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import dropwhile
from typing import Protocol

from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.runtime import metrics

SERVING = "publisher"  # the follower whose work ends an article's latency


class Follower(Protocol):
    def apply(self, entries: Sequence[LogEntry]) -> None: ...


class Followers:
    """Each takes the batches in order. Once one fails, none takes any more."""

    def __init__(self, followers: Mapping[str, Follower]) -> None:
        self._followers = followers
        self._threads = {stage: ThreadPoolExecutor(1, stage) for stage in followers}
        self._batches: list[list[Future[None]]] = []  # replaced, since `wait` takes no lock
        self.failure: BaseException | None = None

    def start(self, entries: Sequence[LogEntry]) -> None:
        """Not for two threads at once."""
        jobs = [each.submit(self._apply, stage, entries) for stage, each in self._threads.items()]
        self._batches = [*self._unfinished(), jobs]

    def wait(self, most: int = 0) -> int:
        """Until at most so many of the batches started so far are unfinished; gives how many."""
        for jobs in self._batches[::-1][most:]:
            wait(jobs)
        unfinished = len(self._unfinished())
        if self.failure is not None:
            raise self.failure
        return unfinished

    def close(self) -> None:
        for thread in self._threads.values():
            thread.shutdown()

    def _unfinished(self) -> list[list[Future[None]]]:
        return list(dropwhile(lambda jobs: all(job.done() for job in jobs), self._batches))

    def _apply(self, stage: str, entries: Sequence[LogEntry]) -> None:
        if self.failure is None:
            try:
                with metrics.BATCH_SECONDS.labels(stage).time():
                    self._followers[stage].apply(entries)
                if stage == SERVING:
                    _measure_latency(entries)
            except BaseException as error:
                self.failure = self.failure or error


def _measure_latency(entries: Sequence[LogEntry]) -> None:
    now = time.time()
    for article in (entry.article.article for entry in entries if entry.HasField("article")):
        due_ms = max(article.received_ms, article.embargo_until_ms)
        metrics.LATENCY_SECONDS.observe(now - due_ms / 1000)

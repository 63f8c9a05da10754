"""Letting the wire through as faults need it, and seeing that it gets to a threader."""

import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from scripts.chaos.sender import Newsroom, now_ms
from scripts.chaos.waiting import until
from scripts.local.process import Failed
from scripts.local.services import Services

BURST = 5  # batches: enough for some to be under way when the first has been threaded
BURST_SECONDS = 2  # between bursts, while nothing comes of them


class Head(NamedTuple):
    """A partition, as Redis has it."""

    owner: bytes
    offset: bytes
    log_end: bytes


class Traffic:
    """`jobs` are those who send it."""

    def __init__(
        self, seed: int, services: Services, newsroom: Newsroom, jobs: Sequence[Future[None]]
    ) -> None:
        self._rng = random.Random(seed)
        self._services, self._newsroom, self._jobs = services, newsroom, jobs
        self._allowed, self._allowed_at = 0, 0.0
        self.struck_ms: list[int] = []

    def check_running(self) -> None:
        for job in self._jobs:
            if job.done():
                job.result()
        if down := [service for service in self._services if not service.running]:
            raise Failed(f"{down[0].name} stopped by itself; see {down[0].log}")

    def until(self, what: str, condition: Callable[[], object], pause: float = 0.2) -> None:
        until(what, lambda: self.check_running() or condition(), pause)

    def flow_until(self, what: str, condition: Callable[[], object], pause: float = 0.05) -> None:
        def holds() -> object:
            if time.monotonic() - self._allowed_at > BURST_SECONDS:
                self.let_through()
            return condition()

        self.let_through()
        self.until(what, holds, pause)

    def let_through(self, batches: int = BURST) -> None:
        """Until that many are waiting, so that an outage builds no backlog."""
        if (more := self._newsroom.batches_sent + batches - self._allowed) > 0:
            self._newsroom.allowance.release(more)
            self._allowed += more
        self._allowed_at = time.monotonic()

    def heads(self) -> list[Head]:
        cluster = self._services.cluster
        numbers = range(cluster.settings.kafka.partitions)
        with cluster.redis().pipeline() as reads:
            for key in (cluster.key("threader", str(number)) for number in numbers):
                reads.hget(key, "owner").hget(key, "offset").hget(f"{key}:table:log", "end")
            found = [value or b"" for value in reads.execute()]
        return [Head(*found[3 * number : 3 * number + 3]) for number in numbers]

    def await_commit(
        self, seize: Callable[[int, Head], bool] = lambda *_: True, pause: float = 0.02
    ) -> None:
        """`seize` is given a partition that has just moved, as it was before, and may decline."""
        sent = self._newsroom.batches_sent
        self.flow_until("the gatherers", lambda: self._newsroom.batches_sent > sent, 0.02)
        last: list[Head] = []

        def moved() -> bool:
            nonlocal last
            before, last = last, self.heads()
            return any(
                now.owner == was.owner and now.offset != was.offset and seize(number, was)
                for number, (was, now) in enumerate(zip(before, last, strict=False))
            )

        self.flow_until("a threader to commit", moved, pause)

    def in_flow(self) -> None:
        """Returns at some moment of the work on a burst."""
        self.await_commit()
        self.let_through(2)
        time.sleep(self._rng.uniform(0.005, 0.06))

    def strike(self) -> None:
        """Call it just before the damage is done."""
        self.in_flow()
        self.note_strike()

    def note_strike(self) -> None:
        self.struck_ms.append(now_ms())

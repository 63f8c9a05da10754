"""Buffering what Faust fetches, and giving each partition's records to its stage once, in order."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from newsloom.runtime.cluster import TRANSIENT, Cluster
from newsloom.runtime.kafka import offsets
from newsloom.runtime.kafka.consumer import Message, Reader, RecordsLost
from newsloom.runtime.metrics import BATCH_SECONDS
from newsloom.runtime.state.protocol import Conflict

MAX_RECORDS = 1_000
MAX_BYTES = 4 << 20

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.25
RETRY_SECONDS = 1.0
QUIET_SECONDS = 2.0


class Inbox:
    """Records may be dropped here at a rebalance: the stage notices any gap, and fills it."""

    def __init__(self) -> None:
        self.assigned: frozenset[int] | None = None  # None while partitions are being dealt out
        self.generation = 0
        self.ends: dict[int, int] = {}  # as last heard from the broker
        self.done: dict[int, int] = {}  # every record before these has had its durable effect
        self._changed = threading.Condition()
        self._waiting: list[Message] = []
        self._bytes = 0
        self._busy = False

    def offer(self, message: Message, seconds: float = 0) -> bool:
        """False if there was no room in that time."""
        with self._changed:
            if not self._changed.wait_for(self._has_room, seconds):
                return False
            self._waiting.append(message)
            self._bytes += len(message.value or b"")
            self._changed.notify_all()
            return True

    @contextmanager
    def taken(self, seconds: float) -> Iterator[list[Message]]:
        """All that has gathered. A batch is thus small on a quiet wire and large on a busy one."""
        with self._changed:
            generation = self.generation
            self._changed.wait_for(lambda: self._waiting or self.generation != generation, seconds)
            batch = self._empty()
            self._busy = True
        try:
            yield batch
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()

    def revoke(self, seconds: float) -> None:
        """Gives the batch in hand that long to finish."""
        with self._changed:
            self.assigned = None
            self.generation += 1
            self._empty()
            self._changed.wait_for(lambda: not self._busy, seconds)

    def assign(self, partitions: Iterable[int]) -> None:
        with self._changed:
            self.assigned = frozenset(partitions)
            self.generation += 1
            self.ends, self.done = {}, {}
            self._changed.notify_all()

    def lag(self) -> int:
        done = dict(self.done)
        return sum(max(0, end - done.get(number, end)) for number, end in self.ends.items())

    def _has_room(self) -> bool:
        return len(self._waiting) < MAX_RECORDS and self._bytes < MAX_BYTES

    def _empty(self) -> list[Message]:
        batch, self._waiting, self._bytes = self._waiting, [], 0
        self._changed.notify_all()
        return batch


class Stage(Protocol):
    """The work on one partition. After any error it is closed, and opened anew."""

    def resume(self, committed: int) -> int:
        """The offset to go on from, given the consumer group's. Raises Conflict if deposed."""

    def process(self, messages: Sequence[Message]) -> None:
        """Returns once their effect is durable."""

    def close(self) -> None: ...


@dataclass
class _Open:
    stage: Stage
    offset: int = 0
    last_active: float = field(default_factory=time.monotonic)


class Partitions:
    def __init__(
        self, cluster: Cluster, name: str, topic: str, open_stage: Callable[[int], Stage]
    ) -> None:
        self.cluster = cluster
        self.name = name
        self.topic = topic
        self.inbox = Inbox()
        self.ready = False
        self._open_stage = open_stage
        self._open: dict[int, _Open] = {}
        self._generation = -1  # of the assignment that `_open` matches

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                with self.inbox.taken(WAIT_SECONDS) as messages:
                    worked = self._step(messages, stop)
                if not worked:
                    self.ready, self._generation = False, -1
                    stop.wait(RETRY_SECONDS)
        finally:
            self.ready = False
            for number in list(self._open):
                self._close(number)

    def _step(self, messages: list[Message], stop: threading.Event) -> bool:
        generation, assigned = self.inbox.generation, self.inbox.assigned
        if assigned is None:
            return True

        def wanted() -> bool:
            return self.inbox.generation == generation and not stop.is_set()

        number = None
        try:
            if generation != self._generation:
                for lost in set(self._open) - assigned:
                    self._close(lost)
                starts = offsets.committed(self.cluster, self.name)
                ends = offsets.ends(self.cluster, self.topic)
                for number in sorted(assigned):
                    if wanted():
                        self._resume(number, starts.get(number, 0), ends[number])
                self._generation = generation
                log.info("partitions taken up", extra={"partitions": sorted(self._open)})
            for number in sorted(self._open):
                if wanted():
                    self._feed(number, [m for m in messages if m.partition == number], wanted)
        except (*TRANSIENT, Conflict) as error:
            log.warning("trying again", extra={"partition": number, "cause": repr(error)})
            if number is not None:
                self._close(number)
            return False
        self.ready = True
        return True

    def _resume(self, number: int, committed: int, end: int) -> None:
        if number in self._open:
            try:
                self._open[number].stage.resume(committed)
            except Conflict:
                self._close(number)  # another has had it meanwhile, or Redis has lost it
        if number not in self._open:
            self._open[number] = _Open(self._open_stage(number))
        each = self._open[number]
        each.offset = each.stage.resume(max(committed, each.offset))
        if each.offset > end and each.offset > offsets.ends(self.cluster, self.topic)[number]:
            raise RecordsLost(
                f"partition {number} of {self.topic} ends before offset {each.offset}, which was "
                "already read, so the topic has been replaced or has lost its end; "
                "restore it, or use a new prefix"
            )
        self.inbox.done[number] = each.offset

    def _feed(self, number: int, messages: list[Message], wanted: Callable[[], bool]) -> None:
        each = self._open[number]
        if not messages:
            if time.monotonic() - each.last_active > QUIET_SECONDS:
                each.last_active = time.monotonic()
                each.stage.resume(each.offset)
                self._fill_gap(number, self.inbox.ends.get(number, 0), wanted)
            return
        run: list[Message] = []
        for message in messages:
            if message.offset > each.offset + len(run):
                self._process(number, run)
                run = []
                self._fill_gap(number, message.offset, wanted)
            if message.offset == each.offset + len(run):
                run.append(message)
        self._process(number, run)

    def _fill_gap(self, number: int, end: int, wanted: Callable[[], bool]) -> None:
        """Seeks to the stage's own offset, on a reader of its own so that nothing is buffered."""
        each = self._open[number]
        if each.offset >= end or not wanted():
            return
        with closing(Reader(self.cluster, self.topic, {number: each.offset})) as reader:
            for messages in reader.batches({number: end}):
                if messages and messages[0].offset > each.offset:
                    gone = {"partition": number, "first": each.offset, "next": messages[0].offset}
                    log.error("records expired before they were read", extra=gone)
                self._process(number, messages)
                if not wanted():
                    return
            each.offset = max(each.offset, end)

    def _process(self, number: int, messages: list[Message]) -> None:
        if not messages:
            return
        each = self._open[number]
        with BATCH_SECONDS.labels(self.name).time():
            each.stage.process(messages)
        each.offset = self.inbox.done[number] = messages[-1].offset + 1
        each.last_active = time.monotonic()

    def _close(self, number: int) -> None:
        if each := self._open.pop(number, None):
            each.stage.close()

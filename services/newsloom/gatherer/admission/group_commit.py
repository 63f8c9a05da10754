"""Serialises all writes to one feed's outbox. Pushes that arrive together share a commit."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.gatherer.admission.decider import Policy
from newsloom.gatherer.admission.delivery import Arrival
from newsloom.gatherer.admission.outbox import FeedOutbox, Outcomes, Texts, batches
from newsloom.gatherer.feed_health import FeedHealthTracker
from newsloom.gatherer.store.protocol import AdmissionStore, Edits, Entries, Send
from newsloom.runtime.errors import Unavailable

PUSH_WAIT_SECONDS = 20
# The next batch overwrites the outbox, so a busy feed never pays to clear it.
_IDLE_MS = 1000
_RETRY_MS = 1000


@dataclass(eq=False)
class _Push:
    arrivals: Sequence[Arrival]
    outcomes: Outcomes | None = None
    settled: bool = False


class GroupCommit:
    def __init__(
        self,
        health: FeedHealthTracker,
        store: AdmissionStore,
        send: Send,
        clock: Callable[[], int],
        policy: Policy,
        await_kills: Callable[[], None],
    ) -> None:
        self.health = health
        self._open = partial(FeedOutbox, health.feed, store, send, health.dead_lettered, policy)
        self._clock, self._batch_scale = clock, store.batch_scale
        self._killed, self._await_kills = policy.killed_keys, await_kills
        self._outbox: FeedOutbox | None = None
        self._closed = False
        self._lock = threading.Lock()
        self._pushes: list[_Push] = []
        self._turn = threading.Condition()
        self._leading = False
        # When `release_due` next has work to do.
        self.due_ms: float = 0

    def take(self, arrivals: Sequence[Arrival], texts: Texts = ()) -> Outcomes:
        """Returns once they are durable."""
        outcomes: Outcomes = []
        self._await_kills()
        for run in batches([article for article, _ in arrivals], self._batch_scale):
            # The lock is freed between batches, so that a long file delays no release or kill.
            with self._opened() as outbox:
                now = self._clock()
                taken = outbox.take(arrivals[run], self.health.channel, now, texts)
                refused = sum(
                    map(taken.count, (Receipt.OUTCOME_DUPLICATE, Receipt.OUTCOME_OUTDATED))
                )
                self.health.took(len(taken) - refused, now)
            outcomes += taken
        return outcomes

    def forget(self) -> None:
        """Call it after a whole document, which has by then renewed all that it still lists."""
        with self._opened() as outbox:
            outbox.forget(self._clock())

    def cancel(self, keys: Iterable[str]) -> None:
        with self._opened() as outbox:
            outbox.cancel(keys, self.health.channel, self._clock())

    def expiries(self) -> Entries:
        with self._opened() as outbox:
            return outbox.expiries.copy()

    def set_expiries(self, edits: Edits) -> None:
        with self._opened() as outbox:
            outbox.set_expiries(edits)

    def unknown(self, arrivals: Sequence[Arrival]) -> list[Arrival]:
        with self._opened() as outbox:
            now = self._clock()
            return [arrival for arrival in arrivals if not outbox.admission.knows(*arrival, now)]

    def push(self, arrivals: Sequence[Arrival]) -> Outcomes:
        """Like `take`, but callers who arrive during one commit all share the next."""
        push = _Push(arrivals)
        with self._turn:
            self._pushes.append(push)
            self._turn.wait_for(lambda: push.settled or not self._leading, PUSH_WAIT_SECONDS)
            group = []
            if not (push.settled or self._leading):
                self._leading, group, self._pushes = True, self._pushes, []
            elif push in self._pushes:
                self._pushes.remove(push)
        if group:
            self._lead(group)
        if push.outcomes is None:
            raise Unavailable("the articles could not be stored in time; send them again")
        return push.outcomes

    def release_due(self) -> None:
        """Sends what a crash left unsent, and releases embargoes that have ended."""
        with self._opened() as outbox:
            now = self._clock()
            if outbox.due_ms <= now:
                outbox.release(now)
            else:
                outbox.clear_outbox()

    def clear_outbox(self) -> None:
        """Waits for the batch in hand. An outbox that is still unsent stays."""
        with self._lock:
            if self._outbox:
                self._outbox.clear_outbox()

    def close(self) -> None:
        """Waits for the batch in hand. An outbox that cannot be cleared is only sent again."""
        self._closed = True
        with self._lock, suppress(Unavailable):
            outbox, self._outbox = self._outbox, None
            if outbox:
                outbox.clear_outbox()

    def _lead(self, group: list[_Push]) -> None:
        try:
            outcomes = iter(self.take([arrival for push in group for arrival in push.arrivals]))
            for push in group:
                push.outcomes = [next(outcomes) for _ in push.arrivals]
            self.forget()
        finally:
            with self._turn:
                for push in group:
                    push.settled = True
                self._leading = False
                self._turn.notify_all()

    @contextmanager
    def _opened(self) -> Iterator[FeedOutbox]:
        with self._lock:
            if self._closed:
                raise Unavailable("this gatherer has let the feed go; try again")
            try:
                outbox, self._outbox = self._outbox, None
                if outbox is None:
                    # Editors' kills that came while the feed could not be written, or was not ours.
                    outbox = self._open()
                    outbox.cancel(sorted(self._killed), self.health.channel, self._clock())
                yield outbox
            except BaseException:
                self.due_ms = self._clock() + _RETRY_MS
                raise
            self._outbox = outbox
            idle_ms = self._clock() + _IDLE_MS if outbox.outbox_stored else outbox.due_ms
            self.due_ms = min(outbox.due_ms, idle_ms)
            self.health.holding(
                len(outbox.holds), outbox.held_open, len(outbox.sender.dead_letters)
            )

"""Following the archive, and writing the alerts that its updates raise to the watch log.

Every publisher does this, with no leader. A batch names the one before it, and counts only if it
is the first in the log to do so. So each update is judged once, and all agree on the numbers.
"""

import logging
import secrets
import threading
import time

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.publisher.archive import Archive
from newsloom.publisher.watches.log import WatchLog
from newsloom.publisher.watches.rules import Rules
from newsloom.publisher.watches.store import Batch
from newsloom.publisher.watches.watchlist import Watchlist

log = logging.getLogger(__name__)

CHANGES_AT_ONCE = 1_000
ALERTS_AT_ONCE = 10_000  # but one update's are never parted
CHECKPOINT_UPDATES = 5_000  # with no alert; a restart judges at most this many again
GAP_SECONDS = 0.2  # between rounds, so that a busy wire's are few and large
IDLE_SECONDS = 1.0  # and while there are no watches
RETRY_SECONDS = 2.0


class Alerter:
    def __init__(self, archive: Archive, watch_log: WatchLog) -> None:
        self._archive, self._log, self._store = archive, watch_log, watch_log.store
        self._watchlist, self._version = Watchlist(), 0
        # How far each channel has been judged since the batch `_last`, with no alert.
        self._quiet: dict[str, int] = {}
        self._last = 0
        self._rounds = threading.Condition()
        self._asked = self._answered = 0
        self.has_synced = False

    def settle(self, seconds: float) -> None:
        """Waits for a round that begins after this call, so that a reader misses nothing."""
        with self._rounds:
            self._asked = asked = self._asked + 1
            self._rounds.notify_all()
            self._rounds.wait_for(lambda: self._answered >= asked, seconds)

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            asked = self._asked
            try:
                self.catch_up(stop)
            except Exception as error:
                log.warning("cannot raise alerts; trying again", extra={"cause": repr(error)})
                stop.wait(RETRY_SECONDS)
            with self._rounds:
                self._answered = asked
                self._rounds.notify_all()
                pause = GAP_SECONDS if self._store.watches else IDLE_SECONDS
                self._rounds.wait_for(lambda: self._asked > self._answered, pause)

    def catch_up(self, stop: threading.Event) -> None:
        # In this order, so that a watch made before an update is known when that is judged.
        waiting = self._archive.sequences()
        self._log.sync()
        self.has_synced = True
        self._announce()
        while waiting and not stop.is_set():
            waiting = {name: head for name, head in waiting.items() if self._judge(name, head)}
            self._announce()

    def _announce(self) -> None:
        """Takes in what the log has brought, and wakes the streams."""
        store = self._store
        last, version = store.last, store.version
        if (last, version) == (self._last, self._version):
            return
        if last != self._last:
            self._quiet.clear()  # another's alerts may call for follow-ups in what seemed quiet
        if version != self._version:
            self._watchlist.update(store.watches.copy())
        self._last, self._version = last, version
        self._archive.wake()

    def _judge(self, channel: str, head: int) -> bool:
        """Takes the next updates. False if there were none."""
        start = self._watchlist.start(channel)
        if start is None:
            return False
        logged = max(start, self._store.cursors.get(channel, 0))
        after = max(logged, self._quiet.get(channel, 0))
        if after >= head:
            return False
        batch = self._batch(channel, after, head)
        if self._store.last != batch.after:
            pass  # another publisher was quicker
        elif batch.alerts or batch.through - logged >= CHECKPOINT_UPDATES:
            self._log.append(WatchLogEntry(batch=batch))
            if (self._store.last, self._store.cursors.get(channel)) == (batch.last, batch.through):
                self._last = batch.last
                self._archive.wake()
        else:
            self._quiet[channel] = batch.through
        return True

    def _batch(self, channel: str, after: int, head: int) -> Batch:
        # Numbers begin at the time in microseconds, so a restored store uses none of them again.
        number = max(self._last + 1, time.time_ns() // 1000)
        batch = Batch(id=secrets.randbits(62) + 1, after=self._last, channel=channel)
        with self._archive.read(channel) as snapshot:
            changes = snapshot.changes(max(after, snapshot.head.forgotten), head, CHANGES_AT_ONCE)
            rules = Rules(snapshot, changes, self._watchlist, self._store)
            batch.through = changes[-1].sequence if changes else head
            for change in rules.may_raise(changes):
                update, key = change.sequence, change.key
                for watch, kind, thread in rules.raised_by(change):
                    number += 1
                    batch.alerts.add(
                        sequence=number,
                        watch=watch,
                        kind=kind,
                        update=update,
                        key=key,
                        thread=thread,
                    )
                if len(batch.alerts) >= ALERTS_AT_ONCE:
                    batch.through = update
                    break
        batch.last = number
        return batch

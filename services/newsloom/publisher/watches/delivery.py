"""Posting alerts to their watches' destinations: in order, and at least once.

One publisher at a time does it, under a lease. How far each destination has got is in the watch
log, and each message is worded just before it is sent, so a retry carries no killed text.
"""

import asyncio
import logging
import threading
import time
import uuid
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import xxhash
from yarl import URL

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.publisher.archive import Archive
from newsloom.publisher.settings import signing_key
from newsloom.publisher.watches.alerts import page_of_alerts
from newsloom.publisher.watches.definition import DESTINATIONS, SLACK
from newsloom.publisher.watches.log import WatchLog
from newsloom.publisher.watches.messages import as_chat_message, as_cloud_event
from newsloom.publisher.watches.store import Delivered, Saved, WatchStore
from newsloom.publisher.webhooks import posting
from newsloom.publisher.webhooks.cursors import Cursors
from newsloom.publisher.webhooks.messages import Delivery
from newsloom.publisher.webhooks.progress import Progress
from newsloom.runtime.metrics import WATCH_STUCK, Readings
from newsloom.runtime.outbound import Sessions
from newsloom.runtime.private_networks import Networks

log = logging.getLogger(__name__)

LEASE = "alerts"
POLL_SECONDS = 0.2
RECHECK_SECONDS = 2.0
MOST_AT_ONCE = 100  # each holds a socket


class Due(NamedTuple):
    url: URL
    key: bytes
    delivery: Delivery
    progress: Progress
    sequence: int


def progress_of(store: WatchStore, saved: Saved, destination: str) -> tuple[Progress, str]:
    """With why it is failing, if it is."""
    target = xxhash.xxh3_64_hexdigest(getattr(saved.watch, destination).encode())
    fresh = Progress(saved.added_after.get(destination, 0), target)
    if delivered := store.deliveries.get((saved.id, destination)):
        progress = Progress.unpacked(delivered.progress, target)
        if progress.sequence >= fresh.sequence:
            return progress, delivered.problem if progress.failures or progress.gone else ""
    return fresh, ""


class Deliverer:
    def __init__(
        self, archive: Archive, watch_log: WatchLog, cursors: Cursors, base: str, allowed: Networks
    ) -> None:
        self._archive, self._log, self._store = archive, watch_log, watch_log.store
        self._cursors, self._base, self._allowed = cursors, base, allowed
        self._owner = uuid.uuid4().hex
        self._seen = (0, 0)
        self._behind: set[tuple[int, str]] = set()

    def run(self, stop: threading.Event) -> None:
        with WATCH_STUCK.reading(self._stuck):
            asyncio.run(self._run(stop))
        with suppress(Exception):  # it lapses by itself
            self._cursors.release(LEASE, self._owner)

    def _stuck(self) -> Readings:
        for watch, destination in self._store.deliveries.copy():
            saved = self._store.watches.get(watch)
            if saved and getattr(saved.watch, destination):
                progress, _ = progress_of(self._store, saved, destination)
                if progress.failures or progress.gone:
                    yield (saved.watch.name, destination), 1

    async def _run(self, stop: threading.Event) -> None:
        tasks: dict[tuple[int, str], asyncio.Task[None]] = {}
        sessions = Sessions(partial(posting.session, is_shared=True), self._allowed)
        try:
            while not stop.is_set():
                tasks = {place: task for place, task in tasks.items() if not task.done()}
                waiting = [place for place in self._waiting() if place not in tasks]
                if len(waiting) and await asyncio.to_thread(self._may_begin, stop):
                    for place in waiting[: MOST_AT_ONCE - len(tasks)]:
                        tasks[place] = asyncio.create_task(self._deliver(sessions, *place, stop))
                await asyncio.sleep(POLL_SECONDS)
            await asyncio.gather(*tasks.values())
        finally:
            await sessions.close()

    def _waiting(self) -> list[tuple[int, str]]:
        """The destinations that may be tried now, the one furthest behind first."""
        store, now = self._store, time.time()
        if (seen := (store.last, store.version)) != self._seen:
            before, self._seen = self._seen, seen
            since = before[0] if before[1] == seen[1] else 0
            alerted = [watch for watch, newest in store.newest.copy().items() if newest > since]
            self._behind.update((watch, each) for watch in alerted for each in DESTINATIONS)
        waiting = {}
        for place in list(self._behind):
            if (progress := self._progress(*place)) is None:
                self._behind.remove(place)
            elif progress.retry_at <= now:
                waiting[place] = progress.sequence
        return sorted(waiting, key=waiting.__getitem__)

    def _progress(self, watch: int, destination: str) -> Progress | None:
        """None if there is nothing to send."""
        saved = self._store.watches.get(watch)
        if not (saved and getattr(saved.watch, destination)):
            return None
        progress, _ = progress_of(self._store, saved, destination)
        is_behind = progress.sequence < self._store.newest.get(watch, 0)
        return progress if is_behind and not progress.gone else None

    def _may_begin(self, stop: threading.Event) -> bool:
        try:
            return self._holds_lease()
        except Exception as error:
            log.warning("cannot deliver alerts; trying again", extra={"cause": repr(error)})
            stop.wait(RECHECK_SECONDS)
            return False

    def _holds_lease(self) -> bool:
        return self._cursors.claim(LEASE, self._owner, posting.LEASE_SECONDS).is_held

    async def _deliver(
        self, sessions: Sessions, watch: int, destination: str, stop: threading.Event
    ) -> None:
        try:
            while not stop.is_set():
                if not (due := await asyncio.to_thread(self._next, watch, destination)):
                    return
                answer = await posting.post(
                    sessions, due.url, due.delivery, due.key, stop, trusted=False
                )
                if stop.is_set() and isinstance(answer, str):
                    return
                await asyncio.to_thread(self._record, watch, destination, due, answer)
        except Exception as error:
            log.warning("alert's delivery interrupted", extra={"cause": repr(error)})
            await asyncio.sleep(RECHECK_SECONDS)

    def _next(self, watch: int, destination: str) -> Due | None:
        if not self._holds_lease():
            return None
        self._log.sync()  # for what an earlier holder has sent
        saved, progress = self._store.watches.get(watch), self._progress(watch, destination)
        if not (saved and progress) or progress.retry_at > time.time():
            return None
        page = page_of_alerts(self._archive, self._store, self._base, watch, progress.sequence, 1)
        for alert in page.alerts:
            url = URL(getattr(saved.watch, destination))
            if destination == SLACK:
                return Due(url, b"", as_chat_message(saved, alert), progress, alert.sequence)
            key = signing_key(saved.watch.secret)
            return Due(url, key, as_cloud_event(saved, alert), progress, alert.sequence)
        return None

    def _record(self, watch: int, destination: str, due: Due, answer: posting.Answer) -> None:
        saved = self._store.watches.get(watch) or Saved()
        reached = Progress(due.sequence, due.progress.target)
        progress = posting.judge(due.progress, reached, answer, f"watch {saved.watch.name}")
        problem = "" if progress == reached else posting.cause_of(answer)
        delivered = Delivered(
            watch=watch, destination=destination, progress=progress.packed(), problem=problem
        )
        self._log.append(WatchLogEntry(delivered=delivered))

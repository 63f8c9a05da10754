"""Delivering to one webhook.

There is no queue. Each message is made from the archive just before it is sent, so a retry
never carries text that was killed in the meantime.
"""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

import xxhash
from yarl import URL

from newsloom.publisher.archive import Archive
from newsloom.publisher.archive.history import History
from newsloom.publisher.documents.feed import Links
from newsloom.publisher.queries.updates import Selection, page_of_updates
from newsloom.publisher.settings import Webhook
from newsloom.publisher.webhooks import posting
from newsloom.publisher.webhooks.cursors import Cursors
from newsloom.publisher.webhooks.messages import Delivery, of_reset, of_update
from newsloom.publisher.webhooks.progress import Progress
from newsloom.publisher.webhooks.word_filter import WordFilter
from newsloom.runtime.errors import NotFound
from newsloom.runtime.metrics import WEBHOOK_FAILURES, WEBHOOK_GONE, WEBHOOK_LAG, Readings
from newsloom.runtime.outbound import Sessions

log = logging.getLogger(__name__)

RECHECK_SECONDS = 2.0
LAG_SECONDS = 60.0  # a cursor that stays ahead of this replica for longer is of a lost history


class Sender:
    def __init__(self, hook: Webhook, archive: Archive, cursors: Cursors, base: str) -> None:
        self._hook = hook
        self._archive = archive
        self._cursors = cursors
        self._links = Links(base, hook.channel)
        self._name = f"{hook.channel}:{hook.name}"
        self._owner = uuid.uuid4().hex
        self._target = xxhash.xxh3_64_hexdigest(str(hook.url).encode())
        # Where a new webhook starts: it is made once the archive has caught up.
        self._known = Progress(0, self._target)
        self._filter = WordFilter(hook.words)
        with suppress(NotFound), archive.read(hook.channel) as snapshot:
            self._known = self._known.reached(snapshot.head.sequence, snapshot.history)
            self._filter.catch_up(snapshot, snapshot.head.sequence)
        self._last_in_step = time.monotonic()
        self._is_ours = self._has_read = False

    def _claim(self) -> Progress | None:
        """None while another publisher holds the lease."""
        is_held, stored = self._cursors.claim(self._name, self._owner, posting.LEASE_SECONDS)
        self._is_ours = is_held
        # To refill a store that was wiped, what it last held is more exact than a backup.
        if cursor := stored or (not self._has_read and self._cursors.backup(self._name)):
            self._known, self._has_read = Progress.unpacked(cursor, self._target), True
        if is_held and not stored:
            self._save(self._known)
        return self._known if is_held else None

    def run(self, stop: threading.Event) -> None:
        with (
            asyncio.Runner() as runner,
            WEBHOOK_FAILURES.reading(lambda: self._reading(self._known.failures)),
            WEBHOOK_GONE.reading(lambda: self._reading(self._known.gone)),
            WEBHOOK_LAG.reading(lambda: self._reading(max(0, self._head() - self._known.sequence))),
        ):
            url = URL(str(self._hook.url), encoded=True)
            sessions = Sessions(posting.session)

            def post(delivery: Delivery) -> posting.Answer:
                return runner.run(
                    posting.post(sessions, url, delivery, self._hook.key, stop, trusted=True)
                )

            while True:  # at least once, so that even a brief run stores a new webhook's start
                try:
                    self._step(post, stop)
                except Exception as error:
                    cause = {"webhook": self._hook.name, "cause": repr(error)}
                    log.warning("webhook interrupted; trying again", extra=cause)
                    stop.wait(RECHECK_SECONDS)
                if stop.is_set():
                    break
            runner.run(sessions.close())
        with suppress(Exception):  # it lapses by itself
            self._cursors.release(self._name, self._owner)

    def _reading(self, value: int) -> Readings:
        return [((self._hook.name, self._hook.channel), value)] if self._is_ours else []

    def _step(self, post: Callable[[Delivery], posting.Answer], stop: threading.Event) -> None:
        progress = self._claim()
        head = self._head()
        # How far the publisher that moved the cursor had got.
        seen = max(progress.sequence, History.parse(progress.history).sequence) if progress else 0
        if seen <= head:
            self._last_in_step = time.monotonic()
        is_lagging = seen > head and time.monotonic() < self._last_in_step + LAG_SECONDS
        if progress is None or progress.gone:
            stop.wait(RECHECK_SECONDS)
        elif (wait := progress.retry_at - time.time()) > 0:
            stop.wait(min(wait, RECHECK_SECONDS))
        elif is_lagging or not (due := self._next(progress)):
            self._archive.wait(lambda: self._head() > head or stop.is_set(), RECHECK_SECONDS)
        else:
            delivery, reached = due
            answer = post(delivery) if delivery else None
            if answer is None:
                self._save(reached)
            elif not (stop.is_set() and isinstance(answer, str)):
                self._save(posting.judge(progress, reached, answer, self._hook.name))

    def _next(self, progress: Progress) -> tuple[Delivery | None, Progress] | None:
        """What to send, unless the filter drops it, and the place after it. None if up to date."""
        hook, after = self._hook, progress.sequence
        if not (after or self._head()):  # the channel may not be there yet
            return None
        with self._archive.read(hook.channel) as snapshot:
            if after == snapshot.head.sequence and snapshot.continues(after, progress.history):
                return None
            self._filter.catch_up(snapshot, after)
            selection = Selection(hook.thread, hook.words, hook.bodies)
            page = page_of_updates(snapshot, selection, after, 1, history=progress.history)
        reached = progress.reached(page.sequence, page.history)
        if page.reset:
            return of_reset(hook.format, self._links, page), reached
        if self._filter.passes(page):
            return of_update(hook.format, self._links, page.updates[0], after), reached
        return None, reached

    def _save(self, progress: Progress) -> None:
        self._known = progress
        self._cursors.save(self._name, self._owner, progress.packed())

    def _head(self) -> int:
        try:
            return self._archive.head(self._hook.channel).sequence
        except NotFound:
            return 0

"""Runs a gatherer's sources and releases its embargoes, on a thread of their own."""

import asyncio
import logging
import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Self

from newsloom.domain.errors import UserError
from newsloom.gatherer.admission.from_files import Report
from newsloom.gatherer.admission.group_commit import GroupCommit
from newsloom.gatherer.http.client import Fetcher
from newsloom.gatherer.http.page_scraper import PageScraper
from newsloom.gatherer.service import Gatherer
from newsloom.gatherer.sources.environment import SourceEnvironment
from newsloom.gatherer.sources.feed_list import Listed
from newsloom.gatherer.sources.folder_watcher import Watcher
from newsloom.gatherer.sources.poller import Poller
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.metrics import FEED_STATE

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
SYNC_SECONDS = 0.5
_TICKS_TO_A_REVIEW = 3
_WORKERS = 16
_WAITERS = 512  # threads start only when needed: for look-ups that hang, and for releases
_STAGGER_SECONDS = 0.002


class Supervisor:
    def __init__(self, gatherer: Gatherer, report: Report) -> None:
        self.gatherer = gatherer
        # Set once the files that were there at the start have been sent.
        self.caught_up = threading.Event()
        self._report = report
        self._behind = {f for f, listed in gatherer.feeds_by_name.items() if listed.settings.path}
        self._sources: dict[str, tuple[Listed, GroupCommit, asyncio.Task[None]]] = {}
        self._releasing: dict[GroupCommit, asyncio.Task[None]] = {}
        self._stop = threading.Event()
        self._loop = asyncio.new_event_loop()
        self._outcome: Future[None] = Future()

    def __enter__(self) -> Self:
        self._arrived("")
        threading.Thread(target=self._run, name="gatherer", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._outcome.result()

    def check(self) -> None:
        """Raises whatever stopped the thread."""
        if self._outcome.done():
            self._outcome.result()

    def hand_over(self) -> None:
        """Returns once nothing more is polled or written for feeds that are no longer ours."""
        self.check()
        stopped = asyncio.run_coroutine_threadsafe(self._stop_sources(), self._loop)
        wait([stopped, self._outcome], return_when=FIRST_COMPLETED)
        self.check()
        self.gatherer.close_lost_feeds()

    def _run(self) -> None:
        try:
            self._loop.set_default_executor(ThreadPoolExecutor(_WAITERS, "gatherer-wait"))
            with FEED_STATE.reading(self.gatherer.feed_states):
                self._loop.run_until_complete(self._supervise())
        except BaseException as error:
            self._outcome.set_exception(error)
        else:
            self._outcome.set_result(None)
        finally:
            self._loop.close()

    async def _supervise(self) -> None:
        gatherer, settings = self.gatherer, self.gatherer.settings
        fetcher = Fetcher(settings.timeout, settings.allow_private)
        workers = ThreadPoolExecutor(_WORKERS, "gatherer-work")
        pages = PageScraper(fetcher, settings.host_delay)
        environment = SourceEnvironment(
            settings, gatherer.cursors, fetcher, pages, self._report, gatherer.clock, workers
        )
        # Apart from the clock, so that a store of cursors that hangs delays no release.
        syncing = asyncio.create_task(self._keep_in_sync())
        try:
            for tick in count():
                if self._stop.is_set():
                    break
                self._release_due()
                if tick % _TICKS_TO_A_REVIEW == 0:
                    await self._stop_sources()
                    self._start_sources(environment)
                await asyncio.wait([syncing], timeout=TICK_SECONDS)
                if syncing.done():
                    syncing.result()
        finally:
            tasks = [syncing, *(task for _, _, task in self._sources.values())]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, *self._releasing.values(), return_exceptions=True)
            await fetcher.close()
            for committer in gatherer.committers():
                committer.close()
            workers.shutdown(cancel_futures=True)
            with suppress(Unavailable):
                gatherer.sync()

    async def _keep_in_sync(self) -> None:
        while True:
            await asyncio.sleep(SYNC_SECONDS)
            with suppress(Unavailable):
                await asyncio.to_thread(self.gatherer.sync)

    def _start_sources(self, environment: SourceEnvironment) -> None:
        started = 0
        for feed, listed in self.gatherer.feeds_by_name.items():
            if feed in self._sources or listed.kind == "push":
                continue
            try:
                committer = self.gatherer.committer(feed, listed.settings.channel)
            except Unavailable:
                continue
            source = (
                Poller(listed, committer, environment)
                if listed.settings.url
                else Watcher(listed, committer, environment, partial(self._arrived, feed))
            )
            task = asyncio.create_task(_after(started * _STAGGER_SECONDS, source))
            self._sources[feed] = (listed, committer, task)
            started += 1

    async def _stop_sources(self) -> None:
        gatherer = self.gatherer
        current = set(gatherer.committers())
        ended = [
            feed
            for feed, (listed, committer, _) in self._sources.items()
            if committer not in current
            or not gatherer.store.owns(feed)
            or gatherer.feeds_by_name.get(feed) != listed
        ]
        tasks = [self._sources.pop(feed)[2] for feed in ended]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _release_due(self) -> None:
        now = self.gatherer.clock()
        self._releasing = {
            committer: task for committer, task in self._releasing.items() if not task.done()
        }
        for committer in self.gatherer.committers():
            if committer.due_ms <= now and committer not in self._releasing:
                self._releasing[committer] = asyncio.create_task(
                    asyncio.to_thread(_release_due, committer)
                )

    def _arrived(self, feed: str) -> None:
        self._behind.discard(feed)
        if not self._behind:
            self.caught_up.set()


async def _after(seconds: float, source: Poller | Watcher) -> None:
    await asyncio.sleep(seconds)
    await source.run()


def _release_due(committer: GroupCommit) -> None:
    """After a failure the committer sets a time to try again."""
    try:
        committer.release_due()
    except UserError as error:
        log.warning("release put off", extra={"feed": committer.health.feed, "cause": str(error)})
    except Exception:
        log.exception("release put off", extra={"feed": committer.health.feed})

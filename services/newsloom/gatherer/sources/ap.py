"""AP's live feed: downloading bodies within its quota, and withdrawing items that expire.

Downloads run apart from the polls, so that no kill waits for one.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import orjson
from xxhash import xxh3_64_hexdigest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD, Article
from newsloom.domain.errors import Problem, UserError
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.admission.group_commit import GroupCommit
from newsloom.gatherer.formats import Document, TooManyItems, read_document
from newsloom.gatherer.formats.common.article_builder import ApItem, version_of
from newsloom.gatherer.http.client import FetchError, Refused
from newsloom.gatherer.sources import schedule
from newsloom.gatherer.sources.environment import SourceEnvironment, split_problems
from newsloom.gatherer.sources.feed_list import Listed

log = logging.getLogger(__name__)

# An item goes on without its body after this many failures or this long a wait. The body follows.
FAILURES_BEFORE_HEADLINE, SECONDS_BEFORE_HEADLINE = 3, 300
MAX_FAILURES = 9
MAX_WAITING = 10_000
_REMEMBERED = 20_000
_AT_ONCE = 4
_QUOTA_PERIOD = 60
_DONE = "done:"  # starts a key in the feed's cursor table

Position = TypeVar("Position")


@dataclass(eq=False)
class _Download(Generic[Position]):
    article: Article
    url: str
    position: Position  # from which its page can be read again
    since: float
    due: float = 0
    failures: int = 0
    headline_sent: bool = False


class ApItems(Generic[Position]):
    def __init__(
        self,
        listed: Listed,
        committer: GroupCommit,
        environment: SourceEnvironment,
        interval: float,
        progressed: Callable[[], Awaitable[None]],
    ) -> None:
        self._listed, self._committer, self._environment = listed, committer, environment
        self._interval, self._progressed = interval, progressed
        self._feed = committer.health.feed
        self._waiting: dict[str, _Download[Position]] = {}
        self._done: dict[str, bytes] = {}  # oldest first
        self._expiries: dict[str, tuple[int, str, int]] = {}  # by id: when, version, revised_ms
        self._quota = schedule.Quota(calls=1, seconds=0)
        self._paused_until = 0.0
        self._news = asyncio.Event()
        self.warning = ""  # why the last download failed, until one succeeds

    @property
    def unfinished(self) -> Position | None:
        """Where a restart must begin, so as to miss no body."""
        return next((download.position for download in self._waiting.values()), None)

    async def load(self, stored: Mapping[str, bytes]) -> None:
        done = [(int(time), key) for key, time in stored.items() if key.startswith(_DONE)]
        self._done = {key: stored[key] for _, key in sorted(done)}
        expiries = await self._environment.work(self._committer.expiries)
        self._expiries = {id: tuple(orjson.loads(value)) for id, value in expiries.items()}
        self._news.set()

    async def take(self, articles: list[Article], document: Document, position: Position) -> None:
        """Takes at once whatever needs no download, kills among it, and queues the rest."""
        ready, now_ms = [], self._environment.clock()
        expiries: dict[str, bytes | None] = {}
        for article in articles:
            item = document.ap_items.get(version_of(article), ApItem("", "", 0))
            if 0 < item.expires_ms <= now_ms:
                article = _expired(*version_of(article))
            expiries |= self._note_expiry(article, item.expires_ms)
            if article.status in WITHDRAWALS or not item.rendition:
                ready.append(article)
            elif (key := _key_of(article, item)) not in self._done:
                download = _Download(article, item.rendition, position, time.monotonic())
                self._waiting.setdefault(key, download)
        self._drop_withdrawn({each.id: each for each in ready if each.status in WITHDRAWALS})
        await self._admit(ready)
        await self._store_expiries(expiries)
        self._news.set()

    async def run(self) -> None:
        while True:
            self._news.clear()
            try:
                await self._withdraw_expired()
                await self._download_some()
                wait = self._seconds_to_wait()
            except Exception as error:
                cause = str(error) if isinstance(error, UserError) else type(error).__name__
                log.warning("AP items put off", extra={"feed": self._feed, "cause": cause})
                wait = 1
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._news.wait()

    def _seconds_to_wait(self) -> float | None:
        now, now_ms = time.monotonic(), self._environment.clock()
        waits = [(expiry[0] - now_ms) / 1000 for expiry in self._expiries.values()]
        for each in self._waiting.values():
            waits.append(max(each.due, self._paused_until) - now)
            if not each.headline_sent:
                waits.append(each.since + SECONDS_BEFORE_HEADLINE - now)
        return min(waits, default=None)

    async def _download_some(self) -> None:
        now = time.monotonic()
        due = [(key, each) for key, each in self._waiting.items() if each.due <= now]
        del due[0 if now < self._paused_until else min(max(self._quota.calls, 1), _AT_ONCE) :]
        self._quota = schedule.Quota(_AT_ONCE, 0) if due else self._quota
        ended = await asyncio.gather(*(self._download(each) for _, each in due))
        finished = {key for (key, _), has_ended in zip(due, ended, strict=True) if has_ended}
        for key in list(self._waiting)[:-MAX_WAITING]:
            self._report(self._waiting[key], f"over {MAX_WAITING:,} bodies are waiting")
            finished.add(key)
        # A kill may have come during the downloads, and taken some of them off the queue.
        sending = {
            key: each
            for key, each in self._waiting.items()
            if key in finished or (not each.headline_sent and _is_overdue(each, now))
        }
        await self._admit([each.article for each in sending.values()])
        for key, each in sending.items():
            if key not in finished:
                each.headline_sent = True
                self._report(each, self.warning or "AP's quota is used up", " for now")
        if finished:
            await self._finish(finished)

    async def _download(self, download: _Download[Position]) -> bool:
        """Whether it has ended: with the body, or for good without."""
        environment, article = self._environment, download.article
        options = self._listed.settings.read_options()
        try:
            reply = await environment.fetcher.get(download.url, self._listed.origin())
            if self._is_over_quota(reply.status, reply.first_headers):
                return False
            if reply.status != 200:
                passing = reply.status >= 500 or reply.status in (401, 408)
                raise (FetchError if passing else Refused)(f"HTTP {reply.status}")
            document = await environment.work(read_document, reply.body, self._feed, options)
            found, problems = split_problems(document.items)
            if not found:
                raise FetchError(problems[0].cause if problems else "it holds no text")
        except (FetchError, TooManyItems) as error:
            download.failures += 1
            self.warning = f"item {article.id} has no body yet: {error}"
            if isinstance(error, Refused) or download.failures >= MAX_FAILURES:
                self._report(download, str(error))
                return True
            wait = schedule.after_failure(self._interval, download.failures, 0)
            download.due = time.monotonic() + wait
            return False
        self.warning = ""
        article.body = found[0].body or article.body
        article.author = article.author or found[0].author
        article.embargo_until_ms = article.embargo_until_ms or found[0].embargo_until_ms
        article.embargo_open |= found[0].embargo_open and not article.embargo_until_ms
        return True

    def _is_over_quota(self, status: int, headers: Mapping[str, str]) -> bool:
        """Notes what the answer says of the quota, which other programs may be using too."""
        quota = schedule.quota_left(headers)
        used_up = quota is not None and quota.calls <= 0
        self._quota = min(self._quota, quota or self._quota)
        refused = status == 429 or (status == 403 and used_up)
        if used_up or refused:
            asked = schedule.retry_after(headers, self._environment.clock() / 1000)
            wait = max(asked, quota.seconds if quota else 0) or min(self._interval, _QUOTA_PERIOD)
            self._paused_until = max(self._paused_until, time.monotonic() + wait)
        return refused

    async def _finish(self, keys: set[str]) -> None:
        done = dict.fromkeys(keys, b"%d" % self._environment.clock())
        forgotten = list(self._done)[: max(len(self._done) + len(keys) - _REMEMBERED, 0)]
        edits = {**dict.fromkeys(forgotten), **done}
        await self._environment.work(self._environment.cursors.write, f"cursor:{self._feed}", edits)
        for key in forgotten:
            del self._done[key]
        self._done |= done
        for key in keys:
            self._waiting.pop(key, None)
        await self._environment.work(self._committer.forget)
        await self._progressed()

    def _drop_withdrawn(self, kills: Mapping[str, Article]) -> None:
        for key, each in list(self._waiting.items()):
            kill = kills.get(each.article.id)
            if kill and (
                kill.status == STATUS_CANCELED or kill.revised_ms >= each.article.revised_ms
            ):
                del self._waiting[key]

    def _note_expiry(self, article: Article, expires_ms: int) -> dict[str, bytes | None]:
        """The latest version's expiry is the one that counts. Gives the edit to store."""
        known = self._expiries.get(article.id)
        if known and known[2] > article.revised_ms:
            return {}
        if expires_ms and article.status not in WITHDRAWALS:
            expiry = self._expiries[article.id] = (expires_ms, article.version, article.revised_ms)
            return {article.id: orjson.dumps(expiry)}
        return {article.id: None} if self._expiries.pop(article.id, None) else {}

    async def _withdraw_expired(self) -> None:
        now_ms = self._environment.clock()
        due = {id: expiry for id, expiry in self._expiries.items() if expiry[0] <= now_ms}
        kills = {id: _expired(id, *expiry[1:]) for id, expiry in due.items()}
        self._drop_withdrawn(kills)
        await self._admit(list(kills.values()))
        ended = [id for id, expiry in due.items() if self._expiries.get(id) == expiry]
        for id in ended:
            del self._expiries[id]
        await self._store_expiries(dict.fromkeys(ended))

    async def _admit(self, articles: list[Article]) -> None:
        if articles:
            # Admission keeps what it is given, and ours may be sent again with a body.
            copies = [Article.FromString(each.SerializeToString()) for each in articles]
            arrivals = oldest_first([Delivery(copies, "ap-media")], self._environment.clock())
            await self._environment.work(self._committer.take, arrivals)

    async def _store_expiries(self, edits: Mapping[str, bytes | None]) -> None:
        """In the ledger, since AP may never list these items again."""
        if edits:
            await self._environment.work(self._committer.set_expiries, edits)

    def _report(self, download: _Download[Position], cause: str, how_long: str = "") -> None:
        kept = f"item {download.article.id} is kept without its body{how_long}"
        problem = Problem(self._feed, None, f"{kept}: {cause.rpartition('yet: ')[2]}")
        self.warning = problem.cause
        self._committer.health.skipped(problem)
        self._environment.report(problem)


def _is_overdue(download: _Download[Position], now: float) -> bool:
    waited = now - download.since
    return download.failures >= FAILURES_BEFORE_HEADLINE or waited >= SECONDS_BEFORE_HEADLINE


def _key_of(article: Article, item: ApItem) -> str:
    """AP says that an item with the same id and etag is not to be downloaded again."""
    version = item.etag or f"{article.version} {article.revised_ms}"
    embargo = f"{article.embargo_until_ms} {article.embargo_open}"
    return _DONE + xxh3_64_hexdigest(f"{article.id} {version} {embargo}".encode())


def _expired(id: str, version: str, revised_ms: int) -> Article:
    """Withheld as of just after that version, so that any later one brings the item back."""
    just_after = revised_ms and revised_ms + 1
    return Article(id=id, version=version, revised_ms=just_after, status=STATUS_WITHHELD)

"""Polling one address: a feed, a list of feeds, or AP's pages."""

import asyncio
import logging
import random
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus

import orjson
from xxhash import xxh3_64_hexdigest

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import FeedHealth
from newsloom.domain.errors import Problem, UserError
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.admission.group_commit import GroupCommit
from newsloom.gatherer.formats import Document
from newsloom.gatherer.http.client import FetchError, Response
from newsloom.gatherer.sources import feed_list, full_text, schedule
from newsloom.gatherer.sources.ap import ApItems
from newsloom.gatherer.sources.environment import SourceEnvironment, split_problems
from newsloom.gatherer.sources.relative_links import read_polled
from newsloom.gatherer.store.protocol import Cursors, Entries
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.metrics import POLLS

log = logging.getLogger(__name__)

# Stuck validators answer 304 for ever, so every so many polls go without them.
PLAIN_EVERY = 10
_HTTP_ERRORS = frozenset(status.phrase.lower() for status in HTTPStatus if status >= 400)
_LONG_POLL_SECONDS = 15
# AP holds a request until there is news. A server that does not must not be hammered.
_LEAST_LONG_POLL_SECONDS = 1.0
# How often a feed that has ended looks whether someone has resumed it, through any gatherer.
_RESUME_SECONDS = 2.0


@dataclass(frozen=True)
class Cursor:
    address: str  # a hash of the configured one; when that changes, the rest is void
    moved: str = ""
    next_page: str = ""
    etag: str = ""
    modified: str = ""
    body: str = ""  # a hash, for servers that send no validators
    ttl: int = 0
    not_before_ms: int = 0
    gone: bool = False


class Poller:
    def __init__(
        self, listed: feed_list.Listed, committer: GroupCommit, environment: SourceEnvironment
    ) -> None:
        self._listed, self._committer, self._environment = listed, committer, environment
        self._feed, self._health = committer.health.feed, committer.health
        self._interval = listed.settings.interval or environment.settings.interval
        self._fresh = Cursor(xxh3_64_hexdigest(listed.settings.address.encode()))
        self._cursor: Cursor | None = None
        self._stored: Cursor | None = None
        self._saving = asyncio.Lock()
        self._ap = ApItems[Cursor](listed, committer, environment, self._interval, self._store)
        self._polls = 0
        self._problems: set[str] = set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._ap.run())
            await self._keep_polling()

    async def _keep_polling(self) -> None:
        while True:
            try:
                wait = await self._attempt()
            except (FetchError, UserError) as error:
                wait = self._fail(str(error))
            except Exception as error:
                # One feed's surprise must not stop the others.
                log.exception("poll failed", extra={"feed": self._feed})
                wait = self._fail(f"an internal error ({type(error).__name__})")
            if self._cursor and self._cursor.gone:
                await self._until_resumed()
            else:
                next_ms = self._environment.clock() + round(wait * 1000)
                self._health.update(FeedHealth(next_attempt_ms=next_ms))
                await asyncio.sleep(wait)

    async def _until_resumed(self) -> None:
        while self._cursor and self._cursor.gone:
            await asyncio.sleep(min(self._interval, _RESUME_SECONDS))
            with suppress(Unavailable):
                self._cursor = self._stored = self._cursor_in(await self._read_table())
        self._health.resumed()

    async def _attempt(self) -> float:
        """Gives the seconds to wait before the next."""
        environment = self._environment
        cursor = self._cursor or await self._load()
        began = environment.clock()
        if cursor.gone or cursor.not_before_ms > began:
            return (cursor.not_before_ms - began) / 1000
        reply = await self._fetch(cursor)
        if reply.status not in (200, 203, 304):
            return await self._refused(cursor, reply)
        empty, warning = True, None
        if reply.status != 304:
            cursor, empty, warning = await self._take(cursor, reply)
        if reply.moved and not cursor.next_page:
            cursor = replace(cursor, moved=str(reply.moved))
        await self._save(cursor)
        POLLS.labels("unchanged" if reply.status == 304 else "ok").inc()
        self._health.succeeded(environment.clock(), self._ap.warning or warning)
        if cursor.next_page:
            least = min(self._interval, _LEAST_LONG_POLL_SECONDS) if empty else 0
            spent = (environment.clock() - began) / 1000
            return max(schedule.until_quota(reply.headers), least - spent)
        return schedule.after_success(self._interval, cursor.ttl, reply.headers, random.random())

    async def _fetch(self, cursor: Cursor) -> Response:
        try:
            origin = self._listed.origin()
        except ValueError:
            raise FetchError("its address is malformed") from None
        if cursor.next_page:
            return await self._environment.fetcher.get(
                cursor.next_page, origin, {}, _LONG_POLL_SECONDS
            )
        self._polls += 1
        validators = {"If-None-Match": cursor.etag, "If-Modified-Since": cursor.modified}
        plain = self._polls % PLAIN_EVERY == 0
        headers = {name: value for name, value in validators.items() if value and not plain}
        return await self._environment.fetcher.get(cursor.moved or origin.url, origin, headers)

    async def _refused(self, cursor: Cursor, reply: Response) -> float:
        now = self._environment.clock()
        if cursor.next_page and reply.status in (400, 404, 410):
            # The token has lapsed, so the chain begins again.
            await self._save(self._fresh)
            return self._fail(f"HTTP {reply.status} for the next page; starting again")
        if reply.status == 410:
            await self._save(replace(cursor, gone=True))
            POLLS.labels("gone").inc()
            self._health.failed("HTTP 410: the feed has ended", now, gone=True)
            return 0
        asked = max(
            schedule.retry_after(reply.headers, now / 1000), schedule.until_quota(reply.headers)
        )
        # A move that now leads nowhere may have been a mistake, so the first address is tried.
        moved = "" if reply.status == 404 else cursor.moved
        not_before = now + round(asked * 1000) if asked else 0
        await self._save(replace(cursor, moved=moved, not_before_ms=not_before))
        return max(asked, self._fail(f"HTTP {reply.status}"))

    async def _take(self, before: Cursor, reply: Response) -> tuple[Cursor, bool, str | None]:
        """Gives the cursor to save, whether no article came, and the warning if it was read."""
        environment, body = self._environment, xxh3_64_hexdigest(reply.body)
        cursor = replace(
            before,
            etag=_validator(reply.headers, "ETag"),
            modified=_validator(reply.headers, "Last-Modified"),
        )
        if body == cursor.body and self._polls % PLAIN_EVERY and not self._health.failures:
            return cursor, True, "" if cursor.next_page else None
        document = await environment.work(read_polled, reply, self._feed, self._listed.settings)
        articles, problems = split_problems(document.items)
        if _is_no_feed(document, articles):
            raise FetchError(problems[0].cause if problems else "the answer is not a feed")
        if document.feeds or document.format == "opml":
            self._health.update(FeedHealth(kind="opml"))
            problems += await environment.work(
                feed_list.keep, environment.cursors, self._feed, document
            )
        if document.format == "ap-media" or document.ap_items:
            self._health.update(FeedHealth(kind="ap"))
            await self._ap.take(articles, document, before)
        else:
            problems += await self._admit(articles, document)
        await environment.work(self._committer.forget)
        self._report_problems(problems)
        next_page = document.next_page or cursor.next_page
        empty = next_page == cursor.next_page or not articles
        cursor = replace(cursor, next_page=next_page, body=body, ttl=document.ttl_s or 0)
        return cursor, empty, str(problems[-1]) if problems else ""

    async def _admit(self, articles: list[Article], document: Document) -> list[Problem]:
        environment = self._environment
        arrivals = oldest_first([Delivery(articles, document.format)], environment.clock())
        if self._listed.settings.full_text:
            return await full_text.take_with_full_text(
                arrivals, document, self._listed, self._committer, environment
            )
        if arrivals:
            await environment.work(self._committer.take, arrivals)
        return []

    def _report_problems(self, problems: list[Problem]) -> None:
        """A bad record stays in a feed for many polls, and is reported at the first."""
        for problem in problems:
            if problem.cause not in self._problems:
                self._health.skipped(problem)
                self._environment.report(problem)
        self._problems = {problem.cause for problem in problems}

    def _fail(self, cause: str) -> float:
        POLLS.labels("failed").inc()
        self._health.failed(cause, self._environment.clock())
        return schedule.after_failure(self._interval, self._health.failures, random.random())

    async def _read_table(self) -> Entries:
        return await self._environment.work(self._environment.cursors.read, f"cursor:{self._feed}")

    def _cursor_in(self, table: Entries) -> Cursor:
        cursor = Cursor(**orjson.loads(table["poll"])) if "poll" in table else self._fresh
        return cursor if cursor.address == self._fresh.address else self._fresh

    async def _load(self) -> Cursor:
        table = await self._read_table()
        await self._ap.load(table)
        self._cursor = self._stored = self._cursor_in(table)
        return self._cursor

    async def _save(self, cursor: Cursor) -> None:
        await self._store(cursor)
        self._cursor = cursor

    async def _store(self, cursor: Cursor | None = None) -> None:
        """What is stored never passes an article that is not yet durable."""
        async with self._saving:
            cursor = cursor or self._cursor
            if cursor and (behind := self._ap.unfinished):
                cursor = replace(behind, not_before_ms=cursor.not_before_ms, gone=cursor.gone)
            if cursor != self._stored:
                await self._environment.work(_write, self._environment.cursors, self._feed, cursor)
                self._stored = cursor


def resume(cursors: Cursors, feed: str) -> bool:
    """Lets a feed that has ended be polled again, from its configured address."""
    stored = cursors.read(f"cursor:{feed}").get("poll")
    if not (stored and (cursor := Cursor(**orjson.loads(stored))).gone):
        return False
    _write(cursors, feed, Cursor(cursor.address))
    return True


def _write(cursors: Cursors, feed: str, cursor: Cursor) -> None:
    cursors.write(f"cursor:{feed}", {"poll": orjson.dumps(cursor)})


def _validator(headers: Mapping[str, str], name: str) -> str:
    """One that could not be sent back unchanged is of no use."""
    value = headers.get(name, "")
    return value if value.isascii() and value.isprintable() else ""


def _is_no_feed(document: Document, articles: list[Article]) -> bool:
    if len(articles) == 1 and document.format in ("json", "jsonl"):
        # Some words with no id, link or date are the server's own message.
        (only,) = articles
        return not (only.id or only.url or only.published_ms) or only.title.lower() in _HTTP_ERRORS
    if articles or document.feeds or document.next_page:
        return False
    return not document.format or bool(document.items)

"""Fetching and extracting the page behind a summary, within robots.txt and a delay per host."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from protego import Protego
from yarl import URL

from newsloom.gatherer.formats import Limits
from newsloom.gatherer.formats.common.encoding import encoding_of
from newsloom.gatherer.formats.common.plain_text import printable
from newsloom.gatherer.http.client import AGENT, FeedOrigin, Fetcher, FetchError, Refused

MAX_PAGE_BYTES = 4 << 20
LONGEST_CRAWL_DELAY = 60
_ROBOTS_BYTES = 512 << 10
_ROBOTS_SECONDS = 86_400
_ROBOTS_RETRY_SECONDS = 300
_HOSTS = 5000
_NOTHING = "User-agent: *\nDisallow: /"


class Page(NamedTuple):
    text: str = ""
    heading: str = ""  # its title and first headline


@dataclass
class _Host:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    rules: Protego | None = None
    rules_until: float = 0
    free_at: float = 0


class PageScraper:
    def __init__(self, fetcher: Fetcher, delay: float) -> None:
        self._fetcher, self._delay = fetcher, delay
        self._hosts: dict[URL, _Host] = {}
        # Extraction is all computing, and many at once would starve the polls.
        self._extracting = asyncio.Semaphore(2)

    async def page(self, link: str, feed_origin: FeedOrigin) -> Page:
        """Raises FetchError if the page cannot be had, or may not be."""
        try:
            url = URL(link)
            url.origin()
        except ValueError:
            raise Refused("its link is malformed") from None
        await self._wait_turn(url, feed_origin)
        page = await self._fetcher.get(
            url, feed_origin, before_redirect=lambda target: self._wait_turn(target, feed_origin)
        )
        if page.status != 200:
            raise FetchError(f"HTTP {page.status}")
        if len(page.body) > MAX_PAGE_BYTES:
            raise Refused(f"the page is over the limit of {MAX_PAGE_BYTES >> 20} MiB")
        async with self._extracting:
            return await asyncio.to_thread(_extract, page.body, page.charset)

    async def _wait_turn(self, url: URL, feed_origin: FeedOrigin) -> None:
        host = self._host(url.origin())
        async with host.lock:
            if host.rules is None or time.monotonic() > host.rules_until:
                host.rules, lasts = await self._robots(url.origin(), feed_origin)
                host.rules_until = time.monotonic() + lasts
            if not host.rules.can_fetch(str(url), AGENT):
                raise Refused("robots.txt forbids it, or cannot be read")
            delay = max(self._delay, host.rules.crawl_delay(AGENT) or 0)
            wait = host.free_at - time.monotonic()
            if wait > max(self._delay, LONGEST_CRAWL_DELAY):
                raise Refused("robots.txt asks for too long a wait")
            await asyncio.sleep(wait)
            host.free_at = time.monotonic() + delay

    async def _robots(self, origin: URL, feed_origin: FeedOrigin) -> tuple[Protego, float]:
        """As RFC 9309 has it: a missing file allows everything, and a failing one nothing."""
        try:
            reply = await self._fetcher.get(origin / "robots.txt", feed_origin)
        except Refused:
            raise  # what this feed may not reach, another may
        except FetchError:
            return Protego.parse(_NOTHING), _ROBOTS_RETRY_SECONDS
        if reply.status >= 500 or reply.status == 429:
            return Protego.parse(_NOTHING), _ROBOTS_RETRY_SECONDS
        rules = reply.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        return await asyncio.to_thread(Protego.parse, rules), _ROBOTS_SECONDS

    def _host(self, origin: URL) -> _Host:
        self._hosts[origin] = host = self._hosts.pop(origin, None) or _Host()
        if len(self._hosts) > _HOSTS:
            del self._hosts[next(iter(self._hosts))]
        return host


def _extract(page: bytes, charset: str) -> Page:
    import trafilatura  # slow to import, and few feeds want it

    # With no charset in the header, trafilatura goes by the page itself.
    html = page.decode(encoding_of(page, charset), "replace") if charset else page
    tree = trafilatura.load_html(html)
    if tree is None:
        return Page()
    heading = str(tree.xpath("concat(//title, ' ', //h1)"))
    text = printable(trafilatura.extract(tree, include_comments=False, fast=True) or "")
    return Page(text.encode()[: Limits().article_bytes // 2].decode(errors="ignore"), heading)

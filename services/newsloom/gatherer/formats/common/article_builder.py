"""Building articles from one document's records. A bad record is reported and skipped."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from newsloom.contracts.articles_pb2 import (
    PRECISION_DAY,
    PRECISION_RECEIPT,
    STATUS_USABLE,
    Article,
)
from newsloom.domain.errors import Problem
from newsloom.gatherer.formats.common import embargo_fields, fields, outlets
from newsloom.gatherer.formats.common.dates import Dates, Moment, OrderUnsettled
from newsloom.gatherer.formats.common.errors import BadFile, BadRecord, quoted, size
from newsloom.gatherer.formats.common.options import ReadOptions
from newsloom.gatherer.formats.common.plain_text import label

_CUT_OFF = re.compile(r"(?:…|\.\.\.|read more|continue reading)\W*$", re.IGNORECASE)

Record = TypeVar("Record")
Items = Iterator[Article | Problem]

# How many records are held back while their dates show whether the day or the month comes first.
_LOOKAHEAD = 100_000
_LONGEST_OPENING = 300  # of a text: where a note to editors may stand
_MAX_WITHOUT_ARTICLE = 200_000


@dataclass(frozen=True)
class Subscription:
    url: str
    title: str = ""


class ApItem(NamedTuple):
    """What AP says of one version, beside the article."""

    rendition: str  # its NITF's address, if it has one
    etag: str
    expires_ms: int


@dataclass
class Document:
    items: list[Article | Problem] = field(default_factory=list)
    format: str = ""  # empty if it is none that we read
    title: str = ""
    ttl_s: int | None = None
    next_page: str = ""
    ap_items: dict[tuple[str, str, int], ApItem] = field(default_factory=dict)  # by `version_of`
    summaries: set[str] = field(default_factory=set)  # links of articles that lack their full text
    feeds: list[Subscription] = field(default_factory=list)  # of an OPML list or a sitemap index

    def note_summary(self, article: Article, full: bool) -> None:
        """`full` is whether the body came from a field meant for the whole text.

        Feeds put teasers there too, and whole articles in the field meant for a summary.
        """
        cut_off = _CUT_OFF.search(article.body[-60:])
        if article.url and (cut_off or len(article.body) < (300 if full else 1500)):
            self.summaries.add(article.url)


class ArticleBuilder:
    """Builds the articles of one document, and holds the options and date order that they share."""

    def __init__(self, origin: str, options: ReadOptions, document: Document) -> None:
        self.origin = origin
        self.options = options
        self.document = document
        self.number = 0  # of the record that `each` last gave an item for
        self.dates = Dates(options.zone, options.date_order)
        # What the record being built gives beside its article: causes to report, and kills.
        self._pending: list[str | Article] = []
        # Every title of a feed, to tell whether it adds its name to them.
        self.titles: Iterable[str] = ()
        self._noted: Article | None = None  # the last that may have an embargo above its text
        self._signs_titles: bool | None = None

    def problem(self, line: int | None, cause: object) -> Problem:
        return Problem(self.origin, line, str(cause))

    def each(
        self,
        records: Iterable[tuple[int, Record]],
        build: Callable[[Record], Article | None],
        unit: str = "line",
    ) -> Items:
        """Builds each numbered record. `build` gives None for one that is no text item."""
        records = iter(records)
        pending, limit = self._pending, self.options.limits.article_bytes
        without_article = 0
        for number, record in records:
            self.number = number
            without_article += 1
            if without_article > _MAX_WITHOUT_ARTICLE:
                raise BadFile(
                    f"given up after {_MAX_WITHOUT_ARTICLE:,} records in a row gave no article"
                )
            try:
                article = build(record)
                if article is not None:
                    if article.ByteSize() > limit:
                        article = _reduced_to_kill(article, limit)
                    if not (article.title or article.body or self._needs_no_text(article)):
                        raise BadRecord("the item has neither a title nor a body")
                    if article is self._noted:
                        self.embargo_from_notes(article)
                    without_article = 0
                    yield article
            except BadRecord as fault:
                pending[:] = [str(fault)]
            except OrderUnsettled:
                ahead = [(number, record), *islice(records, _LOOKAHEAD)]
                self._settle_dates(ahead, build)
                yield from self.each(chain(ahead, records), build, unit)
            while pending:
                extra = pending.pop(0)
                if not isinstance(extra, str):
                    yield extra
                elif unit == "line":
                    yield self.problem(number, extra)
                else:
                    yield self.problem(None, f"{unit} {number}: {extra}")

    def _needs_no_text(self, article: Article) -> bool:
        """A kill has only to name its target, and wires and feeds do send items that are empty."""
        if fields.is_kill(article):
            return bool(article.id or article.url)
        return bool(article.published_ms and (article.id or self.document.format == "rss"))

    def _settle_dates(
        self, records: list[tuple[int, Record]], build: Callable[[Record], Article | None]
    ) -> None:
        for _, record in records:
            with suppress(BadRecord, OrderUnsettled):
                build(record)
        self._pending.clear()
        self.dates.settle()

    def article(
        self,
        id: str,
        title: str,
        body: str,
        source: str = "",
        url: str = "",
        language: str = "",
        categories: Iterable[str] = (),
    ) -> Article:
        """`body` is plain text already; the rest is cleaned here."""
        source = label(source) or self.options.outlet
        url = url and fields.web_link(url, self.options.base_url)
        title = fields.clean_title(title)
        if " - " in title or " | " in title or not title.isascii():
            title = self._without_outlet(title, source, fields.host_of(url))
        prefix, title = fields.split_prefix(title)
        article = Article(id=label(id), title=title, source=source)
        if prefix:
            article.prefix = prefix
        if body:
            article.body = body
        if url:
            article.url = url
        if language:
            article.language = fields.language_code(language[:40])
        if categories:
            article.categories.extend(dict.fromkeys(filter(None, map(label, categories))))
        opening = body if len(body) <= fields.LONGEST_NOTICE else body[:_LONGEST_OPENING]
        if _may_address_editors(f"{title}\n{opening}" if body else title):
            article.advisory = any(map(fields.announces_withdrawal, (title, body)))
            self._noted = article
        return article

    def _without_outlet(self, title: str, source: str, host: str) -> str:
        feed = self.document.title
        words = outlets.without_outlet(title, source, feed, host)
        # A feed's own name may be a club's or a town's, but another source that it names is none.
        if words == title or source not in (feed, "") or not outlets.may_be_a_pairing(title, words):
            return words
        if self._signs_titles is None:
            titles = map(fields.clean_title, self.titles)
            self._signs_titles = outlets.signs_its_titles(titles, feed, host)
        return words if self._signs_titles else title

    def date(
        self, article: Article, published: str, revised: str = "", others: Iterable[str] = ()
    ) -> None:
        """Dates an item of a feed or wire, which is worth keeping even if its date is garbled.

        `others` are its less exact dates, best first, for when it has neither of the two.
        """
        first, latest = self._moment(published), self._moment(revised)
        set_published(
            article, first or latest or next(filter(None, map(self._moment, others)), None)
        )
        if latest:
            article.revised_ms = latest.ms

    def time(self, text: str) -> int:
        """0 if there is none, or it cannot be read."""
        moment = self._moment(text)
        return moment.ms if moment else 0

    def _moment(self, text: str) -> Moment | None:
        try:
            return self.dates.parse(text) if (text := label(text)) else None
        except BadRecord as fault:
            self._pending.append(f"{fault} (the item is kept without that date)")
            return None

    def status(self, article: Article, status: str) -> None:
        """Sets a wire's publishing status. Call it after `embargo`."""
        if not (status or article.embargo_lifted):
            article.embargo_lifted = False  # usable by default, which lifts nothing
        word = fields.keyword(status) or "usable"
        if word in fields.STATUSES:
            article.status = fields.STATUSES[word]
        elif fields.EMBARGOED.fullmatch(word):
            article.embargo_open = not article.embargo_until_ms
        else:
            raise BadRecord(
                f"the status {quoted(status)} is unknown, so the item may not be usable"
            )

    def status_if_known(self, article: Article, status: str) -> None:
        """For a field that often holds something else, such as "published" or an HTTP status."""
        word = fields.keyword(status.partition(" until")[0]).removeprefix("status_")
        if word in fields.STATUSES or fields.EMBARGOED.fullmatch(word):
            self.status(article, word)

    def embargo(self, article: Article, *until: str) -> None:
        """Embargoes an article to the last of the times. If one cannot be read, it has none."""
        try:
            times = [self.dates.instant(time) for time in map(label, until) if time]
        except BadRecord as fault:
            times = []
            self._pending.append(f"{fault} (the item is kept, embargoed with no release time)")
        article.embargo_until_ms, article.embargo_open = max(times, default=0), not any(times)

    def embargo_from_fields(self, article: Article, values: Iterable[tuple[str, Any]]) -> None:
        """Takes any of a record's named values; those that are not about an embargo are ignored."""
        texts = embargo_fields.texts_of(values)
        if (times := embargo_fields.release_times(texts)) is not None:
            self.embargo(article, *times)
        elif (lifted := embargo_fields.says_lifted(texts)) is not None:
            article.embargo_lifted = lifted

    def embargo_from_notes(self, article: Article, notes: Iterable[str] = ()) -> None:
        """For slugs and notes to editors. Call it last: it needs the date, and a field wins."""
        if (notes := list(filter(None, notes))) or article is self._noted:
            from newsloom.gatherer.formats.common.embargo_notes import hold_if_noted

            hold_if_noted(article, self.dates, notes)

    def add(self, article: Article) -> None:
        """Adds an article that the record being built encloses."""
        if article.ByteSize() > self.options.limits.article_bytes:
            self._pending.append(
                f"the article is over the limit of {size(self.options.limits.article_bytes)}"
            )
        else:
            self._pending.append(article)

    def act_on(self, notice: Article, other: str, status: str) -> None:
        """If `notice` withdraws the item `other`, a kill of that item follows it."""
        kill = Article(
            id=label(other),
            status=fields.STATUSES.get(fields.keyword(status), STATUS_USABLE),
            published_ms=notice.published_ms,
            precision=notice.precision,
            revised_ms=notice.revised_ms,
            derived_from=[notice.id],
        )
        if fields.is_kill(kill) and kill.id:
            self._pending.append(kill)


def version_of(article: Article) -> tuple[str, str, int]:
    return article.id, article.version, article.revised_ms


def _may_address_editors(text: str) -> bool:
    """A quick test, which spares most articles the patterns for withdrawals and embargoes."""
    text = text.lower()
    return (
        fields.may_withdraw(text) or "embargo" in text
        or "for release" in text or "sperrfrist" in text or "hfr" in text
        or ("not " in text and ("before" in text or "until" in text))
    )  # fmt: skip


def set_published(article: Article, published: Moment | None) -> None:
    if published is None:
        article.precision = PRECISION_RECEIPT
        return
    article.published_ms = published.ms
    if published.day_only:
        article.precision = PRECISION_DAY


def _reduced_to_kill(article: Article, limit: int) -> Article:
    """A kill counts even if it repeats a text that is too long to keep."""
    article.ClearField("body")
    if not fields.is_kill(article) or article.ByteSize() > limit:
        raise BadRecord(f"the article is over the limit of {size(limit)}")
    return article

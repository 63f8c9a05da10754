"""ANPA 1312, the teleprinter format of American agencies and Kyodo."""

import re
from itertools import takewhile

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.agency.teletype import (
    Framing,
    Message,
    each_message,
    unwrapped,
)
from newsloom.gatherer.formats.agency.teletype_kills import note_kills
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.plain_text import label
from newsloom.gatherer.formats.common.streams import Stream
from newsloom.gatherer.formats.detect import UNFRAMED_ANPA

_CATEGORY = re.compile(r"\n\w (\w)")
_SLUG = re.compile(r"(?:\*\d+< \^)?((?:BC|AP|AM|PM)-.*?)(?:,\d+)?")
_NOTE = re.compile(r"Eds[.:]|EDS:|By [A-Z]|AP Photo|With (?:BC|AP)-")
_RELEASE = re.compile(r"For [Rr]elease|ADVANCE FOR|H(?:OLD FOR RELEASE|old for release|FR)\b")
# The priorities of advances for a weekday and for a Sunday.
_ADVANCE = re.compile(r"\n[as] \w")
_FRAMING = Framing(
    UNFRAMED_ANPA,
    re.compile(r".*\n.*\n"),
    re.compile(r"^\s{0,9}?[A-Z]{2,4}-[\w:]{2,5}-\d\d-\d\d-\d\d\b", re.M),
)
_DAY = re.compile(r"(?<![\d:])(\d\d)-(\d\d)-(\d\d)\b")
_TIME = re.compile(r"(?<!\d)(\d\d):(\d\d)(?!\d)|(?<![\d-])(\d\d)(\d\d) ?([A-Z]{2,4})?(?!\d)")
_SENDERS = {"AP": "AP", "KWS": "Kyodo"}
_TYPESETTING = {"``": '"', "''": '"', " _ ": " — "}


def read(stream: Stream, builder: ArticleBuilder) -> Items:
    builder.document.format = "anpa1312"
    return each_message(stream, _FRAMING, lambda message: _article(message, builder), builder)


def _article(message: Message, builder: ArticleBuilder) -> Article:
    # The slug, headline, notes and byline stand flush left, above the indented text.
    flush = list(takewhile(lambda line: line[:1] not in ("", " ", "\t", "\x08"), message.lines))
    heading = [_plain(line) for line in flush]
    slug = _SLUG.fullmatch(label(heading[0])[:200]) if heading else None
    first = 1 if slug else 0
    last = next((at for at, line in enumerate(flush[:4]) if line.rstrip().endswith("+")), first)
    title = " ".join(heading[first : last + 1])
    if _NOTE.match(title) or (flush[first:] and flush[first][0] == "^" and _RELEASE.match(title)):
        title = ""
    below = message.lines[len(flush) :]
    text = unwrapped(_as_text(line) for line in below if not line.lower().startswith("^end adv"))
    if not text:  # a digest is all headings
        text = unwrapped(f" {line}" for line in heading[last + 1 :] if not _NOTE.match(line))
    for written, meant in _TYPESETTING.items():
        text = text.replace(written, meant)

    sender = message.trailer.partition("-")[0]
    article = builder.article(
        "",  # the sequence number starts again every day
        title,
        text,
        source=_SENDERS.get(sender, ""),
        categories=_CATEGORY.findall(message.header)[:1],
    )
    credits.set_author(article, [line for line in heading[last + 1 :] if line.startswith("By ")])
    article.slug = slug[1] if slug else ""
    builder.date(article, _sent(message.trailer, day_first=sender == "KWS"))
    notes = [*heading[:first], *heading[last + 1 :]] if title else heading
    closing = [_plain(line) for line in message.lines[-4:] if line.startswith("^")]
    builder.embargo_from_notes(article, [*message.header.split("\n")[1:], *notes, *closing])
    if _ADVANCE.search(message.header) and not article.embargo_until_ms:
        article.embargo_open = True
    note_kills(article, message.header, builder)
    return article


def _plain(line: str) -> str:
    """A line less the marks that tell a typesetter how to set it."""
    return line.rstrip().removeprefix("^").rstrip("<=+").strip()


def _as_text(line: str) -> str:
    if line.startswith("\x08"):  # a row of a table
        return " " + _plain(line[1:]).replace(";", " ")
    return " " + _plain(line) if line.startswith("^") else line.rstrip().removesuffix("<")


def _sent(trailer: str, day_first: bool) -> str:
    day = _DAY.search(trailer)
    if not day:
        return ""
    month, date = (day[2], day[1]) if day_first else (day[1], day[2])
    year = int(day[3]) + (1900 if int(day[3]) >= 69 else 2000)
    time = _TIME.search(trailer)
    clock = f"{time[1] or time[3]}:{time[2] or time[4]} {time[5] or ''}" if time else ""
    return f"{year}-{month}-{date} {clock}".strip().replace(" GMT", "Z")

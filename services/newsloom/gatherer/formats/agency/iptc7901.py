"""IPTC 7901, the teleprinter format of European agencies."""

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
from newsloom.gatherer.formats.common.embargo_notes import is_embargo_note
from newsloom.gatherer.formats.common.plain_text import label
from newsloom.gatherer.formats.common.streams import Stream
from newsloom.gatherer.formats.detect import UNFRAMED_IPTC_7901

_TRAILER = re.compile(r"(\d\d)(\d\d)(\d\d)(?: ([A-Za-z]{2,4}))? ([^\W\d]{3,4}) (\d{4}|\d\d)\b")
_BYLINE = re.compile(r"(?:By|Von|Par|Por|Di|Door) \S+ \S")
_PRIVATE = re.compile("is not intended for publication|sind nicht zur Veröffentlichung bestimmt")
_LONGEST_HEADING = 8
_FRAMING = Framing(
    UNFRAMED_IPTC_7901,
    # The keywords may be missing. They have slashes, or are one word, or stand alone.
    re.compile(r".*\n\s*+(?:(?=.{1,200}\n)(?!.*= *\n)(?:.*/.*|\S+ *|.*(?=\n *\n.*=))\n)?"),
    re.compile(r"^[ ]*[0-3]\d[0-2]\d[0-5]\d(?: +[^\W\d]{2,4}){0,2}(?: \d{2,4})?[ ]*$", re.M),
)


def read(stream: Stream, builder: ArticleBuilder) -> Items:
    builder.document.format = "iptc7901"
    return each_message(stream, _FRAMING, lambda message: _article(message, builder), builder)


def _article(message: Message, builder: ArticleBuilder) -> Article:
    routing, _, keywords = message.header.strip().partition("\n")
    # Source and number, priority, category and word count; then whatever the agency likes.
    fields = routing.split()
    heading, text = _split_heading(message.lines)
    title, notes = _split_title(heading)
    article = builder.article(
        "",  # the message number starts again every day
        title,
        unwrapped(takewhile(lambda line: not _PRIVATE.search(line), text)),
        source=fields[-2] if len(fields) > 5 and fields[-2].isalpha() else "",
        categories=fields[2:3],
    )
    credits.set_author(article, filter(_BYLINE.match, map(label, heading[1:])))
    article.slug = label(f"{keywords} ({', '.join(notes)})" if notes else keywords)
    if sent := _TRAILER.search(message.trailer):
        day, hour, minute, zone, month, year = sent.groups("")
        builder.date(article, f"{day} {month} {year} {hour}:{minute} {zone.upper()}")
    else:
        builder.date(article, "")  # the month and year are optional
    builder.embargo_from_notes(article, [keywords, *notes])
    note_kills(article, message.header, builder)
    return article


def _split_heading(lines: list[str]) -> tuple[list[str], list[str]]:
    """A heading ends with "=", or failing that is a first line that stands alone."""
    for count, line in enumerate(lines[:_LONGEST_HEADING], 1):
        if line.rstrip().endswith("="):
            return [*lines[: count - 1], line.rstrip(" =")], lines[count:]
    stands_alone = len(lines) > 1 and not lines[0].startswith(" ") and not lines[1][:1].strip()
    return (lines[:1], lines[1:]) if stands_alone else ([], lines)


def _split_title(heading: list[str]) -> tuple[str, list[str]]:
    """The headline, and the notes around it such as "1ST LEAD" and "(Achtung)"."""
    words: list[str] = []
    notes: list[str] = []
    for line in filter(None, map(label, heading)):
        if words and _BYLINE.match(line):
            break
        is_note = line.isupper() or (line[0], line[-1]) == ("(", ")") or is_embargo_note(line)
        if is_note:
            notes.append(line.strip("()"))
        else:
            words.append(line)
    return " ".join(words or notes[-1:]), notes

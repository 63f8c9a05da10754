"""Reuters-21578. Its SGML is not XML, so it is cut up by its few fixed tags."""

import re
from collections.abc import Iterator

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.errors import BadRecord
from newsloom.gatherer.formats.common.plain_text import printable, unescape
from newsloom.gatherer.formats.common.streams import Stream

_ID = re.compile(r'NEWID="(\d+)"')
# A few dates have noise after them, or in place of the hour.
_DATE = re.compile(r"\d\d?-[A-Za-z]{3}-\d{4}(?: +(?:[01]\d|2[0-3]):\d\d:\d\d)?")
_CATEGORY = re.compile(r"<D>([^<]*)</D>")
_SIGN_OFF = re.compile(r"\sReuters?\Z", re.IGNORECASE)


def read(stream: Stream, builder: ArticleBuilder) -> Items:
    builder.document.format = "reuters-21578"
    text = stream.text(builder.options.limits)
    return builder.each(_records(text), lambda record: _article(record, builder))


def _records(text: str) -> Iterator[tuple[int, str]]:
    before, *records = re.split(r"<REUTERS(?=\s)", text)
    line = 1 + before.count("\n")
    for record in records:
        yield line, record
        line += record.count("\n")


def _article(record: str, builder: ArticleBuilder) -> Article:
    if "</REUTERS>" not in record:
        raise BadRecord("the record is cut short")
    title, body = _inside(record, "TITLE"), _inside(record, "BODY")
    if 'TYPE="UNPROC"' in record:
        heading, indented, body = _inside(record, "TEXT").partition("\n    ")
        title, body = (
            (heading, body) if indented and len(heading) < 200 else ("", heading + indented + body)
        )
    identifier = _ID.search(record)
    article = builder.article(
        identifier[1] if identifier else "",
        printable(unescape(title)),
        _SIGN_OFF.sub("", printable(unescape(body))).rstrip(),
        source="Reuters",
        language="en",
        categories=_CATEGORY.findall(_inside(record, "TOPICS") + _inside(record, "PLACES")),
    )
    credits.set_author(article, [_inside(record, "AUTHOR")])
    written = _inside(record, "DATE")
    builder.date(article, date[0] if (date := _DATE.search(written)) else written)
    return article


def _inside(record: str, tag: str) -> str:
    content, closed, _ = record.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")
    return content if closed else ""

"""Cited timelines, oldest first."""

import csv
import io
import re
from collections.abc import Sequence
from urllib.parse import quote

from newsloom.contracts.publisher_pb2 import ExportTimelineRequest, ThreadedArticle
from newsloom.publisher.documents.times import as_given
from newsloom.runtime.printable import printable, text_cell

COLUMNS = (
    "published", "title", "lead", "source", "url", "id", "key", "thread", "event", "copy_of",
    "superseded_by", "differentia",
)  # fmt: skip

_CSV = ExportTimelineRequest.FORMAT_CSV
# Markup, and what would make a renderer link an address or a mention that is only quoted.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&#|~$!{}@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def as_text(title: str, articles: Sequence[ThreadedArticle], format: int) -> str:
    return as_csv(articles) if format == _CSV else as_markdown(title, articles)


def as_file(text: str, format: int) -> bytes:
    """Excel reads a file with no byte-order mark in the local code page."""
    return text.encode("utf-8-sig" if format == _CSV else "utf-8")


def as_csv(articles: Sequence[ThreadedArticle]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    for article in articles:
        cells = {"published": as_given(article), "differentia": ", ".join(article.differentia)}
        values = (str(cells[name] if name in cells else getattr(article, name)) for name in COLUMNS)
        writer.writerow(map(text_cell, values))
    return out.getvalue()


def as_markdown(title: str, articles: Sequence[ThreadedArticle]) -> str:
    """A copy is cited on its original's line."""
    reports = {article.key for article in articles if not article.copy_of}
    citations: dict[str, list[str]] = {}
    for article in articles:
        line = article.copy_of if article.copy_of in reports else article.key
        citations.setdefault(line, []).append(_citation(article))
    lines = [f"# {_inert(title)}", ""]
    for article in articles:
        if cited := citations.get(article.key):
            time = as_given(article)
            time = f"{time[:10]} {time[11:16]} UTC" if "T" in time else time
            note = " (superseded)" if article.superseded_by else ""
            text = _inert(article.title or article.lead)
            lines.append(f"- **{time}** {text}{note} — {'; '.join(dict.fromkeys(cited))}")
    return "\n".join(lines) + "\n"


def _citation(article: ThreadedArticle) -> str:
    source = _inert(article.source or "unknown source")
    if article.url:
        return f"[{source}]({quote(article.url, safe=':/?#@!$&*+,;=%')})"
    return f"{source}, {_inert(article.id)}" if article.id else source


def _inert(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text).strip())

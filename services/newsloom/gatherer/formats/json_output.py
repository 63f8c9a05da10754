"""An article as a line of `newsloom read`, which the JSON Lines reader takes back."""

from collections.abc import Iterator
from functools import lru_cache

import orjson

from newsloom.contracts.articles_pb2 import (
    PRECISION_DAY,
    PRECISION_RECEIPT,
    STATUS_CANCELED,
    STATUS_USABLE,
    STATUS_WITHHELD,
    Article,
)
from newsloom.domain.errors import Problem
from newsloom.domain.times import from_ms
from newsloom.gatherer.formats.common.article_builder import Items
from newsloom.gatherer.formats.common.fields import headline, is_kill

_STATUSES = {STATUS_USABLE: "usable", STATUS_WITHHELD: "withheld", STATUS_CANCELED: "canceled"}
_PRECISIONS = {PRECISION_DAY: "day", PRECISION_RECEIPT: "none"}


def json_lines(items: Items) -> Iterator[bytes | Problem]:
    """A line for each item. A kill that an item made of another is part of that item's line."""
    held: Article | None = None
    for item in items:
        if isinstance(item, Problem):
            yield item
        elif held is None:
            held = item
        else:
            made = _is_made_by(item, held)
            yield _line(held, item if made else None)
            held = None if made else item
    if held is not None:
        yield _line(held, None)


def _is_made_by(kill: Article, notice: Article) -> bool:
    return is_kill(kill) and kill.derived_from == [notice.id] and not (kill.title or kill.body)


def _line(article: Article, kill: Article | None) -> bytes:
    return orjson.dumps(fields_of(article, kill), option=orjson.OPT_APPEND_NEWLINE)


def fields_of(article: Article, kill: Article | None = None) -> dict[str, object]:
    embargoed = article.embargo_open or article.embargo_until_ms
    return {
        "id": article.id or None,
        "title": headline(article),
        "body": article.body,
        "published": None if article.precision == PRECISION_RECEIPT else _iso(article.published_ms),
        "precision": _PRECISIONS.get(article.precision, "time"),
        "updated": _iso(article.revised_ms) if article.revised_ms else None,
        "url": article.url or None,
        "source": article.source or None,
        "author": article.author or None,
        "image_url": article.image_url or None,
        "language": article.language or None,
        "categories": article.categories[:],
        "version": article.version or None,
        "status": _STATUSES.get(article.status, "embargoed" if embargoed else "usable"),
        "embargo_until": _iso(article.embargo_until_ms + 999) if article.embargo_until_ms else None,
        "embargo_open": article.embargo_open,
        "embargo_lifted": article.embargo_lifted and not embargoed,
        "prefix": article.prefix or None,
        "slug": article.slug or None,
        "derived_from": article.derived_from[:],
        "acts_on": kill and {"id": kill.id, "status": _STATUSES[kill.status]},
        "advisory": article.advisory,
    }


@lru_cache(maxsize=16)
def _iso(ms: int) -> str:
    return from_ms(ms).isoformat(timespec="seconds").replace("+00:00", "Z")

"""Flat records with named fields: a CSV row, or a JSON object of no standard."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

from newsloom.contracts.articles_pb2 import PRECISION_DAY, Article
from newsloom.gatherer.formats.common import credits, fields
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, set_published
from newsloom.gatherer.formats.common.dates import Moment
from newsloom.gatherer.formats.common.errors import BadRecord
from newsloom.gatherer.formats.common.fields import Object, child, first, string, strings
from newsloom.gatherer.formats.common.plain_text import label, prose

_USUAL = ("id", "title", "body", "summary", "published", "time", "source", "url", "language")
_LISTS = ("categories", "author", "image_url")
_LONGEST_LIST = 1 << 20
_LIST_ITEM = re.compile(r"[^,;|]+")


def build_function(keys: Mapping[str, Any], builder: ArticleBuilder) -> Callable[[Any], Article]:
    """Builds articles from records that hold each field under `keys[field]`."""
    id, title, body, summary, published, time, source, url, language = map(keys.get, _USUAL)
    categories, author, image = map(keys.get, _LISTS)
    rare = {field: key for field, key in keys.items() if field not in _USUAL + _LISTS}
    moment = lru_cache(maxsize=16)(partial(_moment, builder))  # neighbours often share a time

    def build(record: Any) -> Article:
        text = "" if body is None else prose(string(record[body]))
        if summary is not None and not text:
            text = prose(string(record[summary]))
        article = builder.article(
            "" if id is None else string(record[id]),
            "" if title is None else string(record[title]),
            text,
            "" if source is None else string(record[source]),
            "" if url is None else string(record[url]),
            "" if language is None else string(record[language]),
            () if categories is None else _listed(record[categories]),
        )
        if author is not None:
            credits.set_author(article, _names(record[author]))
        if image is not None:
            credits.set_image(article, credits.links_in(record[image]), builder.options.base_url)
        when = "" if published is None else string(record[published])
        if time is not None and ":" not in when:
            when = _with_time(when, string(record[time]))
        if rare:
            _life_cycle(article, when, {field: record[key] for field, key in rare.items()}, builder)
        else:
            set_published(article, moment(when))
        return article

    return build


def _with_time(day: str, time: str) -> str:
    if not day.strip() or ":" not in time:
        return day
    return time if re.search(r"\d{4}[-/]", time) else f"{day} {time}"


def _moment(builder: ArticleBuilder, text: str) -> Moment | None:
    return None if (text := label(text)).lower() in fields.NOTHING else builder.dates.parse(text)


def _life_cycle(article: Article, published: str, values: Object, builder: ArticleBuilder) -> None:
    article.version = label(first(values, "version"))
    article.slug = label(first(values, "slug"))
    article.derived_from.extend(map(label, _listed(values.get("derived_from"))))
    builder.embargo_from_fields(
        article, ((field.rpartition("/")[2], value) for field, value in values.items())
    )
    builder.status_if_known(article, first(values, "status"))

    if not fields.is_kill(article):
        _moment(builder, published)  # a bad date costs the record, but never a kill
    published, updated = (
        "" if date.strip().lower() in fields.NO else date
        for date in (published, first(values, "updated"))
    )
    builder.date(article, published, updated)
    if values.get("precision") == "day" and article.published_ms:
        article.precision = PRECISION_DAY
    if other := child(values, "acts_on"):
        builder.act_on(article, first(other, "id"), first(other, "status"))


def _listed(value: Any) -> list[str]:
    """A list, or a cell that spells one: "a; b", or "['a', 'b']" as pandas writes it."""
    if not isinstance(value, str):
        return strings(value)
    value = value[:_LONGEST_LIST]
    if value.startswith("[") and value.endswith("]"):
        return [name for item in _LIST_ITEM.findall(value[1:-1]) if (name := item.strip(" '\""))]
    return _LIST_ITEM.findall(value)


def _names(value: Any) -> list[str]:
    """Unless a cell spells a list, it is one byline, whatever commas it has."""
    return _listed(value) if isinstance(value, str) and value.startswith("[") else strings(value)


def no_text(names: list[str]) -> BadRecord:
    shown = ", ".join(label(name)[:30] for name in names[:12]) or "none"
    return BadRecord(
        f"no title or body among the fields ({shown}); name one with --column title=NAME"
    )

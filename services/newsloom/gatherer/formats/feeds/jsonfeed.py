"""JSON Feed 1 and 1.1."""

from typing import Any

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.errors import BadRecord
from newsloom.gatherer.formats.common.fields import (
    LONGEST_SHARED,
    Object,
    children,
    first,
    strings,
    web_link,
)
from newsloom.gatherer.formats.common.plain_text import from_html, label, prose


def recognises(feed: Object) -> bool:
    named = "jsonfeed.org" in first(feed, "version") or feed.keys() & {"feed_url", "home_page_url"}
    return bool(named) and isinstance(feed.get("items"), list)


def read(feed: Object, builder: ArticleBuilder) -> Items:
    document = builder.document
    document.format, document.title = "jsonfeed", label(first(feed, "title")[:LONGEST_SHARED])
    base = builder.options.base_url or first(feed, "feed_url", "home_page_url")
    authors = _authors(feed)
    builder.titles = (first(item, "title") for item in children(feed, "items"))

    def build(item: Any) -> Article:
        if not isinstance(item, dict):
            raise BadRecord("not a JSON object")
        content = from_html(first(item, "content_html")) or prose(first(item, "content_text"))
        article = builder.article(
            first(item, "id"),
            first(item, "title"),
            content or prose(first(item, "summary")),
            source=builder.options.outlet or document.title,
            url=web_link(first(item, "url", "external_url"), base),
            language=first(item, "language") or first(feed, "language"),
            categories=strings(item.get("tags")),
        )
        credits.set_author(article, _authors(item) or authors)
        credits.set_image(article, (first(item, key) for key in ("image", "banner_image")), base)
        builder.date(article, first(item, "date_published"), first(item, "date_modified"))
        builder.embargo_from_fields(article, item.items())
        document.note_summary(article, full=bool(content))
        return article

    return builder.each(enumerate(feed["items"], 1), build, "item")


def _authors(record: Object) -> list[str]:
    return strings(record.get("authors") or record.get("author"))

"""RSS 0.90 to 2.0, and RSS 1.0's RDF."""

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.fields import LONGEST_SHARED, clean_title, keyword, web_link
from newsloom.gatherer.formats.common.html import element_text
from newsloom.gatherer.formats.common.plain_text import prose
from newsloom.gatherer.formats.common.xml import (
    Element,
    each_element,
    embargo_fields_of,
    find,
    first_text,
    named_children,
    text_of,
    value,
)
from newsloom.gatherer.formats.feeds import media

_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_FULL_TEXT = ("content:encoded", "atom:content", "other:encoded", "other:full-text", "fulltext")


def read(root: Element, builder: ArticleBuilder) -> Items:
    found = find(root, "channel")
    channel = named_children(root if found is None else found)
    document = builder.document
    document.title = clean_title(first_text(channel, "title", "dc:title")[:LONGEST_SHARED])
    if (minutes := first_text(channel, "ttl")).isdecimal() and len(minutes) < 9:
        document.ttl_s = 60 * int(minutes)
    base = builder.options.base_url or first_text(channel, "link")
    language = first_text(channel, "language", "dc:language")

    builder.titles = (value(item, "title") for item in root.iter("{*}item"))

    def build(element: Element) -> Article:
        item = named_children(element)
        content = _prose(item, *_FULL_TEXT)
        article = builder.article(
            first_text(item, "guid", "dc:identifier") or element.get(_ABOUT, ""),
            first_text(item, "title", "dc:title", "media:title"),
            content or _prose(item, "description", "dc:description", "media:description"),
            source=clean_title(first_text(item, "source"))
            or builder.options.outlet
            or document.title,
            url=web_link(first_text(item, "link"), base) or _other_link(item),
            language=first_text(item, "dc:language") or language,
            categories=map(text_of, item.get("category", []) + item.get("dc:subject", [])),
        )
        authors = item.get("dc:creator") or item.get("author") or item.get("atom:author", [])
        credits.set_author(article, (value(each, "name", "") for each in authors))
        credits.set_image(article, media.images(item), base)
        builder.date(
            article,
            first_text(item, "pubdate", "dc:date", "dc:issued", "dc:created", "atom:published"),
            first_text(item, "atom:updated", "dc:modified"),
            (first_text(item, name) for name in ("date", "published", "updated")),
        )
        builder.embargo_from_fields(article, embargo_fields_of(item))
        document.note_summary(article, full=bool(content))
        return article

    return each_element(root.iter("{*}item"), build, builder)


def _prose(item: dict[str, list[Element]], *names: str) -> str:
    for element in (element for name in names for element in item.get(name, ())):
        if text := element_text(element) if len(element) else prose(element.text or ""):
            return text
    return ""


def _other_link(item: dict[str, list[Element]]) -> str:
    links = [
        *(
            text_of(guid)
            for guid in item.get("guid", ())
            if keyword(value(guid, "@isPermaLink")) != "false"
        ),
        *(
            value(link, "@href")
            for link in item.get("atom:link", ())
            if link.get("rel") in (None, "alternate")
        ),
    ]
    return next(filter(None, map(web_link, links)), "")

"""Atom 1.0, and the 0.3 draft."""

from collections.abc import Iterator
from itertools import chain

from newsloom.contracts.articles_pb2 import STATUS_WITHHELD, Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.fields import LONGEST_SHARED, clean_title, web_link
from newsloom.gatherer.formats.common.html import element_text
from newsloom.gatherer.formats.common.plain_text import from_html, prose
from newsloom.gatherer.formats.common.xml import (
    XML_LANG,
    Element,
    each_element,
    embargo_fields_of,
    find_all,
    first_text,
    inherited,
    named_children,
    text_of,
    value,
)
from newsloom.gatherer.formats.feeds import media

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_TOMBSTONE = "deleted-entry"


def read(root: Element, builder: ArticleBuilder) -> Items:
    document = builder.document
    feed = named_children(root) if root.tag.endswith("feed") else {}
    document.title = clean_title(first_text(feed, "title")[:LONGEST_SHARED])
    address = builder.options.base_url or _link(feed, "self", "") or _link(feed, "alternate", "")
    builder.titles = (value(entry, "title") for entry in root.iter("{*}entry"))

    def build(element: Element) -> Article:
        if element.tag.endswith(_TOMBSTONE):
            return _deletion(element, builder)
        entry = named_children(element)
        content = _text(entry.get("content", []))
        article = builder.article(
            first_text(entry, "id"),
            first_text(entry, "title"),
            content
            or _text(entry.get("summary", []))
            or prose(value(element, "group/description")),
            source=value(element, "source/title") or builder.options.outlet or document.title,
            url=_link(entry, "alternate", address),
            language=inherited(element, XML_LANG),
            categories=(
                value(category, "@label", "@term") for category in entry.get("category", ())
            ),
        )
        authors = entry.get("author") or entry.get("dc:creator")
        # By RFC 4287, an entry with no author has its source's, or else the feed's.
        authors = authors or find_all(element, "source/author") or feed.get("author", [])
        credits.set_author(article, (value(each, "name" if len(each) else "") for each in authors))
        images = chain(_enclosed_images(entry, address), media.images(entry))
        credits.set_image(article, images, _base_of(element, address))
        builder.date(
            article,
            first_text(entry, "published", "issued", "created", "dc:date"),
            first_text(entry, "updated", "modified"),
        )
        builder.embargo_from_fields(article, embargo_fields_of(entry))
        document.note_summary(article, full=bool(content))
        return article

    return each_element(root.iter("{*}entry", "{*}" + _TOMBSTONE), build, builder)


def _deletion(tombstone: Element, builder: ArticleBuilder) -> Article:
    """By RFC 6721 a later entry may bring a deleted one back, so it is withheld, not canceled."""
    article = builder.article(value(tombstone, "@ref"), "", "")
    article.status = STATUS_WITHHELD
    builder.date(article, "", value(tombstone, "@when"))
    return article


def _text(constructs: list[Element]) -> str:
    for construct in constructs:
        kind = construct.get("type", "text").lower()
        if len(construct):
            return element_text(construct)
        if "html" in kind:
            return from_html(text_of(construct))
        if kind.startswith("text"):
            return prose(text_of(construct))
    return ""


def _link(parent: dict[str, list[Element]], relation: str, base: str) -> str:
    for link in parent.get("link", ()):
        if link.get("rel", "alternate") == relation and (href := link.get("href")):
            return web_link(href, _base_of(link, base))
    return ""


def _enclosed_images(entry: dict[str, list[Element]], base: str) -> Iterator[str]:
    for link in entry.get("link", ()):
        href = link.get("href", "")
        if link.get("rel") == "enclosure" and credits.is_image(href, link.get("type", "")):
            yield web_link(href, _base_of(link, base))


def _base_of(element: Element, base: str) -> str:
    for each in (*reversed(list(element.iterancestors())), element):
        base = web_link(each.get(_XML_BASE, "")[:LONGEST_SHARED], base) or base
    return base

"""CDF 0.4, Atom and the paper's thread XML."""

from collections.abc import Iterable

from lxml import etree

from newsloom.contracts.publisher_pb2 import GetThreadResponse
from newsloom.domain.thread_xml import XmlArticle, thread_document, xml_text
from newsloom.publisher.documents.feed import NAMESPACE, Feed, Item, Note
from newsloom.publisher.documents.times import to_the_minute, to_the_second

ATOM = "http://www.w3.org/2005/Atom"
POLL_MINUTES = 5


def cdf(feed: Feed) -> bytes:
    attributes = {
        "HREF": feed.address("cdf"),
        "BASE": feed.links.base,
        "LASTMOD": to_the_minute(feed.time_ms),
    }
    channel = etree.Element("CHANNEL", attributes, nsmap={"nl": NAMESPACE})
    _add(channel, "TITLE", feed.title)
    _add(channel, "ABSTRACT", feed.abstract)
    _add(_add(channel, "SCHEDULE"), "INTERVALTIME", MIN=str(POLL_MINUTES))
    _annotate(channel, [*feed.position, *feed.notes])
    for item in feed.items:
        element = _add(channel, "ITEM", HREF=item.link, LASTMOD=to_the_minute(item.time_ms))
        _add(element, "TITLE", item.title)
        _add(element, "ABSTRACT", item.abstract)
        _annotate(element, item.notes)
    return _document(channel)


def atom(feed: Feed) -> bytes:
    urn = feed.links.urn("thread", feed.thread) if feed.thread else feed.links.urn()
    notes = [*feed.position, *feed.notes]
    return atom_of(urn, feed.title, feed.abstract, feed.address("atom"), notes, feed.items)


def atom_of(
    urn: str, title: str, subtitle: str, address: str, notes: list[Note], items: list[Item]
) -> bytes:
    root = etree.Element("feed", xmlns=ATOM, nsmap={"nl": NAMESPACE})
    _add(root, "id", urn)
    _add(root, "title", title)
    _add(root, "subtitle", subtitle)
    _add(root, "updated", to_the_second(max((item.time_ms for item in items), default=0)))
    _add(_add(root, "author"), "name", "Newsloom")
    _add(root, "link", rel="self", href=address)
    _annotate(root, notes)
    for item in items:
        entry = _add(root, "entry")
        _add(entry, "id", item.urn)
        _add(entry, "title", item.title)
        _add(entry, "updated", to_the_second(item.time_ms))
        _add(entry, "link", rel="alternate", href=item.page)
        _add(entry, "summary", item.abstract)
        if item.author:
            _add(_add(entry, "author"), "name", item.author)
        _annotate(entry, item.notes)
    return _document(root)


def thread_xml(whole: GetThreadResponse) -> bytes:
    children: dict[str, list[str]] = {article.key: [] for article in whole.articles}
    for article in whole.articles:
        for parent in article.parents:
            children[parent.key].append(article.key)
    articles = [
        XmlArticle(
            article.key,
            article.url,
            article.title or article.lead,
            article.genus,
            article.differentia,
            children[article.key],
        )
        for article in whole.articles
    ]
    return thread_document(whole.thread.id, articles) + (
        f'<?newsloom sequence="{whole.sequence}"?>\n'.encode()
    )


def _add(parent: etree._Element, tag: str, text: str = "", **attributes: str) -> etree._Element:
    element = etree.SubElement(parent, tag, {k: xml_text(v) for k, v in attributes.items()})
    element.text = xml_text(text) or None
    return element


def _annotate(parent: etree._Element, notes: Iterable[Note]) -> None:
    for name, value in notes:
        _add(parent, f"{{{NAMESPACE}}}{name}", str(value))


def _document(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)

"""Uramoto and Takeda's thread XML. thread.xsd is its schema."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from lxml import etree

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WEB_LINK = re.compile("https?://", re.IGNORECASE | re.ASCII)
_SMALL_COMMA = "\ufe50"


@dataclass(frozen=True, slots=True)
class XmlArticle:
    id: str
    url: str
    title: str
    genus: Sequence[str]
    differentia: Sequence[str]
    children: Sequence[str]


def xml_text(text: str) -> str:
    """A space for each character that XML forbids, or that a terminal would obey."""
    return _FORBIDDEN.sub(" ", text)


def web_link(url: str) -> str:
    """The link if it is safe to follow, and otherwise nothing."""
    return xml_text(url) if _WEB_LINK.match(url) else ""


def schema() -> bytes:
    return files("newsloom.domain").joinpath("thread.xsd").read_bytes()


def thread_document(thread_id: int, articles: Iterable[XmlArticle]) -> bytes:
    return _DECLARATION + thread_element(thread_id, articles)


def threads_document(elements: Iterable[bytes]) -> Iterator[bytes]:
    """One document, in pieces, with a `<threads>` element around these from `thread_element`."""
    yield _DECLARATION + b"<threads>\n"
    yield from elements
    yield b"</threads>\n"


def thread_element(thread_id: int, articles: Iterable[XmlArticle]) -> bytes:
    thread = etree.Element("thread", id=str(thread_id))
    for article in articles:
        attributes = {"id": xml_text(article.id), "HREF": web_link(article.url)}
        element = etree.SubElement(thread, "article", attributes)
        etree.SubElement(element, "title").text = xml_text(article.title)
        etree.SubElement(element, "genus").text = _word_list(article.genus)
        etree.SubElement(element, "diff").text = _word_list(article.differentia)
        for child in article.children:
            # The paper's name, though the arc leaves this article.
            etree.SubElement(element, "follows", HREF=f"#{xml_text(child)}")
    return etree.tostring(thread, encoding="utf-8", pretty_print=True)


def _word_list(words: Sequence[str]) -> str:
    # "1,500" must stay one word. NFKC turns the small comma back into a plain one.
    return xml_text(",".join(word.replace(",", _SMALL_COMMA) for word in words))

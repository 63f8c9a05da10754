"""An article's author and image link, from whatever a format gives for them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common.fields import NO, clean_title, first, web_link

_LONGEST_AUTHOR, _MOST_AUTHORS, _LONGEST_LINK = 500, 50, 2000
# The word that opens a byline, in lower case or with a capital. "Von" may also open a surname.
_BY = re.compile(r"(?i:by):? |(?:Von|Par|Por|Door) (?=\S+ \S)")
# RSS gives an author as "address (Name)".
_ADDRESS_AND_NAME = re.compile(r"[^\s@]+@\S+ \((.+)\)")
_LETTER = re.compile(r"[^\W\d_]")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:$|[?#])", re.IGNORECASE)


def set_author(article: Article, names: Iterable[str]) -> None:
    if author := ", ".join(dict.fromkeys(filter(None, map(_name, islice(names, _MOST_AUTHORS))))):
        article.author = author[:_LONGEST_AUTHOR]


def set_image(article: Article, links: Iterable[str], base: str) -> None:
    """Takes the first that is an http or https link."""
    for written in links:
        is_link = len(written) <= _LONGEST_LINK and written.strip().lower() not in NO
        if is_link and (link := web_link(written, base)):
            article.image_url = link
            return


def is_image(link: str, kind: str) -> bool:
    """`kind` is the medium or MIME type that is declared. With none, the file's name tells."""
    return kind.lower().startswith(("image", "photo")) if kind else bool(_IMAGE_FILE.search(link))


def links_in(value: Any) -> list[str]:
    """Of a JSON value that is a link, an object with one, or a list of either."""
    items = value if isinstance(value, list) else [value]
    links = (first(item, "url", "href", "src") if type(item) is dict else item for item in items)
    return [link for link in links if isinstance(link, str)]


def _name(written: str) -> str:
    name = clean_title(written[:_LONGEST_AUTHOR])
    if found := _ADDRESS_AND_NAME.fullmatch(name):
        name = found[1]
    if found := _BY.match(name):
        name = name[found.end() :]
    # An export may give the author's number, or a word for nothing.
    return name.rstrip(" ,") if _LETTER.search(name) and name.lower() not in NO else ""

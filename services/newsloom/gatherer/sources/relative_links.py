"""Relative links in a feed whose own address may hold a key."""

from dataclasses import replace
from urllib.parse import urlsplit

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import Problem
from newsloom.gatherer.feed_names import is_key
from newsloom.gatherer.formats import Document, read_document
from newsloom.gatherer.http.client import Response
from newsloom.gatherer.settings import FeedSettings

_LEFT_OUT = "relative links are left out, since they would show a key in the feed's own address"


def read_polled(reply: Response, feed: str, settings: FeedSettings) -> Document:
    """Addresses that are only fetched inherit the key. Articles' links are published, so do not."""
    parts = urlsplit(str(reply.url))
    path = parts.path.split("/")
    keys = {f"***{place}***": part for place, part in enumerate(path) if is_key(part)}
    masked = "/".join(f"***{n}***" if is_key(part) else part for n, part in enumerate(path))
    base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{masked}"
    document = read_document(
        reply.body, feed, replace(settings.read_options(base), charset=reply.charset)
    )

    def restored(link: str) -> str:
        for mask, key in keys.items():
            link = link.replace(mask, key)
        return link

    document.next_page = restored(document.next_page)
    document.feeds = [replace(each, url=restored(each.url)) for each in document.feeds]
    articles = [each for each in document.items if isinstance(each, Article)]
    revealing = [each for each in articles if restored(each.url) != each.url]
    for article in revealing:
        # The masked link still tells one article from the next.
        article.id, article.url = article.id or article.url, ""
    pictured = [each for each in articles if restored(each.image_url) != each.image_url]
    for article in pictured:
        article.image_url = ""
    if revealing or pictured:
        document.items.append(Problem(feed, None, _LEFT_OUT))
    return document

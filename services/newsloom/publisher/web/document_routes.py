"""CDF, Atom and thread XML."""

from collections.abc import Callable
from functools import partial

import xxhash
from starlette.requests import Request
from starlette.responses import Response

from newsloom.contracts.publisher_pb2 import ListUpdatesRequest
from newsloom.publisher import syndication
from newsloom.publisher.api import PublisherApi
from newsloom.publisher.documents.feed import Links
from newsloom.publisher.documents.xml import atom, cdf
from newsloom.publisher.queries.summaries import summary
from newsloom.publisher.web.endpoint import Endpoint, moved, threaded

XML = "application/xml"  # feed readers object to CDF's own type
TYPES = {"cdf": XML, "xml": XML, "atom": "application/atom+xml"}


def endpoints(publisher: PublisherApi, public_base: str) -> list[Endpoint]:
    def index(suffix: str, request: Request, asked: ListUpdatesRequest) -> Response:
        after = publisher.cursor_of(asked)
        with publisher.read(asked.channel) as snapshot:
            links = Links(public_base or str(request.base_url), snapshot.head.channel)
            feed = syndication.index(snapshot, links, after, asked.history)
        write = cdf if suffix == "cdf" else atom
        return unless_known(request, suffix, (feed.items, feed.notes), lambda: write(feed))

    def thread(suffix: str, request: Request, asked: ListUpdatesRequest) -> Response:
        after = publisher.cursor_of(asked)
        with publisher.read(asked.channel) as snapshot:
            row = snapshot.thread(asked.thread)
            if row.id != asked.thread:
                return moved(request, row.id)
            links = Links(public_base or str(request.base_url), snapshot.head.channel)
            is_reset = not snapshot.continues(after, asked.history)
            version = (summary(snapshot, row).SerializeToString(), after, is_reset)
            write = partial(
                syndication.thread_document, snapshot, links, row, suffix, after, asked.history
            )
            return unless_known(request, suffix, version, write)

    return [
        Endpoint(
            f"/channels/{{channel}}/{path}.{suffix}",
            f"Get {subject} as {name}",
            threaded(partial(answer, suffix)),
            ListUpdatesRequest,
            also=(TYPES[suffix],),
            only=("after", "history") if suffix == "cdf" else (),
        )
        for path, subject, answer in (
            ("index", "a channel", index),
            ("threads/{thread}", "a thread", thread),
        )
        for suffix, name in (("cdf", "CDF"), ("atom", "Atom"), ("xml", "thread XML"))
        if (answer, suffix) != (index, "xml")
    ]


def unless_known(
    request: Request, suffix: str, version: object, write: Callable[[], bytes]
) -> Response:
    """The tag is weak because it leaves out the sequence number, which other threads move."""
    tag = f'"{xxhash.xxh3_128_hexdigest(repr(version).encode())}"'
    headers = {"ETag": f"W/{tag}", "Cache-Control": "private, no-cache"}
    known = request.headers.get("if-none-match", "")
    if tag in known or known == "*":
        return Response(None, 304, headers)
    return Response(write(), 200, headers, TYPES[suffix])

"""The documents of one snapshot, for HTTP and for a static host alike."""

from newsloom.contracts.publisher_pb2 import GetThreadRequest, ListThreadsRequest
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.documents import feed, xml
from newsloom.publisher.documents.feed import Feed, Links
from newsloom.publisher.queries.listing import list_threads
from newsloom.publisher.queries.summaries import summary
from newsloom.publisher.queries.thread import get_thread
from newsloom.publisher.queries.thread_pages import page_of_latest
from newsloom.publisher.queries.updates import Selection, page_of_updates

INDEX_THREADS = 200
ATOM_ENTRIES = 200  # a reader polls it whole, unlike CDF
CHANGES_AT_ONCE = 1_000
RESET = ("reset", "true")


def index(snapshot: Snapshot, links: Links, after: int | None = None, history: str = "") -> Feed:
    """With a cursor that cannot be served, the whole of it, marked as a reset."""
    if after is not None:
        page = page_of_updates(snapshot, Selection(), after, CHANGES_AT_ONCE, history=history)
        if not page.reset:
            return feed.index_changes(links, page, after)
    whole = feed.index_feed(links, list_threads(snapshot, ListThreadsRequest(limit=INDEX_THREADS)))
    if after is not None:
        whole.notes.append(RESET)
    return whole


def thread_document(
    snapshot: Snapshot,
    links: Links,
    thread: ThreadRow,
    suffix: str,
    after: int | None = None,
    history: str = "",
) -> bytes:
    if after is not None:
        page = page_of_updates(
            snapshot, Selection(thread.id), after, CHANGES_AT_ONCE, history=history
        )
        if not page.reset:
            return xml.cdf(feed.thread_changes(links, summary(snapshot, thread), page, after))
    asked = GetThreadRequest(thread=thread.id)
    if suffix == "atom":
        asked.page = page_of_latest(snapshot, thread, ATOM_ENTRIES)
    whole = get_thread(snapshot, asked)
    if suffix == "xml":
        return xml.thread_xml(whole)
    articles = feed.thread_feed(links, whole)
    if after is not None:
        articles.notes.append(RESET)
    return xml.cdf(articles) if suffix == "cdf" else xml.atom(articles)

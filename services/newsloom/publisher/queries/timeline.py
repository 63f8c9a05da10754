"""A thread or a search as a cited timeline."""

from newsloom.contracts.publisher_pb2 import (
    ExportTimelineRequest,
    ExportTimelineResponse,
    SearchRequest,
)
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.documents import timeline
from newsloom.publisher.queries.articles import JoinedArticles
from newsloom.publisher.queries.summaries import summary
from newsloom.publisher.search.hits import find
from newsloom.runtime.errors import TooCostly

MAX_SEARCH_ROWS = 10_000


def export_timeline(snapshot: Snapshot, request: ExportTimelineRequest) -> ExportTimelineResponse:
    if request.HasField("thread"):
        thread = snapshot.thread(request.thread)
        title = summary(snapshot, thread).title
        rows = snapshot.articles_where("thread = ?", thread.id)
    elif request.HasField("search"):
        if request.search.channels:
            raise UserError("a timeline is of one channel")
        title = _describe(request.search)
        hits = find(snapshot, request.search, MAX_SEARCH_ROWS + 1)
        if len(hits) > MAX_SEARCH_ROWS:
            raise TooCostly(f"over {MAX_SEARCH_ROWS:,} articles match; add words or dates")
        rows = snapshot.articles(hit.id for hit in hits)
    else:
        raise UserError("give a thread or a search")
    articles = JoinedArticles(snapshot, rows).views(bodies=False)
    return ExportTimelineResponse(text=timeline.as_text(title, articles, request.format))


def _describe(search: SearchRequest) -> str:
    return (
        ", ".join(filter(None, (search.q, search.query, search.source, search.category)))
        or "Search"
    )

"""Lists of channels and of threads."""

from typing import Any

from newsloom.contracts.publisher_pb2 import (
    ListChannelsResponse,
    ListThreadsRequest,
    ListThreadsResponse,
)
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.queries.filters import ArticleFilter
from newsloom.publisher.queries.languages import channel_languages
from newsloom.publisher.queries.limits import page_token, parse_page, size
from newsloom.publisher.queries.summaries import summaries_of
from newsloom.publisher.queries.top.stories import top_stories

FEW_ARTICLES = 20_000

_COLUMNS = {
    ListThreadsRequest.ORDER_UNSPECIFIED: "latest",
    ListThreadsRequest.ORDER_LATEST: "latest",
    ListThreadsRequest.ORDER_BREAKING: "rank",
    ListThreadsRequest.ORDER_LARGEST: "reports",
}


def list_channels(archive: Archive) -> ListChannelsResponse:
    response, heads = ListChannelsResponse(), archive.heads()
    # `main` is there from the start, and is no use to a newsroom that names its own channels.
    for listed in [head for head in heads if head.sequence] or heads:
        with archive.read(listed.channel) as snapshot:
            head, history, languages = snapshot.head, snapshot.history, channel_languages(snapshot)
        response.channels.add(
            name=head.channel,
            sequence=head.sequence,
            history=history,
            clock_ms=head.clock,
            articles=head.articles,
            threads=head.threads,
            languages=languages,
        )
    return response


def list_threads(snapshot: Snapshot, request: ListThreadsRequest) -> ListThreadsResponse:
    if request.order == ListThreadsRequest.ORDER_TOP:
        return top_stories(snapshot, request)
    if request.order not in _COLUMNS:
        raise UserError("order is top, latest, breaking or largest")
    column, limit = _COLUMNS[request.order], size("limit", request.limit, 50)
    # The plus keeps the planner on the index that gives the order.
    conditions, bindings = ["+reports >= ?"], list[object]([request.min_reports])
    if not request.include_routine:
        conditions.append("routine * 2 <= articles")
    if not request.include_muted:
        conditions.append("NOT muted")
    if (wanted := ArticleFilter.of(request)) != ArticleFilter():
        condition, *values = _has_an_article(snapshot, wanted, column)
        conditions.append(condition)
        bindings += values
    if request.page:
        conditions.append(f"({column}, id) < (?, ?)")
        bindings += parse_page(request.page)
    sql = (
        f"SELECT * FROM threads WHERE {' AND '.join(conditions)}"
        f" ORDER BY {column} DESC, id DESC LIMIT ?"
    )
    rows = [ThreadRow(*values) for values in snapshot.run(sql, *bindings, limit + 1)]
    last = rows[limit - 1] if len(rows) > limit else None
    return ListThreadsResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        history=snapshot.history,
        clock_ms=snapshot.head.clock,
        threads=summaries_of(snapshot, rows[:limit]),
        next_page=page_token(getattr(last, column), last.id) if last else "",
    )


def _has_an_article(snapshot: Snapshot, wanted: ArticleFilter, column: str) -> tuple[Any, ...]:
    """If few articles pass, it is quicker to start from them; otherwise, from the threads.

    In order of time, that means walking past all the threads since the period.
    """
    since_then = 0 if column == "reports" else snapshot.head.sequence - wanted.ids(snapshot)[1]
    few = max(FEW_ARTICLES, since_then)
    if wanted.most(snapshot, few + 1) <= few:
        source, *bindings = wanted.source(snapshot)
        return f"id IN (SELECT thread FROM {source})", *bindings
    condition, *bindings = wanted.condition()
    own = "articles INDEXED BY articles_in_thread WHERE thread = +threads.id"
    return f"+latest >= ? AND EXISTS (SELECT 1 FROM {own} AND {condition})", wanted.since, *bindings

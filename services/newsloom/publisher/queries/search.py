"""Search, grouped by thread.

Matches are ranked a window at a time, the latest arrivals first, so that a common word costs no
more in a large archive than in a small one.
"""

from collections import defaultdict
from typing import NamedTuple

from newsloom.contracts.publisher_pb2 import SearchRequest, SearchResponse
from newsloom.domain.errors import UserError
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.fulltext import facet, phrases
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.queries.articles import views_by_key
from newsloom.publisher.queries.limits import page_token, parse_page, size
from newsloom.publisher.queries.summaries import summaries
from newsloom.publisher.queries.titled import titled_threads

WINDOW = 2_000


class Hit(NamedTuple):
    published: int
    id: int
    key: str
    thread: int
    is_report: bool  # neither a copy nor routine


def search(snapshot: Snapshot, request: SearchRequest) -> SearchResponse:
    limit = size("limit", request.limit, 20)
    per_thread = size("per_thread", request.per_thread, 3)
    newest, skip = parse_page(request.page) if request.page else (snapshot.head.sequence, 0)
    hits = find(snapshot, request, int(newest), WINDOW + 1)
    older = hits.pop().id if len(hits) > WINDOW else 0
    by_thread = defaultdict(list)
    for hit in sorted(hits, reverse=True):
        by_thread[hit.thread].append(hit)
    # A stable sort, so that the thread with the latest match wins a tie.
    ranked = sorted(by_thread.values(), key=lambda group: -sum(hit.is_report for hit in group))
    groups = ranked[skip : skip + limit]
    threads = summaries(snapshot, [group[0].thread for group in groups])
    shown = snapshot.articles(hit.id for group in groups for hit in group[:per_thread])
    views = views_by_key(snapshot, shown)
    response = SearchResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        history=snapshot.history,
        clock_ms=snapshot.head.clock,
        matches=len(hits),
        partial=bool(older),
    )
    for group in groups:
        articles = [views[hit.key] for hit in group[:per_thread]]
        response.groups.add(thread=threads[group[0].thread], matches=len(group), articles=articles)
    if not request.page:
        response.titled.extend(titled_threads(snapshot, request.q, limit))
    if skip + limit < len(ranked):
        response.next_page = page_token(int(newest), skip + limit)
    elif older:
        response.next_page = page_token(older, 0)
    return response


def find(snapshot: Snapshot, request: SearchRequest, newest: int, limit: int) -> list[Hit]:
    """The latest arrivals first, from the article id `newest` back."""
    terms = phrases(request.q)
    terms += [
        facet(kind, value.strip().casefold())
        for kind, value in (("source", request.source), ("category", request.category))
        if value
    ]
    if request.advisory:
        terms.append(facet("advisory"))
    since = request.since_ms if request.HasField("since_ms") else -LARGEST_ID
    until = request.until_ms if request.HasField("until_ms") else LARGEST_ID
    if since > until:
        raise UserError("since is later than until")
    if not terms and (since, until) == (-LARGEST_ID, LARGEST_ID):
        raise UserError("give words, a source, a category or dates to search for")
    sql = "SELECT min(first), max(last) FROM days WHERE day BETWEEN ? AND ?"
    first, last = snapshot.run(sql, since // DAY_MS, until // DAY_MS).get
    if first is None:
        return []
    source, row_id = "articles WHERE", "id"
    if terms:
        source, row_id = "search(?) CROSS JOIN articles WHERE id = search.rowid AND", "search.rowid"
    rows = snapshot.table(
        "published, id, key, thread, copy_of = '' AND NOT routine",
        f"(SELECT articles.* FROM {source} {row_id} BETWEEN ? AND ?"
        f" AND +published >= ? AND +published < ? ORDER BY {row_id} DESC LIMIT ?)",
        *([" ".join(terms)] if terms else []),
        *(first, min(last, newest), since, until, limit),
    )
    return list(map(Hit._make, rows))

"""The articles of one channel that a search finds."""

from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from newsloom.contracts.publisher_pb2 import SearchRequest
from newsloom.domain.errors import UserError
from newsloom.domain.times import DAY_MS
from newsloom.domain.zones import zone_named
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.fulltext import expression, facet
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.matching.parser import parse_query, parse_words
from newsloom.publisher.queries.filters import ids_between, period_of

# An article dated only to the day is stored at UTC midnight, and has bounds of its own.
_BOUND = f"iif(published % {DAY_MS}, ?, ?)"


class Hit(NamedTuple):
    published: int
    id: int
    key: str
    thread: int
    is_report: bool  # neither a copy nor routine


def find(
    snapshot: Snapshot, request: SearchRequest, limit: int, newest: int = LARGEST_ID
) -> list[Hit]:
    """The latest arrivals first, from the article id `newest` back."""
    wanted, bounds = _wanted(request), _bounds(request)
    if not (wanted or request.HasField("since_ms") or request.HasField("until_ms")):
        raise UserError("give words, a source, a category or dates to search for")
    first, last = ids_between(snapshot, min(bounds), max(bounds))
    if not last:
        return []
    last = min(last, newest, request.through or newest)
    source, row_id, bindings = "articles WHERE", "id", list[str | int]()
    if wanted:
        source, row_id = "search(?) CROSS JOIN articles WHERE id = search.rowid AND", "search.rowid"
        bindings.append(wanted)
    if request.thread:
        thread = snapshot.thread(request.thread).id
        sql = "SELECT max(?, min(id)), min(?, max(id)) FROM articles WHERE thread = ?"
        first, last = snapshot.run(sql, first, last, thread).get
        # The plus keeps the planner from starting the search anew for each article.
        source += f" +{row_id} IN (SELECT id FROM articles WHERE thread = ?) AND"
        bindings.append(thread)
    rows = snapshot.table(
        "published, id, key, thread, copy_of = '' AND NOT routine",
        f"(SELECT articles.* FROM {source} {row_id} BETWEEN ? AND ?"
        f" AND published >= {_BOUND} AND published < {_BOUND} ORDER BY {row_id} DESC LIMIT ?)",
        *(*bindings, first, last, *bounds, limit),
    )
    return list(map(Hit._make, rows))


def _wanted(request: SearchRequest) -> str:
    texts = ((parse_words, request.q), (parse_query, request.query))
    parts = [expression(parse(text)) for parse, text in texts if text.strip()]
    parts += [
        facet(kind, value.strip().casefold())
        for kind, value in (("source", request.source), ("category", request.category))
        if value
    ]
    if request.advisory:
        parts.append(facet("advisory"))
    return " AND ".join(parts)


def _bounds(request: SearchRequest) -> list[int]:
    """`since` and `until`, each followed by what the clocks of `zone` then read."""
    since, until = period_of(request)
    zone = zone_named(request.zone or "UTC")
    return [since, _on_the_clock(since, zone), until, _on_the_clock(until, zone)]


def _on_the_clock(ms: int, zone: tzinfo) -> int:
    try:
        offset = datetime.fromtimestamp(ms // 1000, zone).utcoffset() or timedelta()
    except (OverflowError, OSError, ValueError):
        return ms  # beyond the calendar
    return ms + offset // timedelta(milliseconds=1)

"""Which of a thread's articles a request asks for.

A page token is a place in time and not a count, so what comes or goes between two requests makes
no other article repeat or go missing.
"""

from datetime import date

import numpy as np
import orjson

from newsloom.contracts.publisher_pb2 import GetThreadRequest, GetThreadResponse
from newsloom.domain.errors import UserError
from newsloom.domain.zones import days_of, zone_named
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.overview.strands import articles_of
from newsloom.publisher.overview.vectors import Numbers
from newsloom.publisher.queries.limits import page_token, parse_page, size
from newsloom.publisher.queries.thread_paths import Paths, paths_in, structure_of
from newsloom.runtime.errors import NotFound

MOST_ARTICLES = 1_000

_IN_ORDER = """
SELECT json_group_array(published), json_group_array(id)
FROM (SELECT published, id FROM articles WHERE thread = ? ORDER BY published, id)
"""


def page_of(
    snapshot: Snapshot, thread: ThreadRow, request: GetThreadRequest
) -> tuple[list[int], GetThreadResponse, Paths | None]:
    """The articles' ids, an answer that says only what lies before and after them, and the paths
    if they are of one."""
    limit = size("limit", request.limit, thread.articles, MOST_ARTICLES)
    times, ids = _selected(snapshot, thread, request)
    start, paths = 0, None
    if request.path:
        shape, keys = structure_of(snapshot, ids.tolist())
        paths = paths_in(shape, request)
        wanted = set(paths.outline if request.path == request.PATH_OUTLINE else paths.full_story)
        on_path = np.array([keys[article] in wanted for article in ids.tolist()], bool)
        times, ids = times[on_path], ids[on_path]
    if request.page and request.article:
        raise UserError("give page or article, not both")
    if request.page:
        time, tie = parse_page(request.page)
        start = int(np.count_nonzero((times < time) | (times == time) & (ids < tie)))
    elif request.article:
        named = [row.id for row in snapshot.articles_keyed([request.article])]
        if not len(places := np.flatnonzero(np.isin(ids, named))):
            raise NotFound(
                f"thread {thread.id} has no article {request.article!r} among those asked for"
            )
        start = int(places[0]) // limit * limit
    end = min(start + limit, len(ids))

    def token(place: int) -> str:
        return page_token(int(times[place]), int(ids[place]))

    heading = GetThreadResponse(
        previous_page=token(max(start - limit, 0)) if start else "",
        next_page=token(end) if end < len(ids) else "",
        page=token(start) if 0 < start < len(ids) else "",
        earlier=start,
        later=len(ids) - end,
    )
    return ids[start:end].tolist(), heading, paths


def page_of_latest(snapshot: Snapshot, thread: ThreadRow, articles: int) -> str:
    """The token of the page from which only so many are left."""
    newest_first = "SELECT published, id FROM articles WHERE thread = ? ORDER BY 1 DESC, 2 DESC"
    first = snapshot.run(f"{newest_first} LIMIT 1 OFFSET ?", thread.id, articles - 1).fetchone()
    return page_token(*first) if first else ""


def _selected(
    snapshot: Snapshot, thread: ThreadRow, request: GetThreadRequest
) -> tuple[Numbers, Numbers]:
    columns = snapshot.run(_IN_ORDER, thread.id).get
    times, ids = (np.array(orjson.loads(column), np.int64) for column in columns)
    wanted = np.ones(len(ids), bool)
    if request.strand:
        wanted &= np.isin(ids, articles_of(snapshot, thread, request.strand))
    if request.day:
        wanted &= days_of(times, zone_named(request.zone or "UTC")) == _day_named(request.day)
    return times[wanted], ids[wanted]


def _day_named(text: str) -> int:
    try:
        return date.fromisoformat(text).toordinal()
    except ValueError:
        raise UserError("day must be a date, such as 2011-03-14") from None

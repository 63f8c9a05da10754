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
from newsloom.runtime.errors import NotFound

MOST_ARTICLES = 1_000

_IN_ORDER = """
SELECT json_group_array(published), json_group_array(id)
FROM (SELECT published, id FROM articles WHERE thread = ? ORDER BY published, id)
"""


def page_of(
    snapshot: Snapshot, thread: ThreadRow, request: GetThreadRequest
) -> tuple[list[int], GetThreadResponse]:
    """The articles' ids, and an answer that says only what lies before and after them."""
    limit = size("limit", request.limit, thread.articles, MOST_ARTICLES)
    times, ids = _selected(snapshot, thread, request)
    start = 0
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

    return ids[start:end].tolist(), GetThreadResponse(
        previous_page=token(max(start - limit, 0)) if start else "",
        next_page=token(end) if end < len(ids) else "",
        page=token(start) if 0 < start < len(ids) else "",
        earlier=start,
        later=len(ids) - end,
    )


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

"""Search, grouped by thread.

Matches are ranked a window at a time, the latest arrivals first, so that a common word costs no
more in a large archive than in a small one.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from newsloom.contracts.publisher_pb2 import SearchRequest, SearchResponse
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.queries.articles import views_by_key
from newsloom.publisher.queries.limits import BAD_PAGE, page_token, parse_page, size
from newsloom.publisher.queries.summaries import summaries
from newsloom.publisher.search.hits import Hit, find
from newsloom.publisher.search.titled import titled_threads
from newsloom.runtime.errors import TooCostly

WINDOW = 2_000
MAX_CHANNELS = 100
EVERY_CHANNEL = "*"

_PAGE = re.compile(r"((?:[^:,]+:[0-9]{1,18},)+)([0-9]{1,18})")


class _Group(NamedTuple):
    snapshot: Snapshot
    matches: int
    hits: list[Hit]  # of one thread, newest first


def channels_of(request: SearchRequest, existing: Sequence[str]) -> list[str]:
    asked = existing if EVERY_CHANNEL in request.channels else request.channels
    channels = sorted(set(asked)) or [request.channel]
    if len(channels) > MAX_CHANNELS:
        raise TooCostly(f"a search covers at most {MAX_CHANNELS} channels")
    if request.channels and (request.thread or request.through):
        raise UserError("thread and through belong to one channel, so they cannot go with channels")
    return channels


def search(snapshots: Sequence[Snapshot], request: SearchRequest) -> SearchResponse:
    response = SearchResponse(clock_ms=max(one.head.clock for one in snapshots))
    for one in snapshots:
        response.searched.add(
            channel=one.head.channel, sequence=one.head.sequence, history=one.history
        )
    if len(snapshots) == 1:
        only = response.searched[0]
        response.channel, response.sequence = only.channel, only.sequence
        response.history = only.history
        if not (request.page or request.thread):
            limit = size("limit", request.limit, 20)
            response.titled.extend(titled_threads(snapshots[0], request.q, limit))
    if request.thread:
        _page_of_a_thread(response, snapshots[0], request)
    else:
        _page_of_threads(response, snapshots, request)
    return response


def _page_of_threads(
    response: SearchResponse, snapshots: Sequence[Snapshot], request: SearchRequest
) -> None:
    limit = size("limit", request.limit, 20)
    per_thread = size("per_thread", request.per_thread, 3)
    newest = {one.head.channel: request.through or one.head.sequence for one in snapshots}
    newest, skip = _parse_page(request.page) if request.page else (newest, 0)
    window = -(-WINDOW // len(newest))
    groups, older = [], {}
    for snapshot in snapshots:
        if (channel := snapshot.head.channel) in newest:
            hits = find(snapshot, request, window + 1, newest[channel])
            if len(hits) > window:
                older[channel] = hits.pop().id
            groups += _by_thread(snapshot, hits)
    groups.sort(key=_rank, reverse=True)
    page = groups[skip : skip + limit]
    _add_groups(response, [group._replace(hits=group.hits[:per_thread]) for group in page])
    response.matches, response.partial = sum(group.matches for group in groups), bool(older)
    if skip + limit < len(groups):
        response.next_page = _page_token(newest, skip + limit)
    elif older:
        response.next_page = _page_token(older, 0)


def _page_of_a_thread(response: SearchResponse, snapshot: Snapshot, request: SearchRequest) -> None:
    per_thread = size("per_thread", request.per_thread, 50)
    hits = sorted(find(snapshot, request, snapshot.head.articles), reverse=True)
    response.matches = len(hits)
    if request.page:
        last_given = parse_page(request.page)
        hits = [hit for hit in hits if hit[:2] < last_given]
    if hits:
        _add_groups(response, [_Group(snapshot, response.matches, hits[:per_thread])])
    if len(hits) > per_thread:
        response.next_page = page_token(*hits[per_thread - 1][:2])


def _by_thread(snapshot: Snapshot, hits: list[Hit]) -> list[_Group]:
    by_thread = defaultdict(list)
    for hit in sorted(hits, reverse=True):
        by_thread[hit.thread].append(hit)
    return [_Group(snapshot, len(group), group) for group in by_thread.values()]


def _rank(group: _Group) -> tuple[int, Hit]:
    """The thread with the latest match wins a tie."""
    return sum(hit.is_report for hit in group.hits), group.hits[0]


def _add_groups(response: SearchResponse, groups: list[_Group]) -> None:
    threads, views = {}, {}
    for snapshot in {group.snapshot for group in groups}:
        hits = [hit for group in groups if group.snapshot is snapshot for hit in group.hits]
        threads[snapshot] = summaries(snapshot, {hit.thread for hit in hits})
        views[snapshot] = views_by_key(snapshot, snapshot.articles(hit.id for hit in hits))
    for snapshot, matches, hits in groups:
        response.groups.add(
            channel=snapshot.head.channel,
            thread=threads[snapshot][hits[0].thread],
            matches=matches,
            articles=[views[snapshot][hit.key] for hit in hits],
        )


def _page_token(newest: dict[str, int], skip: int) -> str:
    """The article at which each channel's window starts, and the threads already given."""
    return "".join(f"{channel}:{article}," for channel, article in newest.items()) + str(skip)


def _parse_page(token: str) -> tuple[dict[str, int], int]:
    if not (parts := _PAGE.fullmatch(token)):
        raise UserError(BAD_PAGE)
    starts = re.findall("([^:]+):([0-9]+),", parts[1])
    return {channel: int(article) for channel, article in starts}, int(parts[2])

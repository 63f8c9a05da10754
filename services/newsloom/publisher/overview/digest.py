"""A thread's main developments, day by day."""

from datetime import date
from itertools import groupby

import numpy as np

from newsloom.contracts.publisher_pb2 import GetDigestRequest, GetDigestResponse, ThreadSummary
from newsloom.domain.zones import days_of, zone_named
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.documents.timeline import as_text
from newsloom.publisher.overview.importance import Development, Digest, digest_of
from newsloom.publisher.overview.quotes import quotes
from newsloom.publisher.overview.strands import strand_ids
from newsloom.publisher.overview.table import table_of
from newsloom.publisher.overview.vectors import Numbers
from newsloom.publisher.queries.articles import JoinedArticles
from newsloom.publisher.queries.languages import for_reader
from newsloom.publisher.queries.limits import size
from newsloom.publisher.queries.summaries import summary

USUAL_DEVELOPMENTS, MOST_DEVELOPMENTS = 100, 1_000


def get_digest(snapshot: Snapshot, request: GetDigestRequest) -> GetDigestResponse:
    limit = size("limit", request.limit, USUAL_DEVELOPMENTS, MOST_DEVELOPMENTS)
    zone = zone_named(request.zone or "UTC")
    thread = snapshot.thread(request.thread)
    table, strands = table_of(snapshot, thread), strand_ids(snapshot, thread)
    days = days_of(table.published, zone)
    heading = summary(snapshot, thread)
    found = _developments(snapshot, thread, heading, days, str(zone))
    kept = set(sorted(found, key=lambda one: -one.importance)[:limit])
    ids = [int(table.ids[one.row]) for one in kept]
    quoted, report_days = quotes(snapshot, ids), days[table.reports]
    response = GetDigestResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        history=snapshot.history,
        thread=heading,
        partial=len(found) > limit,
    )
    for number, developments in groupby(filter(kept.__contains__, found), lambda one: one.day):
        day = response.days.add(
            day=date.fromordinal(number).isoformat(),
            reports=np.count_nonzero(report_days == number),
        )
        for row, _, _ in developments:
            day.developments.add(quote=quoted[int(table.ids[row])], strand=strands[row])
    if request.format:
        articles = JoinedArticles(snapshot, snapshot.articles(ids)).views(bodies=False)
        response.text = as_text(response.thread.title, articles, request.format)
    return response


def _developments(
    snapshot: Snapshot, thread: ThreadRow, heading: ThreadSummary, days: Numbers, zone: str
) -> list[Development]:
    """Of the articles in the language of `heading`."""
    what = f"digest in {zone} and {heading.language}"

    def make() -> Digest:
        earlier = snapshot.cache.earlier(what, thread)
        table, known = table_of(snapshot, thread), earlier[1].rankings if earlier else {}
        if len(heading.languages) < 2:
            return digest_of(table, days, known)
        reports = for_reader(snapshot, heading, table.ids[table.reports].tolist())
        rows = np.flatnonzero(np.isin(table.originals, reports))
        found, rankings = digest_of(table.take(rows), days[rows], known)
        return Digest([one._replace(row=int(rows[one.row])) for one in found], rankings)

    kilobytes = len(np.unique(days))
    return snapshot.cache.get_or_make(what, thread, kilobytes, make).developments

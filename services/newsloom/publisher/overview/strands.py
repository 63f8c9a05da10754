"""A thread's strands, with their titles and their activity along time."""

from typing import NamedTuple

import numpy as np

from newsloom.contracts.publisher_pb2 import ListStrandsRequest, ListStrandsResponse
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.overview.clustering import LEAST_REPORTS, Division, Review, divide
from newsloom.publisher.overview.labels import spelled, telling_terms
from newsloom.publisher.overview.quotes import quotes
from newsloom.publisher.overview.table import Table, table_of
from newsloom.publisher.overview.vectors import SAME, Numbers
from newsloom.publisher.overview.vocabulary import Vocabulary
from newsloom.publisher.queries.summaries import summary
from newsloom.runtime.errors import NotFound

MOST_SPANS = 72
LARGEST_ID = 2**31 - 1
SHORTEST_TITLE = 5  # terms; a shorter headline is near the centre because it says little
REWRITE_WORTH = 0.02  # in nearness to the centre; a desk rewrites its main stories
_SPAN_MINUTES = (1, 5, 15, 30, 60, 120, 180, 360, 720)  # and then whole days


class _Strands(NamedTuple):
    reports: Table
    vocabulary: Vocabulary
    division: Division
    ids: Numbers  # for each article of the thread, its strand's


def strand_ids(snapshot: Snapshot, thread: ThreadRow) -> Numbers:
    """For each row of the thread's table; 0 if the thread has no strands."""
    if thread.reports < LEAST_REPORTS:
        return np.zeros(thread.articles, np.int64)
    return _strands(snapshot, thread).ids


def articles_of(snapshot: Snapshot, thread: ThreadRow, strand: int) -> Numbers:
    articles: Numbers = table_of(snapshot, thread).ids[strand_ids(snapshot, thread) == strand]
    if not len(articles):
        raise NotFound(f"thread {thread.id} has no strand {strand}")
    return articles


def list_strands(snapshot: Snapshot, request: ListStrandsRequest) -> ListStrandsResponse:
    thread = snapshot.thread(request.thread)
    response = ListStrandsResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        history=snapshot.history,
        thread=summary(snapshot, thread),
    )
    if thread.reports >= LEAST_REPORTS:
        size = 10  # kilobytes
        response.MergeFrom(
            snapshot.cache.get_or_make(
                "strands", thread, size, lambda: _described(snapshot, thread)
            )
        )
    return response


def _strands(snapshot: Snapshot, thread: ThreadRow) -> _Strands:
    def make() -> _Strands:
        table = table_of(snapshot, thread)
        reports = table.take(table.reports)
        earlier = snapshot.cache.earlier("division", thread)
        vocabulary = Vocabulary(reports.terms)
        division = divide(vocabulary, _still_valid(earlier[1], reports) if earlier else ())
        ids = (division.reviews[-1].seeds % LARGEST_ID + 1).astype(np.int64)
        return _Strands(reports, vocabulary, division, ids[division.strands][table.report_places])

    return snapshot.cache.get_or_make("division", thread, thread.reports // 2, make)


def _still_valid(old: _Strands, reports: Table) -> list[Review]:
    """The reviews that saw no report which has changed since."""
    shared = min(len(old.reports.ids), len(reports.ids))
    changed = np.flatnonzero(old.reports.terms[:shared] != reports.terms[:shared])
    same = changed[0] // reports.terms.shape[1] if len(changed) else shared
    return [review for review in old.division.reviews if len(review.strands) <= same]


def _described(snapshot: Snapshot, thread: ThreadRow) -> ListStrandsResponse:
    """Titles and words come from the reports last reviewed, so they change only with a review."""
    reports, vocabulary, division, ids = _strands(snapshot, thread)
    table, reviewed = table_of(snapshot, thread), len(division.reviews[-1].strands)
    start, span = _time_axis(int(table.published.min()), int(table.published.max()))
    spans = int(table.published.max() - start) // span + 1
    brevity = np.maximum(SHORTEST_TITLE - np.count_nonzero(reports.terms, axis=1), 0)
    fitness = division.nearness / SAME - brevity / 8 - reports.sidebars - 4 * reports.unquotable
    fitness += REWRITE_WORTH * np.minimum(reports.rewrites, 4)
    # A wire leaves press releases in title case. Where that is the house style, all lose alike.
    fitness -= reports.title_case / 2
    fitness[reviewed:] -= 2
    of_reports = ids[table.reports]
    response = ListStrandsResponse(start_ms=start, span_ms=span)
    for strand in np.unique(ids).tolist():
        members, times = np.flatnonzero(of_reports == strand), table.published[ids == strand]
        (typical,) = quotes(
            snapshot, [int(reports.ids[members[fitness[members].argmax()]])]
        ).values()
        terms = telling_terms(vocabulary, members[members < reviewed], reviewed)
        users = {term: reports.ids[rows].tolist() for term, rows in terms.items()}
        records = snapshot.records({article for some in users.values() for article in some})
        response.strands.add(
            id=strand,
            title=typical.title or typical.lead,
            words=spelled({term: [records[one] for one in some] for term, some in users.items()}),
            typical=typical,
            articles=len(times),
            reports=len(members),
            first_ms=times.min(),
            latest_ms=times.max(),
            activity=np.bincount((reports.published[members] - start) // span, minlength=spans),
        )
    response.strands.sort(key=lambda strand: (-strand.reports, strand.id))
    return response


def _time_axis(first: int, latest: int) -> tuple[int, int]:
    """Its start and the length of a span, both round, so that bars keep their places."""
    least = (latest - first) // (MOST_SPANS - 1) + 1
    days = -(-least // DAY_MS) * DAY_MS
    span = next((step * 60_000 for step in _SPAN_MINUTES if step * 60_000 >= least), days)
    return first // span * span, span

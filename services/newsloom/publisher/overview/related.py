"""The threads related to one. They are only linked, and stay apart."""

import math

from newsloom.contracts.publisher_pb2 import ListRelatedRequest, ListRelatedResponse
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.overview.subjects import Subject, closeness, subject_of
from newsloom.publisher.overview.table import read_table
from newsloom.publisher.overview.vocabulary import Vocabulary
from newsloom.publisher.queries.summaries import summary

MOST_RELATED = 6
MOST_COMPARED, LEAST_REPORTS = 200, 5
SAMPLE = 512  # reports of a thread
MARGIN_MS = 2 * DAY_MS  # between two threads that still count as of one time

# The plus signs keep the planner on the right indexes.
_CONTEMPORARIES = """(
    SELECT id FROM threads
    WHERE reports >= ? AND +latest >= ? AND id != ? AND NOT muted AND routine * 2 <= articles
        AND (SELECT min(published) FROM articles WHERE thread = +threads.id) <= ?
    ORDER BY reports DESC, id DESC LIMIT ?
)"""


def list_related(snapshot: Snapshot, request: ListRelatedRequest) -> ListRelatedResponse:
    head, thread = snapshot.head, snapshot.thread(request.thread)
    response = ListRelatedResponse(
        channel=head.channel,
        sequence=head.sequence,
        history=snapshot.history,
        clock_ms=head.clock,
        thread=summary(snapshot, thread),
    )
    if thread.reports < LEAST_REPORTS or thread.is_routine:
        return response
    since, until = response.thread.first_ms - MARGIN_MS, thread.latest + MARGIN_MS
    found = snapshot.table(
        "id", _CONTEMPORARIES, LEAST_REPORTS, since, thread.id, until, MOST_COMPARED
    )
    others = list(snapshot.threads(other for (other,) in found).values())
    subjects = [_subject(snapshot, row) for row in (thread, *others)]
    # Of two that are equally close, the bigger story is the more use.
    ranked = sorted(
        (-close * math.log(row.reports), row.id, row)
        for row, subject in zip(others, subjects[1:], strict=True)
        if (close := closeness(subjects[0], subject, subjects))
    )
    response.related.extend(summary(snapshot, row) for _, _, row in ranked[:MOST_RELATED])
    return response


def _subject(snapshot: Snapshot, thread: ThreadRow) -> Subject:
    def make() -> Subject:
        source = "articles WHERE thread = ? AND copy_of = ''"
        reports = [report for (report,) in snapshot.table("id", source, thread.id)]
        # Scattered by id and not by place, so that growth changes few of them.
        sample = sorted(reports, key=lambda report: report * 2654435761 % 2**32)[:SAMPLE]
        return subject_of(Vocabulary(read_table(snapshot, sample).terms), thread.reports)

    return snapshot.cache.get_or_make("subject", thread, 5, make)

"""The threads related to one. They are only linked, and stay apart."""

import math

import orjson

from newsloom.contracts.publisher_pb2 import ListRelatedRequest, ListRelatedResponse
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.overview.subjects import Subject, closeness, subject_of
from newsloom.publisher.overview.table import read_terms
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
# Scattered by id and not by place, so that growth changes few of them.
_SAMPLE = """SELECT json_group_array(id) FROM (
    SELECT id FROM articles WHERE thread = ? AND copy_of = ''
    ORDER BY id * 2654435761 % 4294967296 LIMIT ?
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
    others = _contemporaries(snapshot, since, until, thread.id)
    subjects = [_subject(snapshot, row) for row in (thread, *others)]
    # Of two that are equally close, the bigger story is the more use.
    ranked = sorted(
        (-close * math.log(row.reports), row.id, row)
        for row, subject in zip(others, subjects[1:], strict=True)
        if (close := closeness(subjects[0], subject, subjects))
    )
    response.related.extend(summary(snapshot, row) for _, _, row in ranked[:MOST_RELATED])
    return response


def prepare_comparisons(snapshot: Snapshot, threads: list[ThreadRow]) -> None:
    """Of these threads, and of those with which any of today's stories will be compared."""
    latest = _contemporaries(snapshot, snapshot.head.clock - 2 * MARGIN_MS, LARGEST_ID)
    for thread in threads + latest:
        _subject(snapshot, thread)


def _contemporaries(snapshot: Snapshot, since: int, until: int, but: int = 0) -> list[ThreadRow]:
    found = snapshot.table("id", _CONTEMPORARIES, LEAST_REPORTS, since, but, until, MOST_COMPARED)
    return list(snapshot.threads(other for (other,) in found).values())


def _subject(snapshot: Snapshot, thread: ThreadRow) -> Subject:
    def make() -> Subject:
        sample = orjson.loads(snapshot.run(_SAMPLE, thread.id, SAMPLE).get)
        return subject_of(Vocabulary(read_terms(snapshot, sample)), thread.reports)

    return snapshot.cache.get_or_make("subject", thread, 5, make)

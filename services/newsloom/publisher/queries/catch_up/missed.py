"""Deciding what a reader has missed of a thread, from structure alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from newsloom.contracts.publisher_pb2 import CatchUpResponse
from newsloom.publisher.archive.rows import Amendment, ArticleRow


class Unread(NamedTuple):
    position: tuple[int, int]  # the highest is told first
    row: ArticleRow
    kind: CatchUpResponse.Kind.ValueType
    is_told: bool = False  # even if it is no development


@dataclass
class Missed:
    unread: list[Unread] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    moved: dict[int, list[str]] = field(default_factory=dict)  # by the thread that they went to
    arrived: int = 0


def missed_after(
    after: int,
    read: Collection[int],
    thread: int,
    rows: Sequence[ArticleRow],
    amendments: Iterable[Amendment],
) -> Missed:
    """At `after` the reader saw the threads in `read`, which now lead to `thread`.

    `amendments` are of the articles that have been in those since, in order. `rows` include what
    remains of these articles.
    """
    histories: dict[str, list[Amendment]] = defaultdict(list)
    for amendment in amendments:
        histories[amendment.key].append(amendment)
    # A later version may say nothing new itself, but it stands for the one that it replaced.
    versions = {row.superseded_by for row in rows if row.id > after and not row.routine}
    missed = Missed()
    for row in rows:
        history = histories.pop(row.key, [])
        was_seen = row.id <= after and (history[0].origin if history else row.thread) in read
        revised = max((each.sequence for each in history if each.origin == each.thread), default=0)
        if row.thread != thread:
            if was_seen:
                missed.moved.setdefault(row.thread, []).append(row.key)
            continue
        missed.arrived += row.id > after
        if row.superseded_by:
            continue
        if row.id > after:
            is_told = bool(revised) or row.key in versions
            unread = Unread((max(row.id, revised), row.id), row, CatchUpResponse.KIND_NEW, is_told)
        elif revised:
            unread = Unread((revised, row.id), row, CatchUpResponse.KIND_CORRECTED, True)
        elif not was_seen:
            unread = Unread((0, row.id), row, CatchUpResponse.KIND_JOINED)
        else:
            continue
        missed.unread.append(unread)
    missed.withdrawn = [key for key, history in histories.items() if not history[-1].thread]
    return missed


def missed_since(since_ms: int, rows: Iterable[ArticleRow]) -> Missed:
    """By time, which misses what arrives late. `rows` are the reports that are current."""
    missed = Missed()
    for row in rows:
        kind = CatchUpResponse.KIND_NEW
        if row.published <= since_ms:
            kind = CatchUpResponse.KIND_CORRECTED
        missed.unread.append(Unread(row.order, row, kind, is_told=True))
    return missed

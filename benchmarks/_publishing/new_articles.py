"""Made-up updates: one more article for a thread, and enough to make a thread huge."""

from itertools import cycle, islice

from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot

HUGE = 14_000


def largest_story(snapshot: Snapshot) -> int:
    sql = "SELECT id FROM threads WHERE routine * 2 <= articles ORDER BY reports DESC LIMIT 1"
    return snapshot.run(sql).get


def follow_up(snapshot: Snapshot, thread: int) -> list[LogEntry]:
    """The thread's latest report comes again, a moment after the channel's last."""
    head = snapshot.head
    latest = "id IN (SELECT id FROM articles WHERE thread = ? AND copy_of = ''"
    rows = snapshot.articles_where(f"{latest} ORDER BY published DESC LIMIT 3)", thread)
    record, last = snapshot.records([rows[-1].id])[rows[-1].id], rows[-1]
    update = _added(record, f"follow-up-{head.sequence}", head.sequence + 1, head.clock + 1)
    update.placed[0].thread, update.placed[0].event = thread, last.event
    for parent in rows:
        update.arcs_added.add(parent=parent.key, child=update.key, similarity=0.5)
    return _entries(record, update)


def replayed(snapshot: Snapshot, thread: int) -> list[LogEntry]:
    """The thread is played again, from the channel's clock on, until it is huge."""
    head, rows = snapshot.head, snapshot.articles_where("thread = ?", thread)
    records, parents = snapshot.records(row.id for row in rows), {row.id: [] for row in rows}
    for child, _, parent, similarity in snapshot.arcs_into(parents):
        parents[child].append((parent, similarity))
    span, log = rows[-1].published - rows[0].published + DAY_MS, []
    for n, row in enumerate(islice(cycle(rows), max(0, HUGE - len(rows)))):
        lap, record = n // len(rows), ArticleRecord()
        record.CopyFrom(records[row.id])
        published = head.clock + lap * span + row.published - rows[0].published
        update = _added(record, f"{row.key}-{lap}", head.sequence + n + 1, published)
        placed = update.placed[0]
        placed.thread, placed.event = thread, row.event + (lap + 1) * head.sequence
        placed.copy_of, placed.routine = row.copy_of and f"{row.copy_of}-{lap}", bool(row.routine)
        keys = [(f"{parent}-{lap}", similarity) for parent, similarity in parents[row.id]]
        if row is rows[0]:  # each lap goes on from the one before
            keys = [(f"{rows[-1].key}-{lap - 1}" if lap else rows[-1].key, 0.5)]
        for parent, similarity in keys:
            update.arcs_added.add(parent=parent, child=update.key, similarity=similarity)
        log += _entries(record, update)
    return log


def _added(record: ArticleRecord, key: str, sequence: int, published: int) -> ThreadUpdate:
    record.article.key, record.article.id, record.article.published_ms = key, key, published
    update = ThreadUpdate(
        sequence=sequence, kind=ThreadUpdate.KIND_ARTICLE_ADDED, key=key, clock_ms=published
    )
    update.placed.add(key=key, published_ms=published)
    return update


def _entries(record: ArticleRecord, update: ThreadUpdate) -> list[LogEntry]:
    return [LogEntry(channel="main", article=record), LogEntry(channel="main", update=update)]

"""Pages of alerts, worded from the archive when they are asked for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from newsloom.contracts.watches_pb2 import Alert, ListAlertsResponse
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.documents.feed import Links
from newsloom.publisher.matching.parser import parse_query
from newsloom.publisher.matching.query import match
from newsloom.publisher.queries.articles import views_by_key
from newsloom.publisher.queries.developments import news_in
from newsloom.publisher.queries.summaries import summaries
from newsloom.publisher.watches.store import AlertRow, Saved, WatchStore

MOST_MATCHED = 20

_parsed = lru_cache(1_000)(parse_query)


def page_of_alerts(
    archive: Archive,
    store: WatchStore,
    base: str,
    watch: int,
    after: int | None,
    limit: int,
    before: int = 0,
) -> ListAlertsResponse:
    """Of one watch, or of all for 0. With no `after`, the latest."""
    rows, last = store.alerts(watch, after, before, limit + 1)
    page = ListAlertsResponse(sequence=max(last, after or 0), more=len(rows) > limit)
    rows = sorted(rows[:limit])
    if page.more and after is not None:
        page.sequence = rows[-1].sequence
    # Another publisher may have raised an alert on an update that this replica has yet to apply.
    applied = archive.sequences()
    if early := next((row for row in rows if row.update > applied.get(row.channel, 0)), None):
        rows, page.sequence = rows[: rows.index(early)], early.sequence - 1
        page.more &= after is None
    watches = {row.watch: saved for row in rows if (saved := store.watches.get(row.watch))}
    by_channel = defaultdict(list)
    for row in rows:
        if row.watch in watches:
            by_channel[row.channel].append(row)
    alerts: list[Alert] = []
    for channel, of_channel in by_channel.items():
        with archive.read(channel) as snapshot:
            alerts += _worded(snapshot, Links(base, channel), of_channel, watches)
    page.alerts.extend(sorted(alerts, key=lambda alert: alert.sequence))
    return page


def _worded(
    snapshot: Snapshot, links: Links, alerts: Sequence[AlertRow], watches: Mapping[int, Saved]
) -> Iterator[Alert]:
    rows = {row.key: row for row in snapshot.articles_keyed({alert.key for alert in alerts})}
    records = snapshot.records(row.id for row in rows.values())
    views = views_by_key(snapshot, list(rows.values()))
    threads = summaries(snapshot, {row.thread for row in rows.values()})
    for raised in alerts:
        watch, row = watches[raised.watch].watch, rows.get(raised.key)
        alert = Alert(
            sequence=raised.sequence,
            watch=watch.name,
            kind=raised.kind,
            channel=raised.channel,
            update=raised.update,
            raised_ms=raised.sequence // 1000,
            key=raised.key,
            link=links.article(row.thread if row else raised.thread, raised.key),
        )
        if row and row.id in records and raised.kind != Alert.KIND_WITHDRAWAL:
            record = records[row.id]
            alert.article.CopyFrom(views[row.key])
            alert.thread.CopyFrom(threads[row.thread])
            alert.news = news_in(record) or alert.article.lead
            if watch.query:
                matched = match(_parsed(watch.query), record)
                alert.matched.extend(matched[:MOST_MATCHED])
        yield alert

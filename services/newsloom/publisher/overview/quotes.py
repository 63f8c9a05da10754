"""An article as the overview quotes it."""

from collections.abc import Iterable

from newsloom.contracts.publisher_pb2 import Quote
from newsloom.domain.thread_xml import web_link
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.overview.table import NO_RECORD
from newsloom.publisher.queries.sentences import lead


def quotes(snapshot: Snapshot, ids: Iterable[int]) -> dict[int, Quote]:
    rows = snapshot.articles(ids)
    records = snapshot.records(row.id for row in rows)
    return {
        row.id: Quote(
            key=row.key,
            title=(article := records.get(row.id, NO_RECORD).article).title,
            lead=lead(article.body),
            source=article.source,
            url=web_link(article.url),
            published_ms=row.published,
            precision=article.precision,
        )
        for row in rows
    }

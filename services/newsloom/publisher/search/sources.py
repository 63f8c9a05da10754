"""The sources that a channel's articles name."""

from newsloom.contracts.publisher_pb2 import ListSourcesRequest, ListSourcesResponse
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.queries.limits import size

# It steps from one outlet to the next in the index, and so reads one article of each.
_LATEST_OF_EACH = """(
    WITH RECURSIVE outlets(hash) AS (
        VALUES (0) UNION ALL
        SELECT (SELECT min(outlet) FROM articles WHERE outlet > hash)
        FROM outlets WHERE hash NOTNULL
    )
    SELECT (SELECT max(id) FROM articles WHERE outlet = hash) AS id FROM outlets WHERE hash > 0
)"""


def list_sources(snapshot: Snapshot, request: ListSourcesRequest) -> ListSourcesResponse:
    limit, typed = size("limit", request.limit, 200), request.q.strip().casefold()
    records = snapshot.records(article for (article,) in snapshot.table("id", _LATEST_OF_EACH))
    by_folded = {one.article.source.casefold(): one.article.source for one in records.values()}
    found = sorted((not name.startswith(typed), name) for name in by_folded if typed in name)
    return ListSourcesResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        sources=[by_folded[name] for _, name in found[:limit]],
        partial=len(found) > limit,
    )

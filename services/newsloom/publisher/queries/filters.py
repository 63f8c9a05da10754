"""The articles that a list's period, source, language and category let through."""

from typing import Any, NamedTuple, Self

from newsloom.contracts.publisher_pb2 import ListThreadsRequest, SearchRequest
from newsloom.domain.errors import UserError
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.fulltext import facet
from newsloom.publisher.archive.snapshot import LARGEST_ID

_IN_PERIOD = "published >= ? AND published < ?"
REPORTS_IN_PERIOD = f"{_IN_PERIOD} AND copy_of = '' AND NOT routine"
_SAMPLE_RANGE = 65_521  # a prime, so that no rhythm of a wire's can favour one source


def period_of(request: ListThreadsRequest | SearchRequest) -> tuple[int, int]:
    since = request.since_ms if request.HasField("since_ms") else -LARGEST_ID
    until = request.until_ms if request.HasField("until_ms") else LARGEST_ID
    if since > until:
        raise UserError("since is later than until")
    return since, until


class ArticleFilter(NamedTuple):
    since: int = -LARGEST_ID
    until: int = LARGEST_ID
    facets: str = ""  # a query of the search index

    @classmethod
    def of(cls, request: ListThreadsRequest) -> Self:
        since, until = period_of(request)
        values = {kind: getattr(request, kind) for kind in ("source", "language", "category")}
        facets = (facet(kind, value.strip().casefold()) for kind, value in values.items() if value)
        return cls(since, until, " ".join(facets))

    def source(self, snapshot: Snapshot, share: float = 1.0) -> tuple[Any, ...]:
        """SQL to follow FROM, ending in a condition, and its bindings. `share` takes a sample."""
        if self.facets:
            source = "search(?) CROSS JOIN articles WHERE search.rowid BETWEEN ? AND ?"
            source += f"{_sampling('search.rowid', share)} AND id = search.rowid"
            bindings = [self.facets, *self._ids(snapshot), self.since, self.until]
            return f"{source} AND +published >= ? AND +published < ?", *bindings
        source = f"articles INDEXED BY articles_by_time WHERE {_IN_PERIOD}"
        return source + _sampling("id", share), self.since, self.until

    def most(self, snapshot: Snapshot) -> int:
        """At least as many articles as pass, counted in an index alone."""
        source, *bindings = self.source(snapshot)
        if self.facets:
            source, bindings = "search(?) WHERE rowid BETWEEN ? AND ?", bindings[:3]
        return int(snapshot.run(f"SELECT count(*) FROM {source}", *bindings).get)

    def condition(self) -> tuple[Any, ...]:
        """SQL that tests one row of `articles`, and its bindings."""
        if not self.facets:
            return _IN_PERIOD, self.since, self.until
        probe = "EXISTS (SELECT 1 FROM search(?) WHERE rowid = articles.id)"
        return f"{_IN_PERIOD} AND {probe}", self.since, self.until, self.facets

    def bulk_condition(self, snapshot: Snapshot) -> tuple[Any, ...]:
        """The same for many rows: the search index is read once, and not once for each."""
        if not self.facets:
            return _IN_PERIOD, self.since, self.until
        passing = "+id IN (SELECT rowid FROM search(?) WHERE rowid BETWEEN ? AND ?)"
        return (
            f"{_IN_PERIOD} AND {passing}",
            self.since,
            self.until,
            self.facets,
            *self._ids(snapshot),
        )

    def _ids(self, snapshot: Snapshot) -> tuple[int, int]:
        sql = "SELECT min(first), max(last) FROM days WHERE day BETWEEN ? AND ?"
        first, last = snapshot.run(sql, self.since // DAY_MS, self.until // DAY_MS).get
        return first or 0, last or 0


def _sampling(column: str, share: float) -> str:
    if share >= 1:
        return ""
    return f" AND {column} * 40503 % {_SAMPLE_RANGE} < {round(share * _SAMPLE_RANGE)}"

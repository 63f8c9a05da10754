"""The articles that a list's period, source, language and category let through."""

from typing import Any, NamedTuple, Self

import numpy as np

from newsloom.contracts.publisher_pb2 import ListThreadsRequest, SearchRequest
from newsloom.domain.errors import UserError
from newsloom.domain.language_tags import primary_language
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.fulltext import facet
from newsloom.publisher.archive.rows import outlet_of
from newsloom.publisher.archive.snapshot import LARGEST_ID

_IN_PERIOD = "published >= ? AND published < ?"
REPORTS_IN_PERIOD = f"{_IN_PERIOD} AND copy_of = '' AND NOT routine"
MOST_SCANNED = 120_000  # articles; of more, a sample is quicker to fetch by its ids
_LANGUAGE = "coalesce((SELECT language FROM languages WHERE article = articles.id), 'en')"
_SCATTER = 40_503
_SAMPLE_RANGE = 65_521  # a prime, so that no rhythm of a wire's can favour one source


def period_of(request: ListThreadsRequest | SearchRequest) -> tuple[int, int]:
    since = request.since_ms if request.HasField("since_ms") else -LARGEST_ID
    until = request.until_ms if request.HasField("until_ms") else LARGEST_ID
    if since > until:
        raise UserError("since is later than until")
    return since, until


def ids_between(snapshot: Snapshot, since: int, until: int) -> tuple[int, int]:
    """The first and last ids of the articles of those days; zeros if there are none."""
    sql = "SELECT min(first), max(last) FROM days WHERE day BETWEEN ? AND ?"
    first, last = snapshot.run(sql, since // DAY_MS, until // DAY_MS).get
    return first or 0, last or 0


class ArticleFilter(NamedTuple):
    """Each method that gives SQL gives its bindings after it."""

    since: int = -LARGEST_ID
    until: int = LARGEST_ID
    outlet: str = ""
    language: str = ""
    category: str = ""

    @classmethod
    def of(cls, request: ListThreadsRequest) -> Self:
        values = (request.source, request.language, request.category)
        return cls(*period_of(request), *(value.strip().casefold() or value for value in values))

    def source(self, snapshot: Snapshot, share: float = 1.0) -> tuple[Any, ...]:
        """SQL to follow FROM, ending in a condition. `share` takes a sample."""
        if self._facets:
            source = "search(?) CROSS JOIN articles WHERE search.rowid BETWEEN ? AND ?"
            source += f"{_sampling('search.rowid', share)} AND id = search.rowid"
            bindings = [self._facets, *self.ids(snapshot), self.since, self.until]
            return f"{source} AND +published >= ? AND +published < ?", *bindings
        source = f"articles INDEXED BY articles_by_time WHERE {_IN_PERIOD}"
        return source + _sampling("id", share), self.since, self.until

    def sample(self, snapshot: Snapshot, size: int) -> tuple[float, tuple[Any, ...]]:
        """The share that gives at most about `size` articles, and their `source`."""
        if (most := self.most(snapshot, MOST_SCANNED)) < MOST_SCANNED:
            share = min(1.0, size / max(most, 1))
            return share, self.source(snapshot, share)
        first, last = self.ids(snapshot)
        share = min(1.0, size / (last - first + 1))
        condition, *bindings = self.bulk_condition(snapshot)
        source = "(SELECT articles.* FROM json_each(?) CROSS JOIN articles ON articles.id = value)"
        sampled = listed(_sampled(first, last, share))
        return share, (f"{source} AS articles WHERE {condition}", sampled, *bindings)

    def most(self, snapshot: Snapshot, enough: int) -> int:
        """At least as many articles as pass, counted in an index alone, up to `enough`."""
        source, *bindings = self.source(snapshot)
        if self._facets:
            source, bindings = "search(?) WHERE rowid BETWEEN ? AND ?", bindings[:3]
        sql = f"SELECT count(*) FROM (SELECT 1 FROM {source} LIMIT ?)"
        return int(snapshot.run(sql, *bindings, enough).get)

    def condition(self) -> tuple[Any, ...]:
        """SQL that tests one row of `articles`."""
        return self._tests("EXISTS (SELECT 1 FROM search(?) WHERE rowid = articles.id)")

    def bulk_condition(self, snapshot: Snapshot) -> tuple[Any, ...]:
        """The same for many rows: the search index is read once, and not once for each."""
        passing = "+id IN (SELECT rowid FROM search(?) WHERE rowid BETWEEN ? AND ?)"
        return self._tests(passing, *self.ids(snapshot))

    def ids(self, snapshot: Snapshot) -> tuple[int, int]:
        return ids_between(snapshot, self.since, self.until)

    @property
    def _facets(self) -> str:
        """A query of the search index."""
        values = {"source": self.outlet, "language": self.language, "category": self.category}
        return " ".join(facet(kind, value) for kind, value in values.items() if value)

    def _tests(self, searching: str, *ids: int) -> tuple[Any, ...]:
        """The search index is far slower than a column, so it is asked only what none holds."""
        tests: list[tuple[Any, ...]] = [(_IN_PERIOD, self.since, self.until)]
        rest = self._replace(outlet="")
        if self.outlet:
            tests.append(("+outlet = ?", outlet_of(self.outlet)))
        if self.language and self.language == primary_language(self.language):
            tests.append((f"{_LANGUAGE} = ?", self.language))
            rest = rest._replace(language="")
        if rest._facets:
            tests.append((searching, rest._facets, *ids))
        bindings = (value for test in tests for value in test[1:])
        return " AND ".join(test[0] for test in tests), *bindings


def _sampling(column: str, share: float) -> str:
    if share >= 1:
        return ""
    return f" AND {column} * {_SCATTER} % {_SAMPLE_RANGE} < {round(share * _SAMPLE_RANGE)}"


def _sampled(first: int, last: int, share: float) -> list[int]:
    """The ids that `_sampling` passes, with no look at the others."""
    passing = np.arange(max(1, round(share * _SAMPLE_RANGE)))
    offsets = np.sort(passing * pow(_SCATTER, -1, _SAMPLE_RANGE) % _SAMPLE_RANGE)
    ids = np.arange(first - first % _SAMPLE_RANGE, last + 1, _SAMPLE_RANGE)[:, None] + offsets
    sampled: list[int] = ids[(first <= ids) & (ids <= last)].tolist()
    return sampled

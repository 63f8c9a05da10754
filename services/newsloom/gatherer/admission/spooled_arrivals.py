"""Ordering and admitting an input of any length, as `oldest_first` and `Admission` do in memory."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.admission.decider import Admission, Admitted
from newsloom.gatherer.admission.delivery import (
    FEW_LATER,
    Arrival,
    Batch,
    Delivery,
    sorting_times,
    text_hash,
)
from newsloom.gatherer.admission.spooled_records import SpooledKeysByHash, SpooledRecords
from newsloom.runtime.spooling.articles import ArticleSpool, unpacked
from newsloom.runtime.spooling.spool import Rows, stretches

BATCH_BYTES = 1 << 18


class SpooledArrivals:
    """Rows are numbered in order of arrival. One thread may add while another takes."""

    def __init__(self) -> None:
        self.articles = ArticleSpool()
        self._times, self._names = array("q"), array("q")  # a name's hash is 0 for none
        self._deliveries: list[Delivery] = []
        self._firsts: list[int] = []  # the row at which each of those begins

    def __len__(self) -> int:
        return len(self.articles)

    def __getitem__(self, row: int) -> Arrival:
        return unpacked(self.articles[row])[0], self._deliveries[self._place(row)]

    def add(self, articles: Sequence[Article], delivery: Delivery) -> list[int]:
        """Gives their times of publication."""
        if not self._deliveries or delivery is not self._deliveries[-1]:
            self._deliveries.append(delivery)
            self._firsts.append(len(self))
        self.articles.add(articles)
        times = [article.published_ms for article in articles]
        self._times.fromlist(times)
        self._names.fromlist([hash(article.id or article.url) for article in articles])
        return times

    def take(self, rows: Rows) -> list[Arrival]:
        articles = self.articles.take(rows)
        if len(rows) and (first := self._place(rows.min())) == self._place(rows.max()):
            return list(zip(articles, repeat(self._deliveries[first])))
        deliveries = (self._deliveries[self._place(row)] for row in rows.tolist())
        return list(zip(articles, deliveries, strict=True))

    def in_batches(self, rows: Rows) -> Iterator[Rows]:
        return (rows[some] for some in stretches(self.articles.sizes(rows), BATCH_BYTES))

    def oldest_first(self, now_ms: int) -> Rows:
        times, names = np.array(self._times, np.int64), np.array(self._names, np.int64)
        times[(times == 0) | (times > now_ms)] = now_ms
        # Only a row that shares its name can be moved from its date.
        in_order = np.sort(names)
        repeated = in_order[1:][(in_order[1:] == in_order[:-1]) & (in_order[1:] != 0)]
        rows = np.flatnonzero(np.isin(names, repeated))
        arrivals = (each for some in self.in_batches(rows) for each in self.take(some))
        times[rows] = np.fromiter(sorting_times(arrivals, now_ms), np.int64, len(rows))
        return np.argsort(times, kind="stable")

    def _place(self, row: int) -> int:
        return bisect_right(self._firsts, row) - 1


class SpooledAdmission:
    """Admits the rows in order, a batch at a time."""

    def __init__(self, feed: str, channel: str, arrivals: SpooledArrivals) -> None:
        self._arrivals, self._channel = arrivals, channel
        self._admission = Admission(feed)
        self._records = self._admission.known.records = SpooledRecords(self._admitted_at)
        self._admission.known.new_index = SpooledKeysByHash
        self._now_ms = 0
        self.ahead = _Ahead(arrivals)

    def admit(self, rows: Rows, now_ms: int) -> tuple[list[Arrival], Admitted]:
        arrivals, self._now_ms = self._arrivals.take(rows), now_ms
        self.ahead.move_to(arrivals)
        for delivery in {delivery for _, delivery in arrivals}:
            delivery.batch = self.ahead
        admitted = self._admission.admit(arrivals, self._channel, now_ms)
        self._admission.known.drop_changes()
        self._records.spool(arrivals, rows.tolist())
        return arrivals, admitted

    def _admitted_at(self, row: int) -> Arrival:
        article, delivery = self._arrivals[row]
        article.received_ms, article.revision = self._now_ms, 1
        return article, delivery


class _Ahead(Batch):
    """The rest of the input, which a repeated version or kill is judged by."""

    def __init__(self, arrivals: SpooledArrivals) -> None:
        super().__init__()
        self.order: Rows | None = None  # until the whole input has been read
        self.was_missed = False  # whether it was asked for before then
        self._arrivals = arrivals
        self._first = 0  # the place in that order of the batch being admitted
        self._current: Sequence[Arrival] = ()
        self._current_places: dict[int, int] = {}

    def move_to(self, arrivals: Sequence[Arrival]) -> None:
        self._first += len(self._current)
        self._current, self._current_places = arrivals, {}

    def later_with(self, text: int, article: Article) -> list[Article]:
        if self.order is None:
            self.was_missed = True
            return []
        self._current_places = self._current_places or {
            id(each): place for place, (each, _) in enumerate(self._current, self._first)
        }
        by_text, by_name = self._indexes
        named = by_name.last(hash((text, article.id or article.url)), 1)
        places = np.append(named, by_text.last(hash((text,)), FEW_LATER))
        after = self._current_places.get(id(article), len(self.order))
        return self._arrivals.articles.take(self.order[places[places > after]])

    @cached_property
    def _indexes(self) -> tuple["_Places", "_Places"]:
        assert self.order is not None
        texts, names = array("q"), array("q")
        for rows in self._arrivals.in_batches(self.order):
            for article in self._arrivals.articles.take(rows):
                texts.append(hash((text := text_hash(article),)))
                names.append(hash((text, article.id or article.url)))
        return _Places(np.array(texts)), _Places(np.array(names))


class _Places:
    def __init__(self, hashes: Rows) -> None:
        self._places = np.argsort(hashes, kind="stable")
        self._hashes = hashes[self._places]

    def last(self, hashed: int, most: int) -> Rows:
        first, end = (self._hashes.searchsorted(hashed, side) for side in ("left", "right"))
        return self._places[max(first, end - most) : end]

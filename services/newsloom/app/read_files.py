"""Reading and admitting the files of one command, as a running gatherer would.

The order of the articles is known only when all have been read. Most files are in order already,
so their articles are sent on while the reading goes on, and sent again if that proves wrong.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from newsloom.app.filters import Filters
from newsloom.app.report import Report, counted
from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import UserError
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission.decider import Admitted
from newsloom.gatherer.admission.from_files import Part, now_ms, read_in_parts
from newsloom.gatherer.admission.spooled_arrivals import (
    BATCH_BYTES,
    SpooledAdmission,
    SpooledArrivals,
)
from newsloom.gatherer.feed_names import FILES_FEED, MAIN
from newsloom.gatherer.formats import ReadOptions
from newsloom.runtime.spooling.articles import ArticleSpool, Packed
from newsloom.runtime.spooling.spool import Rows, stretches

# Told of each batch's rows, in order of arrival from 0, with their keyed articles and their fate.
Witness = Callable[[list[int], list[Article], Admitted], None]


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    options: ReadOptions
    filters: Filters


class PackedBatch(NamedTuple):
    """Some admitted articles, in a form that is quick to pass between processes."""

    records: bytes
    expected: int = 0  # articles in all the batches, at most; 0 until that is known
    skipped: int = 0  # records in all the files
    starts_again: bool = False  # the batches before it were out of order, and do not count


def packed_batches(files: Files, report: Report) -> Generator[PackedBatch, None, None]:
    """Keyed versions and kills, oldest first. Each batch is admitted only when it is wanted."""
    read = 0

    def count(size: int) -> None:
        nonlocal read
        read += size
        report.progress(f"reading: {read / 1e6:,.1f} MB")

    parts = read_in_parts(files.paths, files.options, report.problem, count)
    yield from Intake().packed_batches(parts, files.filters, report)


class Intake:
    """Admits what one command or call was given."""

    def __init__(self, witness: Witness | None = None) -> None:
        self._arrivals, self._witness = SpooledArrivals(), witness
        self._is_early = True  # whether the reading goes on, and all so far were in order
        self._ready: SimpleQueue[Rows | None] = SimpleQueue()  # rows to send early, and then None
        self._start()

    def packed_batches(
        self, parts: Iterable[Part], filters: Filters, report: Report
    ) -> Iterator[PackedBatch]:
        """The reading starts now, on a thread of its own."""
        pool = ThreadPoolExecutor(1)
        reading = pool.submit(self._read, parts)
        pool.shutdown(wait=False)
        return self._batches(reading, filters, report)

    def _batches(
        self, reading: Future[None], filters: Filters, report: Report
    ) -> Iterator[PackedBatch]:
        arrivals, sent = self._arrivals, 0
        while (read := self._ready.get()) is not None and self._is_early and filters == Filters():
            for rows in arrivals.in_batches(read):
                yield PackedBatch(Packed.of(self._admit(rows, now_ms())).records)
                sent += len(rows)
        reading.result()
        report.clear()
        if report.skipped and not len(arrivals):
            raise UserError("no article could be read")
        order = arrivals.oldest_first(now := now_ms())
        if self._admission.ahead.was_missed or (order[:sent] != np.arange(sent)).any():
            sent = 0
            self._start()
            yield PackedBatch(b"", starts_again=True)
        self._admission.ahead.order, expected = order, len(order)
        admitted = (self._admit(rows, now) for rows in arrivals.in_batches(order[sent:]))
        batches = (Packed.of(articles).records for articles in admitted)
        if filters != Filters():
            spool, rows = selected(admitted, filters)
            parted, expected = stretches(spool.sizes(rows), BATCH_BYTES), len(rows)
            batches = (spool.joined(rows[some]) for some in parted)
            if not expected:
                report.note("no article passes the filters")
        for records in batches:
            yield PackedBatch(records, expected, report.skipped)
        yield PackedBatch(b"", expected, report.skipped)  # so that there is one, whatever was kept
        if self._held:
            report.note(f"{counted(len(self._held), 'article')} left out: under embargo")

    def _start(self) -> None:
        self._admission = SpooledAdmission(FILES_FEED, MAIN, self._arrivals)
        self._held: set[str] = set()

    def _read(self, parts: Iterable[Part]) -> None:
        latest = 1
        try:
            for articles, delivery in parts:
                first = len(self._arrivals)
                times = [latest, *self._arrivals.add(articles, delivery)]
                self._is_early &= times == sorted(times) and (latest := times[-1]) <= now_ms()
                if self._is_early:
                    self._ready.put(np.arange(first, len(self._arrivals)))
        finally:
            self._is_early = False
            self._ready.put(None)

    def _admit(self, rows: Rows, now: int) -> list[Article]:
        arrivals, admitted = self._admission.admit(rows, now)
        if self._witness:
            self._witness(rows.tolist(), [article for article, _ in arrivals], admitted)
        for key, article in admitted.holds.items():
            (self._held.discard if article is None else self._held.add)(key)
        return admitted.articles


def selected(batches: Iterable[list[Article]], filters: Filters) -> tuple[ArticleSpool, Rows]:
    """An article's latest version decides for all its versions and kills."""
    spool, keys, is_version, accepted = (
        ArticleSpool(),
        [np.array([], "S")],
        bytearray(),
        bytearray(),
    )
    for articles in batches:
        spool.add(articles)
        keys.append(np.array([article.key for article in articles], "S"))
        is_version += bytes(article.status not in WITHDRAWALS for article in articles)
        accepted += bytes(map(filters.accepts, articles))
    distinct, key_of = np.unique(np.concatenate(keys), return_inverse=True)
    versions, latest = np.flatnonzero(is_version), np.full(len(distinct), -1)
    np.maximum.at(latest, key_of[versions], versions)
    accepted.append(False)  # for a key with no version
    return spool, np.flatnonzero(np.frombuffer(accepted, bool)[latest[key_of]])

"""Threading the caller's rows, all at once or one at a time."""

from collections.abc import Iterable, Mapping
from datetime import date
from math import inf
from typing import Any

from newsloom.app.compiling import announced_compiling
from newsloom.app.library.frames import Row, as_row, rows_in
from newsloom.app.library.messages import reporting
from newsloom.app.library.results import Threads
from newsloom.app.library.table import Table, filters_of
from newsloom.app.outputs.result import Result
from newsloom.app.pipeline import thread_packed
from newsloom.app.threading_settings import analyzer_for, load_profile
from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.admission.decider import Admission
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.admission.embargo import end_of
from newsloom.gatherer.admission.from_files import now_ms
from newsloom.gatherer.feed_names import FILES_FEED, MAIN
from newsloom.gatherer.formats.common.options import DateOrder
from newsloom.runtime.gc_tuning import tuned_meanwhile
from newsloom.runtime.spooling.articles import AnalyzedSpool, Packed, unpacked
from newsloom.threader.batch.run import Prepared
from newsloom.threader.batch.stepwise_run import StepwiseRun
from newsloom.threader.engine import Engine


def thread(
    rows: Any,
    *,
    profile: str | None = None,
    window: int | None = None,
    threshold: float | None = None,
    parents: int | None = None,
    encoder: str | None = None,
    category: str | Iterable[str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    zone: str = "UTC",
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Threads:
    """Threads dicts, or a pandas or Polars frame, as `newsloom thread` does a file.

    The settings are that command's flags. `columns` names the column that holds a field, as in
    `{"title": "Overskrift"}`. Read the result's `articles` and `threads`, or print it.
    """
    with reporting() as report, tuned_meanwhile():
        settings = load_profile(profile, window, threshold, parents, encoder)
        table, filters = Table(zone, columns, date_order), filters_of(category, since, until)
        batches = table.packed_batches(rows_in(rows), filters, report)
        result = thread_packed(batches, settings, report, in_memory=inf)
        return Threads(table, result, report.problems)


class Threader:
    """Threads articles one at a time, in the order that they are added. For one thread only."""

    def __init__(
        self,
        *,
        profile: str | None = None,
        window: int | None = None,
        threshold: float | None = None,
        parents: int | None = None,
        encoder: str | None = None,
        zone: str = "UTC",
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
    ) -> None:
        with reporting():
            self._profile = load_profile(profile, window, threshold, parents, encoder)
            self._table = Table(zone, columns, date_order)
            self._analyzer = analyzer_for(self._profile)
            self._run = StepwiseRun(Engine(self._profile))
            self._admission, self._spool = Admission(FILES_FEED), AnalyzedSpool(inf)

    def add(self, row: Any) -> Row:
        """The row, with its place for now: later articles may merge or split its thread.

        A row that cannot be read raises ValueError, and changes nothing.
        """
        table, now = self._table, now_ms()
        with reporting() as report, announced_compiling(report.note):
            first, articles = table.articles_read, list(table.read([as_row(row)], report))
            if admitted := self._release(now) + self._admit(first, articles, now):
                # Admission keeps the originals.
                batch = self._analyzer.analyze(unpacked(Packed.of(admitted).records))
                self._run.take(Prepared.of(batch))
                self._spool.add(batch, Packed.of(batch.articles))
        number = len(table.rows) - 1
        place = self._run.place_of(key := table.key_of(number))
        parents = [
            {"key": parent, "id": self._id_of(parent), "similarity": round(similarity, 6)}
            for parent, similarity in (place.parents if place else ())
        ]
        result = {
            "key": key,
            "id": table.id_of(number),
            "thread": place and place.thread,
            "event": place and place.event,
            "copy_of": self._id_of(place.copy_of) if place and place.copy_of else None,
            "routine": place and place.routine,
            "parents": parents,
            "left_out": table.why_left_out(number, place is not None),
        }
        return table.with_result(number, result)

    def result(self) -> Threads:
        """All the rows so far, as `newsloom.thread` gives them."""
        result = Result(self._run.outcome.threading(), self._spool, self._profile)
        return Threads(self._table, result, [])

    def _release(self, now: int) -> list[Article]:
        due = [held for held in self._table.held.values() if end_of(held[0]) <= now]
        admitted = self._admission.release([article for article, _ in due], now)
        self._table.note({id(article): number for article, number in due}, admitted)
        return admitted.articles

    def _admit(self, first: int, articles: list[Article], now: int) -> list[Article]:
        arrivals = oldest_first([Delivery(articles, "jsonl")], now)
        admitted = self._admission.admit(arrivals, MAIN, now)
        self._table.note_arrivals(range(first, first + len(articles)), articles, admitted)
        return admitted.articles

    def _id_of(self, key: str) -> Any:
        return self._table.id_of(self._table.number_of(key))

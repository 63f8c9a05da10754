"""Threading the caller's rows, all at once or one at a time."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from newsloom.app.compiling import announced_compiling
from newsloom.app.library.frames import Row, as_row, rows_in
from newsloom.app.library.messages import reporting
from newsloom.app.library.results import Threads
from newsloom.app.library.table import Table, filters_of
from newsloom.app.pipeline import thread_packed, tuned_meanwhile
from newsloom.app.read_files import PackedBatch
from newsloom.app.threading_settings import analyzer_for, load_profile
from newsloom.gatherer.admission.delivery import oldest_first
from newsloom.gatherer.admission.from_files import now_ms
from newsloom.gatherer.formats.common.options import DateOrder
from newsloom.threader.batch_run import Prepared
from newsloom.threader.engine import Engine
from newsloom.threader.stepwise_run import StepwiseRun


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
        return Threads(table, thread_packed(batches, settings, report), settings, report.problems)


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

    def add(self, row: Any) -> Row:
        """The row, with its place for now: later articles may merge or split its thread.

        A row that cannot be read raises ValueError, and changes nothing.
        """
        table, now = self._table, now_ms()
        with reporting() as report, announced_compiling(report.note):
            arrivals = oldest_first([table.read([as_row(row)], report)], now)
            if admitted := table.intake.release(now) + table.intake.admit(arrivals, now):
                copies = PackedBatch.of(admitted).articles()  # admission keeps the originals
                self._run.step(Prepared.of(self._analyzer.analyze(copies)))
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
        return Threads(self._table, self._run.result(), self._profile, [])

    def _id_of(self, key: str) -> Any:
        return self._table.id_of(self._table.number_of(key))

"""Reading and admitting the files of one command, as a running gatherer would."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from newsloom.app.input_flags import Filters
from newsloom.app.report import Report, counted
from newsloom.contracts.articles_pb2 import Article, Articles
from newsloom.domain.errors import UserError
from newsloom.gatherer.admission.decider import Admission, Admitted
from newsloom.gatherer.admission.delivery import Arrival, Delivery, oldest_first
from newsloom.gatherer.admission.embargo import end_of
from newsloom.gatherer.admission.from_files import now_ms, read_files
from newsloom.gatherer.feed_names import FILES_FEED, MAIN
from newsloom.gatherer.formats import ReadOptions

Item = TypeVar("Item")

_FIRST_BATCH, _LARGEST_BATCH = 64, 2048


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    options: ReadOptions
    filters: Filters


class PackedBatch(NamedTuple):
    """Some articles in a form that is quick to pass between processes."""

    packed: bytes
    expected: int  # articles in all the parcels, at most
    skipped: int  # records in all the files

    @classmethod
    def of(cls, articles: Sequence[Article], expected: int = 0, skipped: int = 0) -> Self:
        return cls(Articles(articles=articles).SerializeToString(), expected, skipped)

    def articles(self) -> list[Article]:
        return list(Articles.FromString(self.packed).articles)


def packed_batches(files: Files, report: Report) -> Generator[PackedBatch, None, None]:
    """Keyed versions and kills, oldest first. Each batch is admitted only when it is wanted."""
    read = 0

    def count(size: int) -> None:
        nonlocal read
        read += size
        report.progress(f"reading: {read / 1e6:,.1f} MB")

    deliveries = read_files(files.paths, files.options, report.problem, count)
    report.clear()
    yield from Intake().packed_batches(deliveries, files.filters, report)


class Intake:
    """Admits what one command or call was given."""

    def __init__(self) -> None:
        self._admission = Admission(FILES_FEED)
        self.held: dict[str, Article] = {}  # by key, as is the next
        self.sent: dict[str, Article] = {}  # the latest version or kill

    def admit(self, arrivals: Sequence[Arrival], now: int) -> list[Article]:
        return self._note(self._admission.admit(arrivals, MAIN, now))

    def release(self, now: int) -> list[Article]:
        due = [article for article in self.held.values() if end_of(article) <= now]
        return self._note(self._admission.release(due, now))

    def packed_batches(
        self, deliveries: Sequence[Delivery], filters: Filters, report: Report
    ) -> Iterator[PackedBatch]:
        now = now_ms()
        arrivals = oldest_first(deliveries, now)
        if report.skipped and not arrivals:
            raise UserError("no article could be read")
        batches: Iterator[Sequence[Article]] = (
            self.admit(each, now) for each in _batches(arrivals)
        )
        expected = len(arrivals)
        if filters != Filters():
            chosen = filters.select([article for batch in batches for article in batch])
            batches, expected = _batches(chosen), len(chosen)
            if not chosen:
                report.note("no article passes the filters")
        for batch in batches:
            yield PackedBatch.of(batch, expected, report.skipped)
        yield PackedBatch.of(
            [], expected, report.skipped
        )  # so that there is one, whatever was kept
        if self.held:
            report.note(f"{counted(len(self.held), 'article')} left out: under embargo")

    def _note(self, admitted: Admitted) -> list[Article]:
        for key, article in admitted.holds.items():
            if article is None:
                self.held.pop(key, None)
            else:
                self.held[key] = article
        self.sent.update((article.key, article) for article in admitted.articles)
        return admitted.articles


def _batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Small at first, so that the next stage starts at once."""
    first = 0
    while first < len(items):
        size = min(_FIRST_BATCH + first // 2, _LARGEST_BATCH)
        yield items[first : first + size]
        first += size

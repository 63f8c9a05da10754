"""The caller's rows: reading them as articles, and giving each back with its result."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from newsloom.app.filters import Filters
from newsloom.app.library.frames import AS_IT_IS, Row, as_record
from newsloom.app.read_files import Intake, PackedBatch
from newsloom.app.report import Report
from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import Problem, UserError
from newsloom.domain.zones import zone_named
from newsloom.gatherer.admission.decider import Admitted
from newsloom.gatherer.admission.delivery import Delivery
from newsloom.gatherer.admission.from_files import in_parts
from newsloom.gatherer.formats import Document, ReadOptions
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder
from newsloom.gatherer.formats.common.column_map import find_columns
from newsloom.gatherer.formats.common.errors import BadFile
from newsloom.gatherer.formats.common.fields import is_kill
from newsloom.gatherer.formats.common.options import DateOrder
from newsloom.gatherer.formats.json_documents import each_object

# What the command prints of the article itself. A row's own column of that name is left as it is.
DESCRIPTION = ("title", "published", "source", "url")
# For these reasons a row comes back with its id alone, since its words may reach nothing.
_WORDLESS = ("withdrawn", "embargoed")
_TEXT = frozenset({str})


class Table:
    """Rows are numbered from 0, in the order given."""

    def __init__(
        self, zone: str, columns: Mapping[str, str] | None, date_order: DateOrder | None
    ) -> None:
        if date_order not in (None, "dmy", "mdy"):
            raise UserError(f"date_order is 'dmy' or 'mdy', not {date_order!r}")
        chosen = {field: str(name) for field, name in (columns or {}).items()}
        self._options = ReadOptions(zone_named(zone), chosen, date_order)
        self._id_column = lru_cache(256)(self._find_id_column)
        self.rows: list[Row] = []
        self.held: dict[str, tuple[Article, int]] = {}  # by key, with its row
        self._sent: dict[str, int | None] = {}  # the row of the latest version; None for a kill
        self._numbers: list[int] = []  # the row that gave each article, in order of reading
        self._is_own: list[bool] = []  # else it is a kill that the row makes
        self._keys: dict[int, str] = {}  # of the rows that could be read
        self._without_id: set[int] = set()
        self._has_ids = False

    @property
    def articles_read(self) -> int:
        return len(self._numbers)

    def read(self, rows: Sequence[Row], report: Report) -> Iterator[Article]:
        """Keeps none of the rows if none can be read."""
        builder, before = ArticleBuilder("rows", self._options, Document()), self.articles_read
        numbers, records = self._numbers, enumerate(map(self._record, rows), len(self.rows))
        try:
            for item in each_object(records, builder):
                if isinstance(item, Problem):
                    report.problem(replace(item, cause=re.sub("^item", "row", item.cause)))
                    continue
                self._is_own.append(is_own := not numbers or numbers[-1] != builder.number)
                numbers.append(builder.number)
                if item.id:
                    self._has_ids = True
                elif is_own:
                    self._without_id.add(builder.number)
                yield item
        except BadFile as error:
            raise UserError(str(error)) from None
        if rows and self.articles_read == before:
            raise UserError("no article could be read")
        self.rows += rows

    def packed_batches(
        self, rows: Sequence[Row], filters: Filters, report: Report
    ) -> Iterator[PackedBatch]:
        delivery = Delivery((), "jsonl")
        parts = ((articles, delivery) for articles in in_parts(self.read(rows, report)))
        return map(self._watch, Intake(self.note_arrivals).packed_batches(parts, filters, report))

    def note_arrivals(
        self, places: Sequence[int], articles: Sequence[Article], admitted: Admitted
    ) -> None:
        """`places` are those of the articles among all that were read."""
        numbers = [self._numbers[place] for place in places]
        for place, number, article in zip(places, numbers, articles, strict=True):
            if self._is_own[place]:
                self._keys[number] = article.key
        self.note(dict(zip(map(id, articles), numbers, strict=True)), admitted)

    def note(self, numbers: Mapping[int, int], admitted: Admitted) -> None:
        """`numbers` has the row of each article that was offered, by the article's identity."""
        for key, held in admitted.holds.items():
            if held is None:
                self.held.pop(key, None)
            else:
                self.held[key] = held, numbers[id(held)]
        for article in admitted.articles:
            self._sent[article.key] = None if is_kill(article) else numbers[id(article)]

    def key_of(self, number: int) -> str:
        return self._keys.get(number, "")

    def number_of(self, key: str) -> int:
        """The row that holds the article's latest version."""
        number = self._sent[key]
        assert number is not None
        return number

    def id_of(self, number: int) -> Any:
        """As it was given. Without any ids it is the row's number, and else the key stands in."""
        row = self.rows[number]
        column = self._id_column(*row)
        if column is not None and number not in self._without_id:
            return row[column]
        return (self.key_of(number) or None) if self._has_ids else number

    def why_left_out(self, number: int, is_threaded: bool) -> str | None:
        """`is_threaded` is whether some version of the row's article is."""
        if (key := self._keys.get(number)) is None:
            return "unreadable"
        sent = self._sent.get(key)
        if sent == number and is_threaded:
            return None
        if key in self.held:
            return "embargoed"
        if sent is None:
            return "withdrawn"
        return "repeated" if is_threaded else "filtered"

    def with_result(self, number: int, result: Mapping[str, Any]) -> Row:
        """A column that the result would overwrite is kept as `input_` and its name."""
        if result.get("left_out") in _WORDLESS:
            row = dict.fromkeys(self.rows[number])
            if (column := self._id_column(*row)) is not None:
                row[column] = self.rows[number][column]
        else:
            row = self.rows[number]
        joined = {**row, **result}
        for name in filter(row.__contains__, result):
            if name in DESCRIPTION:
                joined[name] = row[name]
            elif name != "id" or self._id_column(*row) != "id":
                joined[_free_name(name, joined)] = row[name]
        return joined

    def _watch(self, batch: PackedBatch) -> PackedBatch:
        if batch.starts_again:
            self.held, self._sent = {}, {}
        return batch

    def _record(self, row: Row) -> dict[str, Any]:
        if _TEXT.issuperset(map(type, row)) and AS_IT_IS.issuperset(map(type, row.values())):
            return row
        record = as_record(row)
        if isinstance(record.get(name := str(self._id_column(*row))), list):
            record[name] = str(record[name])  # a tuple may be an id
        return record

    def _find_id_column(self, *names: Any) -> Any:
        place = find_columns(list(map(str, names)), self._options.columns).get("id")
        return None if place is None else names[place]


def filters_of(
    category: str | Iterable[str] | None, since: str | date | None, until: str | date | None
) -> Filters:
    first, last = (None if bound is None else str(bound) for bound in (since, until))
    return Filters.parse([category] if isinstance(category, str) else category, first, last)


def _free_name(name: str, taken: Row) -> str:
    while name in taken:
        name = f"input_{name}"
    return name

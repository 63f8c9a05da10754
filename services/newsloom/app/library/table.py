"""The caller's rows: reading them as articles, and giving each back with its result."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from newsloom.app.input_flags import Filters
from newsloom.app.library.frames import Row, as_record
from newsloom.app.read_files import Intake, PackedBatch
from newsloom.app.report import Report
from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import Problem, UserError
from newsloom.domain.zones import zone_named
from newsloom.gatherer.admission.delivery import Delivery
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
        self.intake = Intake()
        self.rows: list[Row] = []
        self._articles: list[Article | None] = []  # None for a row that cannot be read
        self._numbers: dict[int, int] = {}  # by the identity of a row's article
        self._has_ids = False

    def read(self, rows: Sequence[Row], report: Report) -> Delivery:
        """Keeps none of the rows if none can be read."""
        first = len(self.rows)
        builder = ArticleBuilder("rows", self._options, Document())
        items: list[Article] = []
        own: dict[int, Article] = {}
        try:
            for item in each_object(enumerate(map(self._record, rows), first), builder):
                if isinstance(item, Problem):
                    report.problem(replace(item, cause=re.sub("^item", "row", item.cause)))
                else:
                    items.append(item)
                    own.setdefault(builder.number, item)  # any next is a kill that the row makes
        except BadFile as error:
            raise UserError(str(error)) from None
        if rows and not items:
            raise UserError("no article could be read")
        self.rows += rows
        self._articles += map(own.get, range(first, len(self.rows)))
        self._numbers.update((id(article), number) for number, article in own.items())
        self._has_ids = self._has_ids or any(article.id for article in items)
        return Delivery(items, "jsonl")

    def packed_batches(
        self, rows: Sequence[Row], filters: Filters, report: Report
    ) -> Iterator[PackedBatch]:
        return self.intake.packed_batches([self.read(rows, report)], filters, report)

    def key_of(self, number: int) -> str:
        article = self._articles[number]
        return "" if article is None else article.key

    def number_of(self, key: str) -> int:
        """The row that holds the article's latest version."""
        return self._numbers[id(self.intake.sent[key])]

    def id_of(self, number: int) -> Any:
        """As it was given. Without any ids it is the row's number, and else the key stands in."""
        row, article = self.rows[number], self._articles[number]
        column = self._id_column(*row)
        if column is not None and (article is None or article.id):
            return row[column]
        return (self.key_of(number) or None) if self._has_ids else number

    def why_left_out(self, number: int, is_threaded: bool) -> str | None:
        """`is_threaded` is whether some version of the row's article is."""
        if (article := self._articles[number]) is None:
            return "unreadable"
        sent = self.intake.sent.get(article.key)
        if sent is article and is_threaded:
            return None
        if article.key in self.intake.held:
            return "embargoed"
        if sent is None or is_kill(sent):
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

    def _record(self, row: Row) -> dict[str, Any]:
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

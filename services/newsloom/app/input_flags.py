"""The flags of every command that reads files, and the filters that they set."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import typer

from newsloom.domain.errors import UserError
from newsloom.domain.times import to_ms

if TYPE_CHECKING:
    from newsloom.contracts.articles_pb2 import Article
    from newsloom.gatherer.formats import ReadOptions

InputFiles = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Files, folders or archives; - is standard input."),
]
Categories = Annotated[
    list[str] | None,
    typer.Option("--category", metavar="NAME", help="Only articles in this category. Repeatable."),
]
Since = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="Only articles from this day or time on (ISO 8601, UTC)."),
]
Until = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="Only articles up to and including this day or time."),
]


class Order(StrEnum):
    dmy = "dmy"
    mdy = "mdy"


Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where everything is kept; newsloom-data by default."),
]
Zone = Annotated[
    str,
    typer.Option(
        "--zone", metavar="NAME", help="The zone of times that name none, such as Europe/Paris."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=NAME",
        help="The column or JSON key that holds a field, such as title=Overskrift. Repeatable.",
    ),
]
DateOrder = Annotated[
    Order | None,
    typer.Option("--date-order", help="Whether 03/04/2024 has the day or the month first."),
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The files' encoding, if it is not UTF-8."),
]


def read_options(
    zone: str, columns: list[str] | None, date_order: Order | None, encoding: str | None
) -> "ReadOptions":
    from newsloom.domain.zones import zone_named
    from newsloom.gatherer.formats import ReadOptions

    chosen = {}
    for column in columns or ():
        field, _, name = column.partition("=")
        if not name:
            raise UserError(f"--column takes FIELD=NAME, such as title=Overskrift, not {column!r}")
        chosen[field.strip().lower()] = name
    return ReadOptions(
        zone=zone_named(zone),
        columns=chosen,
        date_order=None if date_order is None else "dmy" if date_order == "dmy" else "mdy",
        encoding=encoding,
    )


@dataclass(frozen=True)
class Filters:
    categories: frozenset[str] = frozenset()
    since_ms: int | None = None
    until_ms: int | None = None

    @classmethod
    def parse(cls, categories: Iterable[str] | None, since: str | None, until: str | None) -> Self:
        # A comma may part two categories, or be part of one: "crime, law and justice".
        names = {name for given in categories or () for name in (given, *given.split(","))}
        first = None if since is None else _milliseconds("--since", since, time.min)
        last = None if until is None else _milliseconds("--until", until, time.max)
        if first is not None and last is not None and first > last:
            raise UserError(f"--since {since} is later than --until {until}")
        return cls(frozenset(map(_folded, names)) - {""}, first, last)

    def accepts(self, article: "Article") -> bool:
        if self.since_ms is not None and article.published_ms < self.since_ms:
            return False
        if self.until_ms is not None and article.published_ms > self.until_ms:
            return False
        return not self.categories or not self.categories.isdisjoint(
            map(_folded, article.categories)
        )


def _folded(category: str) -> str:
    return category.strip().casefold()


def _milliseconds(flag: str, text: str, time_of_day: time) -> int:
    try:
        if len(text) <= len("2024-01-31"):
            moment = datetime.combine(date.fromisoformat(text), time_of_day)
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(
            f"{flag} takes a date such as 2024-01-31 or 2024-01-31T09:00, not {text!r}"
        ) from None
    return to_ms(moment)

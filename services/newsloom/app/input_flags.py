"""The flags of every command that reads files."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.domain.errors import UserError

if TYPE_CHECKING:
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

"""The flags of both commands. Nothing heavy is imported here."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

MOST = 2**31 - 1  # what a request's fields can carry


def count(help: str, least: int = 0) -> Any:
    def checked(value: int | None) -> int | None:
        if value is not None and value < least:
            raise typer.BadParameter(f"must be at least {least}")
        return value and min(value, MOST)

    return typer.Option(metavar="N", callback=checked, help=help)


class Method(StrEnum):
    default = "default"
    paper = "paper"


Profile = Annotated[Method, typer.Option(help="`paper` is the 2015 method, exactly.")]
Terms = Annotated[
    list[str] | None,
    typer.Option(metavar="WORD,...", help="Seed words and names: only articles with them."),
]
TopTerms = Annotated[int | None, count("How many terms the lattice is built on.", 1)]
StopWords = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A stop list to use instead of the built-in one."),
]
IndexFile = Annotated[
    Path | None,
    typer.Option(
        "--index", metavar="PATH", help="Keep the index here; with no FILE, use the one there."
    ),
]
Channel = Annotated[str, typer.Option(metavar="NAME", help="The channel to read from --index.")]


def listed(given: list[str] | None) -> list[str]:
    return [word for words in given or () for word in map(str.strip, words.split(",")) if word]

"""`newsloom read`: every text item as parsed."""

import sys

import typer

from newsloom.app.exits import FAILED, SKIPPED, warn
from newsloom.app.input_flags import Columns, DateOrder, Encoding, InputFiles, Zone, read_options


def register(app: typer.Typer) -> None:
    app.command()(read)


def read(
    files: InputFiles,
    zone: Zone = "UTC",
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Print every text item as parsed, kills and embargoes too, as JSON lines."""
    from newsloom.domain.errors import Problem
    from newsloom.gatherer.formats import read_path
    from newsloom.gatherer.formats.json_output import json_lines

    options = read_options(zone, columns, date_order, encoding)
    # A mistyped name is reported before anything is printed.
    sources = [read_path(file, options) for file in files]
    write = sys.stdout.buffer.write
    printed = skipped = False
    for items in sources:
        for item in json_lines(items):
            if isinstance(item, Problem):
                warn(str(item))
                skipped = True
            else:
                write(item)
                printed = True
    if skipped:
        raise typer.Exit(SKIPPED if printed else FAILED)

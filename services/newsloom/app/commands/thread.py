"""`newsloom thread`: files in, threads out."""

import sys
from enum import StrEnum
from importlib import import_module
from typing import Annotated

import typer

from newsloom.app.filters import Filters
from newsloom.app.input_flags import (
    Categories,
    Columns,
    DateOrder,
    Encoding,
    InputFiles,
    Since,
    Until,
    Zone,
    read_options,
)
from newsloom.app.report import Report
from newsloom.app.threading_flags import Encoder, Parents, ProfileName, Threshold, Window


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    csv = "csv"
    xml = "xml"


def register(app: typer.Typer) -> None:
    app.command()(thread)


def thread(
    files: InputFiles,
    profile: ProfileName = None,
    window: Window = None,
    threshold: Threshold = None,
    parents: Parents = None,
    encoder: Encoder = None,
    output: Annotated[Format, typer.Option("--format", help="What to print.")] = Format.text,
    category: Categories = None,
    since: Since = None,
    until: Until = None,
    zone: Zone = "UTC",
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Thread the articles in some files, and print the threads."""
    from newsloom.app.fork_reader import on_two_cores
    from newsloom.app.pipeline import Files, thread_files
    from newsloom.app.threading_settings import load_profile

    settings = load_profile(profile, window, threshold, parents, encoder)
    options = read_options(zone, columns, date_order, encoding)
    inputs = Files(files, options, Filters.parse(category, since, until))
    with Report() as report:
        result = thread_files(inputs, settings, report)
        render = import_module(f"newsloom.app.outputs.{output}").render
        sys.stdout.buffer.writelines(render(result, on_two_cores))

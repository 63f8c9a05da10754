"""`newsloom chains`: files in, reading orders out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from newsloom.app.filters import Filters
from newsloom.app.input_flags import (
    Categories,
    Columns,
    DateOrder,
    Encoding,
    Since,
    Until,
    Zone,
    read_options,
)
from newsloom.app.mining import flags
from newsloom.app.report import Report


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"


def register(app: typer.Typer) -> None:
    app.command()(chains)


def chains(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Files, folders or archives; - is standard input."),
    ] = None,
    profile: flags.Profile = flags.Method.default,
    terms: flags.Terms = None,
    top: Annotated[int, flags.count("How many chains.", 1)] = 100,
    output: Annotated[Format, typer.Option("--format", help="What to print.")] = Format.text,
    connect: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID ID", help="Find the most coherent chain between two articles."),
    ] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(metavar="ID,...", help="Score this chain of your own. Repeatable."),
    ] = None,
    min_length: Annotated[int | None, flags.count("The fewest articles in a chain.", 2)] = None,
    max_length: Annotated[int | None, flags.count("The most articles in a chain.", 2)] = None,
    min_days: Annotated[
        float | None, typer.Option(metavar="DAYS", help="The least time that a chain spans.")
    ] = None,
    top_terms: flags.TopTerms = None,
    stop_words: flags.StopWords = None,
    index: flags.IndexFile = None,
    channel: flags.Channel = "main",
    category: Categories = None,
    since: Since = None,
    until: Until = None,
    zone: Zone = "UTC",
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Find short, coherent reading orders in some files."""
    from newsloom.app.mining import printing
    from newsloom.app.mining.chain_question import ChainQuestion
    from newsloom.app.mining.source import queries_over
    from newsloom.app.pipeline import Files
    from newsloom.contracts import lattice_pb2 as pb

    options = read_options(zone, columns, date_order, encoding)
    inputs = Files(files or [], options, Filters.parse(category, since, until))
    search = pb.FindChainsRequest(
        scope=pb.Scope(channel=channel, terms=flags.listed(terms), profile=profile),
        top=top,
        top_terms=top_terms or 0,
        min_length=min_length or 0,
        max_length=max_length or 0,
        min_days=min_days,
    )
    question = ChainQuestion(search, connect or (), [flags.listed([ids]) for ids in score or ()])
    with (
        Report() as report,
        queries_over(inputs, index, search.scope, stop_words, report) as queries,
    ):
        found = question.answer(queries, report)
        if output == Format.jsonl:
            printing.write(printing.chains_jsonl(found.chains))
        else:
            printing.write(printing.path_text(found.path) if found.path else ())
            printing.write(printing.chains_text(found.chains, found.asked))

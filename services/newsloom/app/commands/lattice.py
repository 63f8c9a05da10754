"""`newsloom lattice`: files or a ready context in, concepts and covering edges out."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from newsloom.domain.errors import UserError

if TYPE_CHECKING:
    from newsloom.lattice.fca.concepts import Lattice

POSTINGS_IN_TEXT = 10


class Format(StrEnum):
    text = "text"
    json = "json"
    xml = "xml"
    dot = "dot"
    svg = "svg"
    plot = "plot"


def register(app: typer.Typer) -> None:
    app.command()(lattice)


def lattice(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Files of articles, or one .cxt or .dat context."),
    ] = None,
    profile: flags.Profile = flags.Method.default,
    terms: flags.Terms = None,
    top_terms: flags.TopTerms = None,
    min_support: Annotated[int | None, flags.count("The fewest articles in a concept.")] = None,
    min_stability: Annotated[
        int | None, flags.count("Drop a concept that rests on fewer articles than this.")
    ] = None,
    keep: Annotated[int | None, flags.count("Keep only the most stable concepts.", 1)] = None,
    output: Annotated[
        Format,
        typer.Option("--format", help="svg is the Hasse diagram; plot, an SVG of extent sizes."),
    ] = Format.text,
    articles: Annotated[
        bool | None,
        typer.Option(help="List each concept's articles in JSON and XML. [default: unless huge]"),
    ] = None,
    list_terms: Annotated[
        bool, typer.Option("--list-terms", help="List the inverted index: TF, IDF and postings.")
    ] = False,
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
    """Build the concept lattice of some files' terms and articles."""
    from newsloom.lattice.fca.context import is_context
    from newsloom.lattice.limits import Cancellation

    never, files = Cancellation(), files or []
    if any(map(is_context, files)):
        others = (files[1:], terms, list_terms, stop_words, index, category, since, until)
        if any(others):
            raise UserError("a ready context is read alone, with no filters, seed words or index")
        with Report() as report:
            built, names = _of_context(
                files[0], top_terms, min_support, min_stability, keep, report
            )
            _print(built, output, names, articles, report)
        return
    if list_terms and output not in (Format.text, Format.json):
        raise UserError("--list-terms prints text or json")

    from newsloom.app.mining import printing
    from newsloom.app.mining.source import queries_over
    from newsloom.app.pipeline import Files
    from newsloom.contracts import lattice_pb2 as pb

    options = read_options(zone, columns, date_order, encoding)
    inputs = Files(files, options, Filters.parse(category, since, until))
    scope = pb.Scope(channel=channel, terms=flags.listed(terms), profile=profile)
    with Report() as report, queries_over(inputs, index, scope, stop_words, report) as queries:
        if list_terms:
            postings = POSTINGS_IN_TEXT if output == Format.text else flags.MOST
            wanted = pb.ListTermsRequest(scope=scope, top=top_terms or 0, postings=postings)
            listing = queries.list_terms(wanted, never)
            report.clear()
            render = printing.terms_text if output == Format.text else printing.terms_json
            printing.write(render(listing))
            return
        request = pb.BuildLatticeRequest(
            scope=scope,
            top_terms=top_terms or 0,
            min_support=min_support,
            min_stability=min_stability,
            keep=keep or 0,
            articles=output in (Format.json, Format.xml),
        )
        found = queries.lattice(request, never)
        _print(found.lattice, output, [id or key for key, id in found.names], articles, report)


def _of_context(
    path: Path,
    top_terms: int | None,
    min_support: int | None,
    min_stability: int | None,
    keep: int | None,
    report: Report,
) -> tuple["Lattice", list[str]]:
    from newsloom.app.compiling import announced_compiling
    from newsloom.lattice.fca.concepts import build_lattice, pruned
    from newsloom.lattice.fca.context import read_context
    from newsloom.lattice.limits import Cancellation

    context, names = read_context(path)
    with announced_compiling(report.note):
        whole = build_lattice(context.commonest(top_terms), min_support or 0)
    return pruned(whole, min_stability or 0, keep or 0, Cancellation()), names


def _print(
    built: "Lattice", output: Format, names: list[str], articles: bool | None, report: Report
) -> None:
    from newsloom.app.mining.printing import write
    from newsloom.lattice.fca.export import export
    from newsloom.lattice.limits import MAX_LISTED

    if articles is None and output in (Format.json, Format.xml):
        articles = built.support.sum() <= MAX_LISTED
        if not articles:
            report.note(
                f"--articles would list {built.support.sum():,} names, so they are left out"
            )
    report.clear()
    write(export(built, output, names if articles else None))

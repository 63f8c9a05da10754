"""`newsloom evaluate`: score the threader on labelled sets, or fit it to them."""

import json
from pathlib import Path
from typing import Annotated

import typer

from newsloom.app.report import Report
from newsloom.app.threading_flags import Encoder, Parents, ProfileName, Threshold, Window
from newsloom.domain.errors import UserError


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER...", help="Each holds articles, labels.jsonl and level."),
    ],
    profile: ProfileName = None,
    window: Window = None,
    threshold: Threshold = None,
    parents: Parents = None,
    encoder: Encoder = None,
    refit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Fit a model to the labels and save it here."),
    ] = None,
    wire: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="With --refit: some months of a wire, with no labels."),
    ] = None,
) -> None:
    """Score the threader on labelled sets, or fit it to them."""
    from newsloom.app import evaluation
    from newsloom.app.compiling import announced_compiling
    from newsloom.app.labelled_sets import read_set, read_wire
    from newsloom.app.threading_settings import load_profile

    settings = load_profile(profile, window, threshold, parents, encoder)
    if refit and settings.paper:
        raise UserError("the paper profile has no model to fit")
    if refit and not refit.parent.is_dir():
        raise UserError(f"there is no folder {refit.parent} to save the model in")
    if wire and not refit:
        raise UserError("--wire is only of use with --refit")
    with Report() as report, announced_compiling(report.note):
        sets = [read_set(folder, report.problem) for folder in folders]
        if refit:
            wires = [read_wire(path, report.problem) for path in wire or []]
            rows = evaluation.refit(sets, wires, settings, refit, report.progress)
        else:
            rows = [evaluation.scored(labelled, settings) for labelled in sets]
        report.clear()
        for row in rows:
            print(json.dumps(row))

"""`newsloom export`: the archive as JSON Lines."""

import sys
from typing import Annotated

import typer

from newsloom.app.input_flags import Data


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    data: Data = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this channel; by default all.")
    ] = None,
) -> None:
    """Print every current article with its thread, as JSON lines. It may be running."""
    from newsloom.app.archiving.export import exported
    from newsloom.app.embedded.folder import DataFolder, RunSettings
    from newsloom.runtime.settings.load import load

    folder = DataFolder(load(RunSettings, "run", data=data).data)
    sys.stdout.buffer.writelines(exported(folder, channel))

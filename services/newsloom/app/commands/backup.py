"""`newsloom backup`: a consistent copy of a data folder."""

from pathlib import Path
from typing import Annotated

import typer

from newsloom.app.exits import warn
from newsloom.app.input_flags import Data


def register(app: typer.Typer) -> None:
    app.command()(backup)


def backup(
    destination: Annotated[Path, typer.Argument(metavar="NEW-DIR", help="Where to put the copy.")],
    data: Data = None,
) -> None:
    """Copy a data folder as of one instant. It may be running."""
    from newsloom.app.archiving.backup import back_up
    from newsloom.app.daemon import allow_many_connections
    from newsloom.app.embedded.folder import DataFolder, RunSettings
    from newsloom.runtime.settings.load import load

    folder = DataFolder(load(RunSettings, "run", data=data).data)
    allow_many_connections()  # every channel's file is open at once
    back_up(folder, destination)
    warn(f"copied {folder.path}; to restore it, run `newsloom run --data {destination}`")

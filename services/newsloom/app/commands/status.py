"""`newsloom status`."""

from enum import StrEnum
from typing import Annotated

import typer

from newsloom.app.exits import FAILED, warn
from newsloom.domain.errors import UserError
from newsloom.runtime.printable import printable


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def status(
    format: Annotated[Format, typer.Option(help="How to print it.")] = Format.TEXT,
    port: Annotated[
        int | None, typer.Option(metavar="N", help="The HTTP port of a run on this machine.")
    ] = None,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where a run serves its viewer.")
    ] = None,
) -> None:
    """Show how a run or a cluster is doing. Exits 1 if it has a problem."""
    import json
    from dataclasses import asdict

    from newsloom.app import run_status
    from newsloom.app import status as cluster_status
    from newsloom.runtime.cluster import ClusterSettings, connected
    from newsloom.runtime.errors import Unavailable
    from newsloom.runtime.serving.auth import ServerSettings
    from newsloom.runtime.settings.load import load

    if url and not url.startswith(("http://", "https://")):
        raise typer.BadParameter("it must begin with http:// or https://", param_hint="--url")
    server = load(ServerSettings, "server", port=port)
    names_run = url is not None or port is not None
    found: run_status.RunStatus | cluster_status.Status | None = None
    no_run = ""
    if names_run or ClusterSettings.load() == ClusterSettings():
        try:
            found = run_status.survey((url or run_status.address_of(server)).rstrip("/"), server)
            lines = run_status.lines(found)
        except UserError as error:
            if names_run:
                raise
            no_run = f"{error}, and "
    if found is None:
        try:
            with connected() as cluster:
                found = cluster_status.survey(cluster, server)
        except Unavailable as error:
            raise Unavailable(f"{no_run}{error}") from None
        lines = cluster_status.lines(found)
    print(json.dumps(asdict(found)) if format is Format.JSON else "\n".join(map(printable, lines)))
    for problem in found.problems:
        warn(problem)
    if found.problems:
        raise typer.Exit(FAILED)


def register(app: typer.Typer) -> None:
    app.command()(status)

"""`newsloom replay`: an archive, pushed to a running Newsloom at a chosen speed."""

import time
from typing import Annotated

import typer

from newsloom.app.input_flags import Columns, DateOrder, Encoding, InputFiles, Zone, read_options


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    files: InputFiles,
    speed: Annotated[
        float, typer.Option(min=0, help="Times faster than it was published; 0 never waits.")
    ] = 60,
    backfill: Annotated[
        bool,
        typer.Option("--backfill", help="Add them at once as history, which raises no alert."),
    ] = False,
    longest_pause: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Longer waits are cut to this.")
    ] = 5,
    to: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="A gatherer's gRPC address; else that of [server]."),
    ] = None,
    feed: Annotated[str, typer.Option(metavar="NAME", help="The feed to push as.")] = "replay",
    channel: Annotated[str, typer.Option(metavar="NAME", help="The channel to push to.")] = "",
    zone: Zone = "UTC",
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Play an archive into a running Newsloom. Playing it again adds nothing."""
    from newsloom.app.report import Report, counted
    from newsloom.contracts.gatherer_pb2 import Receipt, SubmitRequest
    from newsloom.domain.errors import UserError
    from newsloom.gatherer.admission.from_files import admit_files
    from newsloom.gatherer.replay import articles_to_push, connected, timetable
    from newsloom.runtime.serving.auth import ServerSettings
    from newsloom.runtime.serving.grpc_server import grpc_port
    from newsloom.runtime.settings.load import load

    options = read_options(zone, columns, date_order, encoding)
    server = load(ServerSettings, "server")
    with Report() as report:
        articles = articles_to_push(admit_files(files, options, report.problem))
        if report.skipped and not articles:
            raise UserError("no article could be read")
        played = new = 0
        with connected(to or server.address(grpc_port(server)), server) as submit:
            began = time.monotonic()
            for due, batch in timetable(articles, 0 if backfill else speed, longest_pause):
                time.sleep(max(0, began + due - time.monotonic()))
                push = SubmitRequest(feed=feed, channel=channel, articles=batch, backfill=backfill)
                response = submit(push)
                taken = (Receipt.OUTCOME_ACCEPTED, Receipt.OUTCOME_HELD)
                new += sum(receipt.outcome in taken for receipt in response.receipts)
                played += len(batch)
                report.progress(f"played {played:,} of {len(articles):,}")
        report.note(f"played {counted(played, 'article')}, {new:,} of them new")

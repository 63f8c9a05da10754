"""`newsloom run`: every stage in one process."""

from typing import Annotated

import typer

from newsloom.app.input_flags import Columns, Data, DateOrder, Encoding, Zone, read_options
from newsloom.app.threading_flags import Encoder, Parents, ProfileName, Threshold, Window


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    feeds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FEED...]", help="URLs, files, folders or OPML lists."),
    ] = None,
    data: Data = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", help="For HTTP; 8470 by default. gRPC has the next.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token."),
    ] = None,
    channel: Annotated[
        str, typer.Option(metavar="NAME", help="The channel of the feeds named here.")
    ] = "main",
    profile: ProfileName = None,
    window: Window = None,
    threshold: Threshold = None,
    parents: Parents = None,
    encoder: Encoder = None,
    zone: Zone = "UTC",
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Gather, thread and serve feeds in one process, until stopped."""
    from newsloom.app.daemon import allow_many_connections, stop_on_signal
    from newsloom.app.embedded.folder import DataFolder, RunSettings
    from newsloom.app.embedded.settings import AllSettings
    from newsloom.app.threading_settings import load_profile
    from newsloom.gatherer.settings import GathererSettings
    from newsloom.publisher.settings import PublisherSettings
    from newsloom.runtime import logs
    from newsloom.runtime.serving.auth import ServerSettings
    from newsloom.runtime.serving.http import listen
    from newsloom.runtime.settings.archive import ArchiveSettings
    from newsloom.runtime.settings.load import load

    logs.configure()
    options = read_options(zone, columns, date_order, encoding)

    def read_settings() -> AllSettings:
        return AllSettings(
            load(RunSettings, "run", data=data),
            load(ServerSettings, "server", host=host, port=port),
            load(GathererSettings, "gatherer").with_feeds(
                feeds or (), channel, zone, options.columns, options.date_order, encoding
            ),
            load_profile(profile, window, threshold, parents, encoder),
            load(ArchiveSettings, "archive"),
            load(PublisherSettings, "publisher"),
        )

    settings = read_settings()
    folder = DataFolder(settings.run.data)
    with folder.locked(), listen(settings.server, settings.server.port) as listener:
        stop = stop_on_signal()
        allow_many_connections()
        # Only now, so that every mistake above is reported at once.
        from newsloom.app.embedded.assembly import serve

        serve(settings, folder, listener, stop, read_settings)

"""`newsloom rethread`: the archive, threaded again under the present settings and model."""

from typing import Annotated

import typer

from newsloom.app.input_flags import Data
from newsloom.app.threading_flags import Encoder, Parents, ProfileName, Threshold, Window


def register(app: typer.Typer) -> None:
    app.command()(rethread)


def rethread(
    data: Data = None,
    cluster: Annotated[
        bool, typer.Option("--cluster", help="The cluster in [kafka], in place of a data folder.")
    ] = False,
    profile: ProfileName = None,
    window: Window = None,
    threshold: Threshold = None,
    parents: Parents = None,
    encoder: Encoder = None,
) -> None:
    """Thread every channel again. Stop `run`, or the cluster's threaders, first."""
    if cluster and data:
        raise typer.BadParameter("give --data or --cluster, not both")
    from newsloom.app.compiling import announced_compiling
    from newsloom.app.daemon import allow_many_connections
    from newsloom.app.report import Report
    from newsloom.app.threading_settings import analyzer_for, load_profile
    from newsloom.runtime.gc_tuning import shorten_pauses
    from newsloom.runtime.settings.archive import ArchiveSettings
    from newsloom.runtime.settings.load import load

    settings = load_profile(profile, window, threshold, parents, encoder)
    days = load(ArchiveSettings, "archive").retention_days
    allow_many_connections()
    with Report() as report, announced_compiling(report.note):
        analyze = analyzer_for(settings).analyze
        if cluster:
            from newsloom.app.archiving.rethread_cluster import rethread_cluster
            from newsloom.runtime.cluster import connected

            shorten_pauses()
            with connected() as servers:
                rethread_cluster(servers, settings, days, analyze, report)
        else:
            from newsloom.app.archiving.rethread_folder import rethread_folder
            from newsloom.app.embedded.folder import DataFolder, RunSettings

            folder = DataFolder(load(RunSettings, "run", data=data).data)
            shorten_pauses()
            rethread_folder(folder, settings, days, analyze, report)
        report.note(f"done; start {'the threaders' if cluster else '`run`'} with the same settings")

"""Rethreading a data folder, in copies of its files that replace them once all are whole."""

import shutil
import threading
from contextlib import ExitStack, closing
from functools import partial

import apsw

from newsloom.app.archiving.backup import copy_database, open_as_it_is
from newsloom.app.archiving.rethreading import Rethreading, summary
from newsloom.app.embedded.channels import LEDGER, OWNER, pending_in
from newsloom.app.embedded.folder import REMEDY, DataFolder
from newsloom.app.report import Report
from newsloom.domain.batch import Analyze
from newsloom.domain.errors import UserError
from newsloom.lattice.index import upgrade
from newsloom.lattice.index.database import Index
from newsloom.publisher.archive import Archive
from newsloom.publisher.watches.alerter import Alerter
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.runtime.private_files import private_folder
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.channel import Step
from newsloom.threader.profile import Profile
from newsloom.threader.recovery import PartitionState, of_channel
from newsloom.threader.rethreaded_channel import RethreadedChannel
from newsloom.threader.state.channel_state import emptied


def rethread_folder(
    folder: DataFolder, profile: Profile, retention_days: float, analyze: Analyze, report: Report
) -> None:
    folder.require_made()
    with folder.locked():
        try:
            with ExitStack() as stack:
                summaries = _draft(stack, folder, profile, retention_days, analyze, report)
            folder.adopt_draft()
        except apsw.Error as error:
            raise UserError(f"cannot rethread {folder.path}: {error}") from None
        finally:
            shutil.rmtree(folder.draft.path, ignore_errors=True)
    for line in summaries:
        report.note(line)


def _draft(
    stack: ExitStack,
    folder: DataFolder,
    profile: Profile,
    retention_days: float,
    analyze: Analyze,
    report: Report,
) -> list[str]:
    draft = folder.draft
    folder.require_all()
    with closing(SqliteState(folder.threader)) as old_store:
        stored = old_store.claim(OWNER)
    old = stack.enter_context(closing(Archive(folder.archive, retention_days)))
    # What a run would do first: finish the last batch, and raise the alerts that are due.
    old.apply(pending_in(stored))
    with closing(LocalWatchLog(folder.watches)) as watch_log:
        Alerter(old, watch_log).catch_up(threading.Event())

    private_folder(draft.path)
    lattice = [] if upgrade.is_outdated(folder.lattice) else [folder.lattice]
    for path in (*folder.archive.glob("*.sqlite"), *lattice):
        with closing(open_as_it_is(path)) as db:
            copy_database(db, draft.path / path.relative_to(folder.path))
    new = stack.enter_context(closing(Archive(draft.archive, retention_days)))
    index = stack.enter_context(closing(Index(draft.lattice, retention_days)))
    index.apply(pending_in(stored))
    store = stack.enter_context(closing(SqliteState(draft.threader)))
    store.claim(OWNER)
    store.commit(OWNER, 0, stored.offset, {LEDGER: dict(stored.tables.get(LEDGER, {}))})
    commit = partial(store.commit, OWNER, stored.offset, stored.offset)

    def keep(name: str, step: Step) -> None:
        commit(of_channel(name, step.changes))

    decided, summaries = PartitionState.of(stored).channels, []
    for name in sorted({*decided, *old.sequences()}):
        tables = emptied(decided.get(name, {}))
        channel = RethreadedChannel(name, profile, tables)
        if channel.sequence != old.sequences().get(name, 0):
            raise UserError(f"{folder.archive} is out of step with the threader; {REMEDY}")
        if channel.sequence:
            commit(of_channel(name, tables))
            with old.read(name) as snapshot:
                rethreading = Rethreading(
                    snapshot, new, channel, partial(keep, name), lattice=index
                )
                rethreading.run(analyze, report)
            summaries.append(summary(old, new, name))
    return summaries

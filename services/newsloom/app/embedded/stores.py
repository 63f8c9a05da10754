"""Opening a data folder's stores, provided that they agree with each other."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from newsloom.app.embedded.channels import Channels
from newsloom.app.embedded.folder import REMEDY, DataFolder
from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze
from newsloom.domain.errors import UserError
from newsloom.domain.words import GENUS_LIMIT
from newsloom.gatherer.store.sqlite import LedgerCount, SqliteStore
from newsloom.lattice.index import upgrade
from newsloom.lattice.index.database import Index
from newsloom.publisher.archive import Archive
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.profile import Profile

log = logging.getLogger(__name__)


def open_stores(
    stack: ExitStack, folder: DataFolder, profile: Profile, retention_days: float, analyze: Analyze
) -> tuple[Channels, Archive, Index]:
    folder.require_threader()
    channels = Channels(stack.enter_context(closing(SqliteState(folder.threader))), profile, folder)
    if channels.offset:
        folder.require_all()
    genus_limit = None if profile.paper else GENUS_LIMIT
    archive = stack.enter_context(closing(Archive(folder.archive, retention_days, genus_limit)))
    if upgrade.is_outdated(folder.lattice):
        log.info("analysing the archive again for the lattice, this once")
        upgrade.replace_outdated(folder.lattice, analyze, partial(_originals, archive))
    index = stack.enter_context(closing(Index(folder.lattice, retention_days, analyze=analyze)))
    _require_in_step(folder.archive, archive.sequences(), channels)
    _require_in_step(folder.lattice, index.sequences(), channels)
    channels.update_terms(partial(_originals, archive), analyze)
    _resume_count(folder.gatherer, channels.ledger)
    return channels, archive, index


def _resume_count(path: Path, count: LedgerCount) -> None:
    """An older ledger would miss kills, and a newer one would refuse articles that we lack."""
    if not path.exists():
        return
    with closing(SqliteStore(path)) as store:
        stored = store.count
    # A threader's file that has no count cannot be judged.
    if count.threaded and not stored.threaded <= count.threaded <= stored.commits:
        age = "older" if stored.commits < count.threaded else "newer"
        raise UserError(f"{path} is {age} than the files beside it; {REMEDY}")
    count.commits = stored.commits


def _originals(archive: Archive, channel: str, keys: Sequence[str]) -> dict[str, Article]:
    if channel not in archive.sequences():  # its first batch is still pending
        return {}
    with archive.read(channel) as snapshot:
        records = snapshot.records(row.id for row in snapshot.articles_keyed(keys))
    return {record.article.key: record.article for record in records.values()}


def _require_in_step(path: Path, applied: Mapping[str, int], channels: Channels) -> None:
    """A store may lack a channel's pending updates, and nothing else."""
    decided, pending = channels.sequences(), channels.pending_updates()
    for channel in sorted({*applied, *decided}):
        has, last = applied.get(channel, 0), decided.get(channel, 0)
        if not last - pending.get(channel, 0) <= has <= last:
            raise UserError(
                f"{path} has channel {channel!r} up to update {has}, "
                f"but the threader is at {last}; {REMEDY}"
            )

"""Copying a data folder as it was at one instant, while `newsloom run` goes on writing to it.

The copy is what a crash at that instant would have left, and a run resumes from any such state.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import apsw

from newsloom.app.embedded.folder import DataFolder
from newsloom.domain.errors import UserError
from newsloom.runtime.private_files import private_database, private_folder, sync_folder
from newsloom.runtime.sqlite import BUSY_MS

PATIENCE_SECONDS = 60
PAGES_AT_ONCE = 4096  # so that Ctrl-C is heard


def back_up(folder: DataFolder, destination: Path) -> None:
    """The destination appears only once the copy is whole and on the disk."""
    folder.require_made()
    destination = destination.resolve()
    if destination.exists() and not (destination.is_dir() and not any(destination.iterdir())):
        raise UserError(f"{destination} already exists; name a new folder")
    partial = destination.with_name(f"{destination.name}.partial")
    if partial.exists():
        raise UserError(f"{partial} is a backup under way or cut short; remove it if it is over")
    private_folder(partial)
    try:
        with _at_one_instant(folder) as snapshots:
            for path, db in snapshots.items():
                copy_database(db, partial / path.relative_to(folder.path))
                db.close()  # a kill waits for readers before it leaves the disk
        partial.rename(destination)
        sync_folder(destination.parent)
    except apsw.Error as error:
        raise UserError(f"cannot copy {folder.path} to {destination}: {error}") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def copy_database(source: apsw.Connection, path: Path) -> None:
    private_folder(path.parent)
    private_database(path)
    with closing(apsw.Connection(str(path))) as copy, copy.backup("main", source, "main") as backup:
        while not backup.step(PAGES_AT_ONCE):
            pass
    sync_folder(path.parent)


def open_as_it_is(path: Path) -> apsw.Connection:
    db = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)
    db.set_busy_timeout(BUSY_MS)
    return db


@contextmanager
def _at_one_instant(folder: DataFolder) -> Iterator[dict[Path, apsw.Connection]]:
    """A read transaction on each file. It takes no lock that the run would wait for.

    If no file changes between a first look and its transaction's start, then all stood so at
    the moment between the two rounds.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    dbs: dict[Path, apsw.Connection] = {}
    with ExitStack() as stack:
        while time.monotonic() < deadline:
            for path in set(folder.databases()) - dbs.keys():
                dbs[path] = stack.enter_context(closing(open_as_it_is(path)))
            before = [db.pragma("data_version") for db in dbs.values()]
            begun = [db.execute("BEGIN; PRAGMA data_version").get for db in dbs.values()]
            if begun == before and set(folder.databases()) == dbs.keys():
                folder.require_settled()
                yield dbs
                return
            for db in dbs.values():
                db.execute("ROLLBACK")
    raise UserError(f"{folder.path} was never still for an instant; try again when it is less busy")

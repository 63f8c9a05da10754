"""Opening and writing SQLite files. APSW brings its own SQLite, so the system's does not matter."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import apsw

from newsloom.domain.errors import UserError
from newsloom.runtime import disk_faults
from newsloom.runtime.private_files import private_database

BUSY_MS = 30_000
READER_WAIT_MS = 200
PAGE_BYTES = 4096
MAX_VARIABLES = 32_766
# Before this version, `secure_delete` missed the copies left when rows moved between pages.
ERASES_MOVED_ROWS = 3_055_000
WRITING = f"""
PRAGMA page_size = {PAGE_BYTES};
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL; -- what we acknowledge must outlive a power cut
PRAGMA secure_delete = ON; -- killed text is overwritten, not just unlinked
PRAGMA temp_store = MEMORY
"""


def connect(
    path: Path | str, schema: str = "", version: int = 1, read_only: bool = False
) -> apsw.Connection:
    """A connection in autocommit, for one thread at a time. `schema` runs on a new file only."""
    try:
        if not read_only:
            private_database(Path(path))
        has_stale_copies = not read_only and 0 < _last_written_by(Path(path)) < ERASES_MOVED_ROWS
        with ExitStack() as cleanup:
            db = cleanup.enter_context(closing(apsw.Connection(str(path))))
            db.set_busy_timeout(BUSY_MS)
            found = db.pragma("user_version")
            if found > version:
                raise UserError(
                    f"{path} has format {found}, and this Newsloom reads up to {version}; "
                    "upgrade it"
                )
            if has_stale_copies:
                db.execute("PRAGMA secure_delete = ON; VACUUM").fetchall()
                truncate_log(db)
            db.execute("PRAGMA query_only = ON" if read_only else WRITING).fetchall()
            if schema and not found and not read_only:
                with transaction(db):
                    db.execute(schema)
                    db.pragma("user_version", version)
            cleanup.pop_all()
            return db
    except apsw.Error as error:
        raise UserError(f"{path} cannot be opened: {error}") from None
    except OSError as error:
        raise UserError(f"{path} cannot be opened: {error.strerror}") from None


def _last_written_by(path: Path) -> int:
    """SQLite's version number, from the file's header; 0 for an empty file.

    Call it before connecting, since closing a file drops the process's POSIX locks on it.
    """
    with path.open("rb") as file:
        return int.from_bytes(file.read(100)[96:])


@contextmanager
def transaction(db: apsw.Connection) -> Iterator[None]:
    try:
        db.execute("BEGIN IMMEDIATE")
        yield
        db.execute("COMMIT")
    except apsw.Error as error:
        disk_faults.report(getattr(error, "result", 0), f"cannot write {db.filename}: {error}")
        raise
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def insert(db: apsw.Connection, into: str, rows: Sequence[Sequence[Any]], then: str = "") -> None:
    """Many rows to a statement, since each one gives up the interpreter's lock and waits for it."""
    if not rows:
        return
    marks = f"({','.join('?' * len(rows[0]))})"
    step = MAX_VARIABLES // len(rows[0])
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        sql = f"{into} VALUES {','.join([marks] * len(part))} {then}"
        db.execute(sql, list(chain.from_iterable(part)), can_cache=len(part) <= 8)


def write_values(
    db: apsw.Connection, table: str, keys: str, group: str, edits: Mapping[Any, bytes | None]
) -> None:
    """For a table of a group, a name and a `value`. `keys` names the first two; None deletes."""
    first, second = keys.split(", ")
    group = apsw.format_sql_value(group)
    gone = [(name,) for name, value in edits.items() if value is None]
    insert(db, f"DELETE FROM {table} WHERE {first} = {group} AND {second} IN (", gone, ")")
    kept = [(name, value) for name, value in edits.items() if value is not None]
    then = f") WHERE true ON CONFLICT ({keys}) DO UPDATE SET value = excluded.value"
    insert(db, f"INSERT INTO {table} SELECT {group}, * FROM (", kept, then)


def padded(value: bytes) -> bytes:
    """How pending text is stored: past the row's first page, where SQLite never moves it."""
    return bytes(PAGE_BYTES) + value


def unpadded(value: bytes) -> bytes:
    return value[PAGE_BYTES:]


def truncate_log(db: apsw.Connection) -> bool:
    """False if a reader kept its snapshot for longer than we wait."""
    usual = db.pragma("busy_timeout")
    db.set_busy_timeout(min(usual, READER_WAIT_MS))
    try:
        busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").get
    finally:
        db.set_busy_timeout(usual)
    return not busy

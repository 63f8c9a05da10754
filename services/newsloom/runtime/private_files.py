"""Keeping stores from other users, since any of them may hold embargoed text."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from newsloom.domain.errors import UserError

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_OURS = ("*.sqlite", "*.sqlite-*", "archive", "lock", "bookmark")


def private_folder(folder: Path) -> None:
    """Makes it, or closes it to others. One that also holds other things keeps its mode."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        entries = list(folder.iterdir())
    except OSError as error:
        raise UserError(f"{folder} cannot be made: {error.strerror}") from None
    is_shared = folder.stat().st_mode & stat.S_ISVTX
    if not is_shared and all(any(map(entry.match, _OURS)) for entry in entries):
        with suppress(PermissionError):  # a mounted volume; its files are private all the same
            _restrict(folder)


def private_database(path: Path) -> None:
    """Makes an empty file if there is none. SQLite gives a new log the mode of its file."""
    path = path.resolve()
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    for suffix in ("", "-wal", "-shm", "-journal"):
        file = Path(f"{path}{suffix}")
        try:
            if file.is_file():
                _restrict(file)
        except PermissionError:
            raise UserError(
                f"{file} is open to other users, and may hold embargoed text; "
                "have its owner run `chmod 600` on it"
            ) from None


def sync_folder(folder: Path) -> None:
    """Makes its files' names outlive a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _restrict(path: Path) -> None:
    mode = stat.S_IMODE(path.stat().st_mode)
    if mode & _OTHERS:
        path.chmod(mode & ~_OTHERS)

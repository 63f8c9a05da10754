"""The data folder: one process at a time, and its files belong together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from newsloom.domain.errors import UserError
from newsloom.runtime.private_files import private_folder

REMEDY = "restore the whole folder from one backup, or start afresh with another --data"


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def gatherer(self) -> Path:
        return self.path / "gatherer.sqlite"

    @property
    def threader(self) -> Path:
        return self.path / "threader.sqlite"

    @property
    def lattice(self) -> Path:
        return self.path / "lattice.sqlite"

    @property
    def archive(self) -> Path:
        return self.path / "archive"

    @property
    def webhooks(self) -> Path:
        return self.path / "webhooks.sqlite"

    @property
    def watches(self) -> Path:
        return self.path / "watches.sqlite"

    def databases(self) -> list[Path]:
        return [*self.path.glob("*.sqlite"), *self.archive.glob("*.sqlite")]

    def require_made(self) -> None:
        if not self.threader.is_file():
            raise UserError(f"{self.path} is not a data folder; name one with --data")

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file; --data names a folder")
        private_folder(self.path)
        try:
            # The system lets go of it however the process ends.
            held = FileLock(self.path / "lock", timeout=0).acquire()
        except Timeout:
            raise UserError(f"another newsloom is running on {self.path}") from None
        with held:
            yield

    def require_threader(self) -> None:
        """Its file is made first, so no other can be there without it."""
        if any(path.exists() for path in self._others()):
            self._require(self.threader)

    def require_all(self) -> None:
        """A store opened anew would pass for one that has had nothing yet."""
        for path in self._others():
            self._require(path)

    def _others(self) -> tuple[Path, ...]:
        return self.gatherer, self.lattice, self.archive, self.webhooks

    def _require(self, path: Path) -> None:
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            raise UserError(f"{path} is missing or empty; {REMEDY}")

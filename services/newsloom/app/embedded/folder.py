"""The data folder: one process at a time, and its files belong together."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import Field

from newsloom.domain.errors import UserError
from newsloom.runtime.private_files import private_folder, sync_folder
from newsloom.runtime.settings.validation import Section

REMEDY = "restore the whole folder from one backup, or start afresh with another --data"


class RunSettings(Section):
    data: Path = Field(
        Path("newsloom-data"), description="The folder in which `newsloom run` keeps all its data."
    )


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

    @property
    def draft(self) -> "DataFolder":
        """Where a rethreading makes the files that are to replace ours."""
        return DataFolder(self.path / "rethreading")

    @property
    def _adopted(self) -> "DataFolder":
        return DataFolder(self.path / "rethreaded")

    def adopt_draft(self) -> None:
        """The renaming commits it. If we are stopped after that, `locked` does the rest."""
        self.draft.path.rename(self._adopted.path)
        sync_folder(self.path)
        self._move_in_adopted()

    def require_settled(self) -> None:
        if self._adopted.path.exists():
            raise UserError(f"{self.path} is part-way through a rethreading; start a run on it")

    def _move_in_adopted(self) -> None:
        for new in self._adopted.databases():
            old = self.path / new.relative_to(self._adopted.path)
            for suffix in ("-wal", "-shm"):  # SQLite would apply the old file's log to the new
                Path(f"{old}{suffix}").unlink(missing_ok=True)
            sync_folder(old.parent)
            new.replace(old)
            sync_folder(old.parent)
        shutil.rmtree(self._adopted.path)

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
            if self._adopted.path.exists():
                self._move_in_adopted()
            if self.draft.path.exists():  # it was cut short, and no kill would reach its text
                shutil.rmtree(self.draft.path)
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

"""Giving numba somewhere to keep compiled loops when none of its usual places can be written."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def provide() -> None:
    """For a package whose own folder is read-only."""
    home_cache = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    if sys.platform != "darwin":
        home_cache = os.environ.get("XDG_CACHE_HOME", home_cache)
    usual = [os.environ.get("NUMBA_CACHE_DIR"), f"{home_cache}/numba"]
    if sys.platform == "win32" or any(_is_writable(path) for path in usual if path):
        return
    with suppress(OSError):  # with no temporary folder either, numba says what is wrong
        os.environ["NUMBA_CACHE_DIR"] = str(_private_temporary_folder())
        if config := sys.modules.get("numba.core.config"):
            config.reload_config()


def _is_writable(path: str) -> bool:
    try:
        folder = Path(path).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # the second is for a user with no home at all
        return False
    return True


def _private_temporary_folder() -> Path:
    """What numba loads from it is run, so nobody else may have been able to write there."""
    folder = Path(tempfile.gettempdir(), f"newsloom-numba-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    found = folder.lstat()
    if found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | 0o700:
        return folder
    once = tempfile.mkdtemp(prefix="newsloom-numba-")
    atexit.register(shutil.rmtree, once, ignore_errors=True)
    return Path(once)

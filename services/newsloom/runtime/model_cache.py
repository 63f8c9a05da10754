"""Keeping a compressed model's arrays unpacked on disk, so that later runs need only map them."""

import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def unpacked_arrays(source: Path, names: Sequence[str], unpack: Callable[[], Arrays]) -> Arrays:
    """Where they cannot be kept, each process unpacks them for itself."""
    name = f"{source.name}-{zlib.crc32(source.read_bytes()):08x}"
    with suppress(OSError, ValueError, EOFError, RuntimeError):
        return {each: np.asarray(np.load(_path(name, each), "r")) for each in names}
    arrays = unpack()
    with suppress(OSError, RuntimeError):  # the second is for a user with no home
        for each in names:
            _keep(_path(name, each), arrays[each])
    return arrays


def _path(model: str, array: str) -> Path:
    """Beside the compiled loops, if those were given a folder."""
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or usual
    return Path(root).expanduser() / "newsloom" / f"{model}-{array}.npy"


def _keep(path: Path, array: NDArray[Any]) -> None:
    """Another process sees all of the file or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        np.save(written := Path(folder, path.name), array)
        written.replace(path)

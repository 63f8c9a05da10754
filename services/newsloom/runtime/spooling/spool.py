"""Numbered records that are written once and read in any order."""

import os
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterator, Sequence
from math import inf
from typing import IO

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.errors import UserError

Rows = NDArray[np.int64]

IN_MEMORY = 1 << 20  # bytes, so that a small input needs no file


class Spool:
    """Past `in_memory` bytes they go to a file that has no name, and so ends with the process.

    Safe to share between threads. A forked process may read it.
    """

    def __init__(self, in_memory: float = IN_MEMORY) -> None:
        self._in_memory = in_memory
        self._held = bytearray()
        self._file: IO[bytes] | None = None
        self._bounds = array("q", [0])
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, row: int) -> bytes:
        with self._lock:
            return self._read(self._bounds[row], self._bounds[row + 1])

    def extend(self, records: Sequence[bytes]) -> None:
        self.extend_joined(b"".join(records), sizes_of(records))

    def extend_joined(self, records: bytes | memoryview, sizes: Rows) -> None:
        with self._lock:
            if self._file is None and len(self._held) + len(records) > self._in_memory:
                self._move_to_file()
            if self._file is None:
                self._held += records
            else:
                _append(self._file, records)
            self._bounds.frombytes((self._bounds[-1] + np.cumsum(sizes)).tobytes())

    def sizes(self, rows: Rows) -> Rows:
        with self._lock:
            starts, ends = self._extents(rows)
        return ends - starts

    def joined(self, rows: Rows) -> bytes:
        """These records end to end. Neighbours are read together."""
        if not len(rows):
            return b""
        with self._lock:
            starts, ends = self._extents(rows)
            gaps = np.flatnonzero(starts[1:] != ends[:-1])
            firsts, lasts = starts[np.append(0, gaps + 1)], ends[np.append(gaps, -1)]
            return b"".join(map(self._read, firsts.tolist(), lasts.tolist()))

    def _extents(self, rows: Rows) -> tuple[Rows, Rows]:
        bounds = np.frombuffer(self._bounds, np.int64)
        return bounds[rows], bounds[rows + 1]

    def _move_to_file(self) -> None:
        try:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        except OSError:  # as in a container with no folder to write to
            self._in_memory = inf
            return
        weakref.finalize(self, self._file.close)
        _append(self._file, memoryview(self._held))
        self._held = bytearray()

    def _read(self, start: int, end: int) -> bytes:
        if self._file is None:
            return bytes(memoryview(self._held)[start:end])
        if hasattr(os, "pread"):  # forked processes share the file's position
            data = os.pread(self._file.fileno(), end - start, start)
        else:
            self._file.seek(start)
            data = self._file.read(end - start)
        # One call gives at most 2 GB.
        return data + self._read(start + len(data), end) if 0 < len(data) < end - start else data


def _append(file: IO[bytes], data: bytes | memoryview) -> None:
    rest = memoryview(data)
    try:
        file.seek(0, os.SEEK_END)
        while rest:
            rest = rest[file.write(rest) :]
    except OSError as error:
        raise UserError(
            f"cannot keep the input in {tempfile.gettempdir()}: {error.strerror}; "
            "set TMPDIR to a folder with room for it"
        ) from None


def sizes_of(records: Sequence[bytes]) -> Rows:
    return np.fromiter(map(len, records), np.int64, len(records))


def stretches(sizes: Rows, most: int) -> Iterator[slice]:
    """Cuts a list of sizes into runs that each add up to at most `most`, or hold one alone."""
    totals, first = np.cumsum(sizes), 0
    while first < len(sizes):
        last = int(np.searchsorted(totals, totals[first] - sizes[first] + most, "right"))
        yield slice(first, first := max(last, first + 1))

"""Many short lists of numbers, kept in two arrays."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.ranges import ranges

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Whole = NDArray[np.integer[Any]]


class Ragged(NamedTuple):
    """List `n` is `values[bounds[n] : bounds[n + 1]]`."""

    bounds: Longs
    values: Ints

    @property
    def lists(self) -> int:
        return len(self.bounds) - 1

    def at(self, n: int) -> Ints:
        return self.values[self.bounds[n] : self.bounds[n + 1]]

    def sizes(self) -> Longs:
        return np.diff(self.bounds)

    def owners(self) -> Ints:
        """The list that each value is in."""
        return np.repeat(np.arange(self.lists, dtype=np.int32), self.sizes())

    def places(self, lists: Whole) -> Longs:
        """Where the values of those lists stand."""
        return ranges(self.bounds[lists], self.bounds[lists + 1] - self.bounds[lists])

    def take(self, lists: Whole) -> "Ragged":
        return Ragged(bounds_of(self.sizes()[lists]), self.values[self.places(lists)])


def bounds_of(sizes: Whole | Mask | Sequence[int]) -> Longs:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def pieces(text: bytes, starts: Longs, sizes: Longs) -> bytes:
    """Those ranges of a text, end to end."""
    joined = np.zeros(sizes.sum(), np.uint8)
    _copy_pieces(np.frombuffer(text, np.uint8), starts, sizes, joined)
    return joined.tobytes()


@compiled_in_place
def _copy_pieces(
    text: NDArray[np.uint8], starts: Longs, sizes: Longs, joined: NDArray[np.uint8]
) -> None:
    size = 0
    for n in range(len(starts)):
        for at, letter in enumerate(text[starts[n] : starts[n] + sizes[n]]):
            joined[size + at] = letter
        size += sizes[n]


def ragged(lists: Sequence[Iterable[int]], sizes: Sequence[int]) -> Ragged:
    return Ragged(bounds_of(sizes), np.fromiter(chain.from_iterable(lists), np.int32, sum(sizes)))


def grouped(owners: Whole, values: Whole, lists: int) -> Ragged:
    """Each owner's values, in the order given."""
    # With each value's position in its low bits, a plain sort is stable, and far quicker.
    order = np.sort(owners.astype(np.int64) << 32 | np.arange(len(owners))) & 0xFFFFFFFF
    return Ragged(bounds_of(np.bincount(owners, minlength=lists)), values[order].astype(np.int32))

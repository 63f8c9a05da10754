"""Picking several runs out of one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ranges(starts: NDArray[np.integer[Any]], sizes: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
    """The places from each `start` to `start + size`, end to end."""
    before = np.cumsum(sizes, dtype=np.int64) - sizes
    places: NDArray[np.int64] = np.repeat(starts - before, sizes) + np.arange(int(sizes.sum()))
    return places

"""Scaling vectors."""

import numpy as np
from numpy.typing import NDArray


def unit(vectors: NDArray[np.number]) -> NDArray[np.float32]:
    """Each of length 1 along the last axis, or else zero."""
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-6)
    return floats

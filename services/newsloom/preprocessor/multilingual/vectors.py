"""What both encoders share: the text that stands for an article, and the form of its vector."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.word_table import VECTOR_LENGTH

LEAD_CHARACTERS = 300

Encode = Callable[[Sequence[str]], NDArray[np.int8]]


def opening(title: bytes, body: bytes) -> str:
    """The headline and the lead, which say what the story is."""
    parts = (part[: 4 * LEAD_CHARACTERS].decode(errors="ignore") for part in (title, body))
    return " ".join(" ".join(parts).split())[:LEAD_CHARACTERS]


def direction(vector: NDArray[np.float32]) -> NDArray[np.int8]:
    scaled = vector * (VECTOR_LENGTH / (np.linalg.norm(vector) + 1e-9))
    rounded: NDArray[np.int8] = np.rint(scaled).astype(np.int8)
    return rounded

"""The default encoder: a vector for each piece of a word, in the English word table's own space.

`scripts/fitting/piece_table.py` distils it from the multilingual encoder.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.signature import MEANING_SIZE
from newsloom.preprocessor.multilingual.pieces import Pieces
from newsloom.preprocessor.multilingual.vectors import direction

TABLE_FILE = Path(__file__).with_name("piece_table.npy")

# Each axis has two bits, which choose one of LEVELS. A text's sum averages out the rounding.
ROW = np.dtype([("weight", "u1"), ("axes", "u1", (MEANING_SIZE // 4,))])
LEVELS = np.array([-10, -3, 3, 10])
SHIFTS = np.array([0, 2, 4, 6])
_AXES_OF_BYTE = LEVELS[np.arange(256)[:, None] >> SHIFTS & 3].astype(np.float32)


def encode(texts: Sequence[str]) -> NDArray[np.int8]:
    pieces, table = _loaded()
    vectors = np.zeros((len(texts), MEANING_SIZE), np.int8)
    cut = pieces.ids_of([text.lower() if text.isupper() else text for text in texts])
    for row, ids in enumerate(cut):
        rows = table[sorted(set(ids))]
        axes = _AXES_OF_BYTE.take(rows["axes"], 0).reshape(-1, MEANING_SIZE)
        vectors[row] = direction(rows["weight"] @ axes)
    return vectors


@cache
def _loaded() -> tuple[Pieces, NDArray[np.void]]:
    return Pieces(), np.asarray(np.load(TABLE_FILE, "r"))

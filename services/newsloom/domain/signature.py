"""What an article is compared by across languages: the layout behind `Analysis.signature`."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# Where the vector comes from: the table in the package, or the sentence encoder.
ENCODERS = ("default", "multilingual")
MOST_SOUNDS = 24
NUMBER_SOUND = 0x8000  # the bit of a key that stands for a number, and not for a name
MEANING_SIZE = 128
LANGUAGES = 2048
ENGLISH = 0

# Stored without its trailing zeros, so an English article's is a few bytes. One that is missing,
# as in format 1, is all zeros: English, by the default encoder.
SIGNATURE = np.dtype(
    [
        ("language", "<u2"),
        ("encoder", "<u2"),
        ("sounds", "<u2", (MOST_SOUNDS,)),  # keys of its names and numbers; 0 after the last
        ("vector", "i1", (MEANING_SIZE,)),  # by default, English has the word table's instead
    ]
)
_TWO_LETTER_CODES = 36 * 36


@lru_cache(maxsize=1024)
def language_number(code: str) -> int:
    """Each two-letter code has its own. Longer ones, which are rare, share the rest by a hash."""
    if code == "en":
        return ENGLISH
    if len(code) == 2 and code.isascii() and code.isalpha():
        return int(code, 36)
    return _TWO_LETTER_CODES + zlib.crc32(code.encode()) % (LANGUAGES - _TWO_LETTER_CODES)


def packed(signature: np.void) -> bytes:
    return signature.tobytes().rstrip(b"\0")


def unpacked(signatures: Iterable[bytes]) -> NDArray[np.void]:
    whole = (signature.ljust(SIGNATURE.itemsize, b"\0") for signature in signatures)
    return np.frombuffer(bytearray().join(whole), SIGNATURE)


def is_well_formed(signature: bytes) -> bool:
    language, encoder = int.from_bytes(signature[:2], "little"), _encoder_number(signature)
    return len(signature) <= SIGNATURE.itemsize and language < LANGUAGES and encoder < len(ENCODERS)


def encoder_of(signature: bytes) -> str:
    return ENCODERS[_encoder_number(signature)]


def _encoder_number(signature: bytes) -> int:
    return int.from_bytes(signature[2:4], "little")

"""The token record, which every step of the analysis reads and adds to, and its flags."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TOKEN = np.dtype(
    [
        ("id", "<u8"),  # a hash of the spelling until it is looked up, then of the stem
        ("name_id", "<u8"),  # what `id` becomes if the word is written as a name
        ("start", "<u4"),
        ("word", "<u4"),  # a hash of the word, whatever its case and accents
        ("kind", "<u2"),
        ("shape", "<u2"),
        ("length", "u1"),
    ],
    align=True,
)

# Bits of `kind`: what the word is, wherever it stands.
STOP = 1
NUMERAL = 2
NEGATOR = 4
KNOWN_NAME = 8  # a country or a ticker
UNCOMMON = 16  # not in the dictionary in lower case, so a capital likely marks a name
HOMONYM = 32  # a stop word unless its capitals say otherwise: US, WHO, May
PARTICLE = 64  # bin, van, de
MONTH = 128
WEEKDAY = 256
PHRASE_START = 512
ENGLISH = 1024  # so frequent in English, and so rare elsewhere, that it tells the language
CAPITALISED = 2048  # its language capitalises all nouns
UNITLESS = 4096  # a number that seldom counts the word after it: a year, or "one"
ACCENTED = 8192  # or in another script
PROPER = 16384  # as a name, it is no form of the word that it would be stemmed to: Gates, Hamas
ACRONYM = 32768  # in capitals it is one, even where all words are: AIDS

# Bits of `shape`: how it is written here.
INITIAL = 1  # starts with a capital
INNER = 2  # has a capital further on
SMALL = 4  # has a letter that is no capital
OPENS = 8  # a sentence
JOINED = 16  # only spaces or a hyphen part it from the word before
PARAGRAPH = 32  # opens one
NAMED = 64  # its capitals mark a name
LIKELY = 128  # a name, unless the article also writes it in lower case
KNOWN_HERE = 256  # its term is in the title or an earlier paragraph

# A compiled hash takes one step of `(hash ^ value) * HASH_STEP` for each value.
HASH_STEP = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Scanned:
    """Article `row` has its title's tokens from `bounds[2 * row]`, then its body's."""

    text: NDArray[np.uint8]
    offsets: NDArray[np.int64]  # the same bounds, in bytes of `text`
    tokens: NDArray[np.void]
    bounds: NDArray[np.int64]

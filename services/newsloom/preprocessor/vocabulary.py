"""A word's stem and kind in one language and profile, worked out once a spelling."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import xxhash
from numpy.typing import NDArray

from newsloom.preprocessor import normalize
from newsloom.preprocessor.languages import StemWords
from newsloom.preprocessor.normalize import plain_number
from newsloom.preprocessor.tokens import ACCENTED, KNOWN_NAME, NUMERAL, STOP, UNITLESS

ENTRY = np.dtype(
    [
        ("key", "<u8"),
        ("id", "<u8"),
        ("name_id", "<u8"),
        ("word", "<u4"),
        ("kind", "<u2"),
        ("skip", "u1"),  # bytes before the word proper: l' or <
    ],
    align=True,
)
_YEARS = frozenset(map(str, range(1900, 2100)))
_LAST_ALPHABET = "\u0530"  # a lone Latin, Greek or Cyrillic letter says nothing

Forms = tuple[str, str, int]  # a spelling's term as a word, its term as a name, and bits of `kind`


@dataclass(frozen=True)
class Vocabulary:
    language: str
    stem: StemWords
    listed: dict[str, tuple[str, int]]  # a word's root and kind
    kind_of: Callable[[str], int]  # of a word that is not listed
    number_kind: int = NUMERAL
    pairs: dict[tuple[str, str], str] = field(default_factory=dict)
    forms: Callable[[str, str], Forms] = lambda _, stem: (stem, stem, 0)  # of a root and its stem

    def describe(self, spellings: list[str]) -> NDArray[np.void]:
        """An ENTRY for each of the scanner's spellings, given in lower case."""
        entries = np.zeros(len(spellings), ENTRY)
        words, roots, kinds = [], [], []
        for index, word in enumerate(spellings):
            if word.isalpha() and word.isascii():
                root, kind = self._read(word)
            elif word[0].isdecimal() or word[0] == "-":
                word = root = plain_number(word, self.language)
                kind = self.number_kind | (UNITLESS if word in _YEARS else 0)
            elif word[0] == "<":
                word, entries["skip"][index] = normalize.ticker(word), 1
                root, kind = word, KNOWN_NAME
            else:
                dotted, accented = "." in word, not word.replace("’", "").isascii()
                word, entries["skip"][index] = normalize.bare(word, self.language)
                root, kind = self._read(word)
                if dotted and kind & KNOWN_NAME:
                    kind &= ~STOP
                kind |= ACCENTED if accented else 0
            words.append(word)
            roots.append(root)
            kinds.append(kind)
        forms = list(map(self.forms, roots, self.stem(roots)))
        entries["id"] = ids = [_term_id(term) for term, _, _ in forms]
        entries["name_id"] = [
            same if name == term else _term_id(name)
            for same, (term, name, _) in zip(ids, forms, strict=True)
        ]
        entries["word"] = [word_hash(word) for word in words]
        entries["kind"] = [kind | more for kind, (_, _, more) in zip(kinds, forms, strict=True)]
        return entries

    @cached_property
    def phrases(self) -> NDArray[np.void]:
        """An ENTRY for each pair of words that is read as one, keyed by their two hashes."""
        entries = self.describe(list(self.pairs.values()))
        entries["key"] = [word_hash(first) << 32 | word_hash(last) for first, last in self.pairs]
        return entries

    def _read(self, word: str) -> tuple[str, int]:
        if word in self.listed:
            return self.listed[word]
        if len(word) <= 1 and word < _LAST_ALPHABET:
            return word, STOP
        return word, self.kind_of(word)


def _term_id(stem: str) -> int:
    return xxhash.xxh3_64_intdigest(normalize.unaccented(stem).encode()) or 1


def word_hash(word: str) -> int:
    return zlib.crc32(normalize.unaccented(word).encode())

"""Texts as arrays of word numbers, so that each distinct word is examined only once."""

import re
import secrets
import sys
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.bundled import english_tags
from newsloom.publisher.matching import tagging
from newsloom.publisher.matching.tagging import SLOT, STRING, TOKEN, WORD, Array, split_words
from newsloom.publisher.matching.words import Word, spaced, words_of

WORDS = 1 << 17  # which take about 25 MB
LETTERS = 4 << 20

_STOPS = '.!?:;|•…–—"“”‘([\n'
_FOLLOWING = {
    **dict.fromkeys(("co", "corp", "corporation", "inc", "ltd", "plc"), tagging.AFTER_A_COMPANY),
    **dict.fromkeys(("of", "for"), tagging.AFTER_A_COMMON_NOUN),
}
_PLURAL_ACRONYM = re.compile("[A-Z]{2,}s")


def hashed(stems: Iterable[str]) -> NDArray[np.int64]:
    """They differ from process to process, so they are never stored."""
    return np.fromiter(map(hash, stems), np.int64)


class Vocabulary:
    """It starts afresh when it is full. Not for two threads at once."""

    def __init__(self) -> None:
        self._kinds = np.zeros(sys.maxunicode + 1, np.uint8)
        self._learn_kinds(map(chr, range(128)))
        self._seed = secrets.randbits(63)  # so that no text can be made to collide
        self._count, self._is_whole = 0, False  # which a failure part-way leaves false
        self._clear(0)

    def read(self, text: bytes, spans: NDArray[np.int64]) -> tuple[Array, NDArray[np.int64]]:
        """The spans' tokens, and where each span's begin. `text` goes on past the last span."""
        letters = np.frombuffer(text, np.uint8)
        if not text.isascii():
            self._learn_kinds(set(letters[letters > 127].tobytes().decode()))
        most = int((spans[:, 1] - spans[:, 0]).sum()) // 2 + len(spans)
        tokens, bounds = np.empty(most, TOKEN), np.zeros(len(spans) + 1, np.int64)
        if len(self.words) != WORDS or len(self.letters) > LETTERS or not self._is_whole:
            self._clear(WORDS)
        self._is_whole = False
        while True:
            first = self._count
            new = np.empty((min(most, len(self.words) - first), 2), np.int64)
            given = letters, spans, self._kinds, self._seed, self._slots, first
            if (count := split_words(*given, new, tokens, bounds[1:])) >= 0:
                break
            self._clear(len(self.words) * (1 if first else 4))
        if count > first:
            written = b" ".join([text[start:end] for start, end in new[: count - first].tolist()])
            self.words[first:count] = self._described(words_of(written.decode()))
        self._count, self._is_whole = count, True
        return tokens[: bounds[-1]], bounds

    def _clear(self, words: int) -> None:
        self.words, self.strings = np.zeros(words, WORD), np.zeros(2 * words, STRING)
        self.letters = bytearray()
        self._slots = np.zeros(2 * words, SLOT)
        self._numbers: dict[str, int] = {}
        self._count = 0

    def _learn_kinds(self, characters: Iterable[str]) -> None:
        for character in characters:
            if not self._kinds[ord(character)]:
                self._kinds[ord(character)] = _kind(character)

    def _described(self, words: list[Word]) -> list[tuple[int, int, int]]:
        numbers, first = self._numbers, len(self._numbers)
        _, spellings, stems = zip(*words, strict=True)
        added = [each for each in dict.fromkeys(spellings + stems) if each not in numbers]
        numbers.update(zip(added, range(first, first + len(added)), strict=True))
        encoded, rows = list(map(str.encode, added)), self.strings[first : len(numbers)]
        bounds = np.cumsum([len(self.letters), *map(len, encoded)])
        rows["hash"], rows["start"], rows["end"] = hashed(added), bounds[:-1], bounds[1:]
        self.letters += b"".join(encoded)
        return [(_flags(word), numbers[word.spelling], numbers[word.stem]) for word in words]


def _kind(character: str) -> int:
    """As the search index takes it."""
    stands_apart = spaced(character) != character
    if words_of(character):
        return tagging.WHOLE_WORD if stands_apart else tagging.LETTER
    if character in _STOPS:
        return tagging.STOP
    if character.isspace() or stands_apart:
        return tagging.SPACE
    return tagging.HYPHEN if character == "-" else tagging.MARK


def _flags(word: Word) -> int:
    written, flags = word.written, _FOLLOWING.get(word.spelling, 0)
    if not word.has_capital:
        return flags | tagging.LOWER_CASE * word.in_lower_case
    return (
        flags
        | tagging.CAPITAL
        | tagging.ALL_CAPITALS * written.isupper()
        | tagging.FIRST_CAPITAL * written.istitle()
        | tagging.ACRONYM * word.is_acronym
        | tagging.PLURAL_ACRONYM * bool(_PLURAL_ACRONYM.fullmatch(written))
        | tagging.IN_LEXICON * (word.spelling in english_tags())
    )

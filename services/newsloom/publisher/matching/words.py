"""A text's words, split, folded and stemmed by the tokenizer of the search index itself."""

import re
import threading
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from sys import intern

import apsw

# As the `search` table was made with.
TOKENIZER = ("porter", "unicode61", "remove_diacritics", "2", "categories", "L* N* Co M*")

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, where spaces do not end words.
# Each character is a token, and a word is sought as a phrase of them.
SPACELESS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff"
)
LONGEST_ACRONYM = 5

_SPACELESS = re.compile(f"[{SPACELESS}]+")
_TAG = "\ue000"  # a private-use character, which `spaced` keeps out of all text
_RESTARTS = re.compile(r"[.!?:;|•…–—\"“”‘(\[]|^-+$|--")
_CHUNKS_KEPT = 1 << 16
_LONGEST_KEPT = 40


class Use(IntEnum):
    """How an article writes a word."""

    LOWER_CASE = 0
    CAPITALISED = 1  # perhaps only by a headline's style
    LIKELY_NAME = 2  # where any word would have a capital
    NAME = 3
    ONLY_IN_NAMES = 4  # of a stem: no ordinary word of the article has it


_ENDINGS = [f"{_TAG}{use:d}" for use in Use]


def tagged(spelling: str, use: Use) -> str:
    """One token for the index. It ends in a digit, so that the stemmer leaves it."""
    return spelling + _ENDINGS[use]


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    written: str
    spelling: str  # with no case or accents
    stem: str
    has_capital: bool = False
    is_acronym: bool = False
    in_lower_case: str = ""  # its tag, if it is written so; none for a figure or a caseless script


# Stands between words where the next takes a capital, whether or not it is a name.
BREAK = Word("", "", "")

_db = apsw.Connection(":memory:")
_stemmer = _db.fts5_tokenizer(TOKENIZER[0], list(TOKENIZER[1:]))
_folder = _db.fts5_tokenizer(TOKENIZER[1], list(TOKENIZER[2:]))
_tokenizing = threading.Lock()


def spaced(text: str) -> str:
    """As the index is given it."""
    if text.isascii():
        return text
    return _SPACELESS.sub(lambda run: f" {' '.join(run[0])} ", text.replace(_TAG, " "))


def words_of(text: str) -> list[Word]:
    return [word for word in words_and_breaks(text) if word is not BREAK]


def words_and_breaks(text: str) -> list[Word]:
    chunks = spaced(text).replace("\n", " . ").split()
    return list(chain.from_iterable(map(_chunks.__getitem__, chunks)))


def stems_with_places(letters: bytes) -> list[tuple[int, int, str]]:
    return _tokens(_stemmer, letters)


def _tokens(tokenizer: apsw.FTS5Tokenizer, letters: bytes) -> list[tuple[int, int, str]]:
    with _tokenizing:
        return tokenizer(letters, apsw.FTS5_TOKENIZE_DOCUMENT, None, include_colocated=False)  # type: ignore[return-value]


def _read(chunk: str) -> tuple[Word, ...]:
    """What stands between two spaces."""
    letters, done = chunk.encode(), 0
    words: list[Word] = []
    tokens = zip(_tokens(_folder, letters), stems_with_places(letters), strict=True)
    for (start, end, spelling), (_, _, stem) in tokens:
        # A wire's label, as in "ANALYSIS-Floods", also ends where the headline starts.
        gap = letters[done:start].decode()
        if words[-1].written.isupper() if words and gap == "-" else _RESTARTS.search(gap):
            words.append(BREAK)
        written, done = letters[start:end].decode(), end
        lower = tagged(spelling, Use.LOWER_CASE) if written.islower() else ""
        is_acronym = 1 < len(written) <= LONGEST_ACRONYM and written.isupper()
        words.append(
            Word(written, spelling, intern(stem), written != written.lower(), is_acronym, lower)
        )
    if _RESTARTS.search(letters[done:].decode()):
        words.append(BREAK)
    return tuple(words)


class _Chunks(dict[str, tuple[Word, ...]]):
    """A bounded cache, whose hits take half the time of `lru_cache`'s."""

    def __missing__(self, chunk: str) -> tuple[Word, ...]:
        words = _read(chunk)
        if len(self) >= _CHUNKS_KEPT:
            self.clear()
        if len(chunk) <= _LONGEST_KEPT:
            self[chunk] = words
        return words


_chunks = _Chunks()

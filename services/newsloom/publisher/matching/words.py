"""A text's words, split, folded and stemmed by the tokenizer of the search index itself."""

import re
import threading
from enum import IntEnum
from typing import NamedTuple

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


class Use(IntEnum):
    """How an article writes a word."""

    LOWER_CASE = 0
    CAPITALISED = 1  # perhaps only by a headline's style
    LIKELY_NAME = 2  # where any word would have a capital
    NAME = 3
    ONLY_IN_NAMES = 4  # of a stem: no ordinary word of the article has it


CAPITALISED = (Use.CAPITALISED, Use.LIKELY_NAME, Use.NAME)
_ENDINGS = [f"{_TAG}{use:d}" for use in Use]


def tagged(spelling: str, use: Use) -> str:
    """One token for the index. It ends in a digit, so that the stemmer leaves it."""
    return spelling + _ENDINGS[use]


class Word(NamedTuple):
    written: str
    spelling: str  # with no case or accents
    stem: str

    @property
    def has_capital(self) -> bool:
        return self.written != self.written.lower()

    @property
    def is_acronym(self) -> bool:
        return 1 < len(self.written) <= LONGEST_ACRONYM and self.written.isupper()

    @property
    def in_lower_case(self) -> bool:
        """Not so a figure, or a word in a script that has no case."""
        return self.written.islower()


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
    letters = spaced(text).encode()
    tokens = zip(_tokens(_folder, letters), stems_with_places(letters), strict=True)
    return [
        Word(letters[start:end].decode(), spelling, stem)
        for (start, end, spelling), (_, _, stem) in tokens
    ]


def stems_with_places(letters: bytes) -> list[tuple[int, int, str]]:
    return _tokens(_stemmer, letters)


def _tokens(tokenizer: apsw.FTS5Tokenizer, letters: bytes) -> list[tuple[int, int, str]]:
    with _tokenizing:
        return tokenizer(letters, apsw.FTS5_TOKENIZE_DOCUMENT, None, include_colocated=False)  # type: ignore[return-value]

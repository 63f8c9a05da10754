"""An article as queries see it: its words, and which of them are names.

The analysis flags names by term, and by the majority of its uses. A query needs more: Target is a
name even in an article on sales targets. So capitals decide first, and then the flags.

The search index holds `tags`, and deleting an article needs the very same again. A change to
these rules, or to the lexicon, therefore needs a migration that makes the index anew.
"""

import re
import threading
from collections import OrderedDict
from functools import cached_property
from itertools import compress, count
from operator import attrgetter

import numpy as np
import xxhash

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.bundled import english_tags
from newsloom.domain.terms import CAPITALS, NAME, TERM, TITLE_CASE, TRAITS, text_of
from newsloom.publisher.matching.words import (
    BREAK,
    Use,
    Word,
    tagged,
    words_and_breaks,
    words_of,
)

RECENT_ARTICLES = 4_000
RECENT_BYTES = 4 << 20  # of their records

_AFTER_A_COMPANY = frozenset({"co", "corp", "corporation", "inc", "ltd", "plc"})
_AFTER_A_COMMON_NOUN = frozenset({"of", "for"})
_HAS_CAPITAL = attrgetter("has_capital")
_PLURAL_ACRONYM = re.compile("[A-Z]{2,}s")


class ArticleWords:
    def __init__(self, record: ArticleRecord) -> None:
        self._record, article = record, record.article
        self._read = words_and_breaks(article.title), words_and_breaks(article.body)
        self._words = tuple({*self._read[0], *self._read[1]} - {BREAK})
        self._stems = [word.stem for word in self._words]
        self.stems = set(self._stems)

    @property
    def tags(self) -> set[str]:
        """How each word is written, and the stems that only names have."""
        return self.tags_among(set(self._words))

    def words_with(self, stem: str) -> set[Word]:
        return set(compress(self._words, map(stem.__eq__, self._stems)))

    def tags_among(self, words: set[Word]) -> set[str]:
        """Give it all the article's words of each stem."""
        tags = {word.in_lower_case for word in words} - {""}
        if capitalised := [word for word in words if word.has_capital]:
            capitals = self._capitals
            names = [word for word in capitalised if word.spelling in capitals.names]
            only_in_names = {word.stem for word in names}
            only_in_names.difference_update([word.stem for word in words.difference(names)])
            tags.update([tagged(stem, Use.ONLY_IN_NAMES) for stem in only_in_names])
            tags.update(*map(capitals.tags_of, capitalised))
        return tags

    @cached_property
    def sections(self) -> list[list[Word]]:
        """The title's words, and the body's."""
        return [[word for word in each if word is not BREAK] for each in self._read]

    @cached_property
    def stem_text(self) -> str:
        """Each section's stems on a line, with a space on both sides of each."""
        return "\n".join(f" {' '.join([word.stem for word in each])} " for each in self.sections)

    def is_name(self, word: Word) -> bool:
        return word.has_capital and word.spelling in self._capitals.names

    def tags_of(self, word: Word) -> list[str]:
        return self._capitals.tags_of(word) if word.has_capital else [word.in_lower_case]

    @cached_property
    def _capitals(self) -> "_Capitals":
        record, (title, body) = self._record, self._read
        traits, found = np.frombuffer(record.analysis.traits, TRAITS), _Capitals(record)
        found.read(title, int(traits["form"][0]) if len(traits) else 0)
        found.read(body, CAPITALS if record.article.body.isupper() else 0)
        if found.likely:
            doubtful = [word for word in body if word.spelling in found.likely]
            found.likely -= {word.spelling for word in doubtful} - {
                word.spelling for word in doubtful if word.has_capital
            }
        return found


class _Capitals:
    """The spellings that an article's capitals show to be names, or likely names."""

    def __init__(self, record: ArticleRecord) -> None:
        self._record = record
        self.names: set[str] = set()
        self.likely: set[str] = set()

    def read(self, words: list[Word], form: int) -> None:
        padded, names, lexicon = [BREAK, *words, BREAK], self.names, english_tags()
        for at in compress(count(), map(_HAS_CAPITAL, padded)):
            word = padded[at]
            spelling, written = word.spelling, word.written
            if spelling in names:
                continue
            opens, following = padded[at - 1] is BREAK, padded[at + 1].spelling
            if written.isupper():
                is_name = word.is_acronym and not form & CAPITALS
            else:
                is_name = not ((opens or form & TITLE_CASE) and written.istitle())
            # The flags would take in the Ferry of "Ferry Marigold sinks", and hide it from ferries.
            if is_name or (not (opens and spelling in lexicon) and spelling in self._flagged):
                names.add(spelling)
            elif following in _AFTER_A_COMPANY or (opens and following not in _AFTER_A_COMMON_NOUN):
                self.likely.add(spelling)

    def tags_of(self, word: Word) -> list[str]:
        """Of a capitalised word."""
        spelling = word.spelling
        if spelling in self.names:
            if word.written[-1] == "s" and _PLURAL_ACRONYM.fullmatch(word.written):
                return [tagged(spelling, Use.NAME), tagged(spelling[:-1], Use.NAME)]
            return [tagged(spelling, Use.NAME)]
        if spelling not in self.likely:
            return [tagged(spelling, Use.CAPITALISED)]
        # "WHO WARNS" may be an acronym, and "Who knows" may not.
        return [tagged(spelling, Use.NAME if word.is_acronym else Use.LIKELY_NAME)]

    @cached_property
    def _flagged(self) -> set[str]:
        terms, text = (
            np.frombuffer(self._record.analysis.terms, TERM),
            text_of(self._record.article),
        )
        places = terms[terms["flags"] & NAME != 0]
        spans = zip(places["start"].tolist(), places["length"].tolist(), strict=True)
        names = b" ".join([text[start : start + length] for start, length in spans])
        return {word.spelling for word in words_of(names.decode(errors="replace"))}


class _Recent:
    """The archive reads each article for its index, and the watches a moment later."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[int, tuple[ArticleWords, int]] = OrderedDict()
        self._size = 0

    def words_in(self, record: ArticleRecord) -> ArticleWords:
        packed = record.SerializeToString()
        digest = xxhash.xxh3_128_intdigest(packed)
        if kept := self._kept.get(digest):
            return kept[0]
        words = ArticleWords(ArticleRecord.FromString(packed))  # not pinning its whole batch
        with self._lock:
            self._size += len(packed) - self._kept.pop(digest, (None, 0))[1]
            self._kept[digest] = words, len(packed)
            while self._size > RECENT_BYTES or len(self._kept) > RECENT_ARTICLES:
                self._size -= self._kept.popitem(last=False)[1][1]
        return words


words_in = _Recent().words_in

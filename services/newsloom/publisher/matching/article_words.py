"""An article as queries see it: its words, and which of them are names.

The analysis flags names by term, and by the majority of its uses. A query needs more: Target is a
name even in an article on sales targets. So capitals decide first, and then the flags.

The search index holds `tags`, and deleting an article needs the very same again. A change to
these rules, or to the lexicon, therefore needs a migration that makes the index anew.
"""

import re
from functools import cached_property

import numpy as np

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.bundled import english_tags
from newsloom.domain.terms import CAPITALS, NAME, TERM, TITLE_CASE, TRAITS, text_of
from newsloom.publisher.matching.words import BREAK, Use, Word, tagged, words_and_breaks, words_of

_AFTER_A_COMPANY = frozenset({"co", "corp", "corporation", "inc", "ltd", "plc"})
_AFTER_A_COMMON_NOUN = frozenset({"of", "for"})
_PLURAL_ACRONYM = re.compile("[A-Z]{2,}s")


class ArticleWords:
    def __init__(self, record: ArticleRecord) -> None:
        self._record, article = record, record.article
        self._title, self._body = words_and_breaks(article.title), words_and_breaks(article.body)
        self._words = {*self._title, *self._body} - {BREAK}

    @cached_property
    def stems(self) -> set[str]:
        return {word.stem for word in self._words}

    @cached_property
    def spellings(self) -> set[str]:
        return {word.spelling for word in self._words}

    @cached_property
    def _capitals(self) -> "_Capitals":
        record = self._record
        traits, found = np.frombuffer(record.analysis.traits, TRAITS), _Capitals(record)
        found.read(self._title, int(traits["form"][0]) if len(traits) else 0)
        found.read(self._body, CAPITALS if record.article.body.isupper() else 0)
        if found.likely:
            doubtful = [word for word in self._body if word.spelling in found.likely]
            found.likely -= {word.spelling for word in doubtful} - {
                word.spelling for word in doubtful if word.has_capital
            }
        return found

    @cached_property
    def tags(self) -> set[str]:
        """How each word is written, and the stems that only names have."""
        capitalised = [word for word in self._words if word.has_capital]
        names = {word for word in capitalised if word.spelling in self._capitals.names}
        only_in_names = {word.stem for word in names} - {word.stem for word in self._words - names}
        tags = {word.in_lower_case for word in self._words} - {""}
        tags.update(tagged(stem, Use.ONLY_IN_NAMES) for stem in only_in_names)
        tags.update(*map(self.tags_of, capitalised))
        return tags

    @cached_property
    def places(self) -> dict[str, list[tuple[list[Word], int]]]:
        """Where each stem stands. A phrase can match only if all its stems are here."""
        places: dict[str, list[tuple[list[Word], int]]] = {}
        for section in (self._title, self._body):
            words = [word for word in section if word is not BREAK]
            for at, word in enumerate(words):
                places.setdefault(word.stem, []).append((words, at))
        return places

    def is_name(self, word: Word) -> bool:
        return word.has_capital and word.spelling in self._capitals.names

    def tags_of(self, word: Word) -> list[str]:
        if not word.has_capital:
            return [word.in_lower_case]
        if word.spelling in self._capitals.names:
            is_plural = word.written[-1] == "s" and _PLURAL_ACRONYM.fullmatch(word.written)
            spellings = [word.spelling, word.spelling[:-1]] if is_plural else [word.spelling]
            return [tagged(spelling, Use.NAME) for spelling in spellings]
        if word.spelling not in self._capitals.likely:
            return [tagged(word.spelling, Use.CAPITALISED)]
        # "WHO WARNS" may be an acronym, and "Who knows" may not.
        return [tagged(word.spelling, Use.NAME if word.is_acronym else Use.LIKELY_NAME)]


class _Capitals:
    """The spellings that an article's capitals show to be names, or likely names."""

    def __init__(self, record: ArticleRecord) -> None:
        self._flagged = _flagged_names(record)
        self.names: set[str] = set()
        self.likely: set[str] = set()

    def read(self, words: list[Word], form: int) -> None:
        padded = [BREAK, *words, BREAK]
        for at in [at for at, word in enumerate(padded) if word.has_capital]:
            word, following = padded[at], padded[at + 1].spelling
            opens = padded[at - 1] is BREAK
            if word.written.isupper():
                is_name = word.is_acronym and not form & CAPITALS
            else:
                is_name = not (word.written.istitle() and (opens or form & TITLE_CASE))
            # The flags would take in the Ferry of "Ferry Marigold sinks", and hide it from ferries.
            if word.spelling in self._flagged:
                is_name |= not (opens and word.spelling in english_tags())
            if is_name:
                self.names.add(word.spelling)
            elif following in _AFTER_A_COMPANY or (opens and following not in _AFTER_A_COMMON_NOUN):
                self.likely.add(word.spelling)


def _flagged_names(record: ArticleRecord) -> set[str]:
    terms, text = np.frombuffer(record.analysis.terms, TERM), text_of(record.article)
    places = zip(*(terms[field].tolist() for field in ("flags", "start", "length")), strict=True)
    names = [text[start : start + length] for flags, start, length in places if flags & NAME]
    return {word.spelling for word in words_of(b" ".join(names).decode(errors="replace"))}

"""A query as a tree, and whether one article matches it.

`archive/fulltext.py` puts the same tree to the search index, and the two must agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.publisher.matching.article_words import ArticleWords, as_listed, words_in
from newsloom.publisher.matching.vocabulary import hashed
from newsloom.publisher.matching.words import CAPITALISED, Use, Word, tagged, words_of


@dataclass(frozen=True, slots=True)
class Term:
    """One word of a query. An article holds it if it has the stem, in one of the ways allowed."""

    written: str
    stem: str
    any_ending: bool  # any word with the stem will do, unless it is a name
    tags: tuple[str, ...]  # and so will these spellings

    @property
    def veto(self) -> str:
        """The tag of an article in which `any_ending` finds nothing."""
        return tagged(self.stem, Use.ONLY_IN_NAMES)


@dataclass(frozen=True, slots=True)
class Phrase:
    """The article holds each term, and their stems stand in a row in its title or its body."""

    terms: tuple[Term, ...]
    # As they stand in `ArticleWords`: the stems, and each term's tags and any veto.
    _stems: bytes = field(init=False, repr=False, compare=False)
    _tags: list[tuple[list[bytes], bytes]] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        tags = [
            (list(map(as_listed, term.tags)), as_listed(term.veto) if term.any_ending else b"")
            for term in self.terms
        ]
        object.__setattr__(self, "_stems", hashed(term.stem for term in self.terms).tobytes())
        object.__setattr__(self, "_tags", tags)

    def holds(self, article: ArticleWords) -> bool:
        stems, tags = article
        if stems.find(self._stems) < 0:
            return False
        for allowed, veto in self._tags:  # every text has the empty veto
            if tags.find(veto) >= 0 and max(map(tags.find, allowed)) < 0:
                return False
        return True


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Query", ...]

    def holds(self, article: ArticleWords) -> bool:
        for part in self.parts:  # noqa: SIM110, since a generator takes as long as the test
            if not part.holds(article):
                return False
        return True


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Query", ...]

    def holds(self, article: ArticleWords) -> bool:
        for part in self.parts:  # noqa: SIM110
            if part.holds(article):
                return True
        return False


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"

    def holds(self, article: ArticleWords) -> bool:
        return not self.part.holds(article)


Query = Phrase | And | Or | Not


def match(query: Query, record: ArticleRecord) -> list[str]:
    """The article's own words that make it match, each once; none if it does not.

    The parser refuses a query that an article could match with no words at all.
    """
    found: dict[str, str] = {}
    (article,) = words_in([record.SerializeToString()])
    if query.holds(article):
        sections = [words_of(record.article.title), words_of(record.article.body)]
        for phrase in _reasons(query, article, True):
            runs = list(_runs(phrase, sections))
            exact = [run for run in runs if all(map(_is, phrase.terms, run, repeat(article)))]
            for run in exact or runs:
                words = " ".join(word.written for word in run)
                found.setdefault(words.casefold(), words)
    return list(found.values())


def only_excludes(query: Query) -> bool:
    """Whether an article with no words would match."""
    match query:
        case Phrase():
            return False
        case And(parts):
            return all(map(only_excludes, parts))
        case Or(parts):
            return any(map(only_excludes, parts))
        case Not(part):
            return not only_excludes(part)


def _reasons(query: Query, article: ArticleWords, is_met: bool) -> Iterator[Phrase]:
    """The phrases that make the query hold or, under a NOT, fail."""
    match query:
        case Phrase() if is_met:
            yield query
        case And(parts) | Or(parts):
            for part in parts:
                if part.holds(article) == is_met:
                    yield from _reasons(part, article, is_met)
        case Not(part):
            yield from _reasons(part, article, not is_met)


def _runs(phrase: Phrase, sections: list[list[Word]]) -> Iterator[list[Word]]:
    stems = [term.stem for term in phrase.terms]
    for words in sections:
        for at, first in enumerate(words):
            if first.stem == stems[0]:
                run = words[at : at + len(stems)]
                if [word.stem for word in run] == stems:
                    yield run


def _is(term: Term, word: Word, article: ArticleWords) -> bool:
    uses = CAPITALISED if word.has_capital else (Use.LOWER_CASE,)
    possible = (tagged(word.spelling, use) for use in uses)
    tags = {tag for tag in possible if as_listed(tag) in article.tags}
    is_ordinary = term.any_ending and tagged(word.spelling, Use.NAME) not in tags
    return is_ordinary or not tags.isdisjoint(term.tags)

"""A query as a tree, and whether one article matches it.

`archive/fulltext.py` puts the same tree to the search index, and the two must agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from newsloom.publisher.matching.article_words import ArticleWords
from newsloom.publisher.matching.words import Use, Word, tagged


@dataclass(frozen=True, slots=True)
class Term:
    """One word of a query. An article holds it if it has the stem, in one of the ways allowed."""

    written: str
    stem: str
    any_ending: bool  # any word with the stem will do, unless it is a name
    tags: tuple[str, ...]  # and so will these spellings
    spelling: str = ""  # a shortcut: by the above, this one will do however it is written

    @property
    def veto(self) -> str:
        """The tag of an article in which `any_ending` finds nothing."""
        return tagged(self.stem, Use.ONLY_IN_NAMES)

    def is_in(self, article: ArticleWords) -> bool:
        """Given that its stem is."""
        words = article.words_with(self.stem)
        if self.spelling and self.spelling in [word.spelling for word in words]:
            return True
        tags = article.tags_among(words)
        return (self.any_ending and self.veto not in tags) or not tags.isdisjoint(self.tags)


@dataclass(frozen=True, slots=True)
class Phrase:
    """The article holds each term, and their stems stand in a row in its title or its body."""

    terms: tuple[Term, ...]

    def holds(self, article: ArticleWords) -> bool:
        terms = self.terms
        if len(terms) == 1:
            return terms[0].stem in article.stems and terms[0].is_in(article)
        stems = [term.stem for term in terms]
        is_there = article.stems.issuperset(stems) and f" {' '.join(stems)} " in article.stem_text
        return is_there and all(term.is_in(article) for term in terms)


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Query", ...]

    def holds(self, article: ArticleWords) -> bool:
        return all(part.holds(article) for part in self.parts)


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Query", ...]

    def holds(self, article: ArticleWords) -> bool:
        return any(part.holds(article) for part in self.parts)


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"

    def holds(self, article: ArticleWords) -> bool:
        return not self.part.holds(article)


Query = Phrase | And | Or | Not


def match(query: Query, article: ArticleWords) -> list[str]:
    """The article's own words that make it match, each once; none if it does not.

    The parser refuses a query that an article could match with no words at all.
    """
    found: dict[str, str] = {}
    for words in _reasons(query, article, True) if query.holds(article) else ():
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


def _reasons(query: Query, article: ArticleWords, is_met: bool) -> Iterator[str]:
    """The words that make the query hold or, under a NOT, fail."""
    match query:
        case Phrase(terms) if is_met:
            runs = list(_runs(query, article))
            exact = [run for run in runs if all(map(_is, terms, run, [article] * len(run)))]
            yield from (" ".join(word.written for word in run) for run in exact or runs)
        case And(parts) | Or(parts):
            for part in parts:
                if part.holds(article) == is_met:
                    yield from _reasons(part, article, is_met)
        case Not(part):
            yield from _reasons(part, article, not is_met)


def _runs(phrase: Phrase, article: ArticleWords) -> Iterator[list[Word]]:
    stems = [term.stem for term in phrase.terms]
    for words in article.sections:
        for at, first in enumerate(words):
            if first.stem == stems[0]:
                run = words[at : at + len(stems)]
                if [word.stem for word in run] == stems:
                    yield run


def _is(term: Term, word: Word, article: ArticleWords) -> bool:
    is_ordinary = term.any_ending and not article.is_name(word)
    return is_ordinary or any(tag in term.tags for tag in article.tags_of(word))

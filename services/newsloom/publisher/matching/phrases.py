"""What a typed word stands for: any of its endings, one spelling, or a name."""

from newsloom.domain.bundled import english_tags
from newsloom.publisher.matching.query import Phrase, Term
from newsloom.publisher.matching.words import CAPITALISED, Use, Word, tagged

_AS_A_NAME = (Use.LIKELY_NAME, Use.NAME)
_IN_ANY_CASE = (Use.LOWER_CASE, *CAPITALISED)


def plain_phrase(words: list[Word]) -> Phrase:
    return Phrase(tuple(map(_plain_term, words)))


def name_phrase(words: list[Word]) -> Phrase:
    """Several capitalised words in a row are evidence enough, even in a headline's title case."""
    cased = [word for word in words if word.has_capital or word.in_lower_case]
    capitalised = [word for word in cased if word.has_capital] or cased[-1:]

    def term(word: Word) -> Term:
        if word not in capitalised:
            return _spelled(word, *_IN_ANY_CASE) if word in cased else _plain_term(word)
        if len(words) > 1:
            return _spelled(word, *CAPITALISED)
        return _spelled(word, Use.NAME) if word.is_acronym else _spelled(word, *_AS_A_NAME)

    return Phrase(tuple(map(term, words)))


def _plain_term(word: Word) -> Term:
    names = tuple(tagged(name, Use.NAME) for name in _other_number(word))
    if _may_be_a_name(word):
        tags = _spelled(word, *_IN_ANY_CASE).tags + names
        return Term(word.written, word.stem, False, tags)
    return Term(word.written, word.stem, True, _spelled(word, Use.NAME).tags + names)


def _spelled(word: Word, *uses: Use) -> Term:
    tags = tuple(tagged(word.spelling, use) for use in uses)
    return Term(word.written, word.stem, False, tags)


def _may_be_a_name(word: Word) -> bool:
    """Gates and AIDS keep their endings. Floods and FERRIES are only ordinary words."""
    if not word.has_capital:
        return False
    tags = english_tags()
    is_listed_as_name = tags.get(word.spelling.capitalize()) == "NNP"
    return word.is_acronym or is_listed_as_name or word.spelling not in tags


def _other_number(word: Word) -> list[str]:
    """Libyans is the plural of Libyan, as the lexicon knows, and Hamas is not that of Hama."""
    singular = word.spelling.removesuffix("s")
    if word.is_acronym or english_tags().get(f"{singular.capitalize()}s") != "NNPS":
        return []
    return [singular if singular != word.spelling else f"{singular}s"]

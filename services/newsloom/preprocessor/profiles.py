"""Which words count as terms under each profile."""

from collections.abc import Callable, Iterable

from newsloom.domain.bundled import english_tags
from newsloom.preprocessor import english, languages
from newsloom.preprocessor.countries import COUNTRIES, PHRASES
from newsloom.preprocessor.proper_names import english_forms, foreign_forms
from newsloom.preprocessor.tokens import (
    CAPITALISED,
    ENGLISH,
    HOMONYM,
    KNOWN_NAME,
    MONTH,
    NEGATOR,
    NUMERAL,
    PARTICLE,
    PHRASE_START,
    STOP,
    UNCOMMON,
    UNITLESS,
    WEEKDAY,
)
from newsloom.preprocessor.vocabulary import Vocabulary

Listed = dict[str, tuple[str, int]]


def default_vocabulary(language: str, stop_words: frozenset[str]) -> Vocabulary:
    """Every word but the stop words, with names, numbers and negations told apart."""
    listed = _listed(language, stop_words)
    listed.update({word: (word, NEGATOR) for word in languages.negations(language)})
    if language != "en":
        usual = CAPITALISED if language in languages.CAPITALISING_NOUNS else 0
        negating = frozenset(languages.NEGATING_LETTERS.get(language, ""))
        return Vocabulary(
            language,
            languages.stemmer(language),
            listed,
            lambda word: usual if negating.isdisjoint(word) else NEGATOR,
            forms=foreign_forms,
        )
    listed["cannot"] = listed["not"]
    listed.update({word: (root, 0) for word, root in english.VARIANTS.items()})
    listed.update({word: (digits, NUMERAL) for word, digits in english.NUMBERS.items()})
    for roots, kind in ((COUNTRIES, KNOWN_NAME), (english.MONTHS, MONTH)):
        listed.update({word: (root, kind) for word, root in roots.items()})
        _mark(listed, stop_words & roots.keys(), STOP)
    _mark(listed, ["one"], UNITLESS)
    _mark(listed, english.HOMONYMS, HOMONYM)
    _mark(listed, english.PARTICLES, PARTICLE)
    _mark(listed, english.WEEKDAYS, WEEKDAY)
    _mark(listed, (first for first, _ in PHRASES), PHRASE_START)
    stem = languages.stemmer(language)
    return Vocabulary(language, stem, listed, _rarity(), pairs=PHRASES, forms=english_forms)


def paper_vocabulary(language: str, stop_words: frozenset[str]) -> Vocabulary:
    """Nouns and verbs, where we have a tagger to tell them; else all but the stop words."""
    listed = _listed(language, stop_words)
    _mark(listed, languages.negations(language), STOP)
    if language != "en":
        return Vocabulary(language, languages.stemmer(language), listed, lambda _: 0, STOP)
    from textblob.en import lexicon, parser

    def is_keyword(word: str) -> bool:
        return bool(parser.find_tags([word])[0][1].startswith(("NN", "VB")))

    def kind_of(word: str) -> int:
        # This tagger looks at one word at a time, so a word has the same tag everywhere.
        name = word.capitalize()
        if word not in lexicon and name in lexicon:
            return rarity(word) | (0 if is_keyword(name) else STOP)
        if is_keyword(word):
            return rarity(word)
        return rarity(word) | STOP | (HOMONYM if name in lexicon and is_keyword(name) else 0)

    rarity = _rarity()
    listed["us"] = ("us", STOP | HOMONYM | KNOWN_NAME)
    return Vocabulary(language, languages.porter_stemmer(), listed, kind_of, STOP)


def porter_vocabulary(language: str, stop_words: frozenset[str]) -> Vocabulary:
    """All words but the stop words, as the lattice's thesis has it."""
    listed = _listed(language, stop_words)
    if language != "en":
        return Vocabulary(language, languages.stemmer(language), listed, lambda _: 0, STOP)
    return Vocabulary(language, languages.porter_stemmer(), listed, _rarity(), STOP)


VOCABULARIES = {
    "default": default_vocabulary,
    "paper": paper_vocabulary,
    "porter": porter_vocabulary,
}


def _listed(language: str, stop_words: frozenset[str]) -> Listed:
    listed = {word: (word, STOP) for word in stop_words}
    _mark(listed, english.TELLTALES - (set() if language == "en" else stop_words), ENGLISH)
    return listed


def _mark(listed: Listed, words: Iterable[str], mark: int) -> None:
    for word in words:
        root, kind = listed.get(word, (word, 0))
        listed[word] = root, kind | mark


def _rarity() -> Callable[[str], int]:
    common = english_tags()
    return lambda word: 0 if word in common or word.removesuffix("s") in common else UNCOMMON

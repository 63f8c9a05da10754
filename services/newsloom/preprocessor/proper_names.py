"""Keeping names and acronyms whole, so that the stemmer joins no Hamas to Hama, or AIDS to aid.

Each spelling has one term as a word and one as a name. Most have the same for both, whatever
their case. For the rest, the way that the article writes them decides.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.bundled import english_tags
from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.preprocessor.countries import COUNTRIES
from newsloom.preprocessor.tokens import (
    ACRONYM,
    INITIAL,
    INNER,
    JOINED,
    LIKELY,
    NAMED,
    PROPER,
    SMALL,
    UNCOMMON,
    Scanned,
)
from newsloom.preprocessor.vocabulary import Forms, word_hash

_INFLECTED = frozenset({"NNS", "VBZ", "VBG", "VBD", "VBN"})
_PLURAL = frozenset({"NNS", "NNPS"})
_PLURAL_ENDINGS = ("ians", "ists", "ites")
_SINGULAR_ENDINGS = ("as", "os", "us")
_SURNAME_ENDINGS = ("e", "es", "ing")
_SHORT = 4  # letters: an unknown word of no more is likelier an acronym than a plural
_SAYS = word_hash("says")
_S = word_hash("s")
_SLOTS = 256


def english_forms(word: str, stem: str) -> Forms:
    """By the parts of speech that the lexicon gives the word, in each of its cases."""
    if stem == word or COUNTRIES.get(word) == word:
        return word, word, 0
    tags = english_tags()
    if _is_only_a_name(word):
        return word, word, 0
    singular = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
    capitalised = tags.get(word.capitalize())
    if tags.get(word) in _INFLECTED and any(base in tags for base in (singular, stem, f"{stem}e")):
        if capitalised == "NNP":
            return stem, word, PROPER  # Gates, Manning
        is_acronym = len(word) <= _SHORT and tags.get(word.upper()) == "NNP"
        return stem, word, PROPER | ACRONYM if is_acronym else 0
    if word in tags:
        return stem, stem, 0
    if _is_only_a_name(singular):
        term, may_be_name = singular, word.endswith(_SINGULAR_ENDINGS)  # Hamas, but not Sunnis
    else:
        meets_word = singular in tags or (stem in tags and word.endswith(_SURNAME_ENDINGS))
        term, may_be_name = (
            stem,
            meets_word or len(word) <= _SHORT or word.endswith(_SINGULAR_ENDINGS),
        )
    if may_be_name and capitalised not in _PLURAL and not word.endswith(_PLURAL_ENDINGS):
        return term, word, PROPER | UNCOMMON
    return term, term, 0


def foreign_forms(word: str, stem: str) -> Forms:
    """With no lexicon, and names that may decline, only an acronym is kept whole."""
    return stem, word, 0


def _is_only_a_name(word: str) -> bool:
    tags = english_tags()
    tag = tags.get(word.capitalize()) or tags.get(word.upper())
    return tag == "NNP" and word not in tags and not word.endswith(_PLURAL_ENDINGS)


def keep_names_whole(scanned: Scanned) -> None:
    """Gives `name_id` as its id to each token that is written as a name."""
    _keep_whole(scanned.tokens, scanned.bounds, np.full((_SLOTS, 2), -1, np.int64))


@compiled_inner
def _is_name(tokens: NDArray[np.void], index: int, last: int) -> bool:
    shape, kind = tokens[index]["shape"], tokens[index]["kind"]
    if not shape & SMALL and (shape & NAMED or kind & ACRONYM):
        return True
    if not kind & PROPER or shape & (INNER | SMALL) == INNER | SMALL:  # IPOs is a plural
        return False
    if shape & (NAMED | LIKELY):
        return True
    if index + 1 == last:
        return False
    # Where a capital says nothing, grammar may: "Manning's", "Gates says".
    following = tokens[index + 1]
    return bool(following["word"] == (_SAYS if following["shape"] & JOINED else _S))


@compiled_in_place
def _keep_whole(
    tokens: NDArray[np.void], bounds: NDArray[np.int64], names: NDArray[np.int64]
) -> None:
    """`names` holds the article and the word of the names lately seen."""
    for article in range(len(bounds) // 2):
        first, last = bounds[2 * article], bounds[2 * article + 2]
        # A word that is plainly a name once is that name wherever the article capitalises it.
        for sweep in range(2):
            for index in range(first, last):
                token = tokens[index]
                if not token["shape"] & INITIAL or token["id"] == token["name_id"]:
                    continue
                word = np.int64(token["word"])
                slot = word % _SLOTS
                if sweep == 0 and _is_name(tokens, index, last):
                    names[slot, 0], names[slot, 1] = article, word
                elif sweep == 0 or names[slot, 0] != article or names[slot, 1] != word:
                    continue
                token["id"] = token["name_id"]
                token["shape"] |= LIKELY

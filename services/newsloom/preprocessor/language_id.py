"""Finding an article's language. The model is slow, so it sees only the doubtful ones."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.jit import compiled_in_place
from newsloom.domain.language_tags import primary_language
from newsloom.preprocessor.languages import stop_words
from newsloom.preprocessor.tokens import (
    ACCENTED,
    ENGLISH,
    INITIAL,
    INNER,
    NUMERAL,
    STOP,
    UNCOMMON,
    Scanned,
)
from newsloom.runtime.model_cache import Arrays, unpacked_arrays

_COUNTED = ("words", "stopped", "english", "long", "foreign", "figures")
_COUNTS = np.dtype([(name, "<i8") for name in _COUNTED])
_LONGEST_ABBREVIATION = 4  # bytes; terse English is full of them, and no dictionary has them
_SAMPLE_WORDS = 200
_SAMPLE_CHARACTERS = 1000
# How much likelier another language must be than English, or than the one declared.
_ODDS_UNDECLARED = 100
_ODDS_DECLARED = 10_000
_FIRST_NON_LATIN_BYTE = 0xCE
_MODEL_PARTS = "nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row"


def doubtful(scanned: Scanned, language: str) -> list[int]:
    """The articles whose words, looked up in `language`, do not seem to be of it."""
    counts = np.zeros(len(scanned.bounds) // 2, _COUNTS)
    _count(scanned.text, scanned.tokens, scanned.bounds, counts)
    words, stopped, english, long, foreign, figures = (counts[name] for name in _COUNTED)
    if language == "en":
        doubts = (foreign >= 2) & (2 * foreign >= long) & (4 * english < foreign)
        doubts &= figures < foreign
    else:
        doubts = (english >= 2) & (english > stopped)
        if stop_words(language):
            doubts |= (words >= 20) & (8 * stopped < words)
    rows: list[int] = np.flatnonzero(doubts).tolist()
    return rows


def detect(article: Article, assumed: str) -> str:
    """The language of the text if it is plainly not the one assumed; else that one."""
    sample = f"{article.title}\n{article.body[:_SAMPLE_CHARACTERS]}"[:_SAMPLE_CHARACTERS]
    ranking: list[tuple[str, float]] = _model().rank(sample)
    best, likelihood = ranking[0]
    rival = next((odds for code, odds in ranking if primary_language(code) == assumed), None)
    if rival is None:
        return best if best == "en" else assumed
    odds = _ODDS_DECLARED if primary_language(article.language) else _ODDS_UNDECLARED
    return primary_language(best) if likelihood > odds * rival else assumed


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    def unpack() -> Arrays:
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        # The rest are dialects and creoles, which draw terse English and the major languages alike.
        model.set_languages([code for code in model.labels if len(code) == 2])
        return {name: np.ascontiguousarray(getattr(model, name)) for name in _MODEL_PARTS}

    parts = dict(unpacked_arrays(MODEL_DIR / MODEL_FILE, _MODEL_PARTS, unpack))
    # It reads these one number at a time, which is slow with numpy's own.
    plain = {name: parts.pop(name).data for name in _MODEL_PARTS if name.startswith("tk_")}
    classes = parts.pop("nb_classes").tolist()
    return LanguageIdentifier(**parts, **plain, nb_classes=classes, norm_probs=True)


@compiled_in_place
def _count(
    text: NDArray[np.uint8],
    tokens: NDArray[np.void],
    bounds: NDArray[np.int64],
    counts: NDArray[np.void],
) -> None:
    """Names say nothing of the language, so capitalised Latin words are left out."""
    for article in range(len(counts)):
        first, count = bounds[2 * article], counts[article]
        for index in range(first, min(first + _SAMPLE_WORDS, bounds[2 * article + 2])):
            token = tokens[index]
            kind = token["kind"]
            count["english"] += kind & ENGLISH != 0
            count["figures"] += kind & NUMERAL != 0
            is_latin = text[token["start"]] < _FIRST_NON_LATIN_BYTE
            if not (kind & NUMERAL or (token["shape"] & (INITIAL | INNER) and is_latin)):
                is_long = token["length"] > _LONGEST_ABBREVIATION or kind & ACCENTED != 0
                count["words"] += 1
                count["stopped"] += kind & STOP != 0
                count["long"] += is_long
                count["foreign"] += is_long and kind & (UNCOMMON | ACCENTED) != 0

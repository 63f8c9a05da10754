"""The preprocessor's stage: articles in, their terms and traits out."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.domain.headlines import is_sidebar
from newsloom.domain.language_tags import primary_language
from newsloom.domain.signature import ENCODERS, ENGLISH, SIGNATURE, language_number
from newsloom.domain.terms import IN_LEAD, IN_TITLE, SIDEBAR, SINCE_FORMAT_1, TRAITS
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.preprocessor import language_id, languages
from newsloom.preprocessor.capitals import mark_names
from newsloom.preprocessor.credits import drop_credits
from newsloom.preprocessor.fingerprints import add_traits
from newsloom.preprocessor.japanese import scan_japanese
from newsloom.preprocessor.multilingual import piece_table
from newsloom.preprocessor.multilingual.sounds import add_sounds
from newsloom.preprocessor.multilingual.vectors import Encode, opening
from newsloom.preprocessor.normalize import DECIMAL_COMMA
from newsloom.preprocessor.profiles import VOCABULARIES
from newsloom.preprocessor.proper_names import keep_names_whole
from newsloom.preprocessor.spelling_cache import SpellingCache
from newsloom.preprocessor.term_extraction import Extract, extract_terms, list_uses
from newsloom.preprocessor.title_labels import without_labels
from newsloom.preprocessor.tokenizer import scan
from newsloom.preprocessor.vocabulary import Vocabulary
from newsloom.runtime.spooling.spool import sizes_of, stretches

_CHUNK_BYTES = 1 << 19  # of text at a time, so that its tokens stay in the processor's cache
_LANGUAGES_KEPT = 128

Sections = tuple[bytes, bytes]  # the title and the body
Part = tuple[list[int], AnalyzedBatch]  # some of a batch's rows, and their analysis


class Analyzer:
    """An article's analysis depends on that article alone. Safe to share between threads.

    `stop_words`, if given, replace those of every language. `encode` is the multilingual
    encoder, which replaces the default.
    """

    def __init__(
        self,
        profile: str = "default",
        stop_words: Iterable[str] | None = None,
        encode: Encode | None = None,
    ) -> None:
        if profile not in VOCABULARIES:
            raise UserError(f"unknown profile {profile!r}: choose default or paper")
        self._profile, self._encode = profile, encode
        self._stop_words = None if stop_words is None else frozenset(map(str.lower, stop_words))
        self._vocabulary = lru_cache(_LANGUAGES_KEPT)(self._new_vocabulary)
        self._spellings = SpellingCache()
        self._lock = threading.Lock()

    def analyze(self, articles: Sequence[Article], every_use: bool = False) -> AnalyzedBatch:
        """Also sets each article's language, where it has none or a plainly wrong one.

        `every_use` gives a row for each word that has a term, which shows what stands together.
        """
        extract = list_uses if every_use else extract_terms
        sections = _sections(articles, keep_labels=self._profile != "default")
        with self._lock:
            parts, corrected = self._as_declared(articles, sections, extract)
            for language, rows in corrected.items():
                parts += [
                    part for part, _ in self._read(articles, sections, rows, language, extract)
                ]
        whole = AnalyzedBatch.joined([batch for _, batch in parts])
        read = np.array([row for rows, _ in parts for row in rows], np.int64)
        if not np.array_equal(read, np.arange(len(articles))):
            latest = np.zeros(len(articles), np.int64)
            np.maximum.at(latest, read, np.arange(len(read)))
            whole = whole.take(latest)
        if not every_use:
            self._add_vectors(sections, whole.signatures)
        return whole

    def _add_vectors(self, sections: list[Sections], signatures: NDArray[np.void]) -> None:
        """By default English needs none, since the threader has its own from the terms."""
        if self._encode:
            signatures["encoder"], rows = ENCODERS.index("multilingual"), np.arange(len(sections))
        else:
            rows = np.flatnonzero(signatures["language"] != ENGLISH)
        if len(rows):
            texts = [opening(*sections[row]) for row in rows.tolist()]
            signatures["vector"][rows] = (self._encode or piece_table.encode)(texts)

    def _as_declared(
        self, articles: Sequence[Article], sections: list[Sections], extract: Extract
    ) -> tuple[list[Part], dict[str, list[int]]]:
        """Reads each in its declared language, else in English; lists those that are another."""
        declared: dict[str, list[int]] = defaultdict(list)
        for row, article in enumerate(articles):
            declared[article.language].append(row)
        parts: list[Part] = []
        corrected: dict[str, list[int]] = defaultdict(list)
        for tag, rows in declared.items():
            assumed = primary_language(tag) or "en"
            for part, doubts in self._read(articles, sections, rows, assumed, extract):
                parts.append(part)
                for row in doubts:
                    if (found := language_id.detect(articles[row], assumed)) != assumed:
                        corrected[found].append(row)
            if not primary_language(tag):
                for row in rows:
                    articles[row].language = assumed
        for language, rows in corrected.items():
            for row in rows:
                articles[row].language = language
        return parts, corrected

    def _read(
        self,
        articles: Sequence[Article],
        sections: list[Sections],
        rows: list[int],
        language: str,
        extract: Extract,
    ) -> Iterator[tuple[Part, list[int]]]:
        """Chunk by chunk, with the rows that may not be in this language."""
        vocabulary = self._vocabulary(language)
        is_default = self._profile == "default"
        for chunk, texts in _chunks(sections, rows):
            if language == "ja" and self._profile == "paper":
                scanned = scan_japanese(texts, vocabulary)
            else:
                scanned = scan(texts, spaced_thousands=language in DECIMAL_COMMA)
                self._spellings.look_up(scanned, vocabulary)
            traits = np.zeros(len(chunk), TRAITS)
            mark_names(scanned.tokens, scanned.bounds, traits)
            if is_default:
                drop_credits(scanned)
                keep_names_whole(scanned)
            terms, bounds = extract(scanned)
            add_traits(scanned, traits)
            traits["form"] |= SINCE_FORMAT_1
            read = [articles[row] for row in chunk]
            traits["form"][[is_sidebar(article.title) for article in read]] |= SIDEBAR
            if not is_default:
                terms["flags"] &= IN_TITLE | IN_LEAD
            signatures = np.zeros(len(chunk), SIGNATURE)
            if is_default:
                signatures["language"] = language_number(language)
                add_sounds(scanned, language, signatures["sounds"])
            batch = AnalyzedBatch(read, terms, bounds, traits, signatures)
            yield (chunk, batch), [chunk[at] for at in language_id.doubtful(scanned, language)]

    def _new_vocabulary(self, language: str) -> Vocabulary:
        stop_words = self._stop_words
        if stop_words is None:
            stop_words = languages.stop_words(language)
        return VOCABULARIES[self._profile](language, stop_words)


def _sections(articles: Sequence[Article], keep_labels: bool) -> list[Sections]:
    return [
        (b"", b"")
        if one.status in WITHDRAWALS
        else (one.title.encode() if keep_labels else without_labels(one), one.body.encode())
        for one in articles
    ]


def _chunks(sections: list[Sections], rows: list[int]) -> Iterator[tuple[list[int], list[bytes]]]:
    texts = list(chain.from_iterable(map(sections.__getitem__, rows)))
    for some in stretches(sizes_of(texts).reshape(-1, 2).sum(1), _CHUNK_BYTES):
        yield rows[some], texts[2 * some.start : 2 * some.stop]

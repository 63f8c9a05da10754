"""Reading seed words: parting them into names and single words, and finding the terms of each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.domain.terms import text_of
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.limits import MAX_SEEDS, bounded
from newsloom.lattice.ragged import Longs
from newsloom.lattice.seeds.phrases import SAMPLE, Phrase, gaps_of, is_a_name, spans_of

EXACT = re.compile(r"(.*)#([0-9a-f]{16})", re.DOTALL)
QUOTED = re.compile('["“„]([^"“”„]*)["”“]')
MINOR = 0.01  # of the articles
SHOWN = 60  # characters of a spelling in an exact term
BODY = len(text_of(Article()))  # where the body of an untitled article starts

Span = tuple[int, int]


@dataclass(frozen=True)
class Seed:
    """A phrase, or else one word. `terms` has the word's terms, each with the languages in which
    it has that one; no languages stands for all."""

    word: str
    query: str  # asks for the same again
    terms: dict[int, list[str]] = field(default_factory=dict)
    phrase: Phrase | None = None

    @property
    def parts(self) -> TermIds:
        words = self.phrase.words if self.phrase else []
        return np.concatenate([np.array(list(self.terms), np.uint64), *words])


def exact_query(word: str, term: int) -> str:
    """A spelling alone could be read as another term, or as two."""
    return f"{word[:SHOWN]}#{term:016x}"


class SeedReader:
    def __init__(self, reader: ChannelReader, analyze: Analyze) -> None:
        self._reader, self._analyze = reader, analyze
        self._languages = reader.languages() or [""]
        self._holders = cache(self._find_holders)
        self._readings = cache(self._find_readings)
        self._language_shares = cache(reader.language_shares)
        self._words = 0

    def read(self, texts: Iterable[str]) -> list[Seed]:
        """Stop words are passed over, unless there is nothing else."""
        texts = [text.strip() for text in texts if text.strip()]
        seeds: list[Seed] = []
        for text in texts:
            if exact := EXACT.fullmatch(text):
                seeds.append(Seed(exact[1], text, {int(exact[2], 16): []}))
                continue
            for number, part in enumerate(QUOTED.split(text)):
                seeds += self._seeds(" ".join(part.split()).encode(), is_quoted=number % 2 == 1)
        if texts and not seeds:
            raise UserError(
                f"{', '.join(map(repr, texts))} has only stop words, which are not indexed"
            )
        return seeds

    def in_every_language(self, texts: Sequence[str], every_use: bool = False) -> AnalyzedBatch:
        pairs = product(texts, self._languages)
        return self._analyze([Article(body=text, language=tag) for text, tag in pairs], every_use)

    def _seeds(self, text: bytes, is_quoted: bool) -> Iterator[Seed]:
        spans = self._spans(text)
        self._words += len(spans)
        bounded("the number of terms", self._words, 0, MAX_SEEDS)
        runs = [spans[:1]] if spans else []
        for span in spans[1:]:
            if is_quoted or self._go_together(text, runs[-1][-1], span):
                runs[-1].append(span)
            else:
                runs.append([span])
        for run in runs:
            word = _written(text, run)
            if len(run) > 1:
                yield Seed(word, f'"{word}"', phrase=self._phrase(text, run))
            elif terms := self._terms(word):
                yield Seed(word, word, terms)

    def _spans(self, text: bytes) -> list[Span]:
        """Its words, less the stop words. It is read in capitals too, for "us" may be a country."""
        forms = [text.decode(), text.decode().upper()] if text.isascii() else [text.decode()]
        batch = self.in_every_language(forms, every_use=True)
        read_in = defaultdict(set)
        for row, (_, language) in enumerate(product(forms, self._languages)):
            for start, end in spans_of(batch.terms_of(row)):
                read_in[start - BODY, end - BODY].add(language)
        if len(text.split()) == 1 and len(read_in) <= 1:  # alone, even "who" may be a name
            span = next(iter(read_in), (0, len(text)))
            read_in[span] = set(self._readings(_written(text, [span])))
        spans: list[Span] = []
        for span in sorted(read_in, key=lambda span: (span[0], -span[1])):
            is_inside_last = spans and span[1] <= spans[-1][1]
            if not (is_inside_last or self._is_stop_word(_written(text, [span]), read_in[span])):
                spans.append(span)
        return spans

    def _is_stop_word(self, word: str, a_term_in: set[str]) -> bool:
        """Languages may disagree: "of" is a stop word though a stray Dutch article has it, and
        "war" is none, though it is one in German."""
        if len(a_term_in) in (0, len(self._languages)) or " " in word:
            return not a_term_in
        shares = self._language_shares()
        stopping = sum(share for language, share in shares.items() if language not in a_term_in)
        holders = sum(len(self._holders(term)) for term in self._terms(word))
        return stopping > MINOR and holders <= MINOR * stopping * self._reader.size()

    def _go_together(self, text: bytes, one: Span, other: Span) -> bool:
        if text[one[1] : other[0]] in (b"", b"-"):
            return True
        pair = self._phrase(text, [one, other])
        return is_a_name(pair, _written(text, [one, other]), self._reader, self._analyze)

    def _phrase(self, text: bytes, run: list[Span]) -> Phrase:
        """Its neighbours tell which term a word is, so any of its readings will do."""
        readings = [self._readings(_written(text, [span])).values() for span in run]
        words = [np.array(sorted({t for own in each for t in own}), np.uint64) for each in readings]
        return Phrase(words, gaps_of(text, run))

    def _terms(self, word: str) -> dict[int, list[str]]:
        """Where it could be a word or a name, it is what most articles spell in that way."""
        spelling = cache(lambda term: self._spelling_so(term, word))
        terms = defaultdict(list)
        for language, readings in self._readings(word).items():
            terms[max(readings, key=spelling) if readings[1:] else readings[0]].append(language)
        return {term: own if len(own) < len(self._languages) else [] for term, own in terms.items()}

    def _find_readings(self, word: str) -> dict[str, list[int]]:
        """In each language, the terms that it has as it may be capitalised, the likeliest first."""
        forms = _forms(word)
        batch = self.in_every_language([before + form for before, form in forms], every_use=True)
        readings: dict[str, list[int]] = defaultdict(list)
        for row, ((before, _), language) in enumerate(product(forms, self._languages)):
            uses = batch.terms_of(row)
            terms = uses["id"][uses["start"] >= BODY + len(before)].tolist()
            if len(terms) == 1 and terms[0] not in readings[language]:
                readings[language] += terms
        return dict(readings)

    def _spelling_so(self, term: int, word: str) -> tuple[float, float]:
        """How many articles spell the term as `word`: with its capitals, and in any case."""
        holders = self._holders(term)
        columns = self._reader.columns(holders[:: 1 + len(holders) // SAMPLE])
        at = np.flatnonzero(columns.held["id"] == term).tolist()
        spellings, each = list(map(columns.spelling, at)), len(holders) / max(1, len(at))
        exactly = 0 if word.islower() else spellings.count(word)
        return each * exactly, each * list(map(str.casefold, spellings)).count(word.casefold())

    def _find_holders(self, term: int) -> Longs:
        return np.sort(self._reader.blocks.postings(np.array([term], np.uint64)).place)


def _written(text: bytes, run: Sequence[Span]) -> str:
    return text[run[0][0] : run[-1][1]].decode(errors="ignore")


def _forms(word: str) -> list[tuple[str, str]]:
    """The word where capitals say nothing, then where they do, each with the text before it."""
    if word.isupper():
        return [("OF ", word), ("a ", word), ("", f"<{word}>")]  # the last is a ticker symbol
    name = word[0].upper() + word[1:]
    others = [("", word), ("a ", word.upper())] if word.islower() else []
    return [("", name), ("a ", name), *others]

"""A threaded input as an index that is never written. An article's place is its row."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.lattice_pb2 import Headline, Scope
from newsloom.domain.terms import text_of
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.lattice.index.article_columns import ArticleColumns
from newsloom.lattice.index.postings import BLOCK_SHIFT, Block, InvertedIndex
from newsloom.lattice.index.reader import ChannelReader, opening
from newsloom.lattice.index.schema import category_text, held_of
from newsloom.lattice.ragged import Longs, bounds_of, spans


class MemoryIndex(ChannelReader):
    """It answers for any channel's name."""

    def __init__(self, whole: ThreadedBatch) -> None:
        self.sequence, self.blocks = 0, _Blocks(whole)
        self._batch, self._articles, self._threads = whole.batch, whole.batch.articles, whole.thread
        self._is_original = (whole.copy_of < 0) & ~whole.routine
        self._published = np.empty(len(whole.batch), np.int64)
        self._languages = np.empty(len(whole.batch), np.int32)
        self._language_numbers: dict[str, int] = {}
        numbers = self._language_numbers
        for row, article in enumerate(self._articles):
            self._published[row] = article.published_ms
            self._languages[row] = numbers.setdefault(article.language, len(numbers))

    def reading(self, channel: str) -> AbstractContextManager[ChannelReader]:
        return nullcontext(self)

    def reaches(self, channel: str, sequence: int, seconds: float) -> bool:
        return sequence <= self.sequence

    def languages(self) -> list[str]:
        return sorted(self._language_numbers)

    def size(self) -> int:
        return len(self._batch)

    def places(self, scope: Scope, originals: bool, among: Longs | None = None) -> Longs:
        places = np.arange(self.size()) if among is None else np.unique(among)
        if originals:
            places = places[self._is_original[places]]
        if scope.HasField("since_ms"):
            places = places[self._published[places] >= scope.since_ms]
        if scope.HasField("until_ms"):
            places = places[self._published[places] < scope.until_ms]
        if wanted := [category_text([category]) for category in scope.categories]:
            filed = (category_text(article.categories) for article in self.texts(places))
            places = places[[any(one in own for one in wanted) for own in filed]]
        return self._oldest_first(places)[::-1][: scope.latest or None]

    def columns(self, places: Longs) -> ArticleColumns:
        places, bounds = self._oldest_first(np.unique(places)), self._batch.bounds
        starts, sizes = bounds[places], bounds[places + 1] - bounds[places]
        held = held_of(self._batch.terms.take(spans(starts, sizes)))
        own_bounds = bounds_of(sizes)

        def spelling(at: int) -> bytes:
            row = own_bounds.searchsorted(at, "right") - 1
            term = self._batch.terms[starts[row] + at - own_bounds[row]]
            return text_of(self._articles[places[row]])[term["start"] :][: term["length"]]

        published, threads = self._published[places], self._threads[places]
        return ArticleColumns.of(places, published, threads, held, own_bounds, spelling)

    def headlines(self, places: Iterable[int]) -> dict[int, Headline]:
        return {place: self._headline(place) for place in sorted(set(places))}

    def texts(self, places: Longs) -> list[Article]:
        return [self._articles[place] for place in np.sort(places).tolist()]

    def names(self, places: Longs) -> list[tuple[str, str]]:
        return [(article.key, article.id) for article in self.texts(places)]

    def in_languages(self, places: Longs, languages: list[str]) -> Longs:
        wanted = [self._language_numbers.get(language, -1) for language in languages]
        return np.unique(places[np.isin(self._languages[places], wanted)])

    def containing(self, places: Longs, text: str, limit: int) -> Longs:
        sought = f" {text}".encode().lower()

        def has_it(place: int) -> bool:
            article = self._articles[place]
            return sought in f" {article.title} {article.body}".encode().lower()

        return np.fromiter(islice(filter(has_it, places.tolist()), limit), np.int64)

    def position(self, place: int) -> tuple[int, int]:
        return int(self._published[place]), place

    def _latest_languages(self, articles: int) -> list[str]:
        latest = self._languages[self.places(Scope(latest=articles), originals=False)]
        return list(map(list(self._language_numbers).__getitem__, latest.tolist()))

    def _named(self, field: str, name: str) -> list[int]:
        return [row for row, one in enumerate(self._articles) if getattr(one, field) == name]

    def _oldest_first(self, places: Longs) -> Longs:
        return places[np.argsort(self._published[places], kind="stable")]

    def _headline(self, place: int) -> Headline:
        article = self._articles[place]
        return Headline(
            key=article.key,
            id=article.id,
            title=article.title or opening(article.body),
            published_ms=article.published_ms,
            source=article.source,
            url=article.url,
            thread=self._threads[place],
        )


class _Blocks(InvertedIndex):
    def __init__(self, whole: ThreadedBatch) -> None:
        self._blocks: dict[int, Block] = {}
        for first in range(0, len(whole.batch), 1 << BLOCK_SHIFT):
            bounds = whole.batch.bounds[first : first + (1 << BLOCK_SHIFT) + 1]
            held = whole.batch.terms[bounds[0] : bounds[-1]]
            self._blocks[first] = Block.of(held, np.arange(len(bounds) - 1), np.diff(bounds))

    def each(self, postings: bool = True) -> Iterator[tuple[int, Block]]:
        return iter(self._blocks.items())

"""A threaded input as an index that is never written. An article's place is its row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, lru_cache
from itertools import count, islice
from operator import attrgetter

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.lattice_pb2 import Headline, Scope
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.ranges import ranges
from newsloom.domain.terms import TERM, text_of
from newsloom.domain.threaded_batch import Threading
from newsloom.lattice.index.article_columns import ArticleColumns
from newsloom.lattice.index.postings import BLOCK_SHIFT, Block, InvertedIndex
from newsloom.lattice.index.reader import ChannelReader, opening
from newsloom.lattice.index.schema import category_text, held_of
from newsloom.lattice.ragged import Longs, bounds_of

SPELLERS = 64  # articles whose text is kept at hand


class MemoryIndex(ChannelReader):
    """`read` gives some rows, of which only the terms are kept. Any channel's name will do."""

    def __init__(self, threading: Threading, read: Callable[[Longs], AnalyzedBatch]) -> None:
        self._read, self._published, self._threads = read, threading.published_ms, threading.thread
        self._is_original = (threading.copy_of < 0) & ~threading.routine
        self._language_numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._languages = np.empty(self.size(), np.int32)
        self.sequence, self.blocks = 0, (blocks := _Blocks())
        terms, sizes = bytearray(), np.empty(self.size(), np.int64)
        for rows, batch in self._parts(np.arange(self.size())):
            languages = map(attrgetter("language"), batch.articles)
            self._languages[rows] = list(map(self._language_numbers.__getitem__, languages))
            sizes[rows] = np.diff(batch.bounds)
            blocks.inverted[int(rows[0])] = Block.of(batch.terms, rows - rows[0], sizes[rows])
            terms += batch.terms.view(np.uint8).data
        self._terms, self._bounds = np.frombuffer(terms, TERM), bounds_of(sizes)

    def reading(self, channel: str) -> AbstractContextManager[ChannelReader]:
        return nullcontext(self)

    def reaches(self, channel: str, sequence: int, seconds: float) -> bool:
        return sequence <= self.sequence

    def languages(self) -> list[str]:
        return sorted(self._language_numbers)

    def size(self) -> int:
        return len(self._published)

    def places(self, scope: Scope, originals: bool, among: Longs | None = None) -> Longs:
        places = np.arange(self.size()) if among is None else np.unique(among)
        if originals:
            places = places[self._is_original[places]]
        if scope.HasField("since_ms"):
            places = places[self._published[places] >= scope.since_ms]
        if scope.HasField("until_ms"):
            places = places[self._published[places] < scope.until_ms]
        if wanted := [category_text([category]) for category in scope.categories]:
            filed = (category_text(article.categories) for _, article in self._articles(places))
            places = places[[any(one in own for one in wanted) for own in filed]]
        return self._oldest_first(places)[::-1][: scope.latest or None]

    def columns(self, places: Longs) -> ArticleColumns:
        places = self._oldest_first(np.unique(places))
        starts, sizes = self._bounds[places], self._bounds[places + 1] - self._bounds[places]
        held, bounds = held_of(self._terms.take(ranges(starts, sizes))), bounds_of(sizes)

        @lru_cache(SPELLERS)
        def text(row: int) -> bytes:
            return text_of(self._read(places[row : row + 1]).articles[0])

        def spelling(at: int) -> bytes:
            row = int(bounds.searchsorted(at, "right")) - 1
            term = self._terms[starts[row] + at - bounds[row]]
            return text(row)[term["start"] :][: term["length"]]

        published, threads = self._published[places], self._threads[places]
        return ArticleColumns.of(places, published, threads, held, bounds, spelling)

    def headlines(self, places: Iterable[int]) -> dict[int, Headline]:
        return {
            place: Headline(
                key=article.key,
                id=article.id,
                title=article.title or opening(article.body),
                published_ms=self._published[place],
                source=article.source,
                url=article.url,
                thread=self._threads[place],
            )
            for place, article in self._articles(np.array(sorted(set(places)), np.int64))
        }

    def texts(self, places: Longs) -> list[Article]:
        return [article for _, article in self._articles(np.sort(places))]

    def names(self, places: Longs) -> list[tuple[str, str]]:
        return [(article.key, article.id) for _, article in self._articles(np.sort(places))]

    def in_languages(self, places: Longs, languages: list[str]) -> Longs:
        wanted = [self._language_numbers.get(language, -1) for language in languages]
        return np.unique(places[np.isin(self._languages[places], wanted)])

    def containing(self, places: Longs, text: str, limit: int) -> Longs:
        sought = f" {text}".encode().lower()
        found = (
            place
            for place, article in self._articles(places)
            if sought in f" {article.title} {article.body}".encode().lower()
        )
        return np.fromiter(islice(found, limit), np.int64)

    def position(self, place: int) -> tuple[int, int]:
        return int(self._published[place]), place

    def _latest_languages(self, articles: int) -> list[str]:
        latest = self._languages[self.places(Scope(latest=articles), originals=False)]
        return list(map(list(self._language_numbers).__getitem__, latest.tolist()))

    def _named(self, field: str, name: str) -> list[int]:
        return np.flatnonzero(self._name_hashes[field] == hash(name)).tolist()

    @cached_property
    def _name_hashes(self) -> dict[str, Longs]:
        hashes = np.empty((self.size(), 2), np.int64)
        for rows, batch in self._parts(np.arange(self.size())):
            hashes[rows] = [(hash(article.key), hash(article.id)) for article in batch.articles]
        return {"key": hashes[:, 0], "id": hashes[:, 1]}

    def _oldest_first(self, places: Longs) -> Longs:
        return places[np.argsort(self._published[places], kind="stable")]

    def _articles(self, places: Longs) -> Iterator[tuple[int, Article]]:
        for rows, batch in self._parts(places):
            yield from zip(rows.tolist(), batch.articles, strict=True)

    def _parts(self, places: Longs) -> Iterator[tuple[Longs, AnalyzedBatch]]:
        for first in range(0, len(places), 1 << BLOCK_SHIFT):
            rows = places[first : first + (1 << BLOCK_SHIFT)]
            yield rows, self._read(rows)


class _Blocks(InvertedIndex):
    def __init__(self) -> None:
        self.inverted: dict[int, Block] = {}

    def each(self, postings: bool = True) -> Iterator[tuple[int, Block]]:
        return iter(self.inverted.items())

"""What the queries need of one channel's articles, whether they are in a file or in memory."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.lattice_pb2 import Headline, Scope
from newsloom.domain.errors import UserError
from newsloom.lattice.index.article_columns import ArticleColumns
from newsloom.lattice.index.postings import InvertedIndex
from newsloom.lattice.ragged import Longs
from newsloom.runtime.errors import NotFound

DEFAULT_CHANNEL = "main"
LANGUAGE_SAMPLE = 10_000
TITLE_FROM_BODY = 160  # characters


class ChannelReader(ABC):
    """As of the update `sequence`."""

    sequence: int
    blocks: InvertedIndex

    def language_shares(self) -> dict[str, float]:
        """Among the latest articles."""
        latest = self._latest_languages(LANGUAGE_SAMPLE)
        return {language: count / len(latest) for language, count in Counter(latest).items()}

    def place_of(self, name: str) -> int:
        """Finds an article by its key, or else by its id."""
        for field in ("key", "id") if name else ():
            match self._named(field, name):
                case [place]:
                    return place
                case [_, *_]:
                    raise UserError(f"several feeds have an article {name!r}; give its key")
        raise NotFound(f"no article has the key or id {name!r}")

    @abstractmethod
    def languages(self) -> list[str]: ...

    @abstractmethod
    def size(self) -> int:
        """The number of articles."""

    @abstractmethod
    def places(self, scope: Scope, originals: bool, among: Longs | None = None) -> Longs:
        """The articles that pass the scope's filters, the newest first.

        `originals` leaves out copies and routine items.
        """

    @abstractmethod
    def columns(self, places: Longs) -> ArticleColumns: ...

    @abstractmethod
    def headlines(self, places: Iterable[int]) -> dict[int, Headline]:
        """Of those articles that are still there."""

    @abstractmethod
    def texts(self, places: Longs) -> list[Article]:
        """What the analyser needs of each of the sorted `places`."""

    @abstractmethod
    def names(self, places: Longs) -> list[tuple[str, str]]:
        """The key and id of each of the sorted `places`."""

    @abstractmethod
    def in_languages(self, places: Longs, languages: list[str]) -> Longs: ...

    @abstractmethod
    def containing(self, places: Longs, text: str, limit: int) -> Longs:
        """The first few of `places` in which a word begins `text`. Only ASCII's case is ignored."""

    @abstractmethod
    def position(self, place: int) -> tuple[int, int]:
        """What `places` sorts by: its time, and its order of arrival in the channel."""

    @abstractmethod
    def _latest_languages(self, articles: int) -> list[str]: ...

    @abstractmethod
    def _named(self, field: str, name: str) -> list[int]: ...


class Readable(Protocol):
    def reading(self, channel: str) -> AbstractContextManager[ChannelReader]: ...

    def reaches(self, channel: str, sequence: int, seconds: float) -> bool: ...


def opening(body: str) -> str:
    """What stands for a missing title."""
    text = " ".join(body[: 2 * TITLE_FROM_BODY].split())
    if len(text) <= TITLE_FROM_BODY:
        return text
    return f"{text[:TITLE_FROM_BODY].rsplit(' ', 1)[0]}…"

"""Articles as they reach admission, each with the document that it came in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat

from xxhash import xxh3_64_intdigest, xxh32_intdigest

from newsloom.contracts.articles_pb2 import PRECISION_DAY, STATUS_WITHHELD, Article
from newsloom.domain.times import DAY_MS
from newsloom.domain.withdrawal import WITHDRAWALS

PUSHED = 1  # the origin of every push
FEW_LATER = 16

_LISTINGS = frozenset({"rss", "atom", "jsonfeed", "news-sitemap"})
# Their specifications make an id unique, and an embargo cover all of an item's versions.
_MANAGED = frozenset({"newsml-g2", "ninjs", "ap-media"})


class Batch:
    """The articles that are admitted together, in order."""

    def __init__(self, articles: Sequence[Article] = ()) -> None:
        self._articles = articles

    def later_with(self, text: int, article: Article) -> list[Article]:
        """Those after `article` with this text hash: the last with its id, and a few others."""
        after = self._places.get(id(article), len(self._articles))
        by_text, by_name = self._by_text
        places = [by_name.get((text, article.id or article.url), -1), *by_text[text][-FEW_LATER:]]
        return [self._articles[place] for place in places if place > after]

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(article): place for place, article in enumerate(self._articles)}

    @cached_property
    def _by_text(self) -> tuple[dict[int, list[int]], dict[tuple[int, str], int]]:
        by_text, by_name = defaultdict(list), {}
        for place, article in enumerate(self._articles):
            by_text[text := text_hash(article)].append(place)
            by_name[text, article.id or article.url] = place
        return by_text, by_name


class Delivery:
    """One file, response or push. `path` tells a feed's files apart."""

    def __init__(
        self, articles: Sequence[Article], format: str = "", pushed: bool = False, path: str = ""
    ) -> None:
        # A listing names each current item once. Anything else may hold an item's history.
        self.is_listing = format in _LISTINGS
        if self.is_listing:
            # Some feeds list entries that have a date and nothing else.
            articles = [each for each in articles if each.id or each.url or each.title or each.body]
        self.articles, self.format, self.pushed = articles, format, pushed
        self.is_managed = format in _MANAGED
        self.origin = PUSHED if pushed else xxh32_intdigest(path.encode(errors="replace"))
        # The texts that are shown side by side, so that none is a version of another.
        self.listed = Counter(map(text_hash, articles) if self.is_listing else ())
        self.batch = Batch()


Arrival = tuple[Article, Delivery]


def text_hash(article: Article) -> int:
    return xxh3_64_intdigest(f"{article.prefix}\n{article.title}\n{article.body}".encode())


def by_number(ours: str, theirs: str) -> int:
    """How far one version label is ahead of another; 0 unless both are numbers."""
    numbers = all(label.isdecimal() and len(label) < 40 for label in (ours, theirs))
    return int(ours) - int(theirs) if numbers else 0


def oldest_first(deliveries: Sequence[Delivery], now_ms: int) -> list[Arrival]:
    """Equal times keep their order of arrival. Undated and future articles count as of now."""
    arrivals: list[Arrival] = []
    articles: list[Article] = []
    for delivery in deliveries:
        arrivals.extend(zip(delivery.articles, repeat(delivery)))
        articles += delivery.articles
    times = [article.published_ms for article in articles]
    if 0 in times or max(times, default=0) > now_ms or _names_repeat(articles):
        times = list(sorting_times(arrivals, now_ms))
    order = sorted(range(len(times)), key=times.__getitem__)
    batch = Batch([articles[place] for place in order])
    for delivery in deliveries:
        delivery.batch = batch
    return [arrivals[place] for place in order]


def _names_repeat(articles: Sequence[Article]) -> bool:
    return len({article.id or article.url for article in articles}) < len(articles)


def sorting_times(arrivals: Iterable[Arrival], now_ms: int) -> Iterator[int]:
    """Each row's date, except where that would misplace it among the rows with its id."""
    previous: dict[str, tuple[int, str, int]] = {}
    for article, delivery in arrivals:
        name, time = article.id or article.url, min(article.published_ms or now_ms, now_ms)
        if name and name in previous:
            before, version, revised_ms = previous[name]
            withheld = article.status == STATUS_WITHHELD and not delivery.is_listing
            earlier = by_number(article.version, version) < 0 or (
                0 < article.revised_ms < revised_ms
            )
            if article.status in WITHDRAWALS and not article.published_ms:
                time = before  # ahead of any version that brings the article back
            elif earlier and (article.embargo_until_ms or article.embargo_open):
                time = min(time, before - 1)  # so that the later version inherits its embargo
            elif withheld or (article.precision == PRECISION_DAY and before - time < DAY_MS):
                time = max(time, before)
        previous[name] = time, article.version, article.revised_ms
        yield time

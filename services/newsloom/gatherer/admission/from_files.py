"""Admitting files in memory, in the order that a running gatherer would send them."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import Problem
from newsloom.gatherer.admission.decider import Admission, Admitted
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.feed_names import FILES_FEED, MAIN
from newsloom.gatherer.formats import ReadOptions, read_documents

Report = Callable[[Problem], None]
Part = tuple[list[Article], Delivery]

_FIRST_PART = 32  # articles, so that the next stage starts at once
_PART_BYTES, _STAMP_BYTES = 1 << 19, 64


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def read_files(
    paths: Iterable[Path],
    options: ReadOptions,
    report: Report,
    progress: Callable[[int], None] | None = None,
) -> list[Delivery]:
    return [
        Delivery(list(_articles(items, report)), format, path=str(path))
        for path in paths
        for format, items in read_documents(path, options, progress)
    ]


def read_in_parts(
    paths: Iterable[Path], options: ReadOptions, report: Report, progress: Callable[[int], None]
) -> Iterator[Part]:
    """A few articles at a time, with a delivery that does not hold them."""
    for path in paths:
        shared: dict[str, Delivery] = {}  # by format, since a folder may have millions of files
        for format, items in read_documents(path, options, progress):
            articles: Iterable[Article] = _articles(items, report)
            if format not in shared:
                shared[format] = Delivery((), format, path=str(path))
            if (delivery := shared[format]).is_listing:
                delivery = Delivery(list(articles), format, path=str(path))
                articles, delivery.articles = delivery.articles, ()
            yield from ((some, delivery) for some in in_parts(articles))


def in_parts(articles: Iterable[Article]) -> Iterator[list[Article]]:
    """Each part is sized by the one before, to hold about the same amount of text."""
    rest, count = iter(articles), _FIRST_PART
    while some := list(islice(rest, count)):
        sample = some[:: len(some) // _FIRST_PART + 1]
        usual = sum(article.ByteSize() for article in sample) // len(sample)
        count = min(2 * count, _PART_BYTES // (usual + _STAMP_BYTES) + 1)
        yield some


def _articles(items: Iterable[Article | Problem], report: Report) -> Iterator[Article]:
    for item in items:
        if isinstance(item, Problem):
            report(item)
        else:
            yield item


def admit_files(paths: Iterable[Path], options: ReadOptions, report: Report) -> Admitted:
    deliveries = read_files(paths, options, report)
    now = now_ms()
    return Admission(FILES_FEED).admit(oldest_first(deliveries, now), MAIN, now)

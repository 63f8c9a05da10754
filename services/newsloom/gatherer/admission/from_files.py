"""Admitting files in memory, in the order that a running gatherer would send them."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from newsloom.domain.errors import Problem
from newsloom.gatherer.admission.decider import Admission, Admitted
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.feed_names import FILES_FEED, MAIN
from newsloom.gatherer.formats import ReadOptions, read_documents

Report = Callable[[Problem], None]


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def read_files(
    paths: Iterable[Path],
    options: ReadOptions,
    report: Report,
    progress: Callable[[int], None] | None = None,
) -> list[Delivery]:
    deliveries = []
    for path in paths:
        for format, items in read_documents(path, options, progress):
            articles = []
            for item in items:
                if isinstance(item, Problem):
                    report(item)
                else:
                    articles.append(item)
            deliveries.append(Delivery(articles, format, path=str(path)))
    return deliveries


def admit_files(paths: Iterable[Path], options: ReadOptions, report: Report) -> Admitted:
    deliveries = read_files(paths, options, report)
    now = now_ms()
    return Admission(FILES_FEED).admit(oldest_first(deliveries, now), MAIN, now)

"""What watches cost publishing: the CPU time of raising their alerts, against the other stages.

python -m benchmarks.watches [--watches 10000] [--articles 15000]
"""

import argparse
import random
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks._publishing.archive import BATCH, threading_of
from benchmarks.publishing import WIRES
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.watches_pb2 import Watch, WatchLogEntry
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.lattice.index.database import Index
from newsloom.publisher.archive import Archive
from newsloom.publisher.watches.alerter import Alerter
from newsloom.publisher.watches.definition import NOTIFY, completed
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.watches.store import Saved
from newsloom.runtime.gc_tuning import shorten_pauses

SHAPES = ("{}", "name:{}", "{} {}", '"{3}"', "({} OR {}) NOT {}")


def queries(articles: list[Article], count: int) -> Iterator[str]:
    """Of the headlines' own words, each distinct word as likely as any other."""
    chance = random.Random(1)
    titles = [re.findall("[a-z]{3,}", article.title.lower()) for article in articles]
    by_word = {word: title for title in titles if len(title) > 2 for word in title}
    words = sorted(by_word)
    for number in range(count):
        word = chance.choice(words)
        title = by_word[word]
        at = min(title.index(word), len(title) - 2)
        shape = SHAPES[number % len(SHAPES)].replace("{3}", " ".join(title[at : at + 2]))
        second = chance.choice(words if " OR " in shape else title)
        yield shape.format(word, second, chance.choice(title))


def measure(wire: str, folder: Path, watches: int, count: int) -> None:
    cpu: Counter[str] = Counter()

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        started = time.thread_time()
        yield
        cpu[stage] += time.thread_time() - started  # type: ignore[assignment]

    articles = admit_files([WIRES / f"{wire}.jsonl.gz"], ReadOptions(), print).articles[:count]
    threaded, going = threading_of(articles), threading.Event()
    with (
        closing(Archive(folder / "archive")) as archive,
        closing(Index(folder / "lattice.sqlite", 0)) as index,
        closing(LocalWatchLog(folder / "watches.sqlite")) as log,
    ):
        made = (
            Watch(name=str(number), query=query, notify=NOTIFY[number % len(NOTIFY)])
            for number, query in enumerate(queries(articles, watches))
        )
        log.store.apply(
            WatchLogEntry(saved=Saved(id=number, watch=completed(watch)))
            for number, watch in enumerate(made, 1)
        )
        alerter = Alerter(archive, log)
        for start in range(0, len(articles), BATCH):
            with timed("threading"):
                entries = threaded(min(BATCH, len(articles) - start))
            with timed("lattice"):
                index.apply(entries)
            with timed("archive"):
                archive.apply(entries)
            with timed("watches"):
                alerter.catch_up(going)
            if not start:  # which loads the compiled loops and indexes the watches
                shorten_pauses()
                cpu.clear()
        alerts = len(log.store.alerts(0, 0, 0, 1 << 40)[0]) / len(articles)
    each = "".join(f"{seconds / (len(articles) - BATCH) * 1e6:11.0f}" for seconds in cpu.values())
    cost = cpu.pop("watches")
    print(f"{wire:16}{alerts:8.1f}{each}{cost / cpu.total():8.0%}{cost / cpu['archive']:12.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the watches.")
    parser.add_argument("--watches", type=int, default=10_000)
    parser.add_argument("--articles", type=int, default=15_000, help="of each wire")
    options = parser.parse_args()
    if not WIRES.exists():
        raise SystemExit(f"the wires are not in {WIRES}")
    stages = "".join(f"{stage:>11}" for stage in ("threading", "lattice", "archive", "watches"))
    print(f"{'CPU µs each':16}{'alerts':>8}{stages}{'of all':>8}{'of archive':>12}")
    for wire in ("reuters-1987", "headlines-2011"):
        with tempfile.TemporaryDirectory() as name:
            measure(wire, Path(name), options.watches, options.articles)


if __name__ == "__main__":
    main()

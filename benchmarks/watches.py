"""What watches cost publishing: the CPU time of raising their alerts, against the other stages.

python -m benchmarks.watches [--watches 10000] [--articles 5000] [--shares 0.002 0.02 0.2]

The cost follows the number of alerts. So it is measured for several shares of the watches being on
the wire's own words, which all match sooner or later. The rest also need a word that never comes.
"""

import argparse
import random
import re
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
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

STAGES = ("threading", "lattice", "archive")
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


def watched(path: Path, texts: list[str], share: float) -> LocalWatchLog:
    log, chance = LocalWatchLog(path), random.Random(2)
    entries = []
    for number, text in enumerate(texts, 1):
        query = text if chance.random() < share else f"{text} q{number}"
        watch = Watch(name=str(number), query=query, notify=NOTIFY[number % len(NOTIFY)])
        entries.append(WatchLogEntry(saved=Saved(id=number, watch=completed(watch))))
    log.store.apply(entries)
    return log


def measure(wire: str, folder: Path, watches: int, count: int, shares: list[float]) -> None:
    cpu: defaultdict[str | float, float] = defaultdict(float)

    @contextmanager
    def timed(stage: str | float) -> Iterator[None]:
        started = time.thread_time()
        yield
        cpu[stage] += time.thread_time() - started

    articles = admit_files([WIRES / f"{wire}.jsonl.gz"], ReadOptions(), print).articles[:count]
    threaded, going = threading_of(articles), threading.Event()
    texts = list(queries(articles, watches))
    with ExitStack() as stack:
        archive = stack.enter_context(closing(Archive(folder / "archive")))
        index = stack.enter_context(closing(Index(folder / "lattice.sqlite", 0)))
        logs = {
            share: stack.enter_context(closing(watched(folder / str(share), texts, share)))
            for share in shares
        }
        alerters = {share: Alerter(archive, log) for share, log in logs.items()}
        for start in range(0, len(articles), BATCH):
            with timed("threading"):
                entries = threaded(min(BATCH, len(articles) - start))
            with timed("lattice"):
                index.apply(entries)
            with timed("archive"):
                archive.apply(entries)
            for share, alerter in alerters.items():
                with timed(share):
                    alerter.catch_up(going)
            if not start:  # which loads the compiled loops and indexes the watches
                shorten_pauses()
                cpu.clear()
        each = {stage: seconds / (len(articles) - BATCH) * 1e6 for stage, seconds in cpu.items()}
        whole = sum(each[stage] for stage in STAGES)
        print(f"{wire}: CPU µs an article,", ", ".join(f"{s} {each[s]:.0f}" for s in STAGES))
        for share, log in logs.items():
            alerts = len(log.store.alerts(0, 0, 0, 1 << 40)[0]) / len(articles)
            print(
                f"  {alerts:6.2f} alerts an article: {each[share]:5.0f} µs, "
                f"{each[share] / whole:.0%} of those stages, "
                f"{each[share] / each['archive']:.0%} of the archive's",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the watches.")
    parser.add_argument("--watches", type=int, default=10_000)
    parser.add_argument("--articles", type=int, default=5_000, help="of each wire")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.002, 0.02, 0.2])
    options = parser.parse_args()
    if not WIRES.exists():
        raise SystemExit(f"the wires are not in {WIRES}")
    for wire in ("reuters-1987", "headlines-2011"):
        with tempfile.TemporaryDirectory() as name:
            measure(wire, Path(name), options.watches, options.articles, options.shares)


if __name__ == "__main__":
    main()

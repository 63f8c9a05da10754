"""Loading a wire into a publisher's archive, through the real analyser and threader."""

import json
import multiprocessing
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import LogEntry, ThreaderInput
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.archive import Archive
from newsloom.runtime.gc_tuning import shorten_pauses
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile

BATCH = 500
HELD_BACK = 1_000  # articles, to be applied while subscribers watch


def load(wire: Path, folder: Path, articles: int = 0) -> dict[str, float]:
    """Gives the figures of the load, which is done only if `folder` does not hold it yet."""
    figures = folder / "figures.json"
    if not figures.exists():
        shutil.rmtree(folder, ignore_errors=True)
        context = multiprocessing.get_context("spawn")
        pipe, far_end = context.Pipe(duplex=False)
        context.Process(target=_send_log, args=(wire, articles, far_end), daemon=True).start()
        far_end.close()
        seconds = 0.0
        with closing(Archive(folder / "archive")) as archive:
            while batch := pipe.recv():
                entries = list(map(LogEntry.FromString, batch))
                started = time.thread_time()
                archive.apply(entries)
                seconds += time.thread_time() - started
            loaded = archive.head("main").articles
        (folder / "later.hex").write_text("\n".join(entry.hex() for entry in pipe.recv()))
        size = sum(path.stat().st_size for path in (folder / "archive").iterdir())
        result = {"articles": loaded, "cpu": seconds / loaded, "bytes": size / loaded}
        figures.write_text(json.dumps(result))
    return json.loads(figures.read_text())


def _send_log(wire: Path, articles: int, pipe: Connection) -> None:
    """In a process of its own, so that one batch is threaded while the last is applied."""
    wire_articles = admit_files([wire], ReadOptions(), print).articles
    threaded, loaded = threading_of(wire_articles), articles or len(wire_articles) - HELD_BACK
    shorten_pauses()
    for start in range(0, loaded, BATCH):
        pipe.send(packed(threaded(min(BATCH, loaded - start))))
    pipe.send([])
    pipe.send(packed(threaded(HELD_BACK)))


def packed(entries: list[LogEntry]) -> list[bytes]:
    return [entry.SerializeToString() for entry in entries]


def held_back(folder: Path) -> list[bytes]:
    return list(map(bytes.fromhex, (folder / "later.hex").read_text().split()))


def threaded_start(wire: Path, articles: int) -> list[LogEntry]:
    return threading_of(admit_files([wire], ReadOptions(), print).articles)(articles)


def threading_of(articles: list[Article]) -> Callable[[int], list[LogEntry]]:
    """Each call threads the next so many."""
    source, analyzer = _repeated(articles), Analyzer()
    channel = Channel("main", Profile.named("default"), {})

    def threaded(size: int) -> list[LogEntry]:
        analyzed = analyzer.analyze(list(islice(source, size))).messages()
        inputs = [ThreaderInput(analyzed=one) for one in analyzed]
        return channel.process(inputs, [0] * len(inputs)).entries

    return threaded


def _repeated(articles: list[Article]) -> Iterator[Article]:
    """After the wire's end it plays again, with later dates and new keys."""
    yield from articles
    span = articles[-1].published_ms - articles[0].published_ms + 86_400_000
    for lap in count(1):
        for article in articles:
            again = Article()
            again.CopyFrom(article)
            again.key, again.id = f"{article.key}{lap}", f"{article.id}-{lap}"
            again.published_ms += lap * span
            yield again

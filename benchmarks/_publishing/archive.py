"""Loading a wire into a publisher's archive, through the real analyser and threader."""

import json
import pickle
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count, islice
from pathlib import Path

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import LogEntry, ThreaderInput
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.archive import Archive
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile

BATCH = 500
HELD_BACK = 1_000  # articles, to be applied while subscribers watch


def load(wires: Path, folder: Path, articles: int = 0) -> dict[str, dict[str, float]]:
    """Headlines go in the channel `main`, and whole stories in another. Gives each one's cost.

    What `folder` already holds is used again. If only its archive is deleted, as it must be when
    the archive's format changes, the wires are not threaded again.
    """
    channels = {"main": ("headlines-2011", articles), "stories": ("reuters-1987", 0)}
    folder.mkdir(parents=True, exist_ok=True)
    for channel, (wire, size) in channels.items():
        if not (folder / f"{channel}.log").exists():
            _write_log(wires / f"{wire}.jsonl.gz", size, folder / f"{channel}.log")
    figures = folder / "archive/figures.json"
    if not figures.exists():
        shutil.rmtree(figures.parent, ignore_errors=True)
        costs = {wire: _apply_log(folder, channel) for channel, (wire, _) in channels.items()}
        figures.write_text(json.dumps(costs))
    return json.loads(figures.read_text())


def _write_log(wire: Path, articles: int, log: Path) -> None:
    wire_articles = admit_files([wire], ReadOptions(), print).articles
    threaded = threading_of(wire_articles, log.stem)
    loaded = articles or len(wire_articles) - HELD_BACK
    with log.with_suffix(".part").open("wb") as file:
        for start in range(0, loaded, BATCH):
            pickle.dump(packed(threaded(min(BATCH, loaded - start))), file)
    log.with_suffix(".later").write_bytes(pickle.dumps(packed(threaded(HELD_BACK))))
    log.with_suffix(".part").rename(log)


def batches_of(log: Path) -> Iterator[list[LogEntry]]:
    with log.open("rb") as file:
        while file.peek(1):
            yield list(map(LogEntry.FromString, pickle.load(file)))


def _apply_log(folder: Path, channel: str) -> dict[str, float]:
    seconds = 0.0
    with closing(Archive(folder / "archive")) as archive:
        for entries in batches_of(folder / f"{channel}.log"):
            started = time.thread_time()
            archive.apply(entries)
            seconds += time.thread_time() - started
        loaded = archive.head(channel).articles
    size = sum(path.stat().st_size for path in folder.glob(f"archive/channel-{channel}-*"))
    return {"articles": loaded, "cpu": seconds / loaded, "bytes": size / loaded}


def packed(entries: list[LogEntry]) -> list[bytes]:
    return [entry.SerializeToString() for entry in entries]


def held_back(folder: Path) -> list[bytes]:
    return pickle.loads((folder / "main.later").read_bytes())


def threaded_start(wire: Path, articles: int) -> list[LogEntry]:
    return threading_of(admit_files([wire], ReadOptions(), print).articles)(articles)


def threading_of(articles: list[Article], name: str = "main") -> Callable[[int], list[LogEntry]]:
    """Each call threads the next so many."""
    source, analyzer = _repeated(articles), Analyzer()
    channel = Channel(name, Profile.named("default"), {})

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

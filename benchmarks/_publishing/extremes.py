"""Whether one huge thread costs the publisher more for each article than a small one."""

import time
from contextlib import closing
from pathlib import Path

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.publisher_pb2 import GetThreadRequest
from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.archive import Archive
from newsloom.publisher.queries.articles import warm_up
from newsloom.publisher.queries.thread import get_thread


def one_thread(size: int, copies: bool) -> list[LogEntry]:
    titles = (f"Flood waters reach district {0 if copies else n}" for n in range(size))
    articles = [Article(key=f"k{n}", title=title, language="en") for n, title in enumerate(titles)]
    entries = []
    for n, one in enumerate(Analyzer().analyze(articles).messages()):
        key, original = one.article.key, "k0" if copies and n else ""
        update = ThreadUpdate(sequence=n + 1, kind=ThreadUpdate.KIND_ARTICLE_ADDED, key=key)
        update.placed.add(key=key, thread=1, event=1, copy_of=original, published_ms=n * 1000)
        if n:
            update.arcs_added.add(parent=original or f"k{n - 1}", child=key, similarity=0.5)
        record = ArticleRecord(article=one.article, analysis=one.analysis)
        entries += [
            LogEntry(channel="main", article=record),
            LogEntry(channel="main", update=update),
        ]
    return entries


def show_extremes(scratch: Path) -> None:
    warm_up()
    print(f"\n{'CPU µs an article':28}{'apply':>8}{'read':>8}{'kill first':>12}")
    for copies in (False, True):
        for size in (500, 5_000):
            entries = one_thread(size, copies)
            kill = ThreadUpdate(
                sequence=size + 1, kind=ThreadUpdate.KIND_ARTICLE_WITHDRAWN, key="k0"
            )
            with closing(Archive(scratch / f"extreme-{copies}-{size}")) as archive:
                marks = [time.thread_time()]
                for start in range(0, len(entries), 200):
                    archive.apply(entries[start : start + 200])
                marks.append(time.thread_time())
                with archive.read("main") as snapshot:
                    get_thread(snapshot, GetThreadRequest(thread=1))
                marks.append(time.thread_time())
                archive.apply([LogEntry(channel="main", update=kill)])
                marks.append(time.thread_time())
            apply, read, killing = ((marks[n + 1] - marks[n]) / size * 1e6 for n in range(3))
            name = f"{size:,} {'copies' if copies else 'in one thread'}"
            print(f"{name:28}{apply:8.0f}{read:8.0f}{killing:12.0f}")

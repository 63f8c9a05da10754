"""How quickly the largest threads are served to someone who is following them."""

from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import httpx

from benchmarks._publishing.archive import packed
from benchmarks._publishing.questions import by_grpc, by_http, timed
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate
from newsloom.preprocessor.analyzer import Analyzer


def show_changed(stub: PublisherServiceStub, client: httpx.Client, pipe: Connection) -> None:
    analyzer, order = Analyzer(), api.ListThreadsRequest.ORDER_LARGEST
    largest = stub.ListThreads(api.ListThreadsRequest(order=order)).threads

    def view_then_change(view: Callable[[Any], None], asked: dict[str, int]) -> None:
        view(asked)
        pipe.send(packed(_follow_up(stub.GetThread(api.GetThreadRequest(**asked)), analyzer)))
        pipe.recv()

    calls, figures = [{"thread": thread.id} for thread in largest], ""
    for view in (partial(by_grpc, stub, "GetThread"), partial(by_http, client, "GetThread")):
        figures += timed(view, calls, partial(view_then_change, view))
    sizes = [thread.articles for thread in largest]
    print(f"\nthe {len(sizes)} largest threads hold {min(sizes):,} to {max(sizes):,} articles")
    print(f"{'again, after a new article':28}{figures}")


def _follow_up(found: api.GetThreadResponse, analyzer: Analyzer) -> list[LogEntry]:
    last, sequence = found.articles[-1], found.sequence + 1
    key = f"follow-up-{sequence}"
    (one,) = analyzer.analyze([Article(key=key, title=last.title, language="en")]).messages()
    update = ThreadUpdate(
        sequence=sequence, kind=ThreadUpdate.KIND_ARTICLE_ADDED, key=key, clock_ms=found.clock_ms
    )
    update.placed.add(key=key, thread=last.thread, event=last.event, published_ms=last.published_ms)
    for parent in found.articles[-3:]:
        update.arcs_added.add(parent=parent.key, child=key, similarity=0.5)
    record = ArticleRecord(article=one.article, analysis=one.analysis)
    return [LogEntry(channel="main", article=record), LogEntry(channel="main", update=update)]

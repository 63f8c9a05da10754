"""A wire's sender, who tries until answered and writes down what was sent."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import grpc

from newsloom.contracts.articles_pb2 import Article, Status
from newsloom.contracts.gatherer_pb2 import Receipt, SubmitRequest
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from scripts.chaos.wire import FEEDS, Item

Answer = TypeVar("Answer")
Publish = Callable[[Sequence[Article]], None]

EMBARGO_MS = {"": 0, "open": 0, "short": 4_000, "long": 86_400_000}
WORTH_RETRYING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
)


def connect(address: str) -> grpc.Channel:
    options = [("grpc.max_reconnect_backoff_ms", 500), ("grpc.enable_http_proxy", 0)]
    return grpc.insecure_channel(address, [*options, ("grpc.max_receive_message_length", -1)])


def now_ms() -> int:
    return round(time.time() * 1000)


class Stopped(Exception):
    """The run is over."""


class Newsroom:
    """A feed that is not among `sources` is pushed."""

    def __init__(
        self, gatherers: Sequence[str], log: Path, sources: Mapping[str, Publish] | None = None
    ) -> None:
        self._gatherers = [GathererServiceStub(connect(address)) for address in gatherers]
        self._log, self._sources = log, sources or {}
        self._lock = threading.Lock()
        self.to_spike: deque[Item] = deque()
        self.allowance = threading.Semaphore(0)  # of batches, so that every fault meets traffic
        self.batches_sent = 0
        self.wire_done = threading.Event()
        self.stop = threading.Event()

    def send(self, batches: Iterable[Sequence[Item]], pause: float) -> None:
        for batch in batches:
            while not self.allowance.acquire(timeout=0.2):
                self.pause(0)
            if publish := self._sources.get(batch[0].feed):
                now = now_ms()
                articles = [article_of(item, now) for item in batch]
                publish(articles)
                self.write(*map(_line, batch, articles))
            else:
                self.push(batch)
            self.to_spike.extend(item for item in batch if item.fate == "spiked")
            self.batches_sent += 1
            self.pause(pause)
        self.wire_done.set()

    def push(self, batch: Sequence[Item]) -> None:
        feed, now = batch[0].feed, now_ms()
        articles = [article_of(item, now) for item in batch]
        request = SubmitRequest(feed=feed, channel=FEEDS[feed], articles=articles)
        answer = self.insist(self._gatherers, lambda stub: stub.Submit(request, timeout=8))
        self.write(
            *(
                _line(item, article)
                | {"key": receipt.key, "outcome": Receipt.Outcome.Name(receipt.outcome)}
                | {"pushed_ms": now}
                for item, article, receipt in zip(batch, articles, answer.receipts, strict=True)
            )
        )

    def insist(self, stubs: list[Any], call: Callable[[Any], Answer]) -> Answer:
        """Calls take turns among the replicas."""
        while True:
            with self._lock:
                stubs.append(stub := stubs.pop(0))
            try:
                return call(stub)
            except grpc.RpcError as error:
                if error.code() not in WORTH_RETRYING:
                    raise
            self.pause(0.1)

    def pause(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Stopped

    def write(self, *lines: dict[str, Any]) -> None:
        with self._lock, self._log.open("a") as log:
            log.writelines(json.dumps(line) + "\n" for line in lines)


def read_log(log: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in log.read_text().splitlines()]


def _line(item: Item, article: Article) -> dict[str, Any]:
    return asdict(item) | {"channel": FEEDS[item.feed], "until_ms": article.embargo_until_ms}


def article_of(item: Item, now_ms: int) -> Article:
    wait = EMBARGO_MS[item.embargo]
    return Article(
        id=item.id,
        version=str(item.version),
        title=item.title,
        body=item.body,
        published_ms=item.published_ms,
        language="en",
        source=item.feed,
        status=Status.STATUS_CANCELED if item.kill else Status.STATUS_USABLE,
        embargo_until_ms=wait and now_ms + wait,
        embargo_open=item.embargo == "open",
    )

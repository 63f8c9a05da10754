"""A wire's sender and an editor, who try until they are answered and write down each answer."""

import json
import random
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import grpc

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import Article, Status
from newsloom.contracts.gatherer_pb2 import Receipt, SubmitRequest
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from scripts.chaos.wire import FEEDS, Item

Answer = TypeVar("Answer")

EMBARGO_MS = {"": 0, "open": 0, "short": 4_000, "long": 86_400_000}
UNDO_SHARE = 0.3
WORTH_RETRYING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


def connect(address: str) -> grpc.Channel:
    options = [("grpc.max_reconnect_backoff_ms", 500), ("grpc.enable_http_proxy", 0)]
    return grpc.insecure_channel(address, [*options, ("grpc.max_receive_message_length", -1)])


class Stopped(Exception):
    """The run is over."""


class Newsroom:
    def __init__(self, gatherers: Sequence[str], publishers: Sequence[str], log: Path) -> None:
        self._gatherers = [GathererServiceStub(connect(address)) for address in gatherers]
        self._publishers = [PublisherServiceStub(connect(address)) for address in publishers]
        self._log = log
        self._lock = threading.Lock()
        self._to_spike: list[tuple[str, str]] = []
        self.allowance = threading.Semaphore(0)  # of batches, so that every fault meets traffic
        self.pushed = 0
        self.wire_done = threading.Event()
        self.stop = threading.Event()

    def push(self, batches: Sequence[Sequence[Item]], pause: float) -> None:
        for batch in batches:
            while not self.allowance.acquire(timeout=0.2):
                self._pause(0)
            self._submit(batch)
            self.pushed += 1
            self._pause(pause)
        self.wire_done.set()

    def edit(self, seed: int) -> None:
        rng = random.Random(seed)
        number = 0
        while not self.wire_done.is_set() or self._to_spike:
            number += 1
            if self._to_spike:
                channel, key = self._to_spike.pop(0)
                self._spike(api.SendCommandRequest(channel=channel, id=f"edit-{number}"), key)
            if not self.wire_done.is_set():
                channel = rng.choice(list(FEEDS.values()))
                self._shape(rng, api.SendCommandRequest(channel=channel, id=f"shape-{number}"))
                self._pause(0.5)

    def _submit(self, batch: Sequence[Item]) -> None:
        feed, now = batch[0].feed, round(time.time() * 1000)
        articles = [article_of(item, now) for item in batch]
        request = SubmitRequest(feed=feed, channel=FEEDS[feed], articles=articles)
        answer = self._insist(self._gatherers, lambda stub: stub.Submit(request, timeout=8))
        for item, article, receipt in zip(batch, articles, answer.receipts, strict=True):
            outcome = Receipt.Outcome.Name(receipt.outcome)
            extra = {"key": receipt.key, "outcome": outcome, "until_ms": article.embargo_until_ms}
            self._write(asdict(item) | extra | {"channel": request.channel})
            if item.fate == "spiked":
                self._to_spike.append((request.channel, receipt.key))

    def _spike(self, command: api.SendCommandRequest, key: str) -> None:
        """A publisher refuses it until that publisher has the article."""
        self._title_after(command, key)
        command.kill.key = key
        lookup = api.GetCommandRequest(channel=command.channel, id=command.id)
        while not self._command(command):
            # It may be gone because an attempt that seemed to fail had worked.
            answer = self._ask(lambda stub: stub.GetCommand(lookup, timeout=8))
            if answer and answer.outcome.sequence:
                self._write({"command": command.id, "channel": command.channel})
                return
            self._pause(0.2)

    def _title_after(self, kill: api.SendCommandRequest, key: str) -> None:
        """Gives its thread its headline as a title, which the kill must take away."""
        lookup = api.LookupRequest(channel=kill.channel, article=key)
        while (
            not (answer := self._ask(lambda stub: stub.Lookup(lookup, timeout=8)))
            or not answer.found
        ):
            self._pause(0.2)
        article = answer.found[0].article
        rename = {"thread": article.thread, "title": article.title}
        self._command(
            api.SendCommandRequest(channel=kill.channel, id=f"title-{kill.id}", rename=rename)
        )

    def _shape(self, rng: random.Random, command: api.SendCommandRequest) -> None:
        if rng.random() < UNDO_SHARE and self._undo(rng, command):
            return
        listing = api.ListThreadsRequest(channel=command.channel, min_reports=3, limit=100)
        listed = self._ask(lambda stub: stub.ListThreads(listing, timeout=8))
        if listed is None or len(listed.threads) < 2:
            return
        one, other = (thread.id for thread in rng.sample(list(listed.threads), 2))
        asking = api.GetThreadRequest(channel=command.channel, thread=one)
        if (thread := self._ask(lambda stub: stub.GetThread(asking, timeout=8))) is None:
            return
        key = thread.articles[-1].key
        actions: list[dict[str, Any]] = [
            {"merge": {"absorbed": one, "survivor": other}},
            {"split": {"thread": one, "keys": [key]}},
            {"move": {"key": key, "to_thread": other}},
            {"rename": {"thread": one, "title": f"Desk title {command.id.replace('-', '')}"}},
            {"mute": {"thread": one, "muted": True}},
        ]
        command.MergeFrom(api.SendCommandRequest(**rng.choice(actions)))
        self._command(command)

    def _undo(self, rng: random.Random, command: api.SendCommandRequest) -> bool:
        """Any edit that can be undone, and not only the latest."""
        asking = api.ListCommandsRequest(channel=command.channel)
        history = self._ask(lambda stub: stub.ListCommands(asking, timeout=8))
        undoable = [each.id for each in history.commands if not each.obstacle] if history else []
        if undoable:
            command.undo.command = rng.choice(undoable)
        return bool(undoable) and self._command(command)

    def _command(self, command: api.SendCommandRequest) -> bool:
        if self._ask(lambda stub: stub.SendCommand(command, timeout=15)) is None:
            return False
        self._write({"command": command.id, "channel": command.channel})
        return True

    def _ask(self, call: Callable[[Any], Answer]) -> Answer | None:
        """None if the thread or article has gone meanwhile."""
        try:
            return self._insist(self._publishers, call)
        except grpc.RpcError as error:
            if error.code() in (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.INVALID_ARGUMENT):
                return None
            raise

    def _insist(self, stubs: list[Any], call: Callable[[Any], Answer]) -> Answer:
        while True:
            stubs.append(stubs.pop(0))
            try:
                return call(stubs[0])
            except grpc.RpcError as error:
                if error.code() not in (*WORTH_RETRYING, grpc.StatusCode.CANCELLED):
                    raise
            self._pause(0.1)

    def _pause(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Stopped

    def _write(self, line: dict[str, Any]) -> None:
        with self._lock, self._log.open("a") as log:
            log.write(json.dumps(line) + "\n")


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

"""The stages in turn, and the order in which a batch becomes durable."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Protocol

from newsloom.app.embedded.channels import Channels
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.threader_pb2 import MatchResponse
from newsloom.contracts.updates_pb2 import EditorCommand, LogEntry, ThreaderInput
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.withdrawal import removes_words
from newsloom.gatherer.store.protocol import StageFailed
from newsloom.runtime import metrics
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.dead_letters import fault
from newsloom.threader.channel import check
from newsloom.threader.recovery import updates


class Follower(Protocol):
    def apply(self, entries: Sequence[LogEntry]) -> None: ...


class Stages:
    """Safe to call from any thread. Each call returns once every output shows its result."""

    def __init__(
        self, analyze: Analyze, channels: Channels, followers: Mapping[str, Follower]
    ) -> None:
        self._analyze, self._channels, self._followers = analyze, channels, followers
        self._lock = threading.Lock()
        self._resumed = False
        self.failure: BaseException | None = None

    def resume(self) -> None:
        """Finishes the batch that a crash may have cut short."""
        with self._exclusive():
            self._publish(self._channels.pending)
            self._channels.erase_pending()
            self._resumed = True

    def finish(self) -> None:
        """Call it once the gatherer has stopped, so that its last commits are counted too."""
        if self.failure is None:
            with self._exclusive():
                self._channels.erase_pending()

    def send(self, articles: Sequence[Article]) -> None:
        for channel, group in groupby(articles, lambda article: article.channel):
            self._send(channel, list(group))

    def edit(self, command: EditorCommand) -> None:
        if not self._resumed:  # it would overwrite the batch that is still to be published
            raise Unavailable("newsloom is starting; try again shortly")
        self._thread(command.channel, [ThreaderInput(command=command)])

    def match(self, channel: str, draft: AnalyzedBatch) -> MatchResponse:
        with self._lock:
            self._require_no_failure()
            return self._channels.match(channel, draft)

    def _send(self, channel: str, articles: Sequence[Article]) -> None:
        with _running("preprocessor"):
            inputs = [ThreaderInput(analyzed=each) for each in self._analyze(articles).messages()]
            for each in inputs:
                check(each)
        self._thread(channel, inputs)

    def _thread(self, channel: str, inputs: Sequence[ThreaderInput]) -> None:
        with self._exclusive():
            # 1. Decide, in memory. After a crash here, the gatherer sends the batch again.
            try:
                with _running("threader"):
                    step = self._channels.decide(channel, inputs)
            except StageFailed:
                self._channels.load()
                raise
            # 2. Store the new state with its entries. From here on, `resume` publishes these very
            #    entries if we do not, and the threader drops the batch if it comes again.
            self._channels.store(channel, step, len(inputs))
            # 3. Publish them. A follower drops what it has already applied.
            self._publish(step.entries)
            # 4. The next batch overwrites the stored entries, but killed text cannot wait for it.
            if any(map(removes_words, step.entries)):
                self._channels.erase_pending()
        _measure(channel, step.entries)

    def _publish(self, entries: Sequence[LogEntry]) -> None:
        for stage, follower in self._followers.items():
            with metrics.BATCH_SECONDS.labels(stage).time():
                follower.apply(entries)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """After a failure part-way, memory and the files disagree until the next start."""
        with self._lock:
            self._require_no_failure()
            try:
                yield
            except StageFailed:
                raise
            except BaseException as error:
                self.failure = error
                raise _stopping() from error

    def _require_no_failure(self) -> None:
        if self.failure is not None:
            raise _stopping()


def _stopping() -> Unavailable:
    return Unavailable("newsloom is stopping after a failure; try again once it is back")


@contextmanager
def _running(stage: str) -> Iterator[None]:
    try:
        with metrics.BATCH_SECONDS.labels(stage).time():
            yield
    except (MemoryError, OSError):
        raise  # the machine's fault, not the input's
    except Exception as error:
        raise StageFailed(f"the {stage} failed on it: {fault(error)}") from None


def _measure(channel: str, entries: Sequence[LogEntry]) -> None:
    now = time.time()
    articles = [entry.article.article for entry in entries if entry.HasField("article")]
    metrics.ARTICLES.labels("threader").inc(len(articles))
    metrics.UPDATES.labels(channel).inc(sum(1 for _ in updates(entries)))
    for article in articles:
        due_ms = max(article.received_ms, article.embargo_until_ms)
        metrics.LATENCY_SECONDS.observe(now - due_ms / 1000)

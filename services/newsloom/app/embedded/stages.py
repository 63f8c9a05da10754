"""The stages in turn, and the order in which a batch becomes durable."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby

from newsloom.app.embedded.channels import Channels
from newsloom.app.embedded.followers import Follower, Followers
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.threader_pb2 import MatchResponse
from newsloom.contracts.updates_pb2 import EditorCommand, LogEntry, ThreaderInput
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.withdrawal import removes_words
from newsloom.gatherer.store.protocol import StageFailed
from newsloom.runtime import metrics
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.dead_letters import fault
from newsloom.threader.channel import Step
from newsloom.threader.inputs import check_article, inputs_of

# A batch of this many inputs may be part of a load, so the next need not wait for it.
LARGE_BATCH = 200


class Stages:
    """Safe to call from any thread.

    A call returns once its result is durable and every output shows it. A large batch with no kill
    is only under way by then, so its sender must keep it until `wait_stored` returns.
    """

    def __init__(
        self, analyze: Analyze, channels: Channels, followers: Mapping[str, Follower]
    ) -> None:
        self._analyze, self._channels, self._followers = analyze, channels, Followers(followers)
        self._lock = threading.Lock()
        self._store_thread = ThreadPoolExecutor(1, "store")
        self._storing: Future[None] | None = None
        self._resumed = False
        self._failure: BaseException | None = None

    @property
    def failure(self) -> BaseException | None:
        return self._followers.failure or self._failure

    def resume(self) -> None:
        """Finishes the batches that a crash may have cut short."""
        with self._exclusive():
            self._followers.start(self._channels.pending)
            self._erase_pending()
            self._resumed = True

    def finish(self) -> None:
        """Call it once the gatherer has stopped, so that its last commits are counted too."""
        with self._lock:
            self._store_thread.shutdown()
            self._followers.close()
        if self.failure is None:
            with self._exclusive():
                self._erase_pending()

    def wait_stored(self) -> None:
        """Until what has been sent so far is durable."""
        if self._storing:
            self._storing.result()

    def settle(self) -> None:
        """Waits until every output shows what has been sent so far."""
        self.wait_stored()
        with self._stopping_on_failure():
            self._followers.wait()

    def send(self, articles: Sequence[Article]) -> None:
        for channel, group in groupby(articles, lambda article: article.channel):
            self._send(channel, list(group))

    def edit(self, command: EditorCommand) -> None:
        if not self._resumed:  # it would overwrite the batch that is still to be published
            raise Unavailable("newsloom is starting; try again shortly")
        self._thread(command.channel, [ThreaderInput(command=command)])

    def match(self, channel: str, draft: AnalyzedBatch) -> MatchResponse:
        with self._lock:
            self.settle()  # so that the archive has all that the answer names
            return self._channels.match(channel, draft)

    def _send(self, channel: str, articles: Sequence[Article]) -> None:
        with _running("preprocessor"):
            for article in articles:
                check_article(article)
            inputs = inputs_of(self._analyze(articles))
        self._thread(channel, inputs)

    def _thread(self, channel: str, inputs: Sequence[ThreaderInput]) -> None:
        with self._exclusive():
            # 1. Decide, in memory. After a crash here, the gatherer sends the batch again.
            try:
                with _running("threader"):
                    step = self._channels.decide(channel, inputs)
            except StageFailed:
                self.wait_stored()
                self._channels.load()
                raise
            self.wait_stored()
            if len(inputs) >= LARGE_BATCH and not any(map(removes_words, step.entries)):
                self._storing = self._store_thread.submit(self._commit, channel, step, len(inputs))
                return
            self._commit(channel, step, len(inputs))
        with self._stopping_on_failure():
            self._followers.wait()

    def _commit(self, channel: str, step: Step, inputs: int) -> None:
        with self._stopping_on_failure():
            # 2. Store the new state with its entries. From here on, `resume` publishes these very
            #    entries if we do not, and the threader drops the batch if it comes again.
            unpublished = self._followers.wait(most=1)
            self._channels.store(channel, step, inputs, unpublished)
            # 3. Publish them. A follower drops what it has already applied.
            if step.entries:
                self._followers.start(step.entries)
            # 4. A later batch overwrites the stored entries, but killed text cannot wait for it.
            if any(map(removes_words, step.entries)):
                self._erase_pending()
        _measure(channel, step.entries)

    def _erase_pending(self) -> None:
        self._followers.wait()
        self._channels.erase_pending()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with self._lock, self._stopping_on_failure():
            yield

    @contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        """After a failure part-way, memory and the files disagree until the next start."""
        if self.failure is not None:
            raise _stopping()
        try:
            yield
        except StageFailed:
            raise
        except BaseException as error:
            self._failure = self._failure or error
            raise _stopping() from error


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
    metrics.ARTICLES.labels("threader").inc(sum(entry.HasField("article") for entry in entries))
    metrics.UPDATES.labels(channel).inc(sum(entry.HasField("update") for entry in entries))

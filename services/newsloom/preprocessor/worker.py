"""The preprocessor as a service: `articles.raw` in, `articles.analyzed` out."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from google.protobuf.message import DecodeError

from newsloom.contracts.articles_pb2 import Analyzed, Article, Articles
from newsloom.contracts.updates_pb2 import ThreaderInput, ThreaderInputs
from newsloom.domain.batch import Analyze
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka.consumer import Message
from newsloom.runtime.kafka.dead_letters import DeadLetter, fault, letter, set_aside
from newsloom.runtime.kafka.faust_worker import run_worker
from newsloom.runtime.kafka.partition_runner import Partitions
from newsloom.runtime.kafka.producer import Producer, Record, packs
from newsloom.runtime.metrics import ARTICLES
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.health import ServeHttp, serve_health
from newsloom.runtime.serving.http import serve_http

STAGE = "preprocessor"


class _Item(NamedTuple):
    message: Message
    place: int
    article: Article


class Preprocessing:
    """It keeps no state, so one serves every partition."""

    def __init__(self, cluster: Cluster, producer: Producer, analyze: Analyze) -> None:
        self._cluster = cluster
        self._producer = producer
        self._analyze = analyze

    def resume(self, committed: int) -> int:
        return committed

    def process(self, messages: Sequence[Message]) -> None:
        letters: list[DeadLetter] = []
        analyzed = self._analyzed(list(_items(messages, letters)), letters)
        set_aside(self._cluster, self._producer, letters)
        self._producer.send(_records(self._cluster.topics.analyzed, analyzed))
        ARTICLES.labels(STAGE).inc(len(analyzed))

    def close(self) -> None:
        """The producer is shared."""

    def _analyzed(self, items: list[_Item], letters: list[DeadLetter]) -> list[Analyzed]:
        """Halves a batch that fails until the article at fault stands alone."""
        if not items:
            return []
        try:
            return self._analyze([item.article for item in items]).messages()
        except (MemoryError, OSError):
            raise  # the machine's fault, not the article's
        except Exception as error:
            if len(items) == 1:
                message, place, article = items[0]
                alone = Articles(articles=[article]).SerializeToString()
                letters.append(letter(STAGE, message, fault(error), place, alone))
                return []
        half = len(items) // 2
        return self._analyzed(items[:half], letters) + self._analyzed(items[half:], letters)


def _items(messages: Sequence[Message], letters: list[DeadLetter]) -> Iterator[_Item]:
    for message in messages:
        try:
            articles = Articles.FromString(message.value or b"").articles
        except DecodeError:
            articles = Articles().articles
        if not articles:
            letters.append(letter(STAGE, message, "the record holds no newsloom.v1.Articles"))
        yield from (_Item(message, place, article) for place, article in enumerate(articles))


def _records(topic: str, analyzed: Iterable[Analyzed]) -> list[Record]:
    channels = defaultdict(list)
    for each in analyzed:
        channels[each.article.channel].append(ThreaderInput(analyzed=each))
    return [
        Record(topic, channel.encode(), ThreaderInputs(inputs=pack).SerializeToString())
        for channel, inputs in channels.items()
        for pack in packs(inputs)
    ]


def serve(
    cluster: Cluster,
    analyze: Analyze,
    server: ServerSettings,
    stop: threading.Event,
    http: ServeHttp = serve_http,
) -> None:
    with closing(Producer(cluster)) as producer:
        stage = Preprocessing(cluster, producer, analyze)
        partitions = Partitions(cluster, STAGE, cluster.topics.raw, lambda _: stage)
        with (
            serve_health(server, lambda: partitions.ready, http),
            serve_grpc(server, [], lambda: partitions.ready),
        ):
            run_worker(partitions, stop)

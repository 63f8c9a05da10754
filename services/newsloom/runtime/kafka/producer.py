"""Writing to Kafka, durably and in order: plainly, or in transactions that fence an old writer."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message
from kafka import KafkaProducer

from newsloom.contracts.articles_pb2 import Article, Articles
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka.kafka_python_patches import abandon
from newsloom.runtime.kafka.topics import MAX_RECORD_BYTES, Topics

PACK_BYTES = 256 << 10  # Faust's cost is by the record, so a record holds many articles

Packed = TypeVar("Packed", bound=Message)

TIMEOUT_SECONDS = 30


class Record(NamedTuple):
    topic: str
    key: bytes
    value: bytes | None  # None deletes the key from a compacted topic
    partition: int | None = None  # by default, chosen by the key
    headers: Sequence[tuple[str, bytes]] = ()


def packs(messages: Iterable[Packed]) -> Iterator[list[Packed]]:
    """Runs of messages, each small enough for one record."""
    pack: list[Packed] = []
    size = 0
    for message in messages:
        added = message.ByteSize()
        if pack and size + added > PACK_BYTES:
            yield pack
            pack, size = [], 0
        pack.append(message)
        size += added
    if pack:
        yield pack


def raw_records(topics: Topics, feed: str, articles: Iterable[Article]) -> list[Record]:
    return [
        Record(topics.raw, feed.encode(), Articles(articles=pack).SerializeToString())
        for pack in packs(articles)
    ]


def connect(cluster: Cluster, timeout_s: float, **options: Any) -> Any:
    timeout_ms = round(timeout_s * 1000)
    return cluster.kafka_client(
        KafkaProducer,
        metrics_enabled=False,
        acks="all",
        enable_idempotence=True,
        allow_auto_create_topics=False,
        batch_size=1 << 20,
        max_request_size=MAX_RECORD_BYTES,
        # With more, a record that timed out could be overtaken by the next.
        max_in_flight_requests_per_connection=1,
        request_timeout_ms=min(30_000, timeout_ms // 2),
        delivery_timeout_ms=timeout_ms,
        max_block_ms=min(30_000, timeout_ms),
        **options,
    )


def enqueue(client: Any, records: Iterable[Record]) -> list[Any]:
    return [
        client.send(topic, value, key, list(headers), partition)
        for topic, key, value, partition, headers in records
    ]


class Producer:
    """May be shared between threads."""

    def __init__(self, cluster: Cluster, timeout_s: float = 30) -> None:
        self._cluster = cluster
        self._timeout_s = timeout_s
        self._lock = threading.Lock()
        self._client: Any = None

    def send(self, records: Iterable[Record]) -> None:
        """Returns once every record is durable. After an error, any of them may be."""
        with self._lock:
            client = self._client = self._client or connect(self._cluster, self._timeout_s)
        try:
            for delivery in enqueue(client, records):
                delivery.get(self._timeout_s + 5)
        except BaseException:
            # Queued records would arrive after a gap, and some errors stick to the client.
            self._discard(client)
            raise

    def close(self) -> None:
        self._discard(self._client)

    def _discard(self, client: Any) -> None:
        with self._lock:
            if client is None or client is not self._client:
                return
            self._client = None
        abandon(client)


class FencingProducer:
    """Making one aborts the open transaction of any earlier one so named, and fences it for good.

    It is for one thread at a time. After an error, close it and make another.
    """

    def __init__(self, cluster: Cluster, name: str, seconds: int = 20) -> None:
        """A transaction may last for `seconds`. A dead writer's open one holds up every reader."""
        self._client = connect(
            cluster,
            TIMEOUT_SECONDS,
            transactional_id=f"{cluster.prefix}.{name}",
            transaction_timeout_ms=seconds * 1000,
            retry_backoff_ms=20,  # a transaction that follows another at once is told to wait
        )
        try:
            self._client.init_transactions()
        except BaseException:
            self.close()
            raise

    def send(self, records: Iterable[Record]) -> list[int]:
        """Returns their offsets. After an error, readers see all of the records or none."""
        self._client.begin_transaction()
        offsets = self._write(records)
        self._client.commit_transaction()
        return offsets

    def send_all(self, batches: Iterable[Iterable[Record]]) -> None:
        """One transaction that is too large to hold in memory."""
        self._client.begin_transaction()
        try:
            for records in batches:
                self._write(records)
        except KeyboardInterrupt:
            self._client.abort_transaction()
            raise
        self._client.commit_transaction()

    def send_unseen(self, records: Iterable[Record]) -> None:
        """Appends to the log what no reader of committed records is ever given."""
        self._client.begin_transaction()
        self._write(records)
        self._client.abort_transaction()

    def close(self) -> None:
        abandon(self._client)

    def _write(self, records: Iterable[Record]) -> list[int]:
        deliveries = enqueue(self._client, records)
        return [delivery.get(TIMEOUT_SECONDS + 5).offset for delivery in deliveries]

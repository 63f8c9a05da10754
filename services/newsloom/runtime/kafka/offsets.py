"""How far each topic has been written, and how far each stage has read it."""

import threading
from typing import Any

from kafka import KafkaConsumer, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import KafkaError, KafkaTimeoutError

from newsloom.runtime.cluster import Cluster


def ends(cluster: Cluster, topic: str) -> dict[int, int]:
    """Each partition's next offset, counting open transactions."""
    places = [TopicPartition(topic, number) for number in range(cluster.partitions(topic))]
    with cluster.admin() as admin:
        found = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST))
    return {place.partition: answer.offset for place, answer in found.items()}


class End:
    """The same for one partition, on a connection that is kept. May be shared between threads."""

    def __init__(self, cluster: Cluster, topic: str, number: int) -> None:
        self._cluster, self._place = cluster, TopicPartition(topic, number)
        self._lock = threading.Lock()
        self._consumer: Any = None

    def now(self, seconds: float) -> int:
        if not self._lock.acquire(timeout=seconds):
            raise KafkaTimeoutError("an earlier request is still unanswered")
        try:
            self._consumer = self._consumer or self._cluster.kafka_client(
                KafkaConsumer, metrics_enabled=False, allow_auto_create_topics=False
            )
            return int(self._consumer.end_offsets([self._place], seconds * 1000)[self._place])
        except KafkaError:
            self.close()  # it may go on asking a broker that is gone
            raise
        finally:
            self._lock.release()

    def close(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer:
            consumer.close(autocommit=False, timeout_ms=1_000)


def committed(cluster: Cluster, stage: str) -> dict[int, int]:
    """The stage's next offset in each partition where it has recorded one."""
    group = cluster.group(stage)
    with cluster.admin() as admin:
        found = admin.list_group_offsets(group)[group]
    return {place.partition: max(0, answer.offset) for place, answer in found.items()}


def lag(cluster: Cluster, stage: str, topic: str) -> int:
    done = committed(cluster, stage)
    return sum(max(0, end - done.get(number, 0)) for number, end in ends(cluster, topic).items())


def workers(cluster: Cluster, stage: str) -> int:
    """How many share the stage's partitions; 0 while they are being dealt out again."""
    group = cluster.group(stage)
    with cluster.admin() as admin:
        found = admin.describe_groups([group])[group]
    return len(found["members"]) if found["group_state"] == "Stable" else 0

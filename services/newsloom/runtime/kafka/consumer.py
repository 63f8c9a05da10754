"""Reading a topic from known offsets, outside any consumer group."""

import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError

from newsloom.domain.errors import UserError
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka import offsets

STALL_SECONDS = 30


class RecordsLost(UserError):
    """Kafka no longer has records that were read from it. Only an operator can mend that."""


class Message(NamedTuple):
    partition: int
    offset: int
    key: bytes
    value: bytes | None
    headers: tuple[tuple[str, bytes], ...] = ()
    epoch: int = 0  # of the partition's leader, which rises whenever its broker restarts


class Reader:
    """Sees committed records only. `positions` names the partitions; by default, all from 0."""

    def __init__(
        self, cluster: Cluster, topic: str, positions: Mapping[int, int] | None = None
    ) -> None:
        if positions is None:
            positions = dict.fromkeys(range(cluster.partitions(topic)), 0)
        self._cluster, self._topic = cluster, topic
        self._places = {number: TopicPartition(topic, number) for number in positions}
        self._consumer = cluster.kafka_client(
            KafkaConsumer,
            isolation_level="read_committed",
            metrics_enabled=False,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            max_poll_records=4_000,
            max_partition_fetch_bytes=6 << 20,
            fetch_max_bytes=16 << 20,
        )
        self._consumer.assign(list(self._places.values()))
        for number, offset in positions.items():
            self._consumer.seek(self._places[number], offset)
        self.positions = dict(positions)  # the next offset to read in each partition

    def ends(self) -> dict[int, int]:
        """Past any open transaction, since committed records may lie behind it."""
        ends = offsets.ends(self._cluster, self._topic)
        return {number: ends[number] for number in self._places}

    def committed_ends(self, seconds: float) -> dict[int, int]:
        """Quicker than `ends`, but it stops at any open transaction."""
        ends = self._consumer.end_offsets(list(self._places.values()), round(seconds * 1000))
        return {place.partition: offset for place, offset in ends.items()}

    def lag(self) -> int:
        """Offsets left to read, as of the broker's last answer."""
        return sum(
            max(0, (self._consumer.highwater(place) or 0) - self.positions[number])
            for number, place in self._places.items()
        )

    def poll(self, seconds: float) -> list[Message]:
        fetched = self._consumer.poll(timeout_ms=round(seconds * 1000))
        messages = [
            Message(m.partition, m.offset, m.key or b"", m.value, tuple(m.headers), m.leader_epoch)
            for records in fetched.values()
            for m in records
        ]
        # Transaction markers and compaction leave offsets that no record has.
        for number, place in self._places.items():
            if (position := self._consumer.position(place, timeout_ms=0)) is not None:
                self.positions[number] = position
            elif place in fetched:
                self.positions[number] = fetched[place][-1].offset + 1
        return messages

    def drain(self, ends: Mapping[int, int] | None = None) -> Iterator[Message]:
        """Everything before `ends`, by default the end as of now, and perhaps a little more."""
        for messages in self.batches(ends or self.ends()):
            yield from messages

    def batches(self, ends: Mapping[int, int]) -> Iterator[list[Message]]:
        moved = time.monotonic()
        while any(self.positions[number] < end for number, end in ends.items()):
            before = dict(self.positions)
            yield self.poll(0.1)
            if self.positions != before:
                moved = time.monotonic()
            elif time.monotonic() - moved > STALL_SECONDS:
                raise KafkaTimeoutError(
                    f"no record came from {self._topic} in {STALL_SECONDS} s; "
                    "if the broker is up, look for a hanging transaction"
                )

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=1_000)

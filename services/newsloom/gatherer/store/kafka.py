"""The admission store in the compacted ledger topic, and the cursors in Redis."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import lru_cache
from typing import cast

from newsloom.domain.errors import UserError
from newsloom.gatherer.store.protocol import HOLD, OUTBOX, Edits, Entries
from newsloom.runtime.cluster import Cluster, transient_as_unavailable
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.producer import FencingProducer, Record

FORMAT = 1
_FORMAT_KEY = b"\0format"


def check_format(found: bytes | None, store: str) -> None:
    if found and int(found) > FORMAT:
        raise UserError(
            f"{store} has format {int(found)}, and this Newsloom reads up to {FORMAT}; upgrade it"
        )


class Shard:
    """One partition of the topic. Opening it fences its last writer, whoever has the lease."""

    def __init__(self, cluster: Cluster, number: int, leased: Callable[[], bool]) -> None:
        self._topic, self._number, self._leased = cluster.topics.ledger, number, leased
        self._lock = threading.Lock()
        self._sound = True
        self._feeds: dict[str, Entries] = defaultdict(dict)
        self._producer = FencingProducer(cluster, f"gatherer.{number}")
        try:
            self._read(cluster)
        except BaseException:
            self.close()
            raise

    @property
    def usable(self) -> bool:
        return self._sound and self._leased()

    def unfinished(self) -> set[str]:
        with self._lock:
            return {
                feed
                for feed, entries in self._feeds.items()
                if OUTBOX in entries or any(name.startswith(HOLD) for name in entries)
            }

    def feeds(self) -> list[str]:
        with self._lock:
            return [feed for feed, entries in self._feeds.items() if entries]

    def identities(self, feed: str, keys: Collection[str]) -> Entries:
        with self._lock:
            entries = self._feeds.get(feed, {})
            return {key: entries[key] for key in keys if key in entries}

    def load(self, feed: str) -> Entries:
        with self._lock:
            self._check()
            return dict(self._feeds.get(feed, {}))

    def commit(self, feed: str, edits: Edits) -> None:
        records = [
            Record(self._topic, f"{feed}\0{name}".encode(), value, self._number)
            for name, value in edits.items()
        ]
        with self._lock, transient_as_unavailable():
            self._check()
            try:
                self._producer.send(records)
            except BaseException:
                # Only reading the partition again can tell whether that was written.
                self._sound = False
                raise
            for name, value in edits.items():
                self._apply(feed, name, value)

    def close(self) -> None:
        self._sound = False
        self._producer.close()

    def _check(self) -> None:
        if not self._sound:
            raise Unavailable("the feed is passing to another gatherer; try again")

    def _read(self, cluster: Cluster) -> None:
        stamped = False
        with closing(Reader(cluster, self._topic, {self._number: 0})) as reader:
            for message in reader.drain():
                if message.key == _FORMAT_KEY:
                    check_format(message.value, self._topic)
                    stamped = True
                else:
                    feed, _, name = message.key.decode().rpartition("\0")
                    self._apply(feed, name, message.value)
        if not stamped:
            self._producer.send([Record(self._topic, _FORMAT_KEY, b"%d" % FORMAT, self._number)])

    def _apply(self, feed: str, name: str, value: bytes | None) -> None:
        if value is None:
            self._feeds[feed].pop(name, None)
        else:
            self._feeds[feed][name] = value


class KafkaStore:
    """The shards that this gatherer has open. A feed belongs to one by the hash of its name."""

    batch_scale = 1  # an outbox is one record

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.shards: dict[int, Shard] = {}
        topic = cluster.topics.ledger
        self.shard_of = lru_cache(20_000)(lambda feed: cluster.partition_of(topic, feed.encode()))

    def owns(self, feed: str) -> bool:
        shard = self.shards.get(self.shard_of(feed))
        return shard is not None and shard.usable

    def unfinished(self) -> set[str]:
        return {feed for shard in list(self.shards.values()) for feed in shard.unfinished()}

    def feeds(self) -> list[str]:
        return [feed for shard in list(self.shards.values()) for feed in shard.feeds()]

    def every_feed(self) -> list[str]:
        with transient_as_unavailable():
            partitions = range(self._cluster.partitions(self._cluster.topics.ledger))
        return sorted({feed for feed, _, _ in self._edits(partitions) if feed})

    def identities(self, feed: str, keys: Collection[str]) -> Entries:
        shard = self.shards.get(self.shard_of(feed))
        return shard.identities(feed, keys) if shard else {}

    def load(self, feed: str) -> Entries:
        return self._shard(feed).load(feed)

    def history(self, feeds: Collection[str]) -> Iterator[tuple[str, str, bytes | None]]:
        return (edit for edit in self._edits(set(map(self.shard_of, feeds))) if edit[0] in feeds)

    def commit(self, feed: str, edits: Edits, erase: bool = False) -> None:
        """Compaction does the erasing, within `kafka.retention_hours`."""
        self._shard(feed).commit(feed, edits)

    def close(self) -> None:
        for shard in self.shards.values():
            shard.close()

    def _edits(self, partitions: Collection[int]) -> Iterator[tuple[str, str, bytes | None]]:
        if not partitions:
            return
        topic, starts = self._cluster.topics.ledger, dict.fromkeys(partitions, 0)
        with transient_as_unavailable(), closing(Reader(self._cluster, topic, starts)) as reader:
            for message in reader.drain():
                feed, _, name = message.key.decode().rpartition("\0")
                yield feed, name, message.value

    def _shard(self, feed: str) -> Shard:
        if shard := self.shards.get(self.shard_of(feed)):
            return shard
        raise Unavailable("the feed is passing to another gatherer; try again")


class RedisCursors:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._redis = cluster, cluster.redis()

    def check(self) -> None:
        key = self._cluster.key("gatherer", "format")
        with transient_as_unavailable():
            self._redis.set(key, FORMAT, nx=True)
            check_format(cast(bytes, self._redis.get(key)), f"Redis's {key}")

    def read(self, table: str) -> Entries:
        with transient_as_unavailable():
            fields = self._redis.hgetall(self._cluster.key("gatherer", table))
        return {name.decode(): value for name, value in cast(dict[bytes, bytes], fields).items()}

    def write(self, table: str, edits: Edits) -> None:
        key = self._cluster.key("gatherer", table)
        with transient_as_unavailable(), self._redis.pipeline() as pipeline:
            for name, value in edits.items():
                if value is None:
                    pipeline.hdel(key, name)
                else:
                    pipeline.hset(key, name, value)
            pipeline.execute()

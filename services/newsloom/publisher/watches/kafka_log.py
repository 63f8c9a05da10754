"""The watch log in a cluster: one partition of a compacted topic, which every publisher folds."""

import re
import threading
from contextlib import suppress
from pathlib import Path

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.domain.errors import UserError
from newsloom.publisher.watches.store import WatchStore
from newsloom.runtime.cluster import TRANSIENT, Cluster
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.consumer import Message, Reader
from newsloom.runtime.kafka.producer import Producer, Record

TIMEOUT_SECONDS = 10


class KafkaWatchLog:
    def __init__(self, cluster: Cluster, path: Path) -> None:
        self.store = WatchStore(path)
        self._cluster, self._topic = cluster, cluster.topics.watches
        self._producer = Producer(cluster, TIMEOUT_SECONDS)
        self._reader: Reader | None = None
        self._reading = threading.Lock()

    def sync(self) -> None:
        with self._reading:
            try:
                self._read_to_the_end()
            except BaseException as error:
                self._drop_reader()  # it may be ahead of the store
                if isinstance(error, TRANSIENT):
                    raise Unavailable(f"cannot read the watches from Kafka ({error})") from None
                raise

    def append(self, *entries: WatchLogEntry) -> None:
        records = [Record(self._topic, key_of(e).encode(), _value_of(e), 0) for e in entries]
        try:
            self._producer.send(records)
        except TRANSIENT as error:
            raise Unavailable(f"cannot write the watches to Kafka ({error})") from None
        self.sync()

    def close(self) -> None:
        self._producer.close()
        with self._reading:
            self._drop_reader()
        self.store.close()

    def _read_to_the_end(self) -> None:
        reader = self._reader or Reader(self._cluster, self._topic, {0: self.store.offset})
        self._reader = reader
        ends = reader.committed_ends(TIMEOUT_SECONDS)
        if ends[0] < self.store.offset:
            raise UserError(
                "this publisher has read past the end of Kafka's watches, so it was built from "
                "others; delete its data folder, and it will rebuild itself"
            )
        for messages in reader.batches(ends):
            if reader.positions[0] != self.store.offset:
                self.store.apply(map(_entry_of, messages), reader.positions[0])

    def _drop_reader(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            with suppress(*TRANSIENT):
                reader.close()


def key_of(entry: WatchLogEntry) -> str:
    """Compaction keeps a key's last record. Of rival batches the first counts, so all are kept."""
    match entry.WhichOneof("entry"):
        case "saved":
            return f"watch/{entry.saved.id}"
        case "delivered":
            return f"delivered/{entry.delivered.watch}/{entry.delivered.destination}"
        case _:
            return f"alerts/{entry.batch.id or entry.expired_batch}"


def _value_of(entry: WatchLogEntry) -> bytes | None:
    return None if entry.HasField("expired_batch") else entry.SerializeToString()


def _entry_of(message: Message) -> WatchLogEntry:
    if message.value is None and (found := re.fullmatch(rb"alerts/(\d{1,19})", message.key)):
        return WatchLogEntry(expired_batch=int(found[1]))
    return WatchLogEntry.FromString(message.value or b"")

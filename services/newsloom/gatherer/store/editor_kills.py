"""Following the editors' kills, the only ones in a cluster that do not pass through a gatherer."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing

from newsloom.runtime.cluster import TRANSIENT, Cluster, transient_as_unavailable
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka import offsets, tail
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.producer import Producer, Record

log = logging.getLogger(__name__)

# The key of the record which says that the kills from before this topic have been copied to it.
_COPIED = b"\0copied"
PATIENCE_SECONDS = 3


class EditorKills:
    """`follow` and `migrate` each run on a thread of their own, until `stop` is set."""

    def __init__(
        self, cluster: Cluster, kill: Callable[[str, Collection[str]], None], stop: threading.Event
    ) -> None:
        self._cluster, self._kill, self._stop = cluster, kill, stop
        # Set once the kills that were there at the start have been heard.
        self.caught_up = threading.Event()
        self._copied = False
        self._end = offsets.End(cluster, cluster.topics.kills, 0)
        self._heard, self._moved = 0, threading.Condition()

    def await_all(self) -> None:
        """Until every kill so far has been heard. Their words could else come under a new id."""
        with transient_as_unavailable():
            end = self._end.now(PATIENCE_SECONDS)
        with self._moved:
            if not self._moved.wait_for(lambda: self._heard >= end, PATIENCE_SECONDS):
                raise Unavailable("an editor's kill has yet to be read; try again")

    def close(self) -> None:
        self._end.close()

    def follow(self) -> None:
        self._retrying(self._follow)

    def migrate(self, producer: Producer) -> None:
        """The first release wrote editors' kills to `threads.events` alone."""
        while not self.caught_up.is_set():
            if self._stop.wait(tail.RETRY_SECONDS / 10):
                return
        if not self._copied:
            self._retrying(lambda: self._copy(producer))

    def _follow(self) -> None:
        with closing(Reader(self._cluster, self._cluster.topics.kills, {0: 0})) as reader:
            end = reader.ends()[0]
            while not self._stop.is_set():
                if reader.positions[0] >= end:
                    self.caught_up.set()
                heard = defaultdict(set)
                for message in reader.poll(tail.POLL_SECONDS):
                    if message.key == _COPIED:
                        self._copied = True
                    elif b"/article/" in message.key:
                        entry = tail.entry_of(message.key, None)
                        heard[entry.channel].add(entry.deleted_key)
                for channel, keys in heard.items():
                    self._kill(channel, keys)
                with self._moved:
                    self._heard = max(self._heard, reader.positions[0])
                    self._moved.notify_all()

    def _copy(self, producer: Producer) -> None:
        topics = self._cluster.topics
        for entries, _, caught_up in tail.follow(self._cluster, "", self._stop):
            if kills := tail.kill_records(topics, entries):
                producer.send(kills)
            if caught_up:
                producer.send([Record(topics.kills, _COPIED, b"1", 0)])
                return

    def _retrying(self, job: Callable[[], None]) -> None:
        while not self._stop.is_set():
            try:
                job()
                return
            except TRANSIENT as error:
                log.warning("cannot read the kills; trying again", extra={"cause": repr(error)})
                self._stop.wait(1)

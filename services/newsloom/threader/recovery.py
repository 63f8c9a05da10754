"""Bringing a partition's stored state into line with what was published, which is the truth."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

from google.protobuf.message import DecodeError

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka import offsets
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.tail import entry_of
from newsloom.runtime.state.protocol import Changes, Stored, Tables
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import rebuild

log = logging.getLogger(__name__)

PENDING = "pending"  # entries decided and perhaps not yet published, by their place in the batch
LOG = "log"  # its one field is the offset after the last update published before those
END = b"end"


@dataclass
class PartitionState:
    """A partition's stored tables, decoded."""

    offset: int = 0
    log_end: int = 0
    pending: list[LogEntry] = field(default_factory=list)
    channels: dict[str, Tables] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: Stored) -> Self:
        state = cls(stored.offset, int(stored.tables.get(LOG, {}).get(END, 0)))
        pending = stored.tables.get(PENDING, {})
        state.pending = [LogEntry.FromString(pending[place]) for place in sorted(pending, key=int)]
        for name, fields in stored.tables.items():
            channel, slash, table = name.rpartition("/")
            if slash:
                state.channels.setdefault(channel, {})[table] = fields
        return state


def of_channel(channel: str, changes: Changes | Tables) -> Changes:
    return {f"{channel}/{table}": dict(fields) for table, fields in changes.items()}


def pending_changes(entries: list[LogEntry]) -> Changes:
    return {PENDING: {b"%d" % at: entry.SerializeToString() for at, entry in enumerate(entries)}}


def published_changes(count: int, log_end: int) -> Changes:
    return {PENDING: {b"%d" % at: None for at in range(count)}, LOG: {END: b"%d" % log_end}}


def replacement_changes(stored: Stored, state: PartitionState) -> Changes:
    changes: Changes = {name: dict.fromkeys(fields) for name, fields in stored.tables.items()}
    new = published_changes(0, state.log_end)
    for channel, tables in state.channels.items():
        new |= of_channel(channel, tables)
    for name, fields in new.items():
        changes.setdefault(name, {}).update(fields)
    return changes


class PublishedLog:
    """One partition of `threads.events`, up to now. Earlier writers must be fenced first."""

    def __init__(self, cluster: Cluster, number: int) -> None:
        self._cluster = cluster
        self._number = number
        self.end = offsets.ends(cluster, cluster.topics.events)[number]

    def updates_since(self, start: int, limit: int) -> list[ThreadUpdate]:
        return list(islice(updates(self.entries(start)), limit))

    def has_update_before(self, offset: int) -> bool:
        """Not if the log has lost its end, though aborted records may have filled it out again."""
        return not offset or next(self._update_ends(offset - 1), 0) == offset

    def end_of_updates(self, start: int) -> int:
        return max(self._update_ends(start), default=start)

    def rebuilt(self, profile: Profile) -> PartitionState:
        """Reads the log once for each channel, so that memory does not grow with the log."""
        state = PartitionState()
        names: dict[str, None] = {}
        for offset, entry in self._with_offsets(0):
            if entry.HasField("update"):
                names[entry.update.channel] = None
                state.offset = max(state.offset, entry.update.input_offset + 1)
                state.log_end = offset + 1
        for name in names:
            state.channels[name] = self.tables_of(name, profile)
        log.warning("state rebuilt from the published log", extra={"partition": self._number})
        return state

    def articles(self, channel: str, keys: Sequence[str]) -> dict[str, Article]:
        """The latest version of each."""
        wanted = set(keys)
        own = (entry.article.article for entry in self.entries() if entry.channel == channel)
        return {article.key: article for article in own if article.key in wanted}

    def tables_of(self, channel: str, profile: Profile) -> Tables:
        return rebuild((entry for entry in self.entries() if entry.channel == channel), profile)

    def entries(self, start: int = 0) -> Iterator[LogEntry]:
        return (entry for _, entry in self._with_offsets(start))

    def _update_ends(self, start: int) -> Iterator[int]:
        return (at + 1 for at, entry in self._with_offsets(start) if entry.HasField("update"))

    def _with_offsets(self, start: int) -> Iterator[tuple[int, LogEntry]]:
        if start >= self.end:
            return
        positions = {self._number: start}
        with closing(Reader(self._cluster, self._cluster.topics.events, positions)) as reader:
            for message in reader.drain({self._number: self.end}):
                try:
                    yield message.offset, entry_of(message.key, message.value)
                except (DecodeError, ValueError):
                    continue  # a stray record, which every other reader passes over too


def updates(entries: Iterable[LogEntry]) -> Iterator[ThreadUpdate]:
    return (entry.update for entry in entries if entry.HasField("update"))

"""The records of `threads.events`, and following that topic as each replica does."""

import json
import logging
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

import xxhash
from google.protobuf.message import DecodeError

from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.runtime.cluster import TRANSIENT, Cluster
from newsloom.runtime.kafka.consumer import Message, Reader, RecordsLost
from newsloom.runtime.kafka.producer import Record
from newsloom.runtime.kafka.topics import Topics
from newsloom.runtime.metrics import LAG, SKIPPED

log = logging.getLogger(__name__)

POLL_SECONDS = 0.4
RETRY_SECONDS = 0.5
QUIET_SECONDS = 5
MARKS = "marks"
AHEAD_OF_LOG = (
    "this replica has read updates that Kafka's log no longer holds; "
    "delete its data folder, and it will rebuild itself"
)

# In each partition, the offset and digest of the last update read. Updates are never compacted.
Marks = dict[int, tuple[int, int]]


def key_of(entry: LogEntry) -> bytes:
    match entry.WhichOneof("entry"):
        case "update":
            rest = f"update/{entry.update.sequence}"
        case "article":
            rest = f"article/{entry.article.article.key}"
        case "deleted_key":
            rest = f"article/{entry.deleted_key}"
        case _:
            rest = f"name/{entry.name.number or entry.name.thread}"
    return f"{_quoted(entry.channel)}/{rest}".encode()


@lru_cache(1024)
def _quoted(channel: str) -> str:
    return quote(channel, safe="")


def value_of(entry: LogEntry) -> bytes | None:
    return None if entry.HasField("deleted_key") else entry.SerializeToString()


def records(topics: Topics, entries: Sequence[LogEntry], partition: int = 0) -> list[Record]:
    """What publishes the entries. The last record is always one of `threads.events`."""
    events = [Record(topics.events, key_of(each), value_of(each), partition) for each in entries]
    return kill_records(topics, entries) + events


def kill_records(topics: Topics, entries: Iterable[LogEntry]) -> list[Record]:
    """Editors' kills go to a topic of their own too, so that gatherers need not read the log."""
    return [
        Record(topics.kills, key_of(LogEntry(channel=each.channel, deleted_key=key)), b"1", 0)
        for each in entries
        if each.update.final and each.update.command_id and (key := each.update.key)
    ]


def entry_of(key: bytes, value: bytes | None) -> LogEntry:
    if value is not None:
        return LogEntry.FromString(value)
    channel, _, article = key.decode().split("/", 2)
    return LogEntry(channel=unquote(channel), deleted_key=article)


class TailBatch(NamedTuple):
    entries: list[LogEntry]  # each channel's in order, and ending on an update
    bookmark: str  # where to resume once these are applied
    caught_up: bool  # with the end of the log as it was at the start


def follow(cluster: Cluster, bookmark: str, stop: threading.Event) -> Iterator[TailBatch]:
    """Yields at least twice a second, with or without entries. An empty bookmark is the start."""
    saved = json.loads(bookmark or "{}")
    marks: Marks = {
        int(number): (at, digest) for number, (at, digest) in saved.pop(MARKS, {}).items()
    }
    positions = {int(number): offset for number, offset in saved.items()}
    goal: dict[int, int] | None = None
    caught_up = False
    while not stop.is_set():
        try:
            topic = cluster.topics.events
            positions = dict.fromkeys(range(cluster.partitions(topic)), 0) | positions
            with closing(Reader(cluster, topic, positions)) as reader:
                ends = _checked_ends(cluster, reader, marks)
                goal = goal or ends
                held: dict[int, list[tuple[int, LogEntry]]] = {number: [] for number in positions}
                for messages in _polls(cluster, reader, marks):
                    if stop.is_set():
                        return
                    entries = _whole_steps(messages, held, marks)
                    positions = reader.positions | {n: run[0][0] for n, run in held.items() if run}
                    caught_up = caught_up or all(reader.positions[n] >= goal[n] for n in goal)
                    LAG.labels("events").set(reader.lag())
                    yield TailBatch(entries, _bookmark(positions, marks), caught_up)
        except TRANSIENT as error:
            log.warning("cannot read the updates; trying again", extra={"cause": repr(error)})
            yield TailBatch([], _bookmark(positions, marks), caught_up)
            stop.wait(RETRY_SECONDS)


def _polls(cluster: Cluster, reader: Reader, marks: Marks) -> Iterator[list[Message]]:
    """Ends if the reader has lost its place, as it does when a broker comes back with less."""
    checked: set[tuple[int, int]] = set()
    heard = time.monotonic()
    while True:
        starts = dict(reader.positions)
        messages = reader.poll(POLL_SECONDS)
        places = [*reader.positions.items(), *((each.partition, each.offset) for each in messages)]
        if any(offset < starts[number] for number, offset in places):
            return
        if epochs := {(each.partition, each.epoch) for each in messages} - checked:
            _checked_ends(cluster, reader, marks)
            checked |= epochs
        if messages:
            heard = time.monotonic()
        elif time.monotonic() - heard > QUIET_SECONDS:
            if reader.committed_ends(QUIET_SECONDS) != reader.positions:
                return
            heard = time.monotonic()
        yield messages


def _bookmark(positions: dict[int, int], marks: Marks) -> str:
    return json.dumps({**positions, MARKS: marks})


def _checked_ends(cluster: Cluster, reader: Reader, marks: Marks) -> dict[int, int]:
    """A log that lost its end may have grown again, and would use our numbers for other updates."""
    ends = reader.ends()
    is_ahead = any(reader.positions[number] > end for number, end in ends.items())
    if is_ahead or not _still_holds(cluster, marks):
        raise RecordsLost(AHEAD_OF_LOG)
    return ends


def _still_holds(cluster: Cluster, marks: Marks) -> bool:
    if not marks:
        return True
    starts = {number: offset for number, (offset, _) in marks.items()}
    with closing(Reader(cluster, cluster.topics.events, starts)) as reader:
        messages = reader.drain({number: offset + 1 for number, offset in starts.items()})
        found = {m.partition: _mark(m) for m in messages if m.offset == starts[m.partition]}
    return found == marks


def _mark(message: Message) -> tuple[int, int]:
    return message.offset, xxhash.xxh3_64_intdigest(message.value or b"")


def _whole_steps(
    messages: list[Message], held: dict[int, list[tuple[int, LogEntry]]], marks: Marks
) -> list[LogEntry]:
    """Keeps an article's words in `held` until the update that they belong to has come."""
    entries: list[LogEntry] = []
    for message in messages:
        try:
            entry = entry_of(message.key, message.value)
        except (DecodeError, ValueError):
            # Only threaders should write here. If it was an update, its gap will be noticed.
            place = {"partition": message.partition, "offset": message.offset}
            log.error("skipped a record that is no log entry", extra=place)
            SKIPPED.labels("events").inc()
            continue
        run = held[message.partition]
        run.append((message.offset, entry))
        if entry.HasField("update"):
            entries += [entry for _, entry in run]
            run.clear()
            marks[message.partition] = _mark(message)
    return entries

"""The archive's rows. Fields are in the order of the columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import orjson
import xxhash

from newsloom.contracts.updates_pb2 import Placement, ThreadState

LOWEST_RANK = -1e18  # finite, so that it can stand in a page token


def outlet_of(source: str) -> int:
    return xxhash.xxh32_intdigest(source.casefold().encode()) if source else 0


@dataclass(slots=True)
class Head:
    channel: str
    sequence: int
    clock: int
    forgotten: int  # changes up to this one are no longer kept
    reworded: int  # the last update that replaced or removed text
    articles: int
    threads: int


@dataclass(slots=True)
class ArticleRow:
    id: int
    key: str
    thread: int = 0
    event: int = 0
    copy_of: str = ""
    published: int = 0
    routine: bool = False
    pinned: bool = False
    superseded_by: str = ""
    outlet: int = 0  # a hash of the source's name; 0 for none
    advisory: bool = False
    revised: int = 0

    @property
    def order(self) -> tuple[int, int]:
        """By publication, and equal times by arrival."""
        return self.published, self.id

    def placement(self) -> Placement:
        return Placement(
            key=self.key,
            thread=self.thread,
            event=self.event,
            copy_of=self.copy_of,
            published_ms=self.published,
            routine=bool(self.routine),
            pinned=bool(self.pinned),
        )


@dataclass(slots=True)
class ThreadRow:
    id: int
    name: str = ""
    articles: int = 0
    reports: int = 0
    routine: int = 0
    latest: int = 0
    rank: float = LOWEST_RANK
    muted: bool = False
    changed: int = 0
    state: bytes = b""  # the threader's last ThreadState
    backfilled: int = 0  # when its latest back-filled article was received

    @property
    def is_routine(self) -> bool:
        return self.routine * 2 > self.articles

    @property
    def is_pinned(self) -> bool:
        return ThreadState.FromString(self.state).pinned

    def thread_state(self) -> ThreadState:
        """With our own count, since the threader cannot see a kill beyond its window."""
        state = ThreadState.FromString(self.state)
        state.id, state.reports = self.id, self.reports
        state.latest_ms = state.latest_ms or self.latest
        return state


class EditRow(NamedTuple):
    """An edit in the history. It holds no words; titles are named by their numbers."""

    sequence: int
    id: str
    action: int
    editor: str
    made: int
    thread: int
    from_thread: int
    undoes: int
    undone_by: int
    merged: bool  # `from_thread` was merged away
    key: str  # the article that was killed, or that stands for those that moved
    articles: int
    muted: bool | None  # None if it left that alone, and so for `title`
    title: int | None
    former_title: int


class Amendment(NamedTuple):
    """What became of an article after it arrived: a move, a revision or a withdrawal."""

    sequence: int
    key: str
    origin: int  # its thread before
    thread: int  # and after: the same if it was revised, and 0 if it was withdrawn


class Change(NamedTuple):
    """An update, with all that it touched here: the archive knows more than the threader."""

    sequence: int
    kind: int
    clock: int
    key: str
    keys: list[str]
    threads: list[int]
    started: list[int]
    merged: list[tuple[int, int]]
    split: list[tuple[int, int]]
    command_id: str
    rejection: str
    reworded: bool  # it replaced or removed text
    revived: Sequence[int] = ()
    digest: int = 0  # of the history up to here

    def packed(self) -> bytes:
        return orjson.dumps(self[1:])

    @classmethod
    def unpacked(cls, sequence: int, packed: bytes) -> Self:
        return cls(sequence, *orjson.loads(packed))

"""All the watches, indexed by their queries' stems and by the threads that they follow."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.lineage import descendants
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.publisher.matching.parser import parse_query
from newsloom.publisher.matching.query import Query
from newsloom.publisher.matching.query_index import QueryIndex
from newsloom.publisher.search.results import EVERY_CHANNEL
from newsloom.publisher.watches.store import Saved


class Watcher:
    """A watch, in the form that is quick to test."""

    __slots__ = ("channels", "id", "notify", "query", "saved", "since", "thread")

    def __init__(self, saved: Saved) -> None:
        watch = saved.watch
        self.saved, self.id, self.since = saved, saved.id, dict(saved.since)
        self.notify, self.thread, self.channels = watch.notify, watch.thread, tuple(watch.channels)
        self.query: Query | None = parse_query(watch.query) if watch.query else None


@dataclass
class Followers:
    """Who follows which threads of one channel."""

    # Each thread's watches, with the update from which each follows it.
    of_thread: defaultdict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    families: dict[int, Iterable[int]] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)
    as_of: int = 0

    def drop(self, watch: int) -> None:
        self.stale.discard(watch)
        for thread in self.families.pop(watch, ()):
            del self.of_thread[thread][watch]
            if not self.of_thread[thread]:
                del self.of_thread[thread]


class Watchlist:
    def __init__(self) -> None:
        self.watchers: dict[int, Watcher] = {}
        self.queries = QueryIndex()  # of the watches that follow no thread
        self._followers: defaultdict[str, Followers] = defaultdict(Followers)
        self._starts: dict[str, int | None] = {}
        self._covering: dict[str, dict[int, int]] = {}

    def update(self, watches: Mapping[int, Saved]) -> None:
        self._starts.clear()
        self._covering.clear()
        for old in [
            each for each in self.watchers.values() if each.saved is not watches.get(each.id)
        ]:
            del self.watchers[old.id]
            if old.thread:
                self._followers[old.channels[0]].drop(old.id)
            elif old.query:
                self.queries.remove(old.id)
        for number in watches.keys() - self.watchers.keys():
            new = self.watchers[number] = Watcher(watches[number])
            if new.thread:
                self._followers[new.channels[0]].stale.add(number)
            elif new.query:
                self.queries.add(number, new.query)

    def start(self, channel: str) -> int | None:
        """No update up to this one can raise an alert. None if there are no watches."""
        if channel not in self._starts:
            made = (each.saved.made.get(channel, 0) for each in self.watchers.values())
            self._starts[channel] = min(made, default=None)
        return self._starts[channel]

    def covering(self, channel: str) -> Mapping[int, int]:
        """The channel's watches, each with the update after which it takes articles."""
        if channel not in self._covering:
            self._covering[channel] = {
                number: watcher.since.get(channel, 0)
                for number, watcher in self.watchers.items()
                if channel in watcher.channels or EVERY_CHANNEL in watcher.channels
            }
        return self._covering[channel]

    def followers(self, snapshot: Snapshot) -> Mapping[int, Mapping[int, int]]:
        """As `Followers.of_thread`, after all the snapshot's merges and splits."""
        channel = snapshot.head.channel
        followers = self._followers[channel]
        if followers.of_thread:
            source = f"lineage WHERE origin {AMONG} AND sequence > ?"
            threads = listed(followers.of_thread)
            for (thread,) in snapshot.table("origin", source, threads, followers.as_of):
                followers.stale.update(followers.of_thread[thread])
        for watcher in [self.watchers[number] for number in followers.stale]:
            followers.drop(watcher.id)
            since = watcher.saved.followed_after
            family = descendants(snapshot.run, watcher.thread, start=since + 1)
            followers.families[watcher.id] = family
            for thread, sequence in family.items():
                followers.of_thread[thread][watcher.id] = sequence
        followers.as_of = snapshot.head.sequence
        return followers.of_thread

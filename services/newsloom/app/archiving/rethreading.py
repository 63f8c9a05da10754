"""Threading one channel's archive again, as updates that go on from its last.

The numbers go on too, so no new thread has an old one's id, and whatever follows the log needs
no other way to hear of it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from typing import TypeVar

from newsloom.app.embedded.followers import Follower, Followers
from newsloom.app.report import Report
from newsloom.contracts.publisher_pb2 import SendCommandRequest
from newsloom.contracts.updates_pb2 import (
    EditorCommand,
    Merge,
    ThreaderInput,
    ThreadTitle,
    ThreadUpdate,
)
from newsloom.domain.batch import Analyze
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.archive.titles import shown_title
from newsloom.publisher.edits.commands import MAX_SPLIT, command_for
from newsloom.threader.channel import Step
from newsloom.threader.inputs import inputs_of
from newsloom.threader.rethreaded_channel import NO_OFFSET, RethreadedChannel

ARTICLES_AT_ONCE = 500
THREADS_AT_ONCE = 5_000

T = TypeVar("T")


class Rethreading:
    """`new` begins as a copy of the old archive, and `channel` from the `emptied` old state.

    Each step is given to `keep`, and applied to `new` and `others` while the next is decided.
    """

    def __init__(
        self,
        old: Snapshot,
        new: Archive,
        channel: RethreadedChannel,
        keep: Callable[[Step], None],
        **others: Follower,
    ) -> None:
        self._old, self._new, self._channel, self._keep = old, new, channel, keep
        self._followers = Followers({"archive": new, **others})

    def run(self, analyze: Analyze, report: Report) -> None:
        with closing(self._followers):
            self._rethread(analyze, report)
            self._followers.wait()

    def _rethread(self, analyze: Analyze, report: Report) -> None:
        self._take(self._channel.start())
        self._add_articles(analyze, report)
        edited = self._restore_edited_threads()
        successors = self._successors()
        for some in _runs(sorted(successors.items()), THREADS_AT_ONCE):
            merges = [Merge(absorbed=old, survivor=new) for old, new in some]
            self._take(self._channel.restate(ThreadUpdate(successors=merges)))
        self._restate_edited_threads({successors[old]: old for old in edited if old in successors})

    def _add_articles(self, analyze: Analyze, report: Report) -> None:
        """By publication, so that one which came late is among its contemporaries."""
        old, done = self._old, 0
        ids = [article for (article,) in old.run("SELECT id FROM articles ORDER BY published, id")]
        for some in _runs(ids, ARTICLES_AT_ONCE):
            records, articles = old.records(some), []
            for row in old.articles(records):
                article = records[row.id].article
                article.published_ms, article.replaces = row.published, False
                articles.append(article)
            self._process(inputs_of(analyze(articles)))
            done += len(some)
            report.progress(f"{self._channel.name}: threaded {done:,} of {len(ids):,}")

    def _restore_edited_threads(self) -> list[int]:
        """Gives each thread that an editor has shaped the articles that it had. Lists them."""
        edited = _pinned(self._old)
        for thread in edited:
            keys = [row.key for row in self._old.articles_where("thread = ?", thread)]
            for some in _runs(keys, MAX_SPLIT):
                self._split_off(some)
            parts = list(self._by_thread(keys))
            for part in parts[1:]:
                merge = EditorCommand.MergeThreads(absorbed=part, survivor=parts[0])
                self._edit(SendCommandRequest(merge=merge))
        return edited

    def _split_off(self, keys: Sequence[str]) -> None:
        """The threader rejects a split that would leave nothing, and then none is needed."""
        for thread, leaving in self._by_thread(keys).items():
            split = EditorCommand.SplitThread(thread=thread, keys=leaving)
            self._edit(SendCommandRequest(split=split))

    def _successors(self) -> dict[int, int]:
        """For each old thread, the new one that has most of its articles, or else its first."""
        sql = "SELECT key, thread FROM articles ORDER BY published, id"
        with self._read_new() as new:
            now: dict[str, int] = dict(new.run(sql))
        shares: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for key, thread in self._old.run(sql):
            if key in now:
                shares[thread][now[key]] += 1
        return {thread: counts.most_common(1)[0][0] for thread, counts in shares.items()}

    def _restate_edited_threads(self, predecessors: dict[int, int]) -> None:
        """Pins, mutes and titles. Our own splits pinned what they left too, which is undone."""
        with self._read_new() as new:
            rows = new.threads([*_pinned(new), *predecessors])
        for some in _runs(sorted(rows), THREADS_AT_ONCE):
            update = ThreadUpdate()
            for thread in some:
                state = rows[thread].thread_state()
                state.pinned = thread in predecessors
                if state.pinned:
                    before = self._old.thread(predecessors[thread])
                    state.muted = bool(before.muted)
                    number = shown_title(self._old.db, before.id)
                    update.titles.append(ThreadTitle(thread=thread, number=number))
                update.threads.append(state)
            self._take(self._channel.restate(update))

    def _by_thread(self, keys: Sequence[str]) -> dict[int, list[str]]:
        parts = defaultdict(list)
        with self._read_new() as new:
            for row in new.articles_keyed(keys):
                parts[row.thread].append(row.key)
        return parts

    def _edit(self, request: SendCommandRequest) -> None:
        request.id = f"rethread-{self._channel.sequence + 1}"
        with self._read_new() as new:
            command = command_for(new, request)
        self._process([ThreaderInput(command=command)])

    def _process(self, inputs: Sequence[ThreaderInput]) -> None:
        self._take(self._channel.process(inputs, [NO_OFFSET] * len(inputs)))

    def _take(self, step: Step) -> None:
        self._followers.wait(most=1)
        self._followers.start(step.entries)
        self._keep(step)

    def _read_new(self) -> AbstractContextManager[Snapshot]:
        self._followers.wait()
        return self._new.read(self._channel.name)


def summary(old: Archive, new: Archive, channel: str) -> str:
    before, after = old.head(channel), new.head(channel)
    return (
        f"{channel}: {after.articles:,} articles are in {after.threads:,} threads, "
        f"and were in {before.threads:,}"
    )


def _pinned(snapshot: Snapshot) -> list[int]:
    ids = [thread for (thread,) in snapshot.run("SELECT id FROM threads ORDER BY id")]
    rows = (row for some in _runs(ids, THREADS_AT_ONCE) for row in snapshot.threads(some).values())
    return [row.id for row in rows if row.is_pinned]


def _runs(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))

"""What the records of `threads.events` say, read with none of the services' code."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from scripts.chaos.witness import Seen

ADDED, REVISED = ThreadUpdate.KIND_ARTICLE_ADDED, ThreadUpdate.KIND_ARTICLE_REVISED
WITHDRAWN = ThreadUpdate.KIND_ARTICLE_WITHDRAWN


class Version(NamedTuple):
    update: ThreadUpdate
    article: Article
    time_ms: int


class Published:
    def __init__(self, records: Iterable[Seen]) -> None:
        self.numbered: dict[str, dict[int, ThreadUpdate]] = defaultdict(dict)
        self.last: dict[str, int] = {}  # each channel's highest number
        self.updates: list[ThreadUpdate] = []
        self.versions: dict[str, list[Version]] = defaultdict(list)  # by the source's id
        self.written: list[Article] = []  # every record of words
        self.withdrawn: dict[str, ThreadUpdate] = {}  # the first withdrawal of each key
        self.titles: dict[tuple[str, int], str] = {}  # by channel and number
        self.thread_of: dict[str, int] = {}
        self.clashes = 0
        self.faults: Counter[str] = Counter()
        self._members: dict[tuple[str, int], set[str]] = defaultdict(set)
        self._unclaimed: dict[str, Article] = {}  # words whose update has yet to come
        latest: dict[bytes, Article] = {}
        for key, value, time_ms in records:
            if value is None:
                latest.pop(key, None)
                continue
            entry = LogEntry.FromString(value)
            self.faults["records under the wrong key"] += key != _key_of(entry)
            if entry.HasField("article"):
                article = latest[key] = entry.article.article
                self._unclaimed[article.key] = article
                self.written.append(article)
                self.faults["words written after their kill"] += article.key in self.withdrawn
            elif entry.HasField("name"):
                self.titles[entry.channel, entry.name.number] = entry.name.title
            elif entry.HasField("update"):
                self._take(entry.channel, entry.update, time_ms)
        self.words = {article.key: article for article in latest.values()}  # once compacted

    def _take(self, channel: str, update: ThreadUpdate, time_ms: int) -> None:
        known, last = self.numbered[channel], self.last.get(channel, 0)
        if known.get(update.sequence) == update:
            return  # delivery is at least once
        self.clashes += update.sequence in known
        self.faults["updates out of order"] += update.sequence < max(last, 1)
        self.faults["updates in the wrong channel"] += update.channel != channel
        known[update.sequence], self.last[channel] = update, max(last, update.sequence)
        self.updates.append(update)
        if update.kind == WITHDRAWN:
            self.withdrawn.setdefault(update.key, update)
        elif update.kind in (ADDED, REVISED):
            if (article := self._unclaimed.pop(update.key, None)) is None:
                self.faults["updates with no words before them"] += 1
            else:
                self.versions[article.id].append(Version(update, article, time_ms))
        self._place(channel, update)

    def _place(self, channel: str, update: ThreadUpdate) -> None:
        def move(key: str, thread: int) -> None:
            self._members[channel, self.thread_of.get(key, 0)].discard(key)
            self._members[channel, thread].add(key)
            self.thread_of[key] = thread

        for split in update.threads_split:
            leaving = {each.key for each in update.placed if each.thread == split.started}
            origin = self._members[channel, split.origin] | {update.key}
            is_new = not self._members[channel, split.started]
            self.faults["splits that part no thread"] += not (is_new and set() < leaving <= origin)
        for merge in update.threads_merged:
            for key in list(self._members[channel, merge.absorbed]):
                move(key, merge.survivor)
        for each in update.placed:
            move(each.key, each.thread)


def _key_of(entry: LogEntry) -> bytes:
    """Compaction goes by it, so a wrong one would lose a record or keep killed words."""
    rest = {
        "update": f"update/{entry.update.sequence}",
        "article": f"article/{entry.article.article.key}",
        "name": f"name/{entry.name.number}",
    }.get(entry.WhichOneof("entry") or "")
    return f"{quote(entry.channel, safe='')}/{rest}".encode()

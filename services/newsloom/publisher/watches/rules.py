"""Which alerts a run of updates raises."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from newsloom.contracts.articles_pb2 import PRECISION_DAY
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.contracts.watches_pb2 import Alert
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.apply import ADDED, REVISED, WITHDRAWN
from newsloom.publisher.archive.fulltext import expression
from newsloom.publisher.archive.rows import ArticleRow, Change
from newsloom.publisher.matching.article_words import ArticleWords
from newsloom.publisher.matching.query import holds
from newsloom.publisher.queries.developments import is_development
from newsloom.publisher.watches.definition import DEVELOPMENT, NEW_THREAD
from newsloom.publisher.watches.store import WatchStore
from newsloom.publisher.watches.watchlist import Watcher, Watchlist

BACKFILL_MS = DAY_MS  # behind the stream's clock

_EARLIER_MATCH = """SELECT 1 FROM search(?) CROSS JOIN articles
WHERE search.rowid BETWEEN ? AND ? AND id = search.rowid AND thread = ? AND id != ?
    AND copy_of = '' ORDER BY search.rowid DESC LIMIT 1"""
_FIRST_OTHER = "SELECT min(+id) FROM articles WHERE thread = ? AND id != ?"


def is_news(row: ArticleRow, record: ArticleRecord, clock: int) -> bool:
    """Neither routine, nor a copy, nor back-filled."""
    # A date alone may stand for the last minute of that day.
    latest = row.published + DAY_MS * (record.article.precision == PRECISION_DAY)
    return not row.routine and not row.copy_of and clock - latest <= BACKFILL_MS


class Rules:
    """Judges each article by its present words, so one that is already killed raises nothing."""

    def __init__(
        self, snapshot: Snapshot, changes: Sequence[Change], watchlist: Watchlist, store: WatchStore
    ) -> None:
        self._snapshot, self._watchlist = snapshot, watchlist
        self._channel = snapshot.head.channel
        self._followers = watchlist.followers(snapshot)
        keys = {change.key for change in changes}
        self._rows = {row.key: row for row in snapshot.articles_keyed(keys)}
        self._records = snapshot.records(row.id for row in self._rows.values())
        self._corrected = self._corrected_by(changes)
        self._alerted = store.alerted(self._channel, keys.union(*self._corrected.values()))

    def raised_by(self, change: Change) -> list[tuple[int, Alert.Kind.ValueType, int]]:
        """Each alert's watch, kind and thread. Give it the changes in order."""
        row, thread = self._rows.get(change.key), min(change.threads, default=0)
        alerted, watchers = self._alerted[change.key], self._watchlist.watchers
        if change.kind == WITHDRAWN:
            told = (watch for watch, kind in alerted.items() if kind != Alert.KIND_WITHDRAWAL)
            kinds = dict.fromkeys(told, Alert.KIND_WITHDRAWAL)
        elif change.kind in (ADDED, REVISED) and row and row.id <= change.sequence:
            thread = row.thread
            kinds = dict.fromkeys(self._matching(change, row), Alert.KIND_MATCH)
            for key in (row.key, *self._corrected.get(row.key, ())):
                kinds.update(dict.fromkeys(self._alerted[key], Alert.KIND_CORRECTION))
        else:
            return []
        alerted.update(kinds)
        return [(watch, kinds[watch], thread) for watch in sorted(kinds) if watch in watchers]

    def _corrected_by(self, changes: Sequence[Change]) -> dict[str, list[str]]:
        """Some wires send a correction as a new article, which supersedes the old."""
        corrections = {
            row.key
            for row in self._rows.values()
            if row.id in self._records and "CORRECT" in self._records[row.id].article.prefix
        }
        touched = {key for change in changes if change.key in corrections for key in change.keys}
        corrected = defaultdict(list)
        for row in self._snapshot.articles_keyed(touched):
            if row.superseded_by in corrections:
                corrected[row.superseded_by].append(row.key)
        return corrected

    def _matching(self, change: Change, row: ArticleRow) -> Iterator[int]:
        record = self._records.get(row.id)
        if record is None or not is_news(row, record, change.clock):
            return
        words, watchlist = ArticleWords(record), self._watchlist
        candidates = watchlist.queries.candidates(words.stems).union(self._following(change, row))
        develops: bool | None = None
        first_other: int | None = None
        for number in candidates.difference(self._alerted[row.key]):
            watcher = watchlist.watchers[number]
            if not watcher.covers(self._channel, row.id):
                continue
            if watcher.query and not holds(watcher.query, words):
                continue
            if watcher.notify == DEVELOPMENT:
                if develops is None:
                    develops = row.id == row.thread or is_development(row, record)
                if not develops:
                    continue
            if watcher.notify == NEW_THREAD:
                if first_other is None:
                    first_other = self._snapshot.run(_FIRST_OTHER, row.thread, row.id).get or 0
                if self._matched_before(watcher, change, row, first_other):
                    continue
            yield number

    def _following(self, change: Change, row: ArticleRow) -> Iterator[int]:
        """The watches that follow its thread, and did so when it came."""
        for watch in self._followers.get(row.thread, ()):
            since = (self._followers.get(then, {}).get(watch) for then in change.threads)
            if any(each is not None and each <= change.sequence for each in since):
                yield watch

    def _matched_before(
        self, watcher: Watcher, change: Change, row: ArticleRow, first: int
    ) -> bool:
        """It asks the thread as it now is, and so follows merges and splits."""
        if not (watcher.query and 0 < first < change.sequence):
            return False
        bindings = expression(watcher.query), first, change.sequence - 1, row.thread, row.id
        return bool(self._snapshot.run(_EARLIER_MATCH, *bindings).get)

"""Which alerts a run of updates raises."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from newsloom.contracts.articles_pb2 import PRECISION_DAY
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.contracts.watches_pb2 import Alert
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.apply import ADDED, REVISED, WITHDRAWN
from newsloom.publisher.archive.fulltext import expression
from newsloom.publisher.archive.rows import ArticleRow, Change
from newsloom.publisher.matching.article_words import ArticleWords, words_in
from newsloom.publisher.queries.developments import is_development, is_headline_new
from newsloom.publisher.watches.definition import ARTICLE, DEVELOPMENT, NEW_THREAD
from newsloom.publisher.watches.store import WatchStore
from newsloom.publisher.watches.watchlist import Watcher, Watchlist

BACKFILL_MS = DAY_MS  # behind the stream's clock
REPORTS_READ = 16  # of a thread, before the search index is asked whether any other matches

_EARLIER_MATCH = """SELECT 1 FROM search(?) CROSS JOIN articles
WHERE search.rowid BETWEEN ? AND ? AND id = search.rowid AND thread = ? AND id != ?
    AND copy_of = '' ORDER BY search.rowid DESC LIMIT 1"""
_EARLIER_REPORTS = "articles WHERE thread = ? AND +id < ? AND id != ? AND copy_of = ''"
_FIRST_OF_EVENT = "SELECT min(id) FROM articles WHERE event = ?"


def is_news(row: ArticleRow, record: ArticleRecord, clock: int) -> bool:
    """Neither routine, nor a copy, nor back-filled."""
    # A date alone may stand for the last minute of that day.
    latest = row.published + DAY_MS * (record.article.precision == PRECISION_DAY)
    is_old = record.article.backfill or clock - latest > BACKFILL_MS
    return not (row.routine or row.copy_of or is_old)


class Rules:
    """Judges each article by its present words, so one that is already killed raises nothing."""

    def __init__(
        self, snapshot: Snapshot, changes: Sequence[Change], watchlist: Watchlist, store: WatchStore
    ) -> None:
        self._snapshot, self._watchlist = snapshot, watchlist
        channel = snapshot.head.channel
        self._followers, self._covering = watchlist.followers(snapshot), watchlist.covering(channel)
        keys = {change.key for change in changes}
        self._rows = {row.key: row for row in snapshot.articles_keyed(keys)}
        self._packed = snapshot.packed_records(row.id for row in self._rows.values())
        self._words = _words_in(self._packed)
        ids, found = list(self._words), watchlist.queries.candidates(list(self._words.values()))
        self._candidates = {ids[place]: watches for place, watches in found.items()}
        self._corrected = self._corrected_by(changes)
        self._alerted = store.alerted(channel, keys.union(*self._corrected.values()))

    def may_raise(self, changes: Iterable[Change]) -> list[Change]:
        """Those worth judging, which are usually few."""
        keys = {*self._alerted, *self._corrected} | {
            row.key
            for row in self._rows.values()
            if row.id in self._candidates or row.thread in self._followers
        }
        return [change for change in changes if change.key in keys]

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
            if self._packed.get(row.id, b"").find(b"CORRECT") >= 0  # which spares parsing the rest
            and "CORRECT" in ArticleRecord.FromString(self._packed[row.id]).article.prefix
        }
        touched = {key for change in changes if change.key in corrections for key in change.keys}
        corrected = defaultdict(list)
        for row in self._snapshot.articles_keyed(touched):
            if row.superseded_by in corrections:
                corrected[row.superseded_by].append(row.key)
        return corrected

    def _matching(self, change: Change, row: ArticleRow) -> list[int]:
        if row.id not in self._packed:
            return []
        record = ArticleRecord.FromString(self._packed[row.id])
        if not is_news(row, record, change.clock):
            return []
        candidates = {*self._candidates.get(row.id, ()), *self._following(change, row)}
        words, watchers, covering = self._words[row.id], self._watchlist.watchers, self._covering
        matching = defaultdict(list)
        for number in candidates.difference(self._alerted[row.key]):
            watcher = watchers[number]
            query = watcher.query
            if covering.get(number, row.id) < row.id and (query is None or query.holds(words)):
                matching[watcher.notify].append(watcher)
        due = matching[ARTICLE]
        if matching[DEVELOPMENT] and self._develops(row, record):
            due += matching[DEVELOPMENT]
        if matching[NEW_THREAD]:
            due += self._first_in_thread(matching[NEW_THREAD], change, row)
        return [watcher.id for watcher in due]

    def _develops(self, row: ArticleRow, record: ArticleRecord) -> bool:
        """Nearly every story has some new word, so a development must also lead with its news."""
        if not (row.id == row.thread or is_development(row, record)):
            return False
        opens_event = self._snapshot.run(_FIRST_OF_EVENT, row.event).get == row.id
        return opens_event or is_headline_new(record)

    def _following(self, change: Change, row: ArticleRow) -> Iterator[int]:
        """The watches that follow its thread, and did so when it came."""
        for watch in self._followers.get(row.thread, ()):
            since = (self._followers.get(then, {}).get(watch) for then in change.threads)
            if any(each is not None and each <= change.sequence for each in since):
                yield watch

    def _first_in_thread(
        self, watchers: list[Watcher], change: Change, row: ArticleRow
    ) -> list[Watcher]:
        """Those that no earlier report matches, in the thread as merges and splits have left it."""
        snapshot = self._snapshot
        left = {watcher: watcher.query for watcher in watchers if watcher.query}
        found = snapshot.table("id", _EARLIER_REPORTS, row.thread, change.sequence, row.id)
        earlier = sorted(article for (article,) in found)
        unread, latest = earlier[:-REPORTS_READ], earlier[-REPORTS_READ:]
        if missing := set(latest).difference(self._words):
            self._words |= _words_in(snapshot.packed_records(missing))
        # A replay may have yet to bring a record.
        for words in filter(None, map(self._words.get, reversed(latest))):
            left = {watcher: query for watcher, query in left.items() if not query.holds(words)}
            if not left:
                break
        if not unread:
            return list(left)
        where = unread[0], unread[-1], row.thread, row.id
        return [
            watcher
            for watcher, query in left.items()
            if not snapshot.run(_EARLIER_MATCH, expression(query), *where).get
        ]


def _words_in(records: dict[int, bytes]) -> dict[int, ArticleWords]:
    return dict(zip(records, words_in(list(records.values())), strict=True))

"""Expiring old threads. It runs on the stream's clock, so every replica does the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsloom.domain import expiry
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.graph import GraphEditor
from newsloom.publisher.archive.rows import Change
from newsloom.publisher.archive.texts import Texts
from newsloom.publisher.archive.titles import Titles
from newsloom.publisher.archive.unit_of_work import UnitOfWork

# A round may drop more than was added since the last, so a backlog drains.
UPDATES_BETWEEN_ROUNDS = 64
MOST_IN_A_ROUND = 256
# A purge rewrites the whole index, so this many in a retention period is a fixed cost an article.
PURGES_IN_A_PERIOD = 10


@dataclass(frozen=True)
class Retention:
    days: float  # 0 keeps everything

    def calls_for_purge(self, clock_before: int, clock: int) -> bool:
        span = self.days * DAY_MS / PURGES_IN_A_PERIOD
        return bool(span) and clock_before // span != clock // span

    def expire(self, work: UnitOfWork, graph: GraphEditor, texts: Texts, titles: Titles) -> None:
        """A thread goes whole, once its latest article is too old. Redirects and kills stay."""
        if not self.days or work.head.sequence % UPDATES_BETWEEN_ROUNDS:
            return
        for thread in graph.threads.values():
            work.save_thread(thread)
        work.flush()
        sql = "SELECT published FROM articles ORDER BY published DESC LIMIT ?"
        newest = [published for (published,) in work.run(sql, expiry.WITNESSES)]
        horizon = expiry.horizon(work.head.clock, newest, self.days * DAY_MS)
        age = "max(latest, backfilled)"
        sql = f"SELECT id FROM threads WHERE {age} < ? ORDER BY {age}, id LIMIT ?"
        old = [thread for (thread,) in work.run(sql, horizon, MOST_IN_A_ROUND)]
        rows = work.articles_where("thread IN (SELECT value FROM json_each(?))", listed(old))
        titles.before_expiry(rows)
        for row in rows:
            work.run("DELETE FROM arcs WHERE child = ?", row.id)
            graph.remove(row)
            texts.expire(row.id)
            work.add("expired", (row.key, work.head.sequence))
            work.head.reworded = work.head.sequence
        _forget_changes(work, horizon)


def note_cleared(work: UnitOfWork, graph: GraphEditor, texts: Texts, keys: Sequence[str]) -> None:
    """The log has lost their words, so even an archive with a longer retention cannot keep them."""
    work.flush()
    work.run("DELETE FROM expired WHERE key IN (SELECT value FROM json_each(?))", listed(keys))
    for row in work.articles_where("key IN (SELECT value FROM json_each(?))", listed(keys)):
        graph.withdraw(row, None)
        texts.erase(row.id)
        work.head.reworded = work.head.sequence


def _forget_changes(work: UnitOfWork, horizon: float) -> None:
    sql = "SELECT * FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
    changes = [Change.unpacked(*row) for row in work.run(sql, work.head.forgotten, MOST_IN_A_ROUND)]
    # From the end, so that one made while the clock was wrong holds up no others.
    while changes and changes[-1].clock >= horizon:
        changes.pop()
    for change in changes:
        sequence = change.sequence
        for thread in change.threads:
            work.run("DELETE FROM touches WHERE thread = ? AND sequence = ?", thread, sequence)
        work.head.forgotten = sequence
    for table in ("amendments", "edits", "reversals", "edited_articles"):
        work.run(f"DELETE FROM {table} WHERE sequence <= ?", work.head.forgotten)

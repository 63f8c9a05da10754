"""Changing threads and arcs, and recording which articles and threads each change touches."""

from newsloom.contracts.updates_pb2 import Placement
from newsloom.domain.withdrawal import bridge, successor_of
from newsloom.publisher.archive.lineage import survivor_of
from newsloom.publisher.archive.rows import Amendment, ArticleRow, ThreadRow
from newsloom.publisher.archive.unit_of_work import UnitOfWork


class GraphEditor:
    """For one update."""

    def __init__(self, work: UnitOfWork, sequence: int) -> None:
        self._work = work
        self._sequence = sequence
        self.keys: set[str] = set()
        self.threads: dict[int, ThreadRow] = {}
        self._lost_latest: set[int] = set()
        self.backfilled = 0  # the latest of any thread that gave up articles, for those that took
        self._origins: dict[str, int] = {}  # of each article that was placed, its thread before

    def touch(self, row: ArticleRow) -> None:
        self.keys.add(row.key)
        self.touch_thread(row.thread)

    def touch_thread(self, thread: int) -> ThreadRow | None:
        if row := self._work.thread(thread):
            self.threads[thread] = row
        return row

    def place(self, row: ArticleRow, placement: Placement) -> None:
        self._leave(row)
        row.thread, row.event = placement.thread, placement.event
        row.published, row.routine = placement.published_ms, placement.routine
        row.pinned = placement.pinned
        # The threader may not know that an editor killed the original long ago.
        row.copy_of = placement.copy_of if self._work.article(placement.copy_of) else ""
        self._join(row)

    def move(self, row: ArticleRow, thread: int, event: int, copy_of: str) -> None:
        self._leave(row)
        row.thread, row.event, row.copy_of = thread, event, copy_of
        self._join(row)

    def merge_threads(self, absorbed: int, survivor: int) -> None:
        self._work.add("lineage", (absorbed, self._sequence, survivor, True))
        for row in self._work.members("thread", absorbed):
            self.move(row, survivor, row.event, row.copy_of)

    def revive_thread(self, thread: int) -> None:
        """Its id leads to itself again."""
        self._work.add("lineage", (thread, self._sequence, thread, True))

    def merge_events(self, absorbed: int, survivor: int) -> None:
        for row in self._work.members("event", absorbed):
            row.event = survivor
            self._work.save_article(row)
            self.touch(row)

    def link(self, parent: ArticleRow, child: ArticleRow, similarity: float) -> None:
        # An arc against time could close a circle, and such a thread could not be read.
        if parent.thread == child.thread and parent.order < child.order:
            self._work.add("arcs", (child.id, parent.id, similarity))
            self.touch(child)

    def unlink(self, parent: ArticleRow, child: ArticleRow) -> None:
        self._work.run("DELETE FROM arcs WHERE child = ? AND parent = ?", child.id, parent.id)
        self.touch(child)

    def parents(self, row: ArticleRow) -> list[ArticleRow]:
        return self._work.articles_where("id IN (SELECT parent FROM arcs WHERE child = ?)", row.id)

    def children(self, row: ArticleRow) -> list[ArticleRow]:
        return self._work.articles_where("id IN (SELECT child FROM arcs WHERE parent = ?)", row.id)

    def settle_moved(self, row: ArticleRow) -> None:
        """Finishes a move for the copies and arcs that the threader no longer holds."""
        copies = [copy for copy in self._copies(row) if copy.thread != row.thread]
        for copy in copies:
            self.move(copy, row.thread, row.event, row.key)
        for moved in (row, *copies):
            for parent in self.parents(moved):
                if parent.thread != moved.thread:
                    self.unlink(parent, moved)
            for child in self.children(moved):
                if child.thread != moved.thread:
                    self.unlink(moved, child)

    def withdraw(self, row: ArticleRow, promoted: ArticleRow | None) -> None:
        parents, children, copies = self.parents(row), self.children(row), self._copies(row)
        near = {other.key: other for other in (*parents, *children, *copies, promoted) if other}

        def order(key: str) -> tuple[int, int]:
            return near[key].order

        above = {parent.key: self._cut(parent, row) for parent in parents}
        below = {child.key: self._cut(row, child) for child in children}
        orphans = {key: below[key] for key in below if not self.parents(near[key])}
        keys = [copy.key for copy in copies]
        successor = successor_of(keys, order, promoted.key if promoted else None)
        for copy in copies:
            original = successor if successor and copy.key != successor else ""
            self.move(copy, copy.thread, copy.event, original)
        for parent_key, child_key, strength in bridge(above, orphans, order, successor):
            self.link(near[parent_key], near[child_key], strength)
        self.remove(row)
        self._work.add("amendments", Amendment(self._sequence, row.key, row.thread, 0))

    def note_revision(self, row: ArticleRow) -> None:
        self._work.add("amendments", Amendment(self._sequence, row.key, row.thread, row.thread))

    def remove(self, row: ArticleRow) -> None:
        self._leave(row)
        self._work.delete_article(row)
        self._work.head.articles -= 1
        self.keys.add(row.key)

    def finish(self) -> None:
        for key, origin in self._origins.items():
            if origin and (row := self._work.article(key)) and row.thread != origin:
                self._work.add("amendments", Amendment(self._sequence, key, origin, row.thread))
        for thread in self.threads.values():
            if not thread.articles:
                self._work.delete_thread(thread)
                self._work.head.threads -= 1
                continue
            if thread.id in self._lost_latest:
                sql = "SELECT max(published) FROM articles WHERE thread = ?"
                thread.latest = self._work.run(sql, thread.id).get
            thread.changed = self._sequence
            self._work.save_thread(thread)

    def _copies(self, row: ArticleRow) -> list[ArticleRow]:
        return self._work.articles_where("copy_of = ? AND copy_of != ''", row.key)

    def _cut(self, parent: ArticleRow, child: ArticleRow) -> float:
        sql = "DELETE FROM arcs WHERE child = ? AND parent = ? RETURNING similarity"
        self.touch(child)
        return float(self._work.run(sql, child.id, parent.id).get)

    def _leave(self, row: ArticleRow) -> None:
        self._origins.setdefault(row.key, row.thread)
        if row.thread and (thread := self.touch_thread(row.thread)):
            thread.articles -= 1
            thread.reports -= not row.copy_of
            thread.routine -= row.routine
            if row.published >= thread.latest:
                self._lost_latest.add(thread.id)
            self.backfilled = max(self.backfilled, thread.backfilled)

    def _join(self, row: ArticleRow) -> None:
        thread = self.touch_thread(row.thread)
        if thread is None and row.thread != self._sequence:
            # A command may have named a thread that was merged away before its turn came.
            row.thread = survivor_of(self._work.run, row.thread)
            thread = self.touch_thread(row.thread)
        if thread is None:
            thread = self.threads[row.thread] = ThreadRow(row.thread, latest=row.published)
            self._work.save_thread(thread)
            self._work.head.threads += 1
        thread.backfilled = max(thread.backfilled, self.backfilled)
        thread.articles += 1
        thread.reports += not row.copy_of
        thread.routine += row.routine
        if row.published >= thread.latest:
            thread.latest = row.published
            self._lost_latest.discard(thread.id)
        self._work.save_article(row)
        self.keys.add(row.key)

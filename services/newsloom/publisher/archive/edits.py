"""The history of edits: applying one while noting what it replaces, so that it can be undone.

It follows from the updates alone, so a rebuilt replica has the same history.
"""

from newsloom.contracts.updates_pb2 import Edit, Placement, Reversal, ThreadState, ThreadUpdate
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.graph import GraphEditor
from newsloom.publisher.archive.rows import ArticleRow, EditRow
from newsloom.publisher.archive.titles import shown_title
from newsloom.publisher.archive.unit_of_work import UnitOfWork
from newsloom.runtime.sqlite import insert

FINAL = (Edit.ACTION_KILL, Edit.ACTION_UNDO)  # what cannot be undone
MUTING = (Edit.ACTION_MUTE, Edit.ACTION_UNMUTE)


class EditRecorder(GraphEditor):
    """Make it before the update is applied, and call `record` afterwards."""

    def __init__(self, work: UnitOfWork, update: ThreadUpdate) -> None:
        super().__init__(work, update.sequence)
        self._update = update
        self._killed = work.article(update.key)
        self._before = self._states()
        self._titles = {thread: shown_title(work.db, thread) for thread in self._before}
        self._places: dict[int, Placement] = {}  # by article
        self._parents: dict[str, dict[str, float]] = {}  # by child

    def link(self, parent: ArticleRow, child: ArticleRow, similarity: float) -> None:
        self._note_parents(child.key)
        super().link(parent, child, similarity)

    def unlink(self, parent: ArticleRow, child: ArticleRow) -> None:
        self._note_parents(child.key)
        super().unlink(parent, child)

    def _leave(self, row: ArticleRow) -> None:
        self._places.setdefault(row.id, row.placement())
        super()._leave(row)

    def record(self) -> None:
        db, sequence, edit = self._work.db, self._sequence, self._update.edit
        insert(db, "INSERT INTO edits", [self._row()])
        if edit.undoes:
            db.execute("UPDATE edits SET undone_by = ? WHERE sequence = ?", (sequence, edit.undoes))
        if edit.action not in FINAL:
            insert(db, "INSERT INTO reversals", [(sequence, self._reversal().SerializeToString())])
            insert(db, "INSERT INTO edited_articles", [(sequence, each) for each in self._places])

    def _row(self) -> EditRow:
        update, edit = self._update, self._update.edit
        moved = [] if update.key else [place.key for place in self._places.values()]
        titling = self._before.get(edit.from_thread, ThreadState()).title_key
        before, after = (s.get(edit.thread, ThreadState()) for s in (self._before, self._states()))
        return EditRow(
            sequence=update.sequence,
            id=update.command_id,
            action=edit.action,
            editor=edit.editor,
            made=edit.made_ms,
            thread=self._killed.thread if self._killed else edit.thread,
            from_thread=edit.from_thread,
            undoes=edit.undoes,
            undone_by=0,
            merged=bool(update.threads_merged),
            key=titling if titling in moved else next(iter(moved), update.key),
            articles=len(moved),
            muted=after.muted if edit.action in MUTING or after.muted != before.muted else None,
            title=next((t.number for t in update.titles if t.thread == edit.thread), None),
            former_title=self._titles.get(edit.thread, 0),
        )

    def _reversal(self) -> Reversal:
        reversal = Reversal(
            sequence=self._sequence,
            edit=self._update.edit,
            merged=bool(self._update.threads_merged),
            places=self._places.values(),
            roots=self._roots(),
            threads_before=self._before.values(),
            threads_after=self._states().values(),
        )
        for thread, number in self._titles.items():
            reversal.titles_before.add(thread=thread, number=number)
        for child, before in self._parents.items():
            after = self._parents_of(child)
            for parent, similarity in sorted(before.items() - after.items()):
                reversal.arcs_removed.add(parent=parent, child=child, similarity=similarity)
            for parent, similarity in sorted(after.items() - before.items()):
                reversal.arcs_added.add(parent=parent, child=child, similarity=similarity)
        return reversal

    def _roots(self) -> list[str]:
        sql = (
            "SELECT key FROM articles WHERE id IN (SELECT value FROM json_each(?))"
            " AND NOT EXISTS (SELECT 1 FROM arcs WHERE child = +articles.id)"
        )
        moved = [key for (key,) in self._work.run(sql, listed(self._places))]
        return [
            key for key in dict.fromkeys([*moved, *self._parents]) if not self._parents.get(key)
        ]

    def _states(self) -> dict[int, ThreadState]:
        edit = self._update.edit
        rows = map(self._work.thread, (edit.thread, edit.from_thread))
        return {row.id: row.thread_state() for row in rows if row and row.articles}

    def _note_parents(self, child: str) -> None:
        if child not in self._parents:
            self._parents[child] = self._parents_of(child)

    def _parents_of(self, child: str) -> dict[str, float]:
        sql = (
            "SELECT key, similarity FROM arcs JOIN articles ON id = parent"
            " WHERE child = (SELECT +id FROM articles WHERE key = ?)"
        )
        return dict(self._work.run(sql, child))

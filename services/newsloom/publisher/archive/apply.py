"""Applying one channel's updates.

Structure never depends on words, so a compacted log gives the same archive as a whole one.
Repeated fields are read as slices, which are quicker to go through.
"""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import apsw

from newsloom.contracts.updates_pb2 import ArticleRecord, ThreadState, ThreadUpdate, TitleRecord
from newsloom.domain.breaking import breaking_now, breaking_rank
from newsloom.domain.errors import UserError
from newsloom.domain.withdrawal import promoted_by
from newsloom.publisher.archive import rethreading
from newsloom.publisher.archive.edits import EditRecorder
from newsloom.publisher.archive.graph import GraphEditor
from newsloom.publisher.archive.retention import Retention, note_cleared
from newsloom.publisher.archive.rows import LOWEST_RANK, ArticleRow, Change, Head, outlet_of
from newsloom.publisher.archive.texts import Texts
from newsloom.publisher.archive.titles import Titles
from newsloom.publisher.archive.unit_of_work import Named, UnitOfWork

ADDED = ThreadUpdate.KIND_ARTICLE_ADDED
REVISED = ThreadUpdate.KIND_ARTICLE_REVISED
WITHDRAWN = ThreadUpdate.KIND_ARTICLE_WITHDRAWN


@dataclass(slots=True)
class Words:
    """What came just before an update, and takes effect with it or not at all."""

    records: list[ArticleRecord] = field(default_factory=list)
    names: list[TitleRecord] = field(default_factory=list)


Step = tuple[ThreadUpdate, Words]


def apply_steps(db: apsw.Connection, steps: Sequence[Step], retention: Retention) -> Head:
    work, texts = UnitOfWork(db), Texts(db)
    head, titles = work.head, Titles(work, texts)
    work.load(_named(steps))
    for update, words in steps:
        sequence = update.sequence
        if sequence <= head.sequence:
            continue
        if sequence != head.sequence + 1:
            raise UserError(
                f"channel {head.channel!r} skips from update {head.sequence} to {sequence}; "
                "delete the publisher's folder to rebuild it"
            )
        head.sequence, head.clock = sequence, update.clock_ms
        if update.kind == ThreadUpdate.KIND_RETHREADING_STARTED:
            rethreading.start(work, texts)
        elif update.kind == ThreadUpdate.KIND_THREADS_RESTATED:
            rethreading.restate(work, update)
        recorder = EditRecorder(work, update) if update.HasField("edit") else None
        graph = recorder or GraphEditor(work, sequence)
        graph.backfilled = update.backfill.received_ms
        _apply_graph(work, graph, update)
        _apply_text(work, graph, texts, titles, update, words)
        _apply_thread_state(graph, update)
        titles.apply(graph, update, words.names)
        if update.expired_keys:
            note_cleared(work, graph, texts, update.expired_keys)
        if recorder:
            recorder.record()
        if update.rethreading:
            # No cursor is served across it, so each reader gets `reset` and no alert is raised.
            head.forgotten = head.reworded = sequence
        else:
            retention.expire(work, graph, texts, titles)
        graph.finish()
        _log(work, graph, update)
    work.flush()
    texts.flush()
    # The last forgotten one stays, for the history of a cursor that stands on it.
    db.execute("DELETE FROM changes WHERE sequence < ?", (head.forgotten,))
    return head


def _named(steps: Sequence[Step]) -> Named:
    keys, threads, absorbed = named = Named(set(), set(), defaultdict(set))
    for update, words in steps:
        keys.update((update.key, update.superseded_key))
        for record in words.records:
            keys.add(record.article.key)
        for placement in update.placed[:]:
            keys.update((placement.key, placement.copy_of))
            threads.add(placement.thread)
        for arc in update.arcs_added[:]:
            keys.update((arc.parent, arc.child))
        for arc in update.arcs_removed[:]:
            keys.update((arc.parent, arc.child))
        for merge in update.threads_merged[:]:
            threads.add(merge.absorbed)
            absorbed["thread"].add(merge.absorbed)
        for merge in update.events_merged[:]:
            absorbed["event"].add(merge.absorbed)
    keys.discard("")
    return named


def _apply_graph(work: UnitOfWork, graph: GraphEditor, update: ThreadUpdate) -> None:
    for thread in update.threads_revived[:]:
        graph.revive_thread(thread)
    for merge in update.threads_merged[:]:
        graph.merge_threads(merge.absorbed, merge.survivor)
    for merge in update.events_merged[:]:
        graph.merge_events(merge.absorbed, merge.survivor)
    for split in update.threads_split[:]:
        work.add("lineage", (split.origin, update.sequence, split.started, False))
    moved = []
    for placement in update.placed[:]:
        key = placement.key
        row = work.article(key)
        if row is None:
            if update.kind != ADDED or key != update.key or key in work.killed:
                continue
            row = ArticleRow(update.sequence, key)
            work.head.articles += 1
        elif row.thread != placement.thread:
            moved.append(row)
        graph.place(row, placement)
    if update.kind == WITHDRAWN:
        return  # it lists only the window's arcs, and `GraphEditor.withdraw` repairs them all
    for arc in update.arcs_removed[:]:
        if (parent := work.article(arc.parent)) and (child := work.article(arc.child)):
            graph.unlink(parent, child)
    for arc in update.arcs_added[:]:
        if (parent := work.article(arc.parent)) and (child := work.article(arc.child)):
            graph.link(parent, child, arc.similarity)
    for row in moved:
        graph.settle_moved(row)
    if older := work.article(update.superseded_key):
        older.superseded_by = update.key
        work.save_article(older)
        graph.touch(older)


def _apply_text(
    work: UnitOfWork,
    graph: GraphEditor,
    texts: Texts,
    titles: Titles,
    update: ThreadUpdate,
    words: Words,
) -> None:
    for record in words.records:
        article = record.article
        if row := work.article(article.key):
            if row.id != update.sequence:
                titles.before_revision(row, article)
                texts.erase(row.id)
                _touch_with_children(work, graph, row)
            texts.add(row.id, record)
            row.outlet = outlet_of(article.source)
            row.advisory = article.advisory
            row.revised = (article.revised_ms or article.received_ms) if article.revision > 1 else 0
            work.save_article(row)
        else:  # a late version of one that has expired
            work.add("expired", (article.key, update.sequence))
    row = work.article(update.key)
    if update.kind == WITHDRAWN:
        if update.final:
            work.killed.add(update.key)
            work.add("killed", (update.key,))
        if row:
            graph.withdraw(row, work.article(promoted_by(update) or ""))
            withdrawn = texts.article(row.id)
            texts.erase(row.id)
            titles.after_withdrawal(graph, row, withdrawn)
            work.head.reworded = update.sequence
        else:
            titles.after_unknown_withdrawal(graph, update.key)
    elif row and row.id != update.sequence and update.kind in (ADDED, REVISED):
        # Its record may have been compacted away, and the update must still touch the same.
        _touch_with_children(work, graph, row)
        graph.note_revision(row)


def _touch_with_children(work: UnitOfWork, graph: GraphEditor, row: ArticleRow) -> None:
    """The genus of an arc comes from the words at both its ends."""
    for touched in (row, *graph.children(row)):
        graph.touch(touched)
    work.head.reworded = work.head.sequence


def _apply_thread_state(graph: GraphEditor, update: ThreadUpdate) -> None:
    for state in update.threads[:]:
        if thread := graph.touch_thread(state.id):
            thread.muted = state.muted
            if update.HasField("backfill"):
                thread.state = _as_breaking_as_before(state, thread.thread_state())
            else:
                thread.state = state.SerializeToString()
                thread.rank = max(breaking_rank(state.breaking, state.latest_ms), LOWEST_RANK)


def _as_breaking_as_before(state: ThreadState, before: ThreadState) -> bytes:
    quiet = deepcopy(state)
    quiet.breaking = breaking_now(before.breaking, before.latest_ms, state.latest_ms)
    return quiet.SerializeToString()


def _log(work: UnitOfWork, graph: GraphEditor, update: ThreadUpdate) -> None:
    sequence = update.sequence
    change = Change(
        sequence,
        update.kind,
        update.clock_ms,
        update.key,
        sorted(graph.keys),
        sorted(graph.threads),
        update.threads_started[:],
        [(merge.absorbed, merge.survivor) for merge in update.threads_merged[:]],
        [(split.origin, split.started) for split in update.threads_split[:]],
        update.command_id,
        update.rejection,
        work.head.reworded == sequence,
        update.threads_revived[:],
        update.history,
    )
    work.add("changes", (sequence, change.packed()))
    if update.rethreading:
        return
    for thread in change.threads:
        work.add("touches", (thread, sequence))
    if change.command_id:
        started = change.started[0] if change.started else 0
        work.add("commands", (change.command_id, sequence, change.rejection, started))

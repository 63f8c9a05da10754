"""Whether an edit can be undone, and the command that has the threader do it."""

from newsloom.contracts.updates_pb2 import Edit, EditorCommand, Reversal, ThreadState, ThreadTitle
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.edits import FINAL
from newsloom.publisher.archive.lineage import survivor_of
from newsloom.publisher.archive.rows import EditRow
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.publisher.edits.known import add_known, with_copies
from newsloom.publisher.edits.linking import main_stream
from newsloom.runtime.errors import NotFound

_MOVED_AGAIN = """
SELECT 1 FROM edited_articles AS ours
    JOIN edited_articles AS theirs ON theirs.article = ours.article AND theirs.sequence > ?1
    JOIN edits ON edits.sequence = theirs.sequence
WHERE ours.sequence = ?1 AND NOT undone_by LIMIT 1
"""
_STILL_THERE = """
SELECT 1 FROM edited_articles JOIN articles ON id = article
WHERE sequence = ? AND thread = ? LIMIT 1
"""


def edits_where(snapshot: Snapshot, condition: str, *bindings: object) -> list[EditRow]:
    rows = snapshot.run(f"SELECT * FROM edits WHERE {condition}", *bindings)
    return list(map(EditRow._make, rows))


def obstacle(snapshot: Snapshot, edit: EditRow) -> str:
    """Why it cannot be undone now, as a fixed phrase; empty if it can."""
    if edit.action == Edit.ACTION_KILL:
        return "a kill cannot be undone"
    if edit.action == Edit.ACTION_UNDO:
        return "an undo cannot be undone; make the edit again"
    if edit.undone_by:
        return "that edit has already been undone"
    if edit.sequence <= snapshot.head.forgotten:
        return "the channel has been threaded again since"
    if any(_is_merged_away(snapshot, thread) for thread in _living_after(edit)):
        return "its thread has since been merged into another"
    later = edits_where(
        snapshot,
        "thread = ? AND sequence > ? AND NOT undone_by AND NOT undoes",
        *(edit.thread, edit.sequence),
    )
    if not edit.from_thread:
        setting = "title" if edit.action == Edit.ACTION_RENAME else "muted"
        if any(getattr(other, setting) is not None for other in later):
            return "a later edit has changed the same thing; undo that first"
        return "" if snapshot.threads([edit.thread]) else "its thread is gone"
    if snapshot.run(_MOVED_AGAIN, edit.sequence).get:
        return "a later edit has moved some of the same articles; undo that first"
    if edit.action == Edit.ACTION_SPLIT:
        if any(other.from_thread for other in later):
            return "a later edit has added to the thread that it started; undo that first"
        return "" if snapshot.threads([edit.thread]) else "its thread is gone"
    is_there = snapshot.run(_STILL_THERE, edit.sequence, edit.thread).get
    return "" if is_there else "the articles that it moved are gone"


def fill_undo(command: EditorCommand, snapshot: Snapshot, command_id: str) -> None:
    sequence = snapshot.run("SELECT sequence FROM commands WHERE id = ?", command_id).get
    if sequence is None:
        raise NotFound(f"no command with the id {command_id[:200]!r} has been answered")
    found = edits_where(snapshot, "sequence = ?", sequence)
    if why := obstacle(snapshot, found[0]) if found else "that command is not in the history":
        command.reject = why
        return
    (edit,) = found
    command.undo.CopyFrom(_reversal(snapshot, sequence))
    for state in command.undo.threads_before:
        command.titles.append(_settle(snapshot, state, without=edit))
    if edit.from_thread:
        _add_articles(command, snapshot, edit)
    else:
        add_known(command, snapshot, [edit.thread])


def _living_after(edit: EditRow) -> list[int]:
    return [edit.thread] if edit.merged else [edit.thread, edit.from_thread]


def _is_merged_away(snapshot: Snapshot, thread: int) -> bool:
    return survivor_of(snapshot.run, thread) != thread


def _reversal(snapshot: Snapshot, sequence: int) -> Reversal:
    sql = "SELECT reversal FROM reversals WHERE sequence = ?"
    return Reversal.FromString(snapshot.run(sql, sequence).get)


def _settle(snapshot: Snapshot, state: ThreadState, without: EditRow) -> ThreadTitle:
    """Pins, mutes and titles a thread as its other edits would have, had that one not been made."""
    thread = state.id
    condition = f"(thread = ?1 OR from_thread = ?1) AND action NOT IN {FINAL} ORDER BY sequence"
    edits = edits_where(snapshot, condition, thread)
    first = _reversal(snapshot, edits[0].sequence)
    unedited = next((each for each in first.threads_before if each.id == thread), ThreadState())
    title = next((each.number for each in first.titles_before if each.thread == thread), 0)
    state.pinned, state.muted = unedited.pinned, unedited.muted
    for edit in edits:
        if not edit.undone_by and edit != without:
            state.pinned = True
            if edit.thread == thread:
                state.muted = state.muted if edit.muted is None else bool(edit.muted)
                title = title if edit.title is None else edit.title
    return ThreadTitle(thread=thread, number=title)


def _add_articles(command: EditorCommand, snapshot: Snapshot, edit: EditRow) -> None:
    reversal = command.undo
    arcs = [*reversal.arcs_removed, *reversal.arcs_added]
    changing = snapshot.articles_keyed(
        {*(p.key for p in reversal.places), *(a.child for a in arcs)}
    )
    if edit.action == Edit.ACTION_SPLIT:
        changing += snapshot.articles_where("thread = ?", edit.thread)
    elif edit.merged:
        arrived = snapshot.articles_where("thread = ? AND +id > ?", edit.thread, edit.sequence)
        reversal.arrived.extend(row.key for row in arrived)
        changing += arrived
    changing = with_copies(snapshot, changing)
    # One other article of each event shows where the event lies.
    others = snapshot.table(
        "key",
        f"(SELECT min(key) AS key FROM articles WHERE event {AMONG} AND NOT id {AMONG}"
        " GROUP BY event, thread)",
        listed({place.event for place in reversal.places} | {row.event for row in changing}),
        listed(row.id for row in changing),
    )
    threads = [edit.thread, edit.from_thread]
    keys = [key for (key,) in others]
    keys += [arc.parent for arc in arcs] + [place.copy_of for place in reversal.places]
    # An article that has lost its parents is given one of these.
    keys += [row.key for thread in threads for row in main_stream(snapshot, thread)]
    add_known(command, snapshot, threads, changing, keys)

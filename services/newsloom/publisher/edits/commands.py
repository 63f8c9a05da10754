"""Turning an editor's request into a command that the threader can apply with no archive."""

import uuid
from collections.abc import Sequence

from newsloom.contracts.publisher_pb2 import CommandOutcome, SendCommandRequest
from newsloom.contracts.updates_pb2 import EditorCommand
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.quoting import Quoting
from newsloom.publisher.archive.rows import ArticleRow, ThreadRow
from newsloom.publisher.archive.titles import shown_title
from newsloom.publisher.edits.known import add_known, with_copies
from newsloom.publisher.edits.linking import links_between, main_stream
from newsloom.publisher.edits.undo import fill_undo
from newsloom.runtime.errors import NotFound
from newsloom.runtime.printable import printable

MAX_ID = 128
MAX_TITLE = 300
MAX_SPLIT = 10_000


def command_for(snapshot: Snapshot, request: SendCommandRequest) -> EditorCommand:
    if len(request.id) > MAX_ID:
        raise UserError(f"a command's id is at most {MAX_ID} characters long")
    head = snapshot.head
    command = EditorCommand(
        id=request.id or uuid.uuid4().hex, channel=head.channel, known_sequence=head.sequence
    )
    match request.WhichOneof("action"):
        case "merge":
            absorbed = snapshot.thread(request.merge.absorbed)
            survivor = snapshot.thread(request.merge.survivor)
            command.merge.absorbed, command.merge.survivor = absorbed.id, survivor.id
            _join(command, snapshot, main_stream(snapshot, absorbed.id), absorbed, survivor)
        case "split":
            keys = list(dict.fromkeys(request.split.keys))
            if not 0 < len(keys) <= MAX_SPLIT:
                raise UserError(f"a split names from 1 to {MAX_SPLIT:,} articles")
            command.split.thread = snapshot.thread(request.split.thread).id
            command.split.keys.extend(keys)
            moving = with_copies(snapshot, _named(snapshot, keys))
            add_known(command, snapshot, [command.split.thread], moving)
        case "move":
            target = snapshot.thread(request.move.to_thread)
            (row,) = _named(snapshot, [request.move.key])
            command.move.key, command.move.to_thread = row.key, target.id
            moving = with_copies(snapshot, [row])
            _join(command, snapshot, [row], snapshot.thread(row.thread), target, moving)
        case "kill":
            command.kill.key = _named(snapshot, [request.kill.key])[0].key
        case "rename":
            command.rename.thread = request.rename.thread
            command.rename.title = _title(snapshot, request.rename.title)
            _add_unmerged(command, snapshot, request.rename.thread)
        case "mute":
            command.mute.CopyFrom(request.mute)
            _add_unmerged(command, snapshot, request.mute.thread)
        case "undo":
            fill_undo(command, snapshot, request.undo.command)
        case _:
            raise UserError("give one of merge, split, move, kill, rename, mute or undo")
    return command


def outcome_of(snapshot: Snapshot, command_id: str) -> CommandOutcome:
    """An id that has no answer yet is pending: another replica may have sent it."""
    sql = "SELECT sequence, rejection, started FROM commands WHERE id = ?"
    if not (answer := snapshot.run(sql, command_id).get):
        return CommandOutcome(id=command_id, state=CommandOutcome.STATE_PENDING)
    sequence, rejection, started = answer
    state = CommandOutcome.STATE_REJECTED if rejection else CommandOutcome.STATE_APPLIED
    return CommandOutcome(
        id=command_id, state=state, sequence=sequence, rejection=rejection, started=started
    )


def _named(snapshot: Snapshot, keys: list[str]) -> list[ArticleRow]:
    rows = snapshot.articles_keyed(keys)
    for missing in set(keys) - {row.key for row in rows}:
        raise NotFound(f"there is no article with the key {missing!r}")
    return rows


def _title(snapshot: Snapshot, typed: str) -> str:
    if len(typed) > MAX_TITLE:
        raise UserError(f"a thread's title is at most {MAX_TITLE} characters long")
    title, quoting = " ".join(printable(typed).split()), Quoting(snapshot.db)
    if not all(map(quoting.is_published, quoting.withdrawn_passages(title))):
        raise UserError("that title quotes an article that has been withdrawn; reword it")
    return title


def _add_unmerged(command: EditorCommand, snapshot: Snapshot, thread: int) -> None:
    """The threader would refuse too, but it forgets old merges."""
    if snapshot.thread(thread).id == thread:
        add_known(command, snapshot, [thread])
    else:
        command.reject = "the thread has been merged into another"


def _join(
    command: EditorCommand,
    snapshot: Snapshot,
    stream: list[ArticleRow],
    origin: ThreadRow,
    target: ThreadRow,
    moving: Sequence[ArticleRow] = (),
) -> None:
    """`stream` runs through what the target is to take from the origin."""
    linked = []
    for parent, child in links_between(main_stream(snapshot, target.id), stream):
        command.links.add(parent=parent.key, child=child.key)
        linked += [parent.key, child.key]
    if origin.name and not target.name:
        command.titles.add(thread=target.id, number=shown_title(snapshot.db, origin.id))
    add_known(command, snapshot, [origin.id, target.id], moving, linked)

"""The history of edits. Its words are looked up when it is asked for, so a kill takes them too."""

from newsloom.contracts.publisher_pb2 import ListCommandsRequest, ListCommandsResponse
from newsloom.contracts.updates_pb2 import Edit
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import EditRow
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.archive.titles import shown_title, words_of_title
from newsloom.publisher.edits.undo import edits_where, obstacle
from newsloom.publisher.queries.articles import headline
from newsloom.publisher.queries.limits import page_token, parse_page, size
from newsloom.publisher.queries.summaries import summaries

Command = ListCommandsResponse.Command


def list_commands(snapshot: Snapshot, request: ListCommandsRequest) -> ListCommandsResponse:
    limit = size("limit", request.limit, 50)
    newest = parse_page(request.page)[0] if request.page else snapshot.head.sequence
    of_thread = "(thread = ?3 OR from_thread = ?3)" if request.thread else "NOT ?3"
    edits = edits_where(
        snapshot,
        f"sequence <= ?1 AND {of_thread} ORDER BY sequence DESC LIMIT ?2",
        *(newest, limit + 1, min(request.thread, LARGEST_ID)),
    )
    return ListCommandsResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        commands=[_described(snapshot, edit) for edit in edits[:limit]],
        next_page=page_token(edits[limit].sequence, 0) if len(edits) > limit else "",
    )


def _described(snapshot: Snapshot, edit: EditRow) -> Command:
    command = Command(
        id=edit.id,
        sequence=edit.sequence,
        action=Edit.Action.ValueType(edit.action),
        editor=edit.editor,
        made_ms=edit.made,
        obstacle=obstacle(snapshot, edit),
    )
    for undo in edits_where(snapshot, "sequence = ?", edit.undone_by):
        command.undone_by = undo.id
    subject = edit
    for subject in edits_where(snapshot, "sequence = ?", edit.undoes):
        command.undoes, command.undone_action = subject.id, Edit.Action.ValueType(subject.action)
    _add_subject(command, snapshot, subject)
    return command


def _add_subject(command: Command, snapshot: Snapshot, edit: EditRow) -> None:
    command.thread, command.from_thread = edit.thread, edit.from_thread
    command.key, command.articles = edit.key, edit.articles
    for record in snapshot.records(row.id for row in snapshot.articles_keyed([edit.key])).values():
        command.headline = headline(record.article)
    command.thread_title = _title(snapshot, edit.thread) or command.headline
    if edit.from_thread:
        command.from_thread_title = _title(snapshot, edit.from_thread) or command.headline
    if edit.title is not None:
        command.title = words_of_title(snapshot.db, edit.title)
        command.former_title = words_of_title(snapshot.db, edit.former_title)
        command.title_dropped = bool(edit.title and not command.title)


def _title(snapshot: Snapshot, thread: int) -> str:
    """Of a thread that is gone, only an editor's title is known."""
    for summary in summaries(snapshot, [thread]).values():
        return summary.title
    return words_of_title(snapshot.db, shown_title(snapshot.db, thread))

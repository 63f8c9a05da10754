"""Giving a command what the archive knows, since the threader holds only its window."""

from collections.abc import Iterable, Sequence

from newsloom.contracts.updates_pb2 import EditorCommand
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.archive.snapshot import AMONG

# The arcs into the articles and into their children.
_ARCS = """arcs JOIN articles AS earlier ON earlier.id = parent
    JOIN articles AS later ON later.id = child
WHERE child IN (
    SELECT value FROM json_each(?1)
    UNION SELECT child FROM arcs WHERE parent IN (SELECT value FROM json_each(?1))
)"""


def with_copies(snapshot: Snapshot, rows: Sequence[ArticleRow]) -> list[ArticleRow]:
    keys = listed(row.key for row in rows)
    return [*rows, *snapshot.articles_where(f"copy_of {AMONG} AND copy_of != ''", keys)]


def add_known(
    command: EditorCommand,
    snapshot: Snapshot,
    threads: Iterable[int],
    changing: Sequence[ArticleRow] = (),
    others: Iterable[str] = (),
) -> None:
    """Articles that are `changing` bring their arcs, and the articles at the other ends, whose
    times decide which way a new arc runs. `others` are keys of articles that bring nothing."""
    arcs = snapshot.table(
        "earlier.key, later.key, similarity", _ARCS, listed(row.id for row in changing)
    )
    for parent, child, similarity in arcs:
        command.known_arcs.add(parent=parent, child=child, similarity=similarity)
    keys = {*others, *(row.key for row in changing), *(key for arc in arcs for key in arc[:2])}
    command.known_articles.extend(row.placement() for row in snapshot.articles_keyed(keys))
    known = sorted(snapshot.threads(threads).items())
    command.known_threads.extend(thread.thread_state() for _, thread in known)

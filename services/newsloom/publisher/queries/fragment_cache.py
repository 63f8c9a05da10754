"""A thread's articles, each encoded once and again only when an update touches it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.rows import ArticleRow, ThreadRow
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.publisher.queries.articles import JoinedArticles, Plain

MOST_UPDATED = 0.25  # of a thread; with their neighbours, more would be nearly all of it


class Fragment(NamedTuple):
    encoded: Any
    parents: list[str]
    topic_words: list[str]


Fragments = dict[str, Fragment]  # by key, oldest first
Encode = Callable[[Plain], Any]


def all_fragments(snapshot: Snapshot, thread: ThreadRow, encode: Encode) -> Fragments:
    return fragments_of(snapshot, snapshot.articles_where("thread = ?", thread.id), encode)


def updated_fragments(
    snapshot: Snapshot, thread: ThreadRow, encode: Encode, old: Fragments, since: int
) -> Fragments:
    """`old` is the thread as of `since`. Only what later updates touched is encoded again."""
    if since < snapshot.head.forgotten:
        return all_fragments(snapshot, thread, encode)
    touched = snapshot.keys_touched(thread.id, since)
    if len(touched) > MOST_UPDATED * thread.articles:
        return all_fragments(snapshot, thread, encode)
    # Topic words come from children, so a touched article's parents change too, old and new.
    rows = _in_thread(snapshot, thread, touched)
    stale = touched | {parent for _, _, parent, _ in snapshot.arcs_into(row.id for row in rows)}
    stale.update(parent for key in touched & old.keys() for parent in old[key].parents)
    rows = _in_thread(snapshot, thread, stale)
    children = snapshot.articles_where(
        f"id IN (SELECT child FROM arcs WHERE parent {AMONG})", listed(row.id for row in rows)
    )
    rows += [row for row in children if row.key not in stale]
    fresh = fragments_of(snapshot, rows, encode)
    keys = snapshot.table(
        "key", "(SELECT key FROM articles WHERE thread = ? ORDER BY published, id)", thread.id
    )
    return {key: fresh[key] if key in stale else old[key] for (key,) in keys}


def _in_thread(snapshot: Snapshot, thread: ThreadRow, keys: Iterable[str]) -> list[ArticleRow]:
    return [row for row in snapshot.articles_keyed(keys) if row.thread == thread.id]


def fragments_of(
    snapshot: Snapshot, rows: Sequence[ArticleRow], encode: Encode, bodies: bool = False
) -> Fragments:
    joined = JoinedArticles(snapshot, rows)
    return {
        view["key"]: Fragment(encode(view), [parent["key"] for parent in view["parents"]], words)
        for view, words in zip(joined.plain_views(bodies), joined.topic_words(), strict=True)
    }

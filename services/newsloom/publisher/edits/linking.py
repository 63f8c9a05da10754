"""The arcs that join what a merge or a move brings together, so that one path runs through both."""

from collections.abc import Iterator, Sequence
from heapq import merge

from newsloom.domain.graph import ThreadGraph
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ArticleRow


def main_stream(snapshot: Snapshot, thread: int) -> list[ArticleRow]:
    in_order = "(SELECT id FROM articles WHERE thread = ? ORDER BY published, id)"
    ids = [article for (article,) in snapshot.table("id", in_order, thread)]
    source = "articles JOIN arcs ON child = +id WHERE thread = ?"
    arcs = map(tuple, snapshot.table("parent, child", source, thread))
    return snapshot.articles(ThreadGraph(ids, arcs).main_stream)


def links_between(
    target: Sequence[ArticleRow], arriving: Sequence[ArticleRow]
) -> Iterator[tuple[ArticleRow, ArticleRow]]:
    """Two paths are read as one, in order of time, with an arc wherever that changes sides."""
    path = merge(target, arriving, key=lambda row: row.order)
    last = next(path)
    for row in path:
        if row.thread != last.thread:
            if row.copy_of and arriving != [row]:
                continue  # a copy follows only its original; one that moves alone is a copy no more
            yield last, row
        last = row

"""Finding threads by their editors' titles, which the search index does not hold."""

from newsloom.contracts.publisher_pb2 import ThreadSummary
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.queries.summaries import summaries

_TITLED = "thread_titles CROSS JOIN threads ON id = thread WHERE shown"


def titled_threads(snapshot: Snapshot, typed: str, limit: int) -> list[ThreadSummary]:
    """A part of a word is enough, so that a title is found while it is being typed."""
    words = typed.replace('"', " ").casefold().split()
    titled = sorted(snapshot.table("latest, id, name", _TITLED), reverse=True) if words else []
    found = [thread for _, thread, name in titled if all(w in name.casefold() for w in words)]
    by_id = summaries(snapshot, found[:limit])
    return [by_id[thread] for thread in found[:limit]]

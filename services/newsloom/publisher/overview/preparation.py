"""Working ahead on the largest threads, so that their first reader does not wait."""

import logging
import threading

import numpy as np

from newsloom.contracts.publisher_pb2 import ListRelatedRequest, ListStrandsRequest
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.archive.cache import CAPACITY
from newsloom.publisher.overview.labels import names_a_thing
from newsloom.publisher.overview.related import list_related, prepare_comparisons
from newsloom.publisher.overview.strands import list_strands
from newsloom.publisher.overview.vectors import similarities
from newsloom.publisher.overview.vocabulary import Vocabulary
from newsloom.publisher.queries.summaries import summaries_of

log = logging.getLogger(__name__)

HUGE = 500  # reports; a smaller thread is quick even the first time
MOST_ARTICLES = CAPACITY // 2  # so that the cache keeps them, and what readers ask for too
# These are most of the work in a page of top stories, or of related threads, of any period.
LARGE, MOST_LARGE = 15, 1_000  # reports; threads
REST_SECONDS = 30.0

_LARGEST = """(
    SELECT id FROM threads WHERE reports >= ? AND routine * 2 <= articles
    ORDER BY reports DESC LIMIT ?
)"""
_HUGE_THREADS = """(
    SELECT id, articles FROM threads
    WHERE reports >= ? AND routine * 2 <= articles ORDER BY +latest DESC
)"""


def warm_up() -> None:
    """Loads the word table and the compiled loops."""
    vectors = Vocabulary(np.ones((1, 1), np.uint64)).angles(1, 1)
    similarities(vectors, vectors)
    names_a_thing("port")


def keep_prepared(archive: Archive, stop: threading.Event) -> None:
    prepared: dict[str, int] = {}
    while not stop.is_set():
        try:
            for head in archive.heads():
                if prepared.get(head.channel) != head.sequence:  # an idle channel stays closed
                    with archive.read(head.channel) as snapshot:
                        prepare(snapshot)
                    prepared[head.channel] = head.sequence
        except Exception:
            log.exception("overviews could not be prepared; trying again")
        stop.wait(REST_SECONDS)


def prepare(snapshot: Snapshot) -> None:
    """The latest threads first. The answers are dropped, and the work stays in the cache."""
    found = snapshot.table("id", _LARGEST, LARGE, MOST_LARGE)
    largest = list(snapshot.threads(thread for (thread,) in found).values())
    summaries_of(snapshot, largest)
    prepare_comparisons(snapshot, largest)
    room = MOST_ARTICLES
    for thread, articles in snapshot.table("id, articles", _HUGE_THREADS, HUGE):
        if articles <= room:
            room -= articles
            list_strands(snapshot, ListStrandsRequest(thread=thread))
            list_related(snapshot, ListRelatedRequest(thread=thread))

"""A rethreading as the archive sees it: every article goes, and comes again with a new id.

Kills, titles, the history of edits and where old ids lead all stay.
"""

from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive.texts import Texts
from newsloom.publisher.archive.unit_of_work import UnitOfWork

_EMPTIED = (
    *("articles", "records", "languages", "arcs", "threads", "days", "replaced_phrases"),
    *("touches", "amendments", "reversals", "edited_articles"),
)


def start(work: UnitOfWork, texts: Texts) -> None:
    work.flush()
    texts.flush()
    work.run(
        "REPLACE INTO carried_phrases"
        " SELECT key, hashes FROM replaced_phrases JOIN articles ON id = article"
    )
    for table in _EMPTIED:
        work.run(f"DELETE FROM {table}")
    work.run("INSERT INTO search (search) VALUES ('delete-all')")
    work.forget_rows()
    work.head.articles = work.head.threads = 0


def restate(work: UnitOfWork, update: ThreadUpdate) -> None:
    """Every article is back by now."""
    for merge in update.successors:
        work.add("lineage", (merge.absorbed, update.sequence, merge.survivor, True))
    work.run(
        "REPLACE INTO replaced_phrases"
        " SELECT id, hashes FROM carried_phrases JOIN articles USING (key)"
    )
    work.run("DELETE FROM carried_phrases")

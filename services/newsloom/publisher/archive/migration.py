"""Bringing a channel's file from format 1 to the present one, in one transaction."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import apsw

from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive.database import FORMAT
from newsloom.publisher.archive.rows import Amendment, Change
from newsloom.publisher.archive.texts import index_words
from newsloom.runtime.sqlite import insert

RECORDS_AT_ONCE = 5_000


def migrate(db: apsw.Connection) -> None:
    if db.pragma("user_version") == FORMAT:
        return
    with db:
        db.execute("DROP INDEX articles_by_thread")
        _index_again(db)
        _list_amendments(db)
        _number_titles(db)
        db.pragma("user_version", FORMAT)


def _index_again(db: apsw.Connection) -> None:
    """With languages and names. The search index cannot add to an entry."""
    db.execute("INSERT INTO search (search) VALUES ('delete-all')")
    rows: Iterator[Any] = db.execute("SELECT id, record FROM records ORDER BY id")
    while some := list(islice(rows, RECORDS_AT_ONCE)):
        index_words(db, some)


def _list_amendments(db: apsw.Connection) -> None:
    """Revisions and withdrawals. Format 1 did not keep where a moved article had been."""
    amendments = []
    for row in db.execute("SELECT * FROM changes"):
        change = Change.unpacked(*row)
        if change.reworded and change.key in change.keys and len(change.threads) == 1:
            (thread,) = change.threads
            if change.kind == ThreadUpdate.KIND_ARTICLE_REVISED:
                amendments.append(Amendment(change.sequence, change.key, thread, thread))
            elif change.kind == ThreadUpdate.KIND_ARTICLE_WITHDRAWN:
                amendments.append(Amendment(change.sequence, change.key, thread, 0))
    insert(db, "REPLACE INTO amendments", amendments)


def _number_titles(db: apsw.Connection) -> None:
    """Format 1 kept a title only in its thread, whose id is the title's number in the log."""
    db.execute("INSERT INTO titles SELECT id, name FROM threads WHERE name != ''")
    db.execute("INSERT INTO thread_titles SELECT number, number, 1 FROM titles")

"""The tables of a channel's file, and opening it."""

from collections.abc import Iterable
from pathlib import Path

import apsw
import orjson

from newsloom.runtime.sqlite import connect

FORMAT = 2
BUSY_MS = 5_000

SCHEMA = """
CREATE TABLE head (channel, sequence, clock, forgotten, reworded, articles, threads);

-- An article's id is the sequence number of the update that added it. To look one up in an untyped
-- column of another table, write `+id`: compared with a bare `id`, that column's index is not used.
CREATE TABLE articles (
    id INTEGER PRIMARY KEY, key UNIQUE, thread, event, copy_of, published, routine, pinned,
    superseded_by, outlet, advisory, revised
);
CREATE INDEX articles_by_event ON articles (event);
CREATE INDEX copies ON articles (copy_of) WHERE copy_of != '';
CREATE TABLE records (id INTEGER PRIMARY KEY, record);
CREATE TABLE killed (key PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE arcs (child, parent, similarity, PRIMARY KEY (child, parent)) WITHOUT ROWID;
CREATE INDEX arcs_by_parent ON arcs (parent);

CREATE TABLE threads (
    id INTEGER PRIMARY KEY, name, articles, reports, routine, latest, rank, muted, changed, state
);
CREATE INDEX threads_by_latest ON threads (latest);
CREATE INDEX threads_by_rank ON threads (rank);
CREATE INDEX threads_by_reports ON threads (reports);
CREATE TABLE lineage (
    origin, sequence, result, merged, PRIMARY KEY (origin, sequence, result)
) WITHOUT ROWID;

CREATE TABLE changes (sequence INTEGER PRIMARY KEY, change);
CREATE TABLE touches (thread, sequence, PRIMARY KEY (thread, sequence)) WITHOUT ROWID;
CREATE TABLE commands (id PRIMARY KEY, sequence, rejection, started) WITHOUT ROWID;

-- The range of article ids published on each day, which bounds a search by date.
CREATE TABLE days (day INTEGER PRIMARY KEY, first, last);
CREATE VIRTUAL TABLE search USING fts5(
    title, body, facets, content = '', columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1), ('automerge', 16),
    ('crisismerge', 32), ('hashsize', 8000000);
"""

# What a file of format 1 may lack. `migration.py` fills those that cannot begin empty.
ADDITIONS = """
-- It holds all that a summary counts, since a thread's rows lie far apart.
CREATE INDEX IF NOT EXISTS articles_in_thread
    ON articles (thread, published, id, event, outlet, advisory, copy_of, routine);
CREATE INDEX IF NOT EXISTS articles_by_time
    ON articles (published, thread, outlet, copy_of, routine);
CREATE INDEX IF NOT EXISTS articles_by_outlet ON articles (outlet);
CREATE INDEX IF NOT EXISTS threads_by_age ON threads (max(latest, backfilled));
-- Of the articles that are not in English.
CREATE TABLE IF NOT EXISTS languages (article INTEGER PRIMARY KEY, language);
CREATE TABLE IF NOT EXISTS amendments (
    sequence, key, origin, thread, PRIMARY KEY (sequence, key)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS edits (
    sequence INTEGER PRIMARY KEY, id, action, editor, made, thread, from_thread, undoes, undone_by,
    merged, key, articles, muted, title, former_title
);
CREATE INDEX IF NOT EXISTS edits_by_thread ON edits (thread);
CREATE INDEX IF NOT EXISTS edits_by_origin ON edits (from_thread);
CREATE TABLE IF NOT EXISTS reversals (sequence INTEGER PRIMARY KEY, reversal);
CREATE TABLE IF NOT EXISTS edited_articles (
    sequence, article, PRIMARY KEY (sequence, article)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS edits_by_article ON edited_articles (article, sequence);

CREATE TABLE IF NOT EXISTS titles (number INTEGER PRIMARY KEY, words);
-- Each title that a thread, or one merged into it, has had. `threads.name` repeats the shown one.
CREATE TABLE IF NOT EXISTS thread_titles (
    thread, number, shown, PRIMARY KEY (thread, number)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS threads_by_title ON thread_titles (number);
CREATE TABLE IF NOT EXISTS dropped_titles (number INTEGER PRIMARY KEY, sequence);
CREATE TABLE IF NOT EXISTS replaced_phrases (article INTEGER PRIMARY KEY, hashes);
-- The same by key, while a rethreading gives the articles new ids.
CREATE TABLE IF NOT EXISTS carried_phrases (key PRIMARY KEY, hashes) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS withdrawn_phrases (hash INTEGER PRIMARY KEY);
-- Expired articles whose words the log still holds, with the update that found them so.
CREATE TABLE IF NOT EXISTS expired (key UNIQUE, sequence);
CREATE TABLE IF NOT EXISTS expired_under_title (key PRIMARY KEY, thread) WITHOUT ROWID;
"""

_HAS_BACKFILLED = "SELECT 1 FROM pragma_table_info('threads') WHERE name = 'backfilled'"

WRITING = """
PRAGMA cache_size = -32000;
PRAGMA wal_autocheckpoint = 8000;
PRAGMA journal_size_limit = 64000000;
"""


def open_for_writing(path: Path, channel: str | None) -> apsw.Connection:
    """`channel` is needed only to make a new file."""
    head = f"INSERT INTO head VALUES ({apsw.format_sql_value(channel)}, 0, 0, 0, 0, 0, 0)"
    db = connect(path, "" if channel is None else SCHEMA + head, FORMAT)
    db.execute(WRITING).fetchall()
    if db.pragma("user_version"):
        with db:
            if not db.execute(_HAS_BACKFILLED).get:
                db.execute("ALTER TABLE threads ADD COLUMN backfilled DEFAULT 0")
            db.execute(ADDITIONS)
    return db


def open_for_reading(path: Path) -> apsw.Connection:
    db = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
    db.set_busy_timeout(BUSY_MS)
    db.execute("PRAGMA temp_store = MEMORY; PRAGMA mmap_size = 8000000000").fetchall()
    return db


def listed(values: Iterable[int | str]) -> str:
    """The binding for `IN (SELECT value FROM json_each(?))`."""
    return orjson.dumps(list(values)).decode()

"""Every current article with its thread, read from the archive's files while they are in use."""

from collections.abc import Iterator
from contextlib import closing

import apsw
import numpy as np
import orjson

from newsloom.app.embedded.folder import DataFolder
from newsloom.domain.errors import UserError
from newsloom.gatherer.formats.json_output import fields_of
from newsloom.publisher.archive.cache import ThreadCache
from newsloom.publisher.archive.database import FORMAT
from newsloom.publisher.archive.snapshot import Snapshot
from newsloom.runtime.sqlite import connect

ARTICLES_AT_ONCE = 200
_PLACES = "SELECT id, thread, event FROM articles ORDER BY published, id"


def exported(folder: DataFolder, channel: str | None) -> Iterator[bytes]:
    """Runs of JSON lines. The folder may also be a publisher's, which is an archive alone."""
    folder.require_settled()
    archive = folder.archive if folder.archive.is_dir() else folder.path
    paths = sorted(archive.glob("channel-*.sqlite"))
    if not paths:
        raise UserError(f"{folder.path} holds no archive; name a data folder with --data")
    is_found = False
    for path in paths:
        with closing(connect(path, version=FORMAT, read_only=True)) as db:
            try:
                is_made = db.pragma("user_version")
                if is_made and channel in (None, db.execute("SELECT channel FROM head").get):
                    is_found = True
                    yield from _lines(db)
            except apsw.Error as error:
                raise UserError(f"{path}: {error}") from None
    if channel is not None and not is_found:
        raise UserError(f"there is no channel {channel!r}")


def _lines(db: apsw.Connection) -> Iterator[bytes]:
    """Threads are as of one moment. Words are read late, so that a kill meanwhile is obeyed."""
    places = np.fromiter(db.execute(_PLACES), np.dtype((np.int64, 3)))
    for start in range(0, len(places), ARTICLES_AT_ONCE):
        with db:  # ended before the lines are written, since a kill waits for readers
            snapshot = Snapshot(db, ThreadCache(), None)
            lines = b"".join(_page(snapshot, places[start : start + ARTICLES_AT_ONCE].tolist()))
        yield lines


def _page(snapshot: Snapshot, places: list[list[int]]) -> Iterator[bytes]:
    ids = [article for article, _, _ in places]
    rows, records = {row.id: row for row in snapshot.articles(ids)}, snapshot.records(ids)
    titles = {row.id: row.name for row in snapshot.threads(each[1] for each in places).values()}
    parents: dict[int, list[str]] = {article: [] for article in ids}
    for child, _, parent, _ in snapshot.arcs_into(ids):
        parents[child].append(parent)
    for number, thread, event in places:
        if number in records:
            row, article = rows[number], records[number].article
            article.published_ms = row.published  # a version beyond the window has its own
            placing = {
                "key": row.key,
                "channel": snapshot.head.channel,
                "feed": article.feed,
                "thread": thread,
                "editors_title": titles.get(thread) or None,
                "event": event,
                "copy_of": row.copy_of or None,
                "superseded_by": row.superseded_by or None,
                "routine": bool(row.routine),
                "parents": parents[number],
            }
            yield orjson.dumps(fields_of(article) | placing, option=orjson.OPT_APPEND_NEWLINE)

"""Converting an index of format 1, which has no bodies and whose terms stem names."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import apsw
import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze
from newsloom.domain.terms import IN_TITLE, NAME, NUMBER
from newsloom.lattice.index import erasable_text
from newsloom.lattice.index.postings import Blocks
from newsloom.lattice.index.schema import HELD, INSERT, SCHEMA, VERSION, stored_texts
from newsloom.lattice.ragged import bounds_of
from newsloom.runtime.sqlite import connect, transaction, truncate_log

AT_ONCE = 4096
ROWS = """SELECT place, channel, key, published, thread, copy_of, marks, id, categories,
    title, source, url, terms, words FROM articles LEFT JOIN wordings ON number = wording
    WHERE channel = ? ORDER BY place"""

# From a channel and keys to those of the articles that another store still has whole.
Originals = Callable[[str, Sequence[str]], Mapping[str, Article]]


def is_outdated(path: Path) -> bool:
    if not path.is_file():
        return False
    with closing(connect(path, version=VERSION, read_only=True)) as db:
        is_index = db.table_exists(None, "wordings")
        return is_index and bool(db.pragma("user_version") < VERSION)


def remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def replace_outdated(path: Path, analyze: Analyze, originals: Originals) -> None:
    """A crash leaves the old file or the new one, whole."""
    new = path.with_name(f"{path.name}.new")
    remove(new)
    convert(path, new, analyze, originals)
    with closing(connect(path, version=VERSION)) as db:
        truncate_log(db)  # or it would be applied to the new file
    new.replace(path)


def convert(
    path: Path, to: Path, analyze: Analyze, originals: Originals = lambda channel, keys: {}
) -> None:
    """Analyses every article again: whole where it can be had, and else what the index has."""
    with (
        closing(connect(path, version=VERSION, read_only=True)) as old,
        closing(connect(to, SCHEMA, VERSION)) as new,
        transaction(new),
    ):
        old.execute("BEGIN")
        new.execute("DELETE FROM bookmark")
        for table, columns in ("bookmark", 1), ("channels", 5), ("killed", 3):
            rows = list(old.execute(f"SELECT * FROM {table}"))
            new.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * columns)})", rows)
        for number, channel in list(old.execute("SELECT number, name FROM channels")):
            cursor = old.execute(ROWS, (number,))
            while rows := list(islice(cursor, AT_ONCE)):
                _insert(new, rows, originals(channel, [row[2] for row in rows]), analyze)
            Blocks(new, number).store(0)
        new.execute(
            "INSERT INTO languages SELECT DISTINCT channel, language FROM articles WHERE wording"
        )


def _insert(
    db: apsw.Connection, rows: list[Any], originals: Mapping[str, Article], analyze: Analyze
) -> None:
    worded = [row for row in rows if row[9] is not None]
    articles = [originals.get(row[2]) or _pieced_together(*row[9:]) for row in worded]
    texts = [
        # What was pieced together is no body, and no phrase may be found in it.
        text if row[2] in originals else text._replace(erasable=(*text.erasable[:-1], b""))
        for row, text in zip(worded, stored_texts(analyze(articles)), strict=True)
    ]
    numbers = erasable_text.append(db, texts)
    stored = zip(worded, texts, numbers, strict=True)
    db.executemany(INSERT, [(*row[:9], text.language, number) for row, text, number in stored])
    db.executemany(INSERT, [(*row[:9], "", None) for row in rows if row[9] is None])


def _pieced_together(
    title: bytes, source: bytes, url: bytes, terms: bytes, words: bytes
) -> Article:
    """Its title, then each term's other uses in the order of their first."""
    held, headline, uses = np.frombuffer(terms, HELD), title.decode(), []
    bounds = bounds_of(held["length"]).tolist()
    for at, (_, count, _, flags) in enumerate(held.tolist()):
        word = words[bounds[at] : bounds[at + 1]].decode(errors="ignore")
        if flags & IN_TITLE:
            count -= max(1, headline.lower().count(word.lower()))
        if flags & NUMBER:  # it is spelled with what it counts, which is a term too
            word = next((part for part in word.split() if not part.isalpha()), word.split()[0])
        uses += [word if flags & NAME else word.lower()] * count
    return Article(title=headline, source=source.decode(), url=url.decode(), body="; ".join(uses))

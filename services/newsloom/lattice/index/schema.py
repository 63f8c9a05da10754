"""The index file's tables, and how an article is packed into them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.terms import text_of
from newsloom.lattice.ragged import bounds_of, pieces

VERSION = 2

# An article's place is its channel's number, then its order of arrival in so many bits.
CHANNEL_SHIFT = 40
# Bits of `marks`.
ROUTINE, COPY, WORDLESS = 1, 2, 4
# One for each of an article's terms. Their spellings stand end to end in `words`.
HELD = np.dtype([("id", "<u8"), ("count", "<u2"), ("length", "u1"), ("flags", "u1")])

SCHEMA = """
CREATE TABLE bookmark (position TEXT NOT NULL);
INSERT INTO bookmark VALUES ('');
CREATE TABLE channels (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    sequence INTEGER NOT NULL DEFAULT 0,
    arrivals INTEGER NOT NULL DEFAULT 0,
    articles INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE languages (channel INTEGER, language TEXT, PRIMARY KEY (channel, language));
CREATE TABLE articles (
    place INTEGER PRIMARY KEY,
    channel INTEGER NOT NULL,
    key TEXT NOT NULL,
    published INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    copy_of TEXT NOT NULL,
    marks INTEGER NOT NULL,
    id TEXT NOT NULL,
    categories TEXT NOT NULL,
    language TEXT NOT NULL,
    wording INTEGER,
    backfilled INTEGER NOT NULL DEFAULT 0 -- when it was received, if it is back-filled
);
CREATE TABLE wordings (
    number INTEGER PRIMARY KEY,
    title BLOB, source BLOB, url BLOB, terms BLOB, words BLOB, body BLOB
);
CREATE UNIQUE INDEX by_key ON articles (channel, key);
CREATE INDEX by_id ON articles (channel, id);
CREATE INDEX by_time ON articles (channel, published, marks);
CREATE INDEX by_age ON articles (channel, max(published, backfilled));
CREATE INDEX by_thread ON articles (channel, thread);
CREATE INDEX by_original ON articles (channel, copy_of) WHERE copy_of != '';
CREATE TABLE killed (
    channel INTEGER, key TEXT, clock INTEGER NOT NULL, PRIMARY KEY (channel, key)
) WITHOUT ROWID;
CREATE TABLE blocks (number INTEGER PRIMARY KEY, terms BLOB, bounds BLOB, rows BLOB, counts BLOB)
"""

INSERT = f"""INSERT INTO articles (
    place, channel, key, published, thread, copy_of, marks, id, categories, language, wording
) VALUES ({", ".join("?" * 11)})"""
TEXT_COLUMNS = ("title", "source", "url", "terms", "words", "body")
WITH_TEXT = "articles JOIN wordings ON number = wording"


class StoredText(NamedTuple):
    id: str
    categories: str
    language: str
    erasable: tuple[bytes, ...]  # the columns of TEXT_COLUMNS


def category_text(categories: Sequence[str]) -> str:
    """Each stands between two line ends, so that `instr` finds only whole ones."""
    return "".join(map(_category, categories))


@lru_cache(4096)
def _category(name: str) -> str:
    return f"\n{' '.join(name.casefold().split())}\n"


def held_of(terms: NDArray[np.void]) -> NDArray[np.void]:
    held = np.empty(len(terms), HELD)
    for column in HELD.names or ():
        held[column] = terms[column]
    held.flags.writeable = False  # like those from the file, or numba compiles for both
    return held


def stored_texts(batch: AnalyzedBatch) -> Iterator[StoredText]:
    held = held_of(batch.terms)
    texts = [text_of(article) for article in batch.articles]
    starts = np.repeat(bounds_of([len(text) for text in texts])[:-1], np.diff(batch.bounds))
    lengths = held["length"].astype(np.int64)
    words = pieces(b"".join(texts), starts + batch.terms["start"], lengths)
    word_bounds = bounds_of(lengths)[batch.bounds].tolist()
    terms, term_bounds = held.tobytes(), (batch.bounds * HELD.itemsize).tolist()
    for row, article in enumerate(batch.articles):
        erasable = (
            article.title.encode(),
            article.source.encode(),
            article.url.encode(),
            terms[term_bounds[row] : term_bounds[row + 1]],
            words[word_bounds[row] : word_bounds[row + 1]],
            article.body.encode(),
        )
        yield StoredText(
            article.id, category_text(article.categories[:]), article.language, erasable
        )

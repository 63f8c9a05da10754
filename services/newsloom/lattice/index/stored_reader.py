"""Reading one channel of the index file, as of one update."""

import re
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import apsw
import numpy as np
import orjson

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.lattice_pb2 import Headline, Scope
from newsloom.lattice.index.article_columns import ArticleColumns
from newsloom.lattice.index.postings import Blocks
from newsloom.lattice.index.reader import DEFAULT_CHANNEL, ChannelReader, opening
from newsloom.lattice.index.schema import CHANNEL_SHIFT, HELD, WITH_TEXT, WORDLESS, category_text
from newsloom.lattice.ragged import Longs, bounds_of
from newsloom.runtime.errors import NotFound

AMONG = "place IN (SELECT value FROM json_each(?))"
HEADLINE = ("key", "id", "title", "published_ms", "source", "url", "thread")


class StoredReader(ChannelReader):
    def __init__(self, db: apsw.Connection, name: str) -> None:
        self._db = db
        name = name or DEFAULT_CHANNEL
        found = db.execute("SELECT number, sequence FROM channels WHERE name = ?", (name,))
        # The default channel exists before its first article.
        row = found.fetchone() or ((0, 0) if name == DEFAULT_CHANNEL else None)
        if row is None:
            raise NotFound(f"there is no channel {name!r}")
        self._channel: int = row[0]
        self.sequence = row[1]
        self.blocks = Blocks(db, self._channel)

    def languages(self) -> list[str]:
        query = "SELECT language FROM languages WHERE channel = ?"
        return [language for (language,) in self._db.execute(query, (self._channel,))]

    def size(self) -> int:
        query = "SELECT articles FROM channels WHERE number = ?"
        return int(self._db.execute(query, (self._channel,)).get or 0)

    def places(self, scope: Scope, originals: bool, among: Longs | None = None) -> Longs:
        tests = ["marks = 0" if originals else f"marks < {WORDLESS}"]
        tests.append("channel = ?" if among is None else AMONG)
        values: list[Any] = [self._channel if among is None else _listed(among)]
        for field, test in (("since_ms", "published >= ?"), ("until_ms", "published < ?")):
            if scope.HasField(field):  # type: ignore[arg-type]
                tests.append(test)
                values.append(getattr(scope, field))
        if scope.categories:
            tests.append("EXISTS (SELECT 1 FROM json_each(?) WHERE instr(categories, value))")
            values.append(orjson.dumps([category_text([c]) for c in scope.categories]).decode())
        query = f"""SELECT place FROM articles WHERE {" AND ".join(tests)}
            ORDER BY published DESC, place DESC LIMIT ?"""
        return self._places(query, [*values, scope.latest or -1])

    def columns(self, places: Longs) -> ArticleColumns:
        query = f"""SELECT place, published, thread, terms, words
            FROM {WITH_TEXT} WHERE {AMONG} ORDER BY place"""
        rows = sorted(self._db.execute(query, (_listed(np.sort(places)),)), key=itemgetter(1))
        *numbers, terms, words = zip(*rows, strict=True) if rows else [()] * 5
        held, letters = np.frombuffer(b"".join(terms), HELD), b"".join(words)
        ends = bounds_of(held["length"])
        places, published, threads = np.array(numbers, np.int64)
        bounds = bounds_of(list(map(len, terms))) // HELD.itemsize
        return ArticleColumns.of(
            places, published, threads, held, bounds, lambda at: letters[ends[at] : ends[at + 1]]
        )

    def headlines(self, places: Iterable[int]) -> dict[int, Headline]:
        query = f"""SELECT place, CASE length(title) WHEN 0 THEN body END,
            key, id, title, published, source, url, thread FROM {WITH_TEXT} WHERE {AMONG}"""
        found = {}
        for place, body, *row in self._db.execute(query, (_listed(np.fromiter(places, np.int64)),)):
            found[place] = Headline(**dict(zip(HEADLINE, row, strict=True)))
            if body:
                found[place].title = opening(body.decode())
        return found

    def texts(self, places: Longs) -> list[Article]:
        query = (
            f"SELECT title, body, source, language FROM {WITH_TEXT} WHERE {AMONG} ORDER BY place"
        )
        return [
            Article(title=title, body=body, source=source, language=language)
            for title, body, source, language in self._db.execute(query, (_listed(places),))
        ]

    def in_languages(self, places: Longs, languages: list[str]) -> Longs:
        query = f"""SELECT place FROM articles
            WHERE {AMONG} AND language IN (SELECT value FROM json_each(?))"""
        return self._places(query, [_listed(places), orjson.dumps(languages).decode()])

    def containing(self, places: Longs, text: str, limit: int) -> Longs:
        pattern = "% " + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
        query = f"""SELECT place FROM json_each(?) AS listed CROSS JOIN {WITH_TEXT}
            WHERE place = listed.value AND ' ' || title || ' ' || body LIKE ? ESCAPE '\\' LIMIT ?"""
        return self._places(query, [_listed(places), pattern, limit])

    def position(self, place: int) -> tuple[int, int]:
        published = self._db.execute("SELECT published FROM articles WHERE place = ?", (place,)).get
        return published, place % (1 << CHANNEL_SHIFT)

    def names(self, places: Longs) -> list[tuple[str, str]]:
        query = f"SELECT key, id FROM articles WHERE {AMONG} ORDER BY place"
        return list(self._db.execute(query, (_listed(places),)))

    def _latest_languages(self, articles: int) -> list[str]:
        query = "SELECT language FROM articles WHERE channel = ? ORDER BY published DESC LIMIT ?"
        return [language for (language,) in self._db.execute(query, (self._channel, articles))]

    def _named(self, field: str, name: str) -> list[int]:
        query = f"""SELECT place FROM articles INDEXED BY by_{field}
            WHERE channel = ? AND {field} = ? AND marks < {WORDLESS} LIMIT 2"""
        return [place for (place,) in self._db.execute(query, (self._channel, name))]

    def _places(self, query: str, values: list[Any]) -> Longs:
        listed = self._db.execute(f"SELECT group_concat(place) FROM ({query})", values).get
        return np.fromstring(listed or "", np.int64, sep=",")


def _listed(places: Longs) -> str:
    return orjson.dumps(np.ascontiguousarray(places), option=orjson.OPT_SERIALIZE_NUMPY).decode()

"""Reading one channel of the index, as of one update."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import apsw
import numpy as np
import orjson

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.lattice_pb2 import Headline, Scope
from newsloom.domain.errors import UserError
from newsloom.lattice.index.article_columns import COLUMNS, ArticleColumns
from newsloom.lattice.index.postings import Blocks
from newsloom.lattice.index.schema import CHANNEL_SHIFT, WITH_TEXT, WORDLESS, category_text
from newsloom.lattice.ragged import Longs
from newsloom.runtime.errors import NotFound

DEFAULT_CHANNEL = "main"
AMONG = "place IN (SELECT value FROM json_each(?))"
HEADLINE = ("key", "id", "title", "published_ms", "source", "url", "thread")
LANGUAGE_SAMPLE = 10_000
TITLE_FROM_BODY = 160  # characters


class ChannelReader:
    def __init__(self, db: apsw.Connection, name: str) -> None:
        self._db = db
        name = name or DEFAULT_CHANNEL
        found = db.execute("SELECT number, sequence FROM channels WHERE name = ?", (name,))
        # The default channel exists before its first article.
        row = found.fetchone() or ((0, 0) if name == DEFAULT_CHANNEL else None)
        if row is None:
            raise NotFound(f"there is no channel {name!r}")
        self._channel: int = row[0]
        self.sequence: int = row[1]
        self.blocks = Blocks(db, self._channel)

    def languages(self) -> list[str]:
        query = "SELECT language FROM languages WHERE channel = ?"
        return [language for (language,) in self._db.execute(query, (self._channel,))]

    def language_shares(self) -> dict[str, float]:
        """Among the latest articles."""
        query = "SELECT language FROM articles WHERE channel = ? ORDER BY published DESC LIMIT ?"
        rows = list(self._db.execute(query, (self._channel, LANGUAGE_SAMPLE)))
        return {language: count / len(rows) for (language,), count in Counter(rows).items()}

    def size(self) -> int:
        """The number of articles."""
        query = "SELECT articles FROM channels WHERE number = ?"
        return int(self._db.execute(query, (self._channel,)).get or 0)

    def places(self, scope: Scope, originals: bool, among: Longs | None = None) -> Longs:
        """The articles that pass the scope's filters, the newest first.

        `originals` leaves out copies and routine items.
        """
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
        query = f"SELECT {COLUMNS} FROM {WITH_TEXT} WHERE {AMONG} ORDER BY place"
        return ArticleColumns.of(self._db.execute(query, (_listed(np.sort(places)),)).fetchall())

    def headlines(self, places: Iterable[int]) -> dict[int, Headline]:
        """Of those articles that are still there."""
        query = f"""SELECT place, CASE length(title) WHEN 0 THEN body END,
            key, id, title, published, source, url, thread FROM {WITH_TEXT} WHERE {AMONG}"""
        found = {}
        for place, body, *row in self._db.execute(query, (_listed(np.fromiter(places, np.int64)),)):
            found[place] = Headline(**dict(zip(HEADLINE, row, strict=True)))
            if body:
                found[place].title = _opening(body.decode())
        return found

    def texts(self, places: Longs) -> list[Article]:
        """What the analyser needs of each of the sorted `places`."""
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
        """The first few of `places` in which a word begins `text`. Only ASCII's case is ignored."""
        pattern = "% " + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
        query = f"""SELECT place FROM json_each(?) AS listed CROSS JOIN {WITH_TEXT}
            WHERE place = listed.value AND ' ' || title || ' ' || body LIKE ? ESCAPE '\\' LIMIT ?"""
        return self._places(query, [_listed(places), pattern, limit])

    def position(self, place: int) -> tuple[int, int]:
        """What `places` sorts by: its time, and its order of arrival in the channel."""
        published = self._db.execute("SELECT published FROM articles WHERE place = ?", (place,)).get
        return published, place % (1 << CHANNEL_SHIFT)

    def names(self, places: Longs) -> list[tuple[str, str]]:
        """The key and id of each of the sorted `places`."""
        query = f"SELECT key, id FROM articles WHERE {AMONG} ORDER BY place"
        return list(self._db.execute(query, (_listed(places),)))

    def place_of(self, name: str) -> int:
        """Finds an article by its key, or else by its id."""
        for column in ("key", "id") if name else ():
            query = f"""SELECT place FROM articles INDEXED BY by_{column}
                WHERE channel = ? AND {column} = ? AND marks < {WORDLESS} LIMIT 2"""
            match list(self._db.execute(query, (self._channel, name))):
                case [(place,)]:
                    return int(place)
                case [_, _]:
                    raise UserError(f"several feeds have an article {name!r}; give its key")
        raise NotFound(f"no article has the key or id {name!r}")

    def _places(self, query: str, values: list[Any]) -> Longs:
        listed = self._db.execute(f"SELECT group_concat(place) FROM ({query})", values).get
        return np.fromstring(listed or "", np.int64, sep=",")


def _opening(body: str) -> str:
    text = " ".join(body[: 2 * TITLE_FROM_BODY].split())
    if len(text) <= TITLE_FROM_BODY:
        return text
    return f"{text[:TITLE_FROM_BODY].rsplit(' ', 1)[0]}…"


def _listed(places: Longs) -> str:
    return orjson.dumps(np.ascontiguousarray(places), option=orjson.OPT_SERIALIZE_NUMPY).decode()

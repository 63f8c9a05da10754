"""Telling whether an editor's title quotes words that only withdrawn articles had.

A text is compared as the hashes of its phrases of up to three words, so that what must be
remembered of it holds none of its words.
"""

from collections.abc import Iterator, Sequence, Set

import apsw
import xxhash

from newsloom.publisher.archive.database import listed
from newsloom.publisher.matching.words import spaced, stems_with_places

PHRASE_WORDS = 3


class Quoting:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def phrases(self, text: str) -> set[int]:
        stems = [stem for _, _, stem in stems_with_places(spaced(text).encode())]
        return {
            _hash(stems[start : start + size])
            for size in range(1, PHRASE_WORDS + 1)
            for start in range(len(stems) - size + 1)
        }

    def passages(self, title: str, phrases: Set[int]) -> Iterator[str]:
        """The longest stretches of the title that are made of those phrases."""
        letters = spaced(title).encode()
        tokens = stems_with_places(letters)
        stems = [stem for _, _, stem in tokens]
        covered = 0
        for start in range(len(stems)):
            end = start
            while end < len(stems) and _hash(stems[start : end + 1][-PHRASE_WORDS:]) in phrases:
                end += 1
            if end > max(start, covered):
                covered = end
                yield letters[tokens[start][0] : tokens[end - 1][1]].decode()

    def is_published(self, passage: str) -> bool:
        query = '"{}"'.format(passage.replace('"', " "))
        return bool(self._db.execute("SELECT 1 FROM search(?) LIMIT 1", (query,)).get)

    def withdrawn_passages(self, title: str) -> list[str]:
        """Those that it shares with any withdrawn headline."""
        sql = "SELECT hash FROM withdrawn_phrases WHERE hash IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(sql, (listed(self.phrases(title)),))
        return list(self.passages(title, {found for (found,) in rows}))


def _hash(stems: Sequence[str]) -> int:
    return xxhash.xxh3_64_intdigest(" ".join(stems).encode()) >> 1  # SQLite's integers are signed

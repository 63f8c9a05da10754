"""Adding, merging and moving articles, many to a statement and still in their order.

Each statement gives up the interpreter's lock and waits for it. So these changes are rows for a
view, whose triggers carry them out.
"""

import apsw

from newsloom.contracts.updates_pb2 import Merge, Placement
from newsloom.lattice.index import erasable_text
from newsloom.lattice.index.schema import COPY, ROUTINE, WORDLESS, StoredText
from newsloom.runtime.sqlite import insert

_ADD, _MERGE, _MOVE, _FOLLOW = range(4)
_COLUMNS = "channel, key, published, thread, copy_of, marks, place, id, categories, language"
_COLUMNS += ", backfilled, wording"
_VIEW = f"""
CREATE TEMP VIEW placings (kind, {_COLUMNS}) AS SELECT 0, {_COLUMNS} FROM articles;
CREATE TEMP TRIGGER adding INSTEAD OF INSERT ON placings WHEN new.kind = {_ADD} BEGIN
    INSERT INTO articles ({_COLUMNS}) VALUES (new.{_COLUMNS.replace(", ", ", new.")});
END;
-- `key` is the thread that is absorbed.
CREATE TEMP TRIGGER merging INSTEAD OF INSERT ON placings WHEN new.kind = {_MERGE} BEGIN
    UPDATE articles SET thread = new.thread WHERE channel = new.channel AND thread = new.key;
END;
CREATE TEMP TRIGGER moving INSTEAD OF INSERT ON placings WHEN new.kind = {_MOVE} BEGIN
    UPDATE articles SET published = new.published, thread = new.thread, copy_of = new.copy_of,
        marks = marks & {WORDLESS} | new.marks WHERE channel = new.channel AND key = new.key;
END;
CREATE TEMP TRIGGER following INSTEAD OF INSERT ON placings WHEN new.kind = {_FOLLOW} BEGIN
    UPDATE articles SET thread = new.thread WHERE place IN (
        SELECT place FROM articles INDEXED BY by_original
        WHERE channel = new.channel AND copy_of = new.key AND copy_of != ''
    );
END
"""
_NO_TEXT = StoredText("", "", "", ())
_NOT_ADDED = (None,) * 6


def prepare(db: apsw.Connection) -> None:
    """Call it once for a connection that writes."""
    db.execute(_VIEW)


class Placings:
    """Of one channel. The file shows none of them until `flush`."""

    def __init__(self, db: apsw.Connection, channel: int) -> None:
        self._db, self._channel = db, channel
        self._rows: list[list[object]] = []
        self._texts: list[tuple[list[object], StoredText]] = []

    def add(self, placement: Placement, place: int, text: StoredText | None, received: int) -> None:
        """`received` is 0 unless it is back-filled."""
        fields = self._fields(placement, 0 if text else WORDLESS)
        self._rows.append([_ADD, *fields, place, *(text or _NO_TEXT)[:-1], received, None])
        if text:
            self._texts.append((self._rows[-1], text))

    def merge(self, merge: Merge) -> None:
        fields = self._channel, merge.absorbed, 0, merge.survivor, "", 0
        self._rows.append([_MERGE, *fields, *_NOT_ADDED])

    def move(self, placements: list[Placement]) -> None:
        """Their copies follow, since the threader does not list those that have left its window."""
        for kind in (_MOVE, _FOLLOW):
            self._rows += ([kind, *self._fields(each), *_NOT_ADDED] for each in placements)

    def flush(self) -> None:
        if self._texts:
            numbers = erasable_text.append(self._db, [text for _, text in self._texts])
            for (row, _), number in zip(self._texts, numbers, strict=True):
                row[-1] = number
        insert(self._db, "INSERT INTO placings", self._rows)
        self._rows, self._texts = [], []

    def _fields(self, each: Placement, marks: int = 0) -> tuple[int, str, int, int, str, int]:
        marks |= ROUTINE * each.routine | COPY * bool(each.copy_of)
        return self._channel, each.key, each.published_ms, each.thread, each.copy_of, marks

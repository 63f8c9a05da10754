"""Storing articles' words so that erasing them leaves no trace in the file.

These rows are only appended, and erased by zeros of the same length, so SQLite never moves or
copies them.
"""

from collections.abc import Sequence

import apsw
import numpy as np

from newsloom.lattice.index.schema import TEXT_COLUMNS, StoredText
from newsloom.runtime.sqlite import insert

# Deleting a row may move those on three neighbouring pages, which hold fewer than this.
MARGIN = 128
ZEROS = ", ".join(f"{column} = zeroblob(length({column}))" for column in TEXT_COLUMNS)


def append(db: apsw.Connection, stored_texts: Sequence[StoredText]) -> range:
    """Returns their numbers."""
    last = db.execute("SELECT coalesce(max(number), 0) FROM wordings").get
    numbers = range(last + 1, last + 1 + len(stored_texts))
    rows = [(number, *text.erasable) for number, text in zip(numbers, stored_texts, strict=True)]
    insert(db, "INSERT INTO wordings", rows)
    return numbers


def erase(db: apsw.Connection, numbers: Sequence[int]) -> None:
    db.executemany(f"UPDATE wordings SET {ZEROS} WHERE number = ?", [(n,) for n in numbers])


def reclaim(db: apsw.Connection, up_to: int) -> None:
    """Frees the erased rows that are far from any in use."""
    rows, used = (
        np.array([number for (number,) in db.execute(query, (up_to,))], np.int64)
        for query in (
            "SELECT number FROM wordings WHERE number <= ? ORDER BY number",
            "SELECT wording FROM articles WHERE wording <= ?",
        )
    )
    at = np.arange(len(rows))
    fences = np.concatenate([[-MARGIN - 1], np.searchsorted(rows, np.sort(used)), [len(rows)]])
    after = np.searchsorted(fences, at)
    free = rows[np.minimum(fences[after] - at, at - fences[after - 1]) > MARGIN]
    db.executemany("DELETE FROM wordings WHERE number = ?", [(n,) for n in free.tolist()])

"""The inverted index, in blocks of neighbouring articles.

A row for each posting would cost more than all the rest of indexing. So a full block is inverted
once and stored whole, and changing one of its articles just deletes it. Readers invert the few
blocks that are not stored.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import apsw
import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

from newsloom.domain.ranges import ranges
from newsloom.lattice.index.schema import CHANNEL_SHIFT, HELD, WITH_TEXT
from newsloom.lattice.ragged import Longs, bounds_of

BLOCK_SHIFT = 12
MAX_UNSTORED = 3  # full blocks, so that revising recent articles seldom inverts anything

TermIds = NDArray[np.uint64]
Shorts = NDArray[np.uint16]


class Block(NamedTuple):
    """Term `n`, in order of id, is held by `rows[bounds[n] : bounds[n + 1]]`, `counts` times."""

    terms: TermIds
    bounds: NDArray[np.uint32]
    rows: Shorts
    counts: Shorts

    @classmethod
    def of(cls, held: NDArray[np.void], rows: ArrayLike, sizes: ArrayLike) -> Self:
        """From the terms of the articles in `rows`, end to end."""
        ids = held["id"].copy()
        order = np.argsort(ids)
        terms, starts = np.unique(ids[order], return_index=True)
        bounds = np.append(starts, len(order)).astype("<u4")
        holders = np.repeat(np.asarray(rows, "<u2"), np.asarray(sizes, np.int64))
        return cls(terms, bounds, holders[order], held["count"][order])

    def find(self, terms: TermIds) -> tuple[Longs, Longs]:
        """Where each term's postings start, and how many there are."""
        start = self.bounds[np.searchsorted(self.terms, terms)].astype(np.int64)
        return start, self.bounds[np.searchsorted(self.terms, terms, "right")] - start


class Postings(NamedTuple):
    """Parallel arrays: a term's position in those asked for, an article's place, and a count."""

    term: Longs
    place: Longs
    counts: Shorts


class InvertedIndex(ABC):
    @abstractmethod
    def each(self, postings: bool = True) -> Iterator[tuple[int, Block]]:
        """The blocks, each with its first place."""

    def frequencies(self, terms: TermIds) -> Longs:
        """How many articles hold each term."""
        found = np.zeros(len(terms), np.int64)
        for _, block in self.each(postings=False):
            found += block.find(terms)[1]
        return found

    def postings(self, terms: TermIds) -> Postings:
        parts = [Postings(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.uint16))]
        for first, block in self.each():
            start, size = block.find(terms)
            at = ranges(start, size)
            term = np.repeat(np.arange(len(terms)), size)
            parts.append(Postings(term, first + block.rows[at].astype(np.int64), block.counts[at]))
        return Postings(*map(np.concatenate, zip(*parts, strict=True)))

    def totals(self, places: Longs) -> tuple[TermIds, Longs]:
        """Every term of the articles at the sorted `places`, and its total frequency."""
        terms, totals = [np.empty(0, np.uint64)], [np.empty(0, np.int64)]
        for first, block in self.each():
            wanted = np.zeros(1 << BLOCK_SHIFT, np.int64)
            low, high = np.searchsorted(places, [first, first + len(wanted)])
            wanted[places[low:high] - first] = 1
            total = np.diff(bounds_of(block.counts * wanted[block.rows])[block.bounds])
            terms.append(block.terms[total > 0])
            totals.append(total[total > 0])
        distinct, number = np.unique(np.concatenate(terms), return_inverse=True)
        return distinct, np.bincount(number, np.concatenate(totals)).astype(np.int64)


class Blocks(InvertedIndex):
    """Those of one channel of the index file."""

    def __init__(self, db: apsw.Connection, channel: int) -> None:
        self._db = db
        self._first = channel << CHANNEL_SHIFT
        self._inverted: dict[int, Block] = {}

    def forget(self, places: Iterable[int]) -> None:
        numbers = {(place >> BLOCK_SHIFT,) for place in places}
        self._db.executemany("DELETE FROM blocks WHERE number = ?", numbers)

    def store(self, arrived_before: int) -> None:
        """Stores the full blocks if one has just filled, or if too many have changed."""
        full = self._numbers()[:-1]
        query = "SELECT number FROM blocks WHERE number >= ? AND number < ?"
        stored = {number for (number,) in self._db.execute(query, (full.start, full.stop))}
        missing = [number for number in full if number not in stored]
        if len(missing) > MAX_UNSTORED or full.stop > (self._first + arrived_before) >> BLOCK_SHIFT:
            for number in missing:
                columns = [column.tobytes() for column in self._invert(number)]
                self._db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?)", (number, *columns))

    def each(self, postings: bool = True) -> Iterator[tuple[int, Block]]:
        columns = "rows, counts" if postings else "x'', x''"
        query = f"SELECT terms, bounds, {columns} FROM blocks WHERE number = ?"
        for number in self._numbers():
            if stored := self._db.execute(query, (number,)).fetchone():
                block = Block(*map(np.frombuffer, stored, ("<u8", "<u4", "<u2", "<u2")))
            elif (block := self._inverted.get(number)) is None:  # type: ignore[assignment]
                block = self._inverted[number] = self._invert(number)
            yield number << BLOCK_SHIFT, block

    def _numbers(self) -> range:
        ends = (self._first, self._first + (1 << CHANNEL_SHIFT))
        query = "SELECT {}(place) FROM articles WHERE place >= ? AND place < ?"
        low, high = (self._db.execute(query.format(f), ends).get for f in ("min", "max"))
        return range(0) if low is None else range(low >> BLOCK_SHIFT, (high >> BLOCK_SHIFT) + 1)

    def _invert(self, number: int) -> Block:
        first = number << BLOCK_SHIFT
        # In one step, since each gives up the interpreter's lock and waits for it.
        query = f"""SELECT json_group_array(json_array(place - ?1, length(terms))),
            CAST(coalesce(group_concat(terms, ''), '') AS BLOB)
            FROM {WITH_TEXT} WHERE place >= ?1 AND place < ?2"""
        listed, packed = self._db.execute(query, (first, first + (1 << BLOCK_SHIFT))).get
        found = orjson.loads(listed)
        sizes = [size // HELD.itemsize for _, size in found]
        return Block.of(np.frombuffer(packed, HELD), [row for row, _ in found], sizes)

"""Admission's records for an input of any length, with only the latest batch's in memory."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from newsloom.gatherer.admission.delivery import Arrival
from newsloom.gatherer.admission.known_articles import KeysByHash
from newsloom.runtime.spooling.key_index import KeyIndex
from newsloom.runtime.spooling.spool import Spool

Record = bytes | Arrival

_RUN = 1 << 15


class SpooledRecords(dict[str, Record]):
    """Stands in for `Identities.records`, with such reading as admitting does."""

    def __init__(self, arrival_at: Callable[[int], Arrival]) -> None:
        self._arrival_at = arrival_at
        self._keys = KeyIndex()
        self._find = self._keys.find
        # For each key, the row of its arrival or, inverted, the row of its identity.
        self._rows = array("i")
        self._identities = Spool()
        self._recent = super().keys()

    def __contains__(self, key: Any) -> bool:
        return key in self._recent or self._find(key) is not None

    def __iter__(self) -> Iterator[str]:
        new = [key for key in self._recent if self._find(key) is None]
        return chain(map(self._keys.__getitem__, range(len(self._keys))), new)

    def get(self, key: str) -> Record | None:  # type: ignore[override]
        if key in self._recent:
            return self[key]
        if (number := self._find(key)) is None:
            return None
        row = self._rows[number]
        return self._identities[~row] if row < 0 else self._arrival_at(row)

    def spool(self, arrivals: Sequence[Arrival], rows: Sequence[int]) -> None:
        """Call it after each batch, with the arrivals' rows."""
        row_of = dict(zip(map(id, arrivals), rows, strict=True))
        new: dict[str, int] = {}
        identities: list[bytes] = []
        first = len(self._identities)
        for key, record in self.items():
            if isinstance(record, tuple):  # which only a new key has
                new[key] = row_of[id(record)]
                continue
            row = ~(first + len(identities))
            identities.append(record)
            if (number := self._find(key)) is None:
                new[key] = row
            else:
                self._rows[number] = row
        self._identities.extend(identities)
        self._keys.extend(new)
        self._rows.extend(new.values())
        self.clear()


class SpooledKeysByHash(KeysByHash):
    """Once an article is embargoed, this has every other, in 16 bytes each."""

    def __init__(self) -> None:
        self._recent: dict[int, dict[str, None]] = {}
        self._spooled = Spool()
        self._runs: list[tuple[int, array[int]]] = []  # each one's first row, and its sorted hashes

    def add(self, hashed: int, key: str) -> None:
        self._recent.setdefault(hashed, {})[key] = None
        if len(self._recent) == _RUN:
            rows = [(each, key) for each in sorted(self._recent) for key in self._recent[each]]
            self._runs.append((len(self._spooled), array("Q", (each for each, _ in rows))))
            self._spooled.extend([key.encode() for _, key in rows])
            self._recent.clear()

    def latest(self, hashed: int) -> Iterable[str]:
        earlier = (
            self._spooled[first + at].decode()
            for first, hashes in self._runs
            for at in range(bisect_left(hashes, hashed), bisect_right(hashes, hashed))
        )
        return reversed(dict.fromkeys(chain(earlier, self._recent.get(hashed, ()))))

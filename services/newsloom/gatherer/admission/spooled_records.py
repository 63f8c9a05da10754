"""Admission's records for an input of any length, with only the latest batch's in memory."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from newsloom.gatherer.admission.delivery import Arrival
from newsloom.runtime.spooling.key_index import KeyIndex
from newsloom.runtime.spooling.spool import Spool

Record = bytes | Arrival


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

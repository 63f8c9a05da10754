"""The 24 bytes that stay of an old article, so that no later one under its id overwrites it."""

import struct
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from xxhash import xxh3_64_intdigest

from newsloom.contracts.identities_pb2 import Identity

# A hash of its key, the hash of its text, and its publication time.
_ROW = struct.Struct("<QQq")
# Rows are stored in pages, of which only the last is ever rewritten.
_PAGE = "forgotten/"
_PAGE_BYTES = _ROW.size * 20_000


class Forgotten:
    def __init__(self, records: dict[str, bytes]) -> None:
        """Takes its pages out of `records`."""
        pages: list[bytes] = []
        while page := records.pop(f"{_PAGE}{len(pages)}", None):
            pages.append(Identity.FromString(page).forgotten)
        self._rows = bytearray().join(pages)
        self._sort()

    def __len__(self) -> int:
        return len(self._keys)

    def get(self, key: str) -> Identity | None:
        hashed = xxh3_64_intdigest(key.encode())
        place = bisect_right(self._keys, hashed) - 1
        if place < 0 or self._keys[place] != hashed:
            return None
        _, text, published_ms = _ROW.unpack_from(self._rows, self._order[place] * _ROW.size)
        return Identity(text=text, published_ms=published_ms, out=True, trimmed=True)

    def add(self, articles: Iterable[tuple[str, Identity]]) -> dict[str, bytes]:
        """Gives the pages to store."""
        before = len(self._rows)
        for key, each in articles:
            self._rows += _ROW.pack(xxh3_64_intdigest(key.encode()), each.text, each.published_ms)
        if len(self._rows) == before:
            return {}
        self._sort()
        return {
            f"{_PAGE}{start // _PAGE_BYTES}": Identity(
                forgotten=bytes(self._rows[start : start + _PAGE_BYTES])
            ).SerializeToString()
            for start in range(before - before % _PAGE_BYTES, len(self._rows), _PAGE_BYTES)
        }

    def _sort(self) -> None:
        self._keys: Sequence[int] = ()
        self._order: Sequence[int] = ()
        if self._rows:
            import numpy as np  # slow to import, and most feeds forget nothing for a year

            keys = np.frombuffer(self._rows, "<u8")[::3].astype(np.uint64)
            order = keys.argsort(kind="stable").astype(np.uint32)
            self._keys, self._order = keys[order].data, order.data

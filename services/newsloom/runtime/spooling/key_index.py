"""A hash table of very many keys, at about 30 bytes of memory a key where a dict takes 150."""

from array import array
from collections.abc import Collection

import numpy as np

from newsloom.runtime.spooling.spool import Spool

_LOW_BITS = 0xFFFF_FFFF


class KeyIndex:
    """Numbers distinct keys from 0, in the order that they are added."""

    def __init__(self) -> None:
        self._keys = Spool()
        self._hashes = array("I")
        self._slots = array("I", [0])  # a key's number plus 1, by linear probing
        self._mask = 0

    def __len__(self) -> int:
        return len(self._hashes)

    def __getitem__(self, number: int) -> str:
        return self._keys[number].decode()

    def find(self, key: str) -> int | None:
        hashed = hash(key) & _LOW_BITS
        slot = hashed & self._mask
        while found := self._slots[slot]:
            if self._hashes[found - 1] == hashed and self[found - 1] == key:
                return found - 1
            slot = (slot + 1) & self._mask
        return None

    def extend(self, keys: Collection[str]) -> None:
        """None of them may be in it yet."""
        first = len(self)
        self._keys.extend(list(map(str.encode, keys)))
        hashes = np.fromiter(map(hash, keys), np.int64, len(keys))
        self._hashes.frombytes(hashes.astype(np.uint32).tobytes())
        if 2 * len(self) > len(self._slots):
            first, self._mask = 0, (2 << len(self).bit_length()) - 1
            self._slots = array("I", [0]) * (self._mask + 1)
        table = np.frombuffer(self._slots, np.uint32)
        numbers = np.arange(first + 1, len(self) + 1, dtype=np.uint32)
        slots = np.frombuffer(self._hashes, np.uint32)[first:] & self._mask
        while len(numbers):
            is_free = table[slots] == 0
            table[slots[is_free]] = numbers[is_free]
            is_left = table[slots] != numbers  # the slot was taken, perhaps just now
            numbers, slots = numbers[is_left], (slots[is_left] + 1) & self._mask

"""The `history` in answers and cursors: a sequence number, and a digest of the updates up to it.

A restored or rethreaded channel uses sequence numbers again, but with other digests.
"""

import re
from typing import NamedTuple, Self

from newsloom.domain.errors import UserError

_WRITTEN = re.compile(r"([0-9]{1,18})-([0-9a-f]{16})")


class History(NamedTuple):
    sequence: int
    digest: int

    def __str__(self) -> str:
        return f"{self.sequence}-{self.digest:016x}"

    @classmethod
    def parse(cls, written: str) -> Self:
        """An empty one is the start, which every history shares."""
        if not written:
            return cls(0, 0)
        if parts := _WRITTEN.fullmatch(written):
            return cls(int(parts[1]), int(parts[2], 16))
        raise UserError("history must be as an earlier answer gave it")

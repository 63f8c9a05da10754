"""How far a webhook has got, and when to try again."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import orjson

from newsloom.domain.errors import UserError

FORMAT = 2
FIRST_RETRY_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 600.0


@dataclass(frozen=True)
class Progress:
    sequence: int
    target: str  # a digest of the URL that the failures below are about
    history: str = ""
    failures: int = 0
    retry_at: float = 0
    gone: bool = False  # it answered 410

    def reached(self, sequence: int, history: str) -> "Progress":
        return Progress(sequence, self.target, history)

    def failed(self, now: float, retry_after: float, jitter: float) -> Self:
        """There is no last try, since skipping an update would break the order."""
        wait = max(retry_after, FIRST_RETRY_SECONDS * 2 ** min(self.failures, 20) * jitter)
        retry_at = now + min(wait, LONGEST_RETRY_SECONDS)
        return replace(self, failures=self.failures + 1, retry_at=retry_at)

    def packed(self) -> str:
        return orjson.dumps(asdict(self) | {"format": FORMAT}).decode()

    @classmethod
    def unpacked(cls, packed: str, target: str) -> Self:
        """A new URL keeps the place, and starts with a clean record."""
        stored = orjson.loads(packed)
        if stored.pop("format") > FORMAT:
            raise UserError("a webhook's cursor was written by a newer Newsloom; upgrade this one")
        found = cls(**stored)
        return found if found.target == target else cls(found.sequence, target, found.history)


def sequence_in(packed: str) -> int:
    return int(orjson.loads(packed)["sequence"])

"""The interfaces through which a gatherer stores its state and sends articles."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Protocol

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import UserError

Entries = dict[str, bytes]
Edits = Mapping[str, bytes | None]  # None deletes the entry

# Returns once one feed's articles are durable, unless the store waits for that before it next
# commits. It may be given the same articles again.
Send = Callable[[Sequence[Article]], None]


class StageFailed(UserError):
    """From `Send`: a stage failed on its input, and would fail on the same again."""


# The start of an entry's name in the store. Any other entry is an identity.
HOLD = "hold/"
DEAD_LETTER = "aside/"
OUTBOX = "outbox"
EXPIRY = "expires/"


def has_text(name: str) -> bool:
    return name == OUTBOX or name.startswith((HOLD, DEAD_LETTER))


def is_identity(name: str) -> bool:
    return not (has_text(name) or name.startswith(EXPIRY))


class AdmissionStore(Protocol):
    """Each feed's identities, holds, expiries and outbox: what must never be lost."""

    batch_scale: int  # how many of the usual batches one commit may hold

    def owns(self, feed: str) -> bool:
        """Whether this gatherer, and no other, is to poll the feed and write its entries."""

    def unfinished(self) -> set[str]:
        """Feeds of ours with an article held, dead-lettered or in the outbox."""

    def feeds(self) -> list[str]:
        """Those of ours that have any entry."""

    def every_feed(self) -> list[str]:
        """The same, whoever owns them. It may read the whole store."""

    def load(self, feed: str) -> Entries: ...

    def identities(self, feed: str, keys: Collection[str]) -> Entries:
        """Those of these that the feed has."""

    def history(self, feeds: Collection[str]) -> Iterable[tuple[str, str, bytes | None]]:
        """Edits that add up to these feeds' entries, whoever owns them: feed, name and value."""

    def commit(self, feed: str, edits: Edits, erase: bool = False) -> None:
        """Atomic and durable. With `erase`, text deleted so far must not linger on disk."""


class Cursors(Protocol):
    """How far each feed has been read, and its health. Losing these only repeats some work."""

    def read(self, table: str) -> Entries: ...

    def write(self, table: str, edits: Edits) -> None: ...

"""What a follower of one thread is sent, through merges, splits and undos."""

from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.lineage import descendants, last_revival
from newsloom.publisher.archive.rows import Change
from newsloom.publisher.archive.snapshot import AMONG, LARGEST_ID
from newsloom.runtime.errors import NotFound

_EVER_EXISTED = """
SELECT EXISTS (SELECT 1 FROM threads WHERE id = ?1)
    OR EXISTS (SELECT 1 FROM touches WHERE thread = ?1)
    OR EXISTS (SELECT 1 FROM lineage WHERE origin = ?1)
"""


class Family:
    """A thread, whatever it is merged into, and whatever splits from those."""

    def __init__(self, snapshot: Snapshot, thread: int) -> None:
        if thread > LARGEST_ID or not snapshot.run(_EVER_EXISTED, thread).get:
            raise NotFound(f"there is no thread {thread} in channel {snapshot.head.channel!r}")
        self._snapshot = snapshot
        self.members = descendants(snapshot.run, thread)
        # A follower may hold articles of those that only an undone merge led to, so their
        # changes pass until the last undo, which has it drop them all.
        self.ever = descendants(snapshot.run, thread, undone_too=True)
        self._lapsed = self.ever.keys() - self.members.keys()
        self._parted = max(last_revival(snapshot.run, each) for each in self.ever)

    def changes(self, after: int, through: int, limit: int) -> list[Change]:
        sql = "SELECT sequence FROM touches WHERE thread = ? AND sequence BETWEEN ? AND ? LIMIT ?"
        sequences: set[int] = set()
        for thread, since in self.ever.items():
            last = min(through, self._parted) if thread in self._lapsed else through
            rows = self._snapshot.run(sql, thread, max(since, after + 1), last, limit)
            sequences.update(sequence for (sequence,) in rows)
        return self._snapshot.changes_numbered(sorted(sequences)[:limit])

    def widened(self, change: Change) -> Change:
        """With the articles that come into the follower's view, or leave it, without moving."""
        keys, threads = set(change.keys), set(change.threads)
        if any(self.members.get(survivor) == change.sequence for _, survivor in change.merged):
            keys |= self._keys_in({t for t, n in self.members.items() if n >= change.sequence})
        if change.sequence == self._parted:
            threads |= self._lapsed
            keys |= self._keys_in(self._lapsed)
            keys.update(*(self._snapshot.keys_touched(t, change.sequence) for t in self._lapsed))
        return change._replace(keys=sorted(keys), threads=sorted(threads))

    def _keys_in(self, threads: set[int]) -> set[str]:
        source = f"articles WHERE thread {AMONG}"
        return {key for (key,) in self._snapshot.table("key", source, listed(threads))}

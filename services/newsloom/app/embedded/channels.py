"""The threader's channels in their SQLite store, which keeps each batch until it is published."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO

from google.protobuf.proto import parse_length_prefixed

from newsloom.app.embedded.folder import REMEDY, DataFolder
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.threader_pb2 import MatchResponse
from newsloom.contracts.updates_pb2 import LogEntry, ThreaderInput
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.gatherer.store.sqlite import LedgerCount
from newsloom.runtime.errors import NotFound
from newsloom.runtime.metrics import WINDOW_SIZE
from newsloom.runtime.sqlite import padded, unpadded
from newsloom.runtime.state.protocol import Changes, Stored
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.channel import Channel, Step
from newsloom.threader.loaded_channels import LoadedChannels
from newsloom.threader.profile import Profile
from newsloom.threader.recovery import PartitionState, of_channel, updates
from newsloom.threader.rpc import DEFAULT_CHANNEL
from newsloom.threader.state.channel_state import StateError
from newsloom.threader.state.old_terms import ArticlesOf

OWNER = "run"  # the folder's lock already keeps out any other
UNPUBLISHED = "unpublished"  # the one table that holds articles' text: a field for each batch
LEDGER, COMMITS = "ledger", b"commits"


class Channels:
    """Not for two threads at once, except that one may `store` while another decides."""

    def __init__(self, store: SqliteState, profile: Profile, folder: DataFolder) -> None:
        self._store, self._profile, self._folder = store, profile, folder
        self.ledger = LedgerCount()
        self.load()

    def load(self) -> None:
        """Forgets whatever was decided and not stored."""
        stored = self._store.claim(OWNER)
        state, self.offset = PartitionState.of(stored), stored.offset
        self._decided = self.offset  # which runs ahead while a batch is being stored
        self.pending = pending_in(stored)  # what an earlier run may not have published
        self._batches = sorted(stored.tables.get(UNPUBLISHED, {}))
        self.ledger.threaded = int(stored.tables.get(LEDGER, {}).get(COMMITS, 0))
        state.channels.setdefault(DEFAULT_CHANNEL, {})  # so that a draft can be matched at once
        self._channels: dict[str, Channel] = {}
        self._loaded = LoadedChannels()
        try:
            for name, tables in state.channels.items():
                self._channels[name] = self._loaded.use(Channel(name, self._profile, tables))
                WINDOW_SIZE.labels(name).set(self._channels[name].window_size)
        except StateError as error:
            raise UserError(f"{self._folder.threader} is damaged ({error}); {REMEDY}") from None
        except UserError as error:
            raise UserError(f"cannot resume {self._folder.path}: {error}") from None

    def update_terms(self, archived: ArticlesOf, analyze: Analyze) -> None:
        """Analyses again the held articles of format 1."""

        def articles_of(channel: str, keys: Sequence[str]) -> dict[str, Article]:
            waiting = (entry.article.article for entry in self.pending if entry.channel == channel)
            return {**archived(channel, keys), **{article.key: article for article in waiting}}

        for name, channel in self._channels.items():
            if changes := channel.update_terms(articles_of, analyze):
                self._commit(self.offset, of_channel(name, changes))

    def sequences(self) -> dict[str, int]:
        return {name: channel.sequence for name, channel in self._channels.items()}

    def pending_updates(self) -> dict[str, int]:
        return Counter(update.channel for update in updates(self.pending))

    def match(self, name: str, draft: AnalyzedBatch) -> MatchResponse:
        if name not in self._channels:
            raise NotFound(f"there is no channel {name!r}")
        return self._loaded.use(self._channels[name]).match(draft)

    def decide(self, name: str, inputs: Sequence[ThreaderInput]) -> Step:
        if name not in self._channels:
            self._channels[name] = Channel(name, self._profile, {})
        channel = self._loaded.use(self._channels[name])
        step = channel.process(inputs, range(self._decided, self._decided + len(inputs)))
        self._decided += len(inputs)
        WINDOW_SIZE.labels(name).set(channel.window_size)
        return step

    def store(self, name: str, step: Step, inputs: int, unpublished: int) -> None:
        """The step's entries take the place of all but the last `unpublished` batches."""
        published = len(self._batches) - unpublished
        gone: dict[bytes, bytes | None] = dict.fromkeys(self._batches[:published])
        new = {b"%020d" % self.offset: _packed(step.entries)} if step.entries else {}
        changes = of_channel(name, step.changes) | {UNPUBLISHED: gone | new}
        self._commit(self.offset + inputs, changes)
        self._batches = [*self._batches[published:], *new]

    def erase_pending(self) -> None:
        """Leaves no trace on disk of the stored entries, or of anything deleted before."""
        self._commit(self.offset, {UNPUBLISHED: dict.fromkeys(self._batches)})
        self._batches, self.pending = [], []
        self._store.scrub()

    def _commit(self, offset: int, changes: Changes) -> None:
        commits = max(self.ledger.commits, self.ledger.threaded)
        self._store.commit(
            OWNER, self.offset, offset, changes | {LEDGER: {COMMITS: b"%d" % commits}}
        )
        self.offset, self.ledger.threaded = offset, commits


def _packed(entries: Sequence[LogEntry]) -> bytes:
    """As `parse_length_prefixed` reads them. Its twin for writing takes twice as long."""
    parts = [padded(b"")]
    for entry in entries:
        packed = entry.SerializeToString()
        parts += _varint(len(packed)), packed
    return b"".join(parts)


@lru_cache(1 << 14)
def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def pending_in(stored: Stored) -> list[LogEntry]:
    batches = sorted(stored.tables.get(UNPUBLISHED, {}).items())
    packed, entries = BytesIO(b"".join(unpadded(value) for _, value in batches)), []
    while (entry := parse_length_prefixed(LogEntry, packed)) is not None:
        entries.append(entry)
    return entries

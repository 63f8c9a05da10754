"""One partition's channels: taking them over, and the order in which a batch is committed."""

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from newsloom.contracts.articles_pb2 import Analysis, Article
from newsloom.contracts.threader_pb2 import MatchResponse
from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.domain.signature import encoder_of
from newsloom.domain.withdrawal import removes_words
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.errors import NotFound, Unavailable
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.consumer import Message
from newsloom.runtime.kafka.dead_letters import DeadLetter, set_aside
from newsloom.runtime.kafka.producer import FencingProducer, Producer, Record
from newsloom.runtime.metrics import ARTICLES, LATENCY_SECONDS, UPDATES, WINDOW_SIZE
from newsloom.runtime.state.protocol import Changes, Conflict
from newsloom.runtime.state.redis import RedisState
from newsloom.threader import decode, recovery
from newsloom.threader.channel import Channel, Step
from newsloom.threader.decode import STAGE, Item
from newsloom.threader.loaded_channels import LoadedChannels
from newsloom.threader.profile import Profile
from newsloom.threader.recovery import PartitionState, PublishedLog
from newsloom.threader.state.channel_state import StateError
from newsloom.threader.state.old_terms import is_outdated


def store_of(cluster: Cluster, number: int) -> RedisState:
    return RedisState(cluster, f"{STAGE}:{number}")


def address_of(owner: str) -> str:
    return owner.partition(" ")[0]


class Partition:
    """`address` is where other threaders can reach this one.

    `scrub` is called whenever Redis's files may hold words that have since been removed.
    """

    def __init__(
        self,
        cluster: Cluster,
        number: int,
        profile: Profile,
        address: str,
        producer: Producer,
        analyze: Analyze,
        scrub: Callable[[], None] = lambda: None,
    ) -> None:
        self._cluster = cluster
        self._number = number
        self._profile = profile
        self._producer = producer
        self._analyze = analyze
        self._scrub = scrub
        self._owner = f"{address} {uuid.uuid4().hex}"
        self._store = store_of(cluster, number)
        self._channels: dict[str, Channel] = {}
        self._loaded = LoadedChannels()
        self._offset = 0
        self._lock = threading.Lock()
        self.settled = False  # all that is in memory has been published
        # Fenced first, so that nothing is added to the log once we have read it.
        self._log = FencingProducer(cluster, f"{STAGE}.{number}")
        try:
            self._take_over()
        except BaseException:
            self.close()
            raise

    def process(self, messages: Sequence[Message]) -> None:
        with self._lock:
            self.settled = False
            # 1. Decide, in memory. A crash here has changed nothing.
            entries, changes, letters = self._decide(messages)
            set_aside(self._cluster, self._producer, letters)
            # 2. Store the new state with its entries, if we are still the owner. From here on,
            #    the next owner publishes these very entries if we do not.
            self._commit(messages[-1].offset + 1, changes | recovery.pending_changes(entries))
            # 3. Publish them in one transaction, which Kafka refuses if we have been deposed.
            # 4. Forget them. After a crash before this, the next owner finds them in the log.
            self._publish(entries)
            self.settled = True
        # 5. The worker loop commits the consumer group's offset, which is only a hint to us.
        if any(map(removes_words, entries)):
            self._scrub()
        self._measure(entries)

    def resume(self, committed: int) -> int:
        if self._store.head() != (self._owner, self._offset):
            raise Conflict("Redis has another owner or offset for the partition")
        return self._offset

    def match(self, channel: str, draft: AnalyzedBatch) -> MatchResponse:
        with self._lock:
            if not self.settled:
                raise Unavailable("the channel is changing hands; try again")
            if channel not in self._channels:
                raise NotFound(f"there is no channel {channel!r}")
            return self._loaded.use(self._channels[channel]).match(draft)

    def close(self) -> None:
        with self._lock:
            self.settled = False
            for name in self._channels:
                with suppress(KeyError):
                    WINDOW_SIZE.remove(name)
            self._channels, self._loaded = {}, LoadedChannels()
        self._log.close()

    def _take_over(self) -> None:
        # A broker that is killed in mid-commit can forget to end the transaction in the log, and
        # then every reader waits there. Our next abort ends it, and we thread its input again.
        self._log.send_unseen([Record(self._cluster.topics.events, b"owner", None, self._number)])
        stored = self._store.claim(self._owner)
        state = PartitionState.of(stored)
        self._offset = state.offset
        log = PublishedLog(self._cluster, self._number)
        expected = list(recovery.updates(state.pending))
        found = log.updates_since(state.log_end, len(expected) + 1)
        is_in_step = log.has_update_before(state.log_end) and found in ([], expected)
        if not (is_in_step and self._load(state)):
            state = log.rebuilt(self._profile)
            self._commit(state.offset, recovery.replacement_changes(stored, state))
            self._open_channels(state)
        elif found:
            end = log.end_of_updates(state.log_end)
            self._commit(self._offset, recovery.published_changes(len(state.pending), end))
        else:
            self._publish(state.pending)
        if strays := [name for name in self._channels if not self._belongs(name)]:
            raise UserError(
                f"channel {strays[0]!r} no longer maps to its partition, {self._number}; "
                "the topics' partition count must never change"
            )
        self._update_terms()
        self.settled = True
        self._scrub()  # the last owner may not have got to it, or Redis may be from a backup
        self._measure([])

    def _update_terms(self) -> None:
        def articles_of(channel: str, keys: Sequence[str]) -> dict[str, Article]:
            return PublishedLog(self._cluster, self._number).articles(channel, keys)

        for name, channel in self._channels.items():
            if changes := channel.update_terms(articles_of, self._analyze):
                self._commit(self._offset, recovery.of_channel(name, changes))

    def _load(self, state: PartitionState) -> bool:
        try:
            self._open_channels(state)
        except StateError:
            return False
        return True

    def _open_channels(self, state: PartitionState) -> None:
        self._channels = {
            name: self._loaded.use(Channel(name, self._profile, tables))
            for name, tables in state.channels.items()
        }

    def _decide(
        self, messages: Sequence[Message]
    ) -> tuple[list[LogEntry], Changes, list[DeadLetter]]:
        entries: list[LogEntry] = []
        changes: Changes = {}
        channels, letters = decode.by_channel(messages, self._belongs)
        for name, items in channels.items():
            for analyzed in (item.input.analyzed for item in items):
                if analyzed.HasField("article") and not self._can_use(analyzed.analysis):
                    analyzed.analysis.CopyFrom(self._analyze([analyzed.article]).analysis(0))
            step = self._thread(name, items, letters)
            entries += step.entries
            changes |= recovery.of_channel(name, step.changes)
        return entries, changes, letters

    def _can_use(self, analysis: Analysis) -> bool:
        """Not if it waited in the topic through an upgrade, or comes from another encoder."""
        if (encoder := encoder_of(analysis.signature)) != self._profile.encoder:
            _warn_of_encoder(encoder, self._profile.encoder)
        return encoder == self._profile.encoder and not is_outdated(analysis)

    def _thread(self, name: str, items: list[Item], letters: list[DeadLetter]) -> Step:
        if name not in self._channels:
            self._channels[name] = Channel(name, self._profile, {})
        while True:
            try:
                return decode.thread(self._loaded.use(self._channels[name]), items)
            except Exception:
                # The channel may be half changed, so it starts again from what is stored.
                if (found := decode.first_failure(self._stored_channel(name), items)) is None:
                    raise
            del items[found[0]]
            letters.append(found[1])
            self._channels[name] = self._stored_channel(name)

    def _stored_channel(self, name: str) -> Channel:
        tables = PartitionState.of(self._store.load(self._owner)).channels.get(name, {})
        return Channel(name, self._profile, tables)

    def _commit(self, offset: int, changes: Changes) -> None:
        self._store.commit(self._owner, self._offset, offset, changes)
        self._offset = offset

    def _publish(self, entries: list[LogEntry]) -> None:
        if entries:
            offsets = self._log.send(tail.records(self._cluster.topics, entries, self._number))
            self._commit(self._offset, recovery.published_changes(len(entries), offsets[-1] + 1))

    def _belongs(self, channel: str) -> bool:
        topic = self._cluster.topics.analyzed
        return self._cluster.partition_of(topic, channel.encode()) == self._number

    def _measure(self, entries: list[LogEntry]) -> None:
        now = time.time()
        articles = [entry.article.article for entry in entries if entry.HasField("article")]
        ARTICLES.labels(STAGE).inc(len(articles))
        for article in articles:
            LATENCY_SECONDS.observe(now - max(article.received_ms, article.embargo_until_ms) / 1000)
        for name, count in Counter(each.channel for each in recovery.updates(entries)).items():
            UPDATES.labels(name).inc(count)
        for name, channel in self._channels.items():
            WINDOW_SIZE.labels(name).set(channel.window_size)


@cache  # so that it is said once
def _warn_of_encoder(theirs: str, ours: str) -> None:
    logging.getLogger(__name__).warning(
        "a preprocessor has another encoder, so the threader analyses its articles again, slowly",
        extra={"encoder": theirs, "remedy": f"set NEWSLOOM_THREADER_ENCODER={ours} for it too"},
    )

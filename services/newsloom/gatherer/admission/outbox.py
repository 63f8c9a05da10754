"""A transactional outbox: one feed's decisions are stored with their articles, and then sent.

Not for use by two threads at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from newsloom.contracts.articles_pb2 import Article, Articles
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission import embargo
from newsloom.gatherer.admission.decider import Admission, Admitted, Policy
from newsloom.gatherer.admission.delivery import Arrival
from newsloom.gatherer.admission.refusal import Outcome
from newsloom.gatherer.store.protocol import (
    DEAD_LETTER,
    EXPIRY,
    HOLD,
    OUTBOX,
    AdmissionStore,
    Edits,
    Entries,
    Send,
    StageFailed,
)
from newsloom.runtime.metrics import ARTICLES

OnDeadLetter = Callable[[Article, str], None]

BATCH_ARTICLES = 500
BATCH_BYTES = 1 << 20

Outcomes = list[Outcome]
Texts = Sequence[tuple[Article, str]]


class Sender:
    """Keeps an article that a stage fails on as a dead letter, so that its feed can go on."""

    def __init__(
        self,
        feed: str,
        store: AdmissionStore,
        send: Send,
        on_dead_letter: OnDeadLetter,
        dead_letters: dict[str, Article],
    ) -> None:
        self._feed, self._store, self._send, self._on_dead_letter = (
            feed,
            store,
            send,
            on_dead_letter,
        )
        self.dead_letters = dead_letters

    def retry(self) -> None:
        waiting = sorted(
            self.dead_letters.values(), key=lambda each: (each.received_ms, each.published_ms)
        )
        for article in waiting:
            self._send_alone(article)

    def send(self, articles: Sequence[Article]) -> None:
        if not (
            self.dead_letters and any(article.key in self.dead_letters for article in articles)
        ):
            with suppress(StageFailed):
                self._send(articles)
                return
        for article in articles:
            self._send_alone(article)

    def _send_alone(self, article: Article) -> None:
        key, before = article.key, self.dead_letters.get(article.key)
        if before:
            if before.revision > article.revision:
                return  # an outbox, sent again
            article.replaces = before.replaces  # the dead letter never arrived
        try:
            self._send([article])
        except StageFailed as error:
            packed = article.SerializeToString()
            self._store.commit(self._feed, {DEAD_LETTER + key: packed}, erase=before is not None)
            self.dead_letters[key] = Article.FromString(packed)
            self._on_dead_letter(article, str(error))
        else:
            if before:
                self._store.commit(self._feed, {DEAD_LETTER + key: None}, erase=True)
                del self.dead_letters[key]


class FeedOutbox:
    """After any error its memory may be ahead of the store, so it must be opened afresh."""

    def __init__(
        self,
        feed: str,
        store: AdmissionStore,
        send: Send,
        on_dead_letter: OnDeadLetter,
        policy: Policy,
    ) -> None:
        self._feed, self._store = feed, store
        entries = store.load(feed)
        unsent = entries.pop(OUTBOX, None)
        self.holds = _take_articles(entries, HOLD)
        self.expiries = _take(entries, EXPIRY)
        self.sender = Sender(
            feed, store, send, on_dead_letter, _take_articles(entries, DEAD_LETTER)
        )
        self.admission = Admission(feed, entries, policy)
        self.admission.migrate(self.holds.values())
        self.outbox_stored = unsent is not None
        self._find_due()
        self.held_open = sum(not held.embargo_until_ms for held in self.holds.values())
        if unsent:
            # It may have gone already; the threader drops a key and revision that it has seen.
            self.sender.send(Articles.FromString(unsent).articles)
        self.sender.retry()

    def take(
        self, arrivals: Sequence[Arrival], channel: str, now_ms: int, texts: Texts
    ) -> Outcomes:
        """`texts` replace summaries, but not in identities, which the next poll must match."""
        admitted = self.admission.admit(arrivals, channel, now_ms)
        changes = self.admission.known.take_changes()
        for article, text in texts:
            if article.key:
                article.body = text
        self._record(admitted, changes)
        return admitted.outcomes

    def release(self, now_ms: int) -> None:
        due = sorted(
            (held for held in self.holds.values() if self._release_ms(held) <= now_ms),
            key=lambda held: (held.embargo_until_ms, held.published_ms, held.received_ms),
        )
        for run in batches(due):
            admitted = self.admission.release(due[run], now_ms)
            self._record(admitted, self.admission.known.take_changes())
        self._find_due()

    def cancel(self, keys: Iterable[str], channel: str, now_ms: int) -> None:
        admitted = self.admission.cancel(keys, channel, now_ms)
        self._record(admitted, self.admission.known.take_changes())

    def forget(self, now_ms: int) -> None:
        self.admission.known.forget(now_ms)
        self._record(Admitted(), self.admission.known.take_changes())

    def set_expiries(self, edits: Edits) -> None:
        self._store.commit(self._feed, {EXPIRY + id: value for id, value in edits.items()})
        for id, value in edits.items():
            if value is None:
                self.expiries.pop(id, None)
            else:
                self.expiries[id] = value

    def clear_outbox(self) -> None:
        if self.outbox_stored:
            self._store.commit(self._feed, {OUTBOX: None})
            self.outbox_stored = False

    def _record(self, admitted: Admitted, edits: dict[str, bytes | None]) -> None:
        """Decisions and their articles are stored as one, before anything is sent.

        Sending first would let a crash give one revision number to two different versions.
        """
        for key, held in admitted.holds.items():
            edits[HOLD + key] = held.SerializeToString() if held else None
        if admitted.articles:
            edits[OUTBOX] = Articles(articles=admitted.articles).SerializeToString()
        if not edits:
            return
        killed = any(article.status in WITHDRAWALS for article in admitted.articles)
        self._store.commit(self._feed, edits)
        if admitted.articles:
            self.outbox_stored = True
            self.sender.send(admitted.articles)
            ARTICLES.labels("gatherer").inc(len(admitted.articles))
        if killed:
            self._store.commit(self._feed, {OUTBOX: None}, erase=True)
            self.outbox_stored = False
        for key, held in admitted.holds.items():
            if before := self.holds.pop(key, None):
                self.held_open -= not before.embargo_until_ms
            if held:
                # A copy, since a part of a request keeps the whole of it in memory.
                self.holds[key] = Article.FromString(held.SerializeToString())
                self.held_open += not held.embargo_until_ms
                # It may be too early once a hold has moved or ended, which `release` puts right.
                self.due_ms: float = min(self.due_ms, self._release_ms(held))

    def _find_due(self) -> None:
        self.due_ms = min(map(self._release_ms, self.holds.values()), default=float("inf"))

    def _release_ms(self, held: Article) -> float:
        holds_open = self.admission.policy.hold_open_embargoes
        return embargo.end_of(held) if holds_open else held.embargo_until_ms


def _take(entries: Entries, prefix: str) -> Entries:
    names = [name for name in entries if name.startswith(prefix)]
    return {name.removeprefix(prefix): entries.pop(name) for name in names}


def _take_articles(entries: Entries, prefix: str) -> dict[str, Article]:
    return {key: Article.FromString(packed) for key, packed in _take(entries, prefix).items()}


def batches(articles: Sequence[Article], scale: int = 1) -> Iterator[slice]:
    """Cuts articles into batches, bounded in number and in bytes."""
    most, most_bytes = BATCH_ARTICLES * scale, BATCH_BYTES * scale
    start = size = 0
    for place, article in enumerate(articles):
        added = article.ByteSize()
        if place > start and (place - start == most or size + added > most_bytes):
            yield slice(start, place)
            start, size = place, 0
        size += added
    if articles:
        yield slice(start, len(articles))

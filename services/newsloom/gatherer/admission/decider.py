"""Decides for one feed which arrivals are sent on, held under embargo or refused."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from newsloom.contracts.articles_pb2 import (
    PRECISION_RECEIPT,
    STATUS_CANCELED,
    STATUS_WITHHELD,
    Article,
    Status,
)
from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.contracts.identities_pb2 import Identity
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission import embargo, identity_match, kills, likeness, refusal, versions
from newsloom.gatherer.admission.canonical_url import canonical, without_tracking
from newsloom.gatherer.admission.delivery import Arrival, Delivery
from newsloom.gatherer.admission.identity_match import Known, Match
from newsloom.gatherer.admission.known_articles import Identities
from newsloom.gatherer.admission.refusal import Outcome


@dataclass(frozen=True)
class Policy:
    """What admission is told from outside: the feed's settings, and others' kills."""

    hold_open_embargoes: bool = True
    cancel_is_final: bool = True
    killed_keys: Collection[str] = frozenset()
    # What was killed in the channel's former feeds, any of which may be this one's earlier name.
    former_kills: Callable[[], Identities] = lambda: Identities({})


@dataclass
class Admitted:
    articles: list[Article] = field(default_factory=list)
    # Changes to what is held: None where a hold has ended.
    holds: dict[str, Article | None] = field(default_factory=dict)
    # One for each arrival, whose `key` is set too.
    outcomes: list[Outcome] = field(default_factory=list)


class Admission:
    """It does no I/O, reads no clock, and decides alike however the arrivals are batched.

    Arrivals are stamped in place, and must not be changed afterwards.
    """

    def __init__(
        self, feed: str, stored: Mapping[str, bytes] | None = None, policy: Policy | None = None
    ) -> None:
        self.feed, self.policy = feed, policy or Policy()
        self.known, self._former = Identities(stored or {}), self.policy.former_kills()

    def admit(self, arrivals: Iterable[Arrival], channel: str, now_ms: int) -> Admitted:
        admitted, known, killed = Admitted(), self.known, self.policy.killed_keys
        feed, records, changed, barred = self.feed, known.records, known.changed, known.barred
        key_of, sent, outcomes = identity_match.key_of, admitted.articles, admitted.outcomes
        stamp = Article(
            feed=feed, channel=channel, received_ms=now_ms, revision=known.first_revision
        ).SerializeToString()
        accepted, former = Receipt.OUTCOME_ACCEPTED, self._former
        forgotten = known.forgotten.get if known.forgotten else None
        for arrival in arrivals:
            article, delivery = arrival
            article.MergeFromString(stamp)
            name = article.id
            # Nearly every article is new and plain, and is spared the comparisons.
            if (
                name
                and 0 < article.published_ms <= now_ms
                and not (
                    article.status in WITHDRAWALS
                    or article.embargo_until_ms
                    or article.embargo_open
                    or delivery.is_listing
                )
                and (key := key_of(feed, canonical(name))) not in records
                and key not in killed
                and not (forgotten and forgotten(key))
                and not (barred and known.barred_like(article))
                and not (former.barred and former.barred_like(article))
                and (not article.url or self._claim_link(article, key, now_ms))
            ):
                article.key = key
                records[key] = arrival
                changed.append(key)
                sent.append(article)
                outcomes.append(accepted)
            else:
                decide = self._kill if article.status in WITHDRAWALS else self._version
                outcomes.append(decide(article, delivery, now_ms, admitted))
        return admitted

    def release(self, held: Iterable[Article], now_ms: int) -> Admitted:
        """Sends on articles whose embargo has ended."""
        admitted = Admitted()
        for article in held:
            if article.key in self.policy.killed_keys:
                self._cancel(article.key, article.channel, now_ms, admitted)
                continue
            identity = self.known.get(article.key) or Identity()
            identity.seen_ms = article.received_ms = now_ms
            if identity.out:
                identity.words = 0  # the sketches are still those of the version that is out
                likeness.add_sketches(identity, article)
            embargo.lift(identity)
            self._send(article, identity, now_ms, admitted)
            self.known.put(article.key, identity)
            admitted.holds[article.key] = None
        return admitted

    def cancel(self, keys: Iterable[str], channel: str, now_ms: int) -> Admitted:
        """Kills by key, as an editor does."""
        admitted = Admitted()
        for key in keys:
            self._cancel(key, channel, now_ms, admitted)
        return admitted

    def migrate(self, held: Iterable[Article]) -> None:
        """The first release kept an embargo only with the article that it held."""
        for article in held:
            identity = self.known.get(article.key)
            if identity and not embargo.end_of(identity):
                embargo.note(identity, article, 0)
                self.known.put(article.key, identity)

    def knows(self, article: Article, delivery: Delivery, now_ms: int) -> bool:
        """Whether this version would be refused."""
        new = versions.describe(article, delivery, now_ms)
        match = identity_match.find(self.known, self.feed, article, new, delivery)
        twin = identity_match.barred_twin(self.known, article, new, match)
        killed = self._is_killed(article, new, match, twin)
        return killed or self._refusal(article, new, match, delivery) is not None

    def _claim_link(self, article: Article, key: str, now_ms: int) -> bool:
        link = identity_match.link_key(self.feed, article)
        if link in self.known.records:
            return False
        self.known.name(link, key, now_ms)
        article.url = without_tracking(article.url)
        return True

    def _kill(self, kill: Article, delivery: Delivery, now_ms: int, admitted: Admitted) -> Outcome:
        if not self.policy.cancel_is_final:
            kill.status = STATUS_WITHHELD
        new = versions.describe(kill, delivery, now_ms)
        targets = kills.targets(self.known, self.feed, kill, new, delivery)
        for match, refused in targets:
            if refused:
                self._pass_over(kill, new, match)
                continue
            identity = self._record(kill, new, match, delivery)
            if not identity.text:
                identity.past_words.extend(filter(None, likeness.fingerprints(kill)))
            self._send(_notice(kill, match.key, kill.status), identity, now_ms, admitted)
            self.known.put(match.key, identity)
        (latest, refused), *others = targets
        kill.key = latest.key
        if not (others or (latest.old and latest.old.text)):
            return Receipt.OUTCOME_UNMATCHED
        return refused if refused and not others else Receipt.OUTCOME_ACCEPTED

    def _version(
        self, article: Article, delivery: Delivery, now_ms: int, admitted: Admitted
    ) -> Outcome:
        article.embargo_open &= self.policy.hold_open_embargoes
        new = versions.describe(article, delivery, now_ms)
        match = identity_match.find(self.known, self.feed, article, new, delivery)
        if match.named_after in self.policy.killed_keys:
            self._cancel(match.named_after, article.channel, now_ms, admitted)
            match = identity_match.find(self.known, self.feed, article, new, delivery)
        twin = identity_match.barred_twin(self.known, article, new, match)
        embargoed = embargo.end_of(article) > now_ms
        copies = identity_match.copies_out(self.known, article, new, match) if embargoed else []
        # Under a new id, the words of a killed or embargoed story share its fate.
        if not (match.old or match.named_after):
            if twin and _is_resent(article, twin[1]):
                match, twin = Match(*twin, [match.key]), None
            elif copies and not twin:
                match = Match(*copies.pop(0), [match.key])
        article.key = match.key
        for alias in match.aliases:
            if not self.known.resolve(alias):
                self.known.name(alias, match.key, now_ms)
        if match.key in self.policy.killed_keys:
            self._cancel(match.key, article.channel, now_ms, admitted)
            match.old = self.known.get(match.key) or Identity(state=Identity.STATE_CANCELED)
        if refused := self._refusal(article, new, match, delivery):
            self._pass_over(article, new, match)
            return refused
        if self._is_killed(article, new, match, twin):
            return Receipt.OUTCOME_OUTDATED

        old = match.old or Identity()
        identity = self._record(article, likeness.add_sketches(new, article), match, delivery)
        if versions.is_seen(new, old):
            embargo.extend(article, old)  # it may be a retry, which must release nothing
        if twin and _is_resent(article, twin[1]):
            embargo.extend(article, twin[1])
        embargo.note(identity, article, now_ms)
        embargo.extend(article, identity)
        article.embargo_open &= self.policy.hold_open_embargoes
        article.url = without_tracking(article.url)
        if held := embargo.end_of(article) > now_ms:
            if old.out and _covers(new, old, delivery):
                self._send(_notice(article, match.key, STATUS_WITHHELD), identity, now_ms, admitted)
            elif old.out:  # a later version's embargo is judged against what is out, too
                identity.title_sketch, identity.body_sketch = old.title_sketch, old.body_sketch
            identity.state, admitted.holds[match.key] = Identity.STATE_HELD, article
        else:
            self._send(article, identity, now_ms, admitted)
        self.known.put(match.key, identity)
        for key, copy in copies:
            self._withdraw((key, copy), STATUS_WITHHELD, article.channel, now_ms, admitted)
            embargo.note(copy, article, now_ms)
            copy.state = Identity.STATE_HELD  # with no text to release, but its versions wait
            self.known.put(key, copy)
        return Receipt.OUTCOME_HELD if held else Receipt.OUTCOME_ACCEPTED

    def _is_killed(self, article: Article, new: Identity, match: Match, twin: Known | None) -> bool:
        """Whether its words were killed under another id, or in a former feed."""
        if twin and twin[1].state != Identity.STATE_HELD:
            return True
        former = identity_match.barred_twin(self._former, article, new, match)
        return former is not None and (
            former[1].state == Identity.STATE_CANCELED or versions.order(new, former[1]) <= 0
        )

    def _refusal(
        self, article: Article, new: Identity, match: Match, delivery: Delivery
    ) -> Outcome | None:
        if (old := match.old) is None:
            return None
        refused = refusal.refusal(article, new, old)
        # A history that is sent again goes on to the version that we have.
        replayed = (
            not refused
            and versions.is_seen(new, old)
            and identity_match.comes_later(
                self.known, self.feed, (match.key, old), article, delivery
            )
        )
        return Receipt.OUTCOME_DUPLICATE if replayed else refused

    def _pass_over(self, article: Article, new: Identity, match: Match) -> None:
        """Records that a refused version or kill was seen."""
        if match.old and not versions.is_seen(new, match.old):
            self.known.put(match.key, refusal.passed_over(article, new, match.old))
        link = [identity_match.link_key(self.feed, article)] if article.url else []
        for key in (match.key, *match.aliases, *link):
            self.known.touch(key, new.seen_ms)

    def _record(
        self, article: Article, new: Identity, match: Match, delivery: Delivery
    ) -> Identity:
        """Points the article's other names to it, and gives its new identity, still to be put."""
        if new.text or not match.old:
            for pointer in identity_match.pointers(self.feed, article, new, delivery):
                self.known.name(pointer, match.key, new.seen_ms)
        old = match.old or Identity(revision=self.known.first_revision - 1)
        identity = versions.merged(old, new)
        identity_match.add_namesake(self.known, match, identity)
        return identity

    def _cancel(self, key: str, channel: str, now_ms: int, admitted: Admitted) -> None:
        identity = self.known.get(key)
        if identity and not identity.same_as and identity.state != Identity.STATE_CANCELED:
            self._withdraw((key, identity), STATUS_CANCELED, channel, now_ms, admitted)
            self.known.put(key, identity)

    def _withdraw(
        self, known: Known, status: Status.ValueType, channel: str, now_ms: int, admitted: Admitted
    ) -> None:
        """For an article that no notice of its feed names. Its identity is still to be put."""
        key, identity = known
        kill = Article(key=key, channel=channel, feed=self.feed, status=status, received_ms=now_ms)
        identity.seen_ms = now_ms
        self._send(kill, identity, now_ms, admitted)

    def _send(self, article: Article, identity: Identity, now_ms: int, admitted: Admitted) -> None:
        if not article.published_ms or article.published_ms > now_ms + versions.SKEW_MS:
            article.published_ms, article.precision = now_ms, PRECISION_RECEIPT
        article.published_ms = min(article.published_ms, now_ms)
        article.embargo_open = False
        if identity.state == Identity.STATE_HELD:
            admitted.holds[article.key] = None
        identity.revision += 1
        article.revision, article.replaces = identity.revision, identity.out
        identity.out = article.status not in WITHDRAWALS
        identity.state = versions.STATES.get(article.status, Identity.STATE_UNSPECIFIED)
        admitted.articles.append(article)


def _covers(new: Identity, old: Identity, delivery: Delivery) -> bool:
    """Whether a version's embargo is on the story that is out, and not only on other words."""
    return delivery.is_managed or versions.order(new, old) < 0 or likeness.repeats(new, old)


def _is_resent(article: Article, twin: Identity) -> bool:
    """Whether an item with a killed or held article's words is to share that article's fate."""
    if twin.state != Identity.STATE_HELD:
        return twin.state == Identity.STATE_CANCELED
    # A wire with no ids can lift an open embargo only by sending the words again without it.
    named = article.id or article.url
    return embargo.is_silent(article, twin) and bool(named or twin.embargo_until_ms)


def _notice(article: Article, key: str, status: Status.ValueType) -> Article:
    """A kill with none of the article's words."""
    return Article(
        key=key,
        channel=article.channel,
        feed=article.feed,
        id=article.id,
        published_ms=article.published_ms,
        precision=article.precision,
        version=article.version,
        revised_ms=article.revised_ms,
        status=status,
        received_ms=article.received_ms,
    )

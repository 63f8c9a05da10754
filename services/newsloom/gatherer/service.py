"""A gatherer's feeds: it routes pushes to them, and reports their health."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

import orjson

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import (
    FeedHealth,
    ListFeedsResponse,
    Location,
    Receipt,
    ResumeFeedRequest,
    ResumeFeedResponse,
    SubmitRequest,
    SubmitResponse,
)
from newsloom.contracts.identities_pb2 import Identity
from newsloom.domain.errors import UserError
from newsloom.gatherer import feed_health, feed_names
from newsloom.gatherer.admission.canonical_url import canonical
from newsloom.gatherer.admission.decider import Policy
from newsloom.gatherer.admission.delivery import oldest_first
from newsloom.gatherer.admission.former_feeds import FormerFeeds
from newsloom.gatherer.admission.from_files import now_ms
from newsloom.gatherer.admission.group_commit import GroupCommit
from newsloom.gatherer.admission.identity_match import key_of
from newsloom.gatherer.admission.known_articles import Identities
from newsloom.gatherer.formats import ReadOptions
from newsloom.gatherer.settings import FeedSettings, GathererSettings
from newsloom.gatherer.sources import feed_list, poller, push
from newsloom.gatherer.store.protocol import AdmissionStore, Cursors, Send
from newsloom.runtime.errors import NotFound, TooCostly, Unavailable
from newsloom.runtime.metrics import Readings

MAX_PUSH_FEEDS = 1000
MAX_CHANNELS = 500  # for a push to add one
MAX_LOCATED = 100
# The table and entry that name the ledger's feeds, as of when the cursors were last found empty.
_LEDGER, _FEEDS = "ledger", "feeds"


class Gatherer:
    """Safe to call from any thread. A `Supervisor` runs its feeds and embargoes."""

    def __init__(
        self,
        settings: GathererSettings,
        store: AdmissionStore,
        cursors: Cursors,
        send: Send,
        clock: Callable[[], int] = now_ms,
    ) -> None:
        self.settings, self.store, self.cursors, self.clock = settings, store, cursors, clock
        self._send = send
        self._roots = feed_list.configured(settings)
        self._lists: dict[str, bytes] = {}
        self.feeds_by_name = feed_list.expand(self._roots, self._lists)
        self._committers: dict[str, GroupCommit] = {}
        self._saved: dict[str, bytes] = {}
        self._earlier_feeds: list[str] = []  # whose health may have been lost
        self._lock = threading.Lock()
        self._former = FormerFeeds(store)
        # The keys that editors have killed, by channel. No version of these is ever taken.
        self.killed: dict[str, set[str]] = defaultdict(set)
        # Returns once `kill` has been given all that editors have killed so far.
        self.await_kills: Callable[[], None] = lambda: None
        # Asks any other gatherers what `locate` asks this one.
        self.locate_elsewhere: Callable[[Sequence[str]], list[Location]] = lambda _: []

    def submit(self, request: SubmitRequest) -> SubmitResponse:
        feed, channel = self.route(request)
        listed = self.feeds_by_name.get(feed)
        options = listed.settings.read_options() if listed else ReadOptions()
        delivery = push.delivery_of(request, options)
        committer = self.committer(feed, channel, pushed=True)
        arrivals = oldest_first([delivery], self.clock())
        outcomes = {
            id(article): outcome
            for (article, _), outcome in zip(arrivals, committer.push(arrivals), strict=True)
        }
        if not listed or listed.kind == "push":
            committer.health.succeeded(self.clock())
        receipts = [
            Receipt(key=article.key, id=article.id, outcome=outcomes[id(article)])
            for article in delivery.articles
        ]
        self._explain_unmatched(receipts, delivery.articles)
        return SubmitResponse(receipts=receipts)

    def locate(self, ids: Sequence[str]) -> list[Location]:
        """Where our own feeds have an article with one of these ids."""
        if len(ids) > MAX_LOCATED:
            raise TooCostly(f"up to {MAX_LOCATED} ids can be located at once")
        locations = []
        for feed in self.store.feeds():
            channel = feed_names.channel_of(feed)
            name = feed.removesuffix(f"@{channel}")
            by_key = {key_of(feed, canonical(each)): each for each in ids}
            for key, packed in self.store.identities(feed, by_key).items():
                identity = Identity.FromString(packed)
                if identity.text or identity.same_as:
                    found = Location(id=by_key[key], feed=name, channel=channel)
                    found.key = identity.same_as or key
                    locations.append(found)
        return locations

    def kill(self, channel: str, keys: Collection[str]) -> None:
        """Follows editors' kills. A feed that cannot be written now applies them when it can."""
        self.killed[channel].update(keys)
        for feed in self.store.feeds():
            stored = (
                self.store.identities(feed, keys) if feed_names.channel_of(feed) == channel else {}
            )
            alive = [
                key
                for key, packed in stored.items()
                if Identity.FromString(packed).state != Identity.STATE_CANCELED
            ]
            if alive:
                with suppress(Unavailable):
                    self.committer(feed, channel).cancel(sorted(alive))

    def route(self, request: SubmitRequest) -> tuple[str, str]:
        """The feed and channel of a push."""
        name = request.feed or feed_names.PUSH_FEED
        channel = request.channel and push.check_name("channel", request.channel)
        listed = self.feeds_by_name.get(name)
        if listed and channel in ("", listed.settings.channel):
            return name, listed.settings.channel
        if not channel:
            named = [feed.channel for feed in self.settings.feeds if feed.name == name]
            if len(named) > 1:
                raise UserError(f"{name} feeds several channels, so say which")
            channel = named[0] if named else feed_names.MAIN
        feed = feed_names.in_channel(name, channel)
        if feed not in self.feeds_by_name:
            push.check_name("feed", name)
        return feed, channel

    def list_feeds(self) -> ListFeedsResponse:
        """Of every gatherer: the others' feeds are as they last stored them."""
        packed = self.cursors.read(feed_health.TABLE) | self._own_health()
        now = self.clock()
        feeds = {
            feed: FeedHealth(
                name=feed,
                channel=listed.settings.channel,
                kind=listed.kind,
                location=listed.settings.location,
                state=FeedHealth.STATE_WAITING,
            )
            for feed, listed in self.feeds_by_name.items()
        }
        for feed, value in packed.items():
            known = feed_health.as_of(value, now)
            if feed in feeds or known.held or known.aside or _is_pushed_to(known):
                feeds[feed] = known
        return ListFeedsResponse(feeds=[feeds[feed] for feed in sorted(feeds)])

    def feed_states(self) -> Readings:
        """Of our own feeds alone, so that each is counted once and no store is asked."""
        now = self.clock()
        for feed, packed in self._own_health().items():
            health = feed_health.as_of(packed, now)
            if feed in self.feeds_by_name or _is_pushed_to(health):
                state = FeedHealth.State.Name(health.state).removeprefix("STATE_").lower()
                yield (feed, health.channel, state), 1

    def resume_feed(self, request: ResumeFeedRequest) -> ResumeFeedResponse:
        """Any gatherer may be asked, since the feed's owner watches the stored cursor."""
        if request.feed not in self.feeds_by_name:
            raise NotFound("there is no such feed; `GET /v1/feeds` gives their names")
        return ResumeFeedResponse(resumed=poller.resume(self.cursors, request.feed))

    def committer(self, feed: str, channel: str, pushed: bool = False) -> GroupCommit:
        with self._lock:
            if not self.store.owns(feed):
                raise Unavailable("no gatherer has taken this feed yet; try again")
            if feed not in self._committers:
                if (
                    pushed
                    and len(self._committers.keys() - self.feeds_by_name.keys()) >= MAX_PUSH_FEEDS
                ):
                    raise TooCostly(f"a gatherer takes pushes for up to {MAX_PUSH_FEEDS} feeds")
                if pushed and feed not in self.feeds_by_name:
                    self._require_room_for(channel)
                self._committers[feed] = self._new_committer(feed, channel)
            return self._committers[feed]

    def committers(self) -> list[GroupCommit]:
        with self._lock:
            return list(self._committers.values())

    def set_feeds(self, feeds: Sequence[FeedSettings]) -> None:
        """A feed that is no longer named is not read, but what it holds is still released."""
        self.sync()  # so that a changed feed keeps its health, and a former one's kills are found
        with self._lock:
            self.settings = self.settings.model_copy(update={"feeds": tuple(feeds)})
            self._roots, before = feed_list.configured(self.settings), self.feeds_by_name
            self.feeds_by_name = feed_list.expand(self._roots, self._lists)
            for feed, listed in self.feeds_by_name.items():
                if listed != before.get(feed) and feed in self._committers:
                    self._committers.pop(feed).close()  # before another can open its ledger
        self.resume()

    def load_health(self) -> None:
        """Reads what others, or an earlier run, stored. Call it before taking over their feeds."""
        self.sync()
        if not (names := self.cursors.read(_LEDGER).get(_FEEDS)):
            names = orjson.dumps(self.store.every_feed())
            self.cursors.write(_LEDGER, {_FEEDS: names})
        self._earlier_feeds = orjson.loads(names)
        self._saved = self.cursors.read(feed_health.TABLE)

    def resume(self) -> None:
        """Takes up what was left held or unsent, even for a feed that is no longer named."""
        for feed in self.store.unfinished():
            with suppress(Unavailable):
                self.committer(feed, feed_names.channel_of(feed))

    def close_lost_feeds(self) -> None:
        """Closes the feeds that are no longer ours."""
        with self._lock:
            lost = [feed for feed in self._committers if not self.store.owns(feed)]
            closing = [self._committers.pop(feed) for feed in lost]
        for committer in closing:
            committer.close()

    def sync(self) -> None:
        """Stores our feeds' health, and learns what the lists now name."""
        changed = {f: now for f, now in self._own_health().items() if self._saved.get(f) != now}
        if changed:
            self.cursors.write(feed_health.TABLE, changed)
            self._saved.update(changed)
        if (lists := self.cursors.read(feed_list.LISTS)) != self._lists:
            # A list that is missing was lost with the cursors, so we put it back.
            lost = {f: value for f, value in self._lists.items() if f not in lists}
            with self._lock:
                self._lists = lists | lost
                self.feeds_by_name = feed_list.expand(self._roots, self._lists)
            if lost:
                self.cursors.write(feed_list.LISTS, lost)

    def _require_room_for(self, channel: str) -> None:
        known = {each.health.channel for each in self._committers.values()} | {feed_names.MAIN}
        known.update(feed.channel for feed in self.settings.feeds)
        if channel not in known:
            # The table of health names the other gatherers' feeds too.
            feeds = [*self.store.feeds(), *self.cursors.read(feed_health.TABLE)]
            known.update(map(feed_names.channel_of, feeds))
        if channel not in known and len(known) >= MAX_CHANNELS:
            raise TooCostly(f"a push cannot add a channel once there are {MAX_CHANNELS}")

    def _explain_unmatched(self, receipts: list[Receipt], articles: Sequence[Article]) -> None:
        unmatched = [
            (receipt, article.id or article.url)
            for receipt, article in zip(receipts, articles, strict=True)
            if receipt.outcome == Receipt.OUTCOME_UNMATCHED
        ][:MAX_LOCATED]
        if ids := [name for _, name in unmatched]:
            locations = [*self.locate(ids), *self.locate_elsewhere(ids)]
            for receipt, name in unmatched:
                receipt.known_in.extend(
                    each for each in locations if each.id == name and each.key != receipt.key
                )

    def _own_health(self) -> dict[str, bytes]:
        return {committer.health.feed: committer.health.packed() for committer in self.committers()}

    def _new_committer(self, feed: str, channel: str) -> GroupCommit:
        stored, listed = self._saved.get(feed, b""), self.feeds_by_name.get(feed)
        if listed is None:
            before = FeedHealth.FromString(stored)
            health = feed_health.FeedHealthTracker(
                feed, channel, before.kind or "push", before.location, stored
            )
            policy = Policy(killed_keys=self.killed[channel])
            return GroupCommit(health, self.store, self._send, self.clock, policy, self.await_kills)
        settings = listed.settings
        health = feed_health.FeedHealthTracker(
            feed, settings.channel, listed.kind, settings.location, stored
        )
        killed = self.killed[settings.channel]
        former = partial(self._former_kills, settings.channel)
        policy = Policy(settings.hold_open_embargoes, settings.cancel_is_final, killed, former)
        return GroupCommit(health, self.store, self._send, self.clock, policy, self.await_kills)

    def _former_kills(self, channel: str) -> Identities:
        """Of this channel's feeds that are not named, unless they are known to be pushed to."""
        saved = dict.fromkeys(self._earlier_feeds, b"") | self._saved
        return self._former.kills(
            [
                feed
                for feed in saved.keys() - self.feeds_by_name.keys()
                if feed_names.channel_of(feed) == channel
                and not _is_pushed_to(FeedHealth.FromString(saved[feed]))
            ]
        )


def _is_pushed_to(health: FeedHealth) -> bool:
    return health.kind == "push" and health.last_success_ms > 0

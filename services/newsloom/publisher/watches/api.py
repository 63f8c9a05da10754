"""Every call about watches, whether it came by HTTP or by gRPC."""

import secrets
import threading

from yarl import URL

from newsloom.contracts import watches_pb2 as api
from newsloom.domain.errors import UserError
from newsloom.publisher.api import PublisherApi
from newsloom.publisher.queries.limits import size
from newsloom.publisher.watches.alerter import Alerter
from newsloom.publisher.watches.alerts import page_of_alerts
from newsloom.publisher.watches.definition import DESTINATIONS, changed, completed, shown, subject
from newsloom.publisher.watches.delivery import progress_of
from newsloom.publisher.watches.log import WatchLog
from newsloom.publisher.watches.store import Saved
from newsloom.runtime.errors import Conflict, TooCostly, Unavailable
from newsloom.runtime.private_networks import Networks, PrivateAddress, check_host

MAX_WATCHES = 100_000
MAX_PAGE = 1_000
SETTLE_SECONDS = 2.0


class WatchApi:
    def __init__(
        self, publisher: PublisherApi, watch_log: WatchLog, alerter: Alerter, allowed: Networks
    ) -> None:
        self.archive, self.store = publisher.archive, watch_log.store
        self._publisher, self._log, self._alerter = publisher, watch_log, alerter
        self._allowed = allowed
        self._writing = threading.Lock()

    def create(self, request: api.CreateWatchRequest) -> api.CreateWatchResponse:
        asked = api.Watch(**{field.name: value for field, value in request.ListFields()})
        self._check_destinations(completed(asked), api.Watch())
        with self._writing:
            self._sync()
            if asked.name in self.store.named:
                raise Conflict(f"there is already a watch {asked.name!r}")
            if len(self.store.watches) >= MAX_WATCHES:
                raise TooCostly(f"there are at most {MAX_WATCHES:,} watches")
            blank = Saved(id=secrets.randbits(62) + 1, made=self.archive.sequences())
            return api.CreateWatchResponse(watch=self._save(blank, asked))

    def update(self, request: api.UpdateWatchRequest) -> api.UpdateWatchResponse:
        old = self.settled(request.name).watch
        self._check_destinations(completed(changed(old, request)), old)
        with self._writing:
            self._sync()
            saved = self.store.get(request.name)
            return api.UpdateWatchResponse(watch=self._save(saved, changed(saved.watch, request)))

    def delete(self, request: api.DeleteWatchRequest) -> api.DeleteWatchResponse:
        with self._writing:
            self._sync()
            self._log.append(api.WatchLogEntry(saved=Saved(id=self.store.get(request.name).id)))
        return api.DeleteWatchResponse()

    def get(self, request: api.GetWatchRequest) -> api.GetWatchResponse:
        return api.GetWatchResponse(watch=self._shown(self.settled(request.name)))

    def list_watches(self, request: api.ListWatchesRequest) -> api.ListWatchesResponse:
        limit = size("limit", request.limit, 200, MAX_PAGE)
        self._settle()
        named = self.store.named.copy()
        names = sorted(name for name in named if name > request.page)
        return api.ListWatchesResponse(
            watches=[self._shown(named[name]) for name in names[:limit]],
            next_page=names[limit - 1] if len(names) > limit else "",
        )

    def list_alerts(self, request: api.ListAlertsRequest, base: str) -> api.ListAlertsResponse:
        limit = size("limit", request.limit, 100, MAX_PAGE)
        after = request.after if request.HasField("after") else None
        if after is not None and request.before:
            raise UserError("give after or before, not both")
        watch = self._id_of(request.name)
        return page_of_alerts(self.archive, self.store, base, watch, after, limit, request.before)

    def subscribe(
        self, request: api.ListAlertsRequest | api.SubscribeAlertsRequest, base: str
    ) -> "Subscription":
        watch = self._id_of(request.name)
        after = request.after if request.HasField("after") else self.store.last
        return Subscription(self, base, watch, after)

    def settled(self, name: str) -> Saved:
        self._settle()
        return self.store.get(name)

    def _id_of(self, name: str) -> int:
        self._settle()
        return self.store.get(name).id if name else 0

    def _settle(self) -> None:
        """If the log is out of reach, what is known is served."""
        self._publisher.check_ready()
        self._alerter.settle(SETTLE_SECONDS)
        if not self._alerter.has_synced:
            raise Unavailable("the publisher is reading the watches; try again shortly")

    def _sync(self) -> None:
        self._publisher.check_ready()
        self._log.sync()

    def _save(self, old: Saved, asked: api.Watch) -> api.Watch:
        saved = Saved(
            id=old.id,
            watch=completed(asked),
            made=old.made,
            since=old.since,
            followed_after=old.followed_after,
        )
        watch = saved.watch
        if subject(watch) != subject(old.watch):
            saved.since.update(self.archive.sequences())
        if watch.thread and (watch.thread, watch.channels) != (
            old.watch.thread,
            old.watch.channels,
        ):
            with self.archive.read(watch.channels[0]) as snapshot:
                watch.thread = snapshot.thread(watch.thread).id
                saved.followed_after = snapshot.head.sequence
        for each in DESTINATIONS:
            if getattr(watch, each):
                saved.added_after[each] = old.added_after.get(each, self.store.last)
        self._log.append(api.WatchLogEntry(saved=saved))
        answer = self._shown(saved)
        answer.secret = "" if asked.secret else watch.secret
        return answer

    def _check_destinations(self, watch: api.Watch, old: api.Watch) -> None:
        """For a prompt answer. Each delivery checks again, since a name's address may change."""
        for each in DESTINATIONS:
            if getattr(watch, each) not in ("", getattr(old, each)):
                try:
                    check_host(URL(getattr(watch, each)).raw_host or "", self._allowed)
                except PrivateAddress as error:
                    raise UserError(f"{each}: {error}") from None

    def _shown(self, saved: Saved) -> api.Watch:
        watch = shown(saved.watch)
        problems = {each: progress_of(self.store, saved, each)[1] for each in saved.added_after}
        watch.problem = "; ".join(f"{each}: {why}" for each, why in sorted(problems.items()) if why)
        return watch


class Subscription:
    """One client's place in the alerts of a watch, or of all."""

    def __init__(self, watches: WatchApi, base: str, watch: int, after: int) -> None:
        self._archive, self._store = watches.archive, watches.store
        self._base, self.watch = base, watch
        self.after = after
        self._stalled_at: dict[str, int] | None = None

    @property
    def is_deleted(self) -> bool:
        return bool(self.watch) and self.watch not in self._store.watches

    def has_news(self) -> bool:
        """Quick. It may be true when the next page turns out to be empty."""
        newest = self._store.newest.get(self.watch, 0) if self.watch else self._store.last
        return newest > self.after and self._stalled_at != self._archive.sequences()

    def next_page(self) -> api.ListAlertsResponse:
        applied = self._archive.sequences()
        page = page_of_alerts(self._archive, self._store, self._base, self.watch, self.after, 100)
        # With no progress, the next alert is of an update that this replica has yet to apply.
        self._stalled_at = applied if page.sequence == self.after else None
        self.after = page.sequence
        return page

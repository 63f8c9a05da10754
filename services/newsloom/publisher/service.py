"""The publisher's parts put together, for the cluster and the embedded run alike."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from newsloom.publisher import rpc
from newsloom.publisher.api import PublisherApi
from newsloom.publisher.archive import Archive
from newsloom.publisher.edits.log_eraser import keep_erasing_expired, keep_erasing_titles
from newsloom.publisher.export import keep_exported
from newsloom.publisher.files import make_folder
from newsloom.publisher.live import Broadcasts
from newsloom.publisher.matching import article_words
from newsloom.publisher.overview import preparation
from newsloom.publisher.peers import Peers
from newsloom.publisher.queries import articles
from newsloom.publisher.settings import PublisherSettings, Webhook, base_of
from newsloom.publisher.watches import rpc as watch_rpc
from newsloom.publisher.watches.alerter import Alerter
from newsloom.publisher.watches.api import WatchApi
from newsloom.publisher.watches.delivery import Deliverer
from newsloom.publisher.watches.expiry import keep_expiring
from newsloom.publisher.watches.log import WatchLog
from newsloom.publisher.web.app import create_app
from newsloom.publisher.webhooks.cursors import Cursors
from newsloom.publisher.webhooks.senders import Senders
from newsloom.runtime.private_networks import Networks
from newsloom.runtime.serving.auth import ServerSettings


class Publisher:
    """Serve `app` and `apis`. If it is not ready when entered, call `start_pushing` once it is."""

    def __init__(
        self,
        archive: Archive,
        peers: Peers,
        settings: PublisherSettings,
        server: ServerSettings,
        cursors: Cursors,
        watch_log: WatchLog,
        allow_private: Networks = (),
        ready: Callable[[], bool] = lambda: True,
    ) -> None:
        self._archive = archive
        self._peers = peers
        self._watch_log = watch_log
        self._ready = ready
        self._broadcasts = Broadcasts(archive)
        self._stop = threading.Event()
        publisher = PublisherApi(archive, peers, ready)
        public_base = base_of(settings.public_url) if settings.public_url else ""
        scheme = "https" if server.tls_cert else "http"
        self._base = public_base or f"{scheme}://{server.address(server.port)}/"
        self._alerter = Alerter(archive, watch_log)
        self._deliverer = Deliverer(archive, watch_log, cursors, self._base, allow_private)
        watches = WatchApi(publisher, watch_log, self._alerter, allow_private)
        self.app = create_app(
            publisher, watches, self._broadcasts, server, public_base, settings.allowed_origins
        )
        self.apis = [
            rpc.api(publisher, self._broadcasts, server),
            watch_rpc.api(watches, self._broadcasts, self._base),
            publisher.lattice.api(),
        ]
        self._settings, self._senders = settings, Senders(archive, cursors, self._base)
        self._threads: list[threading.Thread] = []
        if settings.export:
            make_folder(settings.export)

    def __enter__(self) -> Self:
        for warm_up in (article_words.warm_up, articles.warm_up, preparation.warm_up):
            threading.Thread(target=warm_up, daemon=True).start()
        if self._ready():
            self.start_pushing()
        return self

    def start_pushing(self) -> None:
        """Starts the jobs that follow the archive. A new webhook gets what is applied next."""
        settings, archive = self._settings, self._archive
        self.set_webhooks(settings.webhooks)
        jobs: list[Callable[[threading.Event], None]] = [self._alerter.run, self._deliverer.run]
        jobs.append(partial(keep_erasing_titles, archive, self._peers))
        jobs.append(partial(keep_erasing_expired, archive, self._peers))
        jobs.append(partial(keep_expiring, archive, self._watch_log))
        jobs.append(partial(preparation.keep_prepared, archive))
        if settings.export and settings.export_url:
            base = base_of(settings.export_url)
            jobs.append(partial(keep_exported, archive, settings.export, base))
        for job in jobs:
            self._threads.append(threading.Thread(target=job, args=(self._stop,), daemon=True))
            self._threads[-1].start()

    def set_webhooks(self, hooks: Sequence[Webhook]) -> None:
        """Only once the archive has caught up."""
        self._senders.run_only(hooks)

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._alerter.settle(0)  # which ends its pause
        self.end_streams()
        self.set_webhooks(())
        for thread in self._threads:
            thread.join()

    def end_streams(self) -> None:
        self._broadcasts.end()

"""The publisher in a cluster: a replica that follows `threads.events`."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing

from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.domain.words import GENUS_LIMIT
from newsloom.publisher.archive import Archive
from newsloom.publisher.files import replace_file
from newsloom.publisher.peers import Peers
from newsloom.publisher.service import Publisher
from newsloom.publisher.settings import PublisherSettings
from newsloom.publisher.watches.kafka_log import KafkaWatchLog
from newsloom.publisher.webhooks.redis_cursors import RedisCursors
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka.consumer import RecordsLost
from newsloom.runtime.kafka.tail import AHEAD_OF_LOG, follow
from newsloom.runtime.metrics import ARTICLES, BATCH_SECONDS
from newsloom.runtime.private_networks import Networks
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.health import ServeHttp
from newsloom.runtime.serving.http import serve_http
from newsloom.runtime.settings.load import load
from newsloom.runtime.settings.reloading import reloading

BOOKMARK_SECONDS = 1.0  # what is read twice is dropped, so it need not be saved for each batch


def serve(
    cluster: Cluster,
    settings: PublisherSettings,
    server: ServerSettings,
    stop: threading.Event,
    retention_days: float = 0.0,
    genus_limit: int | None = GENUS_LIMIT,
    allow_private: Networks = (),
    http: ServeHttp = serve_http,
) -> None:
    caught_up = threading.Event()
    peers = Peers.dial(settings.threader, settings.gatherer, settings.lattice, server)
    with (
        closing(Archive(settings.data, retention_days, genus_limit)) as archive,
        closing(KafkaWatchLog(cluster, settings.data / "watches.sqlite")) as watch_log,
        Publisher(
            archive,
            peers,
            settings,
            server,
            RedisCursors(cluster, watch_log),
            watch_log,
            allow_private,
            caught_up.is_set,
        ) as publisher,
        http(publisher.app, server),
        serve_grpc(server, publisher.apis, caught_up.is_set),
        ExitStack() as later,
    ):

        def reload() -> None:
            publisher.set_webhooks(load(PublisherSettings, "publisher").webhooks)

        path = settings.data / "bookmark"
        # With no archive, a bookmark left behind would skip all that came before it.
        bookmark = path.read_text() if path.exists() and archive.sequences() else ""
        saved_at = 0.0
        try:
            for batch in follow(cluster, bookmark, stop):
                started = time.monotonic()
                _check_repeats(archive, batch.entries)
                archive.apply(batch.entries)
                if batch.entries:
                    BATCH_SECONDS.labels("publisher").observe(time.monotonic() - started)
                    articles = sum(entry.HasField("article") for entry in batch.entries)
                    ARTICLES.labels("publisher").inc(articles)
                if batch.bookmark != bookmark and started - saved_at > BOOKMARK_SECONDS:
                    bookmark, saved_at = batch.bookmark, started
                    replace_file(path, bookmark.encode())
                if batch.caught_up and not caught_up.is_set():
                    publisher.start_pushing()
                    later.enter_context(reloading(reload))
                    caught_up.set()
        finally:
            publisher.end_streams()


def _check_repeats(archive: Archive, entries: Sequence[LogEntry]) -> None:
    """The bookmark lags the archive, so it cannot vouch for the last updates applied."""
    applied = archive.sequences()
    updates = (entry.update for entry in entries if entry.HasField("update"))
    repeats = {
        each.channel: each for each in updates if each.sequence <= applied.get(each.channel, 0)
    }
    for channel, last in repeats.items():  # whose digest covers those before it
        with archive.read(channel) as snapshot:
            if snapshot.history_at(last.sequence).digest not in (0, last.history):
                raise RecordsLost(AHEAD_OF_LOG)

"""A lattice replica in the cluster: it follows the updates, and answers over gRPC."""

import threading
import time
from contextlib import closing

from newsloom.domain.batch import Analyze
from newsloom.lattice.index import upgrade
from newsloom.lattice.index.database import Index
from newsloom.lattice.queries import Queries
from newsloom.lattice.rpc import api
from newsloom.lattice.settings import LatticeSettings
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka.tail import follow
from newsloom.runtime.metrics import ARTICLES, BATCH_SECONDS
from newsloom.runtime.private_files import private_folder
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.health import ServeHttp, serve_health
from newsloom.runtime.serving.http import serve_http

FILE = "lattice.sqlite"
CONNECTION_SECONDS = 60  # how soon a new replica gets its share of the calls


def serve(
    cluster: Cluster,
    settings: LatticeSettings,
    server: ServerSettings,
    stop: threading.Event,
    analyze: Analyze,
    retention_days: float = 0,
    http: ServeHttp = serve_http,
) -> None:
    """Until it has caught up it answers nothing, since it may yet meet a kill."""
    private_folder(settings.data)
    if upgrade.is_outdated(settings.data / FILE):
        upgrade.remove(settings.data / FILE)  # the log has the bodies that it lacks
    caught_up = threading.Event()
    with (
        closing(Index(settings.data / FILE, retention_days, analyze=analyze)) as index,
        serve_health(server, caught_up.is_set, http),
        serve_grpc(
            server,
            [api(Queries(index, analyze), caught_up.is_set)],
            caught_up.is_set,
            CONNECTION_SECONDS,
        ),
    ):
        for tailed in follow(cluster, index.bookmark(), stop):
            started = time.monotonic()
            index.apply(tailed.entries, tailed.bookmark)
            if tailed.entries:
                BATCH_SECONDS.labels("lattice").observe(time.monotonic() - started)
                ARTICLES.labels("lattice").inc(sum(e.HasField("article") for e in tailed.entries))
            if tailed.caught_up:
                caught_up.set()

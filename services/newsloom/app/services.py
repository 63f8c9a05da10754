"""Starting one service of the cluster with what it needs of the others, and stopping it."""

import logging
import threading
from collections.abc import Callable

from newsloom.app.daemon import allow_many_connections, stop_on_signal
from newsloom.app.exits import FAILED
from newsloom.app.threading_settings import analyzer_for, load_profile
from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze
from newsloom.domain.errors import UserError
from newsloom.runtime import logs
from newsloom.runtime.cluster import Cluster, ClusterSettings, reaching
from newsloom.runtime.disk_faults import stopping_on_disk_fault
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.gc_tuning import shorten_pauses
from newsloom.runtime.kafka.client_logs import quieten_clients
from newsloom.runtime.kafka.consumer import RecordsLost
from newsloom.runtime.kafka.segment_roll import rolling
from newsloom.runtime.metrics import HALTED, PROCESS
from newsloom.runtime.service_registry import advertised, present
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import grpc_port
from newsloom.runtime.serving.health import ServeHttp, starting, without_tls
from newsloom.runtime.settings.archive import ArchiveSettings
from newsloom.runtime.settings.load import load

log = logging.getLogger(__name__)

REMEDY = "empty this replica's data folder, and it will rebuild itself"

# Each loads its settings when called, so that a mistake shows before any server is waited for.
Serve = Callable[[Cluster, ServerSettings, threading.Event, ServeHttp], None]


def run(name: str, port: int | None) -> None:
    logs.configure()
    quieten_clients()
    stop = stop_on_signal()
    allow_many_connections()
    cluster = Cluster(ClusterSettings.load())
    server = load(ServerSettings, "server", port=port)
    PROCESS.labels(name).set(1)
    probed = server if name == "publisher" else without_tls(server)
    try:
        with stopping_on_disk_fault(stop, REMEDY), starting(probed) as http:
            serve = SERVICES[name]()
            shorten_pauses()
            if _wait_for_servers(cluster, stop):
                log.info("starting", extra={"service": name, "port": server.port})
                with present(cluster, name, advertised(cluster, server, grpc_port(server))):
                    serve(cluster, server, stop, http)
    except RecordsLost as error:
        # A restart would find the same, and a replica's files may now be the only copy.
        log.error("halted", extra={"cause": str(error)})
        HALTED.set(1)
        with starting(probed):
            stop.wait()
    except UserError:
        raise
    except Exception:
        log.exception("stopping on an unexpected error")
        raise SystemExit(FAILED) from None
    log.info("stopped", extra={"service": name})


def _wait_for_servers(cluster: Cluster, stop: threading.Event) -> bool:
    while not stop.is_set():
        try:
            with reaching(cluster):
                cluster.create_topics()
                cluster.redis().ping()
                for problem in cluster.replication_problems():
                    log.warning(problem)
            return True
        except Unavailable as error:
            log.warning("waiting", extra={"cause": str(error)})
            stop.wait(1)
    return False


def _analyze(encoder: str | None = None) -> Analyze:
    analyzer = analyzer_for(load_profile(encoder=encoder))
    # Loads the models and compiled loops now, so that the first article does not wait for them.
    analyzer.analyze([Article(title="Rivers rise", body="The rivers rose again on Monday.")])
    return analyzer.analyze


def _gatherer() -> Serve:
    from newsloom.gatherer import worker
    from newsloom.gatherer.settings import GathererSettings

    settings = load(GathererSettings, "gatherer")

    def serve(
        cluster: Cluster, server: ServerSettings, stop: threading.Event, http: ServeHttp
    ) -> None:
        with rolling(cluster, cluster.topics.ledger):
            worker.serve(cluster, settings, server, stop, http)

    return serve


def _preprocessor() -> Serve:
    from newsloom.preprocessor import worker

    analyze = _analyze()
    return lambda cluster, server, stop, http: worker.serve(cluster, analyze, server, stop, http)


def _threader() -> Serve:
    from newsloom.app.embedded.warm_up import warm
    from newsloom.threader import worker

    profile, analyze = load_profile(), _analyze()
    warm(analyze, profile)
    return lambda cluster, server, stop, http: worker.serve(
        cluster, profile, analyze, server, stop, http
    )


def _lattice() -> Serve:
    from newsloom.lattice import worker
    from newsloom.lattice.settings import LatticeSettings

    settings, analyze = load(LatticeSettings, "lattice"), _analyze("default")
    days = load(ArchiveSettings, "archive").retention_days
    return lambda cluster, server, stop, http: worker.serve(
        cluster, settings, server, stop, analyze, days, http
    )


def _publisher() -> Serve:
    from newsloom.domain.words import GENUS_LIMIT
    from newsloom.gatherer.settings import GathererSettings
    from newsloom.publisher import worker
    from newsloom.publisher.settings import PublisherSettings

    settings = load(PublisherSettings, "publisher")
    days = load(ArchiveSettings, "archive").retention_days
    limit = None if load_profile().paper else GENUS_LIMIT
    allowed = load(GathererSettings, "gatherer").allow_private
    return lambda cluster, server, stop, http: worker.serve(
        cluster, settings, server, stop, days, limit, allowed, http
    )


SERVICES: dict[str, Callable[[], Serve]] = {
    "gatherer": _gatherer,
    "preprocessor": _preprocessor,
    "threader": _threader,
    "lattice": _lattice,
    "publisher": _publisher,
}

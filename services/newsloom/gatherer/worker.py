"""The gatherer in a cluster: it runs the feeds that it has leased, and forwards other pushes."""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import lru_cache

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import (
    ListFeedsResponse,
    LocateRequest,
    Location,
    ResumeFeedRequest,
    ResumeFeedResponse,
    SubmitRequest,
    SubmitResponse,
)
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.domain.errors import Problem
from newsloom.gatherer import rpc
from newsloom.gatherer.rpc import FORWARDED
from newsloom.gatherer.service import Gatherer
from newsloom.gatherer.settings import GathererSettings
from newsloom.gatherer.store.editor_kills import EditorKills
from newsloom.gatherer.store.kafka import KafkaStore, RedisCursors, Shard
from newsloom.gatherer.store.leases import Lease, Leases
from newsloom.gatherer.supervisor import Supervisor
from newsloom.runtime.cluster import TRANSIENT, Cluster, transient_as_unavailable
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.producer import Producer, raw_records
from newsloom.runtime.service_registry import advertised
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_client import dial, refusals
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.health import ServeHttp, serve_health
from newsloom.runtime.serving.http import serve_http
from newsloom.runtime.settings.load import load
from newsloom.runtime.settings.reloading import reloading

# Long enough for an orderly hand-over, and within a caller's usual deadline.
PATIENCE_SECONDS = 5
_PAUSE_SECONDS = 0.1
_FORWARD_SECONDS = 30
_LOCATE_SECONDS = 2

log = logging.getLogger(__name__)


class Forwarder:
    """Calls to the other gatherers."""

    def __init__(self, worker: "Worker", server: ServerSettings) -> None:
        self._gatherer, self._owner_of, self._others = (
            worker.gatherer,
            worker.owner_of,
            worker.others,
        )
        self.locate = worker.gatherer.locate
        self._stub = lru_cache(64)(
            lambda address: GathererServiceStub(dial(address, server, _FORWARD_SECONDS))
        )

    def submit(self, request: SubmitRequest) -> SubmitResponse:
        feed, _ = self._gatherer.route(request)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(Unavailable):
                return self._attempt(feed, request)
            time.sleep(_PAUSE_SECONDS)
        raise Unavailable("no gatherer could store the articles; send them again")

    def list_feeds(self) -> ListFeedsResponse:
        return self._gatherer.list_feeds()

    def resume_feed(self, request: ResumeFeedRequest) -> ResumeFeedResponse:
        return self._gatherer.resume_feed(request)

    def locate_elsewhere(self, ids: Sequence[str]) -> list[Location]:
        """A gatherer that does not answer is left out, since the receipt must not wait for it."""
        locations: list[Location] = []
        for address in sorted(self._others()):
            with suppress(Unavailable), refusals():
                stub = self._stub(address)
                locations += stub.Locate(LocateRequest(ids=ids), timeout=_LOCATE_SECONDS).locations
        return locations

    def _attempt(self, feed: str, request: SubmitRequest) -> SubmitResponse:
        address = "" if self._gatherer.store.owns(feed) else self._owner_of(feed)
        if not address:
            return self._gatherer.submit(request)
        with refusals():
            response: SubmitResponse = self._stub(address).Submit(request, metadata=(FORWARDED,))
        return response


class Worker:
    def __init__(self, cluster: Cluster, settings: GathererSettings, producer: Producer) -> None:
        self._cluster, self._producer = cluster, producer
        self._store = KafkaStore(cluster)
        self._cursors = RedisCursors(cluster)
        self._leases: Leases | None = None
        self.gatherer = Gatherer(settings, self._store, self._cursors, self._send)

    def ready(self) -> bool:
        leases, shards = self._leases, self._store.shards
        if leases is None or not leases.all_taken:
            return False
        return all(lease.holds() and n in shards for n, lease in list(leases.held.items()))

    def owner_of(self, feed: str) -> str:
        return self._leases.address_of(self._store.shard_of(feed)) if self._leases else ""

    def others(self) -> set[str]:
        return self._leases.others() if self._leases else set()

    def run(self, address: str, stop: threading.Event) -> None:
        leases = self._leases = Leases(self._cluster, address)
        done = threading.Event()
        with ExitStack() as stack:
            # Opening a shard may take longer than a lease lasts, so renewals have their own thread.
            pool = stack.enter_context(ThreadPoolExecutor(3))
            stack.callback(done.set)
            kills = EditorKills(self._cluster, self.gatherer.kill, done)
            stack.callback(kills.close)
            self.gatherer.await_kills = kills.await_all
            jobs = [
                pool.submit(_keep, leases, done),
                pool.submit(kills.follow),
                pool.submit(kills.migrate, self._producer),
            ]
            stack.callback(self._store.close)
            supervisor = stack.enter_context(Supervisor(self.gatherer, _report))
            stack.enter_context(reloading(self._reload))
            while not stop.wait(leases.period / 2):
                supervisor.check()
                for job in jobs:
                    if job.done():
                        job.result()
                self._give_up(leases, supervisor)
                try:
                    if kills.caught_up.is_set():
                        self._take_up(leases)
                except Unavailable as error:
                    log.warning("cannot take up feeds yet", extra={"cause": str(error)})
                    stop.wait(1)

    def _reload(self) -> None:
        self.gatherer.set_feeds(load(GathererSettings, "gatherer").feeds)

    def _give_up(self, leases: Leases, supervisor: Supervisor) -> None:
        shards = self._store.shards
        lapsed = {number for number, lease in list(leases.held.items()) if not lease.holds()}
        lost = [number for number, shard in shards.items() if number in lapsed or not shard.usable]
        closing_shards = [shards.pop(number) for number in lost]
        if lost:
            log.info("giving up partitions", extra={"partitions": lost})
            with suppress(Unavailable):
                self.gatherer.sync()
            supervisor.hand_over()
        for shard in closing_shards:
            shard.close()
        for number in lapsed:
            leases.free(number)

    def _take_up(self, leases: Leases) -> None:
        shards = self._store.shards
        new = {
            n: lease for n, lease in list(leases.held.items()) if n not in shards and lease.holds()
        }
        if not new:
            return
        self._cursors.check()
        self.gatherer.load_health()

        def open_shard(number: int, lease: Lease) -> None:
            with transient_as_unavailable():
                shards[number] = Shard(self._cluster, number, lease.holds)

        try:
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(open_shard, new, new.values()))
        finally:
            self.gatherer.resume()
            for channel, keys in list(self.gatherer.killed.items()):
                self.gatherer.kill(channel, keys.copy())
        log.info("took up partitions", extra={"partitions": sorted(new)})

    def _send(self, articles: Sequence[Article]) -> None:
        with transient_as_unavailable():
            self._producer.send(raw_records(self._cluster.topics, articles[0].feed, articles))


def serve(
    cluster: Cluster,
    settings: GathererSettings,
    server: ServerSettings,
    stop: threading.Event,
    http: ServeHttp = serve_http,
) -> None:
    with closing(Producer(cluster)) as producer:
        worker = Worker(cluster, settings, producer)
        forwarder = Forwarder(worker, server)
        worker.gatherer.locate_elsewhere = forwarder.locate_elsewhere
        api = rpc.api(forwarder, worker.gatherer)
        with (
            serve_health(server, worker.ready, http),
            serve_grpc(server, [api], worker.ready) as port,
        ):
            worker.run(advertised(cluster, server, port), stop)


def _keep(leases: Leases, done: threading.Event) -> None:
    failing = False
    while not done.is_set():
        try:
            leases.renew()
            failing = False
        except TRANSIENT as error:
            if not failing:
                log.warning("cannot renew leases", extra={"cause": type(error).__name__})
            failing = True
        done.wait(leases.period)
    with suppress(*TRANSIENT):
        leases.leave()


def _report(problem: Problem) -> None:
    log.warning("record skipped", extra={"problem": str(problem)})

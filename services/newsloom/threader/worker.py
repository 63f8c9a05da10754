"""The threader as a service: `articles.analyzed` in, `threads.events` out, its state in Redis."""

import threading
from contextlib import closing
from functools import lru_cache

import grpc

from newsloom.contracts.threader_pb2 import MatchRequest, MatchResponse
from newsloom.contracts.threader_pb2_grpc import ThreaderServiceStub
from newsloom.contracts.updates_pb2 import EditorCommand, ThreaderInput, ThreaderInputs
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.runtime.cluster import Cluster, transient_as_unavailable
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.faust_worker import run_worker
from newsloom.runtime.kafka.partition_runner import Partitions
from newsloom.runtime.kafka.producer import Producer, Record
from newsloom.runtime.kafka.segment_roll import rolling
from newsloom.runtime.scrubbing.redis_files import redis_scrubber
from newsloom.runtime.service_registry import advertised
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_client import dial, refusals
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.health import ServeHttp, serve_health
from newsloom.runtime.serving.http import serve_http
from newsloom.threader.decode import STAGE
from newsloom.threader.partition import Partition, address_of, store_of
from newsloom.threader.profile import Profile
from newsloom.threader.rpc import ThreaderRpc, api

FORWARDED = "newsloom-forwarded"
FORWARD_SECONDS = 10.0


class Threader:
    """The partitions that this process holds, and the way to those that it does not."""

    def __init__(
        self,
        cluster: Cluster,
        profile: Profile,
        server: ServerSettings,
        producer: Producer,
        analyze: Analyze,
    ) -> None:
        self.address = ""
        self._cluster = cluster
        self._profile = profile
        self._producer = producer
        self._analyze = analyze
        self.scrubber = redis_scrubber(cluster)
        self._held: dict[int, Partition] = {}
        self._peer = lru_cache(64)(lambda address: ThreaderServiceStub(dial(address, server)))

    def take_over(self, number: int) -> Partition:
        taken = Partition(
            self._cluster,
            number,
            self._profile,
            self.address,
            self._producer,
            self._analyze,
            self.scrubber.request,
        )
        self._held[number] = taken
        return taken

    def match(self, channel: str, draft: AnalyzedBatch) -> MatchResponse:
        if (partition := self._held.get(self._number(channel))) is None:
            raise _changing_hands()
        return partition.match(channel, draft)

    def forward(self, request: MatchRequest, context: grpc.ServicerContext) -> MatchResponse | None:
        with transient_as_unavailable():
            owner, _ = store_of(self._cluster, self._number(request.channel)).head()
        if address_of(owner) == self.address:
            return None
        # One hop at most, so that two threaders with old news of each other cannot loop.
        if not owner or any(key == FORWARDED for key, _ in context.invocation_metadata()):
            raise _changing_hands()
        seconds = min(FORWARD_SECONDS, context.time_remaining() or FORWARD_SECONDS)
        with refusals():
            peer = self._peer(address_of(owner))
            return peer.Match(request, timeout=seconds, metadata=((FORWARDED, "1"),))

    def enqueue(self, command: EditorCommand) -> None:
        value = ThreaderInputs(inputs=[ThreaderInput(command=command)]).SerializeToString()
        with transient_as_unavailable():
            topic = self._cluster.topics.analyzed
            self._producer.send([Record(topic, command.channel.encode(), value)])

    def _number(self, channel: str) -> int:
        return self._cluster.partition_of(self._cluster.topics.analyzed, channel.encode())


def _changing_hands() -> Unavailable:
    return Unavailable("the channel is changing hands; try again")


def serve(
    cluster: Cluster,
    profile: Profile,
    analyze: Analyze,
    server: ServerSettings,
    stop: threading.Event,
    http: ServeHttp = serve_http,
) -> None:
    with closing(Producer(cluster)) as producer:
        threader = Threader(cluster, profile, server, producer, analyze)
        partitions = Partitions(cluster, STAGE, cluster.topics.analyzed, threader.take_over)
        servicer = ThreaderRpc(analyze, threader.match, threader.enqueue, threader.forward)
        with (
            closing(threader.scrubber),
            serve_health(server, lambda: partitions.ready, http),
            serve_grpc(server, [api(servicer)], lambda: partitions.ready) as port,
            rolling(cluster, cluster.topics.events),
        ):
            threader.address = advertised(cluster, server, port)
            run_worker(partitions, stop)

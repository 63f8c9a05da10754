"""The state of a running cluster, gathered from Kafka, Redis and each service's health check."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from newsloom.app.commands.service import Service
from newsloom.runtime import service_registry
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka import dead_letters, offsets
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_client import dial
from newsloom.runtime.state.redis import RedisState

HEALTH_SECONDS = 3


@dataclass(frozen=True)
class Replica:
    service: str
    address: str
    health: str


@dataclass(frozen=True)
class ChannelPlace:
    name: str
    partition: int
    owner: str
    articles_held: int


@dataclass(frozen=True)
class Status:
    replicas: list[Replica]
    lag: dict[str, int]  # in records, for the stages that share partitions
    channels: list[ChannelPlace]
    dead_letters: int
    redis_bytes: int
    problems: list[str]


def survey(cluster: Cluster, server: ServerSettings) -> Status:
    inputs = {"preprocessor": cluster.topics.raw, "threader": cluster.topics.analyzed}
    lag = {stage: offsets.lag(cluster, stage, topic) for stage, topic in inputs.items()}
    with ThreadPoolExecutor(16) as pool:
        replicas = list(
            pool.map(lambda each: _ask(each[0], each[1], server), service_registry.running(cluster))
        )
    order = [service.value for service in Service]
    serving = {replica.service for replica in replicas if replica.health == "serving"}
    problems = [f"no {name} is serving" for name in order if name not in serving]
    problems += cluster.replication_problems()
    redis: Any = cluster.redis()
    memory = redis.info("memory")
    if memory["maxmemory_policy"] != "noeviction":
        problems.append("Redis may evict keys; set its maxmemory-policy to noeviction")
    return Status(
        sorted(replicas, key=lambda replica: order.index(replica.service)),
        lag,
        _channels(cluster),
        len(dead_letters.waiting(cluster)),
        memory["used_memory"],
        problems,
    )


def _ask(service: str, address: str, server: ServerSettings) -> Replica:
    with dial(address, server, HEALTH_SECONDS) as channel:
        stub: Any = HealthStub(channel)
        try:
            answer = stub.Check(HealthCheckRequest())
        except grpc.RpcError:
            return Replica(service, address, "unreachable")
    serving = answer.status == HealthCheckResponse.SERVING
    return Replica(service, address, "serving" if serving else "not ready")


def _channels(cluster: Cluster) -> list[ChannelPlace]:
    places = []
    for number in range(cluster.partitions(cluster.topics.analyzed)):
        store = RedisState(cluster, f"threader:{number}")
        owner, sizes = store.head()[0].partition(" ")[0], store.sizes()
        for name in {table.rpartition("/")[0] for table in sizes} - {""}:
            places.append(ChannelPlace(name, number, owner, sizes.get(f"{name}/window", 0)))
    return sorted(places, key=lambda place: place.name)


def lines(status: Status) -> list[str]:
    out = [f"{'SERVICE':14}{'ADDRESS':24}HEALTH"]
    out += [f"{each.service:14}{each.address:23} {each.health}" for each in status.replicas]
    if status.channels:
        out += ["", f"{'CHANNEL':14}{'THREADER':24}PARTITION  ARTICLES HELD"]
        out += [
            f"{each.name:13} {each.owner:23} {each.partition:<11}{each.articles_held:,}"
            for each in status.channels
        ]
    waiting = ", ".join(f"{count:,} for the {stage}" for stage, count in status.lag.items())
    out += ["", f"Records waiting: {waiting}", f"Dead letters: {status.dead_letters:,}"]
    return [*out, f"Redis memory: {status.redis_bytes / 1e6:,.1f} MB"]

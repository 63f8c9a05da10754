"""The ways in which the services and Redis are damaged. Each strikes while articles are flowing."""

import random
import shutil
import signal
import threading
import uuid
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from kafka import KafkaProducer

from newsloom.runtime.kafka import offsets
from scripts.chaos.deliveries import number_of
from scripts.chaos.subscriber import WATCHES, Post, Subscriber
from scripts.chaos.traffic import Head, Traffic
from scripts.local.process import Failed
from scripts.local.servers import Redis
from scripts.local.services import KINDS, Service, Services

Kinds = dict[str, Callable[[], None]]

MID_COMMIT = "kill -9 a threader in mid-commit"
WIPE, REBUILD = "wipe Redis", "rebuild a replica"
ALERTS_MISSED = 4  # by a frozen publisher; fewer would not show that it had set its successor back


class Faults:
    def __init__(
        self, seed: int, redis: Redis, services: Services, subscriber: Subscriber, traffic: Traffic
    ) -> None:
        self._rng = random.Random(seed)
        self._redis, self._services, self._cluster = redis, services, services.cluster
        self._subscriber, self._traffic = subscriber, traffic
        self.poisoned = 0
        self.kinds: Kinds = {
            **{f"kill -9 a {kind}": partial(self._kill, kind) for kind in KINDS},
            MID_COMMIT: lambda: self._restart(self._frozen_in_commit()),
            "kill -9 a publisher in mid-post": lambda: self._restart(self._frozen_in_post()[0]),
            "freeze a threader in mid-commit": partial(self._freeze_worker, "threader"),
            "freeze a preprocessor": partial(self._freeze_worker, "preprocessor"),
            "freeze a gatherer": self._freeze_gatherer,
            "freeze a publisher in mid-post": self._freeze_publisher,
            "kill -9 Redis": self._kill_redis,
            WIPE: self._wipe,
            "restore an old Redis": self._roll_back,
            "rebalance": self._rebalance,
            "poison": self._poison,
            REBUILD: self._rebuild,
        }

    def _await_healthy(self, *services: Service) -> None:
        for each in services:
            self._traffic.until(each.name, each.healthy)

    def _victim(self, kind: str) -> Service:
        victim = self._rng.choice(self._services.of(kind))
        self._await_healthy(victim)
        self._traffic.strike()
        return victim

    def _await_alerts(self) -> None:
        """So that there are some to outlast the fault."""
        posts = self._subscriber.posts
        if not any(map(posts.get, WATCHES)):
            self._traffic.flow_until("an alert", lambda: any(map(posts.get, WATCHES)))

    def _hasten_leases(self) -> None:
        """A lost publisher's would last 25 s, with no post for a fault to land on."""
        client: Any = self._cluster.redis()
        session_ms = round(self._cluster.settings.kafka.session_seconds * 1000)
        for key in client.scan_iter(self._cluster.key("webhook", "*", "lease")):
            if client.pttl(key) > session_ms:
                client.pexpire(key, session_ms)

    def _frozen_in_commit(self) -> Service:
        """A threader, stopped after storing a batch and before noting that it is published."""
        threaders = {each.address.encode(): each for each in self._services.of("threader")}
        caught = []

        def seize(number: int, was: Head) -> bool:
            threader = threaders[was.owner.partition(b" ")[0]]
            threader.send(signal.SIGSTOP)
            try:
                if self._traffic.heads()[number].log_end == was.log_end:
                    caught.append(threader)
            finally:
                if not caught:
                    threader.send(signal.SIGCONT)
            return bool(caught)

        self._traffic.await_commit(seize, pause=0.004)
        self._traffic.note_strike()
        return caught[0]

    def _frozen_in_post(self) -> tuple[Service, Post]:
        """A publisher, stopped after posting an alert and before hearing the answer."""
        caught, once = [], threading.Lock()

        def seize(post: Post) -> None:
            if once.acquire(blocking=False):
                (sender,) = (p for p in self._services.of("publisher") if f"{p.url}/" in post.body)
                sender.send(signal.SIGSTOP)
                self._traffic.note_strike()
                caught.append((sender, post))

        self._subscriber.on_alert = seize
        self._traffic.flow_until("an alert", lambda: caught)
        return caught[0]

    def _restart(self, victim: Service) -> None:
        victim.kill()
        victim.start()
        if victim.kind == "publisher":
            self._hasten_leases()

    def _kill(self, kind: str) -> None:
        self._restart(self._victim(kind))

    def _freeze_worker(self, kind: str) -> None:
        until = self._traffic.until
        self._await_healthy(*self._services.of(kind))
        until("both to share the work", lambda: offsets.workers(self._cluster, kind) == 2)
        victim = self._frozen_in_commit() if kind == "threader" else self._victim(kind)
        with victim.frozen():
            until("Kafka to expel it", lambda: offsets.workers(self._cluster, kind) == 1, 0.4)
            address, heads = victim.address.encode(), self._traffic.heads
            until("a takeover", lambda: not any(address in head.owner for head in heads()))
            self._traffic.in_flow()

    def _freeze_gatherer(self) -> None:
        self._await_healthy(*self._services.of("gatherer"))
        victim, client = self._victim("gatherer"), self._cluster.redis()
        numbers = range(self._cluster.settings.kafka.partitions)
        leases = [self._cluster.key("gatherer", "lease", str(number)) for number in numbers]
        (other,) = (each for each in self._services.of("gatherer") if each is not victim)

        def is_replaced() -> bool:
            holders: Any = client.mget(leases)
            return all(other.address.encode() in (each or b"") for each in holders)

        with victim.frozen():
            self._traffic.until("a takeover", lambda: is_replaced() and other.healthy())

    def _freeze_publisher(self) -> None:
        victim, last = self._frozen_in_post()
        (posts,) = (each for each in list(self._subscriber.posts.values()) if last in each)
        with victim.frozen():
            self._hasten_leases()
            self._traffic.flow_until(
                "the other publisher to post",
                lambda: sum(number_of(post) > number_of(last) for post in posts) >= ALERTS_MISSED,
            )

    def _kill_redis(self) -> None:
        self._traffic.strike()
        self._redis.kill()
        self._redis.start()
        self._redis.wait_healthy()

    def _wipe(self) -> None:
        self._await_alerts()
        self._traffic.strike()
        self._redis.client().flushall()

    def _roll_back(self) -> None:
        """As when a backup is restored, or a lagging replica is promoted."""
        data, backup = self._redis.folder / "redis", self._redis.folder / "redis-backup"
        self._redis.kill()
        # A rewrite that was under way outlives its server, and renames its file.
        shutil.copytree(data, backup, ignore=shutil.ignore_patterns("temp-*"))
        self._redis.start()
        self._redis.wait_healthy()
        self._traffic.strike()
        self._redis.kill()
        shutil.rmtree(data.rename(f"{data}-{uuid.uuid4().hex}"), ignore_errors=True)
        backup.rename(data)
        self._redis.start()
        self._redis.wait_healthy()
        self._hasten_leases()

    def _rebalance(self) -> None:
        victim = self._victim(self._rng.choice(["gatherer", "preprocessor", "threader"]))
        if status := victim.stop():
            raise Failed(f"{victim.name} left with status {status} on SIGTERM")
        victim.start()

    def _poison(self) -> None:
        topics = self._cluster.topics
        with closing(self._cluster.kafka_client(KafkaProducer, acks="all")) as producer:
            self._traffic.strike()
            for topic in (topics.raw, topics.analyzed):
                producer.send(topic, b"\xff" + self._rng.randbytes(40), b"main").get(120)
                self.poisoned += 1

    def _rebuild(self) -> None:
        """The first of each is never rebuilt, so that the two can be compared."""
        self._await_alerts()
        self._traffic.strike()
        for kind in ("publisher", "lattice"):
            replica = self._services.of(kind)[-1]
            replica.kill()
            shutil.rmtree(replica.data, ignore_errors=True)
            replica.start()
        self._hasten_leases()

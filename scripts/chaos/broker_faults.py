"""The ways in which Kafka is damaged. Of several brokers, one is lost at a time, or else all."""

import random
import signal
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from kafka import KafkaAdminClient

from newsloom.runtime.cluster import Cluster
from scripts.chaos.faults import Kinds
from scripts.chaos.traffic import Traffic
from scripts.chaos.wire import FEEDS
from scripts.local.servers import Kafka

# With one partition each, their leaders are the coordinators.
GROUPS, TRANSACTIONS = "__consumer_offsets", "__transaction_state"
REPLICATED = {
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "leader.imbalance.check.interval.seconds": 20,  # so that leaders also move back
}

Choose = Callable[[], int]  # gives a broker's node


class BrokerFaults:
    def __init__(
        self, seed: int, brokers: Sequence[Kafka], cluster: Cluster, traffic: Traffic
    ) -> None:
        self._rng = random.Random(seed)
        self._brokers, self._cluster, self._traffic = brokers, cluster, traffic
        self.failovers = 0
        self.kinds: Kinds = {"kill -9 Kafka": partial(self._restart_all, signal.SIGKILL)}
        if len(brokers) == 1:
            self.kinds["restart Kafka"] = partial(self._restart_all, signal.SIGTERM)
            return
        topics = cluster.topics
        roles: dict[str, Choose] = {
            "a leader of the log": partial(self._leader, topics.events),
            "a leader of the ledger": partial(self._leader, topics.ledger),
            "a leader of the input": partial(self._leader, topics.raw, topics.analyzed),
            "the leader of watches or kills": partial(self._leader, topics.watches, topics.kills),
            "the group coordinator": partial(self._leader, GROUPS),
            "the transaction coordinator": partial(self._leader, TRANSACTIONS),
            "the controller": self._controller,
        }
        for role, choose in roles.items():
            self.kinds[f"kill -9 {role}"] = partial(self._lose, choose, signal.SIGKILL)
        of_log = roles["a leader of the log"]
        self.kinds["restart a leader of the log"] = partial(self._lose, of_log, signal.SIGTERM)
        self.kinds["freeze a leader of the log"] = partial(self._freeze, of_log)

    def await_whole(self) -> None:
        for broker in self._brokers:
            broker.wait_healthy()
        self._traffic.until(
            "every replica to be in step",
            lambda: all(
                len(each["isr_nodes"]) == len(each["replica_nodes"]) for each in self._all()
            ),
            pause=0.5,
        )

    def _ask(self, call: Callable[[Any], Any], without: Kafka | None = None) -> Any:
        servers = [broker.address for broker in self._brokers if broker is not without]
        with closing(
            KafkaAdminClient(bootstrap_servers=servers, request_timeout_ms=3_000)
        ) as admin:
            return call(admin)

    def _all(self, without: Kafka | None = None) -> list[dict[str, Any]]:
        """Every partition, Kafka's own included."""
        topics = self._ask(lambda admin: admin.describe_topics(), without)
        return [each | {"topic": topic["name"]} for topic in topics for each in topic["partitions"]]

    def _leader(self, *topics: str) -> int:
        """Of a partition that is in use."""
        cluster, topic, number = self._cluster, self._rng.choice(topics), 0
        feed, channel = self._rng.choice(list(FEEDS.items()))
        if topic in (cluster.topics.events, cluster.topics.analyzed):
            number = cluster.partition_of(topic, channel.encode())
        elif topic in (cluster.topics.raw, cluster.topics.ledger):
            name = feed if channel == "main" else f"{feed}@{channel}"
            number = cluster.partition_of(topic, name.encode())
        leaders = {(p["topic"], p["partition_index"]): p["leader_id"] for p in self._all()}
        return int(leaders.get((topic, number), -1))

    def _controller(self) -> int:
        quorum = self._ask(lambda admin: admin.describe_metadata_quorum())
        return int(quorum["topics"][0]["partitions"][0]["leader_id"])

    def _victim(self, choose: Choose) -> Kafka:
        self.await_whole()
        node = -1

        def is_chosen() -> bool:
            nonlocal node
            return (node := choose()) > 0

        self._traffic.until("a leader", is_chosen)
        self._traffic.strike()
        return self._brokers[node - 1]

    def _await_failover(self, victim: Kafka) -> None:
        self._traffic.until(
            "new leaders",
            lambda: all(each["leader_id"] not in (victim.node, -1) for each in self._all(victim)),
            pause=0.5,
        )
        self.failovers += 1

    def _lose(self, choose: Choose, number: int) -> None:
        """The work must go on without it. The next fault may come while it catches up."""
        victim = self._victim(choose)
        victim.stop(number)
        self._await_failover(victim)
        self._traffic.in_flow()
        victim.start()

    def _freeze(self, choose: Choose) -> None:
        """It wakes believing that it still leads."""
        victim = self._victim(choose)
        with victim.frozen():
            self._await_failover(victim)

    def _restart_all(self, number: int) -> None:
        self.await_whole()
        self._traffic.strike()
        for broker in self._brokers:
            broker.stop(number)
        for broker in self._brokers:
            broker.start()
        for broker in self._brokers:
            broker.wait_healthy()

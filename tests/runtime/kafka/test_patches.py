"""These fail when a new kafka-python or Faust changes the private parts that we use."""

import asyncio
import socket
import threading
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from aiokafka import AIOKafkaClient
from aiokafka.structs import BrokerMetadata
from kafka import KafkaAdminClient, errors
from kafka.cluster import ClusterMetadata
from kafka.consumer.fetcher import Fetcher
from kafka.net.compat import KafkaNetClient
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport

from newsloom.runtime.kafka import faust_worker, offsets
from newsloom.runtime.kafka.faust_patches import commit_offsets
from newsloom.runtime.kafka.kafka_python_patches import Network, abandon, connect_failures
from newsloom.runtime.kafka.producer import connect
from tests.support import wait_until


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.mark.parametrize("transport", [KafkaTCPTransport, KafkaSSLTransport])
def test_bytes_that_come_with_a_hang_up_are_read_first(transport):
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            theirs.sendall(b"refused")
        assert transport._sock_recv(SimpleNamespace(_sock=ours)) == (b"refused", None)
        _, error = transport._sock_recv(SimpleNamespace(_sock=ours))
    assert isinstance(error, errors.KafkaConnectionError)


def test_a_broker_that_is_not_ready_is_reported_and_not_raised(closed_port):
    with closing(Network(bootstrap_servers=closed_port)) as network:
        (broker,) = network.cluster.bootstrap_brokers()
        with pytest.raises(errors.KafkaConnectionError):  # else the patch is no longer needed
            KafkaNetClient.await_ready(network, broker.node_id, timeout_ms=10)
        assert network.await_ready(broker.node_id, timeout_ms=10) is False


def test_the_cause_of_a_failure_to_connect_is_found_in_the_log(closed_port):
    with connect_failures() as failures, pytest.raises(errors.KafkaTimeoutError):
        KafkaAdminClient(bootstrap_servers=closed_port, bootstrap_timeout_ms=500)
    assert "refused" in str(failures.last).lower()


def test_a_client_whose_brokers_are_all_gone_asks_the_first_servers_again(cluster, closed_port):
    host, port = closed_port.split(":")
    with cluster.admin() as admin:
        known = admin._manager.cluster
        (broker,) = known.brokers()
        known._brokers = {9: type(broker)(9, host, int(port), None)}
        known.request_update()
        wait_until(lambda: [each.node_id for each in known.brokers()] == [broker.node_id])

    async def found_by_aiokafka():
        client = AIOKafkaClient(bootstrap_servers=cluster.settings.kafka.servers)
        await client.bootstrap()
        try:
            client.cluster._brokers = {9: BrokerMetadata(9, host, int(port), None)}
            await client.force_metadata_update()
            return [each.nodeId for each in client.cluster.brokers()]
        finally:
            await client.close()

    assert asyncio.run(found_by_aiokafka()) == [broker.node_id]


def test_the_end_of_a_partition_is_asked_of_its_new_leader(cluster, monkeypatch):
    read_answer, update = Fetcher._handle_list_offsets_response, ClusterMetadata.update_metadata
    unaware = set()

    def as_a_former_leader(fetcher, response):
        found, refused = read_answer(fetcher, response)
        return ({}, set(found)) if unaware else (found, refused)

    def learning(metadata, response):
        unaware.discard(metadata)
        return update(metadata, response)

    monkeypatch.setattr(Fetcher, "_handle_list_offsets_response", as_a_former_leader)
    monkeypatch.setattr(ClusterMetadata, "update_metadata", learning)
    with closing(offsets.End(cluster, cluster.topics.raw, 0)) as end:
        assert end.now(30) == 0
        unaware.add(end._consumer._cluster)
        assert end.now(10) == 0


def test_an_abandoned_producer_leaves_no_thread(cluster):
    before = set(threading.enumerate())
    client = connect(cluster, 30, linger_ms=10_000)
    client.send(cluster.topics.raw, b"unsent")
    assert set(threading.enumerate()) - before
    abandon(client)
    assert not set(threading.enumerate()) - before


def test_offsets_are_committed_through_fausts_own_consumer(cluster):
    topic = cluster.topics.raw

    async def idle(stream):
        async for _ in stream:
            pass

    async def commit():
        app, assigned = faust_worker._app(cluster, "probe"), asyncio.Event()
        app.agent(app.topic(topic, acks=False), name="probe")(idle)

        async def on_assigned(*_, **__):
            assigned.set()

        app.on_partitions_assigned.connect(on_assigned)
        starting = asyncio.create_task(app.start())
        try:
            await asyncio.wait_for(assigned.wait(), 120)
            assert await commit_offsets(app, topic, {0: 7, 99: 1}, 30)
            assert offsets.committed(cluster, "probe") == {0: 7}
        finally:
            starting.cancel()
            with suppress(TimeoutError):
                await asyncio.wait_for(app.stop(), 5)

    asyncio.run(commit())

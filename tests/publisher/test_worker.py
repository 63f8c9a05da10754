import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import grpc

from newsloom.client import Client
from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from newsloom.publisher.archive import Archive
from newsloom.publisher.settings import PublisherSettings
from newsloom.publisher.worker import serve
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.producer import Producer
from newsloom.runtime.serving.auth import ServerSettings
from scripts.local.process import spare_port
from tests.publisher.wire import bytes_in
from tests.support import wait_until


@contextmanager
def replica(cluster, folder, **options):
    stop, server = threading.Event(), ServerSettings(port=0, grpc_port=spare_port())
    nobody = dict.fromkeys(("threader", "gatherer", "lattice"), f"127.0.0.1:{spare_port()}")
    with ThreadPoolExecutor(1) as pool, Client(f"127.0.0.1:{server.grpc_port}") as client:
        running = pool.submit(
            serve, cluster, PublisherSettings(data=folder, **nobody), server, stop, **options
        )

        def answers():
            with suppress(grpc.RpcError):
                return running.done() or client.channels()

        try:
            wait_until(answers)
            yield client
        finally:
            stop.set()
            running.result()


def test_a_replica_answers_only_once_caught_up_then_follows_and_resumes(news, cluster, tmp_path):
    sent = 0

    def publish():
        nonlocal sent
        producer.send(tail.records(cluster.topics, news.log[sent:]))
        sent = len(news.log)

    with closing(Producer(cluster)) as producer:
        publish()
        with replica(cluster, tmp_path / "replica") as client:
            assert client.thread(1) == news.thread_of("k1")
            news.command(rename={"thread": 1, "title": "The ferry"})
            publish()
            assert next(client.follow(after=5)).threads[0].title == "The ferry"
        news.kill("k2")
        publish()
        with replica(cluster, tmp_path / "replica") as client:
            assert client.thread(1) == news.thread_of("k1")
            assert b"rescued" not in bytes_in(tmp_path / "replica")


def test_a_kill_with_a_number_used_before_halts_a_replica_and_is_not_dropped(news, services):
    """The log lost the replica's last update, which its bookmark did not cover yet."""
    publisher, cluster = services.add("publisher"), services.cluster
    news.kill("k2")
    lost = ThreadUpdate(channel="main", sequence=news.sequence, history=1)
    with closing(Archive(publisher.data)) as ahead, closing(Producer(cluster)) as producer:
        ahead.apply([*news.log[:-2], LogEntry(channel="main", update=lost)])
        producer.send(tail.records(cluster.topics, news.log))
    publisher.start()

    def is_halted():
        with suppress(OSError):
            return b"newsloom_halted 1.0" in publisher.get("/metrics")[1]

    wait_until(is_halted)
    assert "no longer holds" in publisher.log.read_text()
    paths = ("/livez", "/healthz", "/v1/channels/main/threads/1")
    assert [publisher.get(path)[0] for path in paths] == [200, 503, 503]
    assert publisher.stop() == 0

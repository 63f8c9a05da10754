import os
import threading
from contextlib import ExitStack, closing, suppress

import pytest

from newsloom.runtime.cluster import TRANSIENT, Cluster
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.consumer import RecordsLost
from newsloom.runtime.kafka.producer import FencingProducer, Record
from scripts.local.process import spare_port
from scripts.local.servers import Kafka
from scripts.local.services import settings_for
from tests.fixtures.servers import running
from tests.runtime.kafka.test_tail import publish, update
from tests.support import wait_until


def test_a_commit_that_begins_while_the_broker_is_down_comes_to_an_end(tmp_path, caplog):
    with running(Kafka, tmp_path) as kafka:
        cluster = Cluster(settings_for(kafka.address, "redis://127.0.0.1:1", partitions=1))
        cluster.create_topics()
        with closing(FencingProducer(cluster, "writer")) as producer:
            commit, ended = producer._client.commit_transaction, threading.Event()
            down = threading.Event()

            def commit_too_late():
                kafka.kill()
                wait_until(lambda: "Connection lost" in caplog.text)
                down.set()
                commit()

            def send():
                # On a slow machine the broker will have aborted it, which is an end too.
                with suppress(*TRANSIENT):
                    producer.send([Record(cluster.topics.events, b"key", b"value")])
                ended.set()

            producer._client.commit_transaction = commit_too_late
            threading.Thread(target=send, daemon=True).start()
            assert down.wait(120)
            kafka.start()
            kafka.wait_healthy()
            assert ended.wait(40)


def test_running_replicas_notice_that_the_broker_came_back_with_less(tmp_path, monkeypatch):
    """As after a power cut on a disk that had not written what it said it had."""
    monkeypatch.setattr(tail, "QUIET_SECONDS", 1)
    with running(Kafka, tmp_path) as kafka, ExitStack() as stack:
        cluster = Cluster(settings_for(kafka.address, f"redis://127.0.0.1:{spare_port()}"))
        cluster.create_topics()
        publish(cluster, update(1))
        (segment,) = tmp_path.glob(f"kafka/{cluster.topics.events}-0/*.log")
        kept = segment.stat().st_size
        publish(cluster, update(2))
        prompt, late = replicas = [tail.follow(cluster, "", threading.Event()) for _ in range(2)]
        for replica in replicas:
            stack.enter_context(closing(replica))
            wait_until(lambda replica=replica: next(replica).caught_up)
        kafka.kill()
        os.truncate(segment, kept)
        kafka.start()
        kafka.wait_healthy()

        with pytest.raises(RecordsLost):
            wait_until(lambda: next(prompt).entries)
        kill = update(2)
        kill.update.final = True
        publish(cluster, kill, update(3))
        with pytest.raises(RecordsLost):
            wait_until(lambda: next(late).entries)

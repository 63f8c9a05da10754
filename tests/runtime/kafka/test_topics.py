import threading
from contextlib import closing
from dataclasses import astuple, replace

import pytest

from newsloom.contracts.articles_pb2 import Article, Articles
from newsloom.domain.errors import UserError
from newsloom.runtime.cluster import Cluster, reaching
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.producer import PACK_BYTES, Producer, Record, raw_records
from newsloom.runtime.kafka.segment_roll import rolling
from scripts.local.process import spare_port
from scripts.local.services import settings_for
from tests.support import wait_until


def values(cluster, topic):
    with closing(Reader(cluster, topic)) as reader:
        return [message.value for message in reader.drain()]


def test_killed_text_leaves_every_topic_though_nothing_more_is_written(cluster):
    kafka = cluster.settings.kafka.model_copy(update={"retention_hours": 8 / 3600})
    hasty = Cluster(replace(cluster.settings, kafka=kafka))
    hasty.create_topics()  # they exist, so this changes their retention
    topics = cluster.topics
    with_words = set(astuple(topics)) - {topics.kills, topics.watches}
    with closing(Producer(cluster)) as producer:
        producer.send(Record(topic, b"story", b"killed text") for topic in with_words)
        assert values(cluster, topics.events) == [b"killed text"]
        for topic in (topics.events, topics.ledger):
            producer.send([Record(topic, b"story", None), Record(topic, b"other", b"kept")])
    with rolling(hasty, topics.events), rolling(hasty, topics.ledger):
        for topic in with_words:
            wait_until(lambda topic=topic: b"killed text" not in values(cluster, topic), 120)
    assert b"kept" in values(cluster, topics.events)


def test_we_choose_the_partition_that_a_client_would(cluster):
    with closing(Producer(cluster)) as producer:
        producer.send(Record(cluster.topics.raw, f"é{n}".encode(), b"") for n in range(50))
    with closing(Reader(cluster, cluster.topics.raw)) as reader:
        places = {message.key: message.partition for message in reader.drain()}
    assert len(places) == 50
    assert places == {key: cluster.partition_of(cluster.topics.raw, key) for key in places}


def test_large_articles_travel_whole_and_in_order(cluster):
    sizes = [10, 4 << 20, 10, PACK_BYTES // 2, PACK_BYTES // 2, 10]
    articles = [Article(id=str(at), body="x" * size) for at, size in enumerate(sizes)]
    with closing(Producer(cluster)) as producer:
        producer.send(raw_records(cluster.topics, "feed", articles))
    packs = [Articles.FromString(value).articles for value in values(cluster, cluster.topics.raw)]
    assert [len(pack) for pack in packs] == [1, 1, 2, 2]
    assert [article for pack in packs for article in pack] == articles


def test_topics_that_would_part_a_channel_are_refused(cluster):
    with cluster.admin() as admin:
        admin.create_partitions({cluster.topics.analyzed: 5})
        wait_until(
            lambda: len(admin.describe_topics([cluster.topics.analyzed])[0]["partitions"]) == 5
        )
    with pytest.raises(UserError, match="as many partitions"):
        cluster.create_topics()


@pytest.mark.usefixtures("slow")
def test_a_failure_to_connect_names_its_cause_and_leaves_no_thread():
    nowhere = Cluster(settings_for(f"127.0.0.1:{spare_port()}", "redis://127.0.0.1:1"))
    before = set(threading.enumerate())
    with pytest.raises(Unavailable, match="ECONNREFUSED"), reaching(nowhere):
        nowhere.create_topics()
    wait_until(lambda: set(threading.enumerate()) <= before)

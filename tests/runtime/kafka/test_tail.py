import threading
from contextlib import closing
from dataclasses import replace

import pytest

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate, TitleRecord
from newsloom.domain.errors import UserError
from newsloom.runtime.cluster import TRANSIENT, Cluster
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.producer import FencingProducer, Producer, Record
from newsloom.runtime.kafka.tail import follow
from newsloom.runtime.settings.cluster import InstallationSettings

CHANNEL = "desk/é 1"


def update(sequence):
    return LogEntry(channel=CHANNEL, update=ThreadUpdate(channel=CHANNEL, sequence=sequence))


def words(key):
    return LogEntry(channel=CHANNEL, article=ArticleRecord(article=Article(key=key, title="Dam")))


def publish(cluster, *entries):
    with closing(Producer(cluster)) as producer:
        producer.send(tail.records(cluster.topics, entries))


def catch_up(cluster, bookmark=""):
    entries = []
    with closing(follow(cluster, bookmark, threading.Event())) as batches:
        for tailed in batches:
            entries += tailed.entries
            if tailed.caught_up:
                return entries, tailed.bookmark
    raise AssertionError("the tail ended")


def test_every_kind_of_entry_comes_back_as_it_was_sent(cluster):
    sent = [words("a/b"), update(1), LogEntry(channel=CHANNEL, deleted_key="a/b"), update(2)]
    sent += [LogEntry(channel=CHANNEL, name=TitleRecord(thread=1, title="Flood")), update(3)]
    publish(cluster, *sent)
    assert catch_up(cluster)[0] == sent


def test_a_bookmark_resumes_before_words_whose_update_had_not_come(cluster):
    publish(cluster, words("a"), update(1), words("b"))
    entries, bookmark = catch_up(cluster)
    assert entries == [words("a"), update(1)]
    publish(cluster, update(2))
    assert catch_up(cluster, bookmark)[0] == [words("b"), update(2)]


def test_a_fenced_writer_is_never_read(cluster):
    with closing(FencingProducer(cluster, "writer")) as old:
        old.send(tail.records(cluster.topics, [update(1)]))
        old.send_unseen(tail.records(cluster.topics, [update(7)]))
        with closing(FencingProducer(cluster, "writer")) as new:
            with pytest.raises(TRANSIENT):
                old.send(tail.records(cluster.topics, [update(8)]))
            new.send(tail.records(cluster.topics, [update(2)]))
            new.send_unseen(tail.records(cluster.topics, [update(9)]))
    assert catch_up(cluster)[0] == [update(1), update(2)]


def test_a_stray_record_is_passed_over(cluster):
    with closing(Producer(cluster)) as producer:
        producer.send(Record(cluster.topics.events, b"x", v, 0) for v in (b"\xff\xff", None))
    publish(cluster, update(1))
    assert catch_up(cluster)[0] == [update(1)]


def test_a_replica_of_another_log_is_refused(cluster):
    with pytest.raises(UserError, match="delete its data folder"):
        catch_up(cluster, '{"0": 99}')


def test_a_log_that_lost_its_end_and_grew_again_is_refused(cluster):
    publish(cluster, update(1), update(2))
    _, bookmark = catch_up(cluster)
    regrown = Cluster(
        replace(cluster.settings, installation=InstallationSettings(prefix=f"{cluster.prefix}-2"))
    )
    regrown.create_topics()
    other = update(2)
    other.update.key = "another"
    publish(regrown, update(1), other, update(3))
    with pytest.raises(UserError, match="no longer holds"):
        catch_up(regrown, bookmark)

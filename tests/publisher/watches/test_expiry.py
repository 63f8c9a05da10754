"""Retention drops old alerts, from each publisher's file and from the cluster's topic."""

import threading
import time
from contextlib import closing
from unittest.mock import Mock

import pytest

from newsloom.contracts.watches_pb2 import Watch, WatchLogEntry
from newsloom.publisher.watches import alerter
from newsloom.publisher.watches.alerter import Alerter
from newsloom.publisher.watches.definition import completed
from newsloom.publisher.watches.expiry import expired
from newsloom.publisher.watches.kafka_log import KafkaWatchLog
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.watches.store import Batch, Saved, WatchStore
from newsloom.runtime.kafka.consumer import Reader
from tests.publisher.wire import BANK, DAY_MS, FERRY, START_MS, Wire, serving
from tests.support import wait_until

WATCH = Watch(name="desk", query="ferry OR bank", notify="article")


@pytest.fixture
def wire(tmp_path):
    wire = Wire(tmp_path, retention_days=30)
    with closing(wire.archive):
        yield wire


def raise_alerts(wire, watch_log, monkeypatch):
    """Long ago, in a batch each: k1 and k2, which then expire, and k3 and k4, which stay."""
    watch_log.append(WatchLogEntry(saved=Saved(id=1, watch=completed(WATCH))))
    judge, later = Alerter(wire.archive, watch_log), START_MS + 100 * DAY_MS
    with monkeypatch.context() as patch:
        patch.setattr(alerter, "time", Mock(time_ns=lambda: START_MS * 1_000_000))
        for title, published in zip(FERRY[:2] + BANK, [START_MS] * 2 + [later] * 2, strict=True):
            wire.add(title, published_ms=published)
            judge.catch_up(threading.Event())
    wire.add(*(f"Filler{number} item{number}" for number in range(70)), published_ms=later)


def keys(store):
    return [row.key for row in store.alerts(0, 0, 0, 99)[0]]


def test_an_alert_goes_once_it_is_old_and_its_article_has_expired(wire, monkeypatch):
    with closing(LocalWatchLog(wire.folder / "watches.sqlite")) as watch_log:
        raise_alerts(wire, watch_log, monkeypatch)
        assert keys(watch_log.store) == ["k1", "k2", "k3", "k4"]
        assert list(expired(wire.archive, watch_log.store, START_MS + 29 * DAY_MS)) == []

    def listed():
        return [alert.key for alert in served.client.alerts("desk", after=0).alerts]

    with serving(wire) as served:
        wait_until(lambda: listed() == ["k3", "k4"], 20)
        wire.kill("k3")
        assert listed() == ["k3", "k4", "k3"]


def test_a_replica_of_the_compacted_topic_agrees(wire, cluster, tmp_path, monkeypatch):
    with closing(KafkaWatchLog(cluster, tmp_path / "first")) as watch_log:
        raise_alerts(wire, watch_log, monkeypatch)
        first = watch_log.store
        rival = Batch(id=7, last=first.last + 5, channel="main", alerts=[{"key": "lost the race"}])
        watch_log.append(WatchLogEntry(batch=rival))
        watch_log.append(*expired(wire.archive, first, round(time.time() * 1000)))
        with closing(Reader(cluster, cluster.topics.watches)) as reader:
            messages = list(reader.drain())
        latest = {each.key: each for each in messages}
        left = [each.value for each in messages if each.value and latest[each.key] is each]
        assert len(left) == 3  # the watch, and two batches
        with closing(WatchStore(tmp_path / "second")) as second:
            second.apply(map(WatchLogEntry.FromString, left))
            assert keys(second) == keys(first) == ["k3", "k4"]
            assert (second.last, second.cursors) == (first.last, first.cursors)

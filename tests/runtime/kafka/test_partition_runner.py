"""The worker loop, on Faust and a real broker, with a stage that only takes notes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
import redis
from aiokafka.cluster import ClusterMetadata
from aiokafka.consumer.group_coordinator import GroupCoordinator

from newsloom.domain.errors import UserError
from newsloom.runtime.kafka import offsets, partition_runner
from newsloom.runtime.kafka.faust_worker import run_worker
from newsloom.runtime.kafka.partition_runner import Partitions
from newsloom.runtime.kafka.producer import Producer, Record
from tests.support import wait_until

VALUES = [b"%d" % number for number in range(600)]


class Notes:
    def __init__(self, before=lambda messages: None):
        self.values, self.sizes, self.before = [], [], before

    def resume(self, committed):
        return committed

    def process(self, messages):
        self.before(messages)
        self.values += [message.value for message in messages]
        self.sizes.append(len(messages))

    def close(self):
        pass


def send(cluster, values):
    with closing(Producer(cluster)) as producer:
        producer.send(Record(cluster.topics.raw, b"feed", value) for value in values)


@contextmanager
def working(cluster, stage, prepare=lambda partitions: None):
    stop = threading.Event()
    partitions = Partitions(cluster, "notes", cluster.topics.raw, lambda _: stage)
    prepare(partitions)
    with ThreadPoolExecutor() as pool:
        try:
            yield pool.submit(run_worker, partitions, stop)
        finally:
            stop.set()


def test_a_clean_stop_hands_over_at_the_next_record(cluster):
    first, second = Notes(), Notes()
    send(cluster, VALUES[:400])
    with working(cluster, first):
        wait_until(lambda: len(first.values) == 400)
    assert offsets.lag(cluster, "notes", cluster.topics.raw) == 0
    send(cluster, VALUES[400:])
    with working(cluster, second):
        wait_until(lambda: len(second.values) >= 200)
    assert first.values + second.values == VALUES


def test_an_unexpected_error_ends_the_worker_and_loses_nothing(cluster):
    def fail(messages):
        if any(message.value == b"300" for message in messages):
            raise ZeroDivisionError

    first, second = Notes(fail), Notes()
    send(cluster, VALUES)
    with working(cluster, first) as worker, pytest.raises(ZeroDivisionError):
        worker.result(120)
    with working(cluster, second):
        wait_until(lambda: VALUES[-1] in second.values)
    assert list(dict.fromkeys(first.values + second.values)) == VALUES


def test_records_that_faust_drops_or_repeats_come_once_and_in_order(cluster):
    def mangle(partitions):
        offer = partitions.inbox.offer

        def unreliable(message, seconds=0):
            if message.offset in (0, 7, 8, 250, 599):
                return True
            return offer(message, seconds) and offer(message, seconds)

        partitions.inbox.offer = unreliable

    notes = Notes()
    send(cluster, VALUES)
    with working(cluster, notes, mangle):
        wait_until(lambda: len(notes.values) >= len(VALUES))
    assert notes.values == VALUES


def test_a_server_error_is_ridden_out(cluster):
    errors = [redis.ConnectionError()]

    def fail_once(messages):
        if errors:
            raise errors.pop()

    notes = Notes(fail_once)
    send(cluster, VALUES)
    with working(cluster, notes):
        wait_until(lambda: VALUES[-1] in notes.values)
    assert notes.values == VALUES


def test_partitions_are_dealt_again_if_a_starting_broker_knew_of_none(cluster, monkeypatch):
    deal, dealt = GroupCoordinator._perform_assignment, []

    async def at_first_in_ignorance(coordinator, response):
        with monkeypatch.context() as patch:
            if not dealt:
                patch.setattr(ClusterMetadata, "partitions_for_topic", lambda *_: None)
            dealt.append(await deal(coordinator, response))
        return dealt[-1]

    monkeypatch.setattr(GroupCoordinator, "_perform_assignment", at_first_in_ignorance)
    notes = Notes()
    send(cluster, VALUES)
    with working(cluster, notes):
        wait_until(lambda: VALUES[-1] in notes.values)
    assert len(dealt) > 1
    assert notes.values == VALUES


def test_a_slow_stage_holds_back_the_fetching(cluster, monkeypatch):
    monkeypatch.setattr(partition_runner, "MAX_RECORDS", 20)
    release, offered = threading.Event(), []

    def count(partitions):
        offer = partitions.inbox.offer

        def counting(message, seconds=0):
            placed = offer(message, seconds)
            offered.append(placed)
            return placed

        partitions.inbox.offer = counting

    notes = Notes(lambda messages: release.wait(120))
    send(cluster, VALUES)
    with working(cluster, notes, count):
        wait_until(lambda: offered.count(False) > 3)
        taken_in = offered.count(True)
        release.set()
        wait_until(lambda: VALUES[-1] in notes.values)
    assert taken_in <= 40
    assert notes.values == VALUES


def test_a_replaced_topic_is_refused_rather_than_skipped(cluster):
    notes = Notes()
    notes.resume = lambda committed: 1_000
    with working(cluster, notes) as worker, pytest.raises(UserError, match="has been replaced"):
        worker.result(120)

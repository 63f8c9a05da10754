"""Topics on a Kafka that has ACLs, policies, or brokers that are down."""

import os
import threading
from contextlib import contextmanager
from dataclasses import astuple, replace

import pytest
from kafka import KafkaAdminClient, errors
from kafka.admin import ACL, ACLFilter, ConfigResource, ResourcePattern, ResourcePatternFilter
from kafka.admin import ACLOperation as Operation
from kafka.admin import ACLPermissionType as Permission
from kafka.admin import ACLResourcePatternType as Pattern
from kafka.admin import ResourceType as Kind

from newsloom.domain.errors import UserError
from newsloom.runtime.cluster import Cluster, reaching
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka import provisioning
from newsloom.runtime.kafka.faust_worker import run_worker
from newsloom.runtime.kafka.partition_runner import Partitions
from newsloom.runtime.kafka.topics import LEAST_RECORD_BYTES
from tests.support import wait_until

# As docs/operating.md lists them for topics that are made beforehand.
RIGHTS = {
    Kind.TOPIC: (Operation.READ, Operation.WRITE, Operation.DESCRIBE_CONFIGS),
    Kind.GROUP: (Operation.READ,),
    Kind.TRANSACTIONAL_ID: (Operation.WRITE,),
}


@contextmanager
def with_least_rights(cluster):
    if os.environ.get("TEST_KAFKA"):
        pytest.skip("it changes the ACLs, so it needs a broker of its own")
    prefix = f"{cluster.prefix}."
    acls = [
        ACL("User:*", "*", right, Permission.ALLOW, ResourcePattern(kind, prefix, Pattern.PREFIXED))
        for kind, rights in RIGHTS.items()
        for right in rights
    ]
    # Once the cluster has any ACL, it allows only these: the broker's own, and ours to undo it.
    whole = ResourcePattern(Kind.CLUSTER, "kafka-cluster")
    kept = (Operation.CLUSTER_ACTION, Operation.ALTER)
    acls += [ACL("User:*", "*", right, Permission.ALLOW, whole) for right in kept]
    pattern = ResourcePatternFilter(Kind.ANY, None, Pattern.ANY)
    ours = ACLFilter(None, None, Operation.ANY, Permission.ANY, pattern)
    with cluster.admin() as admin:
        assert not admin.create_acls(acls)["failed"]
        try:
            wait_until(lambda: len(admin.describe_acls(ours)[0]) == len(acls))
            yield
        finally:
            admin.delete_acls([ours])
            wait_until(lambda: not admin.describe_acls(ours)[0])


def changed(cluster, **settings):
    kafka = cluster.settings.kafka.model_copy(update=settings)
    return Cluster(replace(cluster.settings, kafka=kafka))


def configs(cluster, topic):
    with cluster.admin() as admin:
        return provisioning._configs(admin, "TOPIC", topic)


def test_topics_made_beforehand_need_no_right_to_change_them(cluster):
    with with_least_rights(cluster):
        cluster.create_topics()
        with pytest.raises(UserError, match=r"refused to change .* set segment.ms=360000,") as no:
            changed(cluster, retention_hours=1).create_topics()
    assert not isinstance(no.value, Unavailable)


def test_a_topic_that_we_may_not_create_is_described(cluster_settings):
    cluster = Cluster(cluster_settings)
    described = r"refused to create .*articles.raw.* 4 partitions and .*cleanup.policy=delete"
    with with_least_rights(cluster), pytest.raises(UserError, match=described) as refusal:
        cluster.create_topics()
    assert all(f"{name} (Authoriz" in str(refusal.value) for name in astuple(cluster.topics))


def test_an_existing_topic_is_made_durable_and_readable(cluster):
    topic = cluster.topics.events
    unsafe = {"flush.messages": "1000", "compression.type": "zstd", "max.message.bytes": "1000000"}
    with cluster.admin() as admin:
        admin.alter_configs([ConfigResource("TOPIC", topic, dict(unsafe))])
    wait_until(lambda: unsafe.items() <= configs(cluster, topic).items())
    cluster.create_topics()
    safe = {"flush.messages": "1", "compression.type": "producer", "max.message.bytes": "33554432"}
    wait_until(lambda: safe.items() <= configs(cluster, topic).items())


@pytest.fixture
def size_policy(monkeypatch):
    """A real policy is a Java class, so this one stands in front of the broker."""

    def create_topics(admin, topics, real=KafkaAdminClient.create_topics, **options):
        for topic in topics.values():
            if int(topic["configs"].get("max.message.bytes", 0)) > LEAST_RECORD_BYTES:
                code = errors.PolicyViolationError.errno
                return {"topics": [{"error_code": code, "error_message": "too large"}]}
        return real(admin, topics, **options)

    monkeypatch.setattr(KafkaAdminClient, "create_topics", create_topics)


def test_a_policy_on_size_is_met(size_policy, cluster):
    cluster.create_topics()
    assert configs(cluster, cluster.topics.raw)["max.message.bytes"] == str(LEAST_RECORD_BYTES)


def test_too_few_replicas_are_reported(cluster):
    assert cluster.replication_problems() == []
    problems = changed(cluster, replicas=3).replication_problems()
    assert len(problems) == 7 and all("has 1 of 3 replicas" in each for each in problems)


def test_brokers_that_are_down_are_waited_for(cluster_settings, monkeypatch):
    real = provisioning._configs
    of_three = {"offsets.topic.replication.factor": "3"}
    with Cluster(cluster_settings).admin() as admin:
        assert of_three.keys() <= real(admin, "BROKER", "1").keys()
    monkeypatch.setattr(provisioning, "_configs", lambda *asked: {**real(*asked), **of_three})
    cluster = Cluster(cluster_settings)
    with pytest.raises(Unavailable, match="InvalidReplicationFactor"), reaching(cluster):
        cluster.create_topics()


def test_a_service_starts_while_the_first_broker_is_down(cluster, monkeypatch):
    def describe_cluster(admin, real=KafkaAdminClient.describe_cluster):
        (live,) = real(admin)["brokers"]
        assert live["is_fenced"] is False
        return {"brokers": [live | {"broker_id": 0, "is_fenced": True}, live]}

    monkeypatch.setattr(KafkaAdminClient, "describe_cluster", describe_cluster)
    cluster.create_topics()
    assert all("has 1 of 2 replicas" in each for each in cluster.replication_problems())


def test_a_session_that_the_broker_refuses_ends_the_worker(cluster):
    hasty, stop = changed(cluster, session_seconds=0.5), threading.Event()
    patience = threading.Timer(60, stop.set)
    patience.start()
    try:
        with pytest.raises(UserError, match=r"refuses a session of 0\.5 s"):
            run_worker(Partitions(hasty, "stage", cluster.topics.raw, None), stop)
    finally:
        patience.cancel()

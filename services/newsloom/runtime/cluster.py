"""One installation's Kafka and Redis: clients, topics, and plain errors when they fail."""

import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple
from functools import cached_property
from typing import Any

import redis
from kafka import KafkaAdminClient, errors
from kafka.partitioner import murmur2
from redis import Redis, RedisError

from newsloom.domain.errors import UserError
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka import provisioning
from newsloom.runtime.kafka.kafka_python_patches import REFUSED, Network, connect_failures
from newsloom.runtime.kafka.topics import Topics, configurations
from newsloom.runtime.redis_failover import follow_failovers
from newsloom.runtime.settings.cluster import ClusterSettings

__all__ = ["TRANSIENT", "Cluster", "ClusterSettings", "transient_as_unavailable"]

# Whatever a server says or fails to say may change, so none of these is a reason to give up.
TRANSIENT = (errors.KafkaError, RedisError)

REDIS_TIMEOUT_SECONDS = 30  # a full window is read in one reply


@contextmanager
def transient_as_unavailable() -> Iterator[None]:
    try:
        yield
    except TRANSIENT as error:
        raise Unavailable(f"Kafka or Redis failed ({type(error).__name__}); try again") from error


class Cluster:
    """Connects to nothing until it is asked to."""

    def __init__(self, settings: ClusterSettings) -> None:
        self.settings = settings
        self.prefix = settings.installation.prefix
        self.topics = Topics.under(self.prefix)
        self._partitions: dict[str, int] = {}

    def key(self, *parts: str) -> str:
        return ":".join((self.prefix, *parts))

    def group(self, stage: str) -> str:
        return f"{self.prefix}.{stage}"

    def redis(self) -> Redis:
        return self._redis

    @cached_property
    def _redis(self) -> Redis:
        settings = self.settings.redis
        files = {
            "ssl_ca_certs": settings.ca_file,
            "ssl_certfile": settings.cert_file,
            "ssl_keyfile": settings.key_file,
        }
        client = Redis.from_url(
            settings.url.get_secret_value(),
            username=settings.username,
            password=settings.secret,
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=5,
            **{name: str(path) for name, path in files.items() if path},
        )
        return follow_failovers(client)

    @cached_property
    def kafka_tls(self) -> ssl.SSLContext | None:
        settings = self.settings.kafka
        if not settings.tls:
            return None
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file)
        return context

    def _kafka_options(self) -> dict[str, Any]:
        settings = self.settings.kafka
        protocols = ("SASL_PLAINTEXT", "SASL_SSL") if settings.password else ("PLAINTEXT", "SSL")
        return {
            "bootstrap_servers": settings.servers.split(","),
            "client_id": self.prefix,
            "security_protocol": protocols[settings.tls],
            "ssl_context": self.kafka_tls,
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.username,
            "sasl_plain_password": settings.secret,
            "bootstrap_timeout_ms": 5_000,
            "reconnect_backoff_max_ms": 1_000,
        }

    def kafka_client(self, kind: Callable[..., Any], **options: Any) -> Any:
        """kafka-python leaves its thread and sockets behind when it cannot connect, so we don't."""
        with ExitStack() as cleanup:

            def network(**config: Any) -> Any:
                return cleanup.enter_context(closing(Network(**config)))

            client = kind(**self._kafka_options(), **options, kafka_client=network)
            cleanup.pop_all()
            return client

    @contextmanager
    def admin(self) -> Iterator[Any]:
        with closing(self.kafka_client(KafkaAdminClient)) as admin:
            yield admin

    def partitions(self, topic: str) -> int:
        if topic not in self._partitions:
            with self.admin() as admin:
                self._count_partitions(admin)
        if topic not in self._partitions:
            raise UserError(f"Kafka has no topic {topic}; start a service, or check cluster.prefix")
        return self._partitions[topic]

    def partition_of(self, topic: str, key: bytes) -> int:
        """As any Kafka client would choose."""
        return int(murmur2(key) & 0x7FFFFFFF) % self.partitions(topic)

    def create_topics(self) -> None:
        """Creates those that are missing, and brings the others' settings up to date."""
        settings = self.settings.kafka
        with self.admin() as admin:
            provisioning.provide(admin, settings, configurations(self.topics, settings))
            self._count_partitions(admin)
        if self._partitions[self.topics.analyzed] != self._partitions[self.topics.events]:
            raise UserError(
                f"{self.topics.analyzed} and {self.topics.events} must have as many partitions "
                "as each other, since a channel has the same one in both"
            )

    def replication_problems(self) -> list[str]:
        """Only an operator can add replicas to a topic."""
        with self.admin() as admin:
            intended = provisioning.intended_replicas(admin, self.settings.kafka)
            counts = provisioning.replica_counts(admin, list(astuple(self.topics)))
        return [
            f"topic {name} has {count} of {intended} replicas; reassign it, or set kafka.replicas"
            for name, count in counts.items()
            if count < intended
        ]

    def _count_partitions(self, admin: Any) -> None:
        names = sorted(set(astuple(self.topics)) & set(admin.list_topics()))
        for topic in admin.describe_topics(names):
            self._partitions[topic["name"]] = len(topic["partitions"])


@contextmanager
def reaching(cluster: Cluster) -> Iterator[None]:
    """`Unavailable` may pass; any other `UserError` will not."""
    kafka_at = f"Kafka at {cluster.settings.kafka.servers}"
    redis_at = f"Redis at {cluster.settings.redis.address}"
    try:
        with connect_failures() as failures:
            yield
    except errors.KafkaError as error:
        cause = (isinstance(error, errors.KafkaTimeoutError) and failures.last) or error
        if isinstance(cause, REFUSED):
            raise UserError(
                f"{kafka_at} refused us; check the [kafka] settings ({cause})"
            ) from None
        raise Unavailable(f"cannot use {kafka_at} ({cause})") from None
    except redis.AuthenticationError:
        raise UserError(f"{redis_at} refused us; check redis.username and password") from None
    except redis.RedisError as error:
        raise Unavailable(f"cannot use {redis_at} ({error})") from None


@contextmanager
def connected() -> Iterator[Cluster]:
    """For a command, which reports a failure once, in its own words."""
    logging.getLogger("kafka").addHandler(logging.NullHandler())
    cluster = Cluster(ClusterSettings.load())
    with reaching(cluster):
        yield cluster

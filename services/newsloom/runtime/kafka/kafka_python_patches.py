"""Every use of kafka-python's private parts, which is why its version is bounded."""

import logging
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kafka import errors
from kafka.cluster import ClusterMetadata
from kafka.consumer.fetcher import Fetcher
from kafka.net.compat import KafkaNetClient
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport

Receive = Callable[[Any], tuple[bytes, Exception | None]]
Refresh = Callable[[Any, object], Awaitable[None]]
ListOffsets = Callable[[Any, object], Awaitable[tuple[object, object]]]

REFUSED = (
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    errors.AuthorizationError,
)


class Network(KafkaNetClient):  # type: ignore[misc]
    def await_ready(self, *arguments: Any, **options: Any) -> bool:
        """If this raises, the producer drops its request, and a commit then waits for ever."""
        try:
            return bool(super().await_ready(*arguments, **options))
        except errors.KafkaConnectionError:
            return False


def _keeping_final_bytes(receive: Receive) -> Receive:
    """A broker refuses a password and hangs up at once, and the two can come in one read.

    The library would drop the refusal. The next read finds the hang-up again.
    """

    def repaired(transport: Any) -> tuple[bytes, Exception | None]:
        data, error = receive(transport)
        return data, None if data else error

    return repaired


for _transport in (KafkaTCPTransport, KafkaSSLTransport):
    _transport._sock_recv = _keeping_final_bytes(_transport._sock_recv)


def _bootstrapping_again(refresh: Refresh) -> Refresh:
    """The library asks only the brokers that were up when it last asked, and all may be gone."""

    async def repaired(cluster: Any, node: object) -> None:
        try:
            await refresh(cluster, node)
        except errors.KafkaError:
            servers = (each.node_id for each in cluster.bootstrap_brokers())
            untried = [each for each in servers if not cluster._manager.connection_delay(each)]
            if node is not None or not untried:
                raise
            await refresh(cluster, random.choice(untried))

    return repaired


ClusterMetadata._do_refresh_metadata = _bootstrapping_again(ClusterMetadata._do_refresh_metadata)


def _finding_new_leaders(list_offsets: ListOffsets) -> ListOffsets:
    """The library would go on asking a broker that has said that it no longer leads."""

    async def repaired(fetcher: Any, wanted: object) -> tuple[object, object]:
        found, refused = await list_offsets(fetcher, wanted)
        if refused:
            raise errors.StaleMetadata  # on which it refreshes its metadata, and tries again
        return found, refused

    return repaired


Fetcher._send_list_offsets_requests = _finding_new_leaders(Fetcher._send_list_offsets_requests)


def abandon(client: Any) -> None:
    """Drops whatever is unsent. The client's own `close` first flushes, and raises if it cannot."""
    client._sender.force_close()
    client._sender.join(5)
    client._closed = True
    client.close()


class ConnectFailures(logging.Handler):
    """kafka-python reports every failure to connect as a timeout, and only logs the cause."""

    last: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            # The last attempt is cut short by the deadline, and must not hide an earlier refusal.
            if isinstance(argument, errors.KafkaTimeoutError) or isinstance(self.last, REFUSED):
                continue
            if isinstance(argument, Exception):
                self.last = argument


@contextmanager
def connect_failures() -> Iterator[ConnectFailures]:
    failures, client_log = ConnectFailures(), logging.getLogger("kafka.net.manager")
    client_log.addHandler(failures)
    try:
        yield failures
    finally:
        client_log.removeHandler(failures)

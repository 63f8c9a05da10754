"""The Faust worker: it joins the group, fetches, and records how far the stage has got.

Faust's own acknowledgements are off. It acknowledges a batch whose agent raised, and records
that it skipped during a rebalance, so it could commit an offset past unprocessed input.
"""

import asyncio
import logging
import threading
from collections.abc import Set
from contextlib import suppress
from typing import Any

import faust
from aiokafka.errors import GroupAuthorizationFailedError, InvalidSessionTimeoutError, KafkaError
from faust.types import TP

from newsloom.domain.errors import UserError
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka.consumer import Message
from newsloom.runtime.kafka.faust_patches import commit_offsets, group_error
from newsloom.runtime.kafka.partition_runner import RETRY_SECONDS, Partitions
from newsloom.runtime.metrics import LAG

log = logging.getLogger(__name__)

COMMIT_SECONDS = 0.5
HANDOVER_SECONDS = 5
# Faust stops polling while its buffer is full, as it is all through a threader's rebuild.
# The next owner would only begin the rebuild again.
LONGEST_PAUSE_SECONDS = 7 * 24 * 3600
# A broker that is starting may not know our topic yet. Faust then deals out no partitions, and
# deals again only when it next reads the metadata.
METADATA_SECONDS = 3


class _App(faust.App):
    logger = logging.getLogger("faust.app")

    async def on_first_start(self) -> None:
        """Faust would make folders for tables, which we do not use."""


def run_worker(partitions: Partitions, stop: threading.Event) -> None:
    """Blocks until `stop`. An unexpected error ends it, with that batch left unacknowledged."""
    asyncio.run(_Worker(partitions).run(stop))


class _Worker:
    def __init__(self, partitions: Partitions) -> None:
        self._partitions = partitions
        self._inbox = partitions.inbox
        self._committed: dict[int, int] = {}

    async def run(self, stop: threading.Event) -> None:
        stage = asyncio.create_task(asyncio.to_thread(self._partitions.run, stop))
        try:
            while not stage.done():
                try:
                    await self._take_part(stage)
                except KafkaError as error:
                    log.warning("joining the group again", extra={"cause": repr(error)})
                    self._inbox.revoke(0)
                    await asyncio.wait([stage], timeout=RETRY_SECONDS)
        finally:
            stop.set()
            await stage

    async def _take_part(self, stage: asyncio.Task[None]) -> None:
        """A Faust app that has failed cannot be started again, so each attempt has its own."""
        partitions = self._partitions
        app: Any = _app(partitions.cluster, partitions.name)
        self._app = app
        app.agent(app.topic(partitions.topic, acks=False), name=partitions.name)(self._receive)
        app.on_partitions_revoked.connect(self._revoked)
        app.on_partitions_assigned.connect(self._assigned)
        starting = asyncio.create_task(app.start())
        try:
            while not stage.done():
                await asyncio.wait([stage], timeout=COMMIT_SECONDS)
                _raise_if_final(group_error(app) or app.crash_reason, partitions)
                if failure := app.crash_reason or (starting.done() and starting.exception()):
                    raise failure
                LAG.labels(partitions.name).set(self._inbox.lag())
                if self._inbox.assigned:
                    self._note_ends()
                    await self._commit()
        finally:
            starting.cancel()
            with suppress(TimeoutError):
                await asyncio.wait_for(app.stop(), HANDOVER_SECONDS)

    async def _receive(self, stream: Any) -> None:
        async for event in stream.events():
            record = event.message
            message = Message(record.partition, record.offset, record.key or b"", record.value)
            # While this waits, Faust's buffer fills, and then it stops fetching.
            placed = self._inbox.offer(message)
            while not placed:
                placed = await asyncio.to_thread(self._inbox.offer, message, COMMIT_SECONDS)

    async def _revoked(self, _: object, revoked: Set[TP], **__: object) -> None:
        await asyncio.to_thread(self._inbox.revoke, HANDOVER_SECONDS)
        await self._commit()

    async def _assigned(self, _: object, assigned: Set[TP], **__: object) -> None:
        self._committed = {}
        self._inbox.assign(place.partition for place in assigned)

    def _note_ends(self) -> None:
        if not self._app.rebalancing:
            with suppress(AssertionError):  # how aiokafka says that a partition has just gone
                places = self._app.consumer.assignment()
                self._inbox.ends = {
                    p.partition: self._app.consumer.highwater(p) or 0 for p in places
                }

    async def _commit(self) -> None:
        """A commit that fails costs only some repeated work."""
        done = dict(self._inbox.done)
        if done == self._committed or not done:
            return
        if await commit_offsets(self._app, self._partitions.topic, done, HANDOVER_SECONDS):
            self._committed = done


def _raise_if_final(error: BaseException | None, partitions: Partitions) -> None:
    cluster = partitions.cluster
    if isinstance(error, InvalidSessionTimeoutError):
        raise UserError(
            f"Kafka refuses a session of {cluster.settings.kafka.session_seconds:g} s; set "
            "kafka.session_seconds between its group.min.session.timeout.ms and its maximum"
        )
    if isinstance(error, GroupAuthorizationFailedError):
        raise UserError(f"Kafka's ACLs do not let us read as {cluster.group(partitions.name)}")


def _app(cluster: Cluster, name: str) -> faust.App:
    settings = cluster.settings.kafka
    return _App(
        cluster.group(name),
        loop=asyncio.get_running_loop(),
        broker=[f"kafka://{server}" for server in settings.servers.split(",")],
        broker_credentials=_credentials(cluster),
        broker_client_id=cluster.prefix,
        broker_session_timeout=settings.session_seconds,
        broker_heartbeat_interval=min(1, settings.session_seconds / 4),
        broker_request_timeout=max(90, settings.session_seconds),
        broker_max_poll_interval=LONGEST_PAUSE_SECONDS,
        broker_max_poll_records=32,
        consumer_auto_offset_reset="earliest",
        consumer_metadata_max_age_ms=METADATA_SECONDS * 1000,
        # The stage decodes, since a record that Faust cannot decode stalls it.
        key_serializer="raw",
        value_serializer="raw",
        stream_buffer_maxsize=128,
        stream_recovery_delay=0,
        stream_wait_empty=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )


def _credentials(cluster: Cluster) -> Any:
    settings = cluster.settings.kafka
    if settings.sasl_mechanism:
        return faust.SASLCredentials(
            username=settings.username,
            password=settings.secret,
            mechanism=settings.sasl_mechanism,
            ssl_context=cluster.kafka_tls,
        )
    return faust.SSLCredentials(cluster.kafka_tls) if cluster.kafka_tls else None

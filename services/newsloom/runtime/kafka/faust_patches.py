"""Every use of Faust's and aiokafka's private parts, which is why their versions are bounded."""

import asyncio
import copy
import logging
from collections.abc import Mapping
from typing import Any

from aiokafka import AIOKafkaClient, TopicPartition
from aiokafka.cluster import ClusterMetadata
from aiokafka.errors import KafkaError

log = logging.getLogger(__name__)

_update_metadata = AIOKafkaClient._metadata_update


async def _bootstrapping_again(client: Any, metadata: Any, topics: Any) -> bool:
    """aiokafka asks only the brokers that were up when it last asked, and all may be gone."""
    if await _update_metadata(client, metadata, topics):
        return True
    # On a copy, since bootstrapping forgets every topic, and the group would then rebalance.
    fresh = copy.copy(client)
    fresh.cluster, fresh._conns = ClusterMetadata(), {}
    try:
        await fresh.bootstrap()
    except KafkaError:
        return False
    for connection in fresh._conns.values():
        connection.close()
    client.cluster._brokers |= fresh.cluster._brokers
    return bool(await _update_metadata(client, metadata, topics))


AIOKafkaClient._metadata_update = _bootstrapping_again


async def commit_offsets(app: Any, topic: str, done: Mapping[int, int], seconds: float) -> bool:
    """Commits those of the partitions that the app still holds, and says whether it did.

    Faust's own commit ends the worker on errors that a broker's restart can cause.
    """
    thread = app.consumer._thread
    held = {place.partition for place in thread.assignment()}
    offsets = {TopicPartition(topic, number): done[number] for number in held & set(done)}

    async def commit() -> bool:
        try:
            await asyncio.wait_for(thread._consumer.commit(offsets), seconds)
        except (KafkaError, TimeoutError) as error:
            log.debug("offsets not committed", extra={"cause": repr(error)})
            return False
        return True

    return bool(offsets and await thread.call_thread(commit))


def group_error(app: Any) -> Exception | None:
    """Why the group refused us. aiokafka keeps it for a fetch, which Faust then never makes."""
    consumer = getattr(app.consumer._thread, "_consumer", None)
    return getattr(getattr(consumer, "_coordinator", None), "_pending_exception", None)

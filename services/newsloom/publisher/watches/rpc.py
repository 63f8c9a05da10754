"""Watches over gRPC."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import grpc

from newsloom.contracts.watches_pb2 import (
    ListAlertsResponse,
    SubscribeAlertsRequest,
    SubscribeAlertsResponse,
)
from newsloom.contracts.watches_pb2_grpc import add_WatchServiceServicer_to_server
from newsloom.publisher.live import Broadcasts, SubscriberLimit
from newsloom.publisher.rpc import RECHECK_SECONDS, unary
from newsloom.publisher.watches.api import WatchApi
from newsloom.runtime.errors import NotFound
from newsloom.runtime.serving.grpc_server import MAX_CALLS, Api


class WatchRpc:
    def __init__(self, watches: WatchApi, broadcasts: Broadcasts, base: str) -> None:
        self._watches, self._broadcasts, self._base = watches, broadcasts, base
        self._limit = SubscriberLimit(MAX_CALLS // 8)  # each holds one of the server's threads
        self.CreateWatch = unary(watches.create)
        self.ListWatches = unary(watches.list_watches)
        self.GetWatch = unary(watches.get)
        self.UpdateWatch = unary(watches.update)
        self.DeleteWatch = unary(watches.delete)
        self.ListAlerts = unary(partial(watches.list_alerts, base=base))

    def SubscribeAlerts(
        self, request: SubscribeAlertsRequest, context: grpc.ServicerContext
    ) -> Iterator[SubscribeAlertsResponse]:
        archive, broadcasts = self._watches.archive, self._broadcasts
        with self._limit.taken():
            alerts = self._watches.subscribe(request, self._base)
            context.add_callback(archive.wake)
            yield SubscribeAlertsResponse(page=ListAlertsResponse(sequence=alerts.after))

            def woken() -> bool:
                is_over = alerts.is_deleted or broadcasts.ended or not context.is_active()
                return is_over or alerts.has_news()

            while context.is_active():
                if alerts.is_deleted:
                    raise NotFound(f"the watch {request.name!r} was deleted")
                broadcasts.raise_if_ended()
                if not alerts.has_news():
                    archive.wait(woken, RECHECK_SECONDS)
                elif (page := alerts.next_page()).alerts:
                    yield SubscribeAlertsResponse(page=page)


def api(watches: WatchApi, broadcasts: Broadcasts, base: str) -> Api:
    servicer: Any = WatchRpc(watches, broadcasts, base)
    return Api(
        name="newsloom.v1.WatchService",
        add=partial(add_WatchServiceServicer_to_server, servicer),
        edits=frozenset({"CreateWatch", "UpdateWatch", "DeleteWatch"}),
    )

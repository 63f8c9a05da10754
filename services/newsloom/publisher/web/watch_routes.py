"""Watches and their alerts: JSON, server-sent events and Atom."""

import asyncio
from collections.abc import AsyncIterator

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from newsloom.contracts import watches_pb2 as api
from newsloom.domain.errors import UserError
from newsloom.publisher.proto_json import as_json
from newsloom.publisher.watches.api import Subscription, WatchApi
from newsloom.publisher.watches.messages import as_atom
from newsloom.publisher.watches.store import WatchStore
from newsloom.publisher.web.document_routes import TYPES, unless_known
from newsloom.publisher.web.endpoint import JSON, Endpoint, calling, json_response, threaded
from newsloom.publisher.web.events import EVENT_STREAM, KEEP_ALIVE, EventStreams

WATCH = "/v1/watches/{name}"
PAGING = ("after", "before", "limit")
_FRAME = b"event: %b\nid: %d\ndata: %b\n\n"


def endpoints(watches: WatchApi, streams: EventStreams, public_base: str) -> list[Endpoint]:
    def base_of(request: Request) -> str:
        return public_base or str(request.base_url)

    def create(request: Request, asked: api.CreateWatchRequest) -> Response:
        return json_response(watches.create(asked), 201)

    def page(request: Request, asked: api.ListAlertsRequest) -> Response:
        return json_response(watches.list_alerts(asked, base_of(request)))

    async def alerts(request: Request, asked: api.ListAlertsRequest) -> Response:
        if EVENT_STREAM not in request.headers.get("accept", ""):
            return await threaded(page)(request, asked)
        if last := request.headers.get("last-event-id"):
            try:
                asked.after = int(last)
            except ValueError:
                raise UserError("Last-Event-ID must be an alert's sequence number") from None
        subscription = await run_in_threadpool(watches.subscribe, asked, base_of(request))
        return streams.stream(_frames(subscription, watches.store, streams))

    def feed(request: Request, asked: api.ListAlertsRequest) -> Response:
        latest = watches.list_alerts(asked, base_of(request))
        document = as_atom(watches.store.get(asked.name), latest, base_of(request))
        return unless_known(request, "atom", document, lambda: document)

    return [
        Endpoint("/v1/watches", "Create a watch", threaded(create),
                 api.CreateWatchRequest, api.CreateWatchResponse, body=JSON, edits=True,
                 status=201),
        Endpoint("/v1/watches", "List watches", calling(watches.list_watches),
                 api.ListWatchesRequest, api.ListWatchesResponse),
        Endpoint(WATCH, "Get a watch", calling(watches.get),
                 api.GetWatchRequest, api.GetWatchResponse),
        Endpoint(WATCH, "Change a watch", calling(watches.update),
                 api.UpdateWatchRequest, api.UpdateWatchResponse, body=JSON, edits=True,
                 verb="PATCH"),
        Endpoint(WATCH, "Delete a watch", calling(watches.delete),
                 api.DeleteWatchRequest, api.DeleteWatchResponse, edits=True, verb="DELETE"),
        Endpoint(f"{WATCH}/alerts", "Follow a watch's alerts", alerts, api.ListAlertsRequest,
                 api.ListAlertsResponse, also=(EVENT_STREAM,), only=PAGING),
        Endpoint("/v1/alerts", "Follow all alerts", alerts, api.ListAlertsRequest,
                 api.ListAlertsResponse, also=(EVENT_STREAM,), only=PAGING),
        Endpoint("/watches/{name}.atom", "Get a watch's alerts as Atom", threaded(feed),
                 api.ListAlertsRequest, also=(TYPES["atom"],), only=()),
    ]  # fmt: skip


async def _frames(
    alerts: Subscription, store: WatchStore, streams: EventStreams
) -> AsyncIterator[bytes]:
    def position(event: bytes) -> bytes:
        return _FRAME % (event, alerts.after, b'{"sequence":%d}' % alerts.after)

    def is_due() -> bool:
        return alerts.has_news() or store.deletions != deletions

    deletions = store.deletions
    yield position(b"cursor")
    while not (streams.ended or alerts.is_deleted):
        if store.deletions != deletions:
            deletions = store.deletions
            # No withdrawal will follow that watch's alerts, so they should not stay on show.
            yield KEEP_ALIVE if alerts.watch else position(b"deleted")
        elif alerts.has_news():
            page = await asyncio.to_thread(alerts.next_page)
            frames = (_FRAME % (b"alert", each.sequence, as_json(each)) for each in page.alerts)
            yield b"".join(frames) or KEEP_ALIVE
        elif not await streams.wait(is_due):
            yield KEEP_ALIVE

"""Calls that the lattice and the gatherer answer."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import grpc
from starlette.requests import Request
from starlette.responses import Response

from newsloom.contracts import gatherer_pb2 as gatherer
from newsloom.contracts import lattice_pb2 as lattice
from newsloom.publisher.lattice_proxy import LatticeProxy
from newsloom.publisher.peers import Peers
from newsloom.publisher.web.endpoint import CHANNEL, JSON, Endpoint, Handle, calling, json_response
from newsloom.publisher.web.parameters import body_of
from newsloom.runtime.serving.grpc_client import refusals

_CHARSET = re.compile(r';\s*charset="?([\w.:-]{1,40})', re.IGNORECASE)
# Of their own, so that slow searches keep no other route waiting.
_WAITERS = ThreadPoolExecutor(64, "lattice")

LATTICE_CALLS = (
    ("lattice", "BuildLattice", "Build a lattice"),
    ("lattice/terms", "ListTerms", "List the inverted index"),
    ("lattice/browse", "Browse", "Browse the lattice"),
    ("lattice/suggestions", "SuggestTerms", "Complete a half-typed word or name"),
    ("chains", "FindChains", "Find chains"),
    ("chains/connect", "Connect", "Connect two articles"),
    ("chains/score", "ScoreChain", "Score a chain"),
)


def endpoints(peers: Peers, proxy: LatticeProxy) -> list[Endpoint]:
    @refusals()
    def list_feeds(asked: gatherer.ListFeedsRequest) -> gatherer.ListFeedsResponse:
        return peers.gatherer.ListFeeds(asked)

    @refusals()
    def resume_feed(asked: gatherer.ResumeFeedRequest) -> gatherer.ResumeFeedResponse:
        return peers.gatherer.ResumeFeed(asked)

    @refusals()
    def submit(asked: gatherer.SubmitRequest) -> gatherer.SubmitResponse:
        return peers.gatherer.Submit(asked)

    async def push(request: Request, asked: gatherer.SubmitRequest) -> Response:
        asked.document = await body_of(request)
        charset = _CHARSET.search(request.headers.get("content-type", ""))
        asked.charset = charset[1] if charset else ""
        return await calling(submit)(request, asked)

    return [
        Endpoint("/v1/feeds", "List feeds and their health", calling(list_feeds),
                 gatherer.ListFeedsRequest, gatherer.ListFeedsResponse),
        Endpoint("/v1/feeds/resume", "Poll a feed again that is gone", calling(resume_feed),
                 gatherer.ResumeFeedRequest, gatherer.ResumeFeedResponse, body=JSON, edits=True),
        Endpoint(f"{CHANNEL}/articles", "Push articles in any readable format", push,
                 gatherer.SubmitRequest, gatherer.SubmitResponse,
                 only=("feed", "backfill"), body="*/*", edits=True),
        *(
            Endpoint(f"{CHANNEL}/{path}", summary, _forwarding(proxy, method),
                     getattr(lattice, f"{method}Request"), getattr(lattice, f"{method}Response"))
            for path, method, summary in LATTICE_CALLS
        ),
    ]  # fmt: skip


def _forwarding(proxy: LatticeProxy, method: str) -> Handle:
    async def handle(request: Request, asked: Any) -> Response:
        gone: Future[None] = Future()

        def on_leaving(cancel: Callable[[], Any]) -> None:
            gone.add_done_callback(lambda _: cancel())

        def answer() -> Response:
            return json_response(proxy.ask(method, asked, on_leaving))

        watching = asyncio.create_task(_until_gone(request))
        watching.add_done_callback(lambda _: gone.set_result(None))
        try:
            return await asyncio.get_running_loop().run_in_executor(_WAITERS, answer)
        except grpc.FutureCancelledError:
            return Response(status_code=499)
        finally:
            watching.cancel()

    return handle


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass

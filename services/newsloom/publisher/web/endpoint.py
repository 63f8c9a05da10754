"""A route, described once for the router and for OpenAPI."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from newsloom.publisher.proto_json import as_json
from newsloom.publisher.web.parameters import from_body, from_url

CHANNEL = "/v1/channels/{channel}"
JSON = "application/json"

Handle = Callable[[Request, Any], Awaitable[Response]]


@dataclass(frozen=True)
class Endpoint:
    path: str
    summary: str
    handle: Handle
    asks: type[Message]
    answers: type[Message] | None = None
    also: tuple[str, ...] = ()  # media types other than JSON
    only: tuple[str, ...] | None = None  # the query's parameters, if not all of `asks`
    body: str = ""  # its media type, which makes this a POST
    edits: bool = False
    verb: str = ""  # if it is neither GET nor POST
    status: int = 200  # of a success

    @property
    def method(self) -> str:
        return self.verb or ("POST" if self.body else "GET")

    async def read(self, request: Request) -> Message:
        if self.body == JSON:
            return await from_body(self.asks, request)
        return from_url(self.asks, request, self.only)


def json_response(message: Message, status: int = 200) -> Response:
    return Response(as_json(message), status, media_type=JSON)


def threaded(answer: Callable[[Request, Any], Response]) -> Handle:
    """Off the event loop, which must stay free for the streams."""

    async def handle(request: Request, asked: Any) -> Response:
        return await run_in_threadpool(answer, request, asked)

    return handle


def calling(call: Callable[[Any], Message]) -> Handle:
    return threaded(lambda request, asked: json_response(call(asked)))


def moved(request: Request, survivor: int) -> Response:
    """Relative, so that it also holds behind a proxy's prefix."""
    suffix = request.url.path.rpartition("/threads/")[2].lstrip("0123456789")
    query = f"?{request.url.query}" if request.url.query else ""
    return RedirectResponse(f"{survivor}{suffix}{query}", 308)

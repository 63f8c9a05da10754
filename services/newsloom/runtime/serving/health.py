"""The probes and metrics that every service answers over HTTP."""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from newsloom.runtime.errors import Unauthenticated
from newsloom.runtime.metrics import exposition
from newsloom.runtime.serving.auth import ServerSettings, authorize, bearer
from newsloom.runtime.serving.http import serve_http

ServeHttp = Callable[[ASGIApp, ServerSettings], AbstractContextManager[int]]


def health_routes(ready: Callable[[], bool], check: Callable[[Request], None]) -> list[Route]:
    """/livez always answers, /healthz gives 503 unless `ready`, and /metrics calls `check`."""

    async def livez(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def healthz(request: Request) -> Response:
        return await livez(request) if ready() else PlainTextResponse("not ready\n", 503)

    def metrics(request: Request) -> Response:
        check(request)
        body, media_type = exposition()
        return Response(body, media_type=media_type)

    return [Route("/healthz", healthz), Route("/livez", livez), Route("/metrics", metrics)]


def serve_health(
    settings: ServerSettings, ready: Callable[[], bool], http: ServeHttp = serve_http
) -> AbstractContextManager[int]:
    """For a service with no other HTTP. Yields the port, which never has TLS."""
    return http(_health_app(settings, ready), without_tls(settings))


def without_tls(settings: ServerSettings) -> ServerSettings:
    return settings.model_copy(update={"tls_cert": None, "tls_key": None})


@contextmanager
def starting(
    settings: ServerSettings, listener: socket.socket | None = None, holds_calls: bool = False
) -> Iterator[ServeHttp]:
    """Answers the probes at once, and yields what puts the real application on the same port.

    Until then other calls get 503 or, with `holds_calls`, wait for it.
    """
    probes = _health_app(settings, lambda: False)
    mounted: list[ASGIApp] = []
    not_yet = JSONResponse({"error": "newsloom is starting; try again shortly"}, 503)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_probe = scope.get("path") in (None, "/livez", "/healthz", "/metrics")
        while holds_calls and not (mounted or is_probe):
            await asyncio.sleep(0.05)
        await (mounted[0] if mounted else probes if is_probe else not_yet)(scope, receive, send)

    @contextmanager
    def mount(real: ASGIApp, _: ServerSettings) -> Iterator[int]:
        mounted.append(real)
        with serving:  # no call may outlast what it reads
            yield port

    with ExitStack() as serving:
        port = serving.enter_context(serve_http(app, settings, listener))
        try:
            yield mount
        finally:
            holds_calls = False


def _health_app(settings: ServerSettings, ready: Callable[[], bool]) -> ASGIApp:
    def check(request: Request) -> None:
        authorize(settings, bearer(request.headers.get("Authorization")), edit=False)

    return Starlette(
        routes=health_routes(ready, check),
        exception_handlers={
            Unauthenticated: lambda _, refusal: PlainTextResponse(f"{refusal}\n", 401),
            404: lambda *_: PlainTextResponse("try /healthz, /livez or /metrics\n", 404),
        },
    )

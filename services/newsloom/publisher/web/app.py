"""The ASGI application: the API, the documents, the probes and the viewer."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from newsloom.domain import thread_xml
from newsloom.domain.errors import UserError
from newsloom.publisher import reader_languages
from newsloom.publisher.api import PublisherApi
from newsloom.publisher.live import Broadcasts
from newsloom.publisher.watches.api import WatchApi
from newsloom.publisher.web import (
    archive_routes,
    document_routes,
    openapi,
    peer_routes,
    watch_routes,
)
from newsloom.publisher.web.endpoint import Endpoint
from newsloom.publisher.web.events import EventStreams
from newsloom.publisher.web.guard import Guard, token_in
from newsloom.runtime.errors import Forbidden, Unauthenticated, Unavailable, http_status
from newsloom.runtime.serving.auth import ServerSettings, authorize
from newsloom.runtime.serving.health import health_routes

VIEWER = Path(__file__).parent.parent / "viewer"
REVALIDATE = {"Cache-Control": "no-cache"}

Answer = Callable[[Request], Awaitable[Response]]


def create_app(
    publisher: PublisherApi,
    watches: WatchApi,
    broadcasts: Broadcasts,
    server: ServerSettings,
    public_base: str,
    origins: Sequence[str],
) -> ASGIApp:
    streams = EventStreams(publisher.archive, broadcasts)
    endpoints = [
        *archive_routes.endpoints(publisher, streams),
        *watch_routes.endpoints(watches, streams, public_base),
        *document_routes.endpoints(publisher, public_base),
        *peer_routes.endpoints(publisher.peers, publisher.lattice),
    ]
    files = StaticFiles(directory=VIEWER)

    def check(request: Request, edit: bool = False) -> None:
        request.state.editor = authorize(server, token_in(request.headers), edit)

    def answering(endpoint: Endpoint) -> Answer:
        async def answer(request: Request) -> Response:
            check(request, endpoint.edits)
            # A feed is the same for every reader, so that a cache may keep it.
            asked = request.headers if endpoint.path.startswith("/v1/") else {}
            with reader_languages.accepting(asked.get(reader_languages.HEADER, "")):
                return await endpoint.handle(request, await endpoint.read(request))

        return answer

    def for_readers(make: Callable[[], Response]) -> Callable[[Request], Response]:
        def answer(request: Request) -> Response:
            check(request)
            return make()

        return answer

    async def access(request: Request) -> Response:
        try:
            check(request, edit=True)
        except Forbidden:
            return JSONResponse({"may_edit": False})
        return JSONResponse({"may_edit": True})

    async def front_page(request: Request) -> Response:
        # The refusal is the viewer itself, which holds no news and asks for the token.
        try:
            check(request)
        except Unauthenticated:
            return FileResponse(VIEWER / "index.html", 401, {"WWW-Authenticate": "Bearer"})
        return FileResponse(VIEWER / "index.html", 200, REVALIDATE)

    async def viewer_file(request: Request) -> Response:
        response = await files.get_response(files.get_path(request.scope), request.scope)
        response.headers.update(REVALIDATE)
        return response

    routes = [
        *(Route(end.path, answering(end), methods=[end.method]) for end in endpoints),
        *health_routes(publisher.ready, check),
        Route("/openapi.json", for_readers(lambda: JSONResponse(openapi.describe(endpoints)))),
        Route("/thread.xsd", for_readers(_thread_schema)),
        Route("/v1/access", access),
        Route("/", front_page),
        Route("/{file:path}.{suffix}", viewer_file),
    ]
    failures = (UserError, HTTPException, ClientDisconnect, Exception)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(failures, _refusal))
    return Guard(app, server, public_base, origins)


def _thread_schema() -> Response:
    return Response(thread_xml.schema(), media_type=document_routes.XML)


async def _refusal(request: Request, error: Exception) -> Response:
    headers = {}
    if isinstance(error, Unauthenticated):
        # Basic makes a browser open its own dialog, so it is offered only where feeds are.
        is_feed = request.url.path.startswith(("/channels/", "/watches/"))
        headers["WWW-Authenticate"] = 'Basic realm="Newsloom"' if is_feed else "Bearer"
    if isinstance(error, Unavailable):
        headers["Retry-After"] = "2"
    if isinstance(error, UserError):
        return JSONResponse({"error": str(error)}, http_status(error), headers)
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail.lower()}, error.status_code, error.headers)
    return JSONResponse({"error": "internal error; see the service's log"}, 500)

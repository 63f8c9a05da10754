"""Keeping other web pages out, unless they may read, and whatever a headline holds inert."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsloom.runtime.serving.auth import ServerSettings, bearer, is_loopback

PROBES = ("/healthz", "/livez")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; object-src 'none'; frame-src 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # a kill must not live on in a cache
}
# What an allowed origin may read. The rest, such as feeds and edits, is the newsroom's own.
_NEWS = re.compile(
    r"/v1/channels(/[^/]+/(threads|search|sources|lookup|catch-up|updates|chains|lattice)(/.+)?)?"
    r"|/v1/search|/channels/.+"
)
_READING = ("GET", "HEAD")
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(:\d+)?", re.ASCII)


class Guard:
    def __init__(
        self, app: ASGIApp, server: ServerSettings, public_base: str, origins: Sequence[str]
    ) -> None:
        self._app = app
        self._origins = origins
        self._shared = CORSMiddleware(
            app,
            allow_origins=origins,
            allow_methods=_READING,
            allow_headers=("Authorization", "Last-Event-ID", "If-None-Match"),
            expose_headers=("ETag", "Retry-After"),
            allow_private_network=True,
        )
        self._server = server
        self._public_host = urlsplit(public_base).netloc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        if scope["type"] == "http" and scope["path"] not in PROBES:
            headers = Headers(scope=scope)
            is_shared = (
                headers.get("origin") in self._origins
                and scope["method"] in (*_READING, "OPTIONS")
                and _NEWS.fullmatch(scope["path"]) is not None
            )
            if objection := self._objection(headers, is_shared):
                app = JSONResponse({"error": objection}, 403)
            elif is_shared:
                app = self._shared
        await app(scope, receive, send_with_headers)

    def _objection(self, headers: Headers, is_shared: bool) -> str:
        host = headers.get("host", "").lower()
        if not (parts := _HOST.fullmatch(host)):
            return "the Host header is missing or malformed"
        # A page can point its own name at loopback. With a token, that gains it nothing.
        if not (self._server.guarded or is_loopback(parts[1]) or host == self._public_host):
            return "without a token, only loopback and publisher.public_url are served"
        if is_shared:
            return ""
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.lower().partition("://")[2] not in (
            host,
            self._public_host or host,
        )
        is_embedded = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        return "requests from other web pages are refused" if is_foreign or is_embedded else ""


def token_in(headers: Headers) -> str | None:
    """Also as a Basic password, which is all that most feed readers can send."""
    header = headers.get("authorization", "")
    if header.lower().startswith("basic "):
        with suppress(ValueError):
            return base64.b64decode(header[6:]).decode().partition(":")[2]
    return bearer(header)

"""HTTP for feeds: bounded in size, redirects and time, and kept off private networks."""

import asyncio
import ssl
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version

import aiohttp
from yarl import URL

from newsloom.runtime.outbound import PROXY_ERRORS, Sessions, proxy_problem
from newsloom.runtime.private_networks import Networks, PrivateAddress

AGENT = "Newsloom"
MAX_BYTES = 16 << 20  # after decompression
MAX_REDIRECTS = 5
_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)


class FetchError(Exception):
    """Its message holds no address, since one may hold a key."""


class Refused(FetchError):
    """Asking again would not help."""


@dataclass(frozen=True)
class FeedOrigin:
    """A feed's own host: the only one that is sent its credentials, or may be private."""

    url: URL
    configured: bool
    headers: Mapping[str, str] = field(repr=False)

    @classmethod
    def of(cls, address: str, configured: bool, api_key: str = "") -> "FeedOrigin":
        url = URL(address)
        headers = {}
        if url.user is not None or url.password is not None:
            pair = f"{url.user or ''}:{url.password or ''}".encode()
            headers["Authorization"] = f"Basic {b64encode(pair).decode()}"
        # AP takes its key in the first address too, but leaves it out of the links that follow.
        if key := api_key or url.query.get("apikey", ""):
            headers["x-api-key"] = key
        return cls(url.with_user(None), configured, headers)

    def includes(self, url: URL) -> bool:
        origin = self.url
        upgraded = (origin.scheme, origin.port, url.scheme, url.port) == ("http", 80, "https", 443)
        same = (url.scheme, url.port) == (origin.scheme, origin.port)
        return url.raw_host == origin.raw_host and (same or upgraded)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes  # empty unless the status is a success
    url: URL
    moved: URL | None  # the last address that permanent redirects alone led to
    charset: str
    first_headers: Mapping[str, str]  # of the first answer, which may have been a redirect


class Fetcher:
    def __init__(self, timeout: float, allowed: Networks) -> None:
        self._timeout = timeout
        self._sessions = Sessions(_session, allowed)

    async def close(self) -> None:
        await self._sessions.close()

    async def get(
        self,
        address: str | URL,
        origin: FeedOrigin,
        headers: Mapping[str, str] | None = None,
        extra_seconds: float = 0,
        before_redirect: Callable[[URL], Awaitable[None]] | None = None,
    ) -> Response:
        seconds = self._timeout + extra_seconds
        try:
            async with asyncio.timeout(seconds):
                return await self._follow(URL(address), origin, headers or {}, before_redirect)
        except PROXY_ERRORS as error:
            raise FetchError(proxy_problem(error)) from None
        except TimeoutError:
            raise FetchError(f"no full answer in {seconds:g} s") from None
        except PrivateAddress as error:
            raise Refused(str(error)) from None
        except ValueError as error:
            if isinstance(error, ssl.SSLError):
                raise FetchError(_cause(error)) from None
            raise Refused("it leads to a malformed address") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise FetchError(_cause(error)) from None

    async def _follow(
        self,
        url: URL,
        origin: FeedOrigin,
        headers: Mapping[str, str],
        before_redirect: Callable[[URL], Awaitable[None]] | None,
    ) -> Response:
        moved, permanent, first_headers = None, True, None
        # Some sites set a cookie and redirect until it comes back. It lasts for this fetch only.
        cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        for hop in range(MAX_REDIRECTS + 1):
            session = await self._session_for(url, origin)
            url = url.with_user(None)
            if hop and before_redirect:
                await before_redirect(url)
            sent = {**headers, **(origin.headers if origin.includes(url) else {})}
            if due := cookies.filter_cookies(url).values():
                sent["Cookie"] = "; ".join(f"{each.key}={each.coded_value}" for each in due)
            async with session.get(url, headers=sent, allow_redirects=False) as reply:
                first_headers = first_headers or reply.headers
                if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                    body = await _read(reply) if 200 <= reply.status < 300 else b""
                    return Response(
                        reply.status,
                        reply.headers,
                        body,
                        url,
                        moved,
                        reply.charset or "",
                        first_headers,
                    )
                cookies.update_cookies(reply.cookies, url)
                url = url.join(URL(reply.headers["Location"]))
                permanent = permanent and reply.status in _PERMANENT
                moved = url.with_user(None) if permanent and url.host else moved
        raise Refused(f"more than {MAX_REDIRECTS} redirects")

    async def _session_for(self, url: URL, origin: FeedOrigin) -> aiohttp.ClientSession:
        if url.scheme not in ("http", "https") or not url.raw_host:
            raise Refused("it leads to an address that is not http or https")
        return await self._sessions.to(url, trusted=origin.configured and origin.includes(url))


def _session(connector: aiohttp.TCPConnector, proxy: URL | None) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=connector,
        proxy=proxy,
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"{AGENT}/{version('newsloom')}", "Accept-Encoding": "gzip"},
        timeout=aiohttp.ClientTimeout(),
    )


async def _read(reply: aiohttp.ClientResponse) -> bytes:
    too_large = Refused(f"the answer is over the limit of {MAX_BYTES >> 20} MiB")
    if (reply.content_length or 0) > MAX_BYTES:
        raise too_large
    body = bytearray()
    async for piece in reply.content.iter_any():
        body += piece
        if len(body) > MAX_BYTES:
            raise too_large
    return bytes(body)


def _cause(error: Exception) -> str:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return "its host's name was not found"
        case ssl.SSLCertVerificationError():
            return "its TLS certificate was not accepted"
        case ssl.SSLError():
            return "the TLS handshake failed"
        case aiohttp.ClientConnectorError():
            return "its host refused the connection, or cannot be reached"
        case _:
            return "the answer was cut off or malformed"

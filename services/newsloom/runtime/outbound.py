"""HTTP sessions for feeds and webhooks: direct, or through the proxy that the environment names."""

import asyncio
from collections.abc import Callable
from urllib.request import getproxies, proxy_bypass

import aiohttp
import aiohttp_socks
from yarl import URL

from newsloom.runtime.private_networks import Networks, PublicResolver, check_host, check_literal
from newsloom.runtime.serving.auth import is_loopback

# Each scheme's protocol, and whether the proxy looks up names.
_SOCKS = {
    "socks4": (aiohttp_socks.ProxyType.SOCKS4, False),
    "socks4a": (aiohttp_socks.ProxyType.SOCKS4, True),
    **dict.fromkeys(("socks", "socks5", "socks5h"), (aiohttp_socks.ProxyType.SOCKS5, True)),
}
_SOCKS_PORT = 1080

NewSession = Callable[[aiohttp.TCPConnector, URL | None], aiohttp.ClientSession]


class BadProxy(Exception):
    """Its address is not one that we can use."""


PROXY_ERRORS = (
    BadProxy,
    aiohttp.ClientProxyConnectionError,
    aiohttp.ClientHttpProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
    asyncio.IncompleteReadError,  # from a SOCKS proxy that hangs up
)


def proxy_problem(error: Exception) -> str:
    """It never shows the proxy's address, which may hold a password."""
    match error:
        case BadProxy():
            return (
                "the proxy's address must be http://, https://, socks5:// or socks4:// and a host"
            )
        case aiohttp.ClientHttpProxyError():
            return f"the proxy answered {error.status}"
        case aiohttp_socks.ProxyError():
            return "the proxy refused the connection"
        case _:
            return "the proxy cannot be reached"


class Sessions:
    """For one event loop. aiohttp's `trust_env` would send the passwords in ~/.netrc as well."""

    def __init__(self, new: NewSession, allowed: Networks = ()) -> None:
        self._new, self._allowed = new, allowed
        self._proxies = getproxies()
        # Kept apart, so that a stranger's link cannot reuse a connection made for a trusted one.
        self._open: dict[tuple[URL | None, bool], aiohttp.ClientSession] = {}

    async def to(self, url: URL, trusted: bool) -> aiohttp.ClientSession:
        """An address that is not `trusted` must be public or allowed."""
        host, proxy = url.raw_host or "", self._proxy_for(url)
        if not trusted and proxy:
            await asyncio.to_thread(check_host, host, self._allowed, all)  # it may choose any
        elif not trusted:
            check_literal(host, self._allowed)
        if (proxy, trusted) not in self._open:
            self._open[proxy, trusted] = self._session(proxy, trusted)
        return self._open[proxy, trusted]

    async def close(self) -> None:
        for session in self._open.values():
            await session.close()

    def _proxy_for(self, url: URL) -> URL | None:
        address, host = self._proxies.get(url.scheme) or self._proxies.get("all"), url.host or ""
        if not address or is_loopback(host) or proxy_bypass(f"{host}:{url.port}"):
            return None
        try:
            proxy = URL(address if "://" in address else f"http://{address}")
        except ValueError:
            raise BadProxy from None
        if not proxy.host or proxy.scheme not in ("http", "https", *_SOCKS):
            raise BadProxy
        return proxy

    def _session(self, proxy: URL | None, trusted: bool) -> aiohttp.ClientSession:
        # With any limit, hosts that hang would take the places of those that do not.
        if proxy and proxy.scheme in _SOCKS:
            kind, remote_names = _SOCKS[proxy.scheme]
            place = str(proxy.host), proxy.port or _SOCKS_PORT
            socks = aiohttp_socks.ProxyConnector(
                *place, kind, proxy.user, proxy.password, remote_names, limit=0
            )
            return self._new(socks, None)
        resolver = aiohttp.ThreadedResolver() if trusted or proxy else PublicResolver(self._allowed)
        return self._new(aiohttp.TCPConnector(limit=0, resolver=resolver), proxy)

"""Which network addresses a link inside a feed, or a watch's destination, may lead to."""

import socket
from collections.abc import Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import aiohttp
from aiohttp.abc import ResolveResult

Networks = Sequence[IPv4Network | IPv6Network]

_NAT64 = IPv6Network("64:ff9b::/96")
_UNICAST = IPv6Network("2000::/3")
# Older Pythons count most of the first as public. The second is Azure's host agent.
_SPECIAL = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


class PrivateAddress(Exception):
    def __init__(self) -> None:
        super().__init__(
            "it leads to a private address; add that to gatherer.allow_private if it is meant"
        )


class PublicResolver(aiohttp.ThreadedResolver):
    """The client connects to the very addresses that were checked, and never looks up again."""

    def __init__(self, allowed: Networks) -> None:
        super().__init__()
        self._allowed = allowed

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if reachable := [each for each in found if may_reach(each["host"], self._allowed)]:
            return reachable
        raise PrivateAddress


def check_literal(host: str, allowed: Networks) -> None:
    """For the hosts that a `PublicResolver` is never asked about."""
    if is_literal(host) and not may_reach(host, allowed):
        raise PrivateAddress


def check_host(
    host: str, allowed: Networks, enough: Callable[[Iterable[bool]], bool] = any
) -> None:
    """Blocks while it looks the name up. One that is not found passes."""
    check_literal(host, allowed)
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return
    if not enough(may_reach(str(address[0]), allowed) for *_, address in found):
        raise PrivateAddress


def may_reach(text: str, allowed: Networks) -> bool:
    """Public addresses, and those in `allowed`. Odd spellings such as 0177.1 are refused."""
    try:
        address = _unwrapped(ip_address(text))
    except ValueError:
        return False
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address) and address not in _UNICAST:
        return False
    special = any(address in network for network in _SPECIAL)
    return address.is_global and not address.is_multicast and not special


def is_literal(host: str) -> bool:
    """Whether a client would connect to it without asking a resolver."""
    return ":" in host or host.replace(".", "").isdigit()


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address

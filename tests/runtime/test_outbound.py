"""Feeds and webhooks behind a proxy. Each proxy is this test's own, and leads only to loopback."""

import asyncio
import select
import socket
import threading
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from yarl import URL

from newsloom.gatherer.http.client import FeedOrigin, Fetcher, FetchError, Refused
from newsloom.publisher.webhooks import posting
from newsloom.publisher.webhooks.messages import Delivery
from newsloom.runtime.outbound import Sessions
from scripts.local.process import spare_port
from tests.publisher.receiver import receiving

FEED = "http://news.invalid/feed"


class Socks5(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\x05\x00")
        name = read(read(5)[4])
        self.server.asked.append((name.decode(), int.from_bytes(read(2))))
        with socket.create_connection(("127.0.0.1", self.server.target)) as target:
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            other = {self.connection: target, target: self.connection}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@contextmanager
def socks_proxy(target):
    with ThreadingTCPServer(("127.0.0.1", 0), Socks5) as server:
        server.daemon_threads, server.target, server.asked = True, target, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", server.asked
        server.shutdown()


@pytest.fixture(autouse=True)
def closed_network(monkeypatch):
    """No proxy of the machine's is used, and no name is looked up outside the test."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)

    def look_up(host, *arguments, real=socket.getaddrinfo, **named):
        if host not in ("127.0.0.1", "inside.invalid"):
            raise socket.gaierror(socket.EAI_NONAME, "not found")
        return real("127.0.0.1", *arguments, **named)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


def fetch(address, feed=FEED):
    async def run():
        fetcher = Fetcher(20, ())
        try:
            return (await fetcher.get(address, FeedOrigin.of(feed, configured=True))).body
        finally:
            await fetcher.close()

    return asyncio.run(run())


def deliver(trusted):
    async def run():
        sessions, delivery = Sessions(posting.session), Delivery("1", "text/plain", b"news")
        url, stop = URL("http://desk.invalid/hook"), threading.Event()
        try:
            return await posting.post(sessions, url, delivery, b"", stop, trusted=trusted)
        finally:
            await sessions.close()

    return posting.cause_of(asyncio.run(run()))


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_feeds_and_webhooks_go_through_a_socks_proxy(site, monkeypatch, scheme):
    site.pages["/feed"] = b"news"
    with socks_proxy(site.port) as (proxy, asked):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy}")
        assert (fetch(FEED), asked) == (b"news", [("news.invalid", 80)])
    with receiving() as receiver, socks_proxy(receiver.server_port) as (proxy, asked):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy}")
        assert [deliver(trusted) for trusted in (True, False)] == ["200", "200"]
        assert asked == [("desk.invalid", 80)] * 2


def test_links_go_through_an_http_proxy_unless_they_are_private(site, monkeypatch):
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{site.port}")
    story = "http://paper.invalid/story"
    site.pages |= {FEED: b"news", story: b"more", "/feed": b"news", "/story": b"more"}
    assert (fetch(FEED), fetch(story)) == (b"news", b"more")
    for private in ("http://inside.invalid/story", site.url("/story")):
        with pytest.raises(Refused, match="private address"):
            fetch(private)
    assert len(site.requests) == 2


def test_loopback_and_no_proxy_go_direct(site, monkeypatch):
    site.pages["/feed"] = b"news"
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{spare_port()}")
    monkeypatch.setenv("no_proxy", "inside.invalid")
    for address in (site.url("/feed"), f"http://inside.invalid:{site.port}/feed"):
        assert fetch(address, address) == b"news"


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [("socks5", "cannot be reached"), ("http", "cannot be reached"), ("ftp", "address must be")],
)
def test_a_proxy_that_fails_is_named_without_its_password(monkeypatch, scheme, cause):
    monkeypatch.setenv("all_proxy", f"{scheme}://user:hush@127.0.0.1:{spare_port()}")
    with pytest.raises(FetchError, match=f"the proxy.* {cause}") as failure:
        fetch(FEED)
    assert deliver(trusted=True) == str(failure.value) and "hush" not in str(failure.value)

import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime

import grpc
import pytest

from newsloom.client import Client, Reset
from newsloom.contracts import publisher_pb2 as api
from newsloom.runtime.metrics import SUBSCRIBERS
from scripts.local.process import spare_port
from tests.publisher.wire import FERRY, serving
from tests.support import ROOT, wait_until


def code_of(call):
    with pytest.raises(grpc.RpcError) as failure:
        call()
    return failure.value.code().name


def test_following_goes_on_with_no_gap_after_a_restart(news):
    port = spare_port()
    with Client(f"127.0.0.1:{port}") as client:
        updates = client.follow(after=1, thread=1)
        with serving(news, grpc_port=port):
            assert [next(updates).key for _ in range(2)] == ["k2", "k3"]
        news.add("Harvest festival begins", FERRY[1] + " safely")
        with serving(news, grpc_port=port):
            assert next(updates).key == "k7"
            updates.close()
            wait_until(lambda: not SUBSCRIBERS.collect()[0].samples[0].value)


class Proxy:
    """Forwards TCP. Once silenced, a connection stays open and passes nothing, as behind a NAT."""

    def __init__(self, address):
        self._target = "127.0.0.1", int(address.rpartition(":")[2])
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.links, self._silent = [], []
        self.answered = []  # when the server sent something
        threading.Thread(target=self._accept, daemon=True).start()

    def silence(self):
        self._silent = list(self.links)

    def close(self):
        for end in self._listener, *(end for link in self.links for end in link):
            with closing(end), suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                link = self._listener.accept()[0], socket.create_connection(self._target)
                self.links.append(link)
                for ends in link, link[::-1]:
                    threading.Thread(target=self._forward, args=(link, *ends), daemon=True).start()

    def _forward(self, link, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and link not in self._silent:
                sink.sendall(data)
                if source is link[1]:
                    self.answered.append(time.monotonic())


@pytest.mark.usefixtures("slow")
def test_a_quiet_link_is_kept_and_a_silent_one_is_replaced(served, news):
    with (
        closing(Proxy(served.grpc_address)) as proxy,
        ThreadPoolExecutor(1) as pool,
        Client(proxy.address, silence=2) as client,
    ):
        updates = client.follow(after=4)
        assert next(updates).sequence == 5
        waiting, began = pool.submit(next, updates), time.monotonic()
        # gRPC's defaults would stop the pings, or end the connection, after the third.
        wait_until(lambda: proxy.answered[-1] > began + 4.5)
        assert len(proxy.links) == 1
        proxy.silence()
        news.add("Harvest festival begins")
        assert waiting.result(timeout=15).sequence == 6
        assert len(proxy.links) == 2
    with pytest.raises(ValueError, match="at least 2 seconds"):
        Client(silence=0)


def test_a_cursor_that_cannot_be_served_raises_reset(served, monkeypatch):
    monkeypatch.setattr("newsloom.publisher.api.LAG_SECONDS", 0)
    with pytest.raises(Reset):
        next(served.client.follow(after=99))


def test_mistakes_have_status_codes(served):
    assert code_of(lambda: served.client.thread(2)) == "NOT_FOUND"
    assert code_of(lambda: served.client.search("")) == "INVALID_ARGUMENT"
    assert code_of(lambda: next(served.client.follow(thread=77))) == "NOT_FOUND"


def test_top_stories_and_catching_up_are_the_same_over_http(served):
    def over_http(path, **query):
        return served.http.get(f"/v1/channels/main/{path}", params=query).raise_for_status().json()

    day = datetime(2025, 3, 3, tzinfo=UTC)
    (story,) = served.client.threads("top", since=day, category="sea").threads
    (same,) = over_http("threads", order="top", since="2025-03-03", category="sea")["threads"]
    assert (story.id, story.title, story.period.reports) == (1, same["title"], 3)

    missed = served.client.catch_up_channel(after=2, follow=[1]).threads
    assert [[one.key for one in each.sentences] for each in missed] == [["k3"], ["k5", "k4"]]
    assert missed[0].sentences == served.client.catch_up(1, after=2).sentences
    found = over_http("catch-up", after=2, follow=1)["threads"]
    assert [each["thread"]["id"] for each in found] == [1, 4]
    assert found[0]["sentences"] == over_http("threads/1/catch-up", after=2)["sentences"]


def test_tokens(news):
    mute = api.SendCommandRequest(mute={"thread": 1, "muted": True})
    with (
        serving(news, token="editor-token", read_token="reader-token") as served,
        Client(served.grpc_address, token="reader-token") as reader,
        Client(served.grpc_address, token="editor-token") as editor,
    ):
        assert code_of(served.client.channels) == "UNAUTHENTICATED"
        assert code_of(lambda: next(served.client.follow())) == "UNAUTHENTICATED"
        assert [channel.articles for channel in reader.channels()] == [5]
        assert code_of(lambda: reader.send(mute)) == "PERMISSION_DENIED"
        assert editor.send(mute).state == api.CommandOutcome.STATE_APPLIED


def test_the_example_app(served):
    example = [sys.executable, ROOT / "examples/story_alerts.py", "--replay"]
    printed = subprocess.check_output([*example, "--address", served.grpc_address], text=True)
    assert printed == f"#1 {served.client.thread(1).thread.title} (3 reports)\n"

"""A publisher's calls when one name in DNS comes to stand for more lattices."""

import socket
import socketserver
import struct
import sys
import threading
from contextlib import ExitStack, contextmanager
from unittest.mock import Mock

import pytest

from newsloom.contracts.lattice_pb2 import ListTermsRequest, ListTermsResponse
from newsloom.lattice.rpc import api
from newsloom.publisher.peers import Peers
from newsloom.runtime.serving import grpc_client
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from scripts.local.process import spare_port
from tests.support import wait_until

HOSTS = ["127.0.0.1", "127.0.0.2"]


@contextmanager
def name_server(hosts):
    """Gives `hosts` as the IPv4 addresses of any name. Yields its own address."""

    def answer(request, client, _):
        query, link = request
        question = query[12 : query.index(0, 12) + 5]
        found = list(hosts) if question.endswith(b"\0\1\0\1") else []
        head = query[:2] + struct.pack("!5H", 0x8180, 1, len(found), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
        link.sendto(head + question + b"".join(record + socket.inet_aton(h) for h in found), client)

    with socketserver.UDPServer(("127.0.0.1", spare_port()), answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_a_new_lattice_gets_calls_once_it_has_caught_up_and_none_fails(monkeypatch):
    eager = [("grpc.dns_min_time_between_resolutions_ms", 0)]  # it is 30 s by default
    monkeypatch.setattr(grpc_client, "OPTIONS", grpc_client.OPTIONS + eager)
    port, listed = spare_port(), HOSTS[:1]
    readiness = [Mock(return_value=True), Mock(return_value=False)]
    with ExitStack() as stack:
        for number, (host, ready) in enumerate(zip(HOSTS, readiness, strict=True)):
            queries = Mock(list_terms=Mock(return_value=ListTermsResponse(sequence=number)))
            server = ServerSettings(host=host, grpc_port=port)
            stack.enter_context(serve_grpc(server, [api(queries, ready)], connection_seconds=0.2))
        name = f"dns://{stack.enter_context(name_server(listed))}/lattice.test.:{port}"
        lattice = Peers.dial(name, name, name, ServerSettings()).lattice

        def answerers():
            return {lattice.ListTerms(ListTermsRequest()).sequence for _ in range(4)}

        assert answerers() == {0}
        listed.append(HOSTS[1])
        wait_until(lambda: answerers() and readiness[1].called, 20)
        assert answerers() == {0}
        readiness[1].return_value = True
        wait_until(lambda: answerers() == {0, 1}, 20)

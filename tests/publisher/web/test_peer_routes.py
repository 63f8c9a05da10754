"""The calls that go on to other services, with the real ones behind them."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from newsloom import sample
from newsloom.client import Client
from newsloom.contracts import lattice_pb2_grpc
from newsloom.publisher.peers import Peers
from newsloom.runtime.serving.auth import ServerSettings
from scripts.local.process import spare_port
from tests.publisher.wire import serving
from tests.support import wait_until


def test_chains_the_lattice_feeds_and_pushes(embedded):
    run = embedded(sample.ARTICLES).caught_up()
    chains = run.get("chains", top=2)["chains"]
    keys = [step["article"]["key"] for step in chains[0]["steps"]]
    with Client(run.grpc) as client:
        assert [step.article.key for step in client.chains(top=2)[0].steps] == keys
    assert run.get("chains/score", articles=keys)["chain"]["coherence"] > 0
    assert run.get("chains/connect", first=keys[0], last=keys[-1])["chain"]["steps"]
    word = run.get("lattice/terms", top=1)["terms"][0]["word"]
    assert run.get("lattice/browse", terms=[word], since="2000-01-01")["articles"]
    seeds = run.get("lattice/browse", terms="the strike at Calder Bay")["seeds"]
    assert [seed["word"] for seed in seeds] == ["strike", "Calder Bay"]
    assert run.get("lattice/suggestions", typed="calder b")["suggestions"][0] == "Calder Bay"
    assert run.get("lattice", top_terms=5)["edges"]
    assert run.http.get("/v1/channels/main/chains/connect?first=no&last=such").is_client_error
    (receipt,) = run.post("articles?feed=desk", {"id": "1", "title": "Harvest begins"})["receipts"]
    assert receipt["outcome"] == "OUTCOME_ACCEPTED"
    assert "desk" in [feed["name"] for feed in run.http.get("/v1/feeds").json()["feeds"]]


def test_a_service_that_is_down_is_a_503(news):
    nobody = f"127.0.0.1:{spare_port()}"
    with serving(news, peers=Peers.dial(nobody, nobody, nobody, ServerSettings())) as served:
        main = "/v1/channels/main"
        assert served.http.get(f"{main}/chains").status_code == 503
        assert served.http.get("/v1/feeds").status_code == 503
        assert served.http.post(f"{main}/match", json={"title": "Ferry"}).status_code == 503
        assert served.http.get(f"{main}/threads").status_code == 200


def test_a_lattice_call_is_cancelled_when_its_client_leaves(news):
    started, cancelled = threading.Event(), threading.Event()

    class Endless(lattice_pb2_grpc.LatticeServiceServicer):
        def FindChains(self, request, context):
            context.add_callback(cancelled.set)
            started.set()
            cancelled.wait(60)

    lattice = grpc.server(ThreadPoolExecutor(1))
    lattice_pb2_grpc.add_LatticeServiceServicer_to_server(Endless(), lattice)
    address = f"127.0.0.1:{lattice.add_insecure_port('127.0.0.1:0')}"
    lattice.start()
    with serving(news, peers=Peers.dial(address, address, address, ServerSettings())) as served:
        with socket.create_connection(("127.0.0.1", served.port)) as client:
            client.sendall(b"GET /v1/channels/main/chains HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert started.wait(60)
        assert cancelled.wait(60)
    lattice.stop(0)


def test_a_pushs_charset_is_used_and_too_many_articles_are_a_413(embedded):
    run = embedded().caught_up()
    path, cyrillic = "/v1/channels/main/articles", {"Content-Type": "text/csv; charset=iso-8859-5"}
    run.http.post(path, content="id,title\n1,Порт".encode("iso-8859-5"), headers=cyrillic)
    assert wait_until(run.articles)["1"]["title"] == "Порт"
    assert run.http.post(path, content=b"title\n" + b"a\n" * 8_000_000).status_code == 413
    assert run.http.post("/v1/feeds/resume", json={"feed": "unknown"}).status_code == 404

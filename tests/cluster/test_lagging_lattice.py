"""A publisher and a lattice on real Kafka, where the lattice has yet to hear of a kill."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import grpc
import httpx
import pytest

from newsloom.client import Client
from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.lattice_pb2_grpc import LatticeServiceStub
from newsloom.lattice import queries
from newsloom.lattice import worker as lattice
from newsloom.lattice.index.database import Index
from newsloom.lattice.settings import LatticeSettings
from newsloom.publisher import worker as publisher
from newsloom.publisher.settings import PublisherSettings
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.producer import Producer
from newsloom.runtime.serving.auth import ServerSettings
from scripts.local.process import spare_port
from tests.publisher.wire import DAY_MS, START_MS, Wire, analyzer
from tests.support import wait_until

STORY = [
    "Ferry Herald capsizes off Zeebrugge",
    "Divers search Zeebrugge ferry Herald for survivors",
    "Zeebrugge ferry Herald sailed with Quorvane asleep",
    "Salvage crews right Herald ferry at Zeebrugge",
    "Inquiry blames owners of Zeebrugge ferry Herald",
    "Zeebrugge ferry Herald is towed away for scrap",
]
CALLS = {
    "chains": {"max_length": 6, "min_length": 6},
    "chains/connect": {"first": "k1", "last": "k3"},
    "chains/score": {"articles": ["k2", "k3"]},
    "lattice": {"min_support": 1, "min_stability": 0, "profile": "paper", "top_terms": 99},
    "lattice/browse": {},
    "lattice/terms": {"top": 99},
    "lattice/suggestions": {"typed": "quor"},
}


def test_nothing_killed_is_served_from_a_lattice_that_lags(cluster, tmp_path, monkeypatch):
    wire, following, stop, apply = Wire(tmp_path), threading.Event(), threading.Event(), Index.apply
    monkeypatch.setattr(Index, "apply", lambda *given: following.wait() and apply(*given))
    monkeypatch.setattr(queries, "AWAIT_SECONDS", 0.05)
    following.set()
    for day, title in enumerate(STORY):
        wire.add(title, published_ms=START_MS + day * DAY_MS)
    wire.add("Coffee harvest begins", "Senate votes", "Copper mine opens", "Drought ends")
    back = ServerSettings(port=0, grpc_port=spare_port())
    front = ServerSettings(port=spare_port(), grpc_port=spare_port())
    peers = dict.fromkeys(("threader", "gatherer", "lattice"), f"127.0.0.1:{back.grpc_port}")
    with ExitStack() as stack:
        stack.enter_context(closing(wire.archive))
        producer = stack.enter_context(closing(Producer(cluster)))
        producer.send(tail.records(cluster.topics, wire.log))
        pool = stack.enter_context(ThreadPoolExecutor(2))
        stack.callback(stop.set)
        stack.callback(following.set)
        settings = LatticeSettings(data=tmp_path / "lattice")
        pool.submit(lattice.serve, cluster, settings, back, stop, analyzer().analyze)
        settings = PublisherSettings(data=tmp_path / "publisher", **peers)
        pool.submit(publisher.serve, cluster, settings, front, stop)
        base = f"http://127.0.0.1:{front.port}/v1/channels/main/"
        http = stack.enter_context(httpx.Client(base_url=base, trust_env=False, timeout=120))
        address = f"127.0.0.1:{front.grpc_port}"

        def answers():
            return {path: http.get(path, params=query) for path, query in CALLS.items()}

        def is_up():
            with suppress(httpx.TransportError):
                return http.get("lattice/terms").is_success

        wait_until(is_up)
        assert {path for path, answer in answers().items() if "Quorvane" in answer.text} == {*CALLS}

        following.clear()
        wire.log.clear()
        wire.kill("k3")
        producer.send(tail.records(cluster.topics, wire.log))
        wait_until(lambda: not http.get("search", params={"q": "Quorvane"}).json()["matches"])
        assert {answer.status_code for answer in answers().values()} == {503}
        assert http.get("chains/score", params={"articles": ["k1", "k2"]}).is_success
        with Client(address) as client, grpc.insecure_channel(address) as channel:
            for call in (
                client.chains,
                lambda: LatticeServiceStub(channel).Browse(pb.BrowseRequest()),
            ):
                with pytest.raises(grpc.RpcError, match="behind"):
                    call()

        # A call that meets the lag waits for the lattice, and is then answered afresh.
        reaches = Index.reaches
        monkeypatch.setattr(queries, "AWAIT_SECONDS", 60)
        monkeypatch.setattr(Index, "reaches", lambda *given: following.set() or reaches(*given))
        assert http.get("lattice/browse").json()["concept"]["support"] == len(STORY) + 3
        for answer in answers().values():
            assert answer.status_code in (200, 404) and "Quorvane" not in answer.text

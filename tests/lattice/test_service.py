"""The service over real gRPC, and its worker on real Kafka."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import grpc
import pytest

from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.lattice_pb2_grpc import LatticeServiceStub
from newsloom.lattice import worker
from newsloom.lattice.chains import requests
from newsloom.lattice.limits import Cancelled
from newsloom.lattice.rpc import api
from newsloom.lattice.settings import LatticeSettings
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.producer import Producer
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from scripts.local.process import spare_port
from tests.lattice.wire import NEVER, analyzer, ids
from tests.support import wait_until


@contextmanager
def served(queries, ready=lambda: True):
    with (
        serve_grpc(ServerSettings(port=0), [api(queries, ready)]) as port,
        grpc.insecure_channel(f"127.0.0.1:{port}") as channel,
    ):
        yield LatticeServiceStub(channel)


def test_every_call_answers(news):
    with served(news.queries) as stub:
        found = stub.FindChains(pb.FindChainsRequest(top=2))
        assert found == news.queries.find_chains(pb.FindChainsRequest(top=2), NEVER)
        assert found.sequence == news.sequence
        names = ids(found.chains[0])
        assert stub.ScoreChain(pb.ScoreChainRequest(articles=names)).chain.coherence > 0
        assert stub.Connect(pb.ConnectRequest(first=names[0], last=names[-1])).chain.steps
        assert len(stub.Browse(pb.BrowseRequest()).articles) == 20
        assert stub.SuggestTerms(pb.SuggestTermsRequest(typed="wexm")).suggestions[0] == "Wexmoor"
        assert len(stub.ListTerms(pb.ListTermsRequest(top=7)).terms) == 7
        assert len(stub.BuildLattice(pb.BuildLatticeRequest(keep=5)).concepts) == 5
        assert stub.BuildLattice(pb.BuildLatticeRequest(format="svg")).document.startswith("<svg")


@pytest.mark.parametrize(
    ("method", "message", "ready", "code"),
    [
        ("Browse", pb.BrowseRequest(), False, "UNAVAILABLE"),
        ("Browse", pb.BrowseRequest(scope=pb.Scope(profile="new")), True, "INVALID_ARGUMENT"),
        ("BuildLattice", pb.BuildLatticeRequest(format="pdf"), True, "INVALID_ARGUMENT"),
        ("BuildLattice", pb.BuildLatticeRequest(top_terms=10**6), True, "RESOURCE_EXHAUSTED"),
        ("Connect", pb.ConnectRequest(first="sample-001", last="none"), True, "NOT_FOUND"),
    ],
)
def test_refusals_have_their_codes(news, method, message, ready, code):
    with served(news.queries, lambda: ready) as stub, pytest.raises(grpc.RpcError) as refusal:
        getattr(stub, method)(message)
    assert refusal.value.code().name == code


def test_a_long_call_holds_up_no_update_and_stops_when_cancelled(wire, monkeypatch):
    for day in range(5):
        wire.add(str(day), "Ferry sinks", day)
    started, stopped, propose = threading.Event(), threading.Event(), requests.propose

    def slowly(*arguments):
        started.set()
        wait_until(lambda: arguments[-1].flag[0])
        try:
            return list(propose(*arguments))
        except Cancelled:
            stopped.set()
            raise

    monkeypatch.setattr(requests, "propose", slowly)
    with served(wire.queries) as stub:
        call = stub.FindChains.future(pb.FindChainsRequest())
        assert started.wait(60)
        wire.kill("0")
        assert stub.Browse(pb.BrowseRequest()).concept.support == 4
        call.cancel()
        assert stopped.wait(60)


def test_a_replica_builds_itself_from_the_topic_and_resumes(cluster, wire, tmp_path):
    @contextmanager
    def replica():
        server, stop = ServerSettings(port=0, grpc_port=spare_port()), threading.Event()
        settings = LatticeSettings(data=tmp_path / "replica")
        with (
            ThreadPoolExecutor(1) as pool,
            grpc.insecure_channel(f"127.0.0.1:{server.grpc_port}") as channel,
        ):
            running = pool.submit(worker.serve, cluster, settings, server, stop, analyzer().analyze)
            try:
                yield LatticeServiceStub(channel)
            finally:
                stop.set()
                running.result()

    def publish():
        with closing(Producer(cluster)) as producer:
            producer.send(tail.records(cluster.topics, wire.log))
        wire.log.clear()

    def titles(stub):
        try:
            return {article.title for article in stub.Browse(pb.BrowseRequest()).articles}
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.UNAVAILABLE
            return None

    wire.add("a", "Ferry sinks")
    wire.add("b", "Coffee talks")
    publish()
    with replica() as stub:
        assert wait_until(lambda: titles(stub)) == {"Ferry sinks", "Coffee talks"}
        wire.revise("b", "Coffee talks fail")
        publish()
        wait_until(lambda: "Coffee talks fail" in titles(stub))
    wire.kill("a")
    publish()
    with replica() as stub:
        assert wait_until(lambda: titles(stub)) == {"Coffee talks fail"}

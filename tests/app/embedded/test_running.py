"""`newsloom run` on files, and everything that it serves."""

import json
import socket
import ssl
from functools import partial

import feedparser
import grpc
import httpx
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.contracts.publisher_pb2 import SubscribeRequest
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.threader_pb2 import MatchRequest
from newsloom.contracts.threader_pb2_grpc import ThreaderServiceStub
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_client import dial
from newsloom.sample import ARTICLES

DRAFT = "Calder Bay dockers' strike over automated cranes: union and Portalis resume talks"


def place(article):
    parents = [(parent["key"], parent["genus"]) for parent in article["parents"]]
    return article["key"], article["thread"], article["event"], parents, article["differentia"]


def assert_same_as_thread(cli, embedded, *arguments):
    running = embedded(*arguments)
    lines = cli("thread", *arguments, "--format", "jsonl").stdout.rstrip("\n").split("\n")
    expected = {row["id"]: place(row) for row in map(json.loads, lines)}
    assert {id: place(each) for id, each in running.caught_up().articles().items()} == expected


@pytest.mark.parametrize(
    "flags", [["--window", 20], ["--profile", "paper"]], ids=["default", "paper"]
)
def test_it_gives_the_threads_of_the_thread_command(cli, embedded, flags):
    assert_same_as_thread(cli, embedded, ARTICLES, *flags)


def test_it_does_so_on_a_real_wire_of_several_batches(cli, embedded, shared):
    wire = shared / "data/labelled/key-events/articles.jsonl.gz"
    assert_same_as_thread(cli, embedded, wire, "--window", 300)


def test_every_service_answers_and_a_stop_is_clean(embedded, tmp_path):
    (tmp_path / "faulty.jsonl").write_text('{"title": "Comet seen over Eastry"}\n{"title": \n')
    running = embedded(ARTICLES, "faulty.jsonl").caught_up()
    http, articles = running.http, running.articles()
    strike = articles["sample-003"]["thread"]

    assert running.printed.read_text().startswith(f"Newsloom is running at {http.base_url} ")
    assert any(e["message"].startswith("skipped faulty.jsonl:2: ") for e in running.log())
    assert running.get("search", q="comet")["matches"] == 1
    assert http.get("/v1/feeds").json()["feeds"][0]["skipped"] == 1
    assert http.get("/healthz").status_code == http.get("/").status_code == 200
    assert 'newsloom_window_size{channel="main"}' in http.get("/metrics").text
    assert feedparser.parse(http.get("/channels/main/index.cdf").content).entries
    assert "dockers" in http.get(f"/channels/main/threads/{strike}.xml").text
    assert running.get("chains", top=1)["chains"][0]["steps"]
    assert running.post("match", {"title": DRAFT})["thread"]["id"] == strike
    running.post("commands", {"rename": {"thread": strike, "title": "Port strike"}})
    assert running.get(f"threads/{strike}")["thread"]["title"] == "Port strike"

    with dial(running.grpc, ServerSettings(), 60) as channel:
        names = {
            f"newsloom.v1.{n}Service" for n in ("Gatherer", "Threader", "Lattice", "Publisher")
        }
        assert names < set(ProtoReflectionDescriptorDatabase(channel).get_services())
        matched = ThreaderServiceStub(channel).Match(MatchRequest(draft=Article(title=DRAFT)))
        assert matched.thread == strike
        stream = PublisherServiceStub(channel).Subscribe(SubscribeRequest(), timeout=60)
        next(stream)
        submit = GathererServiceStub(channel).Submit
        submit(SubmitRequest(articles=[Article(title=DRAFT)]))
        assert next(stream).page.updates[0].articles[0].title == DRAFT
        submit(SubmitRequest(channel="sport", articles=[Article(title="Rovers win the cup")]))
        assert len(http.get("/v1/channels/sport/threads").json()["threads"]) == 1
        assert running.stop() == 0  # with the subscriber still there

    assert running.log()[-1]["message"] == "stopped"
    assert not [entry for entry in running.log() if entry.get("level", "error") == "error"]
    assert not list(running.data.rglob("*-wal"))


def test_tokens_and_tls_cover_every_service(embedded, certificate):

    env = {f"NEWSLOOM_SERVER_{name.upper()}": str(path) for name, path in certificate.items()}
    env |= {"NEWSLOOM_SERVER_TOKEN": "ed1t0r", "NEWSLOOM_SERVER_READ_TOKEN": "r3ader"}
    running = embedded(ARTICLES, env=env)
    trust = ssl.create_default_context(cafile=certificate["tls_ca"])
    running.http = httpx.Client(verify=trust, trust_env=False, timeout=240)
    running.caught_up()
    push = partial(running.http.post, "/v1/channels/main/articles", json={"title": DRAFT})

    assert running.http.get("/healthz").status_code == 200
    assert running.http.get("/v1/channels/main/chains").status_code == 401
    running.http.headers["Authorization"] = "Bearer r3ader"
    assert running.get("chains", top=1)["chains"]
    assert push().status_code == 403
    assert push(headers={"Authorization": "Bearer ed1t0r"}).status_code == 200
    reader = ServerSettings(token="r3ader", tls_ca=certificate["tls_ca"])
    with dial(running.grpc, reader, 60) as channel, pytest.raises(grpc.RpcError) as caught:
        GathererServiceStub(channel).Submit(SubmitRequest(articles=[Article(title=DRAFT)]))
    assert caught.value.code() == grpc.StatusCode.PERMISSION_DENIED


def test_a_taken_port_is_named_unless_nobody_chose_it(embedded):
    while True:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            refused = embedded("--port", port)
            assert refused.process.wait() == 1
            assert f"127.0.0.1:{port} is already in use" in refused.log()[0]["message"]
            try:
                socket.create_server(("127.0.0.1", port - 1)).close()
            except OSError:
                continue
            assert embedded("--port", port - 1).serving().grpc != f"127.0.0.1:{port}"
            return


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv is not a file, a folder or"),
        (["."], "newsloom-data is inside the feed"),
        (["--data", ARTICLES], "articles.jsonl is a file"),
        (["--window", 0], "the window must hold"),
    ],
)
def test_a_mistake_is_one_line_and_makes_no_folder(embedded, arguments, message):
    refused = embedded(*arguments)
    assert refused.process.wait() == 1
    (line,) = refused.log()
    assert message in line["message"]
    assert not refused.data.exists()

"""The five services together, as processes."""

import json
import re
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from newsloom import sample
from newsloom.app.embedded.channels import Channels
from newsloom.app.embedded.folder import DataFolder
from newsloom.app.embedded.stages import Stages
from newsloom.client import Client
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.contracts.publisher_pb2 import CatchUpResponse, SendCommandRequest
from newsloom.contracts.threader_pb2 import EditRequest, MatchRequest
from newsloom.contracts.threader_pb2_grpc import ThreaderServiceStub
from newsloom.gatherer.embedded import Waits, gathering
from newsloom.gatherer.settings import GathererSettings
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.runtime.kafka import offsets
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.tail import entry_of
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.profile import Profile
from scripts.chaos import verdict, wire
from scripts.chaos.sender import Newsroom, article_of, connect, read_log
from scripts.chaos.witness import Witness
from tests.released.surroundings import Api
from tests.support import wait_until

WINDOW = 300
UPDATES = "/v1/channels/main/updates?after="


def one_feed():
    """A wire with revisions and kills, and then the sample."""
    for batch in wire.batches(3, 6_000):
        articles = [article_of(item, 0) for item in batch if not item.embargo]
        if batch[0].feed == "agency" and articles:
            yield SubmitRequest(feed="wire", articles=articles)
    yield SubmitRequest(feed="wire", document=sample.ARTICLES.read_bytes())


def embedded_log(folder):
    class Recorder(list):
        apply = list.extend

    log, data = Recorder(), DataFolder(folder)
    with ExitStack() as stack:
        store = stack.enter_context(closing(SqliteState(data.threader)))
        channels = Channels(store, Profile.named("default", window=WINDOW), data)
        stages = Stages(Analyzer().analyze, channels, {"publisher": log})
        feeds = stack.enter_context(
            gathering(
                GathererSettings(),
                data.gatherer,
                stages.send,
                print,
                waits=Waits(stages.wait_stored, stages.settle),
            )
        )
        for request in one_feed():
            feeds.submit(request)
    return log


def comparable(entries):
    for entry in entries:
        if entry.HasField("update"):
            entry.update.input_offset = 0
        elif entry.HasField("article"):
            entry.article.article.received_ms = 0
    return list(entries)


def answered(call):
    """Waits out a hand-over."""

    def attempt():
        try:
            return [call()]
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
        return None

    return wait_until(attempt)[0]


@pytest.mark.timeout(600)
def test_the_cluster_gives_the_updates_of_the_embedded_run(services, tmp_path, cli):
    cluster = services.cluster
    services.env["NEWSLOOM_THREADER_WINDOW"] = str(WINDOW)
    kinds = ("gatherer", "preprocessor", "preprocessor", "threader", "threader")
    gatherer, *_ = services.start(*kinds, "lattice", "publisher")
    assert cluster.partitions(cluster.topics.raw) == 4
    wait_until(lambda: offsets.workers(cluster, "preprocessor") == 2)
    with connect(gatherer.address) as channel:
        for request in one_feed():
            answered(lambda request=request: GathererServiceStub(channel).Submit(request))
    expected, log = embedded_log(tmp_path), []
    with closing(Reader(cluster, cluster.topics.events)) as reader:

        def all_published():
            log.extend(entry_of(message.key, message.value) for message in reader.drain())
            return len(log) >= len(expected)

        wait_until(all_published, 120)
    assert len(expected) > 2_000 and any(entry.update.arcs_added for entry in expected)
    assert comparable(log) == comparable(expected)

    either_threader_answers_for_the_channel(services, log)
    every_service_can_be_watched(services, cli)
    a_reader_catches_up(services)
    edits_outlive_redis_and_a_replica(services, log)
    assert [service.stop() for service in services] == [0] * 8
    for service in services:
        lines = [json.loads(line) for line in service.log.read_text().splitlines()]
        assert lines[-1]["message"] == "stopped"
    assert "no threader is serving" in cli("status", env=services.env).stderr


def either_threader_answers_for_the_channel(services, log):
    last = next(entry for entry in reversed(log) if entry.update.kind == 1).update
    words = next(e.article.article for e in log if e.article.article.key == last.key)
    draft = MatchRequest(draft=Article(title=words.title, body=words.body))
    answers = []
    for threader in services.of("threader"):
        with connect(threader.address) as channel:
            stub = ThreaderServiceStub(channel)
            answers.append(answered(lambda stub=stub: stub.Match(draft)))
            for call, request, code in [
                (stub.Match, MatchRequest(channel="nonesuch", draft=draft.draft), "NOT_FOUND"),
                (stub.Match, MatchRequest(), "INVALID_ARGUMENT"),
                (stub.Edit, EditRequest(), "INVALID_ARGUMENT"),
            ]:
                with pytest.raises(grpc.RpcError) as refused:
                    answered(lambda call=call, request=request: call(request))
                assert refused.value.code().name == code
    assert answers[0] == answers[1]
    assert answers[0].thread == last.placed[0].thread
    assert answers[1].sequence == log[-1].update.sequence  # so the first added nothing


def edits_outlive_redis_and_a_replica(services, log):
    """One thread is in the window, and the other left it long ago."""
    cluster, (publisher,) = services.cluster, services.of("publisher")
    with Client(publisher.address) as client:
        wait_until(lambda: client.channels()[0].sequence == log[-1].update.sequence)
        largest = client.threads("largest", 200).threads
        old = min((each for each in largest if each.reports > 2), key=lambda each: each.changed).id
        new = client.lookup("sample-015").found[0].thread.id
        first = {thread: client.thread(thread).articles for thread in (old, new)}
        moved, killed = first[new][:2]
        edits = [
            applied(client, rename={"thread": new, "title": "Floods"}),
            applied(client, rename={"thread": new, "title": killed.title}),
            applied(client, move={"key": moved.key, "to_thread": old}),
            applied(client, merge={"absorbed": new, "survivor": old}),
        ]
        assert client.thread(new).thread.id == old
    cluster.redis().delete(*cluster.redis().keys(cluster.key("threader", "*")))
    (rebuilt,) = services.start("publisher")
    with Client(rebuilt.address) as client:
        for edit in reversed(edits[1:]):
            applied(client, undo={"command": edit})
        assert {thread: client.thread(thread).articles for thread in first} == first
        assert client.thread(new).thread.title == "Floods"
        applied(client, kill={"key": killed.key})
        history, overviews = client.history().commands, overviews_of(client, largest[0].id, new)
    assert killed.title not in str([history, overviews])
    with Client(publisher.address) as client:
        wait_until(lambda: client.history().commands == history)
        wait_until(lambda: "erase-title" in str(publisher.get(f"{UPDATES}{history[0].sequence}")))
        assert killed.key not in [article.key for article in client.thread(new).articles]
        assert overviews_of(client, largest[0].id, new) == overviews


def overviews_of(client, *threads):
    found = []
    for thread in threads:
        days, page = client.digest(thread).days, client.thread(thread, limit=2)
        assert days and page.next_page
        found += [*days, *page.articles, *client.strands(thread).strands]
        found += client.related(thread).related
    return found


def applied(client, **action):
    """Gives the command's id."""
    request = SendCommandRequest(id=uuid.uuid4().hex, **action)
    while (outcome := answered(lambda: client.send(request))).state == outcome.STATE_PENDING:
        pass
    assert outcome.rejection == ""
    return outcome.id


def every_service_can_be_watched(services, cli):
    for service in services:
        with connect(service.address) as channel:
            offered = ProtoReflectionDescriptorDatabase(channel).get_services()
        assert "grpc.health.v1.Health" in offered
    metrics = b"".join(service.get("/metrics")[1] for service in services).decode()
    (window,) = re.findall(r'newsloom_window_size{channel="main"} (.*)', metrics)
    assert WINDOW * 0.8 < float(window) <= WINDOW  # kills leave holes
    for stage in ("preprocessor", "threader"):
        assert f'newsloom_articles_total{{stage="{stage}"}}' in metrics
        assert f'newsloom_lag{{stage="{stage}"}}' in metrics
    status = cli("status", "--format", "json", env=services.env)
    assert status.returncode == 0, status.stderr
    found = json.loads(status.stdout)
    assert [each["health"] for each in found["replicas"]] == ["serving"] * 7
    assert found["channels"][0]["owner"] in [each.address for each in services.of("threader")]


def a_reader_catches_up(services):
    """On a late report, a correction and a kill, which a publication time would all miss."""
    (publisher,) = services.of("publisher")
    api = Api(publisher.url, "night")

    def report(name, ending, time, **fields):
        title = f"Ferry Marigold aground off Port Selby, {ending}"
        return {"id": name, "title": title, "published": f"2025-03-03T{time}Z", **fields}

    api.push("desk", report("a", "12 hurt", "19:00"), report("b", "Vexmoor blamed", "20:00"))
    api.reach(2)
    first, killed = api.article("a"), api.article("b")
    later, late = report("c", "tugs arrive", "20:10"), report("d", "captain held", "19:58")
    corrected = report("a", "21 hurt", "19:00", version="2")
    for each in later, late, corrected:
        api.push("desk", each)
    api.reach(5)
    api.edit(kill={"key": killed["key"]})

    with Client(publisher.address, channel="night") as client:
        news = client.catch_up(first["thread"], after=2)
        assert [(each.title, each.kind) for each in news.sentences] == [
            (corrected["title"], CatchUpResponse.KIND_CORRECTED),
            (late["title"], CatchUpResponse.KIND_NEW),
            (later["title"], CatchUpResponse.KIND_NEW),
        ]
        assert news.withdrawn == [killed["key"]]
        assert client.catch_up_channel(after=2).threads[0].sentences == news.sentences
        assert not client.catch_up_channel(after=news.sequence).threads
    everything = [api.get("catch-up", after=0), api.get("threads", order="top")]
    assert all(each["threads"] for each in everything)
    assert "Vexmoor" not in json.dumps(everything)


@pytest.mark.timeout(600)
def test_workers_come_and_go_under_load_and_nothing_is_lost(services, tmp_path):
    cluster, sent = services.cluster, tmp_path / "sent.jsonl"
    gatherer, *first = services.start("gatherer", "preprocessor", "threader")
    batches = [[item for item in batch if item.fate == "kept"] for batch in wire.batches(2, 4_000)]
    newsroom, moved = Newsroom([gatherer.address], sent), threading.Event()

    def trickle():
        while not moved.wait(0.2):
            newsroom.allowance.release()

    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        stack.callback(newsroom.stop.set)
        stack.callback(moved.set)
        pushing = pool.submit(newsroom.send, [batch for batch in batches if batch], 0)
        pool.submit(trickle)
        second = services.start("preprocessor", "threader")
        wait_until(lambda: all(offsets.workers(cluster, each.kind) == 2 for each in second))
        newsroom.allowance.release(20)
        assert [each.stop() for each in first] == [0, 0]
        newsroom.allowance.release(len(batches))
        pushing.result(300)
    with closing(Witness(cluster.settings.kafka.servers, cluster.topics.events)) as witness:
        audit = verdict.settled_audit(services, read_log(sent), witness)
    assert audit.passed and audit.once > 3_000, audit

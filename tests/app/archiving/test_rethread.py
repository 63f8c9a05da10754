"""Threading an archive again: what carries over, in a data folder and in a cluster."""

import json
import random
import shutil
import subprocess
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from newsloom.app.archiving.export import exported
from newsloom.app.archiving.rethread_cluster import rethread_cluster
from newsloom.app.archiving.rethread_folder import rethread_folder
from newsloom.app.archiving.rethreading import Rethreading
from newsloom.app.embedded.folder import DataFolder
from newsloom.app.embedded.stores import open_stores
from newsloom.app.report import Report
from newsloom.contracts.updates_pb2 import EditorCommand, ThreaderInput, ThreaderInputs
from newsloom.domain.errors import UserError
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.lattice.index.database import Index
from newsloom.publisher.archive import Archive
from newsloom.runtime.cluster import TRANSIENT
from newsloom.runtime.kafka.consumer import Message
from newsloom.runtime.kafka.producer import FencingProducer, Producer
from newsloom.sample import ARTICLES
from newsloom.threader.channel import Channel
from newsloom.threader.partition import Partition
from newsloom.threader.profile import Profile
from newsloom.threader.recovery import PublishedLog
from newsloom.threader.rethreaded_channel import RethreadedChannel
from newsloom.threader.state.channel_state import emptied, rebuild
from tests.publisher.wire import Wire, analyzer, bytes_in, compacted
from tests.support import NEWSLOOM, wait_until

NARROW, WIDE = Profile.named(window=4), Profile.named(window=200)


def sample():
    articles = admit_files([ARTICLES], ReadOptions(), pytest.fail).articles
    for article in articles:
        article.channel = "main"
    return articles


def threads_in(archive):
    threads = defaultdict(set)
    with archive.read("main") as snapshot:
        for row in snapshot.articles_where("1"):
            threads[row.thread].add(row.key)
    return dict(threads)


def grouping(archive):
    return sorted(map(sorted, threads_in(archive).values()))


def rethreaded(wire, profile):
    """The archive afterwards, and the channel that goes on."""
    shutil.rmtree(wire.folder / "new", ignore_errors=True)
    new = Archive(wire.folder / "new")
    new.apply(wire.log)
    channel = RethreadedChannel("main", profile, emptied(rebuild(wire.log, profile)))
    with wire.archive.read("main") as old:
        rethreading = Rethreading(old, new, channel, lambda step: wire.log.extend(step.entries))
        rethreading.run(analyzer().analyze, Report())
    return new, channel


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def wire(tmp_path, stack):
    wire = Wire(tmp_path / "narrow", NARROW)
    stack.callback(wire.archive.close)
    wire.send(sample())
    return wire


@pytest.fixture
def fresh(tmp_path):
    """How a new channel groups the sample."""
    wire = Wire(tmp_path / "wide", WIDE)
    with closing(wire.archive):
        wire.send(sample())
        return grouping(wire.archive)


def test_it_threads_as_a_new_channel_would_and_old_ids_lead_on(wire, fresh, stack):
    before = threads_in(wire.archive)
    new, channel = rethreaded(wire, WIDE)
    stack.callback(new.close)
    assert grouping(new) == fresh != grouping(wire.archive)
    after = threads_in(new)
    assert min(after) > max(before)
    with new.read("main") as snapshot:
        assert not snapshot.continues(wire.sequence)
        assert snapshot.continues(snapshot.head.sequence, snapshot.history)
        for thread, keys in before.items():
            most = max(len(keys & others) for others in after.values())
            assert len(keys & after[snapshot.thread(thread).id]) == most
    late = EditorCommand(id="late", known_sequence=wire.sequence, mute={"thread": min(before)})
    (answer,) = channel.process([ThreaderInput(command=late)], [0]).entries
    assert answer.update.rejection == "the channel has been threaded again since"


@pytest.mark.parametrize("seed", range(4))
def test_editors_decisions_carry_over_and_replicas_agree(wire, stack, tmp_path, seed):
    chance = random.Random(seed)
    for number in range(14):
        threads = threads_in(wire.archive)
        one, other = chance.sample(sorted(threads, key=lambda id: -len(threads[id]))[:20], 2)
        key = chance.choice(sorted(threads[one]))
        actions = {
            "merge": {"absorbed": one, "survivor": other},
            "split": {"thread": one, "keys": [key]},
            "move": {"key": key, "to_thread": other},
            "rename": {"thread": one, "title": f"Desk title {number}"},
            "mute": {"thread": one, "muted": True},
            "kill": {"key": key},
        }
        action = chance.choice(sorted(actions))
        wire.command(**{action: actions[action]})

    def edited(archive):
        members = threads_in(archive)
        with archive.read("main") as snapshot:
            copies = {row.key for row in snapshot.articles_where("copy_of != ''")}
            rows = [row for row in snapshot.threads(members).values() if row.is_pinned]
        return {row.id: (members[row.id], row.name, bool(row.muted)) for row in rows}, copies

    before, _ = edited(wire.archive)
    new, _ = rethreaded(wire, WIDE)
    stack.callback(new.close)
    after, copies = edited(new)
    assert len(after) == len(before) > 3
    assert new.head("main").articles == wire.archive.head("main").articles
    with new.read("main") as snapshot:
        for thread, (keys, *rest) in before.items():
            now, *same = after[snapshot.thread(thread).id]
            assert keys <= now <= keys | copies and same == rest

    for name, log in (("whole", wire.log), ("compacted", compacted(wire.log))):
        replica = stack.enter_context(closing(Archive(tmp_path / name)))
        replica.apply(log)
        assert threads_in(replica) == threads_in(new) and edited(replica) == (after, copies)
        with closing(Index(tmp_path / f"{name}.sqlite")) as index:
            index.apply(log)
            placed = dict(index._db.execute("SELECT key, thread FROM articles"))
        assert placed == {key: id for id, keys in threads_in(new).items() for key in keys}
        assert Channel("main", WIDE, rebuild(log, WIDE)).sequence == new.head("main").sequence


def test_a_data_folder_keeps_its_kills_holds_and_watches(embedded, tmp_path, monkeypatch):
    running = embedded(ARTICLES, "--window", 4).caught_up()
    folder, analyze = DataFolder(running.data), analyzer().analyze
    flood = {"title": "Okapi river floods the town of Zembla", "published": "2025-03-20T10:00:00Z"}
    held = {"id": "held", "title": "Zanzibar budget leaks", "embargo_until": "2999-01-01T00:00:00Z"}
    wrong = {"id": "wrong", "title": "Quagga escapes from the zoo"}
    running.post("articles", [held, wrong | {"published": flood["published"]}, flood | {"id": "a"}])
    articles = running.articles()
    running.post("commands", {"kill": {"key": articles["wrong"]["key"]}})
    thread = articles["a"]["thread"]
    running.post("commands", {"rename": {"thread": thread, "title": "High water"}})
    for watch in ({"name": "all", "query": "strike"}, {"name": "flood", "thread": thread}):
        running.http.post("/v1/watches", json=watch | {"notify": "article"}).raise_for_status()
    cursor = running.get("threads")["sequence"]
    with pytest.raises(UserError, match="another newsloom is running"):
        rethread_folder(folder, WIDE, 0, analyze, Report())
    assert running.stop() == 0
    before = list(exported(folder, None))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Rethreading, "_successors", interrupt)
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # as after `kill -9`
        rethread_folder(folder, WIDE, 0, analyze, Report())
    assert list(exported(folder, None)) == before
    with folder.locked(), ExitStack() as stack:
        open_stores(stack, folder, NARROW, 0, analyze)
    assert not folder.draft.path.exists()

    replace = Path.replace
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", lambda *paths: interrupt(replace(*paths)))
        rethread_folder(folder, WIDE, 0, analyze, Report())
    with folder.locked(), ExitStack() as stack:
        channels, _, _ = open_stores(stack, folder, WIDE, 0, analyze)
        assert channels.ledger.threaded  # by which a gatherer's file from another time is refused

    subprocess.run([*NEWSLOOM, "rethread", "--data", folder.path, "--window", "300"], check=True)
    assert b"quagga" not in bytes_in(folder.path)
    running = embedded(ARTICLES, "--window", 300).caught_up()
    assert running.get("updates", after=cursor)["reset"]
    successor = running.http.get(f"/v1/channels/main/threads/{thread}", follow_redirects=True)
    assert successor.json()["thread"]["title"] == "High water"
    assert "threaded again" in running.get("commands")["commands"][0]["obstacle"]
    receipts = running.post("articles", [wrong, held, flood | {"id": "b", "body": "It rose."}])
    assert [each["outcome"] for each in receipts["receipts"]][2] == "OUTCOME_ACCEPTED"

    def alerts(name):
        return running.http.get(f"/v1/watches/{name}/alerts?after=0").json()["alerts"]

    sequel = {"id": "c", "title": "Okapi river flood in Zembla town closes two bridges"}
    running.post("articles", [flood | sequel])
    assert "c" in [each["article"]["id"] for each in wait_until(lambda: alerts("flood"), 20)]
    assert alerts("all") == []
    assert sum(feed["held"] for feed in running.http.get("/v1/feeds").json()["feeds"]) == 1
    ids = [json.loads(line)["id"] for line in b"".join(exported(folder, None)).splitlines()]
    assert len(ids) == len(set(ids)) == 115 + 3


def test_a_cluster_is_rethreaded_wholly_or_not_at_all(cluster, fresh, stack, tmp_path, monkeypatch):
    number, analyze = cluster.partition_of(cluster.topics.analyzed, b"main"), analyzer().analyze
    producer = stack.enter_context(closing(Producer(cluster)))
    *early, last = [ThreaderInput(analyzed=each) for each in analyze(sample()).messages()]

    def thread(profile, offset, inputs):
        with closing(Partition(cluster, number, profile, "127.0.0.1:1", producer, analyze)) as part:
            assert part.resume(0) == offset
            value = ThreaderInputs(inputs=inputs).SerializeToString()
            part.process([Message(number, offset, b"main", value)])

    def log():
        return list(PublishedLog(cluster, number).entries())

    thread(NARROW, 0, early)
    before, write = log(), FencingProducer._write

    def overtaken(self, records):
        write(self, records)
        FencingProducer(cluster, f"threader.{number}").close()

    with monkeypatch.context() as patch, pytest.raises(TRANSIENT):
        patch.setattr(FencingProducer, "_write", overtaken)
        rethread_cluster(cluster, WIDE, 0, analyze, Report())
    assert log() == before

    rethread_cluster(cluster, WIDE, 0, analyze, Report())
    thread(WIDE, 1, [last])
    replica = stack.enter_context(closing(Archive(tmp_path / "replica")))
    replica.apply(log())
    assert grouping(replica) == fresh

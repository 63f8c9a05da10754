"""A cursor from a history that a restore has lost, on every transport."""

import shutil
from contextlib import closing

import feedparser
import pytest

from newsloom.client import Client, Reset
from newsloom.contracts import publisher_pb2 as api
from newsloom.publisher.archive import Archive
from newsloom.publisher.documents.feed import Links
from newsloom.publisher.export import ChannelExport
from scripts.local.process import spare_port
from tests.publisher.web.test_http import MAIN, STREAM, events
from tests.publisher.wire import BANK, DAY_MS, FERRY, START_MS, Wire, compacted, desk_of, serving


@pytest.fixture
def lost(wire):
    wire.add(*FERRY)
    wire.add("Harvest festival begins")
    return wire


@pytest.fixture
def restored(tmp_path):
    """The same three updates as `lost`, and then others."""
    wire = Wire(tmp_path / "restored")
    wire.add(*FERRY)
    wire.add(BANK[0])
    with closing(wire.archive):
        yield wire


def page(wire, **asked):
    return wire.publisher.list_updates(api.ListUpdatesRequest(**asked))


def first_event(served, headers=None, **query):
    headers = STREAM | (headers or {})
    with served.http.stream("GET", f"{MAIN}/updates", params=query, headers=headers) as response:
        return next(events(response))


def test_only_a_cursor_from_the_lost_part_is_reset(lost, restored):
    restored.add(BANK[1])
    *_, shared, gone = page(lost, after=0).updates
    with serving(restored) as served:
        for update, reset in (shared, False), (gone, True):
            cursor = {"after": update.sequence, "history": update.history}
            for path in "updates", "catch-up", "threads/1/catch-up":
                assert served.http.get(f"{MAIN}/{path}", params=cursor).json()["reset"] == reset
            assert first_event(served, **cursor)[0] == ("reset" if reset else "cursor")
            for document in "index.cdf", "threads/1.cdf":
                answer = served.http.get(f"/channels/main/{document}", params=cursor)
                feed = feedparser.parse(answer.content).feed
                assert ("nl_reset" in feed, feed.nl_history) == (reset, page(restored).history)
        assert next(served.client.follow(3, history=shared.history)).sequence == 4
        with pytest.raises(Reset):
            next(served.client.follow(4, history=gone.history))
        assert served.http.get(f"{MAIN}/updates?after=4&history=4").status_code == 400
    assert page(restored, after=4, thread=99, history=gone.history).reset
    assert [update.sequence for update in page(restored, after=4).updates] == [5]


def test_a_page_shows_the_present_so_its_history_is_the_heads(lost, restored):
    early = page(lost, after=0, limit=1)
    assert page(restored, after=early.sequence, history=early.history).reset


def test_every_snapshot_has_the_history(served, news):
    client = served.client
    snapshots = (
        *client.channels(),
        client.threads(),
        client.threads("top"),
        client.catch_up(1),
        client.catch_up_channel(0),
        client.thread(1),
        client.search("ferry"),
        client.lookup("k1"),
    )
    assert {each.history for each in snapshots} == {page(news, after=4).updates[0].history}


def test_event_ids_and_the_client_carry_the_history_across_a_restore(lost, restored):
    port = spare_port()
    with Client(f"127.0.0.1:{port}") as client:
        updates = client.follow(after=3)
        with serving(lost, grpc_port=port) as served:
            assert next(updates).sequence == 4
            _, event_id, _ = first_event(served, history=page(lost).history)
            assert first_event(served, {"Last-Event-ID": event_id})[:2] == ("cursor", event_id)
        restored.add(BANK[1])
        with serving(restored, grpc_port=port) as served:
            assert first_event(served, {"Last-Event-ID": event_id})[0] == "reset"
            with pytest.raises(Reset):
                next(updates)


def test_a_replica_rebuilt_from_a_compacted_log_has_the_same_history(lost, tmp_path):
    before = page(lost).history
    lost.revise("k1", body="Two were hurt.")
    lost.kill("k2")
    with closing(Archive(tmp_path / "rebuilt")) as rebuilt:
        rebuilt.apply(compacted(lost.log))
        answer = desk_of(rebuilt).list_updates(api.ListUpdatesRequest(after=4, history=before))
    assert (answer.reset, answer.history) == (False, page(lost).history)


def test_a_cursor_at_the_edge_of_retention_is_served(tmp_path):
    wire = Wire(tmp_path, retention_days=1)
    with closing(wire.archive):
        wire.add(*FERRY)
        history = page(wire).history
        wire.add(*["Harvest festival begins"] * 61, published_ms=START_MS + 9 * DAY_MS)
        assert page(wire, after=2).reset
        assert not page(wire, after=3, history=history).reset


def test_the_static_export_is_written_again(lost, restored, tmp_path):
    for wire in lost, restored:
        ChannelExport(wire.archive, tmp_path / "site", Links("http://site/", "main")).advance()
    assert BANK[0] in (tmp_path / "site/channels/main/threads/4.cdf").read_text()


def test_a_restored_data_folder(embedded):
    def push(running, title):
        running.post("articles", {"id": title, "title": title, "published": "2025-03-03"})
        snapshot = running.get("threads")
        return {"after": snapshot["sequence"], "history": snapshot["history"]}

    running = embedded().caught_up()
    kept = push(running, FERRY[0])
    running.stop()
    shutil.copytree(running.data, running.data.with_name("copy"))
    running = embedded().caught_up()
    gone = push(running, FERRY[1])
    running.stop()
    running = embedded("--data", "copy").caught_up()
    assert push(running, BANK[0])["after"] == gone["after"]
    assert [running.get("updates", **cursor)["reset"] for cursor in (kept, gone)] == [False, True]

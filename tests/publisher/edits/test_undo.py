"""Undo, through the real threader and archive."""

import random
import re
from contextlib import closing

import apsw
import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.threader_pb2 import EditRequest
from newsloom.lattice.index.database import Index
from newsloom.publisher.edits.commands import command_for, outcome_of
from newsloom.runtime.errors import NotFound
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import rebuild
from tests.publisher.test_stream_properties import Follower, check_structure, edit, history
from tests.publisher.wire import BANK, FERRY, Wire, compacted, snapshot

MERGE = {"absorbed": 4, "survivor": 1}


def state(wire):
    """All that readers see, but for when each thread last changed."""
    mirror = snapshot(wire.publisher)
    for thread in mirror.threads.values():
        thread.changed = 0
    return mirror


def threads(wire):
    members = {}
    for key, article in sorted(snapshot(wire.publisher).articles.items()):
        members.setdefault(article.thread, []).append(key)
    return members


def parents(wire, key):
    return [parent.key for parent in wire.article(key).parents]


def check_lattice(wire):
    with closing(Index(wire.folder / "lattice.sqlite")) as index:
        index.apply(compacted(wire.log))
    with closing(apsw.Connection(str(wire.folder / "lattice.sqlite"))) as db:
        rows = set(db.execute("SELECT key, thread, copy_of FROM articles"))
    assert rows == {(a.key, a.thread, a.copy_of) for a in state(wire).articles.values()}


def check_restarts_change_nothing(wire):
    log = []
    for start in range(0, len(wire.inputs), 9):
        inputs = wire.inputs[start : start + 9]
        channel = Channel("main", wire.profile, rebuild(log, wire.profile))
        log += channel.process(inputs, [0] * len(inputs)).entries
    assert log == wire.log


@pytest.mark.parametrize("seed", range(20, 24))
def test_any_edits_undone_in_reverse_give_each_earlier_state(tmp_path, seed):
    wire, chance = history(tmp_path, seed), random.Random(seed)
    followers = [Follower(wire), *(Follower(wire, thread=t) for t in [*state(wire).threads][:5])]
    done = []
    while len(done) < 8:
        before = state(wire)
        if not (outcome := edit(wire, chance, before)).rejection:
            done.append((outcome, before))
        chance.choice(followers).read(100)
    for outcome, before in reversed(done):
        if chance.random() < 0.2:
            wire.rebuild()
        assert wire.undo(outcome).rejection == ""
        assert state(wire) == before
        chance.choice(followers).read(2)
    for follower in followers:
        follower.check()
    wire.add(*(article.title for article in list(state(wire).articles.values())[:10]))
    check_structure(state(wire))
    check_lattice(wire)
    check_restarts_change_nothing(wire)
    wire.archive.close()


def test_an_undone_merge_revives_the_id_with_its_name_and_mute(news):
    news.command(rename={"thread": 4, "title": "Rates"})
    news.command(mute={"thread": 1, "muted": True})
    before, merge = state(news), news.command(merge=MERGE)
    merged = news.thread_of("k4")
    assert (merged.thread.id, merged.thread.title, merged.thread.muted) == (1, "Rates", False)
    assert list(merged.features.full_story) == ["k1", "k2", "k3", "k4", "k5"]
    news.add(*(f"Filler{number} item{number}" for number in range(60)))
    news.rebuild()
    undo = news.undo(merge)
    (update,) = news.publisher.list_updates(api.ListUpdatesRequest(after=undo.sequence - 1)).updates
    assert list(update.threads_revived) == [4]
    after = state(news)
    assert {thread: after.threads[thread] for thread in (1, 4)} == before.threads
    assert {key: after.articles[key] for key in before.articles} == before.articles
    assert news.publisher.list_updates(api.ListUpdatesRequest(thread=4)).following == [4]


def test_the_full_story_of_a_merged_thread_reads_both_in_order_of_time(wire):
    wire.add(FERRY[0], BANK[0], FERRY[1], BANK[1], FERRY[2], "Harvest festival begins")
    wire.command(merge={"absorbed": 2, "survivor": 1})
    wire.command(move={"key": "k6", "to_thread": 1})
    assert list(wire.thread_of("k1").features.full_story) == [f"k{n}" for n in range(1, 7)]


def test_a_copy_that_was_moved_alone_is_a_copy_again_and_so_are_its_own(tmp_path):
    wire = Wire(tmp_path, Profile.named())
    wire.add(FERRY[0], FERRY[0], BANK[0], language="en")
    move = wire.command(move={"key": "k2", "to_thread": 3})
    assert (wire.article("k2").copy_of, wire.thread_of("k3").thread.reports) == ("", 2)
    wire.add(FERRY[0], language="en")
    wire.undo(move)
    assert [wire.article(key).copy_of for key in ("k2", "k4")] == ["k1", "k1"]
    assert threads(wire) == {1: ["k1", "k2", "k4"], 3: ["k3"]}
    check_restarts_change_nothing(wire)
    wire.archive.close()


@pytest.mark.parametrize("is_queued", [False, True])
def test_what_arrived_during_a_merge_goes_with_its_own_story(news, is_queued):
    merge = news.command(merge=MERGE)
    undo = queued(news, undo={"command": merge.id})
    news.add("Norland Bank interest rates rise again", "Ferry Marigold towed to Port Selby")
    news.Edit(EditRequest(command=undo)) if is_queued else news.undo(merge)
    assert threads(news) == {1: ["k1", "k2", "k3", "k7"], 4: ["k4", "k5", "k6"]}
    assert parents(news, "k6")


def test_an_undone_split_takes_back_what_has_joined_it_and_its_id_leads_home(news):
    split = news.command(split={"thread": 1, "keys": ["k3"]})
    news.add("Port Selby inquiry into Marigold grounding adjourns")
    assert news.article("k6").thread == split.started
    news.undo(split)
    assert threads(news)[1] == ["k1", "k2", "k3", "k6"]
    assert news.publisher.get_thread(api.GetThreadRequest(thread=split.started)).thread.id == 1


def test_a_kill_since_leaves_no_gap_and_nothing_killed_returns(wire):
    wire.add("Alpha bravo", "Alpha bravo charlie delta", "Charlie delta", "Echo foxtrot")
    assert (parents(wire, "k2"), parents(wire, "k3")) == (["k1"], ["k2"])
    split = wire.command(split={"thread": 1, "keys": ["k2", "k3"]})
    wire.kill("k2")
    wire.undo(split)
    assert threads(wire) == {1: ["k1", "k3"], 4: ["k4"]}
    assert parents(wire, "k3") == ["k1"]


def test_an_older_edit_can_be_undone_and_the_later_ones_stand(news):
    news.command(rename={"thread": 4, "title": "Rates"})
    other = news.article(news.add("Harvest festival begins")).thread
    first = news.command(merge=MERGE)
    second = news.command(merge={"absorbed": other, "survivor": 1})
    rename = news.command(rename={"thread": 1, "title": "Ferry"})
    news.undo(first)
    assert threads(news) == {1: ["k1", "k2", "k3", "k6"], 4: ["k4", "k5"]}
    assert [news.thread_of(key).thread.title for key in ("k1", "k4")] == ["Ferry", "Rates"]
    assert parents(news, "k6") == ["k3"]
    news.undo(second)
    news.undo(rename)
    ferry = news.thread_of("k1").thread
    assert (ferry.renamed, ferry.pinned, parents(news, "k6")) == (False, False, [])


MOVE = {"move": {"key": "k2", "to_thread": 4}}
RENAME = {"rename": {"thread": 4, "title": "Rates"}}
SPLIT = {"split": {"thread": 1, "keys": ["k2"]}}
UNDO = {"undo": {"command": "0"}}


@pytest.mark.parametrize(
    ("actions", "why"),
    [
        ([{"kill": {"key": "k1"}}], "a kill cannot be undone"),
        ([MOVE, UNDO], "already been undone"),
        ([{"merge": {"absorbed": 1, "survivor": 1}}], "not in the history"),
        ([RENAME, RENAME], "changed the same thing"),
        ([RENAME, {"merge": MERGE}], "merged into another"),
        ([MOVE, {"move": {"key": "k2", "to_thread": 1}}], "moved some of the same articles"),
        ([SPLIT, {"move": {"key": "k4", "to_thread": 6}}], "added to the thread"),
        ([MOVE, {"kill": {"key": "k2"}}], "the articles that it moved are gone"),
    ],
)
def test_an_undo_that_cannot_be_done_says_why_and_changes_nothing(news, actions, why):
    for number, action in enumerate(actions):
        news.command(id=str(number), **action)
    before, outcome = state(news), news.command(**UNDO)
    assert outcome.state == outcome.STATE_REJECTED
    assert why in outcome.rejection
    assert all(each.obstacle == outcome.rejection for each in news.history() if each.id == "0")
    assert state(news) == before


@pytest.mark.parametrize("action", [MOVE, SPLIT, RENAME, {"merge": MERGE}])
def test_an_edit_and_its_undo_scan_no_table_that_grows_with_the_wire(news, action):
    asked = {}
    news.history()  # so that the reader's connection exists
    connections = [db for db in apsw.connections() if db.filename.startswith(str(news.folder))]
    for db in connections:
        db.exec_trace = lambda _, sql, bindings: asked.update({sql: bindings}) or True
    news.undo(news.command(**action))
    for db in connections:
        db.exec_trace = None
    assert any("FROM reversals" in sql for sql in asked)
    with news.archive.read("main") as view:
        for sql, bindings in asked.items():
            plan = str(view.db.execute(f"EXPLAIN QUERY PLAN {sql}", bindings).fetchall())
            assert not re.search(r"SCAN (arcs|articles|threads|earlier|later)\b", plan), sql


def test_neither_an_undo_nor_an_unknown_command_is_undone(news):
    assert "make the edit again" in news.undo(news.undo(news.command(**MOVE))).rejection
    with pytest.raises(NotFound, match="no command"):
        news.command(undo={"command": ""})


def queued(wire, **action):
    with wire.archive.read("main") as view:
        return command_for(view, api.SendCommandRequest(**action))


def answer(wire, command):
    wire.Edit(EditRequest(command=command))
    with wire.archive.read("main") as view:
        return outcome_of(view, command.id)


def test_of_two_editors_who_undo_at_once_the_second_is_refused(news):
    before, move = state(news), news.command(**MOVE)
    first, second = (queued(news, undo={"command": move.id}) for _ in range(2))
    assert answer(news, first).rejection == ""
    assert "another edit" in answer(news, second).rejection
    assert state(news) == before


@pytest.mark.parametrize("action", [RENAME, {"mute": {"thread": 4, "muted": True}}])
def test_a_rename_or_mute_that_a_merge_overtook_leaves_the_survivor_alone(news, action):
    early = queued(news, **action)
    news.command(merge=MERGE)
    before = state(news)
    for outcome in answer(news, early), news.command(**action):
        assert outcome.rejection == "the thread has been merged into another"
    assert state(news) == before

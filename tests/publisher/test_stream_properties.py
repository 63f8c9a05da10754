"""Seeded histories through the real threader, with a window small enough to forget."""

import random
from contextlib import closing, suppress

import orjson
import pytest

from newsloom.client import Mirror
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import STATUS_WITHHELD
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.archive.cache import ThreadCache
from newsloom.publisher.proto_json import as_json
from newsloom.publisher.queries import fragment_cache
from newsloom.publisher.queries.thread import get_thread, plain_thread
from newsloom.runtime.errors import NotFound
from newsloom.threader.profile import Profile
from tests.publisher.wire import HOUR_MS, START_MS, Wire, compacted, desk_of, replay, snapshot

STORIES = [
    "ferry harbour captain rescue storm passengers".split(),
    "bank inflation governor currency lenders budget".split(),
    "volcano eruption villagers crater lava shelters".split(),
    "senator ballot campaign voters debate recount".split(),
]
PROFILES = [("paper", 6), ("paper", 40), ("default", 12), ("default", 200)]


def headline(chance):
    words = chance.sample(chance.choice(STORIES), 4)
    if chance.random() < 0.15:
        words += chance.sample(chance.choice(STORIES), 3)
    return " ".join(words).capitalize()


def happen(wire, chance):
    state = snapshot(wire.publisher) if chance.random() < 0.4 else Mirror()
    if len(state.threads) < 2:
        late = chance.choice([0, 0, 0, 5])
        earlier = [article.title for article in wire.articles.values() if article.title]
        title = (
            chance.choice(earlier[-5:]) if earlier and chance.random() < 0.25 else headline(chance)
        )
        published = START_MS + (len(wire.articles) // 2 - late) * HOUR_MS
        wire.add(title, source=chance.choice("ABC"), published_ms=published, language="en")
        return
    key = chance.choice(sorted(state.articles))
    undoable = [command for command in wire.history() if not command.obstacle]
    if undoable and chance.random() < 0.25:
        assert wire.undo(chance.choice(undoable)).rejection == ""
    elif chance.random() < 0.6:
        edit(wire, chance, state)
    else:
        chance.choice(
            [
                lambda: wire.revise(chance.choice(sorted(wire.articles)), title=headline(chance)),
                lambda: wire.revise(key, title=headline(chance)),
                lambda: wire.kill(key),
                lambda: wire.kill(key, STATUS_WITHHELD),
                lambda: wire.command(kill={"key": key}),
            ]
        )()


def edit(wire, chance, state):
    """Any that can be undone."""
    key = chance.choice(sorted(state.articles))
    one, other = chance.choices(sorted(state.threads), k=2)
    members = [key for key, article in state.articles.items() if article.thread == one]
    actions = [
        {"merge": {"absorbed": one, "survivor": other}},
        {"split": {"thread": one, "keys": chance.choice([members[::2], members[-1:]])}},
        {"move": {"key": key, "to_thread": one}},
        {"rename": {"thread": one, "title": chance.choice(["", "Named", f"Named {other}"])}},
        {"mute": {"thread": one, "muted": chance.random() < 0.7}},
    ]
    return wire.command(**chance.choices(actions, [3, 2, 3, 2, 1])[0])


class Follower:
    """Takes a snapshot, then small pages at its own pace."""

    def __init__(self, wire, **selection):
        self.publisher, self.selection, self.after = wire.publisher, selection, wire.sequence
        self.mirror = self.fresh()

    def fresh(self):
        if "q" in self.selection:
            request = api.SearchRequest(limit=200, per_thread=200, **self.selection)
            groups = self.publisher.search(request).groups
            return Mirror(articles={a.key: a for group in groups for a in group.articles})
        if "thread" in self.selection:
            page = self.publisher.list_updates(api.ListUpdatesRequest(**self.selection))
            return snapshot(self.publisher, page.following)
        return snapshot(self.publisher)

    def read(self, limit):
        request = api.ListUpdatesRequest(after=self.after, limit=limit, **self.selection)
        page = self.publisher.list_updates(request)
        for update in page.updates:
            assert self.after < update.sequence <= page.sequence
            assert self.selection or update.sequence == self.after + 1
            self.after = update.sequence
            self.mirror.apply(update)
        self.after = page.sequence
        return page.more

    def check(self):
        while self.read(7):
            pass
        fresh = self.fresh()
        assert self.mirror.articles == fresh.articles, self.selection
        assert "q" in self.selection or self.mirror.threads == fresh.threads, self.selection


def history(folder, seed, retention_days=0, watch=lambda wire, chance: None):
    name, window = PROFILES[seed % len(PROFILES)]
    wire = Wire(folder, Profile.named(name, window=window), retention_days=retention_days)
    chance = random.Random(seed)
    for _ in range(140 if retention_days else 80):
        happen(wire, chance)
        watch(wire, chance)
    return wire


def check_structure(state):
    for article in state.articles.values():
        for parent in article.parents:
            assert state.articles[parent.key].thread == article.thread
            assert state.articles[parent.key].published_ms <= article.published_ms
        if article.copy_of:
            assert state.articles[article.copy_of].thread == article.thread
    homes = {(article.event, article.thread) for article in state.articles.values()}
    assert len(homes) == len(dict(homes))
    for thread in state.threads.values():
        members = [article for article in state.articles.values() if article.thread == thread.id]
        assert thread.title
        assert thread.articles == len(members) == sum(thread.sparkline)
        assert thread.reports == sum(not article.copy_of for article in members)


@pytest.mark.parametrize("seed", range(8))
def test_a_snapshot_plus_updates_equals_a_fresh_snapshot(tmp_path, seed):
    followers = []

    def watch(wire, chance):
        if chance.random() < 0.12:
            threads = sorted(snapshot(wire.publisher).threads)
            followers.append(Follower(wire, thread=chance.choice(threads)))
            followers.append(Follower(wire, **chance.choice([{}, {"q": "ferry"}, {"q": "lava"}])))
        for follower in followers:
            if chance.random() < 0.15:
                follower.read(chance.choice([1, 3]))
            if chance.random() < 0.02:
                follower.check()

    wire = history(tmp_path, seed, watch=watch)
    assert followers
    assert any(entry.update.threads_merged or entry.update.threads_split for entry in wire.log)
    for follower in followers:
        follower.check()
    check_structure(snapshot(wire.publisher))
    wire.archive.close()


@pytest.mark.parametrize(("seed", "days"), [(8, 0), (9, 0), (10, 0), (11, 0), (12, 0.2), (14, 0.2)])
def test_any_replay_gives_the_archive_that_followed_live(tmp_path, seed, days):
    wire, chance = history(tmp_path, seed, days), random.Random(seed)
    live, after = snapshot(wire.publisher), wire.archive.head("main").forgotten
    check_structure(live)
    (channel,) = wire.publisher.list_channels(api.ListChannelsRequest()).channels
    assert (channel.articles, channel.threads) == (len(live.articles), len(live.threads))
    cut = chance.randrange(len(wire.log))
    logs = {
        "compacted": compacted(wire.log),
        "half compacted": compacted(wire.log[:cut]) + wire.log[cut:],
        "repeated": wire.log[:cut] + wire.log + wire.log,
    }
    for name, log in logs.items():
        with closing(Archive(tmp_path / name, days)) as archive:
            size = chance.choice([1, 17, 1000])
            for start in range(0, len(log), size):
                archive.apply(log[start : start + size])
            assert snapshot(desk_of(archive)) == live, name
            assert replay(desk_of(archive), after) == replay(wire.publisher, after), name
            asked = api.ListCommandsRequest()
            assert desk_of(archive).list_commands(asked) == wire.publisher.list_commands(asked)
    merged = set()
    for entry in wire.log:
        merged -= set(entry.update.threads_revived)
        merged |= {merge.absorbed for merge in entry.update.threads_merged}
    for thread in merged:
        with suppress(NotFound):
            asked = api.GetThreadRequest(thread=thread)
            assert wire.publisher.get_thread(asked).thread.id != thread
    wire.archive.close()


@pytest.mark.parametrize(("seed", "days"), [(0, 0), (1, 0), (2, 0), (5, 0), (12, 0.2), (13, 0.2)])
def test_a_thread_mended_after_changes_equals_one_read_afresh(tmp_path, monkeypatch, seed, days):
    monkeypatch.setattr(
        fragment_cache, "MOST_UPDATED", 1_000
    )  # these threads are too small to be worth it

    def watch(wire, chance):
        if chance.random() < 0.5:
            return
        with wire.archive.read("main") as view:
            for (thread,) in list(view.run("SELECT id FROM threads")):
                asked = api.GetThreadRequest(thread=thread)
                afresh = get_thread(Snapshot(view.db, ThreadCache(), view.genus_limit), asked)
                assert get_thread(view, asked) == afresh
                plain = orjson.dumps(plain_thread(view, asked))
                assert orjson.loads(plain) == orjson.loads(as_json(afresh))
        published = {key: article.published_ms for key, article in wire.articles.items()}
        for arc in wire.log[-1].update.arcs_added:
            assert published[arc.parent] <= published[arc.child]

    history(tmp_path, seed, days, watch).archive.close()

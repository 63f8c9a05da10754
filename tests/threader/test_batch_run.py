"""A file's result is what the archive and the lattice's index hold after the same articles."""

import sqlite3
from contextlib import closing

import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.lattice.index.database import Index
from newsloom.threader.batch.run import thread_all
from newsloom.threader.profile import Profile
from tests.publisher.wire import Wire
from tests.threader.wires import (
    FERRY,
    INQUIRY,
    SEARCH,
    analyzer,
    article,
    biased_profile,
    noise,
    random_wire,
)


def from_file(articles, profile):
    """Each article's thread, event and original, and each arc's similarity."""
    batches = [analyzer().analyze(articles[n : n + 37]) for n in range(0, len(articles), 37)]
    result = thread_all(batches, profile)
    keys = [*(one.key for one in result.batch.articles), ""]
    places = zip(keys, result.thread, result.event, result.copy_of, strict=False)
    return (
        {key: (thread, event, keys[original]) for key, thread, event, original in places},
        {(keys[parent], keys[child]): strength for parent, child, strength in result.arcs.tolist()},
    )


def rows(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def from_archive(articles, profile, folder):
    """The same, having checked that the lattice's index agrees."""
    wire = Wire(folder, profile)
    with closing(wire.archive), closing(Index(folder / "index.sqlite")) as index:
        for start in range(0, len(articles), 50):
            wire.send(articles[start : start + 50])
        index.apply(wire.log)
    (path,) = (folder / "archive").glob("channel-*.sqlite")
    stored = rows(path, "SELECT key, thread, event, copy_of FROM articles")
    indexed = rows(folder / "index.sqlite", "SELECT key, thread, copy_of FROM articles")
    assert sorted(indexed) == sorted((key, thread, copy_of) for key, thread, _, copy_of in stored)
    arcs = rows(
        path,
        "SELECT p.key, c.key, similarity FROM arcs"
        " JOIN articles p ON p.id = parent JOIN articles c ON c.id = child",
    )
    return {row[0]: row[1:] for row in stored}, {row[:2]: row[2] for row in arcs}


def kill(key):
    return Article(key=key, revision=2, status=STATUS_CANCELED)


@pytest.mark.parametrize("window", [4, 8, 100])
def test_a_copy_succeeds_its_killed_original_whatever_the_window(window, tmp_path):
    articles = [article("a", *FERRY), article("b", *SEARCH, 60), article("copy", *SEARCH, 61)]
    articles += [article("later", *INQUIRY, 120), *noise(12, 130)]
    profile = Profile.named(window=window)
    _, before = from_file(articles, profile)
    assert {("a", "b"), ("b", "copy")} <= before.keys()
    places, arcs = from_file([*articles, kill("b")], profile)
    assert places["copy"][2] == ""
    renamed = {tuple("copy" if key == "b" else key for key in ends) for ends in before}
    assert arcs.keys() == renamed - {("copy", "copy")}
    assert from_archive([*articles, kill("b")], profile, tmp_path) == (places, arcs)


def test_copies_inside_and_outside_the_window_have_one_successor(tmp_path):
    articles = [article("a", *FERRY), article("b", *SEARCH, 1), article("old", *SEARCH, 2)]
    articles += [*noise(12, 10), article("new", *SEARCH, 30), kill("b")]
    profile = Profile.named(window=8)
    places, arcs = from_archive(articles, profile, tmp_path)
    assert (places["old"][2], places["new"][2]) == ("new", "")
    assert arcs.keys() == {("a", "old"), ("a", "new")}
    assert from_file(articles, profile) == (places, arcs)


@pytest.mark.parametrize(
    "profile",
    [
        *(Profile.named(window=size) for size in (8, 20, 45, 1000)),
        *(biased_profile(window=size) for size in (30, 900)),
        Profile.named("paper", 12),
    ],
    ids=lambda profile: f"{profile.name}-{profile.window}",
)
@pytest.mark.parametrize("seed", range(5))
def test_a_file_and_the_archive_agree_through_kills_copies_and_revisions(profile, seed, tmp_path):
    articles = random_wire(seed, 400, copies=0.35)
    places, arcs = from_file(articles, profile)
    assert len(arcs) > 30
    assert profile.paper or any(original for _, _, original in places.values())
    assert from_archive(articles, profile, tmp_path) == (places, arcs)

"""Revisions, kills and editors' commands."""

import pytest

from newsloom.contracts.articles_pb2 import (
    PRECISION_RECEIPT,
    STATUS_CANCELED,
    STATUS_WITHHELD,
    Article,
)
from newsloom.contracts.updates_pb2 import EditorCommand, ThreaderInput, ThreadUpdate
from newsloom.threader.channel import Channel
from newsloom.threader.inputs import check
from newsloom.threader.loaded_channels import ALWAYS_LOADED, LoadedChannels
from newsloom.threader.profile import Profile
from tests.threader.wires import (
    DAY,
    FERRY,
    INQUIRY,
    MINUTE,
    OTHERS,
    SEARCH,
    START,
    Harness,
    analyzer,
    article,
    inputs_of,
    noise,
    random_wire,
)


def story(profile=None):
    harness = Harness(profile)
    harness.add(article("ferry", *FERRY), article("search", *SEARCH, 600))
    harness.add(article("inquiry", *INQUIRY, 3000), article("strike", *OTHERS[0], 3001))
    return harness


def kill(key, revision=2, status=STATUS_CANCELED):
    return Article(key=key, revision=revision, status=status)


def edit(harness, name="edit", **action):
    return harness.send([ThreaderInput(command=EditorCommand(id=name, **action))])


def test_a_revision_keeps_its_place_and_an_older_version_is_dropped():
    harness = story()
    before, arcs = dict(harness.places), dict(harness.arcs)
    (update,) = harness.add(
        article("ferry", FERRY[0], "Salvors came.", 9000, revision=3, replaces=True)
    )
    assert update.kind == ThreadUpdate.KIND_ARTICLE_REVISED
    assert (harness.places, harness.arcs) == (before, arcs)
    assert harness.records["ferry"].article.published_ms == before["ferry"]["published"]
    assert harness.add(article("ferry", *FERRY, revision=2, replaces=True)) == []


def test_a_kill_leaves_no_term_title_or_arc_and_the_thread_holds_together():
    harness = story()
    thread = harness.thread_of("ferry")
    (update,) = harness.add(kill("ferry"))
    assert harness.log[-2].deleted_key == "ferry"
    assert update.threads[0].title_key in ("search", "inquiry")
    assert (update.threads[0].id, update.threads[0].reports) == (thread, 2)
    assert set(harness.arcs) == {("search", "inquiry")}
    (davits,) = analyzer().analyze([Article(title="davits")]).terms["id"].tolist()
    assert b"%x" % davits in story().tables["differentia"]
    assert b"%x" % davits not in harness.tables["differentia"]


def test_a_killed_original_gives_way_to_its_first_copy():
    harness = Harness()
    harness.add(*(article(key, *FERRY, n) for n, key in enumerate("abc")), kill("a"))
    harness.add(article("search", *SEARCH, 600))
    assert [harness.places[key]["copy_of"] for key in "bc"] == ["", "b"]
    assert ("b", "search") in harness.arcs


def test_a_kill_that_comes_first_holds_but_withholding_can_be_undone():
    harness = Harness()
    harness.add(kill("a", 1), kill("b", 1, STATUS_WITHHELD))
    harness.restart()
    harness.add(article("a", *FERRY, revision=2), article("b", *OTHERS[0], revision=2))
    assert list(harness.places) == ["b"]


def test_a_kill_reaches_an_article_that_has_left_the_window():
    harness = story(Profile.named(window=5))
    harness.add(*noise(20, 3100))
    (update,) = harness.add(kill("strike"))
    assert (update.kind, update.key) == (ThreadUpdate.KIND_ARTICLE_WITHDRAWN, "strike")


def test_a_split_is_never_undone_and_a_repeated_command_does_nothing():
    harness = story()
    action = {"split": {"thread": harness.thread_of("ferry"), "keys": ["search"]}}
    (update,) = edit(harness, **action)
    assert edit(harness, **action) == []
    assert harness.thread_of("search") == update.sequence == update.threads_split[0].started
    assert set(harness.arcs) == {("ferry", "inquiry")}
    for n in range(5):
        harness.add(article(f"both{n}", FERRY[0], f"{FERRY[1]} {SEARCH[1]} {n} tugs", 3100 + n))
    assert harness.thread_of("search") != harness.thread_of("ferry")


def test_a_command_on_a_merged_thread_reaches_the_survivor_unless_it_names_or_mutes():
    harness = story()
    strike, ferry = harness.thread_of("strike"), harness.thread_of("ferry")
    edit(harness, "merge", merge={"absorbed": strike, "survivor": ferry})
    for name, action in {"mute": {"muted": True}, "rename": {"title": "Strike"}}.items():
        (update,) = edit(harness, name, **{name: action | {"thread": strike}})
        assert update.rejection == "the thread has been merged into another"
    (update,) = edit(harness, "split", split={"thread": strike, "keys": ["search"]})
    assert [(t.id, t.reports) for t in update.threads] == [(ferry, 3), (update.sequence, 1)]


def test_an_article_no_longer_held_moves_on_the_archives_word():
    harness = story(Profile.named(window=5))
    old = harness.thread_of("strike")
    place = next(e.update.placed[0] for e in harness.log if e.update.key == "strike")
    harness.add(*noise(20, 3100))
    move = {"key": "strike", "to_thread": harness.thread_of("n19")}
    assert edit(harness, "blind", move=move)[0].rejection == "there is no such article"
    edit(harness, move=move, known_articles=[place], known_threads=[harness.threads[old]])
    assert harness.thread_of("strike") == harness.thread_of("n19")


@pytest.mark.parametrize(
    ("action", "why"),
    [
        ({}, "the command has no action"),
        ({"merge": {"absorbed": 1, "survivor": 1}}, "they are already one thread"),
        ({"rename": {"thread": 77, "title": "x"}}, "there is no such thread"),
        ({"split": {"thread": 1, "keys": ["strike"]}}, "the articles are not all in that thread"),
        ({"split": {"thread": 4, "keys": ["strike"]}}, "a split must leave something behind"),
    ],
)
def test_a_command_that_cannot_be_obeyed_changes_nothing(action, why):
    (update,) = edit(story(), **action)
    assert (update.kind, update.rejection) == (ThreadUpdate.KIND_COMMAND_REJECTED, why)
    assert not update.placed
    assert not update.threads


def test_a_malformed_input_is_named():
    (message,) = inputs_of([article("a", *FERRY)])
    check(message)
    message.analyzed.analysis.traits = b"short"
    with pytest.raises(ValueError, match="malformed"):
        check(message)
    with pytest.raises(ValueError, match="no key"):
        check(ThreaderInput())


def received(*articles):
    for each in articles:
        each.received_ms = each.published_ms + MINUTE
    return articles


@pytest.mark.parametrize("batched", [True, False])
def test_the_clock_comes_back_after_an_article_that_a_fast_machine_let_in(batched):
    year = 365 * DAY // MINUTE
    wire = received(
        article("ferry", *FERRY, 10),
        article("strike", *OTHERS[0], year),
        article("search", *SEARCH, 5),
        article("inquiry", *INQUIRY, 20),
    )
    harness = Harness()
    for batch in [wire] if batched else [[each] for each in wire]:
        harness.add(*batch)
        harness.restart()
    clocks = [entry.update.clock_ms for entry in harness.log if entry.HasField("update")]
    assert [(clock - START) // MINUTE for clock in clocks] == [10, year, 5, 20]


def test_an_article_that_a_slow_machine_took_as_undated_leaves_the_clock_alone():
    harness = Harness()
    early = article("search", *SEARCH, -365 * DAY // MINUTE, precision=PRECISION_RECEIPT)
    updates = harness.add(*received(article("ferry", *FERRY), early))
    assert [update.clock_ms for update in updates] == [START, START]


def test_unloading_an_idle_channel_changes_nothing():
    profile = Profile.named(window=20)
    steady, idle, loaded = Harness(profile), Harness(profile), LoadedChannels()
    others = [Channel(f"other-{n}", profile, {}) for n in range(ALWAYS_LOADED)]
    for each in inputs_of(random_wire(3, size=60)):
        loaded.use(idle.channel)
        assert idle.send([each]) == steady.send([each])
        for other in others:
            loaded.use(other)
        assert idle.channel._loaded is None
        assert idle.channel.window_size == steady.channel.window_size

import random
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import STATUS_WITHHELD, Article
from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Archive
from newsloom.publisher.archive.folder import MOST_OPEN
from newsloom.runtime.errors import NotFound
from newsloom.runtime.scrubbing.job import PacedJob
from tests.publisher.wire import (
    DAY_MS,
    FERRY,
    START_MS,
    Wire,
    analyzer,
    bytes_in,
    desk_of,
    replay,
    snapshot,
)
from tests.support import wait_until

ADDED, WITHDRAWN = ThreadUpdate.KIND_ARTICLE_ADDED, ThreadUpdate.KIND_ARTICLE_WITHDRAWN


class Script:
    """Updates as a threader gives them for articles that it no longer holds."""

    def __init__(self, archive):
        self.archive, self.publisher = archive, desk_of(archive)

    def add(self, key, parents=(), copy_of="", thread=1):
        (one,) = analyzer().analyze([Article(key=key, title=f"Report {key}")]).messages()
        sequence = self.archive.head("main").sequence + 1
        place = {"key": key, "thread": thread, "event": thread, "published_ms": sequence}
        arcs = [{"parent": parent, "child": key, "similarity": 0.5} for parent in parents]
        record = ArticleRecord(article=one.article, analysis=one.analysis)
        self.archive.apply([LogEntry(channel="main", article=record)])
        self.update(kind=ADDED, key=key, placed=[place | {"copy_of": copy_of}], arcs_added=arcs)

    def update(self, **fields):
        update = ThreadUpdate(sequence=self.archive.head("main").sequence + 1, **fields)
        self.archive.apply([LogEntry(channel="main", update=update)])

    def parents(self):
        articles = snapshot(self.publisher).articles
        return {key: "".join(p.key for p in article.parents) for key, article in articles.items()}


@pytest.fixture
def script(wire):
    return Script(wire.archive)


@pytest.mark.parametrize(
    ("killed", "parents"),
    [("b", {"a": "", "c": "a", "d": "a"}), ("a", {"b": "", "c": "b", "d": "b"})],
)
def test_arcs_are_repaired_around_an_old_article_that_is_killed(script, killed, parents):
    for key, parent in (("a", ""), ("b", "a"), ("c", "b"), ("d", "b")):
        script.add(key, parent)
    script.update(kind=WITHDRAWN, key=killed, final=True)
    assert script.parents() == parents


def test_the_first_copy_takes_a_killed_originals_place(script):
    script.add("a")
    script.add("b", "a")
    script.add("c", "b", copy_of="b")
    script.add("d", "b", copy_of="b")
    script.add("e", "b")
    script.update(kind=WITHDRAWN, key="b", final=True)
    state = snapshot(script.publisher)
    assert script.parents() == {"a": "", "c": "a", "d": "c", "e": "c"}
    assert [state.articles[key].copy_of for key in "cd"] == ["", "c"]
    assert state.threads[1].reports == 3


def test_a_final_kill_is_never_undone_even_if_it_came_first(script):
    script.update(kind=WITHDRAWN, key="a", final=True)
    script.add("a", thread=2)
    script.add("b", "a", copy_of="a", thread=2)
    assert script.parents() == {"b": ""}
    assert snapshot(script.publisher).articles["b"].copy_of == ""


def test_a_withheld_article_can_return(news):
    news.kill("k2", STATUS_WITHHELD)
    assert news.found("rescued") == []
    news.revise("k2", title=FERRY[1])
    assert news.found("rescued") == ["k2"]


def test_a_revision_replaces_the_text_in_place_and_in_replays(news):
    before = news.article("k2")
    news.revise("k2", title="Ferry Marigold crew saved near Port Selby")
    assert (news.found("rescued"), news.found("saved")) == ([], ["k2"])
    assert (news.article("k2").thread, news.article("k2").revision) == (before.thread, 2)
    updates = replay(news.publisher)
    assert [update.sequence for update in updates] == [1, 2, 3, 4, 5, 6]
    assert "rescued" not in str(updates)


def test_a_kill_leaves_titles_names_genus_and_replays(wire):
    first = wire.add("Zorblax Quintrell ferry Marigold runs aground", language="en")
    wire.add("Ferry Marigold aground as storm nears", language="en")
    wire.add("Storm delays ferry Marigold salvage", language="en")
    assert "Zorblax" in str(snapshot(wire.publisher))
    wire.kill(first)
    assert "zorblax" not in f"{snapshot(wire.publisher)}{replay(wire.publisher)}".lower()
    assert wire.found("zorblax") == []
    assert b"zorblax" not in bytes_in(wire.folder)


def test_an_earlier_figure_follows_the_article_that_gave_it(wire):
    title = "Ferry Marigold sinks off Port Averil, {} killed".format
    first = wire.add(title(149), language="en")
    draft = api.MatchDraftRequest(title=title(154), language="en")
    assert wire.publisher.match_draft(draft).differentia == ["154 killed (was 149)"]
    second = wire.add(title(154), language="en")
    assert wire.article(second).differentia == ["154 killed (was 149)"]
    wire.revise(first, title=title(147))
    assert wire.article(second).differentia == ["154 killed (was 147)"]
    wire.kill(first)
    assert wire.article(second).differentia == ["154 killed"]
    assert "was 14" not in f"{snapshot(wire.publisher)}{replay(wire.publisher)}"
    assert b"was 14" not in bytes_in(wire.folder)


def test_a_repeated_delivery_does_not_bring_killed_text_back(news):
    news.kill("k2")
    news.archive.apply(news.log[:4])
    news.add("Harvest festival begins")
    assert news.found("rescued") == []
    assert b"rescued" not in bytes_in(news.folder)


def test_a_slow_reader_only_delays_the_scrubbing(news):
    with news.archive.read("main") as before:
        news.kill("k2")
        assert len(before.articles_where("thread = 1")) == 3
    assert b"rescued" not in bytes_in(news.folder)


def test_no_version_of_any_killed_article_is_left_on_disk(wire):
    chance = random.Random(1)

    def marker():
        return "".join(chance.choices("bcdfghjklmnpqrtvwxz", k=14))

    markers = {}
    for _ in range(20):
        batch = []
        for _ in range(20):
            key, word = f"k{len(wire.articles)}", marker()
            body = f"{word} " + "Some filler words. " * chance.choice([0, 5, 40, 400]) + word
            markers[key] = [word]
            wire.articles[key] = Article(key=key, title=word, body=body, revision=1, language="en")
            batch.append(wire.articles[key])
        wire.send(batch)
    doomed = chance.sample(sorted(markers), 150)
    for key in doomed[::2]:
        markers[key].append(marker())
        wire.revise(key, title=markers[key][-1], body="Longer filler. " * chance.choice([1, 90]))
    for key in doomed:
        wire.kill(key)
    disk = bytes_in(wire.folder)
    # The index drops the letters that a word shares with the one before it.
    assert [word for key in doomed for word in markers[key] if word[4:].encode() in disk] == []
    assert all(words[0].encode() in disk for key, words in markers.items() if key not in doomed)


def test_it_resumes_where_it_stopped(news):
    before = snapshot(news.publisher)
    news.archive.close()
    with closing(Archive(news.folder / "archive")) as archive:
        assert archive.sequences() == {"main": 5}
        assert snapshot(desk_of(archive)) == before


def test_a_gap_is_refused_and_nothing_of_its_batch_is_kept(news, tmp_path):
    with closing(Archive(tmp_path / "other")) as archive:
        with pytest.raises(UserError, match="skips from update 1 to 3"):
            archive.apply(news.log[:2] + news.log[4:])
        assert archive.sequences() == {}
        archive.apply(news.log)
        assert snapshot(desk_of(archive)) == snapshot(news.publisher)


def test_a_newer_format_is_refused(news):
    news.archive.close()
    (path,) = (news.folder / "archive").glob("*.sqlite")
    with closing(apsw.Connection(str(path))) as db:
        db.pragma("user_version", 3)
    with pytest.raises(UserError, match="has format 3"):
        Archive(path.parent)


def test_channels_are_kept_apart_whatever_their_names(news):
    for name in ("Main", "../ü"):
        news.archive.apply([LogEntry(channel=name, update=ThreadUpdate(sequence=1))])
    assert news.archive.sequences() == {"../ü": 1, "Main": 1, "main": 5}
    assert len(list((news.folder / "archive").glob("*.sqlite"))) == 3


def test_retention_drops_whole_silent_threads_and_old_cursors(tmp_path):
    wire = Wire(tmp_path, retention_days=2)
    wire.add(*FERRY[:2])
    wire.add("Volcano Teska erupts over Almar valley")
    wire.add("Volcano Teska ash covers Almar valley", published_ms=START_MS + 9 * DAY_MS)
    follower = snapshot(wire.publisher)
    wire.add(*["Harvest festival begins"] * 60, published_ms=START_MS + 10 * DAY_MS)
    assert (wire.found("ferry"), wire.found("teska")) == ([], ["k3", "k4"])
    with pytest.raises(NotFound):
        wire.article("k1")
    assert wire.publisher.list_updates(api.ListUpdatesRequest(after=2)).reset
    for update in replay(wire.publisher, after=4):
        follower.apply(update)
    assert follower == snapshot(wire.publisher)
    wire.archive.close()


def expire_the_first(wire):
    with pytest.MonkeyPatch.context() as patch:  # so that no purge is under way
        patch.setattr(PacedJob, "request", lambda _: None)
        for _ in range(2):
            wire.add(*["Harvest festival begins"] * 32, published_ms=START_MS + 10 * DAY_MS)
    assert b"yxqwv" in bytes_in(wire.folder) and not wire.found("zyxqwv")


def test_expired_words_leave_the_disk_within_a_tenth_of_the_retention_period(tmp_path):
    wire = Wire(tmp_path, retention_days=2)
    wire.add("Zyxqwv ferry runs aground")
    expire_the_first(wire)
    wire.add("Xwvqzy volcano erupts", published_ms=START_MS + 10 * DAY_MS + DAY_MS // 5)
    assert (wire.found("zyxqwv"), wire.found("xwvqzy")) == ([], ["k66"])
    wait_until(lambda: b"yxqwv" not in bytes_in(tmp_path))
    wire.archive.close()


def test_a_kill_clears_the_words_of_an_article_that_has_expired(tmp_path):
    wire = Wire(tmp_path, retention_days=2)
    wire.add("Zyxqwv ferry runs aground", published_ms=START_MS)
    expire_the_first(wire)
    wire.kill("k1")
    wait_until(lambda: b"yxqwv" not in bytes_in(tmp_path))
    wire.archive.close()


def test_one_article_from_the_future_expires_nothing(tmp_path):
    wire = Wire(tmp_path, retention_days=30)
    wire.add(*FERRY * 20)
    wire.add("Volcano Teska erupts", published_ms=START_MS + 365 * DAY_MS)
    wire.add(*FERRY * 2)  # past a round of expiry
    assert wire.archive.head("main").articles == 67
    wire.archive.close()


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="it counts descriptors in /proc")
def test_idle_channels_hold_no_descriptors(tmp_path):
    def open_files():
        links = [each.resolve() for each in Path("/proc/self/fd").iterdir()]
        return {each for each in links if each.parent == tmp_path and each.suffix == ".sqlite"}

    names = [f"desk-{n}" for n in range(MOST_OPEN + 8)]
    for sequence in (1, 2):  # the second time, from a start
        with closing(Archive(tmp_path)) as archive, archive.read("main") as held:
            assert len(open_files()) <= MOST_OPEN
            for name in names:
                archive.apply([LogEntry(channel=name, update=ThreadUpdate(sequence=sequence))])
            for name in names:
                with archive.read(name) as each:
                    assert each.head.sequence == sequence
            assert len(open_files()) == MOST_OPEN + 1
            assert held.articles([1]) == []
            assert archive.sequences() == dict.fromkeys(names, sequence)
    assert not open_files()

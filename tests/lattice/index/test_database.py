import random
import re
from collections import Counter
from contextlib import closing

import apsw
import pytest

from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.updates_pb2 import Merge, Placement, ThreadUpdate
from newsloom.domain.errors import UserError
from newsloom.lattice.index import postings as blocks
from newsloom.lattice.index.database import Index
from newsloom.lattice.queries import Queries
from newsloom.runtime.errors import NotFound
from tests.lattice.wire import NEVER, Wire, analyzer

WORDS = ["coffee", "ferry", "tariff", "harbour", "senate", "copper", "drought", "merger"]


def postings(index, **scope):
    request = pb.ListTermsRequest(scope=pb.Scope(**scope), postings=1000)
    listing = Queries(index, analyzer().analyze).list_terms(request, NEVER)
    return {t.word.lower(): {p.key: p.count for p in t.postings} for t in listing.terms}


def browsed(wire):
    return {h.key: h.thread for h in wire.queries.browse(pb.BrowseRequest(), NEVER).articles}


def churn(wire, seed):
    """Random arrivals, revisions and kills; returns the postings that should be left."""
    chance, alive = random.Random(seed), {}
    for step in range(120):
        words, roll = chance.choices(WORDS, k=4), chance.random()
        if roll < 0.6 or not alive:
            wire.add(key := f"a{step}", " ".join(words), day=step)
            alive[key] = Counter(words)
        elif roll < 0.8:
            wire.revise(key := chance.choice(sorted(alive)), " ".join(words))
            alive[key] = Counter(words)
        else:
            wire.kill(key := chance.choice(sorted(alive)))
            del alive[key]
    return {word: {key: held[word] for key, held in alive.items() if held[word]} for word in WORDS}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SHIFT", 2)


@pytest.mark.parametrize("seed", range(3))
def test_postings_follow_revisions_and_kills_however_the_log_is_cut_or_repeated(
    wire, tmp_path, small_blocks, seed
):
    expected = churn(wire, seed)
    assert postings(wire.index) == expected
    with closing(apsw.Connection(str(tmp_path / "index"))) as db:
        assert db.execute("SELECT count(*) FROM blocks").fetchone()[0] > 5
    chance, done = random.Random(seed), 0
    with closing(Index(tmp_path / "replica")) as replica:
        while done < len(wire.log):
            size = chance.randint(1, 30)
            replica.apply(wire.log[done : done + size])
            done += size
        replica.apply(wire.log[:60])
    with closing(Index(tmp_path / "replica")) as replica:
        assert postings(replica) == expected
        assert replica.sequences() == {"main": 120}
        with replica.reading("main") as reader:
            assert reader.size() == len(set().union(*expected.values()))


def test_a_compacted_log_gives_the_same_index(wire, tmp_path, small_blocks):
    expected = churn(wire, 7)
    keys = [entry.deleted_key or entry.article.article.key for entry in wire.log]
    latest = {key: number for number, key in enumerate(keys)}
    kept = [
        entry
        for number, entry in enumerate(wire.log)
        if entry.HasField("update")
        or (entry.HasField("article") and latest[keys[number]] == number)
    ]
    with closing(Index(tmp_path / "replica")) as replica:
        replica.apply(kept)
        assert postings(replica) == expected


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir()).lower()


def test_a_killed_articles_words_leave_the_disk_at_once(wire, tmp_path, small_blocks):
    wire.add("secret", "Zanzibarite named", body="quixotically " * 900)
    term = analyzer().analyze([wire.log[0].article.article]).terms["id"][0].tobytes()
    for number in range(9):
        wire.add(f"a{number}", "Coffee talks")
    assert b"zanzibarite" in on_disk(tmp_path)
    wire.kill("secret")
    assert not any(word in on_disk(tmp_path) for word in (b"zanzibar", b"quixot", term.lower()))


def test_a_reader_holds_up_no_update_and_its_leaving_ends_the_scrub(wire, tmp_path):
    wire.add("secret", "Zanzibarite named")
    with wire.index.reading("main") as reader:
        wire.kill("secret")
        wire.add("later", "Coffee talks")
        assert (reader.sequence, wire.index.sequences()) == (1, {"main": 3})
    assert b"zanzibarite" not in on_disk(tmp_path)


def test_only_a_withheld_article_comes_back(wire):
    for key, final in (("killed", True), ("withheld", False)):
        wire.add(key, "Coffee")
        wire.kill(key, final)
        wire.revise(key, "Coffee")
        assert key not in browsed(wire)
        wire.add(key, "Coffee")
    assert postings(wire.index) == {"coffee": {"withheld": 1}}


def test_copies_and_routine_items_are_left_out_until_a_copy_takes_its_originals_place(wire):
    wire.add("first", "Ferry sinks", thread=1)
    wire.add("second", "Ferry sinks", day=1, thread=1, copy_of="first")
    wire.add("third", "Ferry sinks", day=2, thread=1, copy_of="first")
    wire.add("table", "Ferry timetable", routine=True)
    assert browsed(wire) == {"first": 1}
    wire.kill("first")
    assert browsed(wire) == {"second": 1}
    wire.kill("second")
    assert browsed(wire) == {"third": 1}


def test_merges_and_moves_change_the_thread(wire):
    for key in "abc":
        wire.add(key, "Ferry sinks")
    wire.update(
        kind=ThreadUpdate.KIND_COMMAND_APPLIED,
        threads_merged=[Merge(absorbed=2, survivor=1)],
        placed=[Placement(key="c", thread=9)],
    )
    assert browsed(wire) == {"a": 1, "b": 1, "c": 9}


def test_retention_runs_on_the_streams_clock(tmp_path, small_blocks):
    wire = Wire(tmp_path / "index", retention_days=3)
    for day in range(12):
        wire.add(f"d{day}", "Coffee", day=day)
    assert postings(wire.index) == {"coffee": {"d8": 1, "d9": 1, "d10": 1, "d11": 1}}


def test_channels_and_categories_are_kept_apart(wire, tmp_path):
    wire.add("a", "Coffee", categories=["World  News"])
    wire.add("b", "Ferry", categories=["world", "ships"])
    wire.channel, wire.sequence = "sport", 0
    wire.add("a", "Cricket")
    assert postings(wire.index, channel="sport") == {"cricket": {"a": 1}}
    assert postings(wire.index, categories=["WORLD"]) == {"ferry": {"b": 1}}
    assert set(postings(wire.index, categories=["world news", "ships"])) == {"coffee", "ferry"}
    with pytest.raises(NotFound, match="weather"):
        postings(wire.index, channel="weather")


@pytest.mark.parametrize(("version", "cause"), [(3, "format 3"), (0, "not a lattice index")])
def test_a_newer_or_foreign_file_is_refused(tmp_path, version, cause):
    with closing(apsw.Connection(str(tmp_path / "other"))) as db:
        db.execute(f"CREATE TABLE other (a); PRAGMA user_version = {version}")
    with pytest.raises(UserError, match=cause):
        Index(tmp_path / "other", read_only=True)


@pytest.mark.parametrize("retention_days", [0, 8])
def test_no_stale_copy_survives_when_pages_are_rebalanced(tmp_path, retention_days):
    wire, chance = Wire(tmp_path / "index", retention_days=retention_days), random.Random(1)
    apply, wire.index.apply, killed = wire.index.apply, lambda _: None, set()
    for n in range(1500):
        wire.add(f"a{n}", f"Secret{n}x", day=n / 100, body="ferry")
        other = chance.randrange(max(0, n - 60), n + 1)
        wire.revise(f"a{other}", f"Secret{other}x " * chance.randrange(1, 40))
        if chance.random() < 0.4:
            killed.add(victim := chance.randrange(max(0, n - 60), n + 1))
            wire.kill(f"a{victim}")
    for start in range(0, len(wire.log), 200):
        apply(wire.log[start : start + 200])
    wire.index.close()
    left = set(map(int, re.findall(rb"secret(\d+)x", on_disk(tmp_path))))
    assert left == set(range(696 if retention_days else 0, 1500)) - killed
    with closing(apsw.Connection(str(tmp_path / "index"))) as db:
        (rows,) = db.execute("SELECT count(*) FROM wordings").fetchone()
    assert (rows < 2000) == bool(retention_days)


def test_one_article_from_the_future_expires_nothing(tmp_path):
    wire = Wire(tmp_path / "index", retention_days=30)
    for day in (*range(5), 365):
        wire.add(f"d{day}", "Coffee", day=day)
    assert len(postings(wire.index)["coffee"]) == 6

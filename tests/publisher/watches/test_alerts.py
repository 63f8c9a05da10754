"""Which alerts a watch raises, and what they say."""

import random
import threading
from contextlib import closing

import pytest

from newsloom.contracts import watches_pb2 as api
from newsloom.contracts.articles_pb2 import PRECISION_DAY, STATUS_WITHHELD
from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive import Archive
from newsloom.publisher.watches import alerter
from newsloom.publisher.watches.alerter import Alerter
from newsloom.publisher.watches.alerts import page_of_alerts
from newsloom.publisher.watches.definition import completed
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.watches.store import Saved, WatchStore
from newsloom.threader.profile import Profile
from tests.publisher.wire import BANK, DAY_MS, FERRY, START_MS, Wire, bytes_in, serving

SIGNS = {api.Alert.KIND_MATCH: "", api.Alert.KIND_CORRECTION: "~", api.Alert.KIND_WITHDRAWAL: "-"}


def told(client, watch):
    alerts = client.alerts(watch, after=0).alerts
    return " ".join(SIGNS[alert.kind] + alert.key for alert in alerts)


@pytest.fixture
def client(wire):
    with serving(wire) as served:
        yield served.client


def test_the_three_modes_and_what_raises_nothing(tmp_path):
    wire = Wire(tmp_path, Profile.named("default", window=50))
    body = "The ferry Marigold ran aground near Port Selby on Monday, the coastguard said."
    more = f"{body} Lifeboats from Garrow rescued 212 passengers."
    with closing(wire.archive), serving(wire) as served:
        for notify in ("new_thread", "development", "article"):
            served.client.watch(notify, "ferry", notify)
        wire.add(FERRY[0], body=body)
        wire.add(FERRY[1], body=more)
        copy = wire.add(FERRY[1], body=more, source="Capital Wire")
        repeat = wire.add("Near Port Selby, ferry Marigold aground")
        routine = wire.add("BRIEF-Selby Ferry Corp files for mixed shelf - SEC filing")
        wire.add("Ferry timetable torn up by storm", published_ms=START_MS - DAY_MS)
        yesterday = (START_MS // DAY_MS - 1) * DAY_MS
        chess = "Soprano wins chess prize at Wexmoor opera festival"
        prize = "The singer beat nine grandmasters at the tournament, and went home by ferry."
        wire.add(chess, body=prize, published_ms=yesterday, precision=PRECISION_DAY)
        wire.add(BANK[0])
        detail = wire.add(FERRY[1] + " on Monday", body=f"{more} They were given tea and blankets.")
        assert wire.article(detail).differentia
        assert not wire.article(detail).copy_of
        assert wire.article(copy).copy_of
        assert wire.article(routine).routine
        assert (wire.article(repeat).copy_of, wire.article(repeat).thread) == ("", 1)
        assert told(served.client, "new_thread") == "k1 k7"
        assert told(served.client, "development") == "k1 k2 k7"
        assert told(served.client, "article") == "k1 k2 k4 k7 k9"
        alert = served.client.alerts("development").alerts[1]
    assert alert.news == "Lifeboats from Garrow rescued 212 passengers."
    assert alert.matched == ["Ferry"]
    assert alert.link == "http://127.0.0.1:0/#/main/thread/1?article=k2"
    assert (alert.article.title, alert.thread.id, alert.update) == (FERRY[1], 1, 2)


def test_only_an_alerted_article_is_followed_up(news, client):
    client.watch("ferry", "ferry", "article")
    key = news.add("Ferry fares go up by a zillion")
    bakery = news.add("Bakery opens in Garrow")
    assert told(client, "ferry") == key
    news.revise(bakery, title="Bakery closes in Garrow")
    news.revise("k1", title="Ferry Marigold sinks near Port Selby")  # it came before the watch
    news.kill("k2")
    news.revise(key, title="Bus fares go up by a zillion")
    assert told(client, "ferry") == "k6 ~k6"
    news.revise(bakery, title="Ferry hits bakery in Garrow")
    news.kill(key, STATUS_WITHHELD)
    assert told(client, "ferry") == "k6 ~k6 k7 -k6"
    news.revise(key, title="Tram fares go up by a zillion")
    assert told(client, "ferry") == "k6 ~k6 k7 -k6 ~k6"
    news.kill(key, STATUS_WITHHELD)
    news.kill(key)
    assert told(client, "ferry") == "k6 ~k6 k7 -k6 ~k6 -k6"
    assert "zillion" not in str(client.alerts(after=0))
    assert b"zillion" not in bytes_in(news.folder)


def test_a_correction_that_comes_as_a_new_article_follows_the_old(wire, client):
    client.watch("ferry", "ferry", "new_thread")
    wire.add(FERRY[0])
    wire.add(FERRY[1], prefix="CORRECTED")
    wire.restate(kind=ThreadUpdate.KIND_ARTICLE_REVISED, key="k2", superseded_key="k1")
    assert told(client, "ferry").endswith("~k2")


def test_a_followed_thread_is_followed_through_merges_splits_and_undo(news, client):
    earlier = news.command(split={"thread": 4, "keys": ["k5"]}).started
    client.watch("bank", thread=4, notify="article")
    client.watch("crew", "crew", thread=4, notify="article")
    news.add(f"{FERRY[0]} in fog")
    merge = news.command(merge={"absorbed": 4, "survivor": 1})
    joined = news.add(f"{FERRY[1]} by crew")
    assert told(client, "bank") == told(client, "crew") == joined
    news.command(undo={"command": merge.id})
    news.add(f"{FERRY[2]} today")
    assert news.article(news.add(f"{BANK[1]} again")).thread == earlier
    own = news.add(f"{BANK[0]} fears")
    started = news.command(split={"thread": 4, "keys": [own]}).started
    client.change_watch("bank", query="norland")
    later = news.add(f"{BANK[0]} fears mount")
    assert news.article(later).thread == started
    assert told(client, "bank") == f"{joined} {own} {later}"


def test_a_story_is_new_once_whatever_is_merged_into_it(news, client):
    client.watch("storm", "storm", "new_thread")
    first = news.add(f"{BANK[1]} in storm")
    news.command(merge={"absorbed": 4, "survivor": 1})
    news.add(*(f"{FERRY[1]} at {hour}" for hour in ("dawn", "noon", "dusk")))
    assert news.article(news.add(f"{FERRY[1]} in storm")).thread == 1
    assert told(client, "storm") == first


def test_a_change_acts_from_now_on_and_a_new_watch_has_no_old_alerts(wire, client):
    client.watch("desk", "ferry", "article")
    client.watch("sport", "ferry", "article", channels="sport")
    wire.add(FERRY[0], BANK[0])
    assert client.change_watch("desk", query="bank").notify == "article"
    wire.add(FERRY[1], BANK[1])
    wire.kill("k1")
    assert (told(client, "desk"), told(client, "sport")) == ("k1 k4 -k1", "")
    client.delete_watch("desk")
    client.watch("desk", "bank")
    assert told(client, "desk") == told(client, "") == ""


class SharedLog:
    """One of several publishers' views of a log."""

    def __init__(self, entries, path):
        self.store, self._entries, self.before_append = WatchStore(path), entries, lambda: None

    def sync(self):
        self.store.apply(self._entries[self.store.offset :], len(self._entries))

    def append(self, entry):
        self.before_append()
        self._entries.append(entry)
        self.sync()


def test_racing_and_lagging_publishers_raise_what_one_would(wire, tmp_path, monkeypatch):
    chance, going = random.Random(16), threading.Event()
    watches = [{"query": "ferry", "notify": "new_thread"}, {"query": "bank OR rescued"}]
    watches += [{"thread": 1, "notify": "article"}]
    entries = [
        api.WatchLogEntry(
            saved=Saved(id=number, watch=completed(api.Watch(name=f"w{number}", **each)))
        )
        for number, each in enumerate(watches, 1)
    ]
    for number in range(40):
        wire.add(f"{chance.choice(FERRY + BANK)} word{number}")
    with closing(LocalWatchLog(tmp_path / "alone")) as alone:
        alone.store.apply(entries)
        Alerter(wire.archive, alone).catch_up(going)
        expected = [row[1:] for row in alone.store.alerts(0, 0, 0, 999)[0]]
    assert len(expected) > 30

    monkeypatch.setattr(alerter, "CHANGES_AT_ONCE", 3)
    with closing(Archive(tmp_path / "lagging")) as lagging:
        logs = [SharedLog(entries, tmp_path / name) for name in "ab"]
        rival, log = Alerter(lagging, logs[0]), iter(wire.log)

        def race():
            lagging.apply(
                [entry for _, entry in zip(range(chance.randrange(9)), log, strict=False)]
            )
            rival.catch_up(going)

        logs[1].before_append = race
        Alerter(wire.archive, logs[1]).catch_up(going)
        logs[0].sync()
        first, second = (each.store.alerts(0, 0, 0, 999)[0] for each in logs)
        assert first == second
        assert [row[1:] for row in first] == expected
        batches = [entry.batch.after for entry in entries if entry.HasField("batch")]
        assert len(set(batches)) < len(batches), "there was no race"

        # A replica that is behind holds back what it cannot word yet.
        page = page_of_alerts(lagging, logs[0].store, "/", 0, 0, 999)
        assert 0 < len(page.alerts) < len(expected)
        lagging.apply(list(log))
        rest = page_of_alerts(lagging, logs[0].store, "/", 0, page.sequence, 999)
        assert [each.sequence for each in (*page.alerts, *rest.alerts)] == [row[0] for row in first]
        assert all(each.article.title for each in (*page.alerts, *rest.alerts))

import threading
from contextlib import ExitStack, closing, contextmanager

import apsw
import feedparser
import pytest
from cloudevents.core.bindings.http import HTTPMessage, from_http_event
from pydantic import ValidationError
from standardwebhooks import Webhook as Verifier

from newsloom.publisher.archive import Archive
from newsloom.publisher.settings import PublisherSettings, Webhook
from newsloom.publisher.watches.kafka_log import KafkaWatchLog
from newsloom.publisher.webhooks import sender
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.publisher.webhooks.progress import Progress
from newsloom.publisher.webhooks.redis_cursors import RedisCursors
from tests.publisher.receiver import SECRET
from tests.publisher.wire import BANK, DAY_MS, FERRY, START_MS, Wire, serving
from tests.support import wait_until


def hooked(receiver, path="", **options):
    url = f"http://127.0.0.1:{receiver.server_port}/{path}"
    return PublisherSettings(webhooks=[Webhook(name="desk", url=url, secret=SECRET, **options)])


def events(receiver, count):
    wait_until(lambda: len(receiver.taken) >= count)
    for headers, body in receiver.taken:
        Verifier(SECRET).verify(body, headers)
    return [from_http_event(HTTPMessage(headers, body)) for headers, body in receiver.taken]


def sequences(receiver, count):
    return [int(event.get_extension("sequence")) for event in events(receiver, count)]


def test_signed_cloud_events_come_in_order_from_now_on(news, receiver):
    with serving(news, hooked(receiver)):
        news.add("Harvest festival begins")
        events(receiver, 1)
        news.kill("k1")
        added, killed = events(receiver, 2)
    assert added.get_type() == "newsloom.article.added"
    assert added.get_extension("sequence") == "6".zfill(20)
    assert added.get_data()["articles"][0]["title"] == "Harvest festival begins"
    assert (killed.get_type(), killed.get_data()["key"]) == ("newsloom.article.withdrawn", "k1")


def test_pushed_cdf_with_a_filter(wire, receiver):
    with serving(wire, hooked(receiver, format="cdf", words="governor")):
        wire.add(*FERRY, *BANK)
        ((headers, body),) = wait_until(lambda: receiver.taken)
    Verifier(SECRET).verify(body, headers, json_parse=False)
    feed = feedparser.parse(body)
    assert (feed.bozo, feed.feed.nl_sequence, feed.entries[0].nl_thread) == (False, "5", "4")


def test_a_filter_passes_only_the_amendments_of_what_matched(news, receiver):
    """k1 matched before the webhook began, and k4 and k5 never did."""
    with serving(news, hooked(receiver, words="ferry")):
        news.revise("k4", title="Norland Bank lowers interest rates")
        news.kill("k5")
        key = news.add("Ferry fares go up")
        events(receiver, 1)
        news.revise(key, title="Bus fares go up")
        news.kill("k1")
        assert sequences(receiver, 3) == [8, 9, 10]


@pytest.mark.parametrize("status", [500, 302, 0])
def test_retries_outlast_a_restart_and_drop_killed_text(wire, receiver, status):
    receiver.status = status
    with serving(wire, hooked(receiver)):
        wire.add(*FERRY)
        wait_until(lambda: len(receiver.refused) > bool(status))
    wire.kill("k1")
    receiver.status = 200
    with serving(wire, hooked(receiver)):
        assert sequences(receiver, 4) == [1, 2, 3, 4]
    assert b"aground" in receiver.refused[0][1]
    assert not any(b"aground" in body for _, body in receiver.taken)
    tries = receiver.refused + receiver.taken[:1]
    assert len({headers["webhook-id"] for headers, _ in tries}) == 1


def test_gone_turns_it_off_until_its_url_changes(wire, receiver):
    receiver.status = 410
    with (
        serving(wire, hooked(receiver)),
        closing(apsw.Connection(str(wire.folder / "webhooks.sqlite"))) as db,
    ):
        wire.add(*FERRY)
        wait_until(lambda: '"gone":true' in str(db.execute("SELECT * FROM webhooks").fetchall()))
    receiver.status = 200
    with serving(wire, hooked(receiver)):
        pass
    assert (len(receiver.refused), receiver.taken) == (1, [])
    with serving(wire, hooked(receiver, "new")):
        assert sequences(receiver, 3) == [1, 2, 3]


def test_a_receiver_that_fell_behind_retention_is_told(tmp_path, receiver):
    wire = Wire(tmp_path, retention_days=1)
    with serving(wire, hooked(receiver)):
        pass
    wire.add(*FERRY)
    wire.add(*["Harvest festival begins"] * 61, published_ms=START_MS + 9 * DAY_MS)
    with closing(wire.archive), serving(wire, hooked(receiver)) as served:
        (event,) = events(receiver, 1)
        position = {"sequence": 64, "history": served.client.threads().history}
    assert (event.get_type(), event.get_data()) == ("newsloom.reset", position)


def test_a_number_that_is_used_again_has_another_id(tmp_path, receiver):
    for count, body in enumerate(["Two were hurt.", "Ten were hurt.", "Two were hurt."], 1):
        wire = Wire(tmp_path / str(count))
        wire.add(FERRY[0])
        with closing(wire.archive), serving(wire, hooked(receiver)):
            wire.revise("k1", body=body)
            assert sequences(receiver, count) == [2] * count
    lost, restored, same = (headers["webhook-id"] for headers, _ in receiver.taken)
    assert lost == same != restored


@pytest.mark.parametrize("titles", [BANK[:1], BANK, BANK + FERRY], ids=["fewer", "same", "more"])
def test_a_cursor_that_outlived_its_history_gets_a_reset(wire, receiver, titles, monkeypatch):
    monkeypatch.setattr(sender, "LAG_SECONDS", 0.1)
    (hook,) = hooked(receiver).webhooks
    restored = Wire(wire.folder / "restored")
    restored.add(*titles)
    with closing(restored.archive), closing(SqliteCursors(wire.folder / "cursors")) as cursors:
        with sending(hook, wire.archive, cursors):
            wire.add(*FERRY[:2])
            events(receiver, 2)
        with sending(hook, restored.archive, cursors):
            assert events(receiver, 3)[2].get_type() == "newsloom.reset"
            restored.add("Harvest festival begins")
            assert sequences(receiver, 4) == [1, 2, len(titles), len(titles) + 1]


@pytest.fixture
def redis_cursors(cluster, tmp_path):
    """Gives those of a new publisher."""
    with ExitStack() as stack:
        yield lambda name: RedisCursors(
            cluster, stack.enter_context(closing(KafkaWatchLog(cluster, tmp_path / name)))
        )


@pytest.fixture(params=["sqlite", "redis"])
def cursors(request, tmp_path):
    if request.param == "redis":
        yield request.getfixturevalue("redis_cursors")("shared")
    else:
        with closing(SqliteCursors(tmp_path / "cursors")) as cursors:
            yield cursors


def test_only_the_lease_holder_moves_the_cursor(cursors):
    assert cursors.claim("hook", "a", 600) == (True, "")
    assert (cursors.save("hook", "a", "1"), cursors.save("hook", "b", "9")) == (True, False)
    cursors.release("hook", "b")
    assert cursors.claim("hook", "b", 600) == (False, "1")
    assert cursors.claim("hook", "a", 0.01) == (True, "1")
    wait_until(lambda: cursors.claim("hook", "b", 600).is_held)
    assert not cursors.save("hook", "a", "2")
    cursors.release("hook", "b")
    assert cursors.claim("hook", "a", 600) == (True, "1")


@contextmanager
def sending(hook, archive, cursors):
    stop, one = threading.Event(), sender.Sender(hook, archive, cursors, "http://127.0.0.1/")
    thread = threading.Thread(target=one.run, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_a_second_or_rebuilt_publisher_sends_nothing_twice(wire, receiver, cursors, tmp_path):
    (hook,) = hooked(receiver).webhooks
    with ExitStack() as stack:
        rebuilt = stack.enter_context(closing(Archive(tmp_path / "rebuilt")))
        with sending(hook, wire.archive, cursors):
            wire.add(*FERRY)
            events(receiver, 3)
            stack.enter_context(sending(hook, rebuilt, cursors))
        wire.add(*BANK)
        for entry in wire.log:
            rebuilt.apply([entry])
        assert sequences(receiver, 5) == [1, 2, 3, 4, 5]


def test_losing_redis_loses_no_update(wire, receiver, cluster, redis_cursors):
    (hook,) = hooked(receiver).webhooks
    receiver.status = 500
    with sending(hook, wire.archive, redis_cursors("only")):
        wire.add(*FERRY)
        wait_until(lambda: receiver.refused)
        assert cluster.redis().delete(*cluster.redis().keys(cluster.key("webhook", "*"))) == 2
        receiver.status = 200
        wait_until(lambda: 3 in sequences(receiver, 1))
    assert sorted(set(sequences(receiver, 3))) == [1, 2, 3]


def test_a_publisher_that_starts_on_an_empty_redis_skips_no_update(
    wire, receiver, cluster, redis_cursors, monkeypatch
):
    monkeypatch.setattr("newsloom.publisher.webhooks.redis_cursors.BACKUP_SECONDS", 0)
    (hook,) = hooked(receiver).webhooks
    first = redis_cursors("first")
    with sending(hook, wire.archive, first):
        wire.add(*FERRY)
        wait_until(lambda: '"sequence":3' in first.backup("main:desk"))
    wire.add(*BANK)
    cluster.redis().delete(*cluster.redis().keys(cluster.key("webhook", "*")))
    with sending(hook, wire.archive, redis_cursors("rebuilt")):
        assert sequences(receiver, 5) == [1, 2, 3, 4, 5]


def test_waits_double_up_to_a_limit_and_heed_retry_after():
    state, waits = Progress(0, ""), []
    for _ in range(2000):
        state = state.failed(now=0, retry_after=0, jitter=1)
        waits.append(state.retry_at)
    assert (waits[:4], waits[-1]) == ([1, 2, 4, 8], 600)
    assert Progress(0, "").failed(now=0, retry_after=90, jitter=1).retry_at == 90


@pytest.mark.parametrize(
    "wrong", [{"secret": "whsec_c2hvcnQ="}, {"url": "file:///x"}, {"words": "?"}]
)
def test_a_bad_declaration_is_refused_without_showing_the_secret(wrong):
    with pytest.raises(ValidationError) as failure:
        Webhook(**{"name": "desk", "url": "http://127.0.0.1/", "secret": SECRET} | wrong)
    assert "c2hvcnQ" not in str(failure.value)


def test_the_environments_proxy_is_used(wire, receiver, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{receiver.server_port}")
    monkeypatch.setenv("no_proxy", "")
    hook = Webhook(name="desk", url="http://desk.invalid/hook", secret=SECRET)
    with serving(wire, PublisherSettings(webhooks=[hook])):
        wire.add("Harvest festival begins")
        ((headers, _),) = wait_until(lambda: receiver.taken)
    assert headers["Host"] == "desk.invalid"

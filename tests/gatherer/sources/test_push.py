import time

import grpc
import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.contracts.gatherer_pb2 import ListFeedsRequest, Receipt, SubmitRequest
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.domain.errors import UserError
from newsloom.gatherer import rpc, service
from newsloom.gatherer.admission import outbox
from newsloom.gatherer.admission.from_files import now_ms
from newsloom.gatherer.store.sqlite import SqliteStore
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from tests.gatherer.support import DAY, HOUR, NOW, STORIES, item, opml, rss, running, story
from tests.support import wait_until


@pytest.fixture
def gatherer(tmp_path):
    with running(tmp_path, {"name": "tokyo", "zone": "Asia/Tokyo", "channel": "asia"}) as gatherer:
        yield gatherer


def test_submit_over_grpc_answers_in_the_requests_order(gatherer):
    articles = [story("ferry", published_ms=NOW), story("cup", embargo_open=True), story("rates")]
    with (
        serve_grpc(ServerSettings(port=0), [rpc.api(gatherer)]) as port,
        grpc.insecure_channel(f"127.0.0.1:{port}") as channel,
    ):
        stub = GathererServiceStub(channel)
        first = stub.Submit(SubmitRequest(articles=articles)).receipts
        again = stub.Submit(SubmitRequest(articles=articles)).receipts
        feeds = stub.ListFeeds(ListFeedsRequest()).feeds
        with pytest.raises(grpc.RpcError) as refused:
            stub.Submit(SubmitRequest(articles=[Article()]))
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert [(each.id, each.outcome) for each in first] == [
        ("ferry", Receipt.OUTCOME_ACCEPTED),
        ("cup", Receipt.OUTCOME_HELD),
        ("rates", Receipt.OUTCOME_ACCEPTED),
    ]
    assert [(each.key, each.outcome) for each in again] == [
        (each.key, Receipt.OUTCOME_DUPLICATE) for each in first
    ]
    assert gatherer.ids() == ["rates", "ferry"]
    assert [(feed.name, feed.articles, feed.held) for feed in feeds] == [
        ("push", 3, 1),
        ("tokyo@asia", 0, 0),
    ]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"articles": [story("cup"), Article()]}, "article 2 has no id, title or body"),
        ({"articles": [story("cup"), Article(status=STATUS_CANCELED)]}, "needs the id"),
        ({"articles": [story("cup", published_ms=NOW * 1000)]}, "milliseconds"),
        ({"articles": [story("cup", status=77)]}, "unknown status"),
        ({"articles": [story("cup", body="word " * 200_000)]}, "over the limit"),
        ({"articles": [Article(id="a")] * 10_001}, "10,000"),
        ({"articles": [story("cup")], "channel": "../x"}, "channel's name"),
        ({"articles": [story("cup")], "feed": "a\0b"}, "feed's name"),
        ({"articles": [story("cup")], "document": b"{}"}, "not both"),
        ({"document": b'{"id": "a", "title": "Fine"}\n{"id": \n'}, "the document:2"),
    ],
)
def test_a_bad_push_is_refused_whole(gatherer, request_, cause):
    with pytest.raises(UserError, match=cause):
        gatherer.submit(SubmitRequest(**request_))
    assert gatherer.sent == []


def test_a_document_is_read_with_its_feeds_settings(gatherer):
    document = rss(*(item(name, guid="same", pubDate="2024-05-01T12:00:00") for name in STORIES))
    receipts = gatherer.submit(SubmitRequest(feed="tokyo", document=document)).receipts
    assert len({each.key for each in receipts}) == 3
    assert {(each.channel, each.published_ms % DAY) for each in gatherer.sent} == {
        ("asia", 3 * HOUR)
    }


def test_one_id_pushed_to_two_channels_reaches_both(gatherer):
    for channel in ("main", "sport"):
        gatherer.submit(SubmitRequest(channel=channel, articles=[story("cup")]))
    assert [each.channel for each in gatherer.sent] == ["main", "sport"]


def test_a_kill_that_matches_nothing_says_where_its_id_is_known(gatherer):
    def kill(id, **where):
        request = SubmitRequest(articles=[Article(id=id, status=STATUS_CANCELED)], **where)
        [receipt] = gatherer.submit(request).receipts
        return receipt.outcome, [(each.feed, each.channel, each.key) for each in receipt.known_in]

    request = SubmitRequest(feed="desk", channel="sport", articles=[story("cup")])
    key = gatherer.submit(request).receipts[0].key
    for feed in ("", "", "tokyo"):
        assert kill("cup", feed=feed) == (Receipt.OUTCOME_UNMATCHED, [("desk", "sport", key)])
    assert kill("nonesuch") == (Receipt.OUTCOME_UNMATCHED, [])
    assert kill("cup", feed="desk", channel="sport") == (Receipt.OUTCOME_ACCEPTED, [])


def test_an_editors_kill_outlasts_a_crash_before_it_is_applied(tmp_path):
    with running(tmp_path) as gatherer:
        key = gatherer.submit(SubmitRequest(articles=[story("ferry")])).receipts[0].key
        gatherer.expect_kill("main", key)
    with running(tmp_path) as gatherer:
        gatherer.submit(SubmitRequest(articles=[story("ferry", id="again")]))
    assert [(each.key, each.status) for each in gatherer.sent] == [(key, STATUS_CANCELED)]


def test_a_pushed_article_is_cleaned_and_cannot_set_our_fields(gatherer):
    forged = {"key": "x", "feed": "y", "channel": "z", "revision": 9, "replaces": True}
    article = story("cup", title="UPDATE 2-Cup &amp; league", url="javascript:alert(1)", **forged)
    gatherer.submit(SubmitRequest(articles=[article]))
    [sent] = gatherer.sent
    assert (sent.prefix, sent.title, sent.url) == ("UPDATE 2", "Cup & league", "")
    assert all(getattr(sent, name) != value for name, value in forged.items())


def test_batches_are_bounded_in_number_and_bytes(tmp_path):
    batches = []
    articles = [
        story("cup", id=str(n), body="word " * (80_000 if n < 20 else 1)) for n in range(4100)
    ]
    with running(tmp_path, send=batches.append) as gatherer:
        gatherer.submit(SubmitRequest(articles=articles))
    assert [each.id for batch in batches for each in batch] == [each.id for each in articles]
    assert max(map(len, batches)) == outbox.BATCH_ARTICLES * SqliteStore.batch_scale
    assert (
        max(sum(each.ByteSize() for each in batch) for batch in batches)
        < outbox.BATCH_BYTES * SqliteStore.batch_scale * 1.1
    )


def test_an_embargo_ends_on_time_after_a_restart(tmp_path):
    sent = []
    until = now_ms() + 1000
    for waiting in (False, True):
        with running(tmp_path, send=lambda batch: sent.append((time.time(), *batch))) as gatherer:
            if waiting:
                wait_until(lambda: sent)
            else:
                gatherer.submit(SubmitRequest(articles=[story("cup", embargo_until_ms=until)]))
    [(at, article)] = sent
    assert (at * 1000 >= until, article.id) == (True, "cup")


@pytest.mark.parametrize("embargo", [0, 2**45])
def test_killed_text_leaves_the_disk(gatherer, tmp_path, embargo):
    def on_disk():
        return any(b"Skarvik" in path.read_bytes() for path in tmp_path.iterdir())

    gatherer.submit(SubmitRequest(articles=[story("ferry", embargo_until_ms=embargo)]))
    assert on_disk()
    gatherer.submit(SubmitRequest(articles=[Article(id="ferry", status=STATUS_CANCELED)]))
    assert not on_disk()


def test_sent_text_can_be_erased_for_an_editors_kill(gatherer, tmp_path):
    key = gatherer.submit(SubmitRequest(articles=[story("ferry")])).receipts[0].key
    gatherer.kill("another-channel", key)
    assert len(gatherer.sent) == 1
    gatherer.kill("main", key)
    assert (gatherer.sent[-1].key, gatherer.sent[-1].status) == (key, STATUS_CANCELED)
    assert not any(b"Skarvik" in path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (opml(["https://news.example/rss"]), "lists feeds"),
        (b'{"title": "A", "embargo_until": "soon"}', "'soon' is not a date$"),
    ],
)
def test_a_refused_document_is_not_said_to_be_taken(gatherer, document, cause):
    with pytest.raises(UserError, match=cause):
        gatherer.submit(SubmitRequest(document=document))


def test_pushes_add_only_so_many_channels_whatever_the_restarts(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "MAX_CHANNELS", 3)
    for feed in ("first", "second"):
        with running(tmp_path) as gatherer:
            for channel in ("sport", "arts", "main") if feed == "first" else ():
                gatherer.submit(SubmitRequest(feed=feed, channel=channel, articles=[story("cup")]))
            with pytest.raises(UserError, match="cannot add a channel once there are 3"):
                gatherer.submit(SubmitRequest(feed=feed, channel="more", articles=[story("cup")]))
            gatherer.submit(SubmitRequest(feed=feed, channel="arts", articles=[story("ferry")]))
            assert gatherer.sent[-1].channel == "arts"

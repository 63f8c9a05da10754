"""Gatherers on a real Kafka and Redis."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from types import SimpleNamespace

import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article, Articles
from newsloom.contracts.gatherer_pb2 import (
    FeedHealth,
    ListFeedsRequest,
    Receipt,
    ResumeFeedRequest,
    SubmitRequest,
)
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from newsloom.domain.errors import UserError
from newsloom.gatherer import worker
from newsloom.gatherer.admission.from_files import now_ms
from newsloom.gatherer.admission.identity_match import key_of
from newsloom.gatherer.service import Gatherer
from newsloom.gatherer.settings import GathererSettings
from newsloom.gatherer.store import kafka
from newsloom.gatherer.store.kafka import RedisCursors, Shard
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.producer import Producer
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_client import dial, refusals
from scripts.local.process import spare_port
from tests.gatherer.support import item, rss, story
from tests.support import wait_until


@contextmanager
def serving(cluster, *feeds):
    server, stop = ServerSettings(port=0, grpc_port=spare_port()), threading.Event()
    settings = GathererSettings(feeds=feeds, interval=0.05)
    with (
        ThreadPoolExecutor(1) as pool,
        dial(server.address(server.grpc_port), server, 60) as channel,
    ):
        served = pool.submit(worker.serve, cluster, settings, server, stop)
        stub = GathererServiceStub(channel)

        def attempt(request):
            with suppress(Unavailable), refusals():
                return stub.Submit(request).receipts

        def receipts(feed, *articles):
            return wait_until(lambda: attempt(SubmitRequest(feed=feed, articles=articles)))

        def push(feed, *articles):
            return [receipt.outcome for receipt in receipts(feed, *articles)]

        try:
            yield SimpleNamespace(
                stub=stub,
                push=push,
                receipts=receipts,
                feeds=lambda: stub.ListFeeds(ListFeedsRequest()).feeds,
            )
        finally:
            stop.set()
            served.result()


@pytest.fixture
def raw(cluster):
    """What the threader would make of `articles.raw`: each key and revision once."""
    seen = {}
    with closing(Reader(cluster, cluster.topics.raw)) as reader:

        def articles():
            for message in reader.drain():
                for article in Articles.FromString(message.value).articles:
                    assert seen.setdefault((article.key, article.revision), article) == article
            return list(seen.values())

        yield articles


def holders(cluster):
    leases = cluster.redis().mget(cluster.key("gatherer", "lease", str(n)) for n in range(4))
    return len(set(leases)) if all(leases) else 0


def test_two_gatherers_share_feeds_and_either_takes_any_push(cluster, raw, site):
    pollers = {}

    def page(request):
        pollers.setdefault(request.path, []).append(request.at)
        return 200, {"Cache-Control": "max-age=1"}, rss(item("ferry"))

    site.pages |= {f"/{n}": page for n in range(8)}
    feeds = [{"url": site.url(f"/{n}"), "name": f"feed{n}"} for n in range(8)]
    names = [f"desk{n}" for n in range(8)]
    with ExitStack() as stack:
        second = stack.enter_context(serving(cluster, *feeds))
        wait_until(lambda: len(raw()) == 8)
        with serving(cluster, *feeds) as first:
            wait_until(lambda: holders(cluster) == 2)
            for name in names:
                assert first.push(name, story("cup")) == [Receipt.OUTCOME_ACCEPTED]
                assert second.push(name, story("cup"), story("cup", title="Corrected")) == [
                    Receipt.OUTCOME_DUPLICATE,
                    Receipt.OUTCOME_ACCEPTED,
                ]
            for each in (first, second):
                wait_until(
                    lambda each=each: (
                        [feed.state for feed in each.feeds()] == [FeedHealth.STATE_HEALTHY] * 16
                    )
                )
            [unmatched] = first.receipts("push", Article(id="cup", status=STATUS_CANCELED))
            assert unmatched.outcome == Receipt.OUTCOME_UNMATCHED
            assert sorted(each.feed for each in unmatched.known_in) == names
            # Each asks to be left for a second, so two pollers would show as a shorter gap.
            pollers.clear()
            wait_until(lambda: len(pollers) == 8 and all(len(at) >= 3 for at in pollers.values()))
            assert all(at[2] - at[1] >= 1 for at in pollers.values())
        for name in names:
            assert second.push(name, story("cup", title="Third")) == [Receipt.OUTCOME_ACCEPTED]
    assert sorted(article.revision for article in raw()) == [1] * 17 + [2] * 8 + [3] * 8


def test_either_gatherer_resumes_a_feed_and_shows_its_warning(cluster, site):
    def states(gatherer):
        return {feed.state for feed in gatherer.feeds()}

    feeds = [{"url": site.url("/feed"), "name": f"feed{n}"} for n in range(8)]
    site.pages["/feed"] = (410, {}, b"")
    with serving(cluster, *feeds) as first, serving(cluster, *feeds) as second:
        wait_until(lambda: holders(cluster) == 2 and states(first) == {FeedHealth.STATE_GONE})
        whole = rss(item("cup"), item("ferry"))
        site.pages["/feed"] = whole[:-60]
        for feed in feeds:
            first.stub.ResumeFeed(ResumeFeedRequest(feed=feed["name"]))
        wait_until(lambda: states(first) == states(second) == {FeedHealth.STATE_WARNING})
        site.pages["/feed"] = whole
        wait_until(lambda: states(first) == states(second) == {FeedHealth.STATE_HEALTHY})
        assert not any(feed.problem for feed in second.feeds())


@pytest.mark.parametrize("name", ["wire", "renamed"])
def test_losing_redis_drops_no_hold_and_revives_no_kill(cluster, raw, site, name):
    site.pages["/feed"] = (200, {"ETag": "1"}, rss(item("ferry"), item("rates")))
    feed = {"url": site.url("/feed"), "name": "wire"}
    with serving(cluster, feed) as gatherer:
        wait_until(lambda: len(raw()) == 2)
        until = now_ms() + 2000
        gatherer.push("wire", Article(id="ferry", status=STATUS_CANCELED))
        gatherer.push("desk", story("cup", embargo_until_ms=until))
    cluster.redis().delete(*cluster.redis().scan_iter(cluster.key("*")))
    with serving(cluster, feed | {"name": name}):
        site.polled_again("/feed")
        wait_until(lambda: len(raw()) >= 4 + (name != "wire"))
    assert sorted((each.id, each.revision) for each in raw()) == [
        ("cup", 1),
        ("ferry", 1),
        ("ferry", 2),
        *[("rates", 1)] * len({"wire", name}),
    ]
    assert all(each.received_ms >= until for each in raw() if each.id == "cup")


def spike(key):
    return LogEntry(channel="main", update=ThreadUpdate(key=key, final=True, command_id="spike"))


@pytest.mark.parametrize("trouble", ["hears of it late", "cannot write it"])
def test_words_that_an_editor_has_just_killed_are_refused_under_a_new_id(
    cluster, raw, monkeypatch, trouble
):
    kill, asked = Gatherer.kill, threading.Event()

    def late(gatherer, channel, keys):
        asked.wait(1)  # it is set early only if the push has not waited for us
        kill(gatherer, channel, keys)

    def unwritten(gatherer, channel, keys):
        gatherer.killed[channel].update(keys)
        with suppress(Unavailable), gatherer.committer("wire", channel)._opened():
            raise Unavailable("Kafka failed")

    monkeypatch.setattr(Gatherer, "kill", late if trouble == "hears of it late" else unwritten)
    with serving(cluster) as gatherer, closing(Producer(cluster)) as producer:
        [receipt] = gatherer.receipts("wire", story("ferry"))
        producer.send(tail.records(cluster.topics, [spike(receipt.key)]))
        outcomes = gatherer.push("wire", story("ferry", id="b", published_ms=0))
        asked.set()
    assert outcomes == [Receipt.OUTCOME_OUTDATED] and "b" not in {each.id for each in raw()}


@pytest.mark.parametrize("when", ["running", "stopped", "in the first release"])
def test_a_gatherer_hears_of_an_editors_kill(cluster, raw, when):
    """No threader runs, so nothing but the gatherer can keep the words back."""

    def kill(key):
        records = tail.records(cluster.topics, [spike(key)])
        with closing(Producer(cluster)) as producer:
            producer.send(records[-1:] if when == "in the first release" else records)

    with ExitStack() as stack:
        if when == "in the first release":
            kill(key_of("wire", "ferry"))
        gatherer = stack.enter_context(serving(cluster))
        if when == "in the first release":
            with closing(Reader(cluster, cluster.topics.kills)) as reader:
                wait_until(lambda: any(each.key == b"\0copied" for each in reader.drain()))
            # Should it come before the gatherer has read the copy, it is then withdrawn.
            gatherer.push("wire", story("ferry"))
            wait_until(lambda: not raw() or raw()[-1].status == STATUS_CANCELED)
        else:
            [receipt] = gatherer.receipts("wire", story("ferry"))
            gatherer.push("wire", story("cup", id="ferry", version="2", embargo_open=True))
            if when == "stopped":
                stack.close()
            kill(receipt.key)
            if when == "stopped":
                gatherer = stack.enter_context(serving(cluster))
            wait_until(lambda: raw()[-1].status == STATUS_CANCELED)
            wait_until(lambda: not any(feed.held for feed in gatherer.feeds()))
            again = story("ferry", id="b", published_ms=0)
            assert gatherer.push("wire", again) == [Receipt.OUTCOME_OUTDATED]
        later = story("rates", id="ferry", version="3", embargo_lifted=True)
        assert gatherer.push("wire", later) == [Receipt.OUTCOME_OUTDATED]
    assert {each.title for each in raw()} <= {story("ferry").title, ""}


def test_a_deposed_gatherer_cannot_write_even_if_it_believes_its_lease(cluster):
    with closing(Shard(cluster, 0, lambda: True)) as old:
        old.commit("wire", {"a": b"1"})
        with closing(Shard(cluster, 0, lambda: True)) as new:
            with pytest.raises(Unavailable):
                old.commit("wire", {"a": b"2"})
            assert not old.usable
            new.commit("wire", {"b": b"3"})
    with closing(Shard(cluster, 0, lambda: True)) as latest:
        assert latest.load("wire") == {"a": b"1", "b": b"3"}


def test_a_newer_format_is_refused(cluster, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(kafka, "FORMAT", 2)
        Shard(cluster, 0, lambda: True).close()
        RedisCursors(cluster).check()
    for opening in (lambda: Shard(cluster, 0, lambda: True), RedisCursors(cluster).check):
        with pytest.raises(UserError, match="has format 2"):
            opening()

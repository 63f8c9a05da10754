"""Against a server that behaves as AP's pages on the Feed method and on content updates say."""

import json
import threading
import time
from datetime import UTC, datetime
from urllib.parse import parse_qs

import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD
from newsloom.contracts.gatherer_pb2 import FeedHealth
from newsloom.gatherer.sources import ap, schedule
from tests.gatherer.support import lose_cursors, running
from tests.support import wait_until

KEY = "the-key"
FEED = "/media/v/content/feed"


class Agency:
    def __init__(self, site):
        self.site, self.items, self.token = site, [], "first"
        self.news = threading.Condition()
        self.quota, self.seconds_left, self.downloads, self.refused = None, 0, [], 0
        self.used, self.renewal = 0, 0
        site.pages[FEED] = self.feed

    def download(self, path, nitf):
        """Counts against the quota, and redirects to the text."""
        with self.news:
            if time.monotonic() >= self.renewal:
                self.used, self.renewal = 0, time.monotonic() + self.seconds_left + 0.9
            self.used += 1
            quota = {
                "x-mediaapi-Q-used": f"{self.used}/{self.quota}",
                "x-mediaapi-Q-secondsLeft": int(self.renewal - time.monotonic()),
            }
            if self.quota and self.used > self.quota:
                self.refused += 1
                return 429, quota, b""
            self.downloads.append(path)
        self.site.pages[f"/store{path}"] = nitf.encode()
        return 302, {"Location": f"/store{path}"} | (quota if self.quota else {}), b""

    def publish(self, id, version, body, **fields):
        rendition = f"/media/v/content/{id}.{version}/download"
        content = f"<body.content><block><p>{body}</p></block></body.content>"
        nitf = f"<nitf><head><title>T</title></head><body>{content}</body></nitf>"
        self.site.pages[rendition] = lambda request: (
            self.refusal(request) or self.download(rendition, nitf)
        )
        with self.news:
            self.items.append(
                {
                    "uri": self.site.url(f"/media/v/content/{id}?qt={self.token}"),
                    "altids": {"itemid": id, "etag": f"{id}_{version}"},
                    "type": "text",
                    "version": version,
                    "headline": f"Headline of {id}",
                    "firstcreated": "2025-05-01T10:00:00Z",
                    "versioncreated": f"2025-05-01T10:0{version}:00Z",
                    "pubstatus": "usable",
                    "signals": ["newscontent"],
                    "renditions": {"nitf": {"rel": "Content", "href": self.site.url(rendition)}},
                }
                | fields
            )
            self.news.notify_all()
        return rendition

    def refusal(self, request):
        return None if request.headers["x-api-key"] == KEY else (401, {}, b"")

    def feed(self, request):
        query = {name: value for name, [value] in parse_qs(request.query).items()}
        if refusal := self.refusal(request):
            return refusal
        token = self.token
        if query.get("qt", token) != token:
            return 400, {}, json.dumps({"error": {"status": 400, "code": 6060}}).encode()
        start = int(query.get("seq", 0))
        with self.news:
            self.news.wait_for(lambda: len(self.items) > start, 0.1)
            items = self.items[start : start + 2]
        data = {
            "current_item_count": len(items),
            "next_page": self.site.url(f"{FEED}?qt={token}&seq={start + len(items)}"),
            "items": [{"meta": {}, "item": item} for item in items],
        }
        return json.dumps(
            {"api_version": "3.0", "method": "/content/feed.GET", "data": data}
        ).encode()

    def first_requests(self):
        return sum("qt=" not in request.query for request in self.site.asked(FEED))


@pytest.fixture
def agency(site):
    return Agency(site)


@pytest.fixture
def feed(site):
    return {"url": site.url(f"{FEED}?q=type:text"), "api_key": KEY}


def bodies(gatherer, count):
    wait_until(lambda: len(gatherer.sent) >= count)
    return [each.body for each in gatherer.sent]


def test_pages_are_followed_at_once_and_bodies_come_from_renditions(agency, feed, tmp_path):
    for number in range(5):
        agency.publish(f"item{number}", 0, f"Body {number}")
    with running(tmp_path, feed, interval=3600) as gatherer:
        assert bodies(gatherer, 5) == [f"Body {number}" for number in range(5)]
        agency.publish("item1", 1, "Corrected body")
        assert bodies(gatherer, 6)[-1] == "Corrected body"
        agency.publish("item1", 2, "Kill notice", pubstatus="canceled")
        assert bodies(gatherer, 7)[-1] == ""
        assert gatherer.health().kind == "ap"
    versions = [
        (each.revision, each.status == STATUS_CANCELED)
        for each in gatherer.sent
        if each.id == "item1"
    ]
    assert versions == [(1, False), (2, False), (3, True)]
    assert agency.first_requests() == 1


def test_a_restart_resumes_and_a_lapsed_token_starts_again(agency, feed, site, tmp_path):
    agency.publish("a", 0, "One")
    with running(tmp_path, feed):
        site.polled_again(FEED)
    agency.publish("b", 0, "Two")
    with running(tmp_path, feed) as gatherer:
        assert (bodies(gatherer, 1), agency.first_requests()) == (["Two"], 1)
        agency.token = "second"
        wait_until(lambda: agency.first_requests() == 2)
        agency.publish("c", 0, "Three")
        assert bodies(gatherer, 2) == ["Two", "Three"]


def test_a_key_in_the_first_address_serves_for_the_rest(agency, site, tmp_path):
    agency.publish("a", 0, "One")
    with running(tmp_path, {"url": site.url(f"{FEED}?apikey={KEY}")}) as gatherer:
        assert bodies(gatherer, 1) == ["One"]


def test_a_rendition_that_fails_for_a_while_is_waited_for(agency, feed, site, tmp_path):
    rendition = agency.publish("a", 0, "One")
    answers = [site.pages[rendition], lambda _: (503, {}, b"")]
    site.pages[rendition] = lambda request: answers.pop()(request)
    with running(tmp_path, feed) as gatherer:
        assert bodies(gatherer, 1) == ["One"]


@pytest.mark.parametrize("status", [403, 500])
def test_a_rendition_that_never_comes_does_not_block_the_wire(agency, feed, site, tmp_path, status):
    site.pages[agency.publish("a", 0, "One")] = (status, {}, b"")
    agency.publish("b", 0, "Two")
    with running(tmp_path, feed) as gatherer:
        assert sorted(bodies(gatherer, 2)) == ["", "Two"]
        assert "without its body" in wait_until(lambda: gatherer.problems)[0].cause


def test_an_embargoed_item_is_held(agency, feed, tmp_path):
    agency.publish("a", 0, "Secret", pubstatus="embargoed", embargoed="2999-01-01T00:00:00Z")
    agency.publish("b", 0, "Public")
    with running(tmp_path, feed) as gatherer:
        assert bodies(gatherer, 1) == ["Public"]
        wait_until(lambda: gatherer.health().held == 1)


def test_downloads_stay_within_the_quota_and_none_is_repeated(agency, feed, tmp_path):
    agency.quota = 30
    for number in range(50):
        agency.publish(f"item{number}", 0, f"Body {number}")
    with running(tmp_path, feed) as gatherer:
        assert sorted(bodies(gatherer, 50)) == sorted(f"Body {number}" for number in range(50))
    agency.token = "second"  # the whole feed is listed again
    with running(tmp_path, feed) as gatherer:
        agency.publish("last", 0, "Last")
        assert bodies(gatherer, 1) == ["Last"]
    assert (len(agency.downloads), agency.refused) == (51, 0)


def test_a_kill_waits_for_no_download_and_a_restart_loses_no_body(agency, feed, site, tmp_path):
    agency.quota, agency.seconds_left = 1, 600
    for name in "abcd":
        agency.publish(name, 0, name.upper())
    with running(tmp_path, feed) as gatherer:
        assert bodies(gatherer, 1) == ["A"]
        for name in "ab":
            agency.publish(name, 1, "", pubstatus="canceled")
        assert bodies(gatherer, 3) == ["A", "", ""]
        site.polled_again(FEED)
    agency.quota = None
    with running(tmp_path, feed) as gatherer:
        assert bodies(gatherer, 2) == ["C", "D"]
    assert sum("/a.0/" in path for path in agency.downloads) == 1


def test_a_body_that_comes_late_follows_its_headline(agency, feed, site, tmp_path):
    rendition = agency.publish("a", 0, "One")
    agency.publish("b", 0, "Two")
    working, site.pages[rendition] = site.pages[rendition], (503, {}, b"")
    with running(tmp_path, feed) as gatherer:
        assert bodies(gatherer, 2) == ["Two", ""]
        wait_until(lambda: gatherer.health().state == FeedHealth.STATE_WARNING)
        site.pages[rendition] = working
        assert (bodies(gatherer, 3)[-1], gatherer.sent[-1].replaces) == ("One", True)
        wait_until(lambda: gatherer.health().state == FeedHealth.STATE_HEALTHY)
    assert len(agency.downloads) == 2


def test_a_quota_that_is_long_used_up_holds_back_no_headline(agency, feed, tmp_path, monkeypatch):
    monkeypatch.setattr(ap, "SECONDS_BEFORE_HEADLINE", 0.5)
    agency.quota, agency.seconds_left = 1, 600
    agency.publish("a", 0, "One")
    agency.publish("b", 0, "Two")
    with running(tmp_path, feed) as gatherer:
        assert bodies(gatherer, 2) == ["One", ""]


def test_each_version_on_a_page_has_its_own_body(agency, feed, tmp_path):
    agency.publish("a", 0, "Public")
    agency.publish("a", 1, "Secret", embargoed="2999-01-01T00:00:00Z")
    with running(tmp_path, feed) as gatherer:
        wait_until(lambda: gatherer.health().held == 1)
    assert bodies(gatherer, 1)[0] == "Public"
    assert "Secret" not in bodies(gatherer, 1)


def test_an_item_is_withdrawn_when_it_expires_even_if_the_cursors_are_lost(agency, feed, tmp_path):
    def statuses():
        return [(each.id, each.status == STATUS_WITHHELD) for each in sent]

    sent, soon = [], datetime.fromtimestamp(time.time() + 3, UTC).isoformat()
    agency.publish("stale", 0, "Stale", expires="2025-05-02T00:00:00Z")
    agency.publish("extended", 0, "One", expires=soon)
    agency.publish("extended", 1, "Two", expires="2999-01-01T00:00:00Z")
    agency.publish("a", 0, "Fresh", expires=soon)
    with running(tmp_path, feed, send=sent.extend):
        wait_until(lambda: ("a", False) in statuses())
    lose_cursors(tmp_path)
    agency.items.clear()
    with running(tmp_path, feed, send=sent.extend):
        wait_until(lambda: ("a", True) in statuses())
        agency.publish("a", 1, "Back")
        wait_until(lambda: sent[-1].body == "Back")
    assert not {("stale", False), ("extended", True)} & set(statuses())
    assert not any("stale" in path for path in agency.downloads)


def test_the_tightest_quota_counts():
    minute = {"x-mediaapi-Q-used": "60/60", "x-mediaapi-Q-secondsLeft": "9"}
    day = {"x-mediaapi-QDay-used": "500/500", "x-mediaapi-QDay-minutesLeft": "29"}
    assert [schedule.until_quota(each) for each in ({}, minute, minute | day)] == [0, 10, 1800]
    assert schedule.quota_left(minute | {"x-mediaapi-Q-used": "2/60"}) == (58, 10)

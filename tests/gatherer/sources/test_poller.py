import gzip
import itertools
import logging
from collections import Counter
from email.utils import formatdate

import pytest

from newsloom.contracts.gatherer_pb2 import FeedHealth, ResumeFeedRequest
from newsloom.gatherer import feed_health
from newsloom.gatherer.sources import poller, schedule
from newsloom.runtime.errors import NotFound
from tests.gatherer.support import DAY, HOUR, NOW, item, opml, rss, running
from tests.support import wait_until


def failing(gatherer):
    return wait_until(lambda: gatherer.health().failures and gatherer.health())


def test_new_items_are_sent_once_and_oldest_first_across_restarts(site, tmp_path):
    old, new = (
        item("ferry", pubDate="1 May 2024 10:00 GMT"),
        item("cup", pubDate="2 May 2024 10:00 GMT"),
    )
    site.pages["/feed"] = rss(new, old)
    feed = {"url": site.url("/feed"), "channel": "sport"}
    with running(tmp_path, feed) as gatherer:
        site.polled_again("/feed", 3)
    assert [(each.id, each.channel) for each in gatherer.sent] == [
        ("ferry", "sport"),
        ("cup", "sport"),
    ]

    site.pages["/feed"] = rss(item("rates"), new, old)
    with running(tmp_path, feed) as gatherer:
        site.polled_again("/feed", 3)
        shown = gatherer.health()
    assert gatherer.ids() == ["rates"]
    assert (shown.state, shown.articles, shown.kind) == (FeedHealth.STATE_HEALTHY, 3, "poll")


@pytest.mark.parametrize(("zone", "hour"), [(None, 12), ("Asia/Tokyo", 3)])
def test_a_date_with_no_zone_is_in_the_feeds_zone(site, tmp_path, zone, hour):
    site.pages["/feed"] = rss(item("ferry", pubDate="2024-05-01T12:00:00"))
    with running(tmp_path, {"url": site.url("/feed"), "zone": zone}) as gatherer:
        [sent] = wait_until(lambda: gatherer.sent)
    assert sent.published_ms % DAY == hour * HOUR


def test_validators_go_back_unchanged_and_a_stuck_one_is_got_round(site, tmp_path):
    validators = {"ETag": 'W/"a b"', "Last-Modified": "Wednesday, 01-May-24 10:00:00 GMT"}
    items = [item("ferry")]

    def stuck(request):
        return (
            (304, {}, b"") if request.headers["If-None-Match"] else (200, validators, rss(*items))
        )

    site.pages["/feed"] = stuck
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        wait_until(lambda: gatherer.sent)
        items.append(item("cup"))
        wait_until(lambda: gatherer.ids() == ["ferry", "cup"])
    second = site.requests[1].headers
    assert [second["If-None-Match"], second["If-Modified-Since"]] == list(validators.values())
    plain = [
        n for n, request in enumerate(site.requests, 1) if not request.headers["If-None-Match"]
    ]
    assert plain[:2] == [1, poller.PLAIN_EVERY]


def test_the_cursor_stays_until_the_articles_are_durable(site, tmp_path):
    def page(request):
        return (
            (304, {}, b"")
            if request.headers["If-None-Match"]
            else (200, {"ETag": "1"}, rss(item("cup")))
        )

    def full_disk(_):
        raise OSError("no space")

    site.pages["/feed"] = page
    with running(tmp_path, {"url": site.url("/feed")}, send=full_disk) as gatherer:
        site.polled_again("/feed", 3)
        assert gatherer.health().state == FeedHealth.STATE_FAILING
    assert not any(request.headers["If-None-Match"] for request in site.requests)
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        site.polled_again("/feed", 3)
    assert [(each.id, each.revision) for each in gatherer.sent] == [("cup", 1)]


@pytest.mark.parametrize(
    ("status", "moves"), [(301, True), (308, True), (302, False), (307, False)]
)
def test_only_a_permanent_redirect_moves_a_feed(site, tmp_path, status, moves):
    site.pages |= {"/old": (status, {"Location": "/new"}, b""), "/new": rss(item("cup"))}
    sent = []
    for _ in range(2):
        with running(tmp_path, {"url": site.url("/old")}, send=sent.extend):
            site.polled_again("/new")
    assert (site.hits["/old"] == 1) == moves
    assert len(sent) == 1


def test_410_ends_a_feed_until_it_is_resumed(site, tmp_path):
    site.pages |= {"/a": (410, {}, b""), "/b": rss()}
    for _ in range(2):
        with running(tmp_path, {"url": site.url("/a")}, {"url": site.url("/b")}) as gatherer:
            wait_until(lambda: gatherer.health().state == FeedHealth.STATE_GONE)
            site.polled_again("/b", 3)
    assert site.hits["/a"] == 1

    with running(tmp_path, {"url": site.url("/a"), "name": "a"}) as gatherer:
        wait_until(lambda: gatherer.health().state == FeedHealth.STATE_GONE)
        site.pages["/a"] = rss(item("ferry"))
        assert gatherer.resume_feed(ResumeFeedRequest(feed="a")).resumed
        wait_until(lambda: gatherer.health().state == FeedHealth.STATE_HEALTHY)
        assert (gatherer.ids(), gatherer.health().problem) == (["ferry"], "")
        with pytest.raises(NotFound):
            gatherer.resume_feed(ResumeFeedRequest(feed="unknown"))


@pytest.mark.parametrize(
    "page",
    [
        (429, {"Retry-After": 600}, b""),
        (200, {"Cache-Control": "public, max-age=600"}, rss()),
        rss(head="<ttl>10</ttl>"),
    ],
)
def test_a_feed_is_left_for_as_long_as_it_asks(site, tmp_path, page):
    site.pages["/feed"] = page
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        shown = wait_until(lambda: gatherer.health().next_attempt_ms and gatherer.health())
    assert 599_000 < shown.next_attempt_ms - shown.last_attempt_ms < 720_000


def test_retry_after_outlasts_a_restart(site, tmp_path):
    site.pages |= {"/a": (503, {"Retry-After": 600}, b""), "/b": rss()}
    for _ in range(2):
        with running(tmp_path, {"url": site.url("/a")}, {"url": site.url("/b")}) as gatherer:
            failing(gatherer)
            site.polled_again("/b", 3)
    assert site.hits["/a"] == 1


def test_waits_are_bounded():
    year = {"Cache-Control": "max-age=31536000", "Retry-After": "9" * 5000}
    assert schedule.after_success(60, 10**9, year, 0) == schedule.LONGEST_HINT
    assert schedule.after_success(60, 0, {"Cache-Control": "s-maxage=900, max-age=5"}, 0) == 60
    assert schedule.after_success(60, 0, {"Cache-Control": "max-age=900", "Age": "800"}, 0) == 100
    assert schedule.retry_after(year, 0) == schedule.LONGEST_RETRY_AFTER
    assert schedule.retry_after({"Retry-After": formatdate(10**9 + 90, usegmt=True)}, 10**9) == 90
    assert schedule.retry_after({"Retry-After": "soon"}, 0) == 0
    assert [schedule.after_failure(60, n, 0) for n in (1, 2, 3, 10**6)] == [15, 30, 60, 3600]
    assert schedule.after_failure(60, 2, 1) == 45


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((500, {}, b""), "HTTP 500"),
        (b"<html><body>Please sign in</body></html>", ""),
        (b"", "empty"),
        ((200, {"Content-Length": 999}, b"<rss>"), "cut off"),
        ((200, {"Content-Encoding": "gzip"}, b"not gzip"), "malformed"),
        ((302, {"Location": "/feed"}, b""), "redirects"),
        (b'{"title": "Unauthorized", "status": 401}', "401"),
        (b'{"title": "Back soon", "description": "We are down for maintenance"}', "not a feed"),
        (b'{"id": "request-7", "title": "Too Many Requests"}', "not a feed"),
        (gzip.compress(b'{"title":"a"}\n' * 3_000_000, 1, mtime=0), "limit of 50,000 items"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failing_feed_says_why_and_recovers(site, tmp_path, page, cause):
    site.pages["/feed"] = page
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        shown = failing(gatherer)
        assert shown.state == FeedHealth.STATE_FAILING
        assert shown.problem and cause in shown.problem
        site.pages["/feed"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(rss(item("cup"))))
        wait_until(lambda: gatherer.health().state == FeedHealth.STATE_HEALTHY)
        assert (gatherer.ids(), gatherer.health().problem) == (["cup"], "")


def test_a_bad_record_is_reported_once_and_the_rest_is_sent(site, tmp_path):
    polls = itertools.count()
    site.pages["/feed"] = lambda _: rss(
        {"category": "x"}, item("cup"), head=f"<!-- {next(polls)} -->"
    )
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        site.polled_again("/feed", 4)
        assert (gatherer.ids(), len(gatherer.problems), gatherer.health().skipped) == (
            ["cup"],
            1,
            1,
        )


@pytest.mark.parametrize(
    ("articles", "quiet", "silent"),
    [(1000, 7 * HOUR, True), (1000, HOUR, False), (5, 5 * DAY, False)],
)
def test_silence_is_judged_by_the_feeds_own_pace(articles, quiet, silent):
    packed = FeedHealth(
        state=FeedHealth.STATE_HEALTHY,
        since_ms=NOW - 5 * DAY,
        last_article_ms=NOW,
        articles=articles,
    ).SerializeToString()
    assert (feed_health.as_of(packed, NOW + quiet).state == FeedHealth.STATE_SILENT) == silent


def test_a_list_on_the_web_is_followed_as_it_changes(site, tmp_path):
    site.pages |= {"/a": rss(item("ferry")), "/b": rss(item("cup"))}
    site.pages["/list"] = opml([site.url("/a"), site.url("/list")])
    with running(tmp_path, {"url": site.url("/list"), "channel": "desk"}) as gatherer:
        wait_until(lambda: gatherer.ids() == ["ferry"])
        site.pages["/list"] = opml([site.url("/b")])
        wait_until(lambda: gatherer.ids() == ["ferry", "cup"])
        assert {each.channel for each in gatherer.sent} == {"desk"}
        assert [feed.location for feed in gatherer.list_feeds().feeds] == [
            site.url("/b"),
            site.url("/list"),
        ]


def test_a_sitemap_index_gives_a_few_sitemaps_with_those_of_news_first(site, tmp_path):
    paths = [*(f"/archive-{year}.xml" for year in range(1990, 2025)), "/news.xml"]
    entries = "".join(f"<sitemap><loc>{site.url(path)}</loc></sitemap>" for path in paths)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    site.pages["/index"] = f'<sitemapindex xmlns="{namespace}">{entries}</sitemapindex>'.encode()
    with running(tmp_path, {"url": site.url("/index")}) as gatherer:
        wait_until(lambda: site.hits["/news.xml"])
        assert len(gatherer.list_feeds().feeds) == 11


@pytest.mark.usefixtures("slow")
def test_500_feeds_with_a_tenth_hanging_or_failing_lose_and_double_nothing(site, tmp_path, caplog):
    caplog.set_level(logging.ERROR)
    faults = [
        site.hang,
        (500, {}, b""),
        b"<html>",
        (200, {"Content-Length": 999}, b"<rss>"),
        lambda _: None,
    ]
    published = 2

    def feed(number):
        # Each poll overlaps the last, as a real feed's does.
        return lambda _: rss(
            *({"guid": f"{number}-{n}", "title": f"Report {n}"} for n in range(published)[-4:])
        )

    def expected(numbers):
        return {f"{number}-{n}" for number in numbers for n in range(published)}

    for number in range(500):
        site.pages[f"/{number}"] = faults[number // 10 % 5] if number % 10 == 0 else feed(number)
    sound = [number for number in range(500) if number % 10]
    listing = tmp_path / "feeds.opml"
    listing.write_bytes(opml(site.url(f"/{number}") for number in range(500)))
    sent = []
    # No fetch times out during the test, so those that hang would stall any that waited on them.
    settings = {"send": sent.extend, "interval": 1, "timeout": 600}

    with running(tmp_path, {"path": listing}, **settings) as gatherer:
        for published in (2, 4):  # noqa: B007
            wait_until(lambda: {each.id for each in sent} == expected(sound), 120)
        wait_until(
            lambda: (
                Counter(feed.state for feed in gatherer.list_feeds().feeds)
                == {
                    FeedHealth.STATE_HEALTHY: 451,
                    FeedHealth.STATE_FAILING: 40,
                    FeedHealth.STATE_WAITING: 10,
                }
            )
        )

    site.pages |= {f"/{number}": feed(number) for number in range(0, 500, 10)}
    with running(tmp_path, {"path": listing}, **settings):
        wait_until(lambda: {each.id for each in sent} == expected(range(500)), 120)
    assert len(sent) == len({each.key for each in sent}) == 2000
    assert {each.revision for each in sent} == {1}


@pytest.mark.parametrize(
    "folder", ["news2024", "2024archive", "20240314", "internationalnews", "worldNewsToday"]
)
def test_relative_links_keep_a_folder_that_only_looks_like_a_key(site, tmp_path, folder):
    site.pages[f"/{folder}/feed"] = rss(item("ferry", link="story.html"))
    with running(tmp_path, {"url": site.url(f"/{folder}/feed?token=1")}) as gatherer:
        [sent] = wait_until(lambda: gatherer.sent)
    assert sent.url == site.url(f"/{folder}/story.html")


@pytest.mark.parametrize("key", ["9f8b7c6d5e", "abc12345", "kQzXpLmWvTnRbYcD", "key=abc"])
def test_a_key_is_used_for_fetching_and_never_in_a_link(site, tmp_path, key):
    site.pages[f"/{key}/list"] = opml(["feed"])
    site.pages[f"/{key}/feed"] = rss(item("ferry", link="story"), item("cup", link="/cup")).replace(
        b"</item>", b'<enclosure url="a.jpg"/></item>'
    )
    with running(tmp_path, {"url": site.url(f"/{key}/list")}) as gatherer:
        [problem] = wait_until(lambda: gatherer.problems)
    assert {each.id: each.url for each in gatherer.sent} == {"ferry": "", "cup": site.url("/cup")}
    assert not any(each.image_url for each in gatherer.sent)
    assert "relative links are left out" in problem.cause


def test_a_feed_that_is_cut_off_warns_until_it_is_whole(site, tmp_path):
    def shown():
        site.polled_again("/feed", 3)
        return gatherer.health().state, bool(gatherer.health().problem)

    whole = rss(item("cup"), item("ferry"))
    site.pages["/feed"] = whole[:-60]
    for _ in range(2):
        with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
            assert shown() == (FeedHealth.STATE_WARNING, True)
    site.pages["/feed"] = whole
    for _ in range(2):
        with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
            assert shown() == (FeedHealth.STATE_HEALTHY, False)


def test_a_problem_that_an_earlier_release_kept_is_cleared():
    stored = FeedHealth(state=FeedHealth.STATE_HEALTHY, problem="cut off").SerializeToString()
    health = feed_health.FeedHealthTracker("feed", "main", "poll", "", stored)
    health.succeeded(NOW, None)
    assert FeedHealth.FromString(health.packed()).problem == ""


def test_the_headers_charset_is_used(site, tmp_path):
    body = rss({"guid": "1", "title": "Порт"}).decode().encode("iso-8859-5")
    site.pages["/feed"] = (200, {"Content-Type": 'text/xml; Charset="ISO-8859-5"'}, body)
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        assert wait_until(lambda: gatherer.sent)[0].title == "Порт"


def test_a_cookie_comes_back_to_its_own_host_within_one_fetch(site, tmp_path):
    def gate(request):
        if request.headers["Cookie"] != "seen=a=b/c":
            return 302, {"Set-Cookie": "seen=a=b/c; Path=/", "Location": "/feed"}, b""
        return 302, {"Location": f"http://localhost:{site.port}/elsewhere"}, b""

    site.pages |= {"/feed": gate, "/elsewhere": rss(item("cup"))}
    with running(tmp_path, {"url": site.url("/feed")}, allow_private=["127.0.0.1/32"]) as gatherer:
        site.polled_again("/elsewhere")
    assert gatherer.ids() == ["cup"]
    assert [bool(each.headers["Cookie"]) for each in site.requests[:4]] == [
        False,
        True,
        False,
        False,
    ]

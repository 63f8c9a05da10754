"""Every connection here is to this test's own loopback servers; other addresses are only judged."""

import base64
import gzip
import logging
import time
from ipaddress import ip_network

import pytest

from newsloom.gatherer.feed_names import name_for, shown
from newsloom.gatherer.http import client
from newsloom.runtime.private_networks import is_literal, may_reach
from tests.gatherer.support import item, opml, rss, running
from tests.support import wait_until

PRIVATE = (
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 224.0.0.1 192.0.0.9 "
    "255.255.255.255 :: ::1 fe80::1 fc00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1 "
    "64:ff9b::a00:1 2002:7f00:1:: 2130706433 0177.0.0.1 127.1"
)


def problem(gatherer):
    return wait_until(lambda: gatherer.health().problem)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_and_odd_spellings_are_refused(address):
    assert is_literal(address)
    assert not may_reach(address, ())


def test_public_and_allowed_addresses_pass():
    assert all(
        may_reach(each, ()) for each in ("93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34")
    )
    assert may_reach("10.1.2.3", [ip_network("10.1.0.0/16")])
    assert not may_reach("10.2.2.3", [ip_network("10.1.0.0/16")])


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "0x7f.0.0.1", "2130706433"]
)
def test_a_redirect_may_not_lead_to_a_private_address(site, other_site, tmp_path, host):
    other_site.pages["/inside"] = rss(item("cup"))
    site.pages["/feed"] = (301, {"Location": f"http://{host}:{other_site.port}/inside"}, b"")
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        assert "private address" in problem(gatherer)
    assert (other_site.requests, gatherer.sent) == ([], [])


def test_a_redirect_may_not_lead_to_a_file(site, tmp_path):
    (tmp_path / "feed.xml").write_bytes(rss(item("cup")))
    site.pages["/feed"] = (302, {"Location": (tmp_path / "feed.xml").as_uri()}, b"")
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        assert "not http or https" in problem(gatherer)
    assert gatherer.sent == []


def test_a_list_on_the_web_may_not_name_files_or_private_addresses(site, other_site, tmp_path):
    (tmp_path / "feed.xml").write_bytes(rss(item("cup")))
    site.pages["/list"] = opml([other_site.url("/inside"), (tmp_path / "feed.xml").as_uri()])
    with running(tmp_path, {"url": site.url("/list")}) as gatherer:
        wait_until(lambda: any("private" in feed.problem for feed in gatherer.list_feeds().feeds))
        assert len(gatherer.list_feeds().feeds) == 2
    assert (other_site.requests, gatherer.sent) == ([], [])


def test_an_items_link_may_not_lead_to_a_private_address(site, other_site, tmp_path):
    site.pages["/feed"] = rss(item("cup", link=other_site.url("/inside")))
    with running(tmp_path, {"url": site.url("/feed"), "full_text": True}) as gatherer:
        assert "private address" in problem(gatherer)
    assert (other_site.requests, gatherer.ids()) == ([], ["cup"])


def test_credentials_go_to_the_feeds_own_host_alone_and_are_never_shown(
    site, other_site, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG, "newsloom")
    path = "/private/pathSECRET0123456789/feed"
    site.pages[path] = rss(
        item("ferry", link="story"), item("cup", link="?page=2"), {"category": "bad"}
    )
    url = site.url(f"{path}?token=querySECRET").replace("//", "//desk:passwordSECRET@")
    feed = {"url": url, "api_key": "keySECRET"}
    with running(tmp_path, feed, allow_private=["127.0.0.0/8"]) as gatherer:
        wait_until(lambda: gatherer.sent)
        site.pages[path] = (302, {"Location": other_site.url("/elsewhere")}, b"")
        wait_until(lambda: gatherer.health().failures)
        visible = f"{gatherer.list_feeds()} {gatherer.problems} {gatherer.sent}"
    own, other = site.requests[0].headers, other_site.requests[0].headers
    assert own["x-api-key"] == "keySECRET"
    assert base64.b64decode(own["Authorization"].split()[1]) == b"desk:passwordSECRET"
    assert [other[name] for name in ("x-api-key", "Authorization", "Referer")] == [None] * 3
    assert "SECRET" not in visible + str([vars(record) for record in caplog.records])


def test_names_are_readable_and_distinct():
    assert (
        name_for("https://me:pw@news.example/world/rss-2024.xml")
        == "news.example/world/rss-2024.xml"
    )
    assert name_for("https://news.example/rss?desk=1") != name_for(
        "https://news.example/rss?desk=2"
    )
    assert shown("https://news.example/f/9f8b7c6d5e/rss?key=1") == "https://news.example/f/***/rss"


@pytest.mark.parametrize("packed", [False, True])
def test_an_answer_past_the_size_limit_is_refused(site, tmp_path, monkeypatch, packed):
    monkeypatch.setattr(client, "MAX_BYTES", 1 << 20)
    body = rss(item("cup"), head=" " * (4 << 20))
    site.pages["/feed"] = (
        (200, {"Content-Encoding": "gzip"}, gzip.compress(body)) if packed else body
    )
    with running(tmp_path, {"url": site.url("/feed")}) as gatherer:
        assert "over the limit of 1 MiB" in problem(gatherer)


def test_an_answer_that_drips_is_given_up(site, tmp_path):
    def drip(request):
        request.out.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not site.closing.is_set():
            request.out.write(b" ")
            time.sleep(0.02)

    site.pages["/feed"] = drip
    with running(tmp_path, {"url": site.url("/feed")}, timeout=0.3) as gatherer:
        assert problem(gatherer) == "no full answer in 0.3 s"

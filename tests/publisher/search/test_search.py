import re
from datetime import datetime

import grpc
import pytest
from google.protobuf import json_format

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import PRECISION_DAY
from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.domain.errors import UserError
from newsloom.domain.times import to_ms
from newsloom.publisher.search import results
from tests.publisher.wire import FERRY, START_MS
from tests.support import ROOT

MAIN = "/v1/channels/main"


def ms(text):
    return to_ms(datetime.fromisoformat(text))


def pages(wire, **asked):
    found = [wire.publisher.search(api.SearchRequest(**asked))]
    while page := found[-1].next_page:
        found.append(wire.publisher.search(api.SearchRequest(**asked, page=page)))
    return found


def keys_in(found):
    groups = [group for page in found for group in page.groups]
    return [f"{group.channel} {article.key}" for group in groups for article in group.articles]


def copy_to(wire, channel):
    entries = [LogEntry.FromString(entry.SerializeToString()) for entry in wire.log]
    for entry in entries:
        entry.channel = channel
    wire.archive.apply(entries)


@pytest.mark.parametrize("window", [2, 2_000])
def test_pages_reach_every_match_in_each_channel(news, monkeypatch, window):
    monkeypatch.setattr(results, "WINDOW", window)
    copy_to(news, "port")
    copy_to(news, "sport")
    for channels, searched in (
        ([], ["main"]),
        (["sport", "port", "port"], ["port", "sport"]),
        (["*"], ["main", "port", "sport"]),
    ):
        found = pages(news, query="ferry OR bank", channels=channels, limit=1)
        expected = [f"{channel} k{number}" for channel in searched for number in range(1, 6)]
        assert sorted(keys_in(found)) == expected
        assert [one.channel for one in found[0].searched] == searched


def test_a_threads_matches_come_in_pages_whatever_the_window(news, monkeypatch):
    monkeypatch.setattr(results, "WINDOW", 1)
    news.add(FERRY[0] + " again", published_ms=START_MS)
    found = pages(news, query="ferry OR bank", thread=1, per_thread=3)
    assert keys_in(found) == ["main k3", "main k2", "main k1", "main k6"]
    assert [page.matches for page in found] == [4, 4]
    assert news.found(since_ms=0, thread=4) == ["k4", "k5"]


def test_through_leaves_out_later_arrivals(news):
    assert (
        news.found("ferry", through=2) == news.found("ferry", through=2, thread=1) == ["k1", "k2"]
    )
    assert news.found("rescued", through=2**64 - 1) == ["k2"]


@pytest.mark.parametrize(("zone", "offset"), [("America/New_York", "-05"), ("Asia/Tokyo", "+09")])
def test_a_local_day_holds_the_articles_dated_to_that_day(wire, zone, offset):
    for day in ("03", "04", "05"):
        wire.add("Tide", published_ms=ms(f"2025-03-{day}"), precision=PRECISION_DAY)
    for time in ("03T23:59", "04T00:00", "04T23:59", "05T00:00"):
        wire.add("Tide", published_ms=ms(f"2025-03-{time}{offset}"))
    since, until = (ms(f"2025-03-{day}T00:00{offset}") for day in ("04", "05"))
    assert wire.found(since_ms=since, until_ms=until, zone=zone) == ["k2", "k5", "k6"]
    assert wire.found(until_ms=since, zone=zone) == ["k1", "k4"]


@pytest.mark.parametrize(
    "asked", [{"zone": "Mars/Base"}, {"channels": ["*"], "thread": 1}, {"page": "main:x,0"}]
)
def test_a_senseless_search_is_refused(news, asked):
    with pytest.raises(UserError):
        news.found("ferry", **asked)


def test_sources_are_listed_once_and_go_with_their_last_article(served, news):
    news.add("Tide tables", source="COAST POST")
    key = news.add("Harvest fair", source="Postbridge Herald")
    assert served.client.sources().sources == ["Capital Wire", "COAST POST", "Postbridge Herald"]
    assert served.client.sources(" pOST").sources == ["Postbridge Herald", "COAST POST"]
    news.kill(key)
    listed = served.http.get(f"{MAIN}/sources?limit=1").json()
    assert (listed["sources"], listed["partial"]) == (["Capital Wire"], True)
    assert served.client.sources("herald").sources == []


def test_a_query_by_http_and_grpc(served, news):
    copy_to(news, "port")
    query = "name:Marigold NOT rescued"
    for path, channels, matches in ((f"{MAIN}/search", [], 2), ("/v1/search", ["*"], 4)):
        answer = served.client.search(query=query, channels=channels)
        text = served.http.get(path, params={"query": query}).text
        assert json_format.Parse(text, api.SearchResponse()) == answer
        assert answer.matches == matches
    assert served.http.get("/v1/search?q=ferry&channels=port&channels=none").status_code == 404
    refusal = served.http.get(f"{MAIN}/search", params={"query": "oil (gas"})
    with pytest.raises(grpc.RpcError) as failure:
        served.client.search(query="oil (gas")
    assert (refusal.status_code, failure.value.code().name) == (400, "INVALID_ARGUMENT")
    assert refusal.json()["error"] == failure.value.details()


def test_no_route_takes_a_single_value_twice(served):
    refused = set()
    for path, methods in served.http.get("/openapi.json").json()["paths"].items():
        address = re.sub(r"{\w+}", "1", path.replace("{channel}", "main"))
        for method, operation in methods.items():
            for one in operation["parameters"]:
                if one["schema"]["type"] != "array":
                    answer = served.http.request(method, address, params=[(one["name"], "")] * 2)
                    assert answer.status_code == 400, (path, one["name"])
                    refused.add(answer.json()["error"])
    assert "q is given more than once, and takes one value" in refused


def test_the_manuals_example_runs(served, capsys):
    manual = (ROOT / "docs/search.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example.replace("127.0.0.1:8471", served.grpc_address))
    assert capsys.readouterr().out.startswith("main 2 ")
    for query in re.findall(r"^\| `(.+?)` \|", manual.partition("## Names")[0], re.MULTILINE):
        served.client.search(query=query)

"""Making watches, and each way that their alerts arrive."""

import json
import re
import shutil
from contextlib import closing
from ipaddress import ip_network
from itertools import islice

import feedparser
from cloudevents.core.bindings.http import HTTPMessage, from_http_event
from google.protobuf import json_format
from markdown_it import MarkdownIt
from standardwebhooks import Webhook as Verifier

from newsloom.client import Client
from newsloom.contracts import watches_pb2 as api
from newsloom.publisher.watches.messages import as_chat_message
from newsloom.publisher.watches.store import Saved
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.producer import Producer
from scripts.local.process import spare_port
from tests.publisher.receiver import SECRET
from tests.publisher.test_client import code_of
from tests.publisher.test_worker import replica
from tests.publisher.wire import BANK, FERRY, serving
from tests.support import ROOT, wait_until

LOOPBACK = [ip_network("127.0.0.1/32")]
WATCH = {"name": "Ferry & co?", "query": "ferry", "notify": "article"}
PATH = "/watches/Ferry%20%26%20co%3F"


def test_a_watchs_life_over_http(served, news):
    http = served.http
    made = http.post("/v1/watches", json=WATCH)
    assert (made.status_code, made.json()["watch"]["channels"]) == (201, ["*"])
    assert http.post("/v1/watches", json=WATCH).status_code == 409
    http.post("/v1/watches", json={"name": "bank", "thread": 4}).raise_for_status()
    first = http.get("/v1/watches?limit=1").json()
    second = http.get("/v1/watches", params={"page": first["next_page"]}).json()
    assert [each["name"] for each in first["watches"] + second["watches"]] == [
        WATCH["name"],
        "bank",
    ]

    news.add(*(f"Ferry <b>{word}</b>" for word in ("sails", "docks", "rusts")))
    whole = http.get(f"/v1{PATH}/alerts?after=0")
    alerts = whole.json()["alerts"]
    by_grpc = served.client.alerts(WATCH["name"], after=0).alerts
    by_http = json_format.Parse(whole.text, api.ListAlertsResponse()).alerts
    assert [each.article for each in by_http] == [each.article for each in by_grpc]
    assert alerts[0]["link"] == f"{http.base_url}/#/main/thread/6?article=k6"
    page = http.get("/v1/alerts?after=0&limit=2").json()
    assert (page["alerts"], page["more"]) == (alerts[:2], True)
    assert http.get(f"/v1/alerts?after={page['sequence']}").json()["alerts"] == alerts[2:]
    assert http.get("/v1/alerts?limit=2").json()["alerts"] == alerts[1:]
    assert http.get(f"/v1/alerts?before={alerts[1]['sequence']}").json()["alerts"] == alerts[:1]

    news.kill("k6")
    document = http.get(f"{PATH}.atom")
    feed = feedparser.parse(document.content)
    assert (feed.bozo, len(feed.entries), feed.entries[0].nl_kind) == (False, 4, "withdrawal")
    assert (feed.entries[1].title, feed.entries[1].link) == (
        "Ferry <b>rusts</b>",
        alerts[2]["link"],
    )
    assert "sails" not in document.text
    assert (
        http.get(f"{PATH}.atom", headers={"If-None-Match": document.headers["etag"]}).status_code
        == 304
    )

    changed = http.patch(f"/v1{PATH}", json={"notify": "new_thread"}).json()
    assert (changed["watch"]["query"], changed["watch"]["notify"]) == ("ferry", "new_thread")
    assert http.get(f"/v1{PATH}").json() == changed
    assert http.delete(f"/v1{PATH}").status_code == 200
    assert http.get(f"/v1{PATH}/alerts").status_code == 404


def test_bad_watches_are_refused(served):
    for fields, status, words in (
        ({"name": "a/b"}, 400, "no slash"),
        ({"name": ".."}, 400, "needs a name"),
        ({"query": "oil (gas"}, 400, "character 5"),
        ({"query": ""}, 400, "a query or a thread"),
        ({"notify": "loudly"}, 400, "new_thread, development, article"),
        ({"thread": 77}, 404, "no thread 77"),
        ({"thread": 1, "channels": ["*"]}, 400, "one channel"),
        ({"thread": 1, "notify": "new_thread"}, 400, "no new one"),
        ({"slack": "ftp://127.0.0.1/"}, 400, "http or https"),
        ({"webhook": f"http://127.0.0.1:{served.port}/", "secret": "é"}, 400, "whsec_"),
    ):
        answer = served.http.post("/v1/watches", json=WATCH | fields)
        assert (answer.status_code, words in answer.json()["error"]) == (status, True), fields
    assert served.client.watches() == []


def test_streams_replay_and_go_on_over_a_restart(wire):
    port = spare_port()
    with Client(f"127.0.0.1:{port}") as client:
        alerts = client.follow_alerts("ferry", after=0)
        with serving(wire, grpc_port=port):
            client.watch("ferry", "ferry", "article")
            wire.add(FERRY[0])
            first = next(alerts)
        wire.add(FERRY[1])
        with serving(wire, grpc_port=port) as served:
            assert (first.key, next(alerts).key) == ("k1", "k2")
            headers = {"Accept": "text/event-stream", "Last-Event-ID": str(first.sequence)}
            with served.http.stream("GET", "/v1/watches/ferry/alerts", headers=headers) as stream:
                data = (json.loads(line[5:]) for line in stream.iter_lines() if "data:" in line)
                assert [each.get("key") for each in islice(data, 2)] == [None, "k2"]
                wire.add(BANK[0], FERRY[2])
                assert next(data)["key"] == next(alerts).key == "k4"
                client.delete_watch("ferry")
                assert list(data) == []
            assert code_of(lambda: next(alerts)) == "NOT_FOUND"


def test_a_signed_webhook_is_retried_over_a_restart_without_killed_text(wire, receiver):
    receiver.status = 500
    with serving(wire, allow_private=LOOPBACK) as served:
        served.client.watch("ferry", "ferry", "article")
        wire.add("Ferry fares go up")
        secret = served.client.change_watch("ferry", webhook=receiver.url + "hidden").secret
        wire.add(*FERRY[:2])
        wait_until(lambda: served.client.get_watch("ferry").problem == "webhook: 500")
        shown = served.http.get("/v1/watches/ferry")
        assert "hidden" not in shown.text
        assert secret not in shown.text
        served.http.patch("/v1/watches/ferry", json={"webhook": shown.json()["watch"]["webhook"]})
    wire.kill("k2")
    receiver.status = 200
    with serving(wire, allow_private=LOOPBACK) as served:
        wait_until(lambda: len(receiver.taken) == 3)
        assert served.client.get_watch("ferry").problem == ""
    for headers, body in receiver.taken:
        Verifier(secret).verify(body, headers)
        assert b"aground" not in body
    events = [from_http_event(HTTPMessage(*each)) for each in receiver.taken]
    assert [(each.get_type(), each.get_data()["key"]) for each in events] == [
        ("newsloom.alert.match", "k2"),
        ("newsloom.alert.match", "k3"),
        ("newsloom.alert.withdrawal", "k2"),
    ]
    assert receiver.refused[0][0]["webhook-id"] == receiver.taken[0][0]["webhook-id"]


def test_no_number_is_used_again_after_a_restore(wire):
    store, backup = wire.folder / "watches.sqlite", wire.folder / "backup"
    with serving(wire) as served:
        served.client.watch("ferry", "ferry")
    shutil.copy(store, backup)
    wire.add(FERRY[0])
    with serving(wire) as served:
        lost = served.client.alerts().sequence
    shutil.copy(backup, store)
    with serving(wire) as served:
        assert len(served.client.alerts(after=lost).alerts) == 1


def test_destinations_need_the_editing_token_and_an_allowed_address(wire, receiver):
    tokens = {"token": "editor-token", "read_token": "reader-token"}
    with (
        serving(wire, allow_private=LOOPBACK, **tokens) as served,
        Client(served.grpc_address, token="reader-token") as reader,
        Client(served.grpc_address, token="editor-token") as editor,
    ):
        by_name = receiver.url.replace("127.0.0.1", "localhost")
        editor.watch("ferry", "ferry", slack=receiver.url, webhook=by_name)
        assert code_of(lambda: reader.watch("x", "x", slack=receiver.url)) == "PERMISSION_DENIED"
        assert code_of(lambda: reader.change_watch("ferry", slack="")) == "PERMISSION_DENIED"
        served.http.headers["Authorization"] = "Bearer reader-token"
        assert served.http.post("/v1/watches", json=WATCH).status_code == 403
        assert served.http.patch("/v1/watches/ferry", json={}).status_code == 403
        assert served.http.delete("/v1/watches/ferry").status_code == 403
        assert served.http.get("/v1/watches/ferry/alerts").status_code == 200
    with serving(wire) as served:
        for url in (receiver.url, by_name):
            refusal = served.http.post("/v1/watches", json=WATCH | {"slack": url})
            assert "allow_private" in refusal.json()["error"]
        wire.add(FERRY[0])
        wait_until(lambda: served.client.get_watch("ferry").problem.count("private address") == 2)
    assert receiver.taken == []


def test_article_text_stays_text_in_a_chat():
    hostile = "<!channel> @all *AT&T* _x_ ~~y~~ `z` [a](https://b.example) ![c](d) :smile: ||e||"
    article = {"title": hostile, "source": "<@U1>", "differentia": ["&" * 3_000]}
    alert = api.Alert(watch="w", article=article, news="# Big\n> ~town-square", link="http://h/#/1")
    text = json.loads(as_chat_message(Saved(), alert).body)["text"]
    *lines, link = text.split("\n")
    assert (len(lines), link, len(text) < 2_000) == (3, "http://h/#/1", True)
    assert "&lt;!channel&gt;" in text
    assert not re.search(r"[<>*_~`|]|@\w|://|:smile:|&(?!amp;|lt;|gt;)", "".join(lines))
    html = MarkdownIt("js-default").render(text)
    assert set(re.findall(r"<(\w+)", html)) == {"p"}


def test_the_manuals_example_runs(wire, capsys, receiver):
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/watches.md").read_text(), re.DOTALL
    )
    with serving(wire, allow_private=LOOPBACK) as served:
        example = example.replace("127.0.0.1:8471", served.grpc_address)
        example = re.sub(r"https://hooks[^\"]+", receiver.url, example)
        making, _, following = example.partition("    for alert in")
        scope = {"news": lambda: wire.add(FERRY[0])}
        exec(f"{making}    news()\n    for alert in{following}        break", scope)
        [(_, body)] = wait_until(lambda: receiver.taken)
    assert FERRY[0] in capsys.readouterr().out
    assert json.loads(body)["text"].startswith(f"ferries · {FERRY[0]}\nMatched: Ferry")


def test_a_cluster_sends_each_alert_once_through_a_rebuild_and_a_wiped_redis(
    wire, cluster, receiver, tmp_path
):
    sent = 0

    def publish():
        nonlocal sent
        with closing(Producer(cluster)) as producer:
            producer.send(tail.records(cluster.topics, wire.log[sent:]))
        sent = len(wire.log)

    def publisher(name):
        return replica(cluster, tmp_path / name, allow_private=LOOPBACK)

    def numbered(client, count):
        wait_until(lambda: len(client.alerts("ferry", after=0).alerts) >= count)
        return [(each.sequence, each.key) for each in client.alerts("ferry", after=0).alerts]

    with publisher("a") as first, publisher("b") as second:
        first.watch("ferry", "ferry", "article", webhook=receiver.url, secret=SECRET)
        first.watch("gone", "bank")
        second.delete_watch("gone")
        assert code_of(lambda: second.watch("ferry", "boat")) == "ALREADY_EXISTS"
        for title in FERRY + BANK:
            wire.add(title)
            publish()
        alerts = numbered(first, 3)
        assert numbered(second, 3) == alerts
        wait_until(lambda: len(receiver.taken) == 3)
    for key in cluster.redis().scan_iter(cluster.key("*")):
        cluster.redis().unlink(key)
    wire.kill("k2")
    publish()
    with publisher("a") as restarted, publisher("c") as rebuilt:
        assert numbered(rebuilt, 4)[:3] == alerts
        assert numbered(restarted, 4) == numbered(rebuilt, 4)
        assert [watch.name for watch in rebuilt.watches()] == ["ferry"]
        wait_until(lambda: len(receiver.taken) >= 4)
    assert [json.loads(body)["data"]["key"] for _, body in receiver.taken] == [
        "k1",
        "k2",
        "k3",
        "k2",
    ]

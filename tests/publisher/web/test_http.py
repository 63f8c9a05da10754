import json
from contextlib import closing

import pytest
from google.protobuf import json_format
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from newsloom.contracts import publisher_pb2 as api
from newsloom.publisher.settings import PublisherSettings
from tests.publisher.wire import FERRY, serving, silent_subscriber
from tests.support import wait_until

MAIN = "/v1/channels/main"
STREAM = {"Accept": "text/event-stream"}


def events(response):
    event = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            event[name] = value
        elif "event" in event:
            yield event["event"], event.get("id"), json.loads(event["data"])
            event = {}


def test_http_and_grpc_give_the_same_messages(served):
    for path, answer in (
        ("threads?order=largest", served.client.threads("largest")),
        ("threads/1", served.client.thread(1)),
        ("search?q=ferry", served.client.search("ferry")),
        ("lookup?article=id-2", served.client.lookup("id-2")),
        ("threads/1/catch-up", served.client.catch_up(1)),
    ):
        over_http = json_format.Parse(served.http.get(f"{MAIN}/{path}").text, type(answer)())
        assert over_http == answer


def test_openapi_is_valid_and_describes_the_answers(served):
    description = served.http.get("/openapi.json").json()
    validate(description)
    for path in ("threads", "threads/{thread}", "updates"):
        operation = description["paths"][f"/v1/channels/{{channel}}/{path}"]["get"]
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        query = {"after": 0} if path == "updates" else {}
        answer = served.http.get(f"{MAIN}/{path.format(thread=1)}", params=query).json()
        OAS31Validator(schema | {"components": description["components"]}).validate(answer)
        assert answer["sequence"] == 5


def test_a_merged_id_redirects(served, news):
    news.command(merge={"absorbed": 4, "survivor": 1})
    for path in (f"{MAIN}/threads/{{}}?bodies=true", "/channels/main/threads/{}.cdf"):
        answer = served.http.get(path.format(4))
        assert answer.status_code == 308
        assert answer.next_request.url.raw_path.decode() == path.format(1)
    assert served.client.thread(4).thread.id == 1


def test_a_mistake_is_named(served):
    for path, status, message in (
        ("/v1/channels/sport/threads", 404, "no channel 'sport'"),
        (f"{MAIN}/threads/2", 404, "no thread 2"),
        (f"{MAIN}/threads/{2**64 - 1}", 404, "no thread"),
        (f"{MAIN}/threads/{2**64}", 400, "thread must be a whole number"),
        (f"{MAIN}/updates?thread=77", 404, "no thread 77"),
        (f"{MAIN}/updates?after=-1", 400, "after must be a whole number"),
        (f"{MAIN}/threads?order=best", 400, "latest, breaking, largest"),
        (f"{MAIN}/threads?limit=201", 400, "at most 200"),
        (f"{MAIN}/threads?page=x", 400, "next_page"),
        (f"{MAIN}/threads?lmit=1", 400, "no parameter 'lmit'"),
        (f"{MAIN}/search?q=a&since=2025", 400, "ISO 8601"),
        (f"{MAIN}/search?q=a&since=1741000000", 400, "milliseconds"),
        ("/nothing", 404, "not found"),
        ("/%2e%2e/settings.py", 404, "not found"),
        ("/a%00.js", 404, "not found"),
    ):
        answer = served.http.get(path)
        assert (answer.status_code, message in answer.json()["error"]) == (status, True), path
    for body in (b"", b"[]", b"{}", b"\xff", b'{"mege": {}}', b"[" * 100_000, b'{"id":"\\ud800"}'):
        assert served.http.post(f"{MAIN}/commands", content=body).status_code == 400, body[:20]
    assert served.http.post(f"{MAIN}/match", content=b" " * (5 << 20)).status_code == 413


def test_times_are_read_as_people_write_them(served):
    for query, matches in (
        ("since=2025-03-03&until=2025-03-03", 3),
        ("since=2025-03-03T15:00+02:00", 2),
        ("since=2025-03-03 14:00", 1),
        ("until=1741007200000&source=", 1),
    ):
        assert served.http.get(f"{MAIN}/search?q=ferry&{query}").json()["matches"] == matches


def test_timelines_are_files_to_save(served):
    answer = served.http.get(f"{MAIN}/search/timeline?q=ferry&format=csv")
    assert answer.headers["content-disposition"] == 'attachment; filename="search.csv"'
    assert len(answer.content.decode("utf-8-sig").splitlines()) == 4
    assert served.http.get(f"{MAIN}/threads/1/timeline").text.startswith("# ")


def test_match_names_the_thread_and_adds_nothing(served, news):
    answer = served.http.post(f"{MAIN}/match", json={"title": FERRY[1] + " safely"}).json()
    assert (answer["thread"]["id"], answer["parents"][0]["article"]["key"]) == (1, "k2")
    assert not served.client.match("Harvest festival begins").HasField("thread")
    assert news.sequence == 5


def test_a_command_gives_its_outcome_and_is_safe_to_repeat(served, news):
    def send(**command):
        answer = served.http.post(f"{MAIN}/commands", json=command)
        return answer.status_code, answer.json()

    status, killed = send(id="once", kill={"key": "k2"})
    assert (status, killed["outcome"]["state"]) == (200, "STATE_APPLIED")
    assert send(id="once", kill={"key": "k2"}) == (200, killed)
    assert served.http.get(f"{MAIN}/commands/once").json() == killed
    assert send(split={"thread": 1, "keys": ["k3"]})[1]["outcome"]["started"] == 7
    status, refused = send(merge={"absorbed": 1, "survivor": 1})
    assert (status, bool(refused["outcome"]["rejection"])) == (409, True)
    assert send(kill={"key": "k2"})[0] == 404
    served.client.send(api.SendCommandRequest(rename={"thread": 1, "title": " The\nferry "}))
    assert served.client.thread(1).thread.title == "The ferry"


def test_an_unanswered_command_is_pending(served, news, monkeypatch):
    monkeypatch.setattr("newsloom.publisher.api.COMMAND_SECONDS", 0)
    monkeypatch.setattr(news, "Edit", lambda request: None)
    assert served.http.post(f"{MAIN}/commands", json={"kill": {"key": "k1"}}).status_code == 202


def test_server_sent_events_resume_and_go_on_live(served, news):
    headers = STREAM | {"Last-Event-ID": "3"}
    with served.http.stream("GET", f"{MAIN}/updates?after=0", headers=headers) as response:
        stream = events(response)
        assert [next(stream)[:2] for _ in range(3)] == [
            ("cursor", "3"),
            ("update", "4"),
            ("update", "5"),
        ]
        news.kill("k2")
        assert next(stream)[2]["removed_keys"] == ["k2"]
        with served.http.stream("GET", f"{MAIN}/updates?after=0", headers=STREAM) as late:
            late_stream = events(late)
            assert "rescued" not in str([next(late_stream) for _ in range(7)])


def test_a_shared_page_is_not_served_after_a_kill(served, news):
    first = served.client.follow(after=0)
    assert "rescued" in str([next(first) for _ in range(5)])
    news.kill("k2")
    second = served.client.follow(after=0)
    assert "rescued" not in str([next(second) for _ in range(6)])


def test_a_filtered_stream_moves_its_cursor_past_what_it_drops(served):
    with served.http.stream("GET", f"{MAIN}/updates?after=0&q=rescued", headers=STREAM) as response:
        stream = events(response)
        assert [next(stream)[:2] for _ in range(3)][1:] == [("update", "2"), ("cursor", "5")]


def test_a_cursor_from_another_history_gets_a_reset(served, monkeypatch):
    monkeypatch.setattr("newsloom.publisher.api.LAG_SECONDS", 0)
    assert served.http.get(f"{MAIN}/updates?after=99").json()["reset"]
    with served.http.stream("GET", f"{MAIN}/updates?after=99", headers=STREAM) as response:
        position = {"sequence": 5, "history": served.client.threads().history}
        assert list(events(response)) == [("reset", None, position)]


def test_a_client_that_never_reads_holds_up_nobody(served, news):
    with closing(silent_subscriber(served.port)):
        for _ in range(10):
            news.add("Long read", body="." * 900_000, language="en")
        news.kill("k2")
        quick = served.client.follow(after=0, bodies=True)
        assert [next(quick).sequence for _ in range(16)] == list(range(1, 17))
        assert served.http.get(f"{MAIN}/threads").status_code == 200


def test_subscribers_past_the_limit_are_refused_until_one_leaves(news, monkeypatch):
    monkeypatch.setattr("newsloom.publisher.web.events.MAX_SUBSCRIBERS", 1)

    def status():
        with served.http.stream("GET", f"{MAIN}/updates", headers=STREAM) as response:
            return response.status_code

    with serving(news) as served:
        with served.http.stream("GET", f"{MAIN}/updates", headers=STREAM):
            assert status() == 503
        wait_until(lambda: status() == 200)


def test_nothing_is_served_until_caught_up(news):
    with serving(news, ready=lambda: False) as served:
        for path in ("/healthz", "/v1/channels", f"{MAIN}/updates", "/channels/main/index.cdf"):
            assert served.http.get(path).status_code == 503
        assert served.http.get("/livez").status_code == 200


def test_other_web_pages_are_refused(served, news):
    for headers in (
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "localhost@rebound.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ):
        kill = served.http.post(f"{MAIN}/commands", json={"kill": {"key": "k1"}}, headers=headers)
        read = served.http.get(f"{MAIN}/threads", headers=headers)
        assert (kill.status_code, read.status_code) == (403, 403), headers
    assert news.sequence == 5
    own = {"Host": f"[::1]:{served.port}", "Origin": f"http://[::1]:{served.port}"}
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for headers in (own, link):
        page = served.http.get("/", headers=headers)
        assert page.status_code == 200
        assert page.headers["content-security-policy"].startswith("default-src 'self';")


def test_a_proxys_address_is_allowed_and_used_in_links(news):
    with serving(news, PublisherSettings(public_url="https://desk.example/loom")) as served:
        headers = {"Host": "desk.example", "Origin": "https://desk.example"}
        index = served.http.get("/channels/main/index.cdf", headers=headers).text
    assert '"https://desk.example/loom/channels/main/threads/1.cdf"' in index


@pytest.fixture
def guarded(news):
    with serving(news, token="editor-token", read_token="reader-token") as served:
        yield served


def test_with_a_token_every_call_but_health_needs_it(guarded):
    reader = {"Authorization": "Bearer reader-token"}
    paths = guarded.http.get("/openapi.json", headers=reader).json()["paths"]
    calls = [(method, path) for path, methods in paths.items() for method in methods]
    calls += [("get", path) for path in ("/", "/metrics", "/openapi.json", "/v1/access")]
    for method, path in calls:
        path = path.format(channel="main", thread=1, id="x", name="x")
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic %"}):
            assert guarded.http.request(method, path, headers=headers).status_code == 401, path
    assert guarded.http.get("/healthz").status_code == 200
    assert guarded.http.get("/channels/main/index.atom", auth=("me", "reader-token")).is_success


def test_reading_and_editing_are_apart(guarded):
    for token, may_edit in (("reader-token", False), ("editor-token", True)):
        headers = {"Authorization": f"Bearer {token}"}
        assert guarded.http.get("/v1/access", headers=headers).json() == {"may_edit": may_edit}
        mute = guarded.http.post(f"{MAIN}/commands", json={"mute": {"thread": 1}}, headers=headers)
        assert mute.status_code == (200 if may_edit else 403)
    reader = {"Authorization": "Bearer reader-token"}
    assert guarded.http.post(f"{MAIN}/articles", content="{}", headers=reader).status_code == 403

"""Revisions, kills and embargoes, from a push to every output and to the disk."""

import base64
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from newsloom.sample import ARTICLES
from tests.support import wait_until

SETTINGS = """
[publisher]
export = "site"
export_url = "https://static.example/"

[[publisher.webhooks]]
name = "desk"
url = "http://127.0.0.1:{port}/"
secret = "whsec_{secret}"
bodies = true
"""


def story(marker, **fields):
    """Joins the sample's port strike, so that it has arcs and shares a thread's documents."""
    return {
        "title": f"Calder Bay dockers strike: mediator {marker} meets union and Portalis",
        "body": f"Mediator {marker} met the dockers' union over automated cranes at Calder Bay.",
        "published": "2025-03-08T12:00:00Z",
        **fields,
    }


@pytest.fixture
def delivered(tmp_path):
    """The bodies that a webhook has received."""
    bodies = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        secret = base64.b64encode(bytes(range(32))).decode()
        settings = SETTINGS.format(port=server.server_port, secret=secret)
        (tmp_path / "newsloom.toml").write_text(settings)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield bodies
        server.shutdown()


def served(running, marker):
    """The outputs that show it."""
    paths = ["/v1/feeds", "/metrics", "/channels/main/index.cdf", "/channels/main/index.atom"]
    under = ["threads?limit=200", "updates?after=0&limit=1000&bodies=true", "chains"]
    under += ["search?q=dockers&per_thread=200", "lattice/terms?top=5000", "lattice/browse"]
    for thread in {e["thread"]["id"] for e in running.get("search", q="Calder")["groups"]}:
        paths += [f"/channels/main/threads/{thread}.{form}" for form in ("cdf", "xml", "atom")]
        under += [f"threads/{thread}{end}" for end in ("?bodies=true", "/catch-up", "/timeline")]
    paths += [f"/v1/channels/main/{path}" for path in under]
    texts = {path: running.http.get(path).raise_for_status().text for path in paths}
    found = [path for path, text in texts.items() if marker.lower() in text.lower()]
    return found + ["search"] * running.get("search", q=marker)["matches"]


def stored(folder, marker):
    def holds(path):
        try:
            return marker.lower().encode() in path.read_bytes().lower()
        except (FileNotFoundError, IsADirectoryError):
            return False

    return [path.name for path in folder.rglob("*") if holds(path)]


def test_a_revision_replaces_and_a_kill_erases(embedded, delivered, tmp_path):
    running = embedded(ARTICLES, "--window", 30).caught_up()
    site = tmp_path / "site"
    running.post("articles", story("Quorbix", id="talks", version="1"))
    assert "search" in served(running, "Quorbix")
    wait_until(lambda: "Quorbix" in "".join(delivered) and stored(site, "Quorbix"))

    running.post("articles", story("Zelmarch", id="talks", version="2"))
    assert running.articles()["talks"]["revision"] == 2
    assert served(running, "Quorbix") == []
    wait_until(lambda: stored(site, "Zelmarch"))
    assert stored(running.data, "Zelmarch")

    running.post("articles", {"id": "talks", "version": "3", "status": "canceled"})
    assert served(running, "Zelmarch") == []
    assert stored(running.data, "Zelmarch") == stored(running.data, "Quorbix") == []
    wait_until(lambda: not stored(site, "Zelmarch"))

    credits = {"author": "Ann Vexholm", "image_url": "https://news.example/Vexholm.jpg"}
    running.post("articles", story("Yarrowick", id="killed-by-an-editor", **credits))
    assert running.articles()["killed-by-an-editor"].items() >= credits.items()
    running.post("commands", {"kill": {"key": running.articles()["killed-by-an-editor"]["key"]}})
    assert served(running, "Yarrowick") == served(running, "Vexholm") == []
    assert stored(running.data, "Yarrowick") == stored(running.data, "Vexholm") == []

    # It left the window long ago.
    assert served(running, "holidayed")
    running.post("articles?feed=files", {"id": "sample-001", "status": "canceled"})
    assert "sample-001" not in running.articles()
    assert stored(running.data, "holidayed") == []
    assert stored(tmp_path, "Zelmarch") == []  # the log too


def test_an_embargo_outlasts_a_crash_and_a_kill_reaches_what_is_held(embedded, delivered, tmp_path):
    def after(seconds):
        return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()

    first = embedded(ARTICLES).caught_up()
    first.post("articles", story("Fenwhistle", id="later", embargo_until=after(3600)))
    first.post("articles", story("Grimsolde", id="pulled", embargo_until=after(3600)))
    first.post("articles", {"id": "pulled", "status": "canceled"})
    assert stored(first.data, "Grimsolde") == []
    first.post("articles", story("Hobbleknap", id="soon", embargo_until=after(1)))
    first.kill()

    second = embedded(ARTICLES).caught_up()
    wait_until(lambda: "soon" in second.articles() and "Hobbleknap" in "".join(delivered))
    assert served(second, "Fenwhistle") == served(second, "Grimsolde") == []
    assert "Fenwhistle" not in "".join(delivered)
    assert stored(tmp_path / "site", "Fenwhistle") == []
    assert sum(feed["held"] for feed in second.http.get("/v1/feeds").json()["feeds"]) == 1


def test_no_later_version_outlives_an_editors_kill(embedded, delivered, tmp_path):
    def push(running, marker, version, **fields):
        answer = running.post("articles", story(marker, id="talks", version=version, **fields))
        return answer["receipts"][0]["outcome"]

    def after(seconds):
        return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()

    first = embedded(ARTICLES).caught_up()
    push(first, "Quorbix", "1")
    sequel = {"body": "Fenwhistle will announce a settlement.", "embargo_until": after(3600)}
    assert push(first, "Fenwhistle", "2", **sequel) == "OUTCOME_HELD"
    first.post("commands", {"kill": {"key": first.articles()["talks"]["key"]}})
    assert stored(first.data, "Fenwhistle") == stored(first.data, "Quorbix") == []
    assert not any(feed.get("held") for feed in first.http.get("/v1/feeds").json()["feeds"])
    first.kill()

    second = embedded(ARTICLES).caught_up()
    assert push(second, "Grimsolde", "3", embargo_until=after(1)) == "OUTCOME_OUTDATED"
    assert push(second, "Zelmarch", "4") == "OUTCOME_OUTDATED"
    second.post("articles", story("Hobbleknap", id="other", embargo_until=after(1)))
    wait_until(lambda: "Hobbleknap" in "".join(delivered))
    for marker in ("Fenwhistle", "Grimsolde", "Zelmarch"):
        assert served(second, marker) == stored(tmp_path, marker) == []
        assert marker not in "".join(delivered)
    kinds = [update["kind"] for update in second.updates()]
    assert kinds.count("KIND_ARTICLE_WITHDRAWN") == 1


def test_a_kill_sent_to_the_wrong_feed_is_told_so_and_one_feed_may_undo_its_own(embedded, tmp_path):
    def push(feed, version, status):
        item = {"guid": "a", "type": "text", "headline": "Quorbix resigns", "version": version}
        return running.post(f"articles?feed={feed}", item | {"pubstatus": status})["receipts"][0]

    settings = '[[gatherer.feeds]]\nname = "superdesk"\ncancel_is_final = false\n'
    (tmp_path / "newsloom.toml").write_text(settings)
    running = embedded().serving()
    key = push("superdesk", "1", "usable")["key"]
    receipt = push("push", "2", "canceled")
    assert receipt["outcome"] == "OUTCOME_UNMATCHED"
    assert receipt["known_in"] == [{"id": "a", "feed": "superdesk", "channel": "main", "key": key}]
    for version, status, matches in [("2", "canceled", 0), ("3", "usable", 1)]:
        assert push("superdesk", version, status)["outcome"] == "OUTCOME_ACCEPTED"
        assert running.get("search", q="Quorbix")["matches"] == matches


def test_held_text_is_in_no_file_that_others_can_read(embedded, tmp_path):
    def open_to_others():
        files = [path for path in data.rglob("*.sqlite*") if path.is_file()]
        assert len(files) >= 5
        return [path.name for path in files if path.stat().st_mode & 0o077]

    data = tmp_path / "newsloom-data"
    data.mkdir()
    (data / "notes.txt").touch()  # so that the folder itself stays open
    data.chmod(0o755)
    running = embedded().caught_up()
    running.post("articles", story("Quorbix", id="talks", embargo_until="2999-01-01T00:00:00Z"))
    assert stored(data, "Quorbix") and open_to_others() == []

    running.kill()
    for path in data.rglob("*"):  # as the release left them
        path.chmod(0o755 if path.is_dir() else 0o644)
    embedded().caught_up()
    assert stored(data, "Quorbix") and open_to_others() == []
    assert not (data / "archive").stat().st_mode & 0o077


def test_a_kill_takes_its_headline_out_of_an_editors_title(embedded, delivered, tmp_path):
    running = embedded(ARTICLES, "--window", 30).caught_up()
    running.post("articles", story("Quorbix", id="talks"))
    talks = running.articles()["talks"]
    rename = {"rename": {"thread": talks["thread"], "title": talks["title"]}}
    running.post("commands", rename)
    running.post("articles", {"id": "talks", "status": "canceled"})
    assert served(running, "Quorbix") == []
    wait_until(lambda: running.updates()[-1]["command_id"].startswith("erase-title-"))
    wait_until(lambda: not stored(running.data, "Quorbix") + stored(tmp_path / "site", "Quorbix"))
    assert running.http.post("/v1/channels/main/commands", json=rename).status_code == 400

"""The example page, on a site of its own, with the manual's setting."""

import re
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from newsloom.publisher.settings import PublisherSettings
from tests.publisher.wire import BANK, FERRY, serving
from tests.support import ROOT

PAGE = (ROOT / "examples/more_on_this_story.html").read_text(encoding="utf-8")
SETTING = re.search(r"\[publisher\]\nallowed_origins.*", (ROOT / "docs/api.md").read_text("utf-8"))[
    0
]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/ferry.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_more_on_this_story(page, wire, site, tmp_path):
    wire.add(FERRY[0], url="https://news.example/1?a=b&c")
    wire.add(f"{FERRY[1]} {MARKUP}", author=MARKUP)
    credits = {"author": "Ada Quill", "source": "Coast Post", "image_url": f"{site}/ferry.svg"}
    wire.add(FERRY[2], url="https://news.example/3", **credits)
    wire.add(*BANK)

    def visit(served, name):
        (tmp_path / "site" / name).write_text(
            PAGE.replace(":8470", f":{served.port}")
            .replace("sample-001", "https://news.example/1?a=b&amp;c")
            .replace('data-token=""', 'data-token="reader-token"'),
            encoding="utf-8",
        )
        page.goto(f"{site}/{name}")

    tokens = {"token": "editor-token", "read_token": "reader-token"}
    with serving(wire, **tokens) as served:
        with page.expect_console_message(lambda message: "No more on this story" in message.text):
            visit(served, "refused.html")
        expect(page.locator("aside")).to_be_hidden()

    setting = tomllib.loads(SETTING.replace("http://127.0.0.1:8000", site))["publisher"]
    with serving(wire, PublisherSettings(**setting), **tokens) as served:
        visit(served, "allowed.html")
        expect(page.locator("aside a")).to_have_text([FERRY[2], f"{FERRY[1]} {MARKUP}"])
        expect(page.get_by_role("link")).to_have_attribute("href", "https://news.example/3")
        expect(page.locator("aside small").first).to_have_text(
            "Ada Quill · Coast Post · 3 Mar 2025"
        )
        expect(page.locator("aside img")).to_have_js_property("naturalWidth", 9)
        wire.kill("k3")
        page.reload()
        expect(page.locator("aside li")).to_have_count(1)

import json
import os
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from newsloom.sample import ARTICLES
from tests.publisher.viewer.newsroom import QUIET, chromium, running

SAMPLE = [json.loads(line) for line in ARTICLES.read_text().splitlines()]
CHANNELS = (f"desk{number}" for number in count())
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser(slow):
    if not chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=QUIET)


@pytest.fixture(scope="package")
def newsroom(browser, tmp_path_factory):
    """The sample is in `main`. A test that changes anything takes a channel of its own."""
    with running(tmp_path_factory.mktemp("newsroom"), ARTICLES) as newsroom:
        yield newsroom


@pytest.fixture
def channel():
    return next(CHANNELS)


@pytest.fixture
def desk(newsroom, channel):
    """A channel that holds the sample's first week."""
    newsroom.push(channel, SAMPLE[:50])
    return channel


@pytest.fixture
def page(browser, newsroom):
    """Fails its test on a script error, a breach of the content policy or an outside request."""
    faults = []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:")):
            faults.append(request.url)

    def note_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(
        base_url=newsroom.url,
        viewport={"width": 1440, "height": 900},
        locale="en-GB",
        timezone_id="America/New_York",
    ) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", note_request)
        page.on("console", note_message)
        yield page
    assert not faults

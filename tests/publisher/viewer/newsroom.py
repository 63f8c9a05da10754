"""A real `newsloom run`, and Chromium to look at it with."""

import shutil
from contextlib import contextmanager

from tests.fixtures.embedded import Running
from tests.support import NEWSLOOM, wait_until

# Without these, Chromium calls its maker's servers on every start.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Newsroom:
    """The HTTP API, for setting a scene in any channel."""

    def __init__(self, http):
        self.http = http
        self.url = str(http.base_url).rstrip("/")

    def get(self, path, **query):
        return self.http.get(f"/v1/channels/{path}", params=query).raise_for_status().json()

    def size(self, channel):
        channels = self.http.get("/v1/channels").json()["channels"]
        return sum(one["articles"] for one in channels if one["name"] == channel)

    def send(self, channel, articles):
        path = f"/v1/channels/{channel}/articles"
        self.http.post(path, params={"feed": channel}, json=articles).raise_for_status()

    def push(self, channel, articles):
        """Returns once they are all threaded. They must be new."""
        size = self.size(channel) + len(articles)
        self.send(channel, articles)
        wait_until(lambda: self.size(channel) == size)

    def command(self, channel, **action):
        self.http.post(f"/v1/channels/{channel}/commands", json=action).raise_for_status()

    def article(self, channel, article_id):
        return self.get(f"{channel}/lookup", article=article_id)["found"][0]["article"]


@contextmanager
def running(folder, *feeds, env=None, port=0):
    run = Running([*NEWSLOOM, "run", "--port", port, *feeds], folder, env)
    try:
        yield Newsroom(run.caught_up().http)
    finally:
        run.kill()

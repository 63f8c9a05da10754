"""Small inputs, a loopback web server, and a gatherer that sends to a list."""

import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from xml.sax.saxutils import escape

import apsw

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.embedded import gathering
from newsloom.gatherer.settings import GathererSettings
from tests.support import wait_until

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
NOW = 1_750_000_000_000
TODAY = NOW - NOW % DAY

STORIES = {
    "ferry": (
        "Ferry runs aground off Skarvik",
        "A passenger ferry struck rocks outside Skarvik harbour on Monday night, and coastguards "
        "lifted forty people from its deck while tugs waited for the morning tide.",
    ),
    "rates": (
        "Central bank holds interest rates",
        "Policymakers left borrowing costs unchanged, saying that inflation had eased faster "
        "than their spring forecast although wages kept climbing.",
    ),
    "cup": (
        "Amateurs reach cup final",
        "Part-time footballers from a mining village beat last season's champions after "
        "penalties, watched by almost every resident.",
    ),
}


def story(name, **fields):
    title, body = STORIES[name]
    return Article(
        **{"id": name, "title": title, "body": body, "published_ms": NOW - HOUR} | fields
    )


def rss(*items, head=""):
    """Each item is a dict of its elements."""
    entries = "".join(
        "<item>"
        + "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in item.items())
        + "</item>"
        for item in items
    )
    return (
        f'<rss version="2.0"><channel><title>Desk</title>{head}{entries}</channel></rss>'.encode()
    )


def item(name, **elements):
    title, body = STORIES[name]
    return {"guid": name, "title": title, "description": body} | elements


def opml(urls):
    outlines = "".join(f'<outline type="rss" xmlUrl="{escape(url)}"/>' for url in urls)
    return f'<opml version="2.0"><body>{outlines}</body></opml>'.encode()


class Site:
    """`pages` maps a path to bytes, to (status, headers, body), or to a function giving either."""

    def __init__(self):
        self.pages, self.requests, self.hits = {}, [], Counter()
        self.closing = threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                path, _, query = self.path.partition("?")
                request = SimpleNamespace(
                    path=path,
                    query=query,
                    headers=self.headers,
                    at=time.monotonic(),
                    out=self.wfile,
                )
                site.requests.append(request)
                site.hits[path] += 1
                with suppress(OSError):
                    page = site.pages.get(path, (404, {}, b""))
                    page = page(request) if callable(page) else page
                    if page is not None:
                        self.answer(*((200, {}, page) if isinstance(page, bytes) else page))

            def answer(self, status, headers, body):
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 1024

        self._server = Server(("127.0.0.1", 0), Handler)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def hang(self, _):
        self.closing.wait()

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def polled_again(self, path, times=2):
        before = self.hits[path]
        wait_until(lambda: self.hits[path] >= before + times)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


@contextmanager
def running(folder, *feeds, send=None, **settings):
    """The gatherer, with what it has `sent` and the `problems` that it reported."""
    sent, problems = [], []
    quick = {"interval": 0.05, "settle": 0.1, "host_delay": 0, "feeds": feeds}
    with gathering(
        GathererSettings(**quick | settings),
        folder / "gatherer.sqlite",
        send or sent.extend,
        problems.append,
    ) as gatherer:
        gatherer.sent, gatherer.problems = sent, problems
        gatherer.ids = lambda: [article.id for article in sent]
        gatherer.health = lambda: gatherer.list_feeds().feeds[0]
        yield gatherer


def lose_cursors(folder):
    """Does to a stopped gatherer what emptying Redis does in a cluster."""
    with closing(apsw.Connection(str(folder / "gatherer.sqlite"))) as db:
        db.execute("DELETE FROM cursors")

"""The real analyser and threader in front of an archive, and a publisher serving it."""

import socket
import threading
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from uuid import uuid4

import httpx

from newsloom.client import Client, Mirror
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.contracts.threader_pb2 import EditResponse
from newsloom.contracts.updates_pb2 import LogEntry, ThreaderInput, ThreadUpdate
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.api import PublisherApi
from newsloom.publisher.archive import Archive
from newsloom.publisher.peers import Peers
from newsloom.publisher.service import Publisher
from newsloom.publisher.settings import PublisherSettings
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.http import serve_http
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import rebuild

START_MS = 1_741_000_000_000  # 2025-03-03T11:06:40Z
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS

FERRY = [
    "Ferry Marigold runs aground near Port Selby",
    "Ferry Marigold passengers rescued near Port Selby",
    "Port Selby inquiry opens into ferry Marigold grounding",
]
BANK = [
    "Norland Bank raises interest rates against inflation",
    "Norland Bank governor defends interest rates rise",
]


@cache
def analyzer():
    return Analyzer("default")


class Wire:
    """Its threader links by plain cosine, so that tests do not hang on a fitted model."""

    def __init__(self, folder, profile=None, **archive_options):
        self.folder = folder
        self.archive = Archive(folder / "archive", **archive_options)
        self.peers = Peers(self, None, None)
        self.publisher = PublisherApi(self.archive, self.peers, lambda: True)
        self.log = []
        self.articles = {}
        self.inputs = []
        self.profile = profile or Profile.named("paper", window=50)
        self._channel = Channel("main", self.profile, {})
        self._lock = threading.Lock()

    def add(self, *titles, **fields):
        """Gives the last one's key."""
        batch = []
        for title in titles:
            number = len(self.articles) + 1
            defaults = {"id": f"id-{number}", "published_ms": START_MS + number * HOUR_MS}
            article = Article(key=f"k{number}", title=title, revision=1, **(defaults | fields))
            batch.append(self.articles.setdefault(article.key, article))
        self.send(batch)
        return batch[-1].key

    def revise(self, key, **fields):
        article = self.articles[key]
        article.replaces = not article.status
        article.revision += 1
        for name, value in ({"status": 0} | fields).items():
            setattr(article, name, value)
        self.send([article])

    def kill(self, key, status=STATUS_CANCELED):
        self.revise(key, title="", body="", status=status)

    def command(self, **action):
        return self.publisher.send_command(api.SendCommandRequest(**action)).outcome

    def restate(self, **fields):
        """An update that the threader knows nothing of, so no article can follow it."""
        update = ThreadUpdate(sequence=self.sequence + 1, **fields)
        self.archive.apply([LogEntry(channel="main", update=update)])

    def gather(self, keys, thread):
        """Makes them reports of one thread, whatever the threader made of them."""
        place = {"thread": thread, "event": thread}
        times = {key: self.articles[key].published_ms for key in keys}
        self.restate(placed=[place | {"key": key, "published_ms": times[key]} for key in keys])

    def send(self, articles):
        self._process([ThreaderInput(analyzed=a) for a in analyzer().analyze(articles).messages()])

    def Edit(self, request):
        self._process([ThreaderInput(command=request.command)])
        return EditResponse()

    def Match(self, request):
        with self._lock:
            return self._channel.match(analyzer().analyze([request.draft]))

    def _process(self, inputs):
        with self._lock:
            entries = self._channel.process(inputs, [0] * len(inputs)).entries
            self.inputs += inputs
            self.log += entries
            self.archive.apply(entries)

    def rebuild(self):
        """The threader's state and the archive are lost, and Kafka has compacted the log."""
        log = compacted(self.log)
        self._channel = Channel("main", self.profile, rebuild(log, self.profile))
        self.archive.close()
        self.archive = self.publisher.archive = Archive(self.folder / f"archive-{uuid4()}")
        self.archive.apply(log)

    def undo(self, outcome):
        return self.command(undo={"command": outcome.id})

    def history(self, **options):
        request = api.ListCommandsRequest(**{"limit": 200} | options)
        return self.publisher.list_commands(request).commands

    @property
    def sequence(self):
        return self.archive.head("main").sequence

    def article(self, key):
        return self.publisher.lookup(api.LookupRequest(article=key)).found[0].article

    def thread_of(self, key):
        return self.publisher.get_thread(api.GetThreadRequest(thread=self.article(key).thread))

    def found(self, q="", **filters):
        answer = self.publisher.search(api.SearchRequest(q=q, limit=200, per_thread=200, **filters))
        return sorted(article.key for group in answer.groups for article in group.articles)


def desk_of(archive):
    return PublisherApi(archive, None, lambda: True)


def snapshot(publisher, threads=None):
    if threads is None:
        everything = api.ListThreadsRequest(limit=200, include_routine=True, include_muted=True)
        threads = [thread.id for thread in publisher.list_threads(everything).threads]
    mirror = Mirror()
    for thread in threads:
        mirror.add(publisher.get_thread(api.GetThreadRequest(thread=thread)))
    return mirror


def replay(publisher, after=0, **options):
    updates = []
    while True:
        page = publisher.list_updates(api.ListUpdatesRequest(after=after, **options))
        assert not page.reset
        updates += page.updates
        after = page.sequence
        if not page.more:
            return updates


def compacted(log):
    """As Kafka leaves it in the end: each key's last record, and no tombstones."""

    def key_of(entry):
        kind = entry.WhichOneof("entry")
        if kind in ("article", "deleted_key"):
            return entry.article.article.key or entry.deleted_key
        return kind, entry.name.number or entry.update.sequence

    last = {key_of(entry): place for place, entry in enumerate(log)}
    return [log[place] for place in sorted(last.values()) if not log[place].deleted_key]


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


@dataclass
class Served:
    http: httpx.Client
    port: int
    grpc_address: str
    client: Client
    publisher: Publisher


@contextmanager
def serving(wire, settings=None, ready=lambda: True, peers=None, allow_private=(), **access):
    server = ServerSettings(**{"port": 0} | access)
    with ExitStack() as stack:
        cursors = stack.enter_context(closing(SqliteCursors(wire.folder / "webhooks.sqlite")))
        settings = settings or PublisherSettings()
        watch_log = stack.enter_context(closing(LocalWatchLog(wire.folder / "watches.sqlite")))
        peers = peers or wire.peers
        publisher = Publisher(
            wire.archive, peers, settings, server, cursors, watch_log, allow_private, ready
        )
        stack.enter_context(publisher)
        port = stack.enter_context(serve_http(publisher.app, server))
        address = f"127.0.0.1:{stack.enter_context(serve_grpc(server, publisher.apis, ready))}"
        stack.callback(publisher.end_streams)
        http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False, verify=False
        )
        client = stack.enter_context(Client(address))
        yield Served(stack.enter_context(http), port, address, client, publisher)


def silent_subscriber(port):
    """A socket that asks for the stream and never reads."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    connection.connect(("127.0.0.1", port))
    connection.sendall(
        b"GET /v1/channels/main/updates?after=0&bodies HTTP/1.1\r\n"
        b"Host: localhost\r\nAccept: text/event-stream\r\n\r\n"
    )
    return connection

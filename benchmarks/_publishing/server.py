"""A publisher in a process of its own, so that clients do not share its interpreter."""

import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from copy import copy
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import httpx

from benchmarks._publishing.new_articles import follow_up, largest_story, replayed
from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.publisher.archive import Archive
from newsloom.publisher.archive.cache import CAPACITY
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.overview import preparation
from newsloom.publisher.peers import Peers
from newsloom.publisher.service import Publisher
from newsloom.publisher.settings import PublisherSettings
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.runtime.gc_tuning import shorten_pauses
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.http import serve_http

RATE = 100  # articles a second, while subscribers watch


class Server(NamedTuple):
    http: httpx.Client
    grpc: grpc.Channel
    pipe: Connection

    def do(self, job: Callable[..., Any], *arguments: Any) -> Any:
        """One of the functions below, in the server."""
        self.pipe.send((job, arguments))
        return self.pipe.recv()


_fresh: dict[str, Any] = {}


def prepare(archive: Archive, cold: bool) -> None:
    """Brings up to date what a publisher works out with no request, unless `cold`."""
    forget(archive)
    with archive.read("main") as snapshot:
        if not cold:
            preparation.prepare(snapshot)
        _fresh.update({name: copy(vars(snapshot.cache)[name]) for name in ("_entries", "_size")})


def forget(archive: Archive) -> None:
    """Drops all that earlier requests have left in the caches."""
    for head in archive.heads():
        with archive.read(head.channel) as snapshot:
            snapshot.cache.put("filler", ThreadRow(0), CAPACITY + 1, None)
            if head.channel == "main":
                vars(snapshot.cache).update({name: copy(kept) for name, kept in _fresh.items()})


def add_article(archive: Archive, thread: int) -> None:
    with archive.read("main") as snapshot:
        entries = follow_up(snapshot, thread)
    archive.apply(entries)


def make_huge_thread(archive: Archive) -> int:
    with archive.read("main") as snapshot:
        entries = replayed(snapshot, thread := largest_story(snapshot))
    archive.apply(entries)
    return thread


def trickle(archive: Archive, log: list[bytes]) -> float:
    """Gives the time at which the last was applied."""
    entries, started = list(map(LogEntry.FromString, log)), time.monotonic()
    for start in range(0, len(entries), 10):
        time.sleep(max(0, started + start / 2 / RATE - time.monotonic()))
        archive.apply(entries[start : start + 10])
    return time.monotonic()


def cpu_seconds(_: Archive) -> float:
    return time.process_time()


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    process = context.Process(target=_serve, args=(folder, far_end), daemon=True)
    process.start()
    far_end.close()
    port, rpc = pipe.recv()
    unlimited = [("grpc.max_receive_message_length", -1)]
    with (
        grpc.insecure_channel(f"127.0.0.1:{rpc}", unlimited) as channel,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        yield Server(client, channel, pipe)
    pipe.send(None)
    process.join()


def _serve(folder: Path, pipe: Connection) -> None:
    preparation.REST_SECONDS = 3600  # `prepare` does it, between the measurements
    server = ServerSettings(port=0)
    with closing(Archive(folder)) as archive:
        peers, cursors = Peers(None, None, None), SqliteCursors(folder / "webhooks")
        watches = LocalWatchLog(folder / "watches")
        shorten_pauses()
        with (
            Publisher(archive, peers, PublisherSettings(), server, cursors, watches) as publisher,
            serve_http(publisher.app, server) as port,
            serve_grpc(server, publisher.apis) as rpc,
        ):
            pipe.send((port, rpc))
            while asked := pipe.recv():
                job, arguments = asked
                pipe.send(job(archive, *arguments))

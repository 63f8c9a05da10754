"""The publisher: the cost of applying updates, and how quickly it answers with a wire loaded.

python -m benchmarks.publishing [--articles 1000000] [--keep FOLDER]
"""

import argparse
import asyncio
import multiprocessing
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import grpc
import httpx

from benchmarks._publishing.archive import held_back, load
from benchmarks._publishing.changes import show_changed
from benchmarks._publishing.edits import show_edits
from benchmarks._publishing.extremes import show_extremes
from benchmarks._publishing.pushes import show_pushes
from benchmarks._publishing.questions import BASE, by_grpc, by_http, questions, timed
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.publisher.archive import Archive
from newsloom.publisher.overview import preparation
from newsloom.publisher.peers import Peers
from newsloom.publisher.queries.articles import warm_up
from newsloom.publisher.service import Publisher
from newsloom.publisher.settings import PublisherSettings
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.runtime.gc_tuning import shorten_pauses
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from newsloom.runtime.serving.http import serve_http

WIRES = Path(__file__).resolve().parents[2] / "shared/data/wires"
SUBSCRIBERS = 200
RATE = 100  # articles a second, while subscribers watch


def serve(copy: Path, pipe: Connection) -> None:
    """In a process of its own, so that clients do not share its interpreter."""
    server = ServerSettings(port=0)
    with closing(Archive(copy)) as archive:
        peers, cursors = Peers(None, None, None), SqliteCursors(copy / "webhooks")
        publisher = Publisher(
            archive, peers, PublisherSettings(), server, cursors, LocalWatchLog(copy / "watches")
        )
        shorten_pauses()
        warm_up()
        preparation.warm_up()
        with serve_http(publisher.app, server) as port, serve_grpc(server, publisher.apis) as rpc:
            pipe.send((port, rpc))
            while log := pipe.recv():
                entries, started = list(map(LogEntry.FromString, log)), time.monotonic()
                for start in range(0, len(entries), 10):
                    time.sleep(max(0, started + start / 2 / RATE - time.monotonic()))
                    archive.apply(entries[start : start + 10])
                pipe.send(time.monotonic())


async def watch(port: int, pipe: Connection, after: int, log: list[bytes]) -> None:
    last = LogEntry.FromString(log[-1]).update.sequence

    async def subscriber(connected: asyncio.Barrier) -> bool:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        head = "Host: localhost\r\nAccept: text/event-stream\r\n\r\n"
        writer.write(f"GET {BASE}/updates?after={after} HTTP/1.1\r\n{head}".encode())
        await reader.readuntil(b"event: cursor")
        await connected.wait()
        seen, rest = [after], b""
        while seen[-1] < last and (chunk := await reader.read(1 << 20)):
            whole, _, rest = (rest + chunk).rpartition(b"\n\n")
            seen += map(int, re.findall(rb"event: update\nid: (\d+)", whole))
        writer.close()
        return seen == list(range(after, last + 1))

    connected = asyncio.Barrier(SUBSCRIBERS + 1)
    watching = asyncio.gather(*(subscriber(connected) for _ in range(SUBSCRIBERS)))
    await connected.wait()
    pipe.send(log)
    complete = sum(await asyncio.wait_for(watching, 300))
    behind = (time.monotonic() - pipe.recv()) * 1000
    print(
        f"{complete} of {SUBSCRIBERS} SSE subscribers got all {last - after:,} updates in order, "
        f"at {RATE} a second; the last finished {behind:.0f} ms after the last was applied"
    )
    if complete < SUBSCRIBERS:
        raise SystemExit(1)


@contextmanager
def fresh_server(copy: Path) -> Iterator[tuple[PublisherServiceStub, httpx.Client, Connection]]:
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    process = context.Process(target=serve, args=(copy, far_end), daemon=True)
    process.start()
    far_end.close()
    port, rpc = pipe.recv()
    unlimited = [("grpc.max_receive_message_length", -1)]
    with (
        grpc.insecure_channel(f"127.0.0.1:{rpc}", unlimited) as channel,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        yield PublisherServiceStub(channel), client, pipe
    pipe.send([])
    process.join()


def show_answers(kept: Path, scratch: Path) -> None:
    """Each interface gets its own server, so that it finds nothing that another left cached."""
    copy = Path(shutil.copytree(kept / "archive", scratch / "served"))
    with fresh_server(copy) as (stub, _, _):
        asked = questions(stub)
    with fresh_server(copy) as (stub, _, _):
        over_grpc = [timed(partial(by_grpc, stub, call), each) for call, each in asked.values()]
    with fresh_server(copy) as (stub, client, pipe):
        print(f"\n{'milliseconds, first time':28} gRPC p50    p95 HTTP p50    p95")
        for (name, (call, each)), figures in zip(asked.items(), over_grpc, strict=True):
            print(f"{name:28}{figures}{timed(partial(by_http, client, call), each)}")
        threads = [fields["thread"] for fields in asked["timeline"][1]]
        for suffix in ("cdf", "atom", "xml"):
            paths = [f"/channels/main/threads/{thread}.{suffix}" for thread in threads]
            figures = timed(lambda path: client.get(path).raise_for_status(), paths)
            print(f"{'thread as ' + suffix:44}{figures}")
        after = stub.ListThreads(api.ListThreadsRequest(limit=1)).sequence
        asyncio.run(watch(client.base_url.port, pipe, after, held_back(kept)))
        show_changed(stub, client, pipe)


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the publisher.")
    parser.add_argument("--articles", type=int, default=0, help="repeat or cut the wire to this")
    parser.add_argument("--keep", type=Path, help="keep the loaded archives here, for next time")
    options = parser.parse_args()
    if not WIRES.exists():
        raise SystemExit(f"the wires are not in {WIRES}")
    with tempfile.TemporaryDirectory() as name:
        scratch, started = Path(name), time.monotonic()
        shorten_pauses()
        print(f"{'applying':18}{'articles':>10}{'CPU µs each':>13}{'bytes each':>12}")
        for wire, articles in (("reuters-1987", 0), ("headlines-2011", options.articles)):
            kept = (options.keep or scratch) / f"{wire}-{articles}"
            cost = load(WIRES / f"{wire}.jsonl.gz", kept, articles)
            print(f"{wire:18}{cost['articles']:10,}{cost['cpu'] * 1e6:13.0f}{cost['bytes']:12,.0f}")
        print(f"loaded in {time.monotonic() - started:.0f} s", flush=True)
        show_answers(kept, scratch)
        show_edits(kept, scratch)
        show_extremes(scratch)
        show_pushes(WIRES / "reuters-1987.jsonl.gz", scratch)


if __name__ == "__main__":
    main()

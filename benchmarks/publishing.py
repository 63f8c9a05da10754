"""The publisher: the cost of applying updates, and how quickly it answers with a wire loaded.

python -m benchmarks.publishing [--articles 1000000] [--keep FOLDER] [--only METHOD] [--cold]
"""

import argparse
import asyncio
import re
import shutil
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks._publishing.answers import BASE, HEADING, show
from benchmarks._publishing.archive import held_back, load
from benchmarks._publishing.edits import show_edits
from benchmarks._publishing.extremes import show_extremes
from benchmarks._publishing.new_articles import HUGE
from benchmarks._publishing.pushes import show_pushes
from benchmarks._publishing.questions import WATCHES, on_a_huge_thread, on_ordinary_days
from benchmarks._publishing.server import RATE, make_huge_thread, serving, trickle
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.runtime.gc_tuning import shorten_pauses

WIRES = Path(__file__).resolve().parents[2] / "shared/data/wires"
SUBSCRIBERS = 200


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
    pipe.send((trickle, [log]))
    complete = sum(await asyncio.wait_for(watching, 300))
    behind = (time.monotonic() - pipe.recv()) * 1000
    print(
        f"{complete} of {SUBSCRIBERS} SSE subscribers got all {last - after:,} updates in order, "
        f"at {RATE} a second; the last finished {behind:.0f} ms after the last was applied"
    )
    if complete < SUBSCRIBERS:
        raise SystemExit(1)


def show_answers(kept: Path, scratch: Path, only: str, cold: bool) -> None:
    with serving(Path(shutil.copytree(kept / "archive", scratch / "served"))) as server:
        stub = PublisherServiceStub(server.grpc)
        for name, query in WATCHES.items():
            server.http.post("/v1/watches", json={"name": name, "query": query}).raise_for_status()
        after = stub.ListThreads(api.ListThreadsRequest(limit=1)).sequence
        asyncio.run(watch(server.http.base_url.port, server.pipe, after, held_back(kept)))
        print(f"\n{HEADING}")
        show(server, [each for each in on_ordinary_days(stub) if only in each.method], cold)
        thread = server.do(make_huge_thread)
        print(f"with one thread of {HUGE:,} articles")
        show(server, [each for each in on_a_huge_thread(stub, thread) if only in each.method], cold)


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the publisher.")
    parser.add_argument("--articles", type=int, default=0, help="repeat or cut the wire to this")
    parser.add_argument("--keep", type=Path, help="keep the loaded archive here, for next time")
    parser.add_argument("--only", default="", help="time one method, such as ListThreads")
    parser.add_argument("--cold", action="store_true", help="with nothing prepared ahead")
    options = parser.parse_args()
    if not WIRES.exists():
        raise SystemExit(f"the wires are not in {WIRES}")
    with tempfile.TemporaryDirectory() as name:
        scratch, started = Path(name), time.monotonic()
        shorten_pauses()
        kept = (options.keep or scratch) / f"headlines-2011-{options.articles}"
        print(f"{'applying':18}{'articles':>10}{'CPU µs each':>13}{'bytes each':>12}")
        for wire, cost in load(WIRES, kept, options.articles).items():
            print(f"{wire:18}{cost['articles']:10,}{cost['cpu'] * 1e6:13.0f}{cost['bytes']:12,.0f}")
        print(f"loaded in {time.monotonic() - started:.0f} s", flush=True)
        show_answers(kept, scratch, options.only, options.cold)
        if options.only:
            return
        show_edits(kept, scratch)
        show_extremes(scratch)
        show_pushes(WIRES / "reuters-1987.jsonl.gz", scratch)


if __name__ == "__main__":
    main()

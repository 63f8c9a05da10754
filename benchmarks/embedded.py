"""`newsloom run`: starting, loading a wire while it answers, taking pushes, and resuming.

Usage: python -m benchmarks.embedded [WIRE...] [--against CHECKOUT] [--rounds N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import httpx
import numpy as np

from benchmarks._comparing import HERE, Figures, add_options, compare, environment_of, python_of
from newsloom.sample import ARTICLES

WIRES = Path(__file__).resolve().parents[2] / "shared/data/wires"
NEWSLOOM = [sys.executable, "-m", "newsloom"]
PORT = ["--port", "0"]
MAIN = "/v1/channels/main"
CALLS = 100


class Run:
    def __init__(self, wire: Path, data: Path, checkout: Path = HERE) -> None:
        self._started = time.perf_counter()
        command = [python_of(checkout), "-m", "newsloom", "run", wire, "--data", data, *PORT]
        env = os.environ | environment_of(checkout)
        self.process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=env
        )
        self.serving_s, entry = self.until("serving")
        self.grpc = entry["grpc"]
        self.http = httpx.Client(base_url=entry["viewer"], trust_env=False, timeout=600)

    def until(self, message: str) -> tuple[float, dict]:
        for line in self.process.stderr:
            if line.startswith("Newsloom is running"):
                continue
            if not line.startswith("{"):
                print(line, end="", file=sys.stderr)
            elif (entry := json.loads(line))["message"] == message:
                return time.perf_counter() - self._started, entry
        raise SystemExit(f"newsloom run ended before {message!r}")

    def stop(self) -> tuple[float, float]:
        """The seconds that it takes, and the peak memory in MB."""
        started = time.perf_counter()
        self.process.terminate()
        peak = os.wait4(self.process.pid, 0)[2].ru_maxrss
        return time.perf_counter() - started, peak / (1e6 if sys.platform == "darwin" else 1e3)


@contextmanager
def running(wire: Path, data: Path, checkout: Path = HERE) -> Iterator[Run]:
    run = Run(wire, data, checkout)
    try:
        yield run
    finally:
        run.process.kill()


def timed(call: Callable[..., httpx.Response], path: str, **body: object) -> float:
    started = time.perf_counter()
    call(f"{MAIN}/{path}", **body).raise_for_status()
    return time.perf_counter() - started


def spread(name: str, seconds: list[float]) -> Figures:
    p50, p95 = np.percentile(seconds, [50, 95]) * 1000
    return {f"{name}, p50 ms": p50, f"{name}, p95 ms": p95}


def thread_seconds(wire: Path, checkout: Path) -> float:
    started, env = time.perf_counter(), os.environ | environment_of(checkout)
    command = [python_of(checkout), "-m", "newsloom", "thread", wire, "--format", "jsonl"]
    subprocess.run(command, stdout=DEVNULL, stderr=DEVNULL, env=env, check=True)
    return time.perf_counter() - started


def load(run: Run) -> tuple[float, int, list[float]]:
    """The seconds until all is served, the articles, and how long a reader waited meanwhile."""
    waits: list[float] = []
    loaded = threading.Event()

    def browse() -> None:
        while not waits or not loaded.wait(0.1):
            waits.append(timed(run.http.get, "threads"))

    reader = threading.Thread(target=browse, daemon=True)
    reader.start()
    seconds, entry = run.until("caught up")
    loaded.set()
    reader.join()
    return seconds, entry["updates"], waits


def measure(wire: Path, checkout: Path) -> Figures:
    batch_s = thread_seconds(wire, checkout)
    drafts = [json.loads(line) for line in ARTICLES.read_text().splitlines()[:CALLS]]
    drafts = [{"title": draft["title"], "body": draft["body"]} for draft in drafts]
    calls = {
        "Match a draft": ("match", drafts),
        "Push, until served": ("articles", [d | {"id": str(n)} for n, d in enumerate(drafts)]),
        "Kill, until erased": (
            "articles",
            [{"id": str(n), "status": "canceled"} for n in range(20)],
        ),
    }
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        with running(wire, data, checkout) as run:
            seconds, articles, waits = load(run)
            figures = {
                "`newsloom thread`, s": batch_s,
                "Start to serving, s": run.serving_s,
                "Start until all is served, s": seconds,
                "  as a multiple of `newsloom thread`": seconds / batch_s,
                "  articles a second, once serving": articles / (seconds - run.serving_s),
                **spread("  listing threads meanwhile", waits),
            }
            for name, (path, bodies) in calls.items():
                figures |= spread(name, [timed(run.http.post, path, json=each) for each in bodies])
            figures["Stop, s"], figures["Peak memory, MB"] = run.stop()
        size = sum(path.stat().st_size for path in data.rglob("*.sqlite"))
        figures["Data folder, bytes an article"] = size / articles
        with running(wire, data, checkout) as run:
            return figures | {"Restart to serving, s": run.serving_s}


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark `newsloom run`.")
    usual = [ARTICLES, WIRES / "reuters-1987.jsonl.gz", WIRES / "headlines-2011.jsonl.gz"]
    parser.add_argument("wires", nargs="*", type=Path, default=usual, metavar="WIRE")
    add_options(parser, rounds=1)
    given = parser.parse_args()
    for checkout in filter(None, (HERE, given.against)):
        measure(ARTICLES, checkout)  # which compiles its loops
    for wire in given.wires:
        print(wire.name if wire.exists() else f"{wire.name}: skipped, since it is absent")
        if wire.exists():
            compare(partial(measure, wire), given.against, given.rounds)


if __name__ == "__main__":
    main()

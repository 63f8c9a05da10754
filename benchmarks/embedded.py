"""`newsloom run`: starting, loading a wire while it answers, taking pushes, and resuming.

Usage: python -m benchmarks.embedded [WIRE...]
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np

from newsloom.sample import ARTICLES

WIRES = Path(__file__).resolve().parents[2] / "shared/data/wires"
NEWSLOOM = [sys.executable, "-m", "newsloom"]
MAIN = "/v1/channels/main"
CALLS = 100


class Run:
    def __init__(self, wire: Path, data: Path) -> None:
        self._started = time.perf_counter()
        command = [*NEWSLOOM, "run", wire, "--data", data, "--port", "0"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.serving_s, entry = self.until("serving")
        self.grpc = entry["grpc"]
        self.http = httpx.Client(base_url=entry["viewer"], trust_env=False, timeout=600)

    def until(self, message: str) -> tuple[float, dict]:
        for line in self.process.stderr:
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
def running(wire: Path, data: Path) -> Iterator[Run]:
    run = Run(wire, data)
    try:
        yield run
    finally:
        run.process.kill()


def timed(call: Callable[..., httpx.Response], path: str, **body: object) -> float:
    started = time.perf_counter()
    call(f"{MAIN}/{path}", **body).raise_for_status()
    return time.perf_counter() - started


def spread(seconds: list[float]) -> str:
    return "p50 {:.1f} ms, p95 {:.1f} ms, worst {:.0f} ms".format(
        *np.percentile(seconds, [50, 95, 100]) * 1000
    )


def show(name: str, figure: str) -> None:
    print(f"  {name:30}{figure}", flush=True)


def load(run: Run, batch_s: float) -> int:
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
    rate = entry["updates"] / (seconds - run.serving_s)
    show("start to serving", f"{run.serving_s:.1f} s")
    show("start to all threaded", f"{seconds:.1f} s, {rate:,.0f} articles a second once serving")
    show("  against `newsloom thread`", f"{seconds / batch_s:.1f} times its {batch_s:.1f} s")
    show("listing threads meanwhile", spread(waits))
    return entry["updates"]


def measure(wire: Path, data: Path) -> None:
    print(wire.name)
    started = time.perf_counter()
    command = [*NEWSLOOM, "thread", wire, "--format", "jsonl"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    batch_s = time.perf_counter() - started
    drafts = [json.loads(line) for line in ARTICLES.read_text().splitlines()[:CALLS]]
    drafts = [{"title": draft["title"], "body": draft["body"]} for draft in drafts]
    with running(wire, data) as run:
        articles = load(run, batch_s)
        calls = {
            "match a draft": ("match", drafts),
            "push, until served": ("articles", [d | {"id": str(n)} for n, d in enumerate(drafts)]),
            "kill, until erased": (
                "articles",
                [{"id": str(n), "status": "canceled"} for n in range(20)],
            ),
        }
        for name, (path, bodies) in calls.items():
            show(name, spread([timed(run.http.post, path, json=each) for each in bodies]))
        stop_s, peak = run.stop()
    size = sum(path.stat().st_size for path in data.rglob("*.sqlite"))
    show("stop", f"{stop_s:.1f} s")
    show("peak memory", f"{peak:,.0f} MB")
    show("data folder", f"{size / 1e6:,.1f} MB, {size / articles:,.0f} bytes an article")
    with running(wire, data) as run:
        show("restart to serving", f"{run.serving_s:.1f} s")


def main() -> None:
    usual = [ARTICLES, WIRES / "reuters-1987.jsonl.gz", WIRES / "headlines-2011.jsonl.gz"]
    with tempfile.TemporaryDirectory() as scratch:
        with running(ARTICLES, Path(scratch, "compiling")) as run:
            run.until("caught up")
        subprocess.run([*NEWSLOOM, "thread", ARTICLES], stdout=subprocess.DEVNULL, check=True)
        for number, wire in enumerate(list(map(Path, sys.argv[1:])) or usual):
            if wire.exists():
                measure(wire, Path(scratch, str(number)))
            else:
                print(f"{wire.name}: skipped, since it is absent")


if __name__ == "__main__":
    main()

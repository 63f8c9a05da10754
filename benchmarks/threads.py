"""`newsloom thread` as a whole process, beside the script that a user would write instead."""

import gzip
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from newsloom.sample import ARTICLES

SHARED = Path(__file__).resolve().parents[2] / "shared"
PEER = (os.environ.get("PEER_PYTHON", ".venv-peers/bin/python"), SHARED / "tools/speed_peer.py")
THREAD = (Path(sys.executable).with_name("newsloom"), "thread")
WIRES = ("reuters-1987", "politics-2019", "headlines-2011")
ROUNDS = 3
HEADLINES = 150_000
SAMPLE_SECONDS = 0.01


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak; `run` counts only the largest process


def run(*command: str | Path) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)


def peak_of_all(*command: str | Path) -> float:
    """In megabytes, for a process and its children together. A page that they share counts once.

    Sampling slows the command, so it has a run of its own. It gives 0 on any system but Linux.
    """
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _proportional_kilobytes(process.pid))
            time.sleep(SAMPLE_SECONDS)
    return peak / 1e3


def _proportional_kilobytes(pid: int) -> int:
    try:
        sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:  # it has just ended
        return 0
    own = sum(map(int, re.findall(r"^Pss: +(\d+)", sizes, re.MULTILINE)))
    return own + sum(_proportional_kilobytes(int(child)) for child in children)


def best(*command: str | Path, rounds: int = ROUNDS) -> Cost:
    """The memory is never less than the largest process's own peak, which samples may miss."""
    cost = min(run(*command) for _ in range(rounds))
    return replace(cost, megabytes=max(cost.megabytes, peak_of_all(*command)))


def slugged_headlines(folder: str) -> Path:
    with gzip.open(SHARED / "data/slugged/reuters-2013-2014.tsv.gz", "rt") as lines:
        rows = (line.rstrip("\n").split("\t") for line in islice(lines, HEADLINES))
        return _written(
            Path(folder, "slugged.jsonl.gz"),
            (
                {"id": f"s{n}", "published": f"{time}Z", "title": title, "source": "Reuters"}
                for n, (time, _, title) in enumerate(rows)
            ),
        )


def ten_times(wire: Path, folder: str) -> Path:
    """The wire again and again, each time a year later and under new ids."""

    def articles() -> Iterator[dict[str, Any]]:
        for turn in range(10):
            with gzip.open(wire) as lines:
                for article in map(orjson.loads, lines):
                    year, rest = article["published"].split("-", 1)
                    published = f"{int(year) + turn}-{rest}"
                    yield article | {"id": f"{article['id']}-{turn}", "published": published}

    return _written(Path(folder, "ten-times.jsonl.gz"), articles())


def _written(path: Path, articles: Iterable[dict[str, Any]]) -> Path:
    with gzip.open(path, "wb", 1) as file:
        file.writelines(orjson.dumps(article) + b"\n" for article in articles)
    return path


def show(name: str, cost: Cost, peer: Cost | None = None) -> None:
    line = f"{name:<36}{cost.seconds:>7.2f}{cost.cpu_seconds:>7.2f}{cost.megabytes:>7.0f}"
    if peer:
        line += f"{peer.seconds:>8.2f}{peer.megabytes:>9.0f}{peer.seconds / cost.seconds:>8.2f}x"
    print(line, flush=True)


def main(folder: str) -> None:
    print(f"{'':<36}{'s':>7}{'CPU s':>7}{'MB':>7}{'peer s':>8}{'peer MB':>9}{'speed':>9}")
    # Both sides get to keep their bytecode, however they were installed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = os.environ["NUMBA_CACHE_DIR"] = folder
    ten = Path(folder, "ten.jsonl")
    ten.write_bytes(b"".join(ARTICLES.read_bytes().splitlines(keepends=True)[:10]))
    show("ten articles, first run", run(*THREAD, ten))
    show("ten articles", best(*THREAD, ten))
    if not SHARED.is_dir():
        print("The wires are left out: they need the measuring data in ../shared.")
        return
    wires = {name: SHARED / f"data/wires/{name}.jsonl.gz" for name in WIRES}
    wires["150,000 slugged headlines"] = slugged_headlines(folder)
    for name, wire in wires.items():
        show(f"{name}, jsonl", best(*THREAD, wire, "--format", "jsonl"), best(*PEER, wire))
    longer = ten_times(wires[WIRES[0]], folder)
    show(f"{WIRES[0]} ten times, jsonl", best(*THREAD, longer, "--format", "jsonl", rounds=1))
    for flags in (("--format", "text"), ("--format", "xml"), ("--profile", "paper")):
        show(f"{WIRES[0]}, {flags[1]}", best(*THREAD, wires[WIRES[0]], *flags))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)

"""Exporting, backing up, rethreading and back-filling an archive, each as a whole command.

A backup is compared with a plain copy of the folder, synced to the disk, and the others with
`newsloom thread` on the same articles.

Usage: python -m benchmarks.archive [WIRE...]
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.embedded import NEWSLOOM, WIRES, running
from newsloom.sample import ARTICLES


class Cost(NamedTuple):
    seconds: float
    cpu: float


def show(name: str, figure: str) -> None:
    print(f"  {name:30}{figure}", flush=True)


def cost(work: Callable[[], object]) -> Cost:
    """The CPU time counts this process, and children that have ended."""

    def used() -> float:
        whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        return sum(each.ru_utime + each.ru_stime for each in map(resource.getrusage, whose))

    started, before = time.perf_counter(), used()
    work()
    return Cost(time.perf_counter() - started, used() - before)


def newsloom(*arguments: object) -> None:
    command = [*NEWSLOOM, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)


def copy(folder: Path, to: Path) -> None:
    for path in shutil.copytree(folder, to).rglob("*.sqlite*"):
        with path.open("rb") as file:
            os.fsync(file.fileno())


def back_fill(wire: Path, data: Path) -> None:
    """Into a new run, whose start and stop count too. A push returns once it is served."""
    with running(ARTICLES, data) as run:
        run.until("caught up")
        newsloom("replay", "--backfill", "--to", run.grpc, wire)
        run.stop()


def measure(wire: Path, scratch: Path) -> dict[str, str]:
    data = scratch / "data"
    with running(wire, data) as run:
        updates = run.until("caught up")[1]["updates"]
        run.stop()
    size = sum(path.stat().st_size for path in data.rglob("*.sqlite"))
    threading = cost(lambda: newsloom("thread", wire, "--format", "jsonl"))
    copying = cost(lambda: copy(data, scratch / "copy"))
    works = {
        "export": (lambda: newsloom("export", "--data", data), threading),
        "backup": (lambda: newsloom("backup", "--data", data, scratch / "backup"), copying),
        "rethread": (lambda: newsloom("rethread", "--data", data), threading),
        "back-fill": (lambda: back_fill(wire, scratch / "back-filled"), threading),
    }
    figures = {
        "archive": f"{updates:,} updates, {size / 1e6:,.0f} MB",
        "`newsloom thread`": f"{threading.seconds:.1f} s, {threading.cpu:.1f} s of CPU",
        "plain copy": f"{copying.seconds:.2f} s, {copying.cpu:.2f} s of CPU",
    }
    for name, (work, base) in works.items():
        seconds, cpu = cost(work)
        against = "the copy" if base is copying else "`thread`"
        figures[name] = (
            f"{seconds:.1f} s, {seconds / base.seconds:.1f} times {against}; "
            f"in CPU time, {cpu / base.cpu:.1f} times"
        )
    return figures


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(ARTICLES, Path(scratch))  # compiles
    for wire in list(map(Path, sys.argv[1:])) or [WIRES / "reuters-1987.jsonl.gz"]:
        if not wire.exists():
            print(f"{wire.name}: skipped, since it is absent")
            continue
        print(wire.name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for name, figure in measure(wire, Path(scratch)).items():
                show(name, figure)


if __name__ == "__main__":
    main()

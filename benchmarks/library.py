"""`newsloom.thread` on rows in memory, beside the command on a file of the same rows."""

import gzip
import subprocess
import sys
import time

import orjson

import newsloom
from benchmarks.threads import ROUNDS, SHARED, THREAD, WIRES, run

ADDED = 5_000


def two_calls(wire: str) -> None:
    """In a new process, so that the first pays for the imports, as the command does."""
    with gzip.open(wire) as lines:
        rows = list(map(orjson.loads, lines))
    for _ in range(2):
        started = time.perf_counter(), time.process_time()
        assert len(newsloom.thread(rows).articles) == len(rows)
        print(time.perf_counter() - started[0], time.process_time() - started[1])


def one_at_a_time(wire: str) -> float:
    with gzip.open(wire) as lines:
        rows = list(map(orjson.loads, lines))[:ADDED]
    threader = newsloom.Threader()
    threader.add(rows.pop(0))
    started = time.process_time()
    for row in rows:
        threader.add(row)
    return (time.process_time() - started) / len(rows)


def main() -> None:
    if not SHARED.is_dir():
        print("Left out: it needs the measuring data in ../shared.")
        return
    timed = ("first call", "second call", "command")
    print(f"{'':<16}", *(f"{each:>12}{'CPU s':>7}" for each in timed), f"{'add, CPU ms':>13}")
    for name in WIRES[:2]:
        wire = str(SHARED / f"data/wires/{name}.jsonl.gz")
        rounds = []
        for _ in range(ROUNDS):
            printed = subprocess.check_output([sys.executable, "-m", __spec__.name, wire])
            calls = [tuple(map(float, line.split())) for line in printed.splitlines()]
            command = run(*THREAD, wire, "--format", "jsonl")
            rounds.append([*calls, (command.seconds, command.cpu_seconds)])
        best = (f"{s:>12.2f}{cpu:>7.2f}" for s, cpu in map(min, zip(*rounds, strict=True)))
        print(f"{name:<16}", *best, f"{1000 * one_at_a_time(wire):>13.2f}", flush=True)


if __name__ == "__main__":
    two_calls(sys.argv[1]) if sys.argv[1:] else main()

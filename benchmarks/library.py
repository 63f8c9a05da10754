"""`newsloom.thread` on rows in memory, beside the command on a file of the same rows."""

import gzip
import subprocess
import sys
import time

import orjson

import newsloom
from benchmarks.threads import ROUNDS, SHARED, THREAD, WIRES, run

ADDED = 5_000


def first_call(wire: str) -> None:
    """In a new process, so that it pays for the imports, as the command does."""
    with gzip.open(wire) as lines:
        rows = list(map(orjson.loads, lines))
    started = time.perf_counter(), time.process_time()
    result = newsloom.thread(rows)
    assert len(result.articles) == len(rows)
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
    print(f"{'':<16}{'library s':>10}{'CPU s':>7}{'command s':>11}{'CPU s':>7}{'add, CPU ms':>13}")
    for name in WIRES[:2]:
        wire = str(SHARED / f"data/wires/{name}.jsonl.gz")
        calls, commands = [], []
        for _ in range(ROUNDS):
            printed = subprocess.check_output([sys.executable, "-m", __spec__.name, wire])
            calls.append(tuple(map(float, printed.split())))
            commands.append(run(*THREAD, wire, "--format", "jsonl"))
        (seconds, cpu), command = min(calls), min(commands)
        print(
            f"{name:<16}{seconds:>10.2f}{cpu:>7.2f}{command.seconds:>11.2f}"
            f"{command.cpu_seconds:>7.2f}{1000 * one_at_a_time(wire):>13.2f}",
            flush=True,
        )


if __name__ == "__main__":
    first_call(sys.argv[1]) if sys.argv[1:] else main()

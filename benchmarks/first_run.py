"""How soon the sample is on screen after installing, with and without `newsloom compile`.

Usage: python -m benchmarks.first_run
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.embedded import MAIN, NEWSLOOM, running
from newsloom.sample import ARTICLES


def on_screen(data: Path) -> str:
    """Until the sample is threaded, and the viewer and its top stories have been served."""
    started = time.perf_counter()
    with running(ARTICLES, data) as run:
        run.until("caught up")
        run.http.get("/").raise_for_status()
        if not run.http.get(f"{MAIN}/threads", params={"order": "top"}).json()["threads"]:
            raise SystemExit("the front page is empty")
        seconds = time.perf_counter() - started
        run.stop()
    return f"{seconds:.1f} s, and the address at {run.serving_s:.1f} s"


def timed(*arguments: str | Path) -> str:
    started, before = time.perf_counter(), sum(os.times()[2:4])
    quiet = subprocess.DEVNULL
    subprocess.run([*NEWSLOOM, *arguments], stdout=quiet, stderr=quiet, check=True)
    return f"{time.perf_counter() - started:.1f} s, {sum(os.times()[2:4]) - before:.1f} CPU s"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NUMBA_CACHE_DIR"] = f"{scratch}/for-run"
        print("first `run`:", on_screen(Path(scratch, "first")))
        os.environ["NUMBA_CACHE_DIR"] = f"{scratch}/for-thread"
        print("first `thread`:", timed("thread", ARTICLES))
        os.environ["NUMBA_CACHE_DIR"] = f"{scratch}/for-compile"
        print("`compile`:", timed("compile"))
        print("`run` after `compile`:", on_screen(Path(scratch, "second")))


if __name__ == "__main__":
    main()

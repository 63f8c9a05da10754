"""Sends a wire through the cluster while damaging it, and audits what came out."""

import argparse
import logging
import shutil
import signal
import sys
from pathlib import Path

from scripts.chaos.run import SHORT, Options, run
from scripts.local.process import Failed
from scripts.local.programs import LOCAL, Missing


def main() -> None:
    parser = argparse.ArgumentParser(prog="make chaos", description=__doc__)
    parser.add_argument(
        "--seed",
        type=int,
        nargs="+",
        default=[1],
        help="of the wire and the faults; a run for each",
    )
    parser.add_argument(
        "--brokers", type=int, choices=(1, 3), default=1, help="3 also lose leaders"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--faults", type=int, help="in each run; by default, each kind twice")
    length.add_argument("--short", action="store_true", help=f"{len(SHORT)} faults")
    length.add_argument(
        "--broken", action="store_true", help="break the commit order, to see the checker fail"
    )
    parser.add_argument("--folder", type=Path, help="a new one, for logs and data")
    given = parser.parse_args()
    if given.faults is not None and given.faults < 1:
        parser.error("--faults must be at least 1")
    if given.folder and given.folder.exists():
        parser.error(f"{given.folder} exists")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are ended
    logging.getLogger("kafka").addHandler(logging.NullHandler())
    passed = []
    for seed in dict.fromkeys(given.seed):
        folder = (given.folder or LOCAL / "chaos").resolve() / f"seed-{seed}"
        shutil.rmtree(folder, ignore_errors=True)
        options = Options(seed, folder, given.brokers, given.faults, given.short, given.broken)
        try:
            passed.append(run(options))
        except (Failed, Missing) as error:
            print(f"Logs and data are in {folder}\nFAIL: {error}; seed {seed}", flush=True)
            passed.append(False)
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()

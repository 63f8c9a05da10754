"""`newsloom run`, sent SIGKILL at seeded points until one life reaches the end of its input.

Usage: crashing.py SEED run ARGUMENT...
Each life is a fork of this process, which has already paid for the imports.
"""

import os
import random
import signal
import sys
import threading
from functools import wraps

from newsloom.app import cli
from newsloom.app.embedded import assembly, stages
from newsloom.app.embedded.warm_up import warm
from newsloom.gatherer.admission import outbox
from newsloom.gatherer.store.sqlite import SqliteStore
from newsloom.lattice.index.database import Index
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.archive import Archive
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.profile import Profile

WRITES = [
    (SqliteStore, "commit"),
    (SqliteState, "commit"),
    (SqliteState, "scrub"),
    (Archive, "apply"),
    (Index, "apply"),
]


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def doom(rng):
    """Dies just before, during or just after one of the writes to come."""
    left = [rng.randint(1, 16)]
    delay = rng.choice([0, None, rng.uniform(0, 0.004)])

    def fatal(write):
        @wraps(write)
        def call(*arguments, **named):
            left[0] -= 1
            chosen = left[0] == 0
            if chosen and delay == 0:
                die()
            if chosen and delay:
                threading.Timer(delay, die).start()
            write(*arguments, **named)
            if chosen:
                die()

        return call

    for owner, name in WRITES:
        setattr(owner, name, fatal(getattr(owner, name)))


def main():
    seed = sys.argv.pop(1)
    outbox.BATCH_ARTICLES, SqliteStore.batch_scale = 5, 1
    stages.LARGE_BATCH = 4  # so that it dies with several batches under way
    analyzer = Analyzer("default")
    warm(analyzer.analyze, Profile.named())
    assembly.Analyzer = lambda profile: analyzer
    for life in range(1000):
        if (child := os.fork()) == 0:
            signal.alarm(240)
            assembly.log.info = lambda text, **_: text == "caught up" and os._exit(0)
            doom(random.Random(f"{seed} {life}"))
            cli.main()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != -signal.SIGKILL:
            print(f"died {life} times", file=sys.stderr)
            sys.exit(status)
    sys.exit("it never got to the end")


if __name__ == "__main__":
    main()

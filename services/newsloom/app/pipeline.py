"""From files to threads with nothing stored: what the file commands and the library share.

A child process reads while this one loads numpy and numba. Then one thread analyses while the
main one threads; both spend most of their time in loops that let go of the interpreter's lock.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from newsloom.app.fork_reader import in_child_process
from newsloom.app.read_files import Files, PackedBatch, packed_batches
from newsloom.app.report import Report
from newsloom.contracts.articles_pb2 import Article

if TYPE_CHECKING:
    from newsloom.domain.threaded_batch import ThreadedBatch
    from newsloom.preprocessor.analyzer import Analyzer
    from newsloom.threader.batch_run import Prepared
    from newsloom.threader.profile import Profile

__all__ = ["Files", "thread_files", "thread_packed", "tuned_meanwhile"]

_BATCHES_AHEAD = 8
_SWITCH_SECONDS = 0.0005  # the threader waits this long after each compiled call


def thread_files(
    files: Files, profile: Profile, report: Report, analyzer: Analyzer | None = None
) -> ThreadedBatch:
    """`analyzer` replaces the profile's own. Meant for a process that ends soon after."""
    for path in files.paths:
        if str(path) != "-":
            path.stat()  # a mistyped name is reported at once
    _tune_process()
    with in_child_process(packed_batches(files, report)) as arriving:
        from newsloom.app.compiling import kernel_compiled_meanwhile

        with kernel_compiled_meanwhile():
            return thread_packed(arriving, profile, report, analyzer)


def thread_packed(
    arriving: Iterator[PackedBatch],
    profile: Profile,
    report: Report,
    analyzer: Analyzer | None = None,
) -> ThreadedBatch:
    from newsloom.app.compiling import announced_compiling
    from newsloom.app.threading_settings import analyzer_for
    from newsloom.threader.batch_run import thread_prepared

    with announced_compiling(report.note):
        analyzer = analyzer or analyzer_for(profile)
        analyzer.analyze([Article()])  # loads its loops and word lists
        threading = thread_prepared(_analyzed(arriving, analyzer, report), profile)
    report.clear()
    return threading


@contextmanager
def tuned_meanwhile() -> Iterator[None]:
    """As `_tune_process`, in a program that is not ours."""
    was_collecting, interval = gc.isenabled(), sys.getswitchinterval()
    gc.disable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if was_collecting:
            gc.enable()


def _tune_process() -> None:
    gc.disable()  # all that is made here lives to the end, so collecting only costs time
    atexit.register(gc.freeze)  # Python collects as it exits, even so
    sys.setswitchinterval(_SWITCH_SECONDS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin


def _analyzed(
    arriving: Iterator[PackedBatch], analyzer: Analyzer, report: Report
) -> Iterator[Prepared]:
    from newsloom.threader.batch_run import Prepared

    def analyze_next() -> tuple[PackedBatch, Prepared] | None:
        packed = next(arriving, None)
        return packed and (packed, Prepared.of(analyzer.analyze(packed.articles())))

    done = 0
    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(analyze_next) for _ in range(_BATCHES_AHEAD))
        while ready := pending.popleft().result():
            pending.append(pool.submit(analyze_next))
            packed, prepared = ready
            report.skipped = packed.skipped
            if 0 < done < packed.expected:
                report.progress(f"threading: {done:,} of {packed.expected:,} articles")
            yield prepared
            done += len(prepared.batch)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # it may be waiting on the child

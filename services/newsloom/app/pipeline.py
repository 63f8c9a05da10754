"""From files to threads with nothing stored: what the file commands and the library share.

A child process reads while this one loads numpy and numba. Then one thread analyses while the
main one threads; both spend most of their time in loops that let go of the interpreter's lock.
"""

from __future__ import annotations

import atexit
import gc
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from newsloom.app.fork_reader import in_child_process
from newsloom.app.read_files import Files, PackedBatch, packed_batches
from newsloom.app.report import Report
from newsloom.contracts.articles_pb2 import Article
from newsloom.runtime.gc_tuning import BATCH_SWITCH_SECONDS
from newsloom.runtime.spooling.articles import AnalyzedSpool, Packed, unpacked
from newsloom.runtime.spooling.spool import IN_MEMORY

if TYPE_CHECKING:
    from newsloom.app.outputs.result import Result
    from newsloom.preprocessor.analyzer import Analyzer
    from newsloom.threader.batch.outcome import Outcome
    from newsloom.threader.batch.run import Prepared
    from newsloom.threader.profile import Profile

__all__ = ["Files", "thread_files", "thread_packed"]

_BATCHES_AHEAD = 4


class _Ready(NamedTuple):
    arrived: PackedBatch
    prepared: Prepared
    articles: Packed  # again, since analysis sets their language


def thread_files(
    files: Files, profile: Profile, report: Report, analyzer: Analyzer | None = None
) -> Result:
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
    in_memory: float = IN_MEMORY,
) -> Result:
    """Articles past `in_memory` bytes are kept in temporary files."""
    from newsloom.app.compiling import announced_compiling
    from newsloom.app.outputs.result import Result

    with announced_compiling(report.note):
        analyzed = _analyzed(arriving, profile, analyzer)
        outcome, spool = _threaded(analyzed, profile, report, in_memory)
    report.clear()
    return Result(outcome.threading(), spool, profile)


def _tune_process() -> None:
    gc.disable()  # no article is part of a cycle, so collecting only costs time
    atexit.register(gc.freeze)  # Python collects as it exits, even so
    sys.setswitchinterval(BATCH_SWITCH_SECONDS)


def _threaded(
    analyzed: Iterator[_Ready], profile: Profile, report: Report, in_memory: float
) -> tuple[Outcome, AnalyzedSpool]:
    from newsloom.threader.batch.run import BatchRun
    from newsloom.threader.engine import Engine

    run, spool = BatchRun(Engine(profile)), AnalyzedSpool(in_memory)
    for arrived, prepared, articles in analyzed:
        if arrived.starts_again:
            run, spool = BatchRun(Engine(profile)), AnalyzedSpool(in_memory)
        if arrived.skipped:  # a child process has counted them in its own copy of the report
            report.skipped = arrived.skipped
        if 0 < (done := len(spool.articles)) < arrived.expected:
            report.progress(f"threading: {done:,} of {arrived.expected:,} articles")
        run.take(prepared)
        spool.add(prepared.batch, articles)  # only now do the terms have their weights
    return run.outcome, spool


def _analyzed(
    arriving: Iterator[PackedBatch], profile: Profile, given: Analyzer | None
) -> Iterator[_Ready]:
    from newsloom.app.outputs.view import load_loops
    from newsloom.app.threading_settings import analyzer_for
    from newsloom.threader.batch.run import Prepared

    analyzer = given or analyzer_for(profile)
    analyzer.analyze([Article()])  # loads its loops and word lists

    def analyze_next() -> _Ready | None:
        if (arrived := next(arriving, None)) is None:
            load_loops(profile)  # for the output, while the engine takes the last batches
            return None
        batch = analyzer.analyze(unpacked(arrived.records))
        return _Ready(arrived, Prepared.of(batch), Packed.of(batch.articles))

    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(analyze_next) for _ in range(_BATCHES_AHEAD))
        while ready := pending.popleft().result():
            pending.append(pool.submit(analyze_next))
            yield ready
        pool.shutdown()  # the process may fork next
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # it may be waiting on the child

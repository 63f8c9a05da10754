"""Rethreading a cluster: each partition's new updates are appended in one Kafka transaction."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import cast

from google.protobuf.proto import parse_length_prefixed, serialize_length_prefixed

from newsloom.app.archiving.rethreading import Rethreading, summary
from newsloom.app.report import Report
from newsloom.contracts.updates_pb2 import LogEntry
from newsloom.domain.batch import Analyze
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Archive
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka import tail
from newsloom.runtime.kafka.producer import FencingProducer
from newsloom.runtime.service_registry import running
from newsloom.threader.channel import Step
from newsloom.threader.decode import STAGE
from newsloom.threader.profile import Profile
from newsloom.threader.recovery import PublishedLog
from newsloom.threader.rethreaded_channel import RethreadedChannel
from newsloom.threader.state.channel_state import emptied

ENTRIES_AT_ONCE = 2_000
TRANSACTION_SECONDS = 900  # the most that a broker allows by default


def rethread_cluster(
    cluster: Cluster, profile: Profile, retention_days: float, analyze: Analyze, report: Report
) -> None:
    if any(name == STAGE for name, _ in running(cluster)):
        raise UserError("stop every threader first")
    with ExitStack() as stack:
        drafts = []
        for number in range(cluster.partitions(cluster.topics.events)):
            # Under the threader's own name, so that one which starts meanwhile fences us.
            producer = FencingProducer(cluster, f"{STAGE}.{number}", TRANSACTION_SECONDS)
            stack.callback(producer.close)
            draft = cast(BytesIO, stack.enter_context(tempfile.TemporaryFile()))
            log = PublishedLog(cluster, number)
            summaries = list(_draft(log, draft, profile, retention_days, analyze, report))
            drafts.append((number, producer, draft, summaries))
        # Only now, so that an interruption seldom leaves some partitions done and others not.
        for number, producer, draft, summaries in drafts:
            if summaries:
                report.progress(f"publishing partition {number}")
                draft.seek(0)
                batches = _batches(iter(partial(parse_length_prefixed, LogEntry, draft), None))
                producer.send_all(tail.records(cluster.topics, each, number) for each in batches)
            for line in summaries:
                report.note(line)


def _draft(
    log: PublishedLog,
    draft: BytesIO,
    profile: Profile,
    retention_days: float,
    analyze: Analyze,
    report: Report,
) -> Iterator[str]:
    """Writes the partition's new entries, and gives each channel's summary."""

    def keep(step: Step) -> None:
        for entry in step.entries:
            serialize_length_prefixed(entry, draft)

    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="newsloom-rethread-")))
        with closing(Archive(work / "old", retention_days)) as old:
            for entries in _batches(log.entries()):
                old.apply(entries)
                report.progress(f"read {sum(old.sequences().values()):,} updates")
        shutil.copytree(work / "old", work / "new")
        old, new = (
            stack.enter_context(closing(Archive(work / name, retention_days)))
            for name in ("old", "new")
        )
        for name in old.sequences():
            channel = RethreadedChannel(name, profile, emptied(log.tables_of(name, profile)))
            with old.read(name) as snapshot:
                Rethreading(snapshot, new, channel, keep).run(analyze, report)
            yield summary(old, new, name)


def _batches(entries: Iterator[LogEntry]) -> Iterator[list[LogEntry]]:
    while batch := list(islice(entries, ENTRIES_AT_ONCE)):
        yield batch

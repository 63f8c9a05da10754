"""One run: start the cluster, send the wire through the faults, and judge what came out."""

import random
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path

from scripts.chaos import verdict, wire
from scripts.chaos.broker_faults import BrokerFaults
from scripts.chaos.checker import Audit, struck_in_flight
from scripts.chaos.editor import Editor
from scripts.chaos.faults import MID_COMMIT, REBUILD, WIPE, Faults
from scripts.chaos.installation import Installation
from scripts.chaos.sender import Newsroom, read_log
from scripts.chaos.traffic import Traffic
from scripts.chaos.witness import Witness, read_topic

SHORT = ["kill -9 a publisher in mid-post", MID_COMMIT, "poison", "kill -9 a gatherer", WIPE]
SHORT += ["kill -9 a preprocessor", "freeze a threader in mid-commit", REBUILD, "kill -9 Kafka"]
SHORT += ["rebalance"]
FEWEST_BATCHES = 120  # so that every part of an article's life comes up
BATCH = 12  # new articles; what faults need is many commits
PAUSE_SECONDS = 0.01  # between batches


@dataclass(frozen=True)
class Options:
    seed: int
    folder: Path
    brokers: int = 1
    faults: int | None = None  # by default, each kind twice
    short: bool = False
    broken: bool = False


def plan_of(options: Options, kinds: Sequence[str]) -> list[str]:
    """Each kind comes once before any comes again."""
    if options.broken or options.short:
        return [MID_COMMIT] * 2 if options.broken else SHORT
    rng = random.Random(options.seed)
    rounds = chain.from_iterable(rng.sample(kinds, len(kinds)) for _ in count())
    return list(islice(rounds, options.faults or 2 * len(kinds)))


def unexercised(exercised: Mapping[str, int], faults: int, in_flight: int) -> list[str]:
    """A run that passes only because it tested nothing has failed."""
    idle = [f"only {in_flight} faults struck work in flight"] if 2 * in_flight < faults else []
    return idle + [f"never exercised: {what}" for what, times in exercised.items() if not times]


def run(options: Options) -> bool:
    began, seed, log = time.monotonic(), options.seed, options.folder / "sent.jsonl"

    def say(what: str) -> None:
        print(f"{time.monotonic() - began:5.0f} s  {what}", flush=True)

    with ExitStack() as stack:
        site = Installation(stack, options.folder, seed, options.brokers, options.broken)
        services, cluster = site.services, site.services.cluster
        servers, publishers = cluster.settings.kafka.servers, site.addresses("publisher")
        witness = stack.enter_context(closing(Witness(servers, cluster.topics.events)))
        sources = {wire.POLLED: site.feed.publish, wire.DROPPED: site.hot_folder.publish}
        newsroom = Newsroom(site.addresses("gatherer"), log, sources)
        editor, enough = Editor(seed, publishers, newsroom), threading.Event()
        pool = stack.enter_context(ThreadPoolExecutor(4))
        stack.callback(newsroom.stop.set)
        senders = []
        if publishers:
            site.subscriber.make_watches(publishers, newsroom)
            pool.submit(site.subscriber.follow, publishers, newsroom.stop)
            senders += [pool.submit(editor.keep_killing), pool.submit(editor.keep_shaping)]
        batches = wire.stream(seed, wire.FEEDS, lambda _: enough.is_set(), BATCH)
        if not publishers:  # and so no editor
            batches = ([item for item in batch if item.fate != "spiked"] for batch in batches)
        senders.append(pool.submit(newsroom.send, batches, PAUSE_SECONDS))
        say("started")

        traffic = Traffic(seed, services, newsroom, senders)
        faults = Faults(seed, site.redis, services, site.subscriber, traffic)
        broker_faults = BrokerFaults(seed, site.brokers, cluster, traffic)
        kinds = faults.kinds | broker_faults.kinds
        plan = plan_of(options, list(kinds))
        for number, name in enumerate(plan, 1):
            kinds[name]()
            say(f"fault {number:2}: {name}")

        if publishers:
            traffic.let_through(FEWEST_BATCHES - newsroom.batches_sent)
            traffic.until("the wire", lambda: newsroom.batches_sent >= FEWEST_BATCHES)
            traffic.until("an undo", lambda: editor.has_undone)
        enough.set()
        traffic.let_through(4 * len(wire.FEEDS))
        traffic.until("the senders", lambda: all(each.done() for each in senders))
        traffic.until("the feed to be read", lambda: site.feed.is_read)
        broker_faults.await_whole()
        say("sent")

        sent = read_log(log)
        audit = verdict.settled_audit(services, sent, witness)
        say("settled")
        in_flight = struck_in_flight(traffic.struck_ms, sent, audit.published)
        problems, outputs = [], "outputs not checked"
        if audit.passed and publishers:
            problems, outputs = _check_outputs(site, len(plan), audit)
            audit.exercised["wipes of Redis"] = plan.count(WIPE)
            audit.exercised["rebuilds"] = plan.count(REBUILD)
            if options.brokers > 1 and not options.short:
                audit.exercised["failovers of brokers"] = broker_faults.failovers
            problems += unexercised(audit.exercised, len(plan), in_flight)
            traffic.check_running()
        if (dead := verdict.dead_letters(services)) != faults.poisoned:
            problems.append(f"{dead} dead letters for {faults.poisoned} poison messages")
        kept = list(read_topic(servers, cluster.topics.events))
        witnessed = witness.records()
        if changed := verdict.kept_differently(witnessed, kept):
            problems.append(f"{changed:,} records that Kafka lost or changed after they were read")
        say(f"compaction removed {len(witnessed) - len(kept):,} records from the log")
        problems = [f"{times:,} {what}" for what, times in audit.others.items()] + problems
        problems += verdict.crashes(service.log for service in services)
    passed = audit.passed and not problems
    exercised = ", ".join(f"{times:,} {what}" for what, times in audit.exercised.items())
    print(*problems[:30], f"Logs and data are in {options.folder}", sep="\n")
    print(
        f"{'PASS' if passed else 'FAIL'}: {len(plan)} faults, {in_flight} on work in flight; "
        f"{audit}; {exercised}; {dead} dead letters; {outputs}; seed {seed}, "
        f"{options.brokers} broker{'s' * (options.brokers > 1)}, {time.monotonic() - began:.0f} s",
        flush=True,
    )
    return passed


def _check_outputs(site: Installation, struck: int, audit: Audit) -> tuple[list[str], str]:
    """The problems, and a summary of them."""
    services = site.services
    posting = verdict.delivery_faults(services.of("publisher")[-1], site.subscriber, struck, audit)
    differences, leaks = verdict.replica_faults(services, audit)
    problems = [f"{times:,} {what}" for what, times in posting.items()] + differences
    problems += [f"marker text in {place}" for place in sorted(leaks)]
    return problems, (
        f"{posting.total()} wrong posts or alerts, {len(leaks)} leaks, "
        f"{len(differences)} differences in replicas"
    )

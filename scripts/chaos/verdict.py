"""Waiting for the cluster to settle, and then everything that is checked."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import grpc

from newsloom.contracts.watches_pb2 import Alert
from newsloom.runtime.cluster import TRANSIENT
from newsloom.runtime.kafka import offsets
from scripts.chaos import deliveries, outputs
from scripts.chaos.checker import Audit, Line, check
from scripts.chaos.subscriber import FOLLOWED, UPDATES, WATCHES, Subscriber
from scripts.chaos.waiting import PATIENCE_SECONDS, Stopwatch, comes_true
from scripts.chaos.wire import HELD, KEPT, KILLED
from scripts.chaos.witness import Seen, Witness, read_topic
from scripts.local.services import Service, Services

QUIET_SECONDS = 15  # longer than a takeover or a short embargo
POST_SECONDS = 35  # longer than a lease
SCRUB_SECONDS = 180  # a threader rests between its rewrites of Redis's files


def settled_audit(services: Services, sent: Sequence[Line], witness: Witness) -> Audit:
    """A failure stands once every service is up, nothing is waiting, and nothing more comes."""
    cluster = services.cluster
    topics = cluster.topics
    inputs = {"preprocessor": topics.raw, "threader": topics.analyzed}
    for service in services:
        if service.running and service.kind not in ("lattice", "publisher"):
            service.wait_healthy()
    audit, audited, waited, changed = None, None, Stopwatch(), 0.0
    while (now := waited.seconds()) < PATIENCE_SECONDS:
        with suppress(*TRANSIENT):
            if any(offsets.lag(cluster, stage, topic) for stage, topic in inputs.items()):
                changed = now
            elif (ends := offsets.ends(cluster, topics.events)) != audited or not audit:
                audit = check(sent, witness.records())
                audited, changed = ends, now
            elif audit.passed or audit.gaps or now - changed > QUIET_SECONDS:
                return audit
        time.sleep(0.5)
    audit = check(sent, witness.records())
    audit.others["stages that never caught up"] += 1
    return audit


def kept_differently(witnessed: Iterable[Seen], kept: Iterable[Seen]) -> int:
    """Keys whose last record is not the one that was read as it was written."""
    before, after = ({key: value for key, value, _ in records} for records in (witnessed, kept))
    return sum(before.get(key) != after.get(key) for key in before.keys() | after.keys())


def differences(served: Mapping[str, outputs.Served], audit: Audit) -> list[str]:
    """Of one kind's replicas, by name: from what was sent and threaded, and from each other."""
    found = []
    counts = {channel: len(articles) for channel, articles in audit.shown.items()}
    for name, replica in served.items():
        if replica.counts != counts:
            found.append(f"{name} has {replica.counts} articles, and not {counts}")
        for channel, articles in replica.articles.items():
            if wrong := {key for key, _ in articles.items() ^ audit.shown[channel].items()}:
                found.append(f"{name} shows {len(wrong)} articles wrongly, such as {min(wrong)}")
        if replica.articles and not outputs.holding(KEPT, replica.answers.items()):
            found.append(f"{name} shows no marker, so a leak would be missed")
    answers = [replica.answers for replica in served.values()]
    return found + [
        f"{' and '.join(served)} differ on {name}"
        for name in sorted({name for each in answers for name in each})
        if len({each.get(name) for each in answers}) > 1
    ]


def replica_faults(services: Services, audit: Audit) -> tuple[list[str], set[str]]:
    """How the replicas differ, and where there is forbidden text, in raw bytes too."""
    cluster, last = services.cluster, audit.published.last
    faults: list[str] = []
    everything: list[tuple[str, bytes]] = []
    folders = [services.folder / "redis"]
    for kind in ("publisher", "lattice"):
        served = {}
        for replica in services.of(kind):
            if not _caught_up(replica, last):
                faults.append(f"{replica.name} did not catch up")
                continue
            answers = (own := outputs.served(replica, sorted(last))).answers
            for watch in WATCHES if kind == "publisher" else ():
                listed = (alert.SerializeToString() for alert in outputs.alerts(replica, watch))
                answers[f"the alerts of {watch}"] = b"".join(listed)
            served[replica.name] = own
            everything += [(f"{replica.name}: {name}", data) for name, data in answers.items()]
            everything += outputs.rows(replica.data)
            folders.append(replica.data)
        faults += differences(served, audit)
    everything += outputs.redis_contents(cluster.redis())
    everything += [(service.log.name, service.log.read_bytes()) for service in services]
    exported = list(outputs.files(services.folder / "export"))
    if not outputs.holding(KEPT, exported):
        faults.append("the export shows no marker, so a leak would be missed")
    leaks = outputs.holding(KILLED, everything) | outputs.holding(HELD, everything + exported)
    folders.append(services.folder / "export")
    leaks |= outputs.holding(HELD, _raw(folders)) | _uncleared(folders)
    return faults, leaks | _leaks_in_kafka(services)


def delivery_faults(
    publisher: Service, subscriber: Subscriber, struck: int, audit: Audit
) -> Counter[str]:
    """Once the posts have stopped coming. It adds to what the audit says was exercised."""
    published, posts = audit.published, subscriber.posts
    alerts: dict[str, list[Alert]] = {}
    if not _caught_up(publisher, published.last):
        return Counter(["publishers that never caught up"])

    def found() -> Counter[str]:
        faults = deliveries.webhook_faults(posts[UPDATES][:], FOLLOWED, published)
        for name, watch in WATCHES.items():
            posted = posts[name][:]
            alerts[name] = outputs.alerts(publisher, name)
            faults += deliveries.alert_faults(watch, alerts[name], published)
            if watch.destination:
                faults += deliveries.posting_faults(watch, alerts[name], posted, struck, published)
        return faults

    def count() -> int:
        return sum(len(deliveries.first_arrivals(each)) for each in list(posts.values()))

    before, faults = count(), found()
    while any("never" in fault for fault in faults):
        is_moving = comes_true(lambda before=before: count() > before, POST_SECONDS)
        time.sleep(1)  # an audit takes longer than many posts
        before, faults = count(), found()
        if not is_moving:
            break
    kinds = Counter(alert.kind for listed in alerts.values() for alert in listed)
    audit.exercised |= {
        "updates posted": len(deliveries.first_arrivals(posts[UPDATES])),
        "alerts": kinds.total(),
        "alerts of kills": kinds[Alert.KIND_WITHDRAWAL],
        "alerts posted": count() - len(deliveries.first_arrivals(posts[UPDATES])),
    }
    return faults


def crashes(logs: Iterable[Path]) -> list[str]:
    """A thread that dies, or an error that is only logged, leaves its service running."""
    found = []
    for log in logs:
        for line in log.read_text().splitlines():
            with suppress(ValueError):
                event = json.loads(line)
                if "traceback" in event and event["logger"].startswith("newsloom"):
                    found.append(f"{log.name}: {event['message']}")
            if line.startswith("Exception in thread"):
                found.append(f"{log.name}: {line}")
    return found


def dead_letters(services: Services) -> int:
    cluster = services.cluster
    return len(
        {seen.key for seen in read_topic(cluster.settings.kafka.servers, cluster.topics.dead)}
    )


def _leaks_in_kafka(services: Services) -> set[str]:
    """Killed text may wait there to expire. Held text must never have left the gatherer."""
    servers, topics = services.cluster.settings.kafka.servers, services.cluster.topics

    def values(topic: str) -> list[tuple[str, bytes]]:
        records = read_topic(servers, topic, "read_uncommitted")
        return [(topic, record.value or b"") for record in records]

    wordless = values(topics.watches) + values(topics.kills)
    passing = [
        each for topic in (topics.raw, topics.analyzed, topics.events) for each in values(topic)
    ]
    ledger = {record.key: record.value or b"" for record in read_topic(servers, topics.ledger)}
    compacted = [(topics.ledger, value) for value in ledger.values()]
    return outputs.holding(HELD, passing + wordless) | outputs.holding(KILLED, compacted + wordless)


def _raw(folders: list[Path]) -> Iterator[tuple[str, bytes]]:
    """Not the files that Redis leaves when it is killed in a rewrite, which no client can reach."""
    files = (file for folder in folders for file in outputs.files(folder))
    return (file for file in files if not fnmatch(file[0], "*/redis/temp-*"))


def _uncleared(folders: list[Path]) -> set[str]:
    """The files that still have killed words once the services have had time to clear them."""
    if comes_true(lambda: not outputs.holding(KILLED, _raw(folders)), SCRUB_SECONDS, pause=1):
        return set()
    return outputs.holding(KILLED, _raw(folders))


def _caught_up(replica: Service, last: dict[str, int]) -> bool:
    def has_ended() -> bool:
        with suppress(grpc.RpcError):
            return not replica.running or outputs.sequences(replica, last) == last
        return False

    return comes_true(has_ended) and replica.running

"""Auditing `threads.events` against the sender's own log.

It shares only the contracts with the services: it trusts none of their code or stores, and
knows an article by the id that it was sent under.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from newsloom.contracts.articles_pb2 import Article
from scripts.chaos.published import ADDED, Published, Version
from scripts.chaos.wire import DROPPED, KILLED, POLLED
from scripts.chaos.witness import Seen

Line = dict[str, Any]

NEVER_THREADED = ("held", "stillborn", "resent")
# A try that seemed to fail may have worked, so any push may turn out to be a duplicate.
_RECEIPTS = {
    "kept": {"ACCEPTED"},
    "killed": {"ACCEPTED"},
    "spiked": {"ACCEPTED"},
    "released": {"ACCEPTED", "HELD"},
    "held": {"HELD"},
    "stillborn": {"HELD", "OUTDATED"},
    "resent": {"OUTDATED"},
}
_WAYS = {POLLED: "polled", DROPPED: "from a hot folder"}


class Shown(NamedTuple):
    title: str
    body: str
    thread: int


@dataclass
class Audit:
    published: Published
    accepted: int = 0  # articles that were due to be threaded
    once: int = 0
    lost: int = 0
    doubled: int = 0
    gaps: int = 0
    clashes: int = 0  # numbers that two different updates have
    others: Counter[str] = field(default_factory=Counter)
    exercised: dict[str, int] = field(default_factory=dict)  # how often each feature was
    # Each channel's living articles, by key.
    shown: dict[str, dict[str, Shown]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def passed(self) -> bool:
        faults = self.lost + self.doubled + self.gaps + self.clashes + self.others.total()
        return self.accepted > 0 and not faults

    def __str__(self) -> str:
        return (
            f"{self.accepted:,} articles accepted, {self.once:,} threaded exactly once, "
            f"{self.lost:,} lost, {self.doubled:,} doubled; {len(self.published.updates):,} "
            f"updates in {len(self.published.last)} channels, {self.gaps:,} gaps, "
            f"{self.clashes:,} numbers with two updates"
        )


def check(sent: Sequence[Line], records: Iterable[Seen]) -> Audit:
    published = Published(records)
    audit = Audit(published, clashes=published.clashes, others=published.faults.copy())
    audit.gaps = sum(
        last - len(published.numbered[channel].keys() - {0})
        for channel, last in published.last.items()
    )
    audit.exercised = dict.fromkeys(
        ["pushed", *_WAYS.values(), "revisions", "kills", "embargoes kept", "editors' kills"], 0
    )
    items = [line for line in sent if "command" not in line]
    _check_keys(items, audit)
    _check_articles([line for line in items if not line["kill"]], audit)
    _check_edits([line["command"] for line in sent if "command" in line], audit)
    audit.exercised["re-sends after them"] = sum(line["fate"] == "resent" for line in items)
    _count_edits(audit)
    audit.others = +audit.others
    return audit


def struck_in_flight(times_ms: Iterable[int], sent: Sequence[Line], published: Published) -> int:
    """At how many of those times a pushed article was on its way to the log."""
    journeys = {
        (line["pushed_ms"], published.versions[line["id"]][0].time_ms)
        for line in sent
        if "pushed_ms" in line and (line["fate"], line["version"]) == ("kept", 1)
        if published.versions.get(line["id"])
    }
    return sum(any(start <= time < end for start, end in journeys) for time in times_ms)


def _check_keys(items: Sequence[Line], audit: Audit) -> None:
    """A killed story that is filed again under a new id rightly gets the old key."""
    receipts = [line for line in items if "key" in line]
    pairs = {(line["id"], line["key"]) for line in receipts if line["fate"] != "resent"}
    pairs |= {(article.id, article.key) for article in audit.published.written}
    audit.others["ids that share a key"] = len(pairs) - len({key for _, key in pairs})
    audit.others["ids with two keys"] = len(pairs) - len({name for name, _ in pairs})
    audit.others["receipts with the wrong outcome"] = sum(
        line["outcome"].removeprefix("OUTCOME_") not in {"DUPLICATE", *_RECEIPTS[line["fate"]]}
        for line in receipts
        if not line["kill"]
    )


def _check_articles(items: Sequence[Line], audit: Audit) -> None:
    published, others = audit.published, audit.others
    due: dict[str, list[Line]] = defaultdict(list)  # each id's versions, in order of sending
    for line in items:
        if line["fate"] not in NEVER_THREADED:
            due[line["id"]].append(line)
    sent_ids, undue = {line["id"] for line in items}, {a.id for a in published.written} - set(due)
    others["articles that nobody sent"] = len(undue - sent_ids)
    others["held or killed articles threaded"] = len(undue & sent_ids)
    order = defaultdict(list)
    for name, lines in due.items():
        versions, first = published.versions.get(name, []), lines[0]
        additions = sum(version.update.kind == ADDED for version in versions)
        audit.accepted += 1
        audit.once += additions == 1
        audit.lost += additions == 0
        audit.doubled += additions > 1
        if additions == 1:
            _check_life(lines, versions, audit)
            if first["fate"] != "released":
                order[first["feed"]].append(versions[0].update.sequence)
    others["articles out of their feed's order"] = sum(
        later < earlier for numbers in order.values() for earlier, later in pairwise(numbers)
    )


def _check_life(lines: list[Line], versions: list[Version], audit: Audit) -> None:
    published, others, exercised = audit.published, audit.others, audit.exercised
    last, key = lines[-1], versions[0].article.key
    exercised[_WAYS.get(last["feed"], "pushed")] += 1
    exercised["revisions"] += len(versions) - 1
    if len(versions) != len(lines) or versions[0].update.kind != ADDED:
        others["revisions lost or doubled"] += 1
    else:
        others["articles with the wrong text"] += not all(map(_is_as_sent, lines, versions))
    if last["fate"] in ("killed", "spiked"):
        others["kills that did not take"] += (
            key not in published.withdrawn or key in published.words
        )
        exercised["kills" if last["fate"] == "killed" else "editors' kills"] += 1
        return
    others["living articles withdrawn"] += key in published.withdrawn
    others["living articles' words lost"] += published.words.get(key) != versions[-1].article
    others["articles in no thread"] += not (thread := published.thread_of.get(key, 0))
    audit.shown[last["channel"]][key] = Shown(last["title"], last["body"], thread)
    if last["fate"] == "released":
        others["embargoes broken"] += versions[0].time_ms < last["until_ms"]
        exercised["embargoes kept"] += 1


def _is_as_sent(line: Line, version: Version) -> bool:
    article: Article = version.article
    names = ("title", "body", "published_ms", "channel")
    return (
        all(getattr(article, name) == line[name] for name in names)
        and article.feed.partition("@")[0] == article.source == line["feed"]
        and version.update.channel == line["channel"]
    )


def _check_edits(commands: Sequence[str], audit: Audit) -> None:
    published, others = audit.published, audit.others
    answers = Counter((u.channel, u.command_id) for u in published.updates if u.command_id)
    others["edits not answered"] = len(set(commands) - {command for _, command in answers})
    others["edits answered twice"] = answers.total() - len(answers)
    undone = Counter((u.channel, u.edit.undoes) for u in published.updates if u.edit.undoes)
    others["edits undone twice"] = undone.total() - len(undone)
    others["titles that the log should have lost"] = sum(
        KILLED in title for title in published.titles.values()
    )


def _count_edits(audit: Audit) -> None:
    updates = audit.published.updates
    audit.exercised["edits applied"] = sum(update.HasField("edit") for update in updates)
    audit.exercised["undos"] = sum(bool(update.edit.undoes) for update in updates)
    audit.exercised["automatic splits"] = sum(
        len(update.threads_split) for update in updates if not update.command_id
    )

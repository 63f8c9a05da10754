"""Auditing `threads.events` against the sender's own log.

It shares only the contracts with the services: it trusts none of their code or stores.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from scripts.chaos.wire import KILLED
from scripts.chaos.witness import Seen


@dataclass
class Audit:
    accepted: int = 0  # articles that were due to be threaded
    once: int = 0
    lost: int = 0
    doubled: int = 0
    gaps: int = 0
    clashes: int = 0  # numbers that two different updates have
    updates: int = 0
    edits: int = 0
    undos: int = 0  # those of the edits that took one back
    others: Counter[str] = field(default_factory=Counter)
    last: dict[str, int] = field(default_factory=dict)  # each channel's last number
    shown: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def passed(self) -> bool:
        faults = self.lost + self.doubled + self.gaps + self.clashes + self.others.total()
        return self.accepted > 0 and not faults

    def __str__(self) -> str:
        return (
            f"{self.accepted:,} articles accepted, {self.once:,} threaded exactly once, "
            f"{self.lost:,} lost, {self.doubled:,} doubled; {self.updates:,} updates "
            f"in {len(self.last)} channels with {self.edits:,} edits ({self.undos:,} undos), "
            f"{self.gaps:,} gaps, {self.clashes:,} numbers with two updates"
        )


class _Published:
    def __init__(self, records: Iterable[Seen], audit: Audit) -> None:
        numbered: dict[str, dict[int, ThreadUpdate]] = defaultdict(dict)
        latest: dict[bytes, LogEntry] = {}  # what compaction would leave
        self.first_ms: dict[str, int] = {}
        self.updates: list[ThreadUpdate] = []
        self.titles: dict[tuple[str, int], str] = {}  # by channel and number
        for key, value, time_ms in records:
            if value is None:
                latest.pop(key, None)
                continue
            entry = LogEntry.FromString(value)
            if entry.HasField("article"):
                latest[key] = entry
                self.first_ms.setdefault(entry.article.article.key, time_ms)
            elif entry.HasField("name"):
                self.titles[entry.channel, entry.name.number] = entry.name.title
            elif entry.HasField("update"):
                update, known = entry.update, numbered[entry.channel]
                if known.get(update.sequence) == update:
                    continue  # delivery is at least once
                audit.clashes += update.sequence in known
                audit.others["updates out of order"] += update.sequence < len(known)
                known[update.sequence] = update
                self.updates.append(update)
        self.words = {each.article.article.key: each.article.article for each in latest.values()}
        audit.last = {channel: max(known) for channel, known in numbered.items()}
        audit.gaps = sum(max(known) - len(known) for known in numbered.values())
        audit.updates = len(self.updates)

    def of_kind(self, kind: int) -> list[ThreadUpdate]:
        return [update for update in self.updates if update.kind == kind]


def check(sent: Iterable[dict[str, Any]], records: Iterable[Seen]) -> Audit:
    audit = Audit()
    published = _Published(records, audit)
    articles: dict[str, dict[str, Any]] = {}  # the last version sent, in order of first sending
    commands = []
    for line in sent:
        if "command" in line:
            commands.append(line["command"])
        elif not line["kill"]:
            articles[line["key"]] = line
    _check_articles(articles, published, audit)
    answers = Counter(update.command_id for update in published.updates if update.command_id)
    audit.edits = len(commands)
    audit.others["edits not answered exactly once"] = sum(answers[id] != 1 for id in commands)
    undone = Counter((u.channel, u.edit.undoes) for u in published.updates if u.edit.undoes)
    audit.undos = undone.total()
    audit.others["edits undone twice"] = audit.undos - len(undone)
    audit.others["titles that the log should have lost"] = sum(
        KILLED in title for title in published.titles.values()
    )
    audit.others = +audit.others
    return audit


def _check_articles(
    articles: dict[str, dict[str, Any]], published: _Published, audit: Audit
) -> None:
    additions = published.of_kind(ThreadUpdate.KIND_ARTICLE_ADDED)
    added = Counter(update.key for update in additions)
    place = {update.key: update.sequence for update in additions}
    revised = Counter(u.key for u in published.of_kind(ThreadUpdate.KIND_ARTICLE_REVISED))
    withdrawn = {u.key for u in published.of_kind(ThreadUpdate.KIND_ARTICLE_WITHDRAWN)}
    others, order = audit.others, defaultdict(list)
    others["articles that nobody sent"] = len(added.keys() - articles.keys())
    for key, line in articles.items():
        fate = line["fate"]
        if fate in ("held", "stillborn"):
            others["held or killed articles threaded"] += key in added or key in published.first_ms
            continue
        audit.accepted += 1
        audit.once += added[key] == 1
        audit.lost += added[key] == 0
        audit.doubled += added[key] > 1
        if not added[key]:
            continue
        others["revisions lost or doubled"] += revised[key] != line["version"] - 1
        if fate in ("killed", "spiked"):
            others["kills that did not take"] += key not in withdrawn or key in published.words
        else:
            words = published.words.get(key)
            others["articles with the wrong text"] += words is None or words.title != line["title"]
            audit.shown[line["channel"]].add(key)
        if fate == "released":
            others["embargoes broken"] += published.first_ms.get(key, 0) < line["until_ms"]
        else:
            order[line["feed"]].append(place[key])
    others["articles out of their feed's order"] = sum(
        later < earlier for numbers in order.values() for earlier, later in pairwise(numbers)
    )

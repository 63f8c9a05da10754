"""Auditing what was posted to the subscriber, and the alerts, against `threads.events`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.contracts.watches_pb2 import Alert
from scripts.chaos.published import REVISED, Published, Version
from scripts.chaos.subscriber import Post, Watch
from scripts.chaos.wire import HELD, killed_markers

NEWS_MS = 86_400_000  # an article further behind the stream's clock raises no alert


def number_of(post: Post) -> int:
    """Of its update or alert."""
    return int(post.id.rpartition("_")[2])


def first_arrivals(posts: Sequence[Post]) -> list[int]:
    return list(dict.fromkeys(number_of(post) for post in posts if post.is_taken))


def webhook_faults(posts: Sequence[Post], channel: str, published: Published) -> Counter[str]:
    updates, arrivals = published.numbered[channel], first_arrivals(posts)
    texts = {(each.key, each.title, each.body) for each in published.written}
    faults = _leaks(posts, published)
    faults["updates never posted"] = len(updates.keys() - set(arrivals))
    faults["updates posted out of order"] = sum(b < a for a, b in pairwise(arrivals))
    faults["updates posted under two ids"] = len({post.id for post in posts}) - len(
        set(map(number_of, posts))
    )
    faults["posts that are not signed"] = sum(not post.is_signed for post in posts)
    for post in posts:
        data = json.loads(post.body)["data"]
        update = updates.get(number_of(post), ThreadUpdate())
        said = [data.get(name) for name in ("sequence", "kind", "key", "command_id")]
        kind = ThreadUpdate.Kind.Name(update.kind)
        articles = {(a["key"], a["title"], a["body"]) for a in data.get("articles", ())}
        is_due = update.key in published.words  # it is never withdrawn, so its words must come
        faults["posts that are not their update"] += (
            said != [update.sequence, kind, update.key, update.command_id]
            or not articles <= texts
            or (is_due and update.key not in {key for key, _, _ in articles})
        )
    return +faults


def alert_faults(watch: Watch, alerts: Sequence[Alert], published: Published) -> Counter[str]:
    """An article is judged by its words at that moment, so a passing version may go unalerted."""
    faults: Counter[str] = Counter()
    faults["alerts out of order"] = sum(b.sequence <= a.sequence for a, b in pairwise(alerts))
    by_key = defaultdict(list)
    for alert in alerts:
        by_key[alert.key].append((alert.kind, alert.update))
    no_news = {p.key for u in published.updates for p in u.placed if p.copy_of or p.routine}
    for versions in published.versions.values():
        key = versions[0].article.key
        raised, matches = by_key.pop(key, []), [_matches(watch, each) for each in versions]
        update, article, _ = versions[-1]
        is_news = key not in no_news and update.clock_ms - article.published_ms <= NEWS_MS
        if not raised:
            is_due = watch.notify == "article" and key not in published.withdrawn
            faults["alerts never raised"] += is_due and is_news and matches[-1]
        elif not any(matches):
            faults["alerts on articles that do not match"] += 1
        else:
            faults["articles alerted twice, or not followed up"] += not _is_followed_up(
                raised, versions, published.withdrawn.get(key)
            )
    faults["alerts on articles that do not match"] += len(by_key)
    return +faults


def posting_faults(
    watch: Watch, alerts: Sequence[Alert], posts: Sequence[Post], struck: int, published: Published
) -> Counter[str]:
    """Each of the faults that were `struck` may cut off one post, which then comes again."""
    numbers, arrivals = {alert.sequence for alert in alerts}, first_arrivals(posts)
    taken = [number_of(post) for post in posts if post.is_taken]
    faults = _leaks(posts, published)
    faults["alerts never posted"] = len(numbers - set(arrivals))
    faults["posted alerts that no publisher lists"] = len(set(arrivals) - numbers)
    faults["alerts posted out of order"] = sum(b < a for a, b in pairwise(arrivals))
    faults["more repeated alerts than faults"] = max(0, len(taken) - len(arrivals) - struck)
    faults["alerts posted again from further back"] = sum(_rewinds(taken))
    if watch.destination == "webhook":
        faults["posts that are not signed"] = sum(not post.is_signed for post in posts)
        keys = {alert.sequence: alert.key for alert in alerts}
        faults["posts that are not their alert"] = sum(
            json.loads(post.body)["data"]["key"] != keys[number_of(post)]
            for post in posts
            if number_of(post) in keys
        )
    return +faults


def _rewinds(numbers: Sequence[int]) -> Iterator[bool]:
    """A deposed publisher's last post may come late. Two old alerts in a row are no such post."""
    newest = 0
    for before, after in pairwise(numbers):
        newest = max(newest, before)
        yield before < after < newest


def _matches(watch: Watch, version: Version) -> bool:
    article = version.article
    words = set(re.findall(r"\w+", f"{article.title} {article.body}"))
    return words >= set(watch.words) and article.channel in (watch.channels or [article.channel])


def _is_followed_up(
    raised: list[tuple[int, int]], versions: list[Version], withdrawal: ThreadUpdate | None
) -> bool:
    """One match, a correction for each later version, and one withdrawal."""
    matched = raised[0][1]
    later = [v.update for v in versions if v.update.kind == REVISED and v.update.sequence > matched]
    corrections = [(Alert.KIND_CORRECTION, update.sequence) for update in later]
    if withdrawal is None:
        return raised == [(Alert.KIND_MATCH, matched), *corrections]
    # A version that is killed before it is judged raises nothing.
    ending = [(Alert.KIND_WITHDRAWAL, withdrawal.sequence)]
    return raised == [
        (Alert.KIND_MATCH, matched),
        *(c for c in corrections if c in raised),
        *ending,
    ]


def _leaks(posts: Sequence[Post], published: Published) -> Counter[str]:
    """Killed words may go out until the kill is posted there, or every publisher has applied it."""
    kills = {
        marker: published.withdrawn[article.key]
        for article in published.written
        if article.key in published.withdrawn
        for marker in killed_markers(article.title)
    }
    faults: Counter[str] = Counter()
    told, seen = set(), set()
    for post in posts:
        faults["posts with held words"] += HELD.lower() in post.body.lower()
        faults["posts with killed words after the kill"] += any(
            kill.sequence <= post.applied.get(kill.channel, 0)
            or (kill.key in told and post.id not in seen)
            for marker in killed_markers(post.body)
            if (kill := kills.get(marker))
        )
        seen.add(post.id)
        event = json.loads(post.body)
        if event.get("type") in ("newsloom.article.withdrawn", "newsloom.alert.withdrawal"):
            told.add(event["data"]["key"])
    return faults

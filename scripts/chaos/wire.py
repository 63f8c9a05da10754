"""A seeded, made-up wire, with revisions, kills, embargoes and threads that need splitting."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

# Each feed's channel. Several channels share a partition, and some have several feeds.
PUSHED = {
    "agency": "main",
    "stringers": "main",
    "abroad": "world",
    "markets": "business",
    "results": "sport",
    "council": "local",
}
POLLED, DROPPED = "bulletin", "inbox"  # an Atom feed, and a hot folder
FEEDS = PUSHED | {POLLED: "world", DROPPED: "main"}
START_MS = 1_700_000_000_000

# Words that tell where an article's text has got to. A killed article's has an ending of its own.
KILLED, HELD, KEPT = "Zqkilled", "Zqheld", "Zqkept"

_NOUNS = """bridge council harbour strike budget flood election merger trial vaccine pipeline
drought airline festival border stadium factory museum ferry tariff orchard railway hospital
reservoir satellite union treaty tunnel verdict warehouse""".split()
_VERBS = "closed approved delayed opened rejected inspected reported funded blocked".split()
_SUBJECTS = [
    "violinist concerto orchestra symphony conductor opera soprano recital".split(),
    "striker goalkeeper penalty league coach midfielder referee fixture".split(),
    "shares dividend earnings profit investors bonds revenue forecast".split(),
    "earthquake aftershock rubble rescuers magnitude tremor survivors landslide".split(),
    "virus patients doctors infection outbreak fever clinic quarantine".split(),
]
_CONSONANTS = "bdfgklmnprstv"
_SYLLABLES = [first + second for first in _CONSONANTS for second in "aeiou"]
_ROUND_UP_SHARE = 0.03


@dataclass(frozen=True)
class Item:
    """`fate` is what should become of the article in the end.

    It is one of: kept, released (after a short embargo), held (for ever), killed (by the wire,
    once threaded), spiked (by an editor), stillborn (killed while held, or before it came) and
    resent (after an editor's kill, so it is never threaded).
    """

    feed: str
    id: str
    fate: str
    version: int
    title: str = ""
    body: str = ""
    published_ms: int = 0
    embargo: str = ""  # short, long or open
    kill: bool = False


class _Story(NamedTuple):
    names: list[str]
    nouns: list[str]
    is_local: bool = True


def killed_markers(text: str) -> set[str]:
    return set(re.findall(f"{KILLED.lower()}[a-z]*", text.lower()))


def batches(seed: int, articles: int) -> list[list[Item]]:
    """Each is one push. Between them they hold that many articles that will be threaded."""
    return list(stream(seed, PUSHED, lambda threaded: threaded * len(PUSHED) >= articles))


def stream(
    seed: int, feeds: Iterable[str], is_enough: Callable[[int], bool], size: int = 25
) -> Iterator[list[Item]]:
    """The feeds take turns. Each goes on until it has enough, and then sends what it owes."""
    turns = zip_longest(
        *(_feed(random.Random(f"{seed} {feed}"), feed, is_enough, size) for feed in feeds)
    )
    return (batch for turn in turns for batch in turn if batch)


def _feed(
    rng: random.Random, feed: str, is_enough: Callable[[int], bool], size: int
) -> Iterator[list[Item]]:
    """No batch has an id twice, since a polled feed can list only one version."""
    subjects = _subjects(rng)
    later: dict[int, list[Item]] = {}
    turn = number = threaded = 0
    while not is_enough(threaded):
        batch = later.pop(turn, [])
        for _ in range(size):
            number += 1
            first, *rest = _life(rng, feed, number, next(subjects))
            batch.append(first)
            threaded += first.fate not in ("held", "stillborn")
            when = turn
            for item in rest:
                when += rng.choice([1, 2, 5, 25])  # the last is after it has left the window
                later.setdefault(when, []).append(item)
        yield batch
        turn += 1
    owed = [item for when in sorted(later) for item in later[when]]
    yield [item for item in owed if not item.kill]
    yield [item for item in owed if item.kill]


def _subjects(rng: random.Random) -> Iterator[list[_Story]]:
    """What each article is about. Two stories that begin in one round-up may share its thread."""
    running = [_story(rng) for _ in range(12)]
    while True:
        if rng.random() < 0.08:
            running[rng.randrange(len(running))] = _story(rng)
        if rng.random() < _ROUND_UP_SHARE:
            pair = [_story(rng), _Story(_story(rng).names, rng.choice(_SUBJECTS), is_local=False)]
            yield pair
            yield from ([story] for story in rng.sample(pair * 5, 10))
        yield [rng.choice(running)]


def _life(rng: random.Random, feed: str, number: int, stories: list[_Story]) -> list[Item]:
    time = START_MS + number * 60_000

    def version(fate: str, marker: str, count: int = 1, embargo: str = "") -> Item:
        title, body = _text(rng, stories, marker)
        return Item(feed, f"{feed}-{number}", fate, count, title, body, time, embargo)

    def kill(item: Item) -> Item:
        return Item(feed, item.id, item.fate, 9, published_ms=time, kill=True)

    digits = f"{list(FEEDS).index(feed)}{number}"
    doomed = KILLED + "".join(_CONSONANTS[int(digit)] for digit in digits)
    match rng.randrange(100):
        case 0 | 1 | 2:
            return [version("kept", ""), version("kept", KEPT, 2)]
        case 3 | 4:
            return [first := version("killed", doomed), kill(first)]
        case 5:
            return [first := version("killed", doomed), version("killed", doomed, 2), kill(first)]
        case 6:
            return [version("released", "", embargo="short")]
        case 7:
            return [version("held", HELD, embargo=rng.choice(["long", "open"]))]
        case 8:
            first = version("stillborn", HELD, embargo="long")
            late = replace(first, embargo="")
            return rng.choice([[first, kill(first)], [kill(first), late]])
        case 9 if number % 2 == 0:
            return [version("spiked", doomed)]
    return [version("kept", "")]


def _story(rng: random.Random) -> _Story:
    names = ["".join(rng.choices(_SYLLABLES, k=3)).title() for _ in range(3)]
    return _Story(names, rng.sample(_NOUNS, 3))


def _text(rng: random.Random, stories: list[_Story], marker: str) -> tuple[str, str]:
    reports = [(_local if story.is_local else _other)(rng, story) for story in stories]
    title, body = "; ".join(each[0] for each in reports), " ".join(each[1] for each in reports)
    return (
        (f"{title} for {marker}", f"A spokesman for {marker} agreed. {body}")
        if marker
        else (title, body)
    )


def _local(rng: random.Random, story: _Story) -> tuple[str, str]:
    names, nouns, _ = story

    def sentence() -> str:
        who, where = rng.sample(names, 2)
        what, other = rng.choice(nouns), rng.choice(_NOUNS)
        return (
            f"Officials said that {who} had {rng.choice(_VERBS)} the {what} in {where}, "
            f"and that {rng.randrange(2, 900)} people were waiting at the {other}."
        )

    title = f"{names[0]} {nouns[0]} {rng.choice(_VERBS)} as {names[1]} {rng.choice(_NOUNS)} waits"
    return title, " ".join(sentence() for _ in range(4))


def _other(rng: random.Random, story: _Story) -> tuple[str, str]:
    (who, where, _), nouns, _ = story

    def words(count: int) -> str:
        return " ".join(rng.sample(nouns, count))

    body = " ".join(f"{who} {words(3)} in {where} {rng.randrange(900)}." for _ in range(4))
    return f"{who} {words(2)} and {where} {words(1)}", body

"""The algorithm's own splits, and the limits on what it moves."""

import random
from collections import Counter, defaultdict

import pytest

from newsloom.contracts.updates_pb2 import EditorCommand, ThreaderInput, ThreadUpdate
from newsloom.threader.kernel.decide.moves import GRACE
from newsloom.threader.kernel.score.model import JOIN, MERGE, SPLIT
from newsloom.threader.kernel.state.layout import THREAD
from tests.threader.wires import Harness, article, biased_profile, invented_word, noise, random_wire

# Model-written. The two stories share only the town, which a careless join takes for enough.
FERRY = [
    "Ferry capsizes off Port Averil, 12 dead",
    "Divers search capsized ferry off Port Averil for survivors",
    "Captain of capsized Averil ferry arrested as divers recover bodies",
    "Averil ferry death toll rises to 19 as divers reach the hull",
    "Capsized Averil ferry was overloaded, survivors tell coastguard",
    "Salvage crews to raise capsized ferry as Averil mourns its dead",
]
ORCHESTRA = [
    "Violinist wins Averil music prize with Brahms concerto",
    "Prize-winning violinist to record Brahms concerto with Averil orchestra",
    "Brahms concerto recording by prize violinist tops classical music chart",
]


def glued(stories):
    harness = Harness(biased_profile(((JOIN + THREAD, 12),)))
    harness.add(*noise(300, -400))
    return harness, [article(key, title, minutes=30 * n) for n, (key, title) in enumerate(stories)]


def two_stories():
    ferry = [(f"ferry{n}", title) for n, title in enumerate(FERRY)]
    music = [(f"music{n}", title) for n, title in enumerate(ORCHESTRA)]
    return [*ferry[:4], *music, *ferry[4:]]


def test_a_second_story_leaves_in_an_ordinary_update_and_the_larger_keeps_the_id():
    harness, articles = glued(two_stories())
    updates = harness.add(*articles)
    update = next(one for one in updates if one.threads_split)
    (split,) = update.threads_split
    assert update.kind == ThreadUpdate.KIND_ARTICLE_ADDED
    assert (split.origin, split.started) == (updates[0].sequence, update.sequence)
    assert list(update.threads_started) == [split.started]
    assert {harness.thread_of(f"ferry{n}") for n in range(6)} == {split.origin}
    assert harness.thread_of("music0") != split.origin
    for parent, child in harness.arcs:
        assert harness.thread_of(parent) == harness.thread_of(child)
    origin = harness.threads[split.origin]
    assert (origin.reports, origin.title_key[:5]) == (6, "ferry")


def test_a_thread_that_an_editor_has_touched_is_not_split():
    harness, articles = glued(two_stories())
    harness.add(articles[0])
    command = EditorCommand(id="mute", mute={"thread": harness.thread_of("ferry0"), "muted": True})
    harness.send([ThreaderInput(command=command)])
    assert not any(update.threads_split for update in harness.add(*articles[1:]))
    assert harness.thread_of("music0") == harness.thread_of("ferry0")


@pytest.mark.parametrize("seed", range(3))
def test_even_a_model_that_always_splits_moves_few_and_flips_none(seed):
    harness = Harness(biased_profile(((SPLIT, -9),)))
    articles = random_wire(seed, 900, life_cycle=False)
    homes, splits = defaultdict(list), Counter()
    for update in harness.add(*articles):
        for place in update.placed:
            if homes[place.key][-1:] != [place.thread]:
                homes[place.key].append(place.thread)
            splits[place.key] += any(place.thread == one.started for one in update.threads_split)
    assert max(splits.values()) == 1
    assert all(len(set(threads)) == len(threads) for threads in homes.values())
    assert sum(len(threads) > 1 for threads in homes.values()) <= 0.08 * (len(articles) + GRACE)
    reports = Counter(place["thread"] for place in harness.places.values() if not place["copy_of"])
    assert {thread: harness.threads[thread].reports for thread in reports} == reports
    threads = {(place["event"], place["thread"]) for place in harness.places.values()}
    assert len(threads) == len({event for event, _ in threads})


def reports_on(name, subject, count, minutes):
    """Alike enough to be one story, and different enough not to be copies."""
    rng = random.Random(name)
    tails = (" ".join(invented_word(rng) for _ in range(3)) for _ in range(count))
    return [
        article(f"{name}{n}", f"{subject} {tail}", minutes=minutes + n)
        for n, tail in enumerate(tails)
    ]


BANK, QUAKE = (
    "Averil central bank governor holds rates",
    "Earthquake and tsunami wreck northern coast",
)


@pytest.mark.parametrize(("quake_reports", "merged"), [(12, True), (40, False)])
def test_a_big_story_does_not_absorb_an_older_thread(quake_reports, merged):
    harness = Harness(biased_profile(((MERGE + THREAD, 20), (SPLIT, 20))))
    harness.add(*noise(300, -400), *reports_on("bank", BANK, 5, 0))
    harness.add(*reports_on("quake", QUAKE, quake_reports, 20))
    assert harness.thread_of("bank0") != harness.thread_of("quake0")
    harness.add(*reports_on("both", f"{BANK} as {QUAKE}", 3, 100))
    assert (harness.thread_of("bank0") == harness.thread_of("quake0")) == merged


def test_the_aftermath_does_not_retitle_a_thread_that_has_mostly_left_the_window():
    harness = Harness(biased_profile(((SPLIT, 20),), window=60))
    harness.add(*reports_on("quake", QUAKE, 40, 0), *noise(80, 100))
    harness.add(*reports_on("insurers", f"{QUAKE}, insurers say", 10, 300))
    thread = harness.threads[harness.thread_of("insurers9")]
    assert (thread.reports, thread.title_key[:5]) == (50, "quake")

"""The same input gives the same updates, however it is batched, repeated or interrupted."""

import random

import pytest

from newsloom.contracts.updates_pb2 import EditorCommand, ThreaderInput
from newsloom.domain.errors import UserError
from newsloom.threader.batch.run import thread_all
from newsloom.threader.profile import Profile
from newsloom.threader.state import seen
from newsloom.threader.state.channel_state import StateError, rebuild
from tests.threader.wires import Harness, analyzer, biased_profile, inputs_of, random_wire

PROFILES = [
    Profile.named(window=40),
    Profile.named(),
    biased_profile(window=90),
    Profile.named("paper", window=12),
]
every_profile = pytest.mark.parametrize(
    "profile", PROFILES, ids=["small", "default", "splitting", "paper"]
)


def with_commands(inputs, seed, profile):
    """The inputs with an editor at work among them, and the harness that took them one by one."""
    rng, harness, mixed = random.Random(seed), Harness(profile), []
    for number, message in enumerate(inputs):
        step = [message]
        if harness.places and rng.random() < 0.1:
            one, other = (rng.choice(list(harness.places)[-30:]) for _ in range(2))
            thread, target = harness.thread_of(one), harness.thread_of(other)
            action = rng.choice(
                [
                    {"merge": {"absorbed": thread, "survivor": target}},
                    {"split": {"thread": thread, "keys": [one]}},
                    {"move": {"key": one, "to_thread": target}},
                    {"kill": {"key": one}},
                    {"rename": {"thread": thread, "title": "Renamed"}},
                    {"mute": {"thread": thread, "muted": True}},
                ]
            )
            step.append(ThreaderInput(command=EditorCommand(id=f"c{number}", **action)))
        harness.send(step)
        mixed += step
    return mixed, harness


def compacted(log):
    last = {}
    for number, entry in enumerate(log):
        last[entry.article.article.key or entry.deleted_key or number] = number
    return [log[number] for number in sorted(last.values())]


@every_profile
@pytest.mark.parametrize("seed", range(6))
def test_batches_restarts_rebuilds_and_repeats_change_nothing(profile, seed):
    inputs, steady = with_commands(inputs_of(random_wire(seed), profile.name), seed, profile)
    rng, harness, done = random.Random(seed), Harness(profile), 0
    while done < len(inputs):
        start, done = max(0, done - rng.randrange(8)), done + rng.randrange(1, 30)
        harness.send(inputs[start:done])
        if rng.random() < 0.3:
            harness.tables = rebuild(compacted(harness.log), profile)
        if rng.random() < 0.7:
            harness.restart()
    for ours, theirs in zip(harness.log, steady.log, strict=True):
        assert ours == theirs
    numbers = [entry.update.sequence for entry in harness.log if entry.HasField("update")]
    assert numbers == list(range(1, len(numbers) + 1))


@every_profile
@pytest.mark.parametrize("seed", range(6))
def test_the_graph_stays_well_formed(profile, seed):
    _, harness = with_commands(inputs_of(random_wire(seed), profile.name), seed, profile)
    order = {key: (place["published"], n) for n, (key, place) in enumerate(harness.places.items())}
    assert len(harness.arcs) > 30
    held = {key.decode() for key in harness.tables["window"]}
    copies = [(place["copy_of"], key) for key, place in harness.places.items() if key in held]
    for parent, child in [*harness.arcs, *(pair for pair in copies if pair[0] in held)]:
        assert order[parent] < order[child]
        assert harness.thread_of(parent) == harness.thread_of(child) or not {parent, child} <= held
    homes = {(place["event"], place["thread"]) for place in harness.places.values()}
    assert len(homes) == len({event for event, _ in homes})


@pytest.mark.parametrize("profile", [Profile.named(), Profile.named("paper", window=300)])
@pytest.mark.parametrize("seed", range(4))
def test_a_whole_file_is_threaded_as_the_channel_threads_it(profile, seed):
    articles, harness = random_wire(seed), Harness(profile)
    harness.add(*articles)
    batches = [analyzer(profile.name).analyze(articles[n : n + 37]) for n in range(0, 250, 37)]
    whole = thread_all(batches, profile)
    keys = [article.key for article in whole.batch.articles]
    assert {
        key: {
            "thread": whole.thread[row],
            "event": whole.event[row],
            "copy_of": keys[whole.copy_of[row]] if whole.copy_of[row] >= 0 else "",
            "published": whole.batch.articles[row].published_ms,
        }
        for row, key in enumerate(keys)
    } == harness.places
    assert {(keys[parent], keys[child]) for parent, child, _ in whole.arcs} == set(harness.arcs)


def test_state_is_bounded(monkeypatch):
    monkeypatch.setattr(seen, "CAPACITY", 100)
    harness = Harness(Profile.named(window=20))
    for seed in range(8):
        articles = random_wire(seed, life_cycle=False)
        for article in articles:
            article.key += f"-{seed}"
        harness.add(*articles)
    assert len(harness.tables["window"]) <= 30
    assert len(harness.tables["threads"]) <= 30
    assert len(harness.tables["seen"]) == 100
    assert len(harness.tables["differentia"]) <= 30 * 21


def test_tables_that_disagree_are_refused():
    harness = Harness()
    harness.add(*random_wire(0, 30))
    harness.tables["differentia"].popitem()
    with pytest.raises(StateError):
        harness.restart()


@pytest.mark.parametrize(
    ("meta", "message"), [(b'{"format": 3}', "newer"), (b'{"profile": "paper"}', "paper profile")]
)
def test_a_state_of_another_kind_is_refused(meta, message):
    harness = Harness()
    harness.tables["meta"] = {b"channel": meta}
    with pytest.raises(UserError, match=message):
        harness.restart()

"""Old articles, added to a channel that has newer ones."""

import random
from contextlib import ExitStack, closing
from copy import deepcopy

import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.domain.times import DAY_MS
from newsloom.lattice.index.database import Index
from newsloom.threader.channel import Channel
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import rebuild
from tests.app.archiving.test_rethread import grouping, rethreaded, sample, threads_in
from tests.publisher.wire import Wire, analyzer, compacted

PROFILE = Profile.named(window=150)


def shifted(days, prefix, **fields):
    """The sample's stories, as they were some days later."""
    articles = sample()
    for article in articles:
        article.key, article.received_ms = prefix + article.key, articles[-1].published_ms
        article.published_ms += days * DAY_MS
        for name, value in fields.items():
            setattr(article, name, value)
    return articles


@pytest.fixture
def wires(tmp_path):
    def make(name, **options):
        wire = Wire(tmp_path / name, PROFILE, **options)
        stack.callback(wire.archive.close)
        return wire

    with ExitStack() as stack:
        yield make


def ranks(wire):
    with wire.archive.read("main") as snapshot:
        rows = snapshot.threads(threads_in(wire.archive)).values()
    return {row.id: row.rank for row in rows if row.thread_state().breaking}


def test_they_meet_only_each_other_and_outlast_retention(wires, tmp_path):
    wire, news = wires("both", retention_days=30), shifted(0, "new-")
    wire.send(news)
    clock, breaking, expected = wire.archive.head("main").clock, ranks(wire), grouping(wire.archive)
    for days in (-400, -900):
        alone = wires(str(days))
        alone.send(shifted(days, f"{days}-"))
        expected += grouping(alone.archive)
        wire.send(shifted(days, f"{days}-", backfill=True))
    assert grouping(wire.archive) == sorted(expected)
    assert (wire.archive.head("main").clock, ranks(wire)) == (clock, breaking)
    assert wire._channel.window_size == len(news)

    with closing(Index(tmp_path / "lattice.sqlite", 30)) as index:
        index.apply(wire.log)
        assert index._db.execute("SELECT count(*) FROM articles").get == 3 * len(news)
        wire.send(shifted(60, "later-"))
        index.apply(wire.log)
        assert index._db.execute("SELECT count(*) FROM articles").get == len(news)
    kept = set().union(*threads_in(wire.archive).values())
    assert not any(key.startswith("-") for key in kept)


def test_a_gap_is_filled_and_a_rethreading_keeps_them(wires):
    wire, articles = wires("gap", retention_days=30), shifted(0, "")
    missed = articles[30:100:7]
    wire.send([article for article in articles if article not in missed])
    breaking = ranks(wire)
    for article in missed:
        article.backfill = True
    wire.send(missed)
    keys, on_time = {article.key for article in missed}, wires("on-time")
    on_time.send(shifted(0, ""))

    def joined(wire):
        return set().union(
            *(each & keys for each in threads_in(wire.archive).values() if each - keys)
        )

    assert joined(wire) == joined(on_time) != set()
    assert ranks(wire).items() <= breaking.items()

    wire.send(shifted(-400, "old-", backfill=True))
    new, _ = rethreaded(wire, PROFILE)
    with closing(new), new.read("main") as snapshot:
        rows = snapshot.articles_where("key GLOB 'old-*'")
        threads = snapshot.threads(row.thread for row in rows).values()
        assert len(rows) == len(articles) and all(each.backfilled for each in threads)


@pytest.mark.parametrize("seed", range(3))
def test_restarts_change_nothing_amid_news_versions_kills_and_edits(wires, seed):
    chance, wire = random.Random(seed), wires("mixed")
    wire.profile = profile = Profile.named(window=30)
    wire._channel = Channel("main", profile, {})
    streams = [shifted(0, "new-")[:60], shifted(-400, "old-", backfill=True)[:60]]
    while streams := [stream for stream in streams if stream]:
        article = chance.choice(streams).pop(0)
        wire.articles[article.key] = deepcopy(article)
        wire.send([article])
        key, threads = chance.choice(list(wire.articles)[-20:]), list(threads_in(wire.archive))
        match chance.randrange(16):
            case 0 if wire.articles[key].status != STATUS_CANCELED:
                wire.revise(key, body="It was put right later.")
            case 1:
                wire.kill(key)
            case 2 if len(threads) > 1:
                absorbed, survivor = chance.sample(threads, 2)
                wire.command(merge={"absorbed": absorbed, "survivor": survivor})

    log, tables = [], {}
    while wire.inputs:
        size = chance.randint(1, 12)
        some, wire.inputs = wire.inputs[:size], wire.inputs[size:]
        step = Channel("main", profile, tables).process(some, [0] * len(some))
        log += step.entries
        for name, fields in step.changes.items():
            merged = tables.get(name, {}) | fields
            tables[name] = {field: value for field, value in merged.items() if value is not None}
    assert log == wire.log
    (more,) = analyzer().analyze(shifted(-400, "old-", backfill=True)[60:61]).messages()
    outcomes = [
        Channel("main", profile, stored).process([ThreaderInput(analyzed=more)], [0]).entries
        for stored in (tables, rebuild(log, profile), rebuild(compacted(log), profile))
    ]
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_the_numbers_that_they_take_change_no_score_of_a_live_article():
    batch, chance = analyzer().analyze(sample()), random.Random(0)
    steady, interrupted = (Engine(PROFILE, decisions=len(batch)) for _ in range(2))
    steady.add(columns_of(analyzer().analyze(sample())), 0, len(batch))
    columns = columns_of(batch)
    for row in range(len(batch)):
        interrupted.skip_to(interrupted.sequence + chance.choice((0, 0, 1, 500)))
        interrupted.add(columns, row, row + 1)
    assert steady.decisions["features"]["burst"].any()
    assert (interrupted.decisions["odds"] == steady.decisions["odds"]).all()

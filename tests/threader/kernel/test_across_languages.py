"""One story in several languages, with each encoder."""

import random
from datetime import datetime

import numpy as np
import pytest

from newsloom.app.labelled_sets import read_set
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.domain.errors import UserError
from newsloom.domain.times import to_ms
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.threader.batch.run import thread_all
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.fitting.scoring import score
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import rebuild
from tests.multilingual import ROWS, STORIES, TITLES, stories
from tests.threader.wires import Harness, article


class Desk(Harness):
    def __init__(self, encoder, analyzer, **settings):
        super().__init__(Profile.named(encoder=encoder, **settings))
        self.analyzer = analyzer

    def add(self, *articles):
        messages = self.analyzer.analyze(articles).messages()
        return self.send([ThreaderInput(analyzed=one) for one in messages])

    def parents(self, key):
        return {parent for parent, child in self.arcs if child == key}


def wire():
    articles = [article(row["id"], row["title"], language=row["language"]) for row in ROWS]
    for made, row in zip(articles, ROWS, strict=True):
        made.source, made.published_ms = (
            row["source"],
            to_ms(datetime.fromisoformat(row["published"])),
        )
    return articles


@pytest.fixture(scope="module", params=["default", "multilingual"])
def setup(request):
    encode = None if request.param == "default" else request.getfixturevalue("encoder").encode
    return request.param, Analyzer(encode=encode)


@pytest.fixture(scope="module")
def desk(setup):
    desk = Desk(*setup)
    desk.add(*wire())
    return desk


def test_each_story_is_one_thread(desk):
    assert stories({key: desk.thread_of(key) for key in TITLES}) == STORIES


def test_a_translation_joins_the_event_and_is_neither_a_copy_nor_news(desk):
    for key in ("quake-fr", "quake-de", "quake-ru", "vote-en", "crash-en"):
        assert desk.parents(key) and not desk.places[key]["copy_of"]
        assert not desk.records[key].differentia, key
    assert desk.places["quake-fr"]["event"] == desk.places["quake-en"]["event"]
    assert "112" in " ".join(desk.records["quake-en2"].differentia)
    assert not desk.records["quake-fr2"].differentia


def test_an_arc_prefers_a_parent_in_the_same_language(desk):
    assert "quake-fr" in desk.parents("quake-fr2")
    assert "quake-en" in desk.parents("quake-en2")


def test_the_title_is_in_the_channels_commonest_language(desk):
    assert desk.threads[desk.thread_of("crash-ru")].title_key == "crash-en"


def test_a_follow_up_in_other_words_is_found_within_a_language(encoder):
    desk = Desk("multilingual", Analyzer(encode=encoder.encode))
    desk.add(
        article("a", "Hafenarbeiter in Hamburg und Bremen streiken", language="de"),
        article("b", "Streikende legen Hamburgs und Bremens Häfen lahm", minutes=30, language="de"),
    )
    assert desk.parents("b") == {"a"}


def test_an_update_does_not_supersede_its_translation(setup):
    desk = Desk(*setup)
    desk.add(article("en", TITLES["quake-en"], language="en", slug="QUAKE"))
    french = article("fr", TITLES["quake-fr"], minutes=5, language="fr", slug="QUAKE")
    french.prefix = "UPDATE 1"
    (update,) = desk.add(french)
    assert desk.parents("fr") == {"en"} and not update.superseded_key


@pytest.mark.parametrize("seed", range(3))
def test_batches_restarts_and_rebuilds_change_nothing(setup, seed):
    rng, articles = random.Random(seed), []
    for number in range(90):
        row = rng.choice(ROWS)
        title = " ".join(word for word in row["title"].split() if rng.random() < 0.8)
        minutes = 30 * number - 200 * (rng.random() < 0.15)
        articles.append(article(f"a{number}", title, minutes=minutes, language=row["language"]))
        if number % 9 == 8:
            articles.append(Article(key=f"a{number - 3}", revision=2, status=STATUS_CANCELED))
            articles.append(article(f"a{number - 1}", row["title"], revision=2, replaces=True))
    inputs = [ThreaderInput(analyzed=one) for one in setup[1].analyze(articles).messages()]
    steady, broken, done = Desk(*setup, window=30), Desk(*setup, window=30), 0
    steady.send(inputs)
    while done < len(inputs):
        start, done = done, done + rng.randrange(1, 12)
        broken.send(inputs[start:done])
        if rng.random() < 0.3:
            broken.tables = rebuild(broken.log, broken.profile)
        broken.restart()
    assert broken.log == steady.log
    homes = {(place["event"], place["thread"]) for place in steady.places.values()}
    assert len(homes) == len({event for event, _ in homes})


def test_a_kill_leaves_nothing_of_the_signature(setup):
    desk = Desk(*setup)
    desk.add(*wire()[:3])
    signature = desk.records["quake-fr"].analysis.signature
    assert any(signature in value for value in desk.tables["window"].values())
    desk.add(Article(key="quake-fr", revision=2, status=STATUS_CANCELED))
    stored = [value for table in desk.tables.values() for value in table.values()]
    updates = [entry.update.SerializeToString() for entry in desk.log]
    assert not any(signature in value for value in stored + updates)


def test_a_thread_that_glued_two_stories_is_split_by_story_and_not_by_language(encoder):
    articles = [one for one in wire() if one.key.startswith(("quake", "crash"))]
    articles += [article("last", TITLES["quake-de"] + " gemeldet", language="de")]
    articles[-1].published_ms = articles[-2].published_ms
    engine = Engine(Profile.named(encoder="multilingual"))
    columns = columns_of(Analyzer(encode=encoder.encode).analyze(articles))
    engine.add(columns, 0, len(articles) - 1)
    for number, one in enumerate(articles, 1):
        if one.key.startswith("crash"):
            engine.move(number, thread=1, event=number, copy_of=0)
    engine.state.groups["next_review"] = 0
    (page,) = engine.add(columns, len(articles) - 1, len(articles))
    (split,) = page.splits
    moved = page.placements["article"][page.placements["thread"] == split["started"]]
    assert sorted(articles[number - 1].key for number in moved) == STORIES[1]


def test_english_alone_is_threaded_the_same_by_either_encoder(encoder):
    articles = [one for one in wire() if one.language == "en"]
    plain = thread_all([Analyzer().analyze(articles)], Profile.named())
    batch = Analyzer(encode=encoder.encode).analyze(articles)
    encoded = thread_all([batch], Profile.named(encoder="multilingual"))
    assert np.array_equal(plain.thread, encoded.thread) and np.array_equal(plain.arcs, encoded.arcs)


def test_a_channel_refuses_another_encoder_even_when_rebuilt(desk):
    other = "default" if desk.profile.encoder == "multilingual" else "multilingual"
    harness = Harness(Profile.named(encoder=other))
    for tables in (desk.tables, rebuild(desk.log, harness.profile)):
        harness.tables = tables
        with pytest.raises(UserError, match=f"keep `--encoder {desk.profile.encoder}`, or change"):
            harness.restart()


def test_the_months_that_were_left_out_of_fitting(setup, shared):
    whole = read_set(shared / "data/labelled/languages-2022", print)
    start = to_ms(datetime.fromisoformat("2022-11-01T00:00Z"))
    later = whole.only([n for n, one in enumerate(whole.articles) if one.published_ms >= start])
    threading = thread_all([setup[1].analyze(later.articles)], Profile.named(encoder=setup[0]))
    figures = score(threading, later.labels, "thread")
    f1, precision = {"default": (0.75, 0.88), "multilingual": (0.88, 0.92)}[setup[0]]
    assert figures["f1"] >= f1 and figures["precision"] >= precision

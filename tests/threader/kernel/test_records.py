"""The records that the kernel fills: features, journal pages, and the bytes that are stored."""

import random

import numpy as np
import pytest

from newsloom.contracts.updates_pb2 import ThreadState
from newsloom.domain.errors import UserError
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.kernel.score.join_features import JOIN_DIRECTIONS
from newsloom.threader.kernel.score.merge_features import MERGE_DIRECTIONS
from newsloom.threader.kernel.score.model import load_model
from newsloom.threader.kernel.state import journal
from newsloom.threader.kernel.state.layout import ARRIVAL, QUEUE, WINDOW, with_vector
from newsloom.threader.profile import SHIPPED_MODEL, Profile
from newsloom.threader.stored_stats import PrivateStats
from tests.threader.wires import analyzer, random_wire


def test_named_fields_and_the_padded_vector_are_one_memory():
    records = np.zeros(2, with_vector("f4", ["one", "two"], 3))
    records["two"] = 5, 7
    assert records["vector"].tolist() == [[0, 5, 0], [0, 7, 0]]


def test_every_feature_in_a_table_is_assigned():
    articles = random_wire(0, 600, life_cycle=False)
    for n, article in enumerate(articles):
        names = [word.title() for word in article.title.split()[:2]]
        article.title += f" at {names[0]} in {('Peru', 'Chile', 'Kenya')[n % 3]}"
        article.title = f"{article.title} over big plan".title() if n > 400 else article.title
        article.body += f". They met {names[0]} and {names[1]} for {n % 3 + 11} days."
        article.body += " Police said that the talks on wages and prices would resume." * (n % 2)
    engine = Engine(Profile.named(), decisions=len(articles))
    engine.add(columns_of(analyzer().analyze(articles)), 0, len(articles))
    joins, pairs = engine.decisions["features"], engine.decisions["pairs"]["features"]
    assert [name for name in JOIN_DIRECTIONS if not joins[name].any()] == []
    assert [name for name in MERGE_DIRECTIONS if not pairs[name].any()] == []


def test_a_model_fitted_on_other_features_is_refused(tmp_path):
    model = np.load(SHIPPED_MODEL)
    model["features_stamp"] += 1
    np.save(tmp_path / "other.npy", model)
    np.save(tmp_path / "older.npy", np.zeros(4, [("offset", "f4")]))
    for name in ("other.npy", "older.npy"):
        with pytest.raises(UserError, match="needs refitting"):
            load_model(tmp_path / name)


def test_a_long_batch_is_journalled_in_pages_of_whole_updates():
    articles = random_wire(0, journal.PAGE_ROWS + 200, life_cycle=False)
    engine = Engine(Profile.named(window=30))
    pages = engine.add(columns_of(analyzer().analyze(articles)), 0, len(articles))
    assert len(pages) > 1
    for page in pages:
        updates = set(page.thread_stats["sequence"].tolist())
        assert all(set(rows["sequence"].tolist()) <= updates for rows in page)
    sequences = journal.joined(pages).thread_stats["sequence"]
    assert np.unique(sequences).tolist() == list(range(1, len(articles) + 1))


def test_the_packings_of_format_1_are_read():
    arrival = np.zeros(1, ARRIVAL)
    for n, name in enumerate(("published", "source", "slug", "id", "derived_from"), 1):
        arrival[name] = n
    arrival["amends"] = True
    numbers = b"".join(n.to_bytes(8, "little") for n in range(1, 6))
    assert arrival.tobytes() == numbers + b"\0\1" + bytes(6)
    tally = bytes.fromhex("0700000000000000 000000000000f03f 0000000000000040 000000000000e03f")
    stats = PrivateStats(title=7, burst=1.0, baseline=2.0)
    assert PrivateStats.of(ThreadState(tally=tally)) == stats


@pytest.mark.parametrize("seed", range(3))
def test_positions_have_no_gaps_after_kills_and_revisions(seed):
    chance, engine = random.Random(seed), Engine(Profile.named(window=20))
    columns = columns_of(analyzer().analyze(random_wire(seed, 200, life_cycle=False)))
    for row in range(200):
        recent = chance.randint(max(0, engine.sequence - 40), engine.sequence)
        match chance.randrange(5):
            case 0:
                engine.withdraw(recent)
            case 1:
                engine.revise(columns, row, recent)
            case _:
                engine.add(columns, row, row + 1)
        held = engine.state.entries[engine.state.entries["added_sequence"] > 0]
        window = np.sort(held[held["group"][:, QUEUE] == WINDOW], order="revised_sequence")
        back = engine.state.scalars["next_position"] - window["position"]
        assert back.tolist() == list(range(len(window), 0, -1))

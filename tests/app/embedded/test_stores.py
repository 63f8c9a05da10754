"""The stages on their real stores, without the servers around them."""

import shutil
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest

from newsloom.app.embedded.folder import DataFolder
from newsloom.app.embedded.stages import LARGE_BATCH, Stages
from newsloom.app.embedded.stores import open_stores
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.domain.errors import UserError
from newsloom.gatherer.store.protocol import OUTBOX, StageFailed
from newsloom.gatherer.store.sqlite import SqliteStore
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile


@pytest.fixture(scope="module")
def analyze():
    return Analyzer("default").analyze


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return DataFolder(tmp_path / "data")


@contextmanager
def opened(folder, analyze):
    with ExitStack() as stack:
        channels, archive, index = open_stores(stack, folder, Profile.named(window=10), 0, analyze)
        ledger = stack.enter_context(closing(SqliteStore(folder.gatherer, channels.ledger)))
        SqliteCursors(folder.webhooks).close()
        stages = Stages(analyze, channels, {"publisher": archive, "lattice": index})
        stages.resume()
        stages.ledger = ledger
        yield stages, archive, index


def articles(*keys):
    return [Article(key=key, channel="main", revision=1, title=f"Floods hit {key}") for key in keys]


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize("name", ["gatherer", "threader", "lattice", "archive", "webhooks"])
def test_a_folder_that_lacks_a_file_is_refused_every_time(folder, analyze, name):
    with opened(folder, analyze) as (stages, _, _):
        stages.send(articles("a"))
    remove(getattr(folder, name))
    for _ in range(2):
        with pytest.raises(UserError, match=f"{name}.* is missing"), opened(folder, analyze):
            pass


@pytest.mark.parametrize("name", ["threader.sqlite", "lattice.sqlite", "archive"])
def test_a_file_from_an_older_backup_is_refused(folder, analyze, name, tmp_path):
    with opened(folder, analyze) as (stages, _, _):
        stages.send(articles("a"))
    shutil.copytree(folder.path, tmp_path / "backup")
    with opened(folder, analyze) as (stages, _, _):
        stages.send(articles("b"))
        stages.send(articles("c"))
    remove(folder.path / name)
    (tmp_path / "backup" / name).rename(folder.path / name)
    with pytest.raises(UserError, match="but the threader is at"), opened(folder, analyze):
        pass


@pytest.mark.parametrize(("age", "restored"), [("older", "gatherer.*"), ("newer", "[!g]*")])
def test_a_ledger_from_another_time_is_refused(folder, analyze, age, restored, tmp_path):
    for key in "ab":
        with opened(folder, analyze) as (stages, _, _):
            stages.ledger.commit("wire", {key: b"known"})
            stages.send(articles(key))
            stages.ledger.commit("wire", {"outbox": None})
        if key == "a":
            shutil.copytree(folder.path, tmp_path / "backup")
    for path in (tmp_path / "backup").glob(restored):
        remove(folder.path / path.name)
        path.rename(folder.path / path.name)
    with pytest.raises(UserError, match=f"gatherer.sqlite is {age}"), opened(folder, analyze):
        pass


def test_an_article_that_breaks_a_stage_changes_nothing(folder, analyze, monkeypatch):
    def fragile_analyze(batch):
        assert all(article.key != "b" for article in batch)
        return analyze(batch)

    def fragile_process(channel, inputs, offsets, process=Channel.process):
        step = process(channel, inputs, offsets)
        assert all(each.analyzed.article.key != "d" for each in inputs)
        return step

    monkeypatch.setattr(Channel, "process", fragile_process)
    with opened(folder, fragile_analyze) as (stages, archive, index):
        for batch, stage in (("abc", "preprocessor"), ("cde", "threader")):
            with pytest.raises(StageFailed, match=f"the {stage} failed"):
                stages.send(articles(*batch))
        stages.send(articles(*"ace"))
        assert archive.sequences() == index.sequences() == {"main": 3}


def test_a_failed_write_stops_everything_and_the_next_start_finishes_it(folder, analyze):
    def full(entries):
        raise OSError("No space left on device")

    with opened(folder, analyze) as (stages, archive, index):
        index.apply = full
        for key in "ab":
            with pytest.raises(Unavailable):
                stages.send(articles(key))
        assert isinstance(stages.failure, OSError)
    with opened(folder, analyze) as (stages, archive, index):
        assert archive.sequences() == index.sequences() == {"main": 1}


def large(name):
    return articles(*(f"{name}{number}" for number in range(LARGE_BATCH)))


def test_large_batches_that_were_acknowledged_and_never_published_are_not_lost(folder, analyze):
    both_sent = threading.Event()

    def stalled(entries):
        both_sent.wait(60)
        raise OSError("No space left on device")

    with opened(folder, analyze) as (stages, archive, index):
        stages.send(large("a"))
        stages.settle()
        index.apply = stalled
        stages.send(large("b"))
        stages.send(large("c"))
        stages.wait_stored()
        both_sent.set()
        with pytest.raises(Unavailable):
            stages.settle()
        stages.finish()
    with opened(folder, analyze) as (stages, archive, index):
        assert archive.sequences() == index.sequences() == {"main": 3 * LARGE_BATCH}


def test_a_large_batch_stays_in_the_outbox_until_it_is_stored(folder, analyze, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    with opened(folder, analyze) as (stages, _, _):
        ledger = SqliteStore(folder.gatherer, wait_stored=stages.wait_stored)
        with closing(ledger):
            ledger.commit("feed", {OUTBOX: b"the batch"})
            monkeypatch.setattr(SqliteState, "commit", full)
            stages.send(large("a"))
            with pytest.raises(Unavailable):
                ledger.commit("feed", {OUTBOX: None})
            assert ledger.load("feed") == {OUTBOX: b"the batch"}
        assert isinstance(stages.failure, OSError)


def test_a_kill_among_large_batches_has_left_the_disk_on_return(folder, analyze):
    kill = Article(key="doomed", channel="main", revision=2, status=STATUS_CANCELED)
    (doomed,) = articles("doomed")
    doomed.body = "Vexmarker said so."
    with opened(folder, analyze) as (stages, _, _):
        stages.send([doomed, *large("a")])
        stages.send([*large("b"), kill])
        assert not [p for p in folder.path.rglob("*.sqlite*") if b"exmarker" in p.read_bytes()]

"""Expired words leave the log, and whatever is rebuilt from it is as before."""

from contextlib import closing

import pytest

from newsloom.contracts.articles_pb2 import STATUS_WITHHELD
from newsloom.contracts.threader_pb2 import EditRequest
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.publisher.archive import Archive
from newsloom.publisher.edits import log_eraser
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import rebuild
from tests.app.archiving.test_rethread import threads_in
from tests.publisher.wire import Wire, analyzer, compacted, serving
from tests.support import wait_until
from tests.threader.test_backfill import shifted

PROFILE = Profile.named(window=200)


@pytest.fixture
def wire(tmp_path):
    wire = Wire(tmp_path, PROFILE, retention_days=30)
    with closing(wire.archive):
        for articles in (shifted(0, "old-"), shifted(400, "new-")):
            wire.articles |= {article.key: article for article in articles}
            wire.send(articles)
        yield wire


def with_words(wire):
    return {entry.article.article.key for entry in compacted(wire.log)} - {""}


def listed(archive):
    return set().union(*threads_in(archive).values())


def test_the_log_keeps_the_words_of_only_what_is_listed(wire, tmp_path, monkeypatch):
    gone = sorted(with_words(wire) - listed(wire.archive))
    assert len(gone) > 20  # so that it takes several commands
    monkeypatch.setattr(log_eraser, "EXPIRY_SECONDS", 0.05)
    monkeypatch.setattr(log_eraser, "EXPIRED_AT_ONCE", 20)
    with serving(wire):
        wait_until(lambda: with_words(wire) == listed(wire.archive), 30)
        wire.revise(gone[0], body="A correction, long after.")
        wait_until(lambda: with_words(wire) == listed(wire.archive), 30)
    assert list(log_eraser.expiries(wire.archive)) == []

    for days in (30, 0):
        with closing(Archive(tmp_path / f"replica-{days}", days)) as replica:
            replica.apply(compacted(wire.log))
            assert threads_in(replica) == threads_in(wire.archive)
            assert list(log_eraser.expiries(replica)) == []
    rebuilt = Channel("main", PROFILE, rebuild(compacted(wire.log), PROFILE))
    analyzed = analyzer().analyze(shifted(401, "next-")[:30]).messages()
    more = [ThreaderInput(analyzed=each) for each in analyzed], [0] * 30
    assert rebuilt.process(*more).entries == wire._channel.process(*more).entries


def test_an_article_that_comes_back_meanwhile_keeps_its_words(wire):
    (command,) = log_eraser.expiries(wire.archive)
    key = command.expire.keys[0]
    wire.revise(key, status=STATUS_WITHHELD)
    wire.revise(key, published_ms=wire.archive.head("main").clock)
    wire.Edit(EditRequest(command=command))
    assert key in with_words(wire) == listed(wire.archive)

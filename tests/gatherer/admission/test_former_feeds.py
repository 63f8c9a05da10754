import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from tests.gatherer.admission.feeds import kill
from tests.gatherer.support import NOW, item, lose_cursors, rss, running, story
from tests.support import wait_until


def gathered(tmp_path, *feeds, then=lambda gatherer: None):
    """Every feed lists the cup final, which shows that it has been read."""
    with running(tmp_path, *feeds) as gatherer:
        wait_until(lambda: "cup" in gatherer.ids())
        then(gatherer)
        return [each.id for each in gatherer.sent if each.title]


@pytest.fixture
def old(tmp_path):
    (tmp_path / "wire.xml").write_bytes(rss(item("ferry"), item("cup")))
    return {"name": "old", "path": tmp_path / "wire.xml"}


def pushing(feed, *articles):
    return lambda gatherer: gatherer.submit(SubmitRequest(feed=feed, articles=articles))


@pytest.mark.parametrize(
    "killing",
    [
        pushing("old", kill(STATUS_CANCELED)),
        pushing("old", kill(STATUS_WITHHELD)),
        lambda gatherer: gatherer.kill("main", gatherer.sent[0].key),
    ],
)
def test_a_renamed_feed_keeps_its_kills(tmp_path, old, killing):
    assert gathered(tmp_path, old, then=killing) == ["ferry", "cup"]
    for name in ("new", "newer"):
        copy = pushing(name, story("ferry", id="copy", published_ms=1000))
        assert gathered(tmp_path, old | {"name": name}, then=copy) == ["cup"]


def test_a_later_version_undoes_a_former_feeds_withholding(tmp_path, old):
    gathered(tmp_path, old, then=pushing("old", kill(STATUS_WITHHELD, revised_ms=NOW)))
    later = pushing("new", story("ferry", revised_ms=NOW + 1))
    assert gathered(tmp_path, old | {"name": "new"}, then=later) == ["cup", "ferry"]


def test_no_kill_passes_to_another_channel_or_from_a_feed_that_is_still_named(tmp_path, old):
    gathered(tmp_path, old, then=pushing("old", kill()))
    assert gathered(tmp_path, old, old | {"name": "new"}) == ["ferry", "cup"]
    assert gathered(tmp_path, old | {"channel": "world"}) == ["ferry", "cup"]


def test_a_former_feed_is_known_without_its_health(tmp_path, old):
    gathered(tmp_path, old, then=pushing("old", kill()))
    lose_cursors(tmp_path)
    for name in ("new", "newer"):
        assert gathered(tmp_path, old | {"name": name}) == ["cup"]

import pytest

from newsloom.contracts.articles_pb2 import (
    Article,
)
from newsloom.gatherer.admission import forgotten, known_articles
from tests.gatherer.admission.feeds import KINDS, LINK, Feed, keys, kill
from tests.gatherer.support import DAY, NOW, story


def test_old_records_go_but_not_kills_holds_or_what_is_still_listed(monkeypatch):
    monkeypatch.setattr(known_articles, "FEWEST", 0)
    feed, listed = Feed("rss"), story("cup", url=LINK)
    others = [story("rates", id=str(n), url=f"{LINK}/{n}") for n in range(100)]
    feed.deliver(kill(), listed, *others, Article(id="held", title="Secret", embargo_open=True))
    for days in range(20, 500, 20):
        assert feed.deliver(listed, now=NOW + days * DAY) == []
        assert len(feed.stored) < (300 if days < 40 else 110 if days <= 400 else 7)
    later = NOW + 500 * DAY
    assert feed.deliver(story("ferry"), Article(id="held", title="Secrets"), now=later) == []
    # The threader may still hold revision 1, and would drop a kill that repeated it.
    [late] = feed.deliver(kill(id="7"), now=later)
    assert late.revision > 1


@pytest.mark.parametrize("kind", KINDS)
def test_an_id_that_comes_round_a_year_later_overwrites_nothing(kind, monkeypatch):
    monkeypatch.setattr(known_articles, "FEWEST", 0)
    feed, later = Feed(*kind), NOW + 365 * DAY
    feed.deliver(story("ferry"), story("rates"))
    feed.deliver(now=later)
    feed.deliver(story("cup", id="ferry", published_ms=later), now=later)
    [fixed] = feed.deliver(story("rates", body="Corrected.", published_ms=later), now=later)
    assert (len(feed.served), fixed.replaces) == (3, True)


def test_an_ids_first_article_is_remembered_as_long_as_its_later_ones(monkeypatch):
    monkeypatch.setattr(known_articles, "FEWEST", 0)
    feed, later = Feed(), NOW + 365 * DAY
    feed.deliver(story("ferry"))
    feed.deliver(story("cup", id="ferry", published_ms=later), now=later)
    feed.deliver(now=later + 100 * DAY)
    feed.deliver(kill(), now=later + 100 * DAY)
    assert feed.served == []


def test_a_busy_feed_is_bounded_in_number(monkeypatch):
    monkeypatch.setattr(known_articles, "MOST", 50)
    feed = Feed()
    for batch in range(10):
        feed.deliver(*(story("cup", id=f"{batch}-{n}") for n in range(30)), now=NOW + batch)
    assert len(feed.stored) <= 52


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("limit", "days"), [("FEWEST", 800), ("MOST", 8)])
def test_a_forgotten_article_is_not_overwritten_and_can_be_killed(kind, limit, days, monkeypatch):
    monkeypatch.setattr(known_articles, limit, 0)
    monkeypatch.setattr(forgotten, "_PAGE_BYTES", 24 * 2)
    feed, later = Feed(*kind), NOW + days * DAY
    old = [story("rates", id=str(n), body=f"Report {n}") for n in range(4)]
    for each in [story("ferry"), *old]:
        feed.deliver(each)
    feed.deliver(now=later)
    assert not keys(feed.out.values()) & feed.stored.keys()
    assert feed.deliver(*old, now=later) == []
    feed.deliver(story("cup", id="ferry", published_ms=later), now=later)
    [fixed] = feed.deliver(story("rates", id="3", body="Corrected."), now=later)
    assert (len(feed.served), fixed.revision > 1, fixed.replaces) == (6, True, True)
    feed.deliver(now=later + days * DAY)
    feed.deliver(kill(), now=later + days * DAY)
    assert feed.served == [story("rates").title] * 4

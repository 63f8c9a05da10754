import pytest

from newsloom.contracts.articles_pb2 import (
    PRECISION_DAY,
    STATUS_CANCELED,
    STATUS_USABLE,
    STATUS_WITHHELD,
    Article,
)
from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.gatherer.admission import known_articles
from tests.gatherer.admission.feeds import KINDS, LINK, Feed, keys, kill
from tests.gatherer.support import DAY, HOUR, NOW, TODAY, story


def test_a_kill_goes_on_with_no_words():
    feed = Feed()
    [first] = feed.deliver(story("ferry", url=LINK))
    full = story(
        "ferry", url=LINK, status=STATUS_CANCELED, slug="FERRY", categories=["ferry"], id="ferry"
    )
    [notice] = feed.deliver(full)
    assert (notice.key, notice.revision, notice.replaces) == (first.key, 2, True)
    notice.ClearField("id")
    assert b"ferry" not in notice.SerializeToString().lower()
    assert b"skarvik" not in b"".join(feed.stored.values()).lower()


def test_a_kill_may_name_only_the_link_and_may_come_first():
    article, notice = story("ferry", url=LINK, source="Desk"), kill(id="", url=f"{LINK}?utm_id=1")
    feed = Feed()
    assert len(keys(feed.deliver(article) + feed.deliver(notice))) == 1
    feed = Feed()
    assert [each.status for each in feed.deliver(notice) + feed.deliver(article)] == [notice.status]


def test_a_kill_that_comes_first_stops_its_article():
    feed = Feed()
    [notice] = feed.deliver(kill())
    assert (notice.revision, notice.replaces) == (1, False)
    assert feed.deliver(story("ferry", version="9"), kill()) == []


@pytest.mark.parametrize(
    "again",
    [
        story("ferry", url=LINK),
        story("cup", id="ferry", published_ms=NOW),
        story("ferry", version="7", revised_ms=NOW),
        story("ferry", id="new-guid", url=LINK, title="Ferry aground"),
    ],
)
def test_canceled_cannot_be_undone(again):
    feed = Feed()
    feed.deliver(story("ferry", url=LINK), kill())
    assert feed.deliver(again) == []


@pytest.mark.parametrize("mark", ["version", "revised_ms", "published_ms"])
def test_withheld_is_undone_by_a_later_version_only(mark):
    def marked(number):
        return {mark: str(number) if mark == "version" else NOW - 9 + number}

    feed = Feed()
    feed.deliver(story("ferry", **marked(1)))
    [pulled] = feed.deliver(kill(STATUS_WITHHELD, **marked(3)))
    assert feed.deliver(story("ferry", **marked(1))) == []
    assert feed.deliver(story("ferry", title="Ferry aground", **marked(2))) == []
    [back] = feed.deliver(story("ferry", **marked(4)))
    assert (pulled.revision, back.revision, back.replaces) == (2, 3, False)
    assert feed.deliver(kill(STATUS_WITHHELD, **marked(3))) == []


def test_a_withholding_that_comes_first_stops_the_version_that_it_overtook():
    feed = Feed()
    feed.deliver(kill(STATUS_WITHHELD))
    assert feed.deliver(story("ferry")) == []
    assert len(feed.deliver(story("ferry", title="Corrected"))) == 1


def test_an_undated_withholding_keeps_its_place_among_versions():
    sent = Feed().deliver(story("ferry"), kill(STATUS_WITHHELD), story("ferry", revised_ms=NOW))
    assert [each.status for each in sent] == [0, STATUS_WITHHELD, 0]


def test_a_withholding_is_obeyed_though_it_bears_the_first_publication_time():
    feed = Feed()
    feed.deliver(story("ferry", revised_ms=NOW))
    assert len(feed.deliver(story("ferry", status=STATUS_WITHHELD))) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", [("1", "2"), ("", "")])
@pytest.mark.parametrize("second_date", [0, NOW])
@pytest.mark.parametrize("status", [STATUS_CANCELED, STATUS_WITHHELD])
def test_a_kill_takes_every_version_however_far_apart(kind, labels, second_date, status):
    feed = Feed(*kind)
    feed.deliver(story("ferry", version=labels[0], published_ms=NOW - 9 * DAY))
    feed.deliver(story("cup", id="ferry", version=labels[1], published_ms=second_date))
    assert not labels[0] or feed.served == [story("cup").title]
    feed.deliver(kill(status))
    assert feed.served == []


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("days", [8, 800])
def test_a_canceled_id_is_never_used_again(kind, days, monkeypatch):
    monkeypatch.setattr(known_articles, "FEWEST", 0)
    feed, later = Feed(*kind), NOW + days * DAY
    feed.deliver(story("ferry"))
    feed.deliver(kill())
    feed.deliver(now=later)
    assert feed.deliver(story("cup", id="ferry", published_ms=later), now=later) == []


def test_a_kill_reaches_any_number_of_articles_with_its_id_unless_its_link_names_one():
    feed = Feed("rss")
    feed.deliver(*(Article(id="q", url=f"{LINK}/{n}", title=f"Quake {n}") for n in range(60)))
    feed.deliver(kill(id="q", url=f"{LINK}/3"))
    assert len(feed.served) == 59 and "Quake 3" not in feed.served
    feed.deliver(kill(id="q", url=f"{LINK}/4"), kill(id="q", url=f"{LINK}/5"))
    assert len(feed.served) == 57
    feed.deliver(kill(id="q"))
    assert feed.served == []


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("status", [STATUS_CANCELED, STATUS_WITHHELD])
@pytest.mark.parametrize("mark", ["url", "version", "source"])
def test_many_kills_of_one_id_read_each_record_only_a_few_times(kind, status, mark, monkeypatch):
    feed, links, reads = Feed(*kind), [f"{LINK}/{n}" for n in range(150)], []
    feed.deliver(
        *(
            Article(id="q", url=link, title=f"Quake{n}", published_ms=NOW - 8 * DAY * n)
            for n, link in enumerate(links)
        )
    )
    assert len(feed.served) == len(links)
    get = known_articles.Identities.get
    monkeypatch.setattr(known_articles.Identities, "get", lambda *it: reads.append(1) or get(*it))
    for _ in range(2):
        feed.deliver(*(kill(status, id="q", **{mark: link}) for link in links))
    assert feed.served == []
    assert len(reads) < 30 * len(links)


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("mark", ["revised_ms", "version"])
def test_many_outdated_kills_of_one_id_read_few_records(kind, mark, monkeypatch):
    feed, reads, count = Feed(*kind), [], 150
    feed.deliver(
        *(
            Article(id="q", title=f"Quake{n}", version="900", published_ms=NOW - 8 * DAY * n)
            for n in range(count)
        )
    )
    get = known_articles.Identities.get
    monkeypatch.setattr(known_articles.Identities, "get", lambda *it: reads.append(1) or get(*it))
    marks = range(1, count) if mark == "revised_ms" else map(str, range(count))
    feed.deliver(*(kill(STATUS_WITHHELD, id="q", **{mark: each}) for each in marks))
    # A version number speaks only of the id's latest article.
    assert len(feed.served) == (count if mark == "revised_ms" else 1)
    assert len(reads) < 30 * count


@pytest.mark.parametrize("status", [STATUS_CANCELED, STATUS_WITHHELD])
def test_a_file_that_is_read_again_spares_what_came_after_its_kill(status):
    feed = Feed()
    history = [
        story("ferry", id="q", url=LINK, published_ms=NOW - 30 * DAY),
        story("rates", id="q", url=f"{LINK}/2", published_ms=NOW - 20 * DAY),
        kill(status, id="q", url=LINK, published_ms=NOW - 10 * DAY),
        story("cup", id="q", url=LINK),
    ]
    feed.deliver(*history)
    assert feed.deliver(*history) == feed.deliver(history[2]) == []
    assert feed.served == [story("rates").title, story("cup").title]


def test_a_kill_reaches_a_namesake_that_came_after_the_last_kill():
    feed = Feed()
    days = [
        Article(id="q", title=f"Quake{n}", url=f"{LINK}/{n}", published_ms=NOW - 8 * DAY * (9 - n))
        for n in range(9)
    ]
    kills = [kill(id="q", url=each.url, published_ms=each.published_ms + 1) for each in days[1:]]
    feed.deliver(*days, *kills)
    assert feed.served == ["Quake0"]


@pytest.mark.parametrize(
    "dates",
    [
        {"published_ms": TODAY, "precision": PRECISION_DAY},
        {"published_ms": TODAY - DAY, "precision": PRECISION_DAY},
        {"published_ms": TODAY, "precision": PRECISION_DAY, "revised_ms": TODAY},
        {"published_ms": NOW - 2 * HOUR},
        {"revised_ms": NOW - 2 * HOUR, "version": "2"},
    ],
)
@pytest.mark.parametrize("together", [False, True])
def test_in_doubt_a_withholding_wins(dates, together):
    feed, rows = Feed(), [story("ferry", version="1"), kill(STATUS_WITHHELD, **dates)]
    for batch in [rows] if together else [rows[:1], rows[1:]]:
        feed.deliver(*batch)
    assert feed.served == []
    assert len(feed.deliver(story("ferry", version="3"))) == 1


def test_a_withholding_dated_today_outdates_all_of_today_so_far():
    feed = Feed()
    feed.deliver(kill(STATUS_WITHHELD, published_ms=TODAY, precision=PRECISION_DAY))
    assert feed.deliver(story("ferry"), story("ferry", title="Ferry aground")) == []
    assert len(feed.deliver(story("ferry", published_ms=NOW + HOUR), now=NOW + HOUR)) == 1


@pytest.mark.parametrize("older", [{"version": "1"}, {"revised_ms": NOW - 2 * HOUR}])
def test_a_withholding_that_is_plainly_the_earlier_is_ignored(older):
    feed = Feed()
    feed.deliver(story("ferry", version="2"))
    assert feed.deliver(kill(STATUS_WITHHELD, **older)) == []


@pytest.mark.parametrize("kind", KINDS)
def test_an_article_may_be_withheld_twice_by_the_same_notice(kind):
    feed = Feed(*kind)
    for title in ("First", "Second"):
        feed.deliver(story("ferry", title=title))
        assert feed.served == [title]
        feed.deliver(kill(STATUS_WITHHELD))
        assert feed.served == []


def test_withheld_words_do_not_come_back_as_a_revert():
    feed = Feed("", True)
    for each in [
        story("ferry"),
        kill(STATUS_WITHHELD),
        story("ferry", title="Fixed"),
        story("ferry"),
    ]:
        feed.deliver(each)
    assert feed.served == ["Fixed"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("status", [STATUS_CANCELED, STATUS_WITHHELD])
@pytest.mark.parametrize(
    "change",
    [
        {},
        {"id": "", "url": ""},
        {"published_ms": NOW + 30 * DAY, "source": "Another"},
        {"prefix": "RPT", "title": story("ferry").title.upper()},
        {"body": story("ferry").body.replace(", ", ",\n\n")},
        {"title": "Coastguards lift forty from ferry"},
    ],
)
def test_killed_words_are_refused_under_a_new_id_and_link(kind, status, change):
    feed = Feed(*kind)
    feed.deliver(story("ferry", url=LINK, version="1"))
    feed.deliver(story("cup", id="ferry", url=LINK, version="2"))
    feed.deliver(kill(status))
    again = story("ferry", **{"id": "b", "url": f"{LINK}/b"} | change)
    assert feed.deliver(again, now=NOW + 30 * DAY) == []
    assert feed.outcomes == [Receipt.OUTCOME_OUTDATED]


@pytest.mark.parametrize(
    "history", [[kill(), story("ferry")], [story("ferry", status=STATUS_CANCELED)]]
)
def test_words_that_were_killed_before_they_came_are_refused_too(history):
    feed = Feed()
    for each in [*history, story("ferry", id="b"), story("ferry", id="b", title="Fixed")]:
        feed.deliver(each)
    assert feed.served == []


def test_a_kill_bars_no_corrected_story_earlier_copy_or_stock_summary():
    feed, stock = Feed(), "We use cookies to improve your experience of this site. " * 2
    feed.deliver(story("ferry"), story("ferry", id="copy"), story("cup", body=stock))
    feed.deliver(kill(), kill(id="cup"))
    corrected = story("ferry", id="new", body=story("ferry").body.replace("forty", "four"))
    others = [
        corrected,
        story("ferry", id="copy", title="Ferry aground"),
        story("rates", body=stock),
    ]
    assert len(feed.deliver(*others)) == 3


def test_a_killed_headline_with_no_body_may_come_round_again_after_a_week():
    feed = Feed()
    feed.deliver(story("rates", body=""), kill(id="rates"))
    for days, taken in [(1, 0), (30, 1)]:
        now = NOW + days * DAY
        assert (
            len(feed.deliver(story("rates", id=str(days), body="", published_ms=now), now=now))
            == taken
        )


def test_a_feed_may_be_allowed_to_undo_canceled():
    feed = Feed("ninjs", True, cancel_is_final=False)
    feed.deliver(story("ferry", version="1"))
    feed.deliver(story("ferry", version="2", status=STATUS_CANCELED))
    assert feed.deliver(story("ferry", version="1")) == feed.served == []
    feed.deliver(story("ferry", version="3", status=STATUS_USABLE))
    assert feed.served == [story("ferry").title]


@pytest.mark.parametrize("remembered", [True, False])
def test_no_version_follows_an_editors_kill_even_of_a_forgotten_article(remembered):
    killed = set()
    feed = Feed(cancel_is_final=False, killed_keys=killed)
    killed.update(keys(feed.deliver(story("ferry"))))
    feed.stored = feed.stored if remembered else {}
    assert not any(each.title for each in feed.deliver(story("cup", id="ferry", version="2")))
    assert feed.outcomes == [Receipt.OUTCOME_OUTDATED]

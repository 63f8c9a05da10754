import numpy as np
import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import PRECISION_DAY, Article
from newsloom.domain.errors import UserError
from newsloom.domain.word_table import vectors_of
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.queries import filters, listing
from newsloom.publisher.queries.top import interest, stories
from newsloom.publisher.queries.top.breaking import is_breaking
from tests.publisher.wire import BANK, DAY_MS, FERRY, HOUR_MS, START_MS, analyzer

Order = api.ListThreadsRequest
MINUTE_MS = 60_000
QUAKE = [
    f"Earthquake in Valdoria {words}"
    for words in (
        "shakes the capital",
        "topples a hospital",
        "kills 12 people",
        "cuts power and water",
        "brings troops to the streets",
    )
]
PROMOTION = [
    f"Zentrix Announces New Cloud Platform {words}"
    for words in ("For Dentists", "For Lawyers", "For Schools", "For Farmers", "For Hotels")
]
SPORT = [
    f"Rovers striker scores in soccer league match {words}"
    for words in ("at home", "again", "despite injury", "before playoffs", "for coach")
]


def top(wire, **options):
    return wire.publisher.list_threads(Order(order=Order.ORDER_TOP, **options))


def ids(answer):
    return [thread.id for thread in answer.threads]


def burst(wire, titles, start=START_MS + 6 * HOUR_MS, gap=10 * MINUTE_MS, **fields):
    """Gives their thread."""
    for number, title in enumerate(titles):
        key = wire.add(title, published_ms=start + number * gap, language="en", **fields)
    return wire.article(key).thread


def test_the_period_decides_the_rank_and_the_headlines(news):
    assert ids(top(news)) == [1, 4]
    bank, ferry = top(news, since_ms=START_MS + 3 * HOUR_MS).threads
    assert (bank.id, bank.period.reports, bank.latest_title) == (4, 2, BANK[1])
    assert (ferry.title, ferry.period.title_key, ferry.reports) == (FERRY[2], "k3", 3)
    (early,) = top(news, until_ms=START_MS + 3 * HOUR_MS).threads
    assert early.title in FERRY[:2]
    assert (early.latest_title, early.period.latest_key) == (FERRY[1], "k2")
    assert not news.thread_of("k1").thread.HasField("period")


def test_by_default_it_is_the_last_day_of_the_stream(news):
    news.add("Harvest festival begins", published_ms=START_MS + DAY_MS + 4 * HOUR_MS)
    assert ids(top(news)) == [4, 6]
    assert ids(top(news, since_ms=START_MS + 9 * DAY_MS)) == []


def test_an_empty_channel_has_no_top_stories(wire):
    assert ids(top(wire)) == []


def test_on_a_thin_stream_of_dates_a_running_story_leads(wire):
    for day, title in enumerate([*FERRY, "Harvest festival begins"]):
        wire.add(title, published_ms=(20_000 + min(day, 2) * 3) * DAY_MS, precision=PRECISION_DAY)
    assert [story.title for story in top(wire).threads] == [FERRY[2], "Harvest festival begins"]


def test_many_outlets_outweigh_one(wire):
    wire.add(*FERRY, source="Coast Post")
    for source, title in zip("ABC", [*BANK, BANK[1]], strict=True):
        wire.add(title, source=source)
    assert ids(top(wire)) == [4, 1]


def test_routine_is_never_listed_and_muted_only_if_asked_for(news):
    news.command(mute={"thread": 4, "muted": True})
    place = {"thread": 1, "event": 1, "routine": True, "published_ms": START_MS}
    news.restate(placed=[place | {"key": key} for key in ("k1", "k2")])
    assert ids(top(news, include_routine=True)) == []
    assert ids(top(news, include_muted=True)) == [4]


def test_an_editors_title_stands_and_a_killed_headline_goes(news):
    news.command(rename={"thread": 4, "title": "Money"})
    ferry, bank = top(news).threads
    assert bank.title == "Money"
    news.kill(ferry.period.title_key)
    assert ferry.title not in str(top(news))


def test_one_story_in_two_threads_is_listed_once(news):
    twin = news.add(FERRY[0] + " today", language="en")
    place = {"key": twin, "thread": 7, "event": 7, "published_ms": START_MS + 6 * HOUR_MS}
    news.restate(placed=[place])
    ferry, _ = top(news).threads
    assert (ferry.id, ferry.period.same_story, ferry.period.reports) == (1, [7], 4)


def test_threads_that_an_editor_split_stay_two(news):
    twin = news.add(FERRY[0] + " today", language="en")
    started = news.command(split={"thread": 1, "keys": [twin]}).started
    assert sorted(ids(top(news))) == [1, 4, started]


@pytest.mark.parametrize(
    ("titles", "fields"),
    [
        (PROMOTION, {"source": "Coast Post"}),
        (PROMOTION, {"source": "Zentrix"}),
        (QUAKE, {"body": "NEW YORK /PRNewswire/ -- Buy our tents."}),
        (SPORT, {}),
    ],
)
def test_releases_and_sport_neither_lead_nor_break(news, titles, fields):
    thread = burst(news, titles, **fields)
    answer = top(news)
    assert ids(answer) == [1, 4, thread]
    assert not answer.breaking


@pytest.mark.parametrize("style", [str, str.title, str.upper])
def test_an_outburst_is_breaking_until_it_is_stale(news, style):
    thread = burst(news, map(style, QUAKE), source="Valdoria Times")
    assert [story.id for story in top(news).breaking] == [thread] == ids(top(news))[:1]
    assert not top(news, until_ms=START_MS + 5 * HOUR_MS).breaking
    news.add("Harvest festival begins", published_ms=START_MS + 8 * HOUR_MS)
    assert not top(news).breaking


def test_what_is_breaking():
    def breaks(gap, flow=20, sources=1, earlier=None):
        times = [START_MS - n * gap for n in range(6)]
        rows = [ArticleRow(n, "", published=times[n], outlet=n % sources) for n in range(6)]
        usual = [time - earlier for time in times] if earlier else []
        return is_breaking(rows, times + usual, flow, START_MS)

    assert breaks(10 * MINUTE_MS)
    assert not breaks(10 * MINUTE_MS, flow=500), "a dense wire"
    assert not breaks(10 * MINUTE_MS, earlier=3 * DAY_MS), "its usual pace"
    assert not breaks(0), "one batch"
    assert not breaks(20_000), "one announcement"
    assert breaks(20_000, sources=6)


def test_neither_headline_is_a_feature_or_a_market_report(wire):
    aside = [
        "Factbox: Earthquake in Valdoria",
        "Shares slip, bonds rally on earthquake in Valdoria",
    ]
    burst(wire, QUAKE + aside)
    wire.gather(wire.articles, 1)
    (story,) = top(wire).threads
    assert {story.title, story.latest_title} <= set(QUAKE)


@pytest.mark.parametrize("few", [0, 100])
@pytest.mark.parametrize("order", Order.Order.values())
def test_every_order_takes_the_filters(news, monkeypatch, order, few):
    monkeypatch.setattr(listing, "FEW_ARTICLES", few)
    monkeypatch.setattr(filters, "MOST_SCANNED", few)
    news.add("Harvest festival begins", language="en-GB")
    news.add("Hafentunnel eröffnet", language="de")
    for options, threads in [
        ({"since_ms": START_MS + 4 * HOUR_MS}, [4, 6, 7]),
        ({"until_ms": START_MS + 4 * HOUR_MS}, [1]),
        ({"category": "SEA"}, [1]),
        ({"source": " capital wire"}, [1, 4]),
        ({"source": "Capital Wire", "since_ms": START_MS + 3 * HOUR_MS}, [4]),
        ({"language": "EN"}, [1, 4, 6]),
        ({"language": "en-gb"}, [6]),
        ({"language": "de", "category": "sea"}, []),
        ({"source": '" OR *'}, []),
    ]:
        answer = news.publisher.list_threads(Order(order=order, **options))
        assert sorted(ids(answer)) == threads, options
    with pytest.raises(UserError, match="later than"):
        news.publisher.list_threads(Order(order=order, since_ms=2, until_ms=1))


def test_a_filtered_storys_headlines_pass_the_filter(news):
    titles = {(each.title, each.latest_title) for each in top(news, source="Capital Wire").threads}
    assert titles == {(FERRY[1], FERRY[1]), (BANK[0], BANK[0])}
    for options, counts in ({}, (3, 2)), ({"source": "Coast Post"}, (2, 1)):
        period = top(news, **options).threads[0].period
        assert (period.reports, period.sources) == counts


@pytest.mark.parametrize("options", [{}, {"language": "en"}])
@pytest.mark.parametrize("scanned", [0, 100])
def test_a_long_period_is_ranked_by_a_sample_and_counted_whole(wire, monkeypatch, options, scanned):
    monkeypatch.setattr(filters, "MOST_SCANNED", scanned)
    monkeypatch.setattr(stories, "MOST_COUNTED", 20)
    titles = [f"{(BANK if n % 4 == 0 else FERRY)[0]} {n + 10}" for n in range(80)]
    wire.add(*titles, language="en")
    wire.gather([f"k{n + 1}" for n in range(80) if n % 4], 2)
    answer = top(wire, since_ms=0, **options)
    assert [(story.id, story.period.reports) for story in answer.threads] == [(2, 60), (1, 20)]


@pytest.mark.parametrize("share", [0.001, 0.3, 1.0])
def test_a_sample_is_the_same_whether_it_is_scanned_for_or_fetched(share):
    ids = np.arange(60_000, 140_000)
    passing = ids[ids * filters._SCATTER % filters._SAMPLE_RANGE < round(share * 65_521)]
    assert filters._sampled(60_000, 139_999, share) == passing.tolist()


@pytest.mark.parametrize(
    ("subject", "title"),
    [(interest.HARD_NEWS, QUAKE[2]), (interest.SPORT, SPORT[0]), (interest.MARKETS, "Shares slip")],
)
def test_a_subjects_stems_are_the_analysers(subject, title):
    batch = analyzer().analyze([Article(title=title, language="en")])
    (vector,) = interest.unit(vectors_of(batch.terms, batch.bounds))
    assert vector @ interest.direction(subject) > 2 * interest.UNRELATED

import pytest

from newsloom.contracts.articles_pb2 import PRECISION_DAY, PRECISION_RECEIPT
from newsloom.domain.errors import UserError
from newsloom.domain.zones import zone_named
from tests.gatherer.formats.samples import articles, ms, only, read, rss_of


def column(*dates):
    return "title,date\n" + "".join(f'Story,"{date}"\n' for date in dates)


def days(*dates, **options):
    return [article.published_ms for article in articles(column(*dates), **options)]


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14T14:30:00Z",
        "2024-03-14t14:30:00z",
        "2024-03-14 20:00:00+05:30",
        "2024-03-14 14:30:00 UTC",
        "2024-03-14T15:30:00+01:00[Europe/Paris]",
        "20240314T153000+0100",
        "20240314143000",
        "2024/3/14 14:30:00",
        "2024.03.14 14:30",
        "2024年3月14日 14:30",
        "Thu, 14 Mar 2024 14:30:00 GMT",
        "Thu, 14 Mar 2024 09:30:00 -0500",
        "Thu, 14 Mar 2024 16:30:00 CEST",
        "Thu, 14 Mar 2024 15:30:00 BST",
        "Thu, 14 Mar 2024 23:30:00 JST",
        "Thu, 14 Mar 2024 17:30:00 GMT+3",
        "Thu, 14 Mar 2024 15:30:00 +0100 (CET)",
        "Thu Mar 14 14:30:00 +0000 2024",
        "Thursday, March 14, 2024 - 14:30",
        "March 14, 2024 2:30 PM",
        "March 14, 2024 at 10:30 a.m. ET",
        "Mar 14 2024 14:30",
        "Mar. 14, 2024 2:30pm",
        "14 Mar 24 1430 GMT",
        "mar, 14 mar 2024 15:30:00 +0100",
        "14 de março de 2024 14:30",
        "14. März 2024 14:30",
        "3/14/2024 2:30 PM",
        "14/03/24 14:30",
        "14.03.2024 14.30",
        "1710426600",
        "1710426600000",
        "45365.6041666667",
    ],
)
def test_one_moment_in_many_spellings(written):
    article = only(column(written))
    assert (article.published_ms, article.precision) == (ms("2024-03-14T14:30Z"), 0)


@pytest.mark.parametrize(
    "written", ["2024-03-14", "20240314", "14 Mar 2024", "14/3/2024", "45365", "2024-03-14+09:00"]
)
def test_a_day_keeps_its_precision_and_is_not_shifted(written):
    article = only(column(written), zone=zone_named("Asia/Tokyo"))
    assert (article.published_ms, article.precision) == (ms("2024-03-14T00:00Z"), PRECISION_DAY)


def test_a_time_with_no_zone_is_in_the_configured_one():
    paris = zone_named("Europe/Paris")
    assert days("2024-01-10 12:00", "2024-07-10 12:00", "2024-07-10 12:00Z", zone=paris) == [
        ms("2024-01-10T11:00Z"),
        ms("2024-07-10T10:00Z"),
        ms("2024-07-10T12:00Z"),
    ]


def test_the_configured_zone_says_what_an_abbreviation_means():
    assert "--zone" in read(column("14 Mar 2024 20:00 IST"))[1][0].cause
    india, china = zone_named("Asia/Kolkata"), zone_named("Asia/Shanghai")
    assert days("14 Mar 2024 20:00 IST", zone=india) == [ms("2024-03-14T14:30Z")]
    assert days("14 Mar 2024 22:30 CST", zone=china) == [ms("2024-03-14T14:30Z")]


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "../x", "Europe"])
def test_an_unknown_zone_is_the_users_mistake(name):
    with pytest.raises(UserError, match="not a time zone"):
        zone_named(name)


@pytest.mark.parametrize(
    "written",
    ["soon", "2024", "2024-03", "March 2024", "14 March", "14:30", "2024-02-30", "2024-W11", "7"],
)
def test_half_a_date_is_not_filled_in(written):
    found, (problem,) = read(column(written, "2024-03-14"))
    assert (len(found), problem.line, problem.cause) == (1, 2, f"{written!r} is not a date")


def test_the_whole_column_settles_day_and_month():
    assert days("03/04/2024", "25/04/2024")[0] == ms("2024-04-03T00:00Z")
    assert days("03/04/2024", "04/25/2024")[0] == ms("2024-03-04T00:00Z")
    assert days("03.04.2024") == [ms("2024-04-03T00:00Z")]
    assert days("03/04/2024", date_order="mdy") == [ms("2024-03-04T00:00Z")]


@pytest.mark.parametrize("others", [["05/05/2024"], ["25/04/2024", "04/25/2024"]])
def test_an_order_that_nothing_settles_is_refused(others):
    found, (problem,) = read(column("03/04/2024", *others))
    assert (len(found), problem.line) == (len(others), 2)
    assert "'03/04/2024'" in problem.cause
    assert "--date-order" in problem.cause


def test_a_date_against_the_chosen_order_is_refused():
    assert "not in the mdy order" in read(column("25/04/2024"), date_order="mdy")[1][0].cause


def test_date_and_time_may_have_a_column_each():
    assert only("title,date,time\nA,2024-03-14,2:30 PM").published_ms == ms("2024-03-14T14:30Z")


@pytest.mark.parametrize(
    "data", ["title\nA", column(""), column("NaT"), rss_of("<title>A</title>")]
)
def test_no_date_is_left_for_the_time_of_receipt(data):
    article = only(data)
    assert (article.published_ms, article.precision) == (0, PRECISION_RECEIPT)


def test_a_feed_item_outlives_its_garbled_date():
    (article,), (problem,) = read(rss_of("<title>A</title><pubDate>soon</pubDate>"))
    assert article.precision == PRECISION_RECEIPT
    assert "kept without that date" in problem.cause

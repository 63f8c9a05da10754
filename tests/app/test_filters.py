import pytest

from newsloom.app.filters import Filters
from newsloom.app.read_files import selected
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.domain.errors import UserError

DAY = 86_400_000


def select(filters, articles):
    spool, rows = selected([articles[:1], articles[1:]], filters)
    return spool.take(rows)


@pytest.mark.parametrize(
    ("since", "until", "kept"),
    [
        ("1970-01-02", "1970-01-02", [DAY, 2 * DAY - 1]),
        ("1970-01-02T02:00+02:00", None, [DAY, 2 * DAY - 1, 2 * DAY]),
        (None, "1970-01-02T00:00", [DAY - 1, DAY]),
    ],
)
def test_both_ends_are_included(since, until, kept):
    times = [DAY - 1, DAY, 2 * DAY - 1, 2 * DAY]
    articles = [Article(key=str(time), published_ms=time) for time in times]
    assert [one.published_ms for one in select(Filters.parse(None, since, until), articles)] == kept


@pytest.mark.parametrize(
    ("given", "kept"),
    [(["SPORT"], "a"), (["sport, arts"], "ab"), (["sport", "crime, law"], "ac"), (["x"], "")],
)
def test_any_category_will_do(given, kept):
    categories = {"a": "Sport", "b": "arts", "c": "Crime, Law"}
    articles = [Article(key=key, categories=[name]) for key, name in categories.items()]
    assert "".join(one.key for one in select(Filters.parse(given, None, None), articles)) == kept


def test_kills_and_older_versions_follow_the_latest_version():
    articles = [
        Article(key="moved", categories=["sport"]),
        Article(key="killed", categories=["sport"]),
        Article(key="moved", categories=["arts"]),
        Article(key="killed", status=STATUS_CANCELED),
    ]
    assert select(Filters.parse(["sport"], None, None), articles) == articles[1::2]


@pytest.mark.parametrize(
    ("since", "until", "cause"),
    [("03/04/2024", None, "--since takes a date"), ("2024-02-01", "2024-01-31", "later than")],
)
def test_mistakes_are_named(since, until, cause):
    with pytest.raises(UserError, match=cause):
        Filters.parse(None, since, until)

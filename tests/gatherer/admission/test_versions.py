import pytest

from newsloom.contracts.articles_pb2 import (
    PRECISION_DAY,
    PRECISION_RECEIPT,
)
from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.contracts.identities_pb2 import Identity
from tests.gatherer.admission.feeds import KINDS, LINK, Feed
from tests.gatherer.support import DAY, HOUR, MINUTE, NOW, STORIES, TODAY, story


@pytest.mark.parametrize("published", [0, NOW + DAY])
def test_a_missing_or_future_date_is_the_time_of_receipt(published):
    feed = Feed("rss")
    [sent] = feed.deliver(story("ferry", published_ms=published))
    assert (sent.published_ms, sent.precision) == (NOW, PRECISION_RECEIPT)
    assert feed.deliver(story("ferry", published_ms=published), now=NOW + 2 * DAY) == []


def test_a_future_date_does_not_block_later_versions():
    feed = Feed("rss")
    feed.deliver(story("ferry", url=LINK, published_ms=NOW + 300 * DAY, revised_ms=NOW + 300 * DAY))
    [fixed] = feed.deliver(story("ferry", url=LINK, title="Ferry refloated", revised_ms=NOW))
    assert fixed.revision == 2


def test_a_clock_a_little_ahead_is_believed_but_never_passes_ours():
    [sent] = Feed().deliver(story("ferry", published_ms=NOW + MINUTE))
    assert (sent.published_ms, sent.precision) == (NOW, 0)


def test_a_date_to_the_day_is_left_alone():
    [sent] = Feed().deliver(story("ferry", published_ms=20_000 * DAY, precision=PRECISION_DAY))
    assert (sent.published_ms, sent.precision) == (20_000 * DAY, PRECISION_DAY)


def test_items_go_oldest_first_and_equal_times_keep_their_order():
    times = {"undated": 0, "new": NOW, "z": NOW - HOUR, "a": NOW - HOUR, "old": NOW - DAY}
    sent = Feed("rss").deliver(*(story("cup", id=id, published_ms=at) for id, at in times.items()))
    assert [each.id for each in sent] == ["old", "z", "a", "undated", "new"]


@pytest.mark.parametrize("format", ["rss", "jsonl"])
def test_a_live_blog_is_one_article_at_its_latest_version(format):
    feed = Feed(format)
    posts = [
        story(name, id="live", url=LINK, published_ms=NOW + n) for n, name in enumerate(STORIES)
    ]
    sent = [each for post in [*posts, posts[0]] for each in feed.deliver(post, now=NOW + HOUR)]
    assert [(each.key, each.revision) for each in sent] == [(sent[0].key, n) for n in (1, 2, 3)]


def test_a_date_that_is_stamped_anew_at_each_poll_makes_no_version():
    feed = Feed("rss")
    feed.deliver(story("ferry"))
    assert feed.deliver(story("ferry", published_ms=NOW, revised_ms=NOW)) == []


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ({"version": "10"}, {"version": "9"}),
        ({"version": "2"}, {"version": "1", "published_ms": NOW}),
        ({"version": "17", "revised_ms": NOW}, {"version": "90210", "revised_ms": NOW - 1}),
        ({"revised_ms": NOW}, {}),
        ({"published_ms": NOW}, {}),
    ],
)
def test_an_older_version_arriving_late_is_ignored(newer, older):
    feed = Feed()
    feed.deliver(story("ferry", **newer))
    assert feed.deliver(story("ferry", title="Ferry in trouble", **older)) == []
    assert feed.outcomes == [Receipt.OUTCOME_OUTDATED]


def test_a_version_with_unchanged_words_still_outdates_those_before_it():
    feed = Feed()
    feed.deliver(story("ferry", version="1"))
    assert feed.deliver(story("ferry", version="3")) == []
    assert feed.deliver(story("cup", id="ferry", version="2")) == []


def test_a_correction_may_be_reverted_by_a_later_version():
    sent = Feed().deliver(
        story("ferry", version="1"),
        story("cup", id="ferry", version="2"),
        story("ferry", version="3"),
    )
    assert [each.revision for each in sent] == [1, 2, 3]


THREE, THIRTY = (story("ferry", url=LINK, title=f"{toll} dead") for toll in ("Three", "Thirty"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_correction_may_be_reverted_with_no_version_label(kind):
    feed = Feed(*kind)
    for version in [THREE, THIRTY, THREE, THIRTY]:
        feed.deliver(version)
        assert (feed.served, feed.outcomes) == ([version.title], [Receipt.OUTCOME_ACCEPTED])
        assert feed.deliver(version) == []


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize("history", [[THREE, THIRTY], [THREE, THIRTY, THREE]])
def test_a_history_ends_at_its_last_row_and_is_safe_to_send_again(kind, history):
    feed = Feed(*kind)
    assert len(feed.deliver(*history)) == len(history)
    assert feed.deliver(*history) == []
    assert feed.served == [history[-1].title]


def test_a_new_file_may_revert_but_one_that_is_read_again_may_not():
    feed = Feed()
    feed.deliver(THREE, path="first")
    feed.deliver(THIRTY, path="second")
    assert feed.deliver(THREE, path="first") == []
    assert len(feed.deliver(THREE, path="third")) == 1


def test_a_feed_that_still_lists_the_old_words_does_not_undo_a_pushed_correction():
    feed = Feed("rss")
    feed.deliver(THREE)
    feed.deliver(THIRTY, pushed=True)
    assert feed.deliver(THREE) == []


@pytest.mark.parametrize("labels", ["12", "ab"])
def test_a_labelled_version_that_comes_again_is_a_retry(labels):
    feed = Feed("", True)
    first, second = (story("ferry", title=label, version=label) for label in labels)
    assert [len(feed.deliver(each)) for each in (first, second, first)] == [1, 1, 0]


@pytest.mark.parametrize("together", [False, True])
def test_a_correction_dated_today_with_no_time_is_not_the_earlier(together):
    feed = Feed()
    rows = [
        story("ferry"),
        story("ferry", title="Fixed", published_ms=TODAY, precision=PRECISION_DAY),
    ]
    for batch in [rows] if together else [rows[:1], rows[1:]]:
        feed.deliver(*batch)
    assert feed.served == ["Fixed"]


CREDITS = {"author": "Ann Berg", "image_url": "https://news.example/a.jpg?signed=1"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("change", [{"author": "Bo Lind"}, {"image_url": ""}])
def test_another_author_or_image_is_a_version_but_another_signature_is_not(kind, change):
    feed = Feed(*kind)
    feed.deliver(story("ferry", **CREDITS))
    signed = CREDITS | {"image_url": "https://news.example/a.jpg?signed=2"}
    assert feed.deliver(story("ferry", **signed)) == []
    assert [len(feed.deliver(story("ferry", **CREDITS | change))) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_an_item_taken_before_authors_were_read_is_no_new_version(kind):
    feed = Feed(*kind)
    [sent] = feed.deliver(story("ferry"))
    identity = Identity.FromString(feed.stored[sent.key])
    identity.ClearField("credits")
    feed.stored[sent.key] = identity.SerializeToString()
    assert feed.deliver(story("ferry", **CREDITS), story("ferry", revised_ms=NOW, **CREDITS)) == []

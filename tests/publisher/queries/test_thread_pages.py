import random
import re
from itertools import chain

import pytest

from newsloom.client import Mirror
from newsloom.contracts import publisher_pb2 as api
from newsloom.domain.errors import UserError
from newsloom.publisher import syndication
from newsloom.publisher.documents.feed import Links
from newsloom.runtime.errors import NotFound
from tests.publisher.wire import FERRY, HOUR_MS, START_MS, replay, snapshot


def page(wire, thread=1, **options):
    return wire.publisher.get_thread(api.GetThreadRequest(thread=thread, **options))


def keys(answer):
    return [article.key for article in answer.articles]


def test_pages_hold_the_whole_thread_in_order_both_ways_despite_ties(wire, script):
    for number in range(11):
        script.add(f"Report {number}", hours=number % 3)
    pages = [page(wire, limit=4)]
    while pages[-1].next_page:
        pages.append(page(wire, limit=4, page=pages[-1].next_page))
    assert list(chain(*(one.articles for one in pages))) == list(page(wire).articles)
    assert [(one.earlier, one.later) for one in pages] == [(0, 7), (4, 3), (8, 0)]
    assert not pages[0].previous_page
    assert page(wire, limit=4, page=pages[2].previous_page) == pages[1]
    assert [page(wire, limit=4, page=one.page) for one in pages] == pages
    assert page(wire, limit=4, article=keys(pages[1])[2]) == pages[1]


@pytest.mark.parametrize("ends", [{}, {"start": "k2"}, {"start": "k3", "end": "k2"}])
@pytest.mark.parametrize("path", ["outline", "full_story"])
def test_a_path_comes_in_pages_and_is_that_of_the_whole_thread(news, path, ends):
    whole, asked = page(news, **ends).features, {"path": f"PATH_{path.upper()}", **ends}
    pages = [page(news, limit=1, **asked)]
    while pages[-1].next_page:
        pages.append(page(news, limit=1, page=pages[-1].next_page, **asked))
    assert list(chain(*map(keys, pages))) == keys(page(news, **asked)) == getattr(whole, path)
    for one in pages:
        assert (one.features.outline, one.features.full_story) == (whole.outline, whole.full_story)


def test_a_threads_atom_feed_has_its_latest_articles(news, monkeypatch):
    monkeypatch.setattr(syndication, "ATOM_ENTRIES", 2)
    with news.archive.read("main") as read:
        atom, cdf = (
            syndication.thread_document(read, Links("http://x/", "main"), read.thread(1), suffix)
            for suffix in ("atom", "cdf")
        )
    assert re.findall(rb"key>(k\d)", atom) == [b"k3", b"k2"]
    assert re.findall(rb"key>(k\d)", cdf) == [b"k3", b"k2", b"k1"]


def test_a_page_has_all_its_arcs_but_only_its_own_features(news):
    last = page(news, limit=2, article="k3")
    assert last.articles[0] == page(news).articles[2]
    assert (last.thread.articles, last.features.main_stream) == (3, ["k3"])
    assert page(news, limit=3) == page(news)


@pytest.mark.parametrize(
    ("asked", "error", "message"),
    [
        ({"limit": 1_001}, UserError, "at most 1000"),
        ({"page": "two"}, UserError, "next_page"),
        ({"page": "1_1", "article": "k1"}, UserError, "not both"),
        ({"day": "Monday"}, UserError, "2011-03-14"),
        ({"article": "k4"}, NotFound, "no article 'k4'"),
        ({"limit": 1, "end": "k3"}, NotFound, "no article 'k3'"),
    ],
)
def test_a_mistake_is_named(news, asked, error, message):
    with pytest.raises(error, match=message):
        page(news, **asked)


@pytest.mark.parametrize("seed", range(4))
def test_pages_of_a_changing_thread_plus_updates_equal_a_fresh_snapshot(news, seed):
    chance = random.Random(seed)

    def add():
        late = START_MS + chance.randrange(30) * HOUR_MS
        news.add(f"{chance.choice(FERRY)} on day {len(news.articles)}", published_ms=late)

    def some_key():
        return chance.choice(keys(page(news)))

    for _ in range(20):
        add()
    changes = [
        add,
        lambda: news.kill(some_key()),
        lambda: news.revise(some_key(), published_ms=START_MS, title=FERRY[1]),
        lambda: news.command(merge={"absorbed": 1, "survivor": 4}),
    ]
    mirror, answer = Mirror(), page(news, limit=3)
    after = answer.sequence
    while mirror.add(answer) or answer.next_page:
        chance.choice(changes)()
        answer = page(news, limit=3, page=answer.next_page)
    for update in replay(news.publisher, after, thread=1):
        mirror.apply(update)
    assert mirror.articles == snapshot(news.publisher, [answer.thread.id]).articles

"""Streaming an input gives what admitting it whole in memory gives."""

import random
import threading
from itertools import count

from newsloom.app.filters import Filters
from newsloom.app.read_files import Intake
from newsloom.app.report import Report
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD, Article
from newsloom.gatherer.admission.decider import Admission
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.feed_names import FILES_FEED, MAIN
from newsloom.runtime.spooling.articles import unpacked

NOW, MINUTE = 1_800_000_000_000, 60_000


def wire(seed):
    """In order but for a few rows from some point on, with all that admission must remember."""
    chance, articles = random.Random(seed), []
    disordered_from = chance.choice([0, 150, 300])
    for n in range(300):
        article = Article(
            id=f"a{n}", title=f"Story {n % 90}", published_ms=NOW - (400 - n) * MINUTE
        )
        article.url = chance.choice(["", f"https://news.example/{n // 2}?utm_source=feed"])
        earlier, kind = chance.choice(articles or [article]), chance.randrange(30)
        if kind < 3:
            article.id = earlier.id
        elif kind < 5 and seed % 2:
            article.id, article.title, article.url = earlier.id, earlier.title, earlier.url
            article.published_ms = (
                earlier.published_ms if n >= disordered_from else article.published_ms
            )
        elif kind == 5 and earlier.id:
            article.id, article.status = (
                earlier.id,
                chance.choice([STATUS_CANCELED, STATUS_WITHHELD]),
            )
        elif kind == 6:
            article.embargo_until_ms = NOW + chance.choice([-MINUTE, MINUTE])
        elif kind == 7:
            article.id = ""
        elif kind == 8 and n >= disordered_from:
            article.published_ms = chance.choice([0, earlier.published_ms, 2 * NOW])
        articles.append(article)
        if kind == 9 and len(articles) > 3 and seed % 3 == 0:  # a history that is sent again
            first = Article(id=f"b{n}", title="One", published_ms=article.published_ms)
            second = Article(id=f"b{n}", title="Two", published_ms=article.published_ms)
            articles += [first, second, *map(copied, (first, second))]
    return articles


def copied(article):
    return Article.FromString(article.SerializeToString())


def streamed(articles):
    """The reading waits until all that is in order has been sent, which may then prove wrong."""
    times = [1, *(article.published_ms for article in articles), 0]
    early = next(n for n in count() if not times[n] <= times[n + 1] <= NOW)
    has_sent, delivery, sent, restarts = threading.Event(), Delivery((), "jsonl"), [], 0

    def parts():
        yield articles[:early], delivery
        assert not early or has_sent.wait(60)
        yield articles[early:], delivery

    def witness(rows, *_):
        if rows[-1] == early - 1:
            has_sent.set()

    for batch in Intake(witness).packed_batches(parts(), Filters(), Report()):
        if batch.starts_again:
            sent, restarts = [], restarts + 1
        sent += unpacked(batch.records)
    return sent, restarts


def test_streaming_admits_the_same(monkeypatch):
    monkeypatch.setattr("newsloom.app.read_files.now_ms", lambda: NOW)
    monkeypatch.setattr("newsloom.gatherer.admission.spooled_arrivals.BATCH_BYTES", 700)
    monkeypatch.setattr("newsloom.gatherer.admission.spooled_records._RUN", 7)
    restarts = []
    for seed in range(30):
        arrivals = oldest_first([Delivery(wire(seed), "jsonl")], NOW)
        sent, times = streamed(wire(seed))
        assert sent == Admission(FILES_FEED).admit(arrivals, MAIN, NOW).articles, seed
        restarts.append(times)
    assert set(restarts) == {0, 1}

from contextlib import closing

from newsloom.contracts.articles_pb2 import Article
from newsloom.runtime.kafka.consumer import Reader
from newsloom.runtime.kafka.producer import Producer, raw_records
from newsloom.runtime.kafka.tail import entry_of
from tests.multilingual import ROWS, STORIES, stories
from tests.support import wait_until


def test_the_preprocessor_encodes_and_the_threader_joins_the_languages(services, encoder):
    services.env["NEWSLOOM_THREADER_ENCODER"] = "multilingual"
    _, threader = services.start("preprocessor", "threader")
    cluster, entries = services.cluster, []
    articles = [
        Article(key=row["id"], revision=1, channel="main", title=row["title"], published_ms=at)
        for at, row in enumerate(ROWS, 1)
    ]
    for article, row in zip(articles, ROWS, strict=True):
        article.language = row["language"]
    with closing(Producer(cluster)) as producer:
        producer.send(raw_records(cluster.topics, "feed", articles))
    with closing(Reader(cluster, cluster.topics.events)) as reader:

        def all_threaded():
            entries.extend(entry_of(message.key, message.value) for message in reader.drain())
            return len(entries) == 2 * len(ROWS)

        wait_until(all_threaded)
    placed = {place.key: place.thread for entry in entries for place in entry.update.placed}
    assert stories(placed) == STORIES
    assert "another encoder" not in threader.log.read_text()

"""A model-written story of four strands, which grows to any size."""

import random

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate
from tests.publisher.wire import HOUR_MS, START_MS, analyzer

ANGLES = {
    "rescue": "survivors rescuers rubble missing shelters bodies injured volunteers",
    "reactors": "reactor radiation cooling meltdown coolant engineers uranium containment",
    "markets": "stocks investors shares bonds currency traders selloff index",
    "factories": "carmakers factories parts production suppliers assembly components shortage",
}


def headlines(count, seed=0):
    """Each one's angle and text. The factories come in only after the first sixty."""
    chance = random.Random(seed)
    for number in range(count):
        angle = chance.choice(list(ANGLES)[: 3 + (number >= 60)])
        yield angle, f"Ostrava earthquake: {' '.join(chance.sample(ANGLES[angle].split(), 4))}"


class Scripted:
    """Writes the log itself, so that a test says which thread each article joins."""

    def __init__(self, archive):
        self.archive, self.log, self.angles = archive, [], {}
        self.next = 1  # the coming update's number, and so the id of a thread that it starts

    def story(self, count):
        """Brings thread 1 up to this many of `headlines`, one an hour."""
        for angle, title in list(headlines(count))[len(self.angles) :]:
            self.angles[self.add(title, hours=len(self.angles), apply=False)] = angle
        self.archive.apply(self.log)

    def add(self, title, thread=1, hours=0, copy_of="", superseding="", apply=True, **fields):
        key, published = f"k{self.next}", START_MS + round(hours * HOUR_MS)
        fields = {"source": "Coast Post", "language": "en", "published_ms": published} | fields
        place = {"key": key, "thread": thread, "event": self.next, "copy_of": copy_of}
        self.update(
            Article(key=key, title=title, revision=1, **fields),
            apply,
            kind=ThreadUpdate.KIND_ARTICLE_ADDED,
            key=key,
            placed=[place | {"published_ms": fields["published_ms"]}],
            superseded_key=superseding,
        )
        return key

    def kill(self, key):
        self.log.append(LogEntry(channel="main", deleted_key=key))
        self.update(kind=ThreadUpdate.KIND_ARTICLE_WITHDRAWN, key=key, final=True)

    def update(self, article=None, apply=True, **fields):
        update = ThreadUpdate(sequence=self.next, **fields)
        self.next += 1
        if article:
            (one,) = analyzer().analyze([article]).messages()
            record = ArticleRecord(article=one.article, analysis=one.analysis)
            self.log.append(LogEntry(channel="main", article=record))
        self.log.append(LogEntry(channel="main", update=update))
        if apply:
            self.archive.apply(self.log[-2:])

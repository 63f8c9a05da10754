"""Random histories through a real gatherer, against a plain model of what may be served."""

import random
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import orjson
import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD, Article
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission.delivery import Delivery, oldest_first
from newsloom.gatherer.service import Gatherer
from newsloom.gatherer.settings import GathererSettings
from newsloom.gatherer.store.sqlite import SqliteStore
from tests.gatherer.admission.feeds import Feed
from tests.gatherer.support import DAY, HOUR, NOW, TODAY

FOREVER = float("inf")
STEPS = 120
SHARED = "began with these words, which every later version keeps while only its ending changes:"
# A poll, a file that is written anew each time, and a file of its own for each item.
DOCUMENTS = {"poll": lambda _: "", "one file": lambda _: "latest", "new files": str}


@dataclass
class Story:
    """The model: the latest words are served, unless they are killed, withheld or embargoed."""

    id: str
    labelled: bool
    way: str
    words: str = ""
    embargo: float = 0
    withheld: bool = False
    killed: bool = False
    drafts: list[str] = field(default_factory=list)  # since it was last withheld
    pushes: list[dict] = field(default_factory=list)

    def served(self, now):
        return "" if self.killed or self.withheld or self.embargo > now else self.words


class Crash(Exception):
    pass


class Newsroom:
    """A gatherer, and what a reader would see of all that it sends."""

    def __init__(self, store, rng):
        self.store, self.rng, self.now = store, rng, NOW
        self.latest, self.keys, self.editors_kills = {}, {}, set()
        self.crashing = False
        self.restart()

    def restart(self):
        self.gatherer = Gatherer(
            GathererSettings(), self.store, self.store, self.send, lambda: self.now
        )
        self.gatherer.killed["main"] |= self.editors_kills
        self.gatherer.resume()

    def send(self, articles):
        for article in articles if not self.crashing or self.rng.random() < 0.5 else ():
            if article.revision > self.latest.get(article.key, Article()).revision:
                self.latest[article.key] = article
        if self.crashing:
            raise Crash

    def deliver(self, fields, way):
        send = partial(self.push, fields) if way == "push" else partial(self.read, fields, way)
        if self.rng.random() < 0.1:
            self.crashing = True
            with suppress(Crash):
                send()
            self.crashing = False
            self.restart()
        self.keys[fields["id"]] = send()

    def read(self, fields, way):
        article = Article(**fields)
        delivery = Delivery([article], "jsonl", path=DOCUMENTS[way](self.rng.random()))
        self.gatherer.committer("push", "main").take(oldest_first([delivery], self.now))
        return article.key

    def push(self, fields):
        if self.rng.random() < 0.5:
            request = SubmitRequest(articles=[Article(**fields)])
        else:
            status = {STATUS_WITHHELD: "withheld", STATUS_CANCELED: "canceled"}
            row = {"title": None} | fields | {"status": status.get(fields.get("status"))}
            if row.pop("embargo_lifted", False):
                row["embargoed"] = False
            request = SubmitRequest(document=orjson.dumps(row))
        return self.gatherer.submit(request).receipts[0].key

    def served(self):
        for committer in self.gatherer.committers():
            committer.release_due()
        return sorted(each.body for each in self.latest.values() if each.status not in WITHDRAWALS)


class History:
    def __init__(self, newsroom, rng):
        self.newsroom, self.rng, self.serial = newsroom, rng, count(1)
        self.stories, self.said = [], defaultdict(list)

    def step(self):
        if not self.stories or self.rng.random() < 0.1:
            way = self.rng.choice(["push", "push", *DOCUMENTS])
            self.stories.append(Story(f"story{next(self.serial)}", self.rng.random() < 0.5, way))
        steps = [self.version] * 8 + [self.resend, self.wait, self.withhold] * 2
        steps += [self.cancel, self.editors_kill, self.repeat_killed_words, self.restart]
        self.rng.choice(steps)(self.rng.choice(self.stories[-4:]))

    def send(self, story, **fields):
        link = f"https://news.example/{story.id}/2025"
        fields |= {"id": story.id, "url": self.rng.choice(["", link, link, f"{link}/moved"])}
        if story.labelled:
            fields["version"] = str(len(story.pushes) + 1)
        story.pushes.append(fields)
        self.newsroom.deliver(fields, story.way)

    def version(self, story):
        rng, now = self.rng, self.newsroom.now
        soon = now + rng.choice([HOUR, 10 * DAY]) + next(self.serial)
        fields, story.embargo = rng.choice(
            [({}, story.embargo)] * 5
            + [({"embargo_until_ms": soon}, soon)] * 2
            + [({"embargo_open": True}, FOREVER), ({"embargo_lifted": True}, 0)]
            + [({"embargo_until_ms": now - HOUR}, 0)]
        )
        if story.drafts and not fields and rng.random() < 0.4:
            story.words = rng.choice(story.drafts)
        else:
            story.words = f"{story.id} {SHARED} {rng.getrandbits(32):x} {rng.getrandbits(32):x}"
        story.withheld = False
        story.drafts.append(story.words)
        self.said[story.id].append(story.words)
        if story.labelled and not story.pushes:
            fields["published_ms"] = now - 9 * DAY
        self.send(story, title=f"News of {story.id}", body=story.words, **fields)

    def withhold(self, story):
        if story.words:
            story.withheld, story.drafts = True, []
            dated = self.rng.choice([{}, {"published_ms": TODAY}])
            self.send(story, status=STATUS_WITHHELD, **dated)

    def cancel(self, story):
        story.killed = True
        self.send(story, status=STATUS_CANCELED)

    def editors_kill(self, story):
        if story.served(self.newsroom.now):
            story.killed = True
            key = self.newsroom.keys[story.id]
            self.newsroom.editors_kills.add(key)
            self.newsroom.gatherer.kill("main", [key])

    def resend(self, story):
        """With no labels, only the last push can be told from a change of mind."""
        if story.pushes:
            fields = self.rng.choice(story.pushes[0 if story.labelled else -1 :])
            self.newsroom.deliver(fields, story.way)

    def repeat_killed_words(self, story):
        if (story.killed or story.withheld) and story.words:
            name, body = f"copy{next(self.serial)}", self.rng.choice(self.said[story.id])
            link = f"https://news.example/{name}"
            fields = {"id": name, "url": link, "title": f"News of {story.id}", "body": body}
            self.newsroom.deliver(fields, story.way)

    def wait(self, _):
        self.newsroom.now += self.rng.choice([HOUR // 2, 2 * HOUR, 8 * DAY])

    def restart(self, _):
        self.newsroom.restart()


@pytest.mark.parametrize("seed", range(30))
def test_only_what_may_be_served_is_served_and_all_of_that(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the store makes an empty file of that name
    rng = random.Random(seed)
    with closing(SqliteStore(":memory:")) as store:
        newsroom = Newsroom(store, rng)
        history = History(newsroom, rng)
        for _ in range(STEPS):
            history.step()
            allowed = filter(None, (story.served(newsroom.now) for story in history.stories))
            assert newsroom.served() == sorted(allowed)
        stored = b"".join(store.load("push").values()).decode(errors="ignore")
        for story in history.stories:
            assert not (story.killed and any(words in stored for words in history.said[story.id]))


@pytest.mark.parametrize("seed", range(30))
def test_a_kill_in_a_document_withdraws_all_that_share_its_id_or_those_at_its_link(seed):
    """Every article has the id q and one date, so that one notice is often much like the last."""
    rng, feed = random.Random(seed), Feed()
    bodies, states, notices = {}, {}, set()  # the first two by link

    def words(count):
        return " ".join(f"{rng.getrandbits(32):x}" for _ in range(count))

    def article(link):
        return Article(id="q", url=link, title=link[-8:], body=bodies[link], published_ms=NOW - DAY)

    def deliver(*articles):
        feed.deliver(*articles, path=rng.choice(list(DOCUMENTS.values()))(rng.random()))

    for _ in range(40):
        step = rng.random()
        if not states or (step < 0.3 and len(states) < 12 and 0 in states.values()):
            link = f"https://news.example/2025/{rng.getrandbits(32):08x}"
            bodies[link], states[link] = words(30), 0
            deliver(article(link))
        elif step < 0.7:
            link = rng.choice(list(states))
            bodies[link] += f" {words(1)}"
            states[link] = states[link] if states[link] == STATUS_CANCELED else 0
            deliver(article(link))
        else:
            link = rng.choice(["", "https://news.example/2025/moved", *states])
            status = rng.choice([STATUS_WITHHELD] * 6 + [STATUS_CANCELED])
            date = rng.choice([0, NOW - DAY])
            # A notice that has come before, with the article after it, is a history read again.
            is_new = not notices & {(link, status, date), ("", status, date)}
            listed = [article(each) for each in states if is_new and not states[each]]
            notices.add((link, status, date))
            deliver(Article(id="q", url=link, status=status, published_ms=date), *listed)
            for each in [link] if link in states else states:
                states[each] = max(states[each], status)
        assert sorted(feed.served) == sorted(link[-8:] for link in states if not states[link])

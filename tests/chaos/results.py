"""A small result of a chaos run that is right in every way, for tests to doctor."""

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from scripts.chaos.checker import check
from scripts.chaos.published import Published
from scripts.chaos.wire import HELD, KILLED
from scripts.chaos.witness import Seen

NOW_MS = 1_000


class Result:
    """The key of the article `a` is `A`. Updates 1 to 3 add a, b and c; b is revised in 4, c is
    killed in 5, and 6 answers an edit."""

    def __init__(self):
        self.sent, self.entries, self.sequence, self.wrong_keys = [], [], 0, {}
        self.thread("a", body="The ferry waits.")
        self.thread("b")
        self.thread("c", "killed", title=f"Ferry of {KILLED}c", body="The ferry sank.")
        self.thread("b", version=2, body="The ferry sails.")
        self.send("d", "held", title=HELD, outcome="OUTCOME_HELD")
        self.kill("C")
        self.sent.append({"command": "mute"})
        self.update(kind="KIND_COMMAND_APPLIED", command_id="mute", edit={"action": "ACTION_MUTE"})

    def send(self, name, fate="kept", **fields):
        line = {"id": name, "key": name.upper(), "fate": fate, "kill": False, "version": 1}
        line |= {"title": f"Title {name}", "body": f"Body {name}.", "published_ms": 5}
        line |= {"feed": "wire", "channel": "main", "until_ms": 0, "pushed_ms": 900}
        self.sent.append(line | {"outcome": "OUTCOME_ACCEPTED"} | fields)
        return self.sent[-1]

    def thread(self, name, fate="kept", **fields):
        line = self.send(name, fate, **fields)
        self.write(line)
        if line["version"] > 1:
            return self.update(kind="KIND_ARTICLE_REVISED", key=line["key"])
        placed = [{"key": line["key"], "thread": 1}]
        return self.update(kind="KIND_ARTICLE_ADDED", key=line["key"], placed=placed)

    def write(self, line):
        names = ("id", "key", "title", "body", "published_ms", "feed", "channel")
        article = Article(source=line["feed"], **{name: line[name] for name in names})
        self.entries.append(LogEntry(channel="main", article={"article": article}))

    def kill(self, key):
        self.entries.append(LogEntry(channel="main", deleted_key=key))
        self.update(kind="KIND_ARTICLE_WITHDRAWN", key=key)

    def update(self, **fields):
        self.sequence += 1
        update = ThreadUpdate(channel="main", sequence=self.sequence, **fields)
        self.entries.append(LogEntry(channel="main", update=update))
        return self.entries[-1].update

    def numbered(self, sequence):
        return next(each for each in self.entries if each.update.sequence == sequence)

    def words(self, key):
        """Of its first version."""
        return next(e.article.article for e in self.entries if e.article.article.key == key)

    def records(self):
        for entry in self.entries:
            key = {
                "update": f"main/update/{entry.update.sequence}",
                "article": f"main/article/{entry.article.article.key}",
                "deleted_key": f"main/article/{entry.deleted_key}",
                "name": f"main/name/{entry.name.number}",
            }[entry.WhichOneof("entry")]
            value = None if entry.deleted_key else entry.SerializeToString()
            yield Seen(self.wrong_keys.get(key, key).encode(), value, NOW_MS)

    def audit(self):
        return check(self.sent, self.records())

    def published(self):
        return Published(self.records())

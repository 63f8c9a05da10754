"""Made-up wires for the threader's tests, and a plain archive to fold its updates."""

import random
import tempfile
from functools import cache
from pathlib import Path

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD, Article
from newsloom.contracts.updates_pb2 import ThreaderInput, ThreadUpdate
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.threader.batch.run import thread_all
from newsloom.threader.channel import Channel
from newsloom.threader.kernel.score.model import SPLIT, load_model, save_model
from newsloom.threader.profile import SHIPPED_MODEL, Profile

START = 1_740_000_000_000
MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR

FERRY = (
    "Ferry capsizes off Port Averil, 12 dead",
    "A passenger ferry capsized off Port Averil on Monday, killing 12 people, the coastguard said. "
    "Divers searched the hull of the Sea Marten through the night while relatives waited at the "
    "harbour. The captain, Ilse Dorran, was arrested after survivors described a sudden turn in "
    "heavy swell. Inspectors had warned the operator, Averil Lines, about overloaded car decks "
    "and corroded lifeboat davits during an audit in spring, according to ministry documents.",
)
SEARCH = (
    "Divers find more bodies in capsized Port Averil ferry",
    "Divers recovered more bodies from the Sea Marten ferry off Port Averil, the coastguard said. "
    "Prosecutors charged captain Ilse Dorran with manslaughter.",
)
INQUIRY = (
    "Inquiry opens into Port Averil ferry disaster",
    "A tribunal began hearings on the capsized Sea Marten ferry off Port Averil. Captain Ilse "
    "Dorran denies manslaughter, and blames Averil Lines for overloaded decks.",
)
OTHERS = [
    ("Glassmakers strike over night shifts", "Workers at the Torvane glass plant walked out."),
    ("Museum returns bronze mask", "Curators handed the carving back to village elders."),
    ("Drought shrinks olive harvest", "Growers expect the smallest crop in a decade."),
    ("Chess prodigy wins national title", "The schoolgirl beat the champion in a rapid playoff."),
    ("Satellite launch slips to autumn", "Engineers found a cracked valve in the upper stage."),
]


@cache
def analyzer(profile="default"):
    return Analyzer(profile)


MODELS = tempfile.TemporaryDirectory()


def biased_profile(biases=((SPLIT, -4),), **settings):
    """The shipped model with log odds added to some networks; by default, keen to split."""
    model = load_model(SHIPPED_MODEL)
    for network, bias in biases:
        model["offset"][network] += bias
    path = Path(MODELS.name, str(hash(biases)))
    save_model(model, path)
    return Profile.named(model=path, **settings)


def article(key, title, body="", minutes=0, **fields):
    fields = {"revision": 1, "source": "Wire", "feed": "wire"} | fields
    published = START + minutes * MINUTE
    return Article(key=key, id=key, title=title, body=body, published_ms=published, **fields)


def inputs_of(articles, profile="default"):
    return [ThreaderInput(analyzed=one) for one in analyzer(profile).analyze(articles).messages()]


def threaded(articles, **settings):
    return thread_all([analyzer().analyze(articles)], Profile.named(**settings))


def invented_word(rng):
    return "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aiou") for _ in range(3))


def noise(count, minutes=0, step=1):
    rng = random.Random(count)
    titles = [" ".join(invented_word(rng) for _ in range(6)) for _ in range(count)]
    return [article(f"n{n}", title, minutes=minutes + n * step) for n, title in enumerate(titles)]


def random_wire(seed, size=250, life_cycle=True, copies=0.15):
    """Stories that overlap, with reprints, late arrivals, revisions and kills."""
    rng = random.Random(seed)
    common = [invented_word(rng) for _ in range(150)]
    stories = [[invented_word(rng) for _ in range(12)] for _ in range(14)]
    articles, live, withheld = [], {}, []
    for n in range(size):
        words = rng.choice(stories) + (rng.choice(stories) if rng.random() < 0.2 else [])
        title = " ".join(rng.sample(words, 5))
        body = " ".join(rng.sample(words, 5) + rng.sample(common, rng.randrange(12)))
        late = rng.randrange(300) if rng.random() < 0.15 else 0
        made = article(f"a{n}", title, body, 7 * n - late, source=rng.choice("ABC"), language="en")
        recent = rng.choice(list(live.values())[-60:]) if live else None
        roll = rng.random() if recent else 1
        if roll < copies:
            made.title, made.body = recent.title, recent.body
        elif life_cycle and roll < copies + 0.07:
            made.key, made.id, made.published_ms = recent.key, recent.id, recent.published_ms
            made.revision, made.replaces = recent.revision + 1, True
        elif life_cycle and roll < copies + 0.14:
            status = rng.choice([STATUS_CANCELED, STATUS_WITHHELD])
            articles.append(Article(key=recent.key, revision=recent.revision + 1, status=status))
            withheld += [articles[-1]] * (status == STATUS_WITHHELD)
            del live[recent.key]
            continue
        elif withheld and roll < copies + 0.16:
            back = withheld.pop()
            made.key, made.id, made.revision = back.key, back.key, back.revision + 1
        live[made.key] = made
        articles.append(made)
    return articles


class Harness:
    """A channel with its store and its log, and the graph that the log describes."""

    def __init__(self, profile=None):
        self.profile = profile or Profile.named()
        self.tables, self.log = {}, []
        self.places, self.arcs, self.records, self.threads = {}, {}, {}, {}
        self.restart()

    def restart(self):
        self.channel = Channel("main", self.profile, self.tables)

    def add(self, *articles):
        return self.send(inputs_of(list(articles), self.profile.name))

    def send(self, inputs):
        step = self.channel.process(inputs, [0] * len(inputs))
        for name, fields in step.changes.items():
            table = self.tables.setdefault(name, {})
            table.update(fields)
            for field in [field for field, value in fields.items() if value is None]:
                del table[field]
        self.log += step.entries
        for entry in step.entries:
            if entry.HasField("article"):
                self.records[entry.article.article.key] = entry.article
            elif entry.HasField("update"):
                self._apply(entry.update)
        return [entry.update for entry in step.entries if entry.HasField("update")]

    def thread_of(self, key):
        return self.places[key]["thread"]

    def _apply(self, update):
        for level, merges in (("thread", update.threads_merged), ("event", update.events_merged)):
            for merge in merges:
                for place in self.places.values():
                    if place[level] == merge.absorbed:
                        place[level] = merge.survivor
        for one in update.placed:
            self.places[one.key] = {
                "thread": one.thread,
                "event": one.event,
                "copy_of": one.copy_of,
                "published": one.published_ms,
            }
        for arc in update.arcs_removed:
            self.arcs.pop((arc.parent, arc.child), None)
        self.arcs |= {(arc.parent, arc.child): arc.similarity for arc in update.arcs_added}
        self.threads |= {thread.id: thread for thread in update.threads}
        if update.kind == ThreadUpdate.KIND_ARTICLE_WITHDRAWN:
            self.places.pop(update.key, None)
            self.arcs = {ends: s for ends, s in self.arcs.items() if update.key not in ends}

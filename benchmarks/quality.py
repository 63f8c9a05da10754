"""The default profile's threading quality. `make quality` runs this."""

import argparse
import random
import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from newsloom.app.evaluation import scored
from newsloom.domain.breaking import breaking_now
from newsloom.domain.times import DAY_MS
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.threader.batch.run import thread_all
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.fitting.scoring import score
from newsloom.threader.kernel.state.journal import joined
from newsloom.threader.kernel.state.layout import THREAD
from newsloom.threader.profile import Profile
from scripts.fitting import data, slugs
from scripts.fitting.model import fit_on, training_sets

DEFAULT = Profile.named()
ANALYZER = Analyzer("default")
TEST_SETS, TEST_MONTHS = ("wire-2013", "wire-2014"), ("2013-04", "2014-07")
# One set of threads and one of events are left out at a time, which halves the fitting.
LEFT_OUT = (
    ("world-2020", "look-alikes"),
    ("key-events", "headlines-2014"),
    ("breaking-2017", "politics-events"),
)
YOUNG, TITLED = (
    60,
    20,
)  # articles in a stretch threaded alone; reports in a thread whose title counts
# Each story's first headline is the first to match after the given time.
BREAKING = {
    "Japan's earthquake": ("2011-03-11T00:30Z", r"quake|tsunami"),
    "bin Laden's death": ("2011-05-01T12:00Z", r"bin laden"),
}


def threaded(articles):
    return thread_all([ANALYZER.analyze(articles)], DEFAULT)


def replay(articles):
    engine = Engine(DEFAULT)
    return joined(engine.add(columns_of(ANALYZER.analyze(articles)), 0, len(articles)))


def share_moved(articles):
    """By a split, or a merge of threads or of events."""
    placed = replay(articles).placements
    moved = placed["article"][placed["article"] != placed["sequence"]]
    return len(np.unique(moved)) / len(articles)


def shuffled_within_days(labelled, seed):
    chance = random.Random(seed)
    order = [(article.published_ms // DAY_MS, chance.random()) for article in labelled.articles]
    return labelled.only(sorted(range(len(order)), key=order.__getitem__))


def print_sets():
    columns = "f1", "precision", "recall", "arc_f1", "largest", "moved", "shuffled"
    print(f"{'':16}", *(f"{name:>9}" for name in columns))
    for labelled in map(data.labelled_set, (*TEST_SETS, *data.SETS)):
        row = scored(labelled, DEFAULT) | {"moved": share_moved(labelled.articles)}
        shuffles = [shuffled_within_days(labelled, seed) for seed in range(3)]
        row["shuffled"] = np.mean([scored(one, DEFAULT)["f1"] for one in shuffles])
        cells = (f"{row[name]:9.3f}" if name in row else f"{'':9}" for name in columns)
        print(f"{labelled.name:16}", *cells, flush=True)


def print_left_out():
    sets = training_sets()
    for names in LEFT_OUT:
        model = fit_on([one for one in sets if one.name not in names])
        for one in sets:
            if one.name in names:
                print(f"{one.name:16} left out {scored(one, DEFAULT, model)['f1']:.3f}", flush=True)


def print_young(labelled):
    """The precision of stretches of labelled articles, threaded alone and within the whole set."""
    whole, precisions = threaded(labelled.articles), []
    rows = [row for row, label in enumerate(labelled.labels) if label.story]
    for start in range(0, len(rows) - YOUNG, YOUNG):
        stretch = labelled.only(rows[start : start + YOUNG])
        alone = threaded(stretch.articles)
        within = replace(alone, thread=whole.thread[rows[start : start + YOUNG]])
        precisions.append(
            [score(one, stretch.labels, "thread")["precision"] for one in (alone, within)]
        )
    print(
        "{}: precision {:.3f} alone, {:.3f} in a full window".format(
            labelled.name, *np.mean(precisions, 0)
        )
    )


def print_titles(month):
    """How often a large thread's title was filed under the thread's commonest package."""
    articles, names = data.slugged_wire([month])
    result, packages = threaded(articles), [slugs.words_of(name)[:2] for name in names]
    members = defaultdict(list)
    for row in np.flatnonzero(result.copy_of < 0).tolist():
        members[result.thread[row]].append(packages[row])
    right = []
    for thread, own in members.items():
        if len(own) >= TITLED and (counts := Counter(filter(None, own))):
            right.append(counts[packages[result.titles[thread]]] == max(counts.values()))
    print(f"{month}: {sum(right)} of {len(right)} titles are from the commonest package")


def print_wires():
    for name in data.WIRES:
        articles = data.wire(name)
        result = threaded(articles)
        largest = np.bincount(result.thread).max() / len(articles)
        copies, routine = (result.copy_of >= 0).mean(), result.routine.mean()
        print(
            f"{name:16} largest thread {largest:.2%}, copies {copies:.1%}, routine {routine:.1%},",
            f"moved {share_moved(articles):.1%}",
        )


def print_breaking(articles):
    """Minutes from a story's first headline until a thread titled for it is in the top three."""
    journal = replay(articles)
    stats, merges = journal.thread_stats, journal.merges[journal.merges["level"] == THREAD]
    absorbed = dict(merges[["sequence", "absorbed"]].tolist())
    for story, (after, pattern) in BREAKING.items():
        start = datetime.fromisoformat(after).timestamp() * 1000
        about = [bool(re.search(pattern, one.title, re.IGNORECASE)) for one in articles]
        first = next(n for n, one in enumerate(articles) if about[n] and one.published_ms >= start)
        threads, began = {}, articles[first].published_ms
        for sequence, thread in stats[abs(stats["sequence"] - first) < 3000]:
            threads[thread["id"]], now = thread, articles[sequence - 1].published_ms
            threads.pop(absorbed.get(sequence), None)
            if sequence > first:
                scores = {
                    i: breaking_now(t["breaking"], t["latest"], now) for i, t in threads.items()
                }
                if any(about[threads[i]["title"] - 1] for i in sorted(scores, key=scores.get)[-3:]):
                    break
        when = datetime.fromtimestamp(began / 1000, UTC)
        print(f"{story}: first at {when:%H:%M}, top three {(now - began) / 60_000:.0f} minutes on")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", action="store_true", help="refit three times; slow")
    options = parser.parse_args()
    print_sets()
    print_young(data.labelled_set("world-2020"))
    for month in TEST_MONTHS:
        print_titles(month)
    print_wires()
    print_breaking(data.wire("headlines-2011"))
    if options.leave_out:
        print_left_out()

"""Score chains, connections and the coherence programme against labelled stories.

Usage: python -m scripts.chain_quality [FOLDER...]
"""

import gzip
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from itertools import combinations, cycle, islice, pairwise, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from newsloom.contracts.lattice_pb2 import ConnectRequest, Scope, ScoreChainRequest
from newsloom.domain.times import DAY_MS
from newsloom.lattice.index.database import Index
from newsloom.lattice.index.selection import weigh
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.queries import Queries
from newsloom.preprocessor.analyzer import Analyzer

LABELLED = Path(__file__).resolve().parents[2] / "shared/data/labelled"
SETS = ("world-2020", "wire-2013", "wire-2014", "key-events", "breaking-2017")
LENGTH, DAYS, TRIALS = 5, 3, 300
PAIRS, WEEK_MS = 300, 7 * DAY_MS
REPEATED = 0.6  # of a headline's words, if the one before has them
WORD, PREFIX = re.compile(r"\w{3,}"), re.compile(r"^(?:[A-Z][A-Z0-9 ]+-)+")

Labels = dict[str, dict[str, Any]]


def agreements(names: Sequence[str], labels: Labels) -> list[bool]:
    """For each step between labelled articles, whether it stays on one story."""
    steps = [(labels[a], labels[b]) for a, b in pairwise(names)]
    return [not apart(a, b) for a, b in steps if a["story"] and b["story"]]


def apart(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return set(one["within"]).isdisjoint(other["within"])


def repeats(earlier: str, later: str) -> bool:
    """Judged on the headlines' plain words, of which the search knows only the stems."""
    known, words = (set(WORD.findall(PREFIX.sub("", title).lower())) for title in (earlier, later))
    return len(words & known) >= REPEATED * len(words)


def share(outcomes: Sequence[bool], width: int) -> str:
    return f"{np.mean(outcomes):>{width}.1%}" if outcomes else "-".rjust(width)


def chains_of(folder: Path, *flags: str | Path) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "newsloom", "chains", folder / "articles.jsonl.gz", *flags]
    lines = subprocess.check_output([*command, "--top", "100", "--format", "jsonl"]).splitlines()
    return [json.loads(line) for line in lines]


def chain_figures(chains: list[dict[str, Any]], labels: Labels) -> str:
    agreed, repeated, stories, long = [], [], set(), 0
    for chain in chains:
        names = chain["articles"]
        agreed += agreements(names, labels)
        repeated += [repeats(a["title"], b["title"]) for a, b in pairwise(chain["steps"])]
        told = Counter(labels[name]["story"] for name in names if labels[name]["story"])
        stories.update(story for story, _ in told.most_common(1))
        first, *_, last = (datetime.fromisoformat(step["published"]) for step in chain["steps"])
        long += len(names) >= LENGTH and (last - first).days >= DAYS
    counts = f"{len(chains):>7}{long:>13}{len(agreed):>7}"
    return f"{counts}{share(agreed, 8)}{len(stories):>9}{share(repeated, 8)}"


def pairs_to_connect(index: Index, labels: Labels) -> tuple[list[list[str]], list[list[str]]]:
    """Pairs of one story, a week or more apart, from each story in turn; and of different ones."""
    with index.reading("") as reader:
        articles = reader.headlines(reader.places(Scope(), originals=False).tolist()).values()
    labelled = [article for article in articles if labels[article.id]["story"]]
    stories, chance = defaultdict(list), random.Random(1)
    for article in labelled:
        stories[labels[article.id]["story"]].append(article)
    offered = []
    for story in stories.values():
        pairs = combinations(chance.sample(story, min(len(story), 40)), 2)
        far = [[a.id, b.id] for a, b in pairs if abs(a.published_ms - b.published_ms) >= WEEK_MS]
        offered.append(chance.sample(far, len(far)))
    chance.shuffle(offered)
    together = [pair for turn in zip_longest(*offered) for pair in turn if pair]
    drawn = ([article.id for article in chance.sample(labelled, 2)] for _ in range(2 * PAIRS))
    return together[:PAIRS], [[a, b] for a, b in drawn if apart(labels[a], labels[b])][:PAIRS]


def connection_figures(queries: Queries, labels: Labels) -> str:
    def connection(first: str, last: str) -> list[str]:
        found = queries.connect(ConnectRequest(first=first, last=last), Cancellation())
        return [step.article.id for step in found.chain.steps]

    together, unrelated = (
        [connection(*pair) for pair in pairs] for pairs in pairs_to_connect(queries.index, labels)
    )
    found, stray = ([bool(names) for names in each] for each in (together, unrelated))
    agreed = [step for names in together for step in agreements(names, labels)]
    return f"{share(found, 11)}{share(agreed, 8)}{share(stray, 8)}"


def near_misses(index: Index, labels: Labels) -> Iterator[tuple[list[str], ...]]:
    """Five articles of one story, then the same with one swapped for the most similar article of
    another story: from any time, and from between its neighbours where there is one."""
    with index.reading("") as reader:
        weighted = weigh(reader, reader.places(Scope(), originals=False))
        headlines = reader.headlines(weighted.columns.places)
    names = [headlines[place].id for place in weighted.columns.places.tolist()]
    published, owners, stories = (
        weighted.columns.published,
        weighted.top_terms.owners(),
        defaultdict(list),
    )
    for row, name in enumerate(names):
        stories[labels[name]["story"]].append(row)
    chance = random.Random(1)
    large = [rows for story, rows in stories.items() if story and len(rows) >= LENGTH]
    for story in islice(cycle(large), TRIALS):
        chain, at = sorted(chance.sample(story, LENGTH)), chance.randrange(1, LENGTH - 1)
        within = {wider for row in chain for wider in labels[names[row]]["within"]}
        other = [bool(labels[n]["story"]) and within.isdisjoint(labels[n]["within"]) for n in names]
        swapped = np.bincount(*weighted.centroid(np.array([chain[at]])), len(weighted.frequency))
        cosine = np.bincount(
            owners, swapped[weighted.top_terms.values] * weighted.weights, len(names)
        )
        between = (published >= published[chain[at - 1]]) & (published <= published[chain[at + 1]])
        misses = [int(np.argmax(np.where(other, like, -1))) for like in (cosine, cosine + between)]
        rows = [chain, *([*chain[:at], miss, *chain[at + 1 :]] for miss in misses)]
        yield tuple([names[row] for row in version] for version in rows)


def swap_figures(queries: Queries, labels: Labels) -> str:
    wins = []
    for versions in near_misses(queries.index, labels):
        own, *swapped = (
            queries.score_chain(ScoreChainRequest(articles=names), Cancellation()).chain
            for names in versions
        )
        wins.append([own.coherence > chain.coherence for chain in swapped])
    return "{:>11.1%}{:>9.1%}".format(*np.mean(wins, axis=0)) if wins else ""


def labels_in(folder: Path) -> Labels:
    with gzip.open(folder / "labels.jsonl.gz") as lines:
        return {label["id"]: label for label in map(json.loads, lines)}


def main() -> None:
    print(
        f"{'':<24}{'chains':>7}{'5+ & 3 days':>13}{'steps':>7}{'agree':>8}{'stories':>9}"
        f"{'repeat':>8}{'connected':>11}{'agree':>8}{'random':>8}{'swap: any':>11}{'in time':>9}"
    )
    for folder in [*map(Path, sys.argv[1:])] or [LABELLED / name for name in SETS]:
        labels = labels_in(folder)
        with tempfile.TemporaryDirectory() as temporary:
            path = Path(temporary, "index")
            figures = chain_figures(chains_of(folder, "--index", path), labels)
            with closing(Index(path, read_only=True)) as index:
                queries = Queries(index, Analyzer().analyze)
                figures += connection_figures(queries, labels) + swap_figures(queries, labels)
        print(f"{folder.name + ', default':<24}{figures}")
        figures = chain_figures(chains_of(folder, "--profile", "paper"), labels)
        print(f"{folder.name + ', paper':<24}{figures}", flush=True)


if __name__ == "__main__":
    main()

"""Verdicts on headlines that a model found hard. They are model-labelled, from the text alone.

The files name each article by a hash, since its words are its publisher's.

`pairs.tsv` has a verdict and two lists of articles. They are the same story (`s`), different
stories (`d`), or kindred (`k`): on one narrow subject, but not surely one story.
`stories.txt` has a line for each thread that a lenient model made, sorted into its stories. A bar
parts different ones, and a tilde kindred ones.
`routine.tsv` says of an article whether it is routine (`r`) or news (`n`).
"""

from datetime import UTC, datetime
from itertools import combinations, product
from pathlib import Path

import xxhash

from scripts.fitting import data

FOLDER = Path(__file__).with_name("judged")
SAME, KINDRED, DIFFERENT = "skd"


def hash_of(article):
    text = f"{article.published_ms} {article.title} {article.body[:80]}"
    return xxhash.xxh3_64_hexdigest(text.encode())[:10]


def _lines(name):
    return [line.split("\t") for line in (FOLDER / name).read_text().splitlines()]


def judged_wires():
    """The stretches that were judged for fitting. December 2014 was too, but only for testing."""
    first, last = (datetime(2011, 4, day, tzinfo=UTC).timestamp() * 1000 for day in (4, 30))
    april = [one for one in data.wire("headlines-2011") if first <= one.published_ms < last]
    slugged, _ = data.slugged_wire(["2013-06", "2014-03", "2014-11"])
    return [april, slugged, data.wire("reuters-1987"), data.wire("politics-2019")]


def pairs_of_stories(line):
    places = [
        (name, subject, story)
        for subject, kindred in enumerate(line.split("|"))
        for story, names in enumerate(kindred.split("~"))
        for name in names.split()
    ]
    for (one, *here), (other, *there) in combinations(places, 2):
        yield one, other, SAME if here == there else KINDRED if here[0] == there[0] else DIFFERENT


def _pairs():
    for (line,) in _lines("stories.txt"):
        yield from pairs_of_stories(line)
    for verdict, ones, others in _lines("pairs.tsv"):
        for one, other in product(ones.split(), others.split()):
            yield one, other, verdict


def pairs_in(articles):
    """The verdict on each judged pair of rows."""
    rows = {hash_of(article): row for row, article in reversed(list(enumerate(articles)))}
    return {
        (rows[one], rows[other]): verdict
        for one, other, verdict in _pairs()
        if one in rows and other in rows
    }


def routine_of(articles):
    """For each article, whether it was judged routine; None if it was not judged."""
    verdicts = {name: verdict == "r" for verdict, name in _lines("routine.tsv")}
    return [verdicts.get(hash_of(article)) for article in articles]

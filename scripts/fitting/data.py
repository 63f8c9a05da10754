"""The public data that is fitted on, and which months of the slugged wire serve which part."""

import gzip
import sys
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from newsloom.app.labelled_sets import read_set, read_wire
from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common.fields import split_prefix

DATA = Path(__file__).resolve().parents[3] / "shared/data"
SETS = "world-2020 key-events breaking-2017 politics-events headlines-2014 look-alikes".split()
WIRES = "reuters-1987 politics-2019 headlines-2011".split()

# The model learns from other months than the word table, so that it sees the table as it will
# be on new stories. April 2013 and July 2014 are the test sets, and October 2013 and December
# 2014 chose between designs; nothing is fitted on those four.
WORD_MONTHS = """2013-01 2013-03 2013-05 2013-07 2013-08 2013-11
    2014-01 2014-02 2014-04 2014-06 2014-08 2014-10""".split()
MODEL_MONTHS = "2013-02 2013-06 2013-09 2013-12 2014-03 2014-05 2014-09 2014-11".split()
# Of languages-2022 only what came before this is fitted on.
LANGUAGES_UNTIL_MS = 1000 * datetime(2022, 11, 1, tzinfo=UTC).timestamp()


def _report(problem):
    print(problem, file=sys.stderr)


def _path(name):
    if not DATA.is_dir():
        raise SystemExit(f"{DATA} is missing: docs/figures.md says what it holds")
    return DATA / name


def labelled_set(name):
    return read_set(_path("labelled") / name, _report)


def early_languages():
    whole = labelled_set("languages-2022")
    times = (article.published_ms for article in whole.articles)
    return whole.only([row for row, ms in enumerate(times) if ms < LANGUAGES_UNTIL_MS])


@cache
def wire(name):
    return read_wire(_path(f"wires/{name}.jsonl.gz"), _report)


def slugged_wire(months):
    """The articles of those months, and beside each the slug that its editors gave it."""
    articles, slugs, months = [], [], set(months)
    with gzip.open(_path("slugged/reuters-2013-2014.tsv.gz"), "rt", encoding="utf-8") as lines:
        for line in lines:
            if line[:7] in months:
                when, slug, headline = line.rstrip("\n").split("\t")
                published = datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp()
                prefix, title = split_prefix(headline)
                article = Article(title=title, prefix=prefix, source="wire", language="en")
                article.id, article.published_ms = str(len(articles)), int(1000 * published)
                articles.append(article)
                slugs.append(slug)
    return articles, slugs


def first_uses(articles):
    """The rows whose text has not come before."""
    rows = {}
    for row, article in enumerate(articles):
        rows.setdefault((article.title.casefold(), article.body[:200]), row)
    return list(rows.values())

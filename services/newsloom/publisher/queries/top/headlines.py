"""Choosing the headlines that stand for a story in a period."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from newsloom.domain.terms import DIGEST, TABLE
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.queries.top.coverage import Coverage
from newsloom.publisher.queries.top.interest import HARD_NEWS, MARKETS, direction

ON_SUBJECT = 0.75  # of the usual cosine between a story and its articles

_LABEL = re.compile(r"[A-Z][A-Z0-9&/. ]{3,}[-:]|\w+(?::| - )")  # "FACTBOX-", "Analysis:"
_REACTION = re.compile(
    r"\b(?:hopes?|welcomes?|hails?|praises?|reaction|urges?|calls|condemns?|may|could|seen)\b"
)
_FIGURE = re.compile(r"\d")
_REWRITE = re.compile(r"(UPDATE|WRAPUP) ?(\d*)")


def best_headline(coverage: Coverage, group: int, rows: Sequence[ArticleRow]) -> ArticleRow:
    """`rows` are those of the group's articles."""
    at = coverage.rows[group]
    articles, vectors, traits = coverage.articles[at], coverage.vectors[at], coverage.traits[at]
    events, wordings = Counter(row.event for row in rows), Counter(traits["headline"].tolist())
    times = np.array([row.published for row in rows])
    fitness = 3.4 * vectors @ coverage.centres[group]
    # A market's reaction to a story is not the story.
    fitness += 1.5 * vectors @ direction(HARD_NEWS) - 2.5 * (vectors @ direction(MARKETS)).clip(0)
    fitness += 0.3 * np.log([events[row.event] for row in rows])
    fitness += 0.3 * np.log([wordings[each] for each in traits["headline"].tolist()])
    fitness -= 0.6 * np.array([bool(_REACTION.search(one.title)) for one in articles])
    # A toll or a price goes out of date sooner than the rest.
    has_figure = np.array([bool(_FIGURE.search(one.title)) for one in articles])
    fitness -= (0.3 + 0.5 * has_figure) * (times.max() - times) / max(np.ptp(times), 1)
    fitness += 0.45 * np.log1p([_rewrites(one.prefix) for one in articles])
    fitness -= 0.5 * np.array([bool(_LABEL.match(one.title)) for one in articles])
    fitness -= 0.9 * np.array(["?" in one.title for one in articles])
    fitness -= 0.8 * (traits["title_words"] < 6) + 0.4 * (traits["title_words"] > 13)
    fitness -= 2 * (coverage.releases[at] | (traits["form"] & (DIGEST | TABLE) != 0))
    fitness -= 4 * np.array([bool(row.superseded_by or row.advisory) for row in rows])
    return rows[int(np.argmax(fitness))]


def on_subject(coverage: Coverage, group: int, story: int) -> list[bool]:
    """For each of the group's articles: it is no press release, nor a stray in that story."""
    centre, at = coverage.centres[story], coverage.rows[group]
    least = ON_SUBJECT * (coverage.vectors[coverage.rows[story]] @ centre).mean()
    fits: list[bool] = ((coverage.vectors[at] @ centre >= least) & ~coverage.releases[at]).tolist()
    return fits


def _rewrites(prefix: str) -> int:
    """A desk rewrites its main stories most, and a wrap-up is of the whole story."""
    found = _REWRITE.search(prefix)
    return int(found[2] or 1) * (3 if found[1] == "WRAPUP" else 1) if found else 0

"""Choosing the headlines that stand for a story in a period."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

import numpy as np

from newsloom.domain.headlines import rewrites, sidebars
from newsloom.domain.terms import DIGEST, TABLE
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.queries.top.coverage import Coverage
from newsloom.publisher.queries.top.interest import HARD_NEWS, MARKETS, Floats, direction

ON_SUBJECT = 3.4  # what the cosine between a headline and its story weighs
LEEWAY = 0.25  # by which a latest development may fall short of the story's usual headline
REWORDED = 0.8  # the cosine from which one headline only repeats another

# Signs that a headline is about the news and not the news itself, and what each costs.
_SIGNS = {
    re.compile(r"^(?:[A-Z][A-Z0-9&/. ]{3,}[-:]|\w+(?::| - ))"): 0.5,  # a label, or a speaker
    re.compile(
        r"\b(?:hopes?|welcomes?|hails?|praises?|react(?:s|ions?)?|responds|urges?|calls|condemns?"
        r"|may|could|seen|believes?|also)\b",
        re.IGNORECASE,
    ): 1.0,
}
_FIGURE = re.compile(r"\d")


class Headlines:
    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage
        self._merits = _merits(coverage)

    def best(self, group: int, rows: Sequence[ArticleRow]) -> int:
        """Its place in `rows`, which are those of the group's articles."""
        at = self._coverage.rows[group]
        articles = self._coverage.articles[at]
        wordings = self._coverage.traits["headline"][at].tolist()
        events, repeats = Counter(row.event for row in rows), Counter(wordings)
        times = np.array([row.published for row in rows])
        fitness = self._fitness(group, group)
        fitness += 0.3 * np.log([events[row.event] for row in rows])
        fitness += 0.3 * np.log([repeats[each] for each in wordings])
        fitness += 0.7 * np.log([max(rewrites(one.prefix), 1) for one in articles])
        fitness += 0.8 * np.array(["WRAPUP" in one.prefix for one in articles])
        # A toll or a price goes out of date sooner than the rest.
        has_figure = np.array([bool(_FIGURE.search(one.title)) for one in articles])
        fitness -= (0.3 + 0.5 * has_figure) * (times.max() - times) / max(np.ptp(times), 1)
        fitness -= 4 * np.array([bool(row.superseded_by or row.advisory) for row in rows])
        return int(np.argmax(fitness))

    def may_follow(self, group: int, story: int, best: int) -> list[bool]:
        """For each of the group's articles: it keeps to the story and adds to its best headline."""
        vectors, rows = self._coverage.vectors, self._coverage.rows
        least = median(self._fitness(story, story).tolist()) - LEEWAY
        cosines = vectors[rows[group]] @ vectors[rows[story]][best]
        fits: list[bool] = ((self._fitness(group, story) >= least) & (cosines < REWORDED)).tolist()
        return fits

    def _fitness(self, group: int, story: int) -> Floats:
        """How well each of the group's headlines would tell that story."""
        at, centre = self._coverage.rows[group], self._coverage.centres[story]
        fitness: Floats = self._merits[at] + ON_SUBJECT * (self._coverage.vectors[at] @ centre)
        return fitness


def _merits(coverage: Coverage) -> Floats:
    """Of each headline, whatever its story."""
    vectors, traits = coverage.vectors, coverage.traits
    titles = [article.title for article in coverage.articles]
    merits: Floats = 1.5 * vectors @ direction(HARD_NEWS)
    # A market's reaction to a story is not the story.
    merits -= 4 * (vectors @ direction(MARKETS)).clip(0)
    for sign, cost in _SIGNS.items():
        merits -= cost * np.array(list(map(sign.search, titles)), np.bool_)
    merits -= sidebars(coverage.articles, traits)
    merits -= 0.8 * (traits["title_words"] < 6) + 0.4 * (traits["title_words"] > 13)
    merits -= 2 * (coverage.releases | (traits["form"] & (DIGEST | TABLE) != 0))
    # Where there are whole reports, a bare headline is a flash, written before the facts were in.
    merits -= 0.5 * np.array([not article.body for article in coverage.articles])
    return merits

"""What kind of news a story is: hard news, sport, a market report or a press release."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import xxhash
from numpy.typing import NDArray

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.vectors import unit
from newsloom.domain.word_table import word_table

Floats = NDArray[np.float32]

# Stems, whose vectors in the word table give each subject a direction.
HARD_NEWS = """kill dead attack polic rebel war troop presid govern minist protest elect parliament
    court talk crisi earthquak flood fire crash explos"""
SPORT = """soccer footbal tenni golf cricket rugbi basebal basketbal hockey leagu championship
    tournament coach striker midfield quarterback semifin playoff season match goal score beat win
    champion injuri nba nfl nhl olymp medal"""
MARKETS = """stock share index futur dollar yen euro bond yield ralli gain higher lower steadi edg
    slip investor trader week"""

UNRELATED = 0.15  # the cosine that any story may have with a subject
RELEASE_WORTH = 0.02  # of a report
HOUSE_STYLE = 0.75  # the share of a source's headlines from which title case is just its style
FOREIGN = 0.05  # and the share below which a language is not one of its own

_DISTRIBUTOR = re.compile(
    r"pr ?(?:newswire|web)|business ?wire|globe ?newswire|market ?wired?\b|accesswire|presswire"
    r"|research ?and ?markets|reportlinker|^\W*(?:sponsored|advertisement|press release)\b",
    re.IGNORECASE | re.MULTILINE,
)
_PROMOTION = re.compile(
    r"[®™]|\b(?:announces|launches|introduces|unveils|showcases|celebrates|appoints|partners with"
    r"|now available|webinar|market (?:report|research|size|analysis|forecast|outlook))\b",
    re.IGNORECASE,
)
_DATELINE = 120  # characters of the body, in which a distributor names itself


@cache
def direction(stems: str) -> Floats:
    ids = np.array([xxhash.xxh3_64_intdigest(stem.encode()) for stem in stems.split()], np.uint64)
    rows = word_table().rows
    return unit(rows["vector"][np.isin(rows["id"], ids)].sum(axis=0))


def releases(articles: Sequence[Article], title_case: Sequence[bool]) -> NDArray[np.bool_]:
    """Which are press releases or advertisements.

    A wire that carries them leaves them as they came: in title case, unlike its own headlines,
    or in a language that it does not write.
    """
    sent = Counter(article.source for article in articles)
    styled = Counter(one.source for one, cased in zip(articles, title_case, strict=True) if cased)
    spoken = Counter((article.source, article.language) for article in articles)

    def is_release(article: Article, is_title_case: bool) -> bool:
        is_house_style = styled[article.source] >= HOUSE_STYLE * sent[article.source]
        if is_title_case and (not is_house_style or _PROMOTION.search(article.title)):
            return True
        if spoken[article.source, article.language] < FOREIGN * sent[article.source]:
            return True
        label = article.title.partition(":")[0] if ":" in article.title else ""
        return bool(_DISTRIBUTOR.search(f"{article.source}\n{label}\n{article.body[:_DATELINE]}"))

    return np.fromiter(map(is_release, articles, title_case), np.bool_, len(articles))


def interest(centres: Floats, release_shares: Floats) -> Floats:
    """What each story's reports are worth on a front page, where 1 is usual."""
    sport = np.maximum(centres @ direction(SPORT) - UNRELATED, 0)
    markets = np.maximum(centres @ direction(MARKETS) - UNRELATED, 0)
    subject = np.exp(0.6 * centres @ direction(HARD_NEWS) - 8 * sport - 1.5 * markets)
    worth: Floats = subject * (1 - (1 - RELEASE_WORTH) * release_shares)
    return worth

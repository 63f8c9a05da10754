"""What a wire's own labels say of a report's standing in its story."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.terms import SIDEBAR, SINCE_FORMAT_1

_SIDEBAR = re.compile(
    r"""(?:\w+\ )?(?:analysis|factbox|timeline|chronology|shot|snapshot|view|column|breakingviews
    | q\ ?[+&]\ ?a|scenarios?|preview|feature|highlights|text|table|graphic|insight|opinion|comment
    | editorial|explainer|profile|newsmaker|witness|quotes|poll|diary|advisory|video|photos|live
    | key\ points|special\ report)(?:\ \d)?\ ?[-:–|]""",
    re.IGNORECASE | re.VERBOSE,
)
_REWRITE = re.compile(r"(?:UPDATE|WRAPUP) ?(\d\d?)")


def is_sidebar(title: str) -> bool:
    """It asks a question, or is labelled as comment or background, and so is not the news."""
    has_mark = "-" in title or ":" in title or "–" in title or "|" in title
    return "?" in title or (has_mark and _SIDEBAR.match(title) is not None)


def sidebars(articles: Sequence[Article], traits: NDArray[np.void]) -> NDArray[np.bool_]:
    """As the analysis found, except where it is of format 1, which did not look."""
    found: NDArray[np.bool_] = traits["form"] & SIDEBAR != 0
    for row in np.flatnonzero(traits["form"] & SINCE_FORMAT_1 == 0).tolist():
        found[row] = is_sidebar(articles[row].title)
    return found


def rewrites(prefix: str) -> int:
    """3 for "UPDATE 3". A desk rewrites its main stories most."""
    return max(map(int, _REWRITE.findall(prefix)), default=0)

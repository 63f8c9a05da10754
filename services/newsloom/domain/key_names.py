"""Choosing a thread's key names from the names in its articles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.terms import NAME

_MOST_WORDS = 4
_SAMPLE = 20  # reports
_LEAST_SHARE = 0.25  # of them, and at least two, that must have a name


class Mention(NamedTuple):
    """One article's use of a name."""

    term: int  # the heaviest in the phrase
    word: str  # that term's spelling
    phrase: str
    weight: float


def name_sample(reports: Sequence[int], news: Sequence[int]) -> list[int]:
    """Which of a thread's reports to read: evenly spread, and routine only if all are."""
    pool = news or reports
    last = min(len(pool), _SAMPLE) - 1
    return [pool[step * (len(pool) - 1) // max(last, 1)] for step in range(last + 1)]


def widely_used(
    terms: NDArray[np.void], threads: NDArray[np.int64], articles: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Of a thread's terms, the names that many articles have, and so no stray's; else any such.

    `threads` numbers each term's thread, and `articles` counts each thread's. Also tells, for each
    thread, whether they are names.
    """
    own_ids = terms["id"] + threads.astype(np.uint64)  # as hashes, they still differ
    _, term, uses = np.unique(own_ids, return_inverse=True, return_counts=True)
    is_wide = uses[term] >= np.maximum(np.minimum(2, articles), _LEAST_SHARE * articles)[threads]
    is_name = terms["flags"] & NAME != 0
    names = is_wide & is_name & (2 * np.bincount(term, is_name) >= uses)[term]
    has_names = np.bincount(threads[names], minlength=len(articles)) > 0
    return np.where(has_names[threads], names, is_wide), has_names


def leading_names(articles: list[list[Mention]], limit: int) -> list[str]:
    """The names that weigh most in all, each in its usual spelling, and no word twice."""
    scores: dict[int, float] = defaultdict(float)
    spellings: dict[int, list[str]] = defaultdict(list)
    for mentions in articles:
        # Each article has one vote, however rare its names are.
        total = sum(mention.weight for mention in mentions) or 1
        for mention in mentions:
            scores[mention.term] += mention.weight / total
            spellings[mention.term].append(_without_titles(mention))
    names: list[str] = []
    used: set[str] = set()
    for term in sorted(scores, key=scores.__getitem__, reverse=True):
        if len(names) == limit:
            break
        name = _usual(spellings[term])
        if used.isdisjoint(words := set(name.casefold().split()) - {"of"}):
            names.append(name)
            used.update(words)
    return names


def _without_titles(mention: Mention) -> str:
    """A long run of capitals is mostly someone's office; the name is its heaviest word."""
    words = mention.phrase.split()
    if len(words) <= _MOST_WORDS:
        return mention.phrase
    at = next((at for at, word in enumerate(words) if mention.word in word), len(words))
    return " ".join(words[-2:] if at >= len(words) - 2 else words[at : at + _MOST_WORDS])


def _usual(spellings: Iterable[str]) -> str:
    """A whole name in mixed case wins over a part of it, unless the part is far more usual."""
    uses = Counter(spellings)
    return max(uses, key=lambda name: uses[name] * (3 if " " in name else 1) / (1 + name.isupper()))

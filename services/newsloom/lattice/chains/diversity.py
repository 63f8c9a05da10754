"""Keeping the listed chains diverse: each is a new story, a further episode, or a duplicate."""

from collections import Counter, defaultdict
from enum import Enum

import numpy as np

from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.ragged import Mask

# Cosines of two chains' words.
SAME_STORY = 0.25
SAME_EPISODE = 0.6


class Novelty(Enum):
    STORY = "story"
    EPISODE = "episode"


class DiversityFilter:
    """Seed words already name the story, so with them every episode counts as a story."""

    def __init__(self, weighted: TermWeights, seeded: Mask) -> None:
        self._weighted, self._seeded = weighted, seeded
        self._threads: list[int] = weighted.columns.threads.tolist()
        self._told_threads: set[int] = set()
        self._used: set[int] = set()
        self._turned_down: set[int] = set()
        self._chains_by_term: dict[int, list[tuple[int, float]]] = defaultdict(list)
        self._periods: list[tuple[int, int]] = []

    def admit(self, rows: list[int], episodes: bool) -> Novelty | None:
        """What the chain adds to those admitted so far; it joins them unless that is None."""
        if not self._used.isdisjoint(rows) or _most(rows, self._turned_down):
            return None
        terms, weights = self._weighted.centroid(np.array(rows))
        weights[self._seeded[terms]] = 0
        weights /= np.linalg.norm(weights) or 1
        centroid = list(zip(terms.tolist(), weights.tolist(), strict=True))
        cosines: dict[int, float] = defaultdict(float)
        for term, weight in centroid:
            for chain, other in self._chains_by_term[term]:
                cosines[chain] += weight * other
        threads = [self._threads[row] for row in rows]
        told = _most(threads, self._told_threads) or max(cosines.values(), default=0) > SAME_STORY
        episode = told and not self._seeded.any()
        meanwhile = [c for c, (a, b) in enumerate(self._periods) if a < rows[-1] and rows[0] < b]
        alike = SAME_STORY if episode else SAME_EPISODE
        if (episode and not episodes) or any(cosines[c] > alike for c in meanwhile):
            self._turned_down.update(rows)
            return None
        for term, weight in centroid:
            self._chains_by_term[term].append((len(self._periods), weight))
        self._periods.append((rows[0], rows[-1]))
        self._used.update(rows)
        self._told_threads.update(thread for thread, n in Counter(threads).items() if n > 1)
        return Novelty.EPISODE if episode else Novelty.STORY


def _most(items: list[int], among: set[int]) -> bool:
    return 2 * len([item for item in items if item in among]) > len(items)

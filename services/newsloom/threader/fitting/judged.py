"""A wire of which only some pairs of articles have been judged as one story or two.

Labels of whole stories are scarce and loose. Judging the pairs that a model finds hard costs far
less, and reaches kinds of news that no labelled set has, such as press releases.
"""

from collections.abc import Mapping

import numpy as np

from newsloom.domain.batch import AnalyzedBatch
from newsloom.threader.kernel.state.layout import Array


class JudgedWire:
    def __init__(self, batch: AnalyzedBatch, verdicts: Mapping[tuple[int, int], float]) -> None:
        """`verdicts` gives for two rows of the batch how far they are one story, from 0 to 1."""
        self.batch = batch
        self._verdicts = {(a + 1, b + 1): verdict for (a, b), verdict in verdicts.items()}
        self._verdicts |= {(b, a): verdict for (a, b), verdict in self._verdicts.items()}
        self._is_judged = np.zeros(len(batch) + 1, bool)
        self._is_judged[[a for a, _ in self._verdicts]] = True

    def agreement(self, level: int, one: Array, other: Array) -> Array:
        """For each row of sequence numbers, the mean verdict on its pairs; NaN if there is none."""
        means = np.full(len(one), np.nan)
        for row in np.flatnonzero(self._is_judged[one].any(1) & self._is_judged[other].any(1)):
            pairs = [(a, b) for a in one[row].tolist() for b in other[row].tolist()]
            if found := [self._verdicts[pair] for pair in pairs if pair in self._verdicts]:
                means[row] = sum(found) / len(found)
        return means

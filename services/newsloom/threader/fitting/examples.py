"""Training examples: the engine's own decisions, each beside the right answer."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.jit import compiled_in_place
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.fitting.judged import JudgedWire
from newsloom.threader.fitting.labelled import LabelledSet
from newsloom.threader.kernel.decide.decision import FIRST_SPLIT
from newsloom.threader.kernel.state.layout import CANDIDATES, EVENT, SAMPLE, THREAD, Array
from newsloom.threader.profile import Profile

KIN_EVENT = 0.4  # articles of related stories are one event so much less often than one story
MOST_EXAMPLES = 40_000  # kept from one run, for each network


class Examples(NamedTuple):
    """An example is one decision among candidates."""

    features: Array  # by example, candidate and feature
    answers: Array  # how right each candidate was, from 0 to 1; NaN if unknown or absent
    weights: Array

    @classmethod
    def of(cls, features: Array, answers: Array, weights: Array | float = 1.0) -> "Examples":
        """`features` holds the kernel's records, by example and candidate."""
        known = np.flatnonzero(~np.isnan(answers).all(1))
        stride = 1 + len(known) // MOST_EXAMPLES
        kept, weights = known[::stride], stride * np.broadcast_to(weights, len(answers))
        return cls(features["vector"][kept], answers[kept].astype(np.float32), weights[kept])


def examples_from(
    labels: "Labels | JudgedWire", batch: AnalyzedBatch, model: Array
) -> list[Examples]:
    """Examples for each network of the model."""
    engine = Engine(Profile.named(), model, decisions=len(batch))
    engine.add(columns_of(replace(batch, terms=batch.terms.copy())), 0, len(batch))
    decisions = engine.decisions
    own = np.arange(1, len(batch) + 1).repeat(CANDIDATES)[:, None]
    joins = []
    for level in (EVENT, THREAD):
        present = np.arange(SAMPLE) < decisions["sizes"][:, level, :, None]
        present &= (np.arange(CANDIDATES) < decisions["count"][:, level, None])[..., None]
        members = (decisions["added_sequences"][:, level] * present).reshape(-1, SAMPLE)
        answers = labels.agreement(level, own, members).reshape(-1, CANDIDATES)
        joins.append(Examples.of(decisions["features"][:, level], answers))

    def of_pairs(level: int, pairs: Array) -> Examples:
        pairs = pairs[pairs["sampled"][..., 0] > 0]
        parts = pairs["added_sequences"] * (np.arange(SAMPLE) < pairs["sampled"][..., None])
        answers = labels.agreement(level, parts[:, 0].copy(), parts[:, 1].copy())
        # A mistake costs more where more articles would move.
        return Examples.of(
            pairs["features"][:, None], answers[:, None], pairs["sizes"][:, 1] ** 0.3
        )

    merges = [of_pairs(level, decisions["pairs"][:, level]) for level in (EVENT, THREAD)]
    return [*joins, *merges, of_pairs(THREAD, decisions["pairs"][:, FIRST_SPLIT:])]


class Labels:
    """As numbers, by the sequence number that added the article. 0 is none."""

    def __init__(self, labelled: LabelledSet) -> None:
        numbers: dict[str | None, int] = {None: 0}

        def number(name: str | None) -> int:
            return numbers.setdefault(name, len(numbers))

        labels, kin = labelled.labels, np.nan if labelled.kin is None else labelled.kin
        self._kin = KIN_EVENT * kin, kin
        events = [0, *(number(label.event or label.story) for label in labels)]
        self._groups = np.array([events, [0, *(number(label.story) for label in labels)]])
        self._within = np.zeros((len(labels) + 1, max(len(one.within) for one in labels) + 1), int)
        for row, label in enumerate(labels, 1):
            self._within[row, : len(label.within)] = [number(name) for name in label.within]

    def agreement(self, level: int, one: Array, other: Array) -> Array:
        """For each row, the mean over the pairs that are both labelled; NaN if there are none."""
        means = np.zeros(len(one))
        _agree(self._groups[level], self._within, self._kin[level], one, other, means)
        return means


@compiled_in_place
def _agree(
    groups: Array, within: Array, kin: float, ones: Array, others: Array, means: Array
) -> None:
    for row in range(len(means)):
        total = pairs = 0.0
        for one in ones[row]:
            for other in others[row]:
                if not (groups[one] and groups[other]):
                    continue
                related = False
                for name in within[one]:
                    if not name:
                        break
                    for theirs in within[other]:
                        related |= name == theirs
                agreement = 1.0 if groups[one] == groups[other] else kin if related else 0.0
                if not np.isnan(agreement):
                    total, pairs = total + agreement, pairs + 1
        means[row] = total / pairs

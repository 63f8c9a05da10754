"""Fitting a model in rounds, each learning from the decisions of the last few."""

from collections import deque
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from newsloom.threader.fitting.augment import Variant
from newsloom.threader.fitting.decoys import DecoyedWire
from newsloom.threader.fitting.examples import Examples, Labels, examples_from
from newsloom.threader.fitting.judged import JudgedWire
from newsloom.threader.fitting.training import ALWAYS_ON, train
from newsloom.threader.kernel.score.join_features import JOIN_DIRECTIONS
from newsloom.threader.kernel.score.merge_features import MERGE_DIRECTIONS
from newsloom.threader.kernel.score.model import MERGE, NETWORK, NETWORKS
from newsloom.threader.kernel.state.layout import EVENT, THREAD, Array

ROUNDS, REMEMBERED = 4, 3
FEWEST_EXAMPLES = 50
# Weights: of a set labelled at the other level; of the events that a set of threads names; and of
# all the decoys against all the labels.
OTHER_LEVEL, NAMED_EVENTS, DECOYS = 0.35, 0.05, 0.1
# What labels of the other level say, by network, of articles that they part and that they join.
# Two events may be one story, and one story is most often several events.
HINTS = np.array([(0, 0.7), (0.06, 1), (0, 0.5), (0.1, 1), (0.08, 1)], np.float32)
# The weight of a judged decision, and how many missed joins are as bad there as one wrong one.
JUDGED, GLUE_COST = 0.008, 3
SIZE_POWER = 0.2  # a large set counts for only a little more than a small one
# A plain rule: the mean of two cosines against a threshold, by network, which for threads rises
# with the pace of the wire. Keeping a share of it in the model helps on unfamiliar kinds of news.
THRESHOLDS, PACE_RAISES, SLOPE = (0.45, 0.31, 0.62, 0.48, 0.25), 0.022, 16
RULE_SHARE = 0.1
LEVELS = EVENT, THREAD, EVENT, THREAD, THREAD


class TrainingData(NamedTuple):
    sets: Sequence[Sequence[Variant]]
    judged: Sequence[JudgedWire]
    decoyed: Sequence[DecoyedWire]


class Source(NamedTuple):
    # Its weight at each level: 0 if it only hints at it, None if not even that. Decoys have none.
    judges: tuple[float | None, float] | None
    examples: list[Examples]  # by network


def first_guess() -> Array:
    """The plain rule, which makes enough mistakes to learn from."""
    model = np.zeros(NETWORKS, NETWORK)
    for row, network in enumerate(model):
        names = list(JOIN_DIRECTIONS if row < MERGE else MERGE_DIRECTIONS)
        cosines = ("centre", "whole_meaning") if row < MERGE else ("terms_cosine", "meaning")
        network["weights"][[names.index(name) for name in cosines], 0] = SLOPE / 2
        network["weights"][names.index("pace"), 0] = -SLOPE * PACE_RAISES * (LEVELS[row] == THREAD)
        network["biases"][0], network["outputs"][0] = ALWAYS_ON, 1
        network["offset"] = -ALWAYS_ON - SLOPE * THRESHOLDS[row]
    return model


def _blend(network: Array, rule: Array) -> Array:
    """The first unit of each is linear, so that is where the rule goes."""
    network["outputs"][1:] *= 1 - RULE_SHARE
    network["weights"][:, 0] += RULE_SHARE * (rule["weights"][:, 0] - network["weights"][:, 0])
    network["biases"][0] += RULE_SHARE * (rule["biases"][0] - network["biases"][0])
    network["offset"] += RULE_SHARE * (rule["offset"] - network["offset"])
    return network


def fit(data: TrainingData, start: Array) -> Array:
    """A network keeps what it has in `start` if the labels teach it too little."""
    model, rounds = start, deque[list[Source]](maxlen=REMEMBERED)
    for _ in range(ROUNDS):
        rounds.append(sources_of(data, model))
        model = train_round(model, list(chain(*rounds)))
    return model


def sources_of(data: TrainingData, model: Array) -> list[Source]:
    sources = []
    for variants in data.sets:
        whole, parts = variants[0].labelled, []
        for labelled, batch, weight in variants:
            scored = sum(label.story is not None for label in labelled.labels)
            share = weight * whole.weight * len(whole.labels) ** SIZE_POWER / max(scored, 50)
            parts.append(
                [_scaled(one, share) for one in examples_from(Labels(labelled), batch, model)]
            )
        joined = [
            Examples(*map(np.concatenate, zip(*column, strict=True)))
            for column in zip(*parts, strict=True)
        ]
        names_events = NAMED_EVENTS * any(label.event for label in whole.labels)
        sources.append(Source((names_events, 1) if whole.level == "thread" else (1, 0), joined))
    for wire in data.judged:
        examples = map(_against_glue, examples_from(wire, wire.batch, model))
        sources.append(Source((None, 1), [_scaled(one, JUDGED) for one in examples]))
    return sources + [Source(None, wire.examples(model)) for wire in data.decoyed]


def train_round(model: Array, sources: Sequence[Source]) -> Array:
    model = model.copy()
    for row, level in enumerate(LEVELS):
        labelled = [(one.judges[level], one.examples[row]) for one in sources if one.judges]
        own = [_scaled(examples, share) for share, examples in labelled if share]
        if sum(len(examples.answers) for examples in own) < FEWEST_EXAMPLES:
            continue
        low, high = HINTS[row]
        own += [
            _scaled(examples._replace(answers=low + (high - low) * examples.answers), OTHER_LEVEL)
            for share, examples in labelled
            if share == 0
        ]
        if row < MERGE:
            wires = [source.examples[row] for source in sources if not source.judges]
            own += [
                _scaled(one, DECOYS * _weight(own) / max(_weight(wires), 1e-9)) for one in wires
            ]
        directions = JOIN_DIRECTIONS if row < MERGE else MERGE_DIRECTIONS
        model[row] = _blend(train(own, list(directions.values())), first_guess()[row])
    return model


def _against_glue(examples: Examples) -> Examples:
    costs = examples.answers + GLUE_COST * (1 - examples.answers)
    weights = examples.weights * np.nanmean(costs, 1)
    return Examples(examples.features, examples.answers / costs, weights)


def _scaled(examples: Examples, share: float) -> Examples:
    return examples._replace(weights=examples.weights * share)


def _weight(parts: Sequence[Examples]) -> float:
    return sum(float(examples.weights.sum()) for examples in parts)

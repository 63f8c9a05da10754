"""Training one network: a linear part, one small hidden layer, and monotone features."""

from collections.abc import Sequence

import numpy as np

from newsloom.threader.fitting.examples import Examples
from newsloom.threader.kernel.score.model import INPUTS, NETWORK
from newsloom.threader.kernel.state.layout import HIDDEN, Array

MOST_STEPS, BATCH, RATE = 5000, 512, 0.02
DRAWS = 30  # of each example at most, so that a few labels are not learnt by heart
NOISE = 0.07  # added to the standardised features
HIDDEN_DECAY, LINEAR_DECAY = 1e-5, 2e-4
ALONE = 0.5  # the share of the loss that judges each candidate by itself
# Half the units raise the odds and half lower them. With the sign of each unit fixed, the sign
# of a weight fixes which way its feature can move the odds.
UNIT_SIGNS = np.resize(np.array([1, -1], np.float32), HIDDEN)
# The first unit carries the linear part, on a bias so large that it is never cut off.
ALWAYS_ON = 100


def train(sources: Sequence[Examples], directions: list[int]) -> Array:
    rng, size = np.random.default_rng(0), BATCH
    features, answers, shares = map(np.concatenate, zip(*sources, strict=True))
    steps = min(MOST_STEPS, 100 + DRAWS * len(answers) // size)
    draws = rng.choice(len(shares), steps * size, p=shares / shares.sum())
    sample = features[draws[: 40 * size]][~np.isnan(answers[draws[: 40 * size]])]
    centre, spread = sample.mean(0), sample.std(0)
    scale = np.where(spread > 1e-4, 1 / np.maximum(spread, 0.05), 0).astype(np.float32)
    signs = np.pad(directions, (0, INPUTS - len(directions)))
    weights = rng.standard_normal((INPUTS, HIDDEN), np.float32) * 0.1
    outputs = UNIT_SIGNS * np.float32(0.1)
    biases, linear, shift = (np.zeros(n, np.float32) for n in (HIDDEN, INPUTS, 1))
    parameters = weights, biases, outputs, linear, shift
    moments = [(np.zeros_like(one), np.zeros_like(one)) for one in parameters]
    noise = rng.standard_normal((9 * size, INPUTS), np.float32) * NOISE * (scale > 0)
    for step in range(steps):
        rows = draws[step * size : (step + 1) * size]
        example, candidate = np.nonzero(~np.isnan(answers[rows]))
        rows = rows[example]
        inputs = (features[rows, candidate] - centre) * scale
        inputs += noise[rng.integers(4 * size) :][: len(inputs)]
        outputs[0] = 0
        hidden = np.maximum(inputs @ weights + biases, 0)
        odds = hidden @ outputs + inputs @ linear + shift
        error = _error(odds, answers[rows, candidate], example) / size
        back = np.outer(error, outputs) * (hidden > 0)
        gradients = (
            inputs.T @ back + HIDDEN_DECAY * weights,
            back.sum(0),
            error @ hidden + HIDDEN_DECAY * outputs,
            error @ inputs + LINEAR_DECAY * linear,
            error.sum(),
        )
        # Adam, with a rate that warms up and then falls to nothing.
        rate = RATE * min((step + 1) / 50, 1 - step / steps)
        for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-7)
        weights *= weights * np.outer(signs, UNIT_SIGNS) >= 0
        outputs *= outputs * UNIT_SIGNS >= 0
        linear *= linear * signs >= 0
    weights[:, 0], biases[0], outputs[0] = linear, ALWAYS_ON, 1
    network = np.zeros((), NETWORK)
    network["weights"] = weights * scale[:, None]
    network["biases"] = biases - (centre * scale) @ weights
    network["outputs"], network["offset"] = outputs, shift[0] - ALWAYS_ON
    return network


def _error(odds: Array, answers: Array, example: Array) -> Array:
    """The slope of two losses: each candidate judged alone, and one chosen among them or none."""
    ratio = np.exp(np.clip(odds, -30, 30))
    best = np.zeros(example[-1] + 1)
    np.maximum.at(best, example, answers)
    right = ratio * answers**3
    wanted = right / (np.bincount(example, right)[example] + 1e-30) * best[example]
    among = ratio / (1 + np.bincount(example, ratio)[example]) - wanted
    alone = ratio / (1 + ratio) - answers
    return (ALONE * alone + (1 - ALONE) * among).astype(np.float32)

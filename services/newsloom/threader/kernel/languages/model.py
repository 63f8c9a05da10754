"""For each encoder, the networks that join, merge and split, and the record of what they judged."""

from functools import cache
from pathlib import Path

import numpy as np

from newsloom.domain.signature import ENCODERS
from newsloom.threader.kernel.languages.features import JOIN_DIRECTIONS, MERGE_DIRECTIONS
from newsloom.threader.kernel.score.model import INPUTS, NETWORK
from newsloom.threader.kernel.state.layout import (
    CANDIDATES,
    HIDDEN,
    Array,
    record_type,
    with_vector,
)

MODEL_FILE = Path(__file__).with_name("model.npy")
JOIN, MERGE, SPLIT = 0, 1, 2
NETWORKS = 3
SPLIT_TRIALS = 2
SAMPLE = 20  # articles that stand for a thread: more than by terms, as each tells less

# The likeness from which a report tells again one in another language, and the log odds from
# which a choice by terms is not questioned.
THRESHOLDS = ["retelling", "sure_by_terms"]

# The file has a row for each encoder, and weights for its own features alone.
STORED = record_type(
    ("f4", " ".join(THRESHOLDS)),
    offset=("f4", (NETWORKS,)),
    weights=("f4", (NETWORKS, len(JOIN_DIRECTIONS), HIDDEN)),
    biases=("f4", (NETWORKS, HIDDEN)),
    outputs=("f4", (NETWORKS, HIDDEN)),
)

MERGE_FEATURES = with_vector("f4", MERGE_DIRECTIONS, INPUTS)
# Samples of the two sides of a split that was tried, the larger first.
PARTS = record_type((MERGE_FEATURES, "features"), sizes=("i4", (2,)), members=("i4", (2, SAMPLE)))
CHOICE = record_type(
    ("i4", "count chosen rival"),  # the rival, if a merge with it was judged
    (MERGE_FEATURES, "merge_features"),
    threads=("i4", (CANDIDATES,)),
    sizes=("i4", (CANDIDATES,)),
    members=("i4", (CANDIDATES, SAMPLE)),
    features=(with_vector("f4", JOIN_DIRECTIONS, INPUTS), (CANDIDATES,)),
    odds=("f4", (CANDIDATES,)),
    parts=(PARTS, (SPLIT_TRIALS,)),
)


@cache
def stored_model(encoder: str) -> Array:
    return np.load(MODEL_FILE)[ENCODERS.index(encoder)]


def networks_of(stored: Array) -> Array:
    networks = np.zeros(NETWORKS, NETWORK)
    networks["weights"][:, : len(JOIN_DIRECTIONS)] = stored["weights"]
    for field in ("offset", "biases", "outputs"):
        networks[field] = stored[field]
    return networks

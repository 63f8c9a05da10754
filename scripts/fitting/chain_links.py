"""Fit the weights in `lattice/chains/link_evidence.py` to labelled stories, and print them.

Usage: python -m scripts.fitting.chain_links FOLDER[:WEIGHT]...

The examples are the steps that chains take, so each round learns from the last one's mistakes,
and some random candidates, so that a poor link is known for one.
"""

import sys
import tempfile
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from newsloom.contracts.lattice_pb2 import Scope
from newsloom.lattice.chains.from_lattice import Wanted, propose
from newsloom.lattice.chains.link_evidence import WEIGHTS, Evidence
from newsloom.lattice.chains.links import candidates_of
from newsloom.lattice.chains.requests import LONGEST, SHORTEST, TERMS
from newsloom.lattice.index.database import Index
from newsloom.lattice.index.selection import NO_TERMS, weigh
from newsloom.lattice.limits import Cancellation
from scripts.chain_quality import apart, chains_of, labels_in

ROUNDS, CHAINS, RANDOM_LINKS, RIDGE = 2, 300, 4_000, 0.5


class Examples:
    def __init__(self, index, labels, weight):
        with index.reading("") as reader:
            self._weighted = weigh(reader, reader.places(Scope(), originals=True))
            headlines = reader.headlines(self._weighted.columns.places)
        self._labels = [labels[headlines[at].id] for at in self._weighted.columns.places.tolist()]
        self._weight = weight
        found = np.concatenate([found for _, found in candidates_of(self._weighted, 0)])
        links = np.random.default_rng(0).permutation(np.argwhere(found >= 0))[:RANDOM_LINKS]
        self._links = {(int(found[row, at]), row) for row, at in links.tolist()}

    def add_steps(self):
        wanted = Wanted(CHAINS, TERMS, range(SHORTEST, LONGEST + 1), None)
        for chain in islice(propose(self._weighted, NO_TERMS, wanted, Cancellation()), CHAINS):
            self._links.update(pairwise(self._weighted.columns.rows_at(chain.places).tolist()))

    def table(self):
        """Features, outcomes and weights."""
        own = self._labels
        links = sorted((a, b) for a, b in self._links if own[a]["story"] and own[b]["story"])
        earlier, rows = np.array(links).T.copy()
        features = Evidence.of(self._weighted).features(rows, earlier.astype(np.int32)[:, None])
        agree = [not apart(own[a], own[b]) for a, b in links]
        return features[:, 0].astype(float), np.array(agree), np.full(len(links), self._weight)


def logistic(features, outcomes, weights):
    fitted, ridge = np.zeros(features.shape[1]), RIDGE * np.eye(features.shape[1])
    for _ in range(10):
        chance = 1 / (1 + np.exp(-features @ fitted))
        curvature = (features.T * weights * chance * (1 - chance)) @ features + ridge
        slope = features.T @ (weights * (outcomes - chance)) - ridge @ fitted
        fitted += np.linalg.solve(curvature, slope)
    return fitted


def fit(sets):
    for _ in range(ROUNDS):
        for examples in sets:
            examples.add_steps()
        columns = map(np.concatenate, zip(*(examples.table() for examples in sets), strict=True))
        WEIGHTS.update(zip(WEIGHTS, logistic(*columns).round(2).tolist(), strict=True))


def main():
    sets = []
    for argument in sys.argv[1:]:
        folder, _, weight = argument.partition(":")
        with tempfile.TemporaryDirectory() as temporary:
            chains_of(Path(folder), "--index", path := Path(temporary, "index"))
            with closing(Index(path, read_only=True)) as index:
                sets.append(Examples(index, labels_in(Path(folder)), float(weight or 1)))
    if not sets:
        raise SystemExit(__doc__)
    fit(sets)
    print(WEIGHTS)


if __name__ == "__main__":
    main()

"""Training examples from a wire with no labels.

Labelled sets have few chance resemblances, and a real wire has a great many. A decoy is an
article from weeks away, offered as if it were today's: whatever it matches, it matches by
chance. A match is worth making only where today's own articles find such matches far more often.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.fitting.examples import Examples
from newsloom.threader.kernel.state.layout import CANDIDATES, EVENT, THREAD, Array
from newsloom.threader.profile import Profile

STRETCHES = (300, 300, 300, 1000, 8000)
STRIDE = 2  # one decoy to every few of the wire's own
# How many times oftener than decoys, by level.
MARGIN = (10.0, 8.0)


@dataclass(frozen=True)
class DecoyedWire:
    natives: AnalyzedBatch
    decoys: AnalyzedBatch

    @classmethod
    def stretches(cls, articles: list[Article], analyze: Analyze) -> list[Self]:
        """One long stretch of the wire and some short ones, since a young window misleads most."""
        half, start, stretches = len(articles) // 2, 0, []
        for size in STRETCHES:
            natives = articles[start : min(start + size, half)]
            end = len(articles) - start // STRIDE
            if len(natives) >= STRIDE:
                decoys = articles[end - len(natives) // STRIDE : end]
                stretches.append(cls(analyze(natives), analyze(decoys)))
            start += size
        return stretches

    def examples(self, model: Array) -> list[Examples]:
        """For the two networks that join."""
        count, size = len(self.decoys), len(self.natives)
        batch = AnalyzedBatch.joined([self.natives, self.decoys])
        columns = columns_of(batch)
        engine = Engine(Profile.named(), model, decisions=len(batch))
        for decoy in range(count):
            engine.add(columns, decoy * STRIDE, (decoy + 1) * STRIDE)
            columns.arrivals["published"][size + decoy] = engine.clock
            engine.consider(columns, size + decoy)
        native, examples = np.arange(len(batch)) < size, []
        for level in (EVENT, THREAD):
            features = engine.decisions["features"][:, level]
            present = np.arange(CANDIDATES) < engine.decisions["count"][:, level, None]
            closest = np.where(present, features["centre"], -1).argmax(1)
            judged = present & (np.arange(CANDIDATES) == closest[:, None])
            weights = np.where(native, 1, STRIDE * MARGIN[level]) / np.sqrt(size)
            examples.append(
                Examples.of(features, np.where(judged, native[:, None], np.nan), weights)
            )
        return examples

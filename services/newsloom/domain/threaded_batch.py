"""A whole input once it is threaded: what the file commands work from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.batch import AnalyzedBatch

ARC = np.dtype([("parent", "<i8"), ("child", "<i8"), ("similarity", "<f8")])


@dataclass(frozen=True)
class Threading:
    """The latest version of each article not killed, in order of arrival, after all merges.

    Articles are named by their row in these columns, and -1 is none.
    """

    inputs: NDArray[np.int64]  # where that version stands among all the versions and kills
    published_ms: NDArray[np.int64]  # of its first version, so that its arcs still run forwards
    thread: NDArray[np.int64]
    event: NDArray[np.int64]
    copy_of: NDArray[np.int64]
    superseded_by: NDArray[np.int64]
    titled_by: NDArray[np.int64]  # the article whose headline names its thread
    routine: NDArray[np.bool_]
    arcs: NDArray[np.void]  # by child, then the most similar first

    def with_articles(self, take: Callable[[NDArray[np.int64]], AnalyzedBatch]) -> "ThreadedBatch":
        """`take` gives the articles at some places of the input."""
        batch = take(self.inputs)
        for article, published_ms in zip(batch.articles, self.published_ms.tolist(), strict=True):
            article.published_ms = published_ms
        return ThreadedBatch(batch=batch, **vars(self))


@dataclass(frozen=True)
class ThreadedBatch(Threading):
    batch: AnalyzedBatch

    @cached_property
    def titles(self) -> dict[int, int]:
        """For each thread, the article whose headline names it."""
        return dict(zip(self.thread.tolist(), self.titled_by.tolist(), strict=True))

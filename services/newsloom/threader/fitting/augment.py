"""Data augmentation: variants of a labelled set, so that the model fits more than one wire."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.terms import NAME
from newsloom.domain.word_table import vectors_of
from newsloom.threader.fitting.labelled import LabelledSet

LARGEST = 4000  # articles in a variant
LEAD_WORDS, HEADLINE_WORDS = 60, 14
ORIGINAL_WEIGHT = 9.0  # against each variant's 1
YOUNG_WINDOWS, YOUNG_SIZE, YOUNG_WEIGHT = 40, 80, 3.0
DISGUISE = np.uint64(0x5DEECE66D5DEECE6)  # makes every term one that the word table lacks


class Variant(NamedTuple):
    labelled: LabelledSet
    batch: AnalyzedBatch
    weight: float = 1.0


def variants_of(original: LabelledSet, analyze: Analyze) -> Iterator[Variant]:
    """The set itself comes first."""
    rng = random.Random(len(original.articles))
    whole = analyze(original.articles)
    yield Variant(original, whole, ORIGINAL_WEIGHT)

    def stretch(labelled: LabelledSet, size: int = LARGEST) -> LabelledSet:
        start = rng.randrange(max(1, len(labelled.articles) - size))
        return labelled.only(range(start, min(start + size, len(labelled.articles))))

    thin = _sampled(original, rng)
    for variant in (
        _undated(_some_stories(original, rng), rng),
        _edited(stretch(original), _headline),
        _edited(stretch(original), _lead),
        thin,
        _sampled(original, rng),
        stretch(_thinned(original, rng)),
        stretch(_thinned(original, rng)),
        stretch(_one_subject(original, whole, rng)),
        stretch(_one_subject(original, whole, rng)),
    ):
        if variant.articles:
            yield Variant(variant, analyze(variant.articles))
    # As in another language, and then in a script with no capitals either.
    for source, flags in ((original, 0xFF), (thin, 0xFF), (original, 0xFF ^ NAME)):
        variant = stretch(source)
        yield Variant(variant, _disguised(analyze(variant.articles), flags), 2 / 3)
    # As a channel is at its start; one in four is in another language.
    count = min(YOUNG_WINDOWS, len(original.articles) // YOUNG_SIZE)
    for number in range(count):
        variant = stretch(thin if number % 3 else original, YOUNG_SIZE)
        batch = analyze(variant.articles)
        yield Variant(variant, batch if number % 4 else _disguised(batch), YOUNG_WEIGHT / count)


def _disguised(batch: AnalyzedBatch, flags: int = 0xFF) -> AnalyzedBatch:
    batch.terms["id"] ^= DISGUISE
    batch.terms["flags"] &= flags
    return batch


def _edited(labelled: LabelledSet, edit: Callable[[Article], None]) -> LabelledSet:
    articles = [Article.FromString(article.SerializeToString()) for article in labelled.articles]
    for article in articles:
        edit(article)
    return replace(labelled, articles=articles)


def _headline(article: Article) -> None:
    words = (article.title or article.body).split()
    article.title, article.body = " ".join(words[: HEADLINE_WORDS if article.title else 30]), ""


def _lead(article: Article) -> None:
    article.body = " ".join(article.body.split()[:LEAD_WORDS])


def _undated(labelled: LabelledSet, rng: random.Random) -> LabelledSet:
    rows, time = list(range(len(labelled.articles))), labelled.articles[0].published_ms
    rng.shuffle(rows)

    def retime(article: Article) -> None:
        article.published_ms = time

    return _edited(labelled.only(rows), retime)


def _sampled(labelled: LabelledSet, rng: random.Random) -> LabelledSet:
    """A thinner wire over the same days."""
    rows = [row for row, label in enumerate(labelled.labels) if label.story]
    return labelled.only(sorted(rng.sample(rows, min(LARGEST, 1 + len(rows) // 2))))


def _some_stories(labelled: LabelledSet, rng: random.Random) -> LabelledSet:
    share = min(1.0, 1000 / len(labelled.articles))
    stories = [label.story or row for row, label in enumerate(labelled.labels)]
    kept = {story: rng.random() <= share for story in dict.fromkeys(stories)}
    return labelled.only([row for row, story in enumerate(stories) if kept[story]] or [0])


def _thinned(labelled: LabelledSet, rng: random.Random) -> LabelledSet:
    """Most stories get little coverage, so that many articles follow nothing."""
    stories = [label.story for label in labelled.labels]
    coverage = {story: 0.05 + rng.random() ** 3 for story in dict.fromkeys(stories)}
    return labelled.only([n for n, story in enumerate(stories) if rng.random() < coverage[story]])


def _one_subject(labelled: LabelledSet, batch: AnalyzedBatch, rng: random.Random) -> LabelledSet:
    """The fifth of the stories nearest in meaning to some article: a single-industry wire."""
    vectors = vectors_of(batch.terms, batch.bounds)
    nearness = vectors.astype(np.int32) @ vectors[rng.randrange(len(batch))]
    names = [label.story or f"\n{row}" for row, label in enumerate(labelled.labels)]
    stories = np.unique(names, return_inverse=True)[1]
    by_story = np.bincount(stories, nearness) / np.bincount(stories)
    return labelled.only(np.flatnonzero(by_story[stories] >= np.quantile(by_story, 0.8)).tolist())

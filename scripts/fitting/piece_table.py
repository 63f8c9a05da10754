"""Distil the default encoder's table from the multilingual encoder, and fit the latter's
projection. `make fit-languages` runs this. The table needs no labels, and no other language:

1. Encode each piece of the vocabulary alone, and weigh it by its rarity.
2. Whiten, then rotate so that an English headline's sum lies near its vector from the word table.
"""

import lzma
from collections import defaultdict

import numpy as np

from newsloom.domain.signature import MEANING_SIZE
from newsloom.domain.vectors import unit
from newsloom.domain.word_table import vectors_of
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.multilingual import piece_table
from newsloom.preprocessor.multilingual.pieces import PIECES_FILE
from newsloom.preprocessor.multilingual.sentence_encoder import (
    END,
    PROJECTION_FILE,
    START,
    SentenceEncoder,
)
from scripts.fitting import data

BATCH, HEADLINES, ENCODED_HEADLINES = 100, 30_000, 1000
COMMON, RARE = 5, 12  # minus the log probabilities at which a piece weighs nothing, and in full
WHITENING_FLOOR, SHRINKING_FLOOR = 0.3, 3
CUTS = (-0.98, 0, 0.98)  # between the four levels, in standard deviations


def outputs_of_pieces(encoder):
    ids = [[START, piece + 1, END] for piece in range(encoder.pieces.get_piece_size())]
    batches = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    return np.vstack(list(map(encoder.transformer.mean_output, batches)))


def main_axes(vectors):
    vectors = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return variances[::-1], axes[:, ::-1]


def within_stories(encoder, labelled):
    """Each output less its story's mean, which leaves the language and the turn of phrase."""
    stories = defaultdict(dict)
    for article, label in zip(labelled.articles, labelled.labels, strict=True):
        if label.story:
            stories[label.story].setdefault((article.language, article.title[:25]), article.title)
    outputs = (np.array(list(map(encoder.output, one.values()))) for one in stories.values())
    return np.vstack([one - one.mean(0) for one in outputs])


def projection_of(encoder, outputs, headlines):
    """It shrinks the ways in which one story's reports differ, and keeps the main axes left."""
    variances, axes = main_axes(within_stories(encoder, data.early_languages()))
    shrinking = axes / np.sqrt(variances / variances.mean() + SHRINKING_FLOOR) @ axes.T
    variances, axes = main_axes(unit(outputs[1000:20_000]) @ shrinking)
    kept = (axes * variances.clip(1e-9) ** -0.25)[:, :MEANING_SIZE]
    mean = np.mean([encoder.output(article.title) for article in headlines], 0)
    return np.c_[mean, shrinking @ kept].astype(np.float16)


def table_of(pieces, outputs, headlines):
    rarities = -np.array([pieces.get_score(piece) for piece in range(len(outputs))], np.float32)
    weights = np.clip((rarities - COMMON) / (RARE - COMMON), 0, 1)
    uses = weights * np.exp(-rarities)
    vectors = outputs - uses @ outputs / uses.sum()
    vectors *= weights[:, None]
    bags = (sorted(set(pieces.encode(article.title))) for article in headlines)
    sums = unit(np.array([vectors[bag].sum(0) for bag in bags]))
    batch = Analyzer(encode=lambda texts: 0).analyze(headlines)  # the table is yet to be made
    english = unit(vectors_of(batch.terms, batch.bounds).astype(np.float32))
    variances, axes = main_axes(sums)
    whitening = axes / np.sqrt(variances + WHITENING_FLOOR * variances.mean())
    left, _, right = np.linalg.svd((sums @ whitening).T @ (english - english.mean(0)), False)
    vectors = vectors @ (whitening @ left @ right).astype(np.float32)
    spreads = vectors.std(1)
    levels = np.digitize(vectors / (spreads[:, None] + 1e-9), CUTS).astype(np.uint8)
    table = np.zeros(len(vectors), piece_table.ROW)
    table["weight"] = np.rint(255 * spreads / spreads.max())
    table["axes"] = (levels.reshape(len(table), -1, 4) << piece_table.SHIFTS.astype("u1")).sum(2)
    return table


def main():
    encoder = SentenceEncoder()
    articles, _ = data.slugged_wire(data.WORD_MONTHS)
    headlines = articles[:: len(articles) // HEADLINES]
    outputs = outputs_of_pieces(encoder)
    sample = headlines[:: len(headlines) // ENCODED_HEADLINES]
    np.save(PROJECTION_FILE, projection_of(encoder, outputs, sample))
    np.save(piece_table.TABLE_FILE, table_of(encoder.pieces, outputs, headlines))
    PIECES_FILE.write_bytes(lzma.compress(encoder.pieces.serialized_model_proto()))
    print(f"wrote {piece_table.TABLE_FILE.parent}")


if __name__ == "__main__":
    main()

"""Fit the word table. `make fit-words` runs this.

1. Count the terms of four wires, and add the encoder's own words.
2. Distil: find word vectors whose sums are near the encoder's vectors of whole sentences.
3. Tune: learn one projection, and each word's salience, so that two headlines with one slug are
   closer than others of the same fortnight. A word's own direction is not tuned, since that
   learns the stories of those years and did worse on others.
"""

import random
import re
from collections import Counter, defaultdict

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.terms import CAPITALS, IN_TITLE, NAME, NUMBER, TITLE_CASE, text_of
from newsloom.domain.times import DAY_MS
from newsloom.domain.vectors import unit
from newsloom.domain.word_table import ROW, TABLE_FILE, VECTOR_LENGTH, VECTOR_SIZE
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.countries import COUNTRIES
from scripts.fitting import data, slugs
from scripts.fitting.encoder import Encoder

FEWEST_USES = 4
SPELLINGS_READ = 7  # of a term in each wire
# For each wire: its say in how frequent a term is, and how many sentences it gives.
SOURCES = {
    "slugged": (0.45, 26_000),
    "headlines-2011": (0.15, 9_000),
    "reuters-1987": (0.15, 3_000),
    "politics-2019": (0.25, 12_000),
}
STEPS, PAIRS, SHARPNESS, DROPOUT = 1600, 384, 12, 0.1
PROJECTION_RATE, SALIENCE_RATE = 1.5e-3, 0.07

ANALYZER = Analyzer()


def analyzed(texts):
    return ANALYZER.analyze([Article(title=text, language="en") for text in texts])


def count_terms(batches, more_words):
    """The table's rows without their vectors, and the usual spelling of each."""
    uses, frequency, cased, named = Counter(), Counter(), Counter(), Counter()
    spellings, rng = defaultdict(Counter), np.random.default_rng(0)
    for name, batch in batches.items():
        terms, owner = batch.terms, np.repeat(np.arange(len(batch)), np.diff(batch.bounds))
        places = rng.permutation(np.flatnonzero(terms["flags"] & NUMBER == 0))
        places = places[np.argsort(terms["id"][places], kind="stable")]
        ids, starts, counts = np.unique(terms["id"][places], return_index=True, return_counts=True)
        flags, forms = terms["flags"][places], batch.traits["form"][owner[places]]
        is_cased = (flags & IN_TITLE == 0) | (forms & (CAPITALS | TITLE_CASE) == 0)
        for counter, values in (
            (uses, counts),
            (frequency, counts * SOURCES[name][0] / len(terms)),
            (cased, np.add.reduceat(is_cased.astype(int), starts)),
            (named, np.add.reduceat((is_cased & (flags & NAME != 0)).astype(int), starts)),
        ):
            counter.update(dict(zip(ids.tolist(), values.tolist(), strict=True)))
        texts = list(map(text_of, batch.articles))
        for term, start, count in zip(ids.tolist(), starts, counts, strict=True):
            for at in places[start : start + min(count, SPELLINGS_READ)]:
                spelt = texts[owner[at]][terms["start"][at] :][: terms["length"][at]]
                spellings[term][" ".join(spelt.decode().lower().split())] += 1
    words = {
        term: spellings[term].most_common(1)[0][0] for term in uses if uses[term] >= FEWEST_USES
    }
    more = analyzed(more_words)
    for row, word in enumerate(more_words):
        for term in more.terms_of(row):
            if len(word) > 2 and not term["flags"] & NUMBER:
                words.setdefault(int(term["id"]), word)
    ids = sorted(words)
    rows = np.zeros(len(ids), ROW)
    rows["id"], rows["frequency"] = ids, [frequency[term] for term in ids]
    rows["name_share"] = [(named[term] + 0.5) / (cased[term] + 1) for term in ids]
    rows["is_country"] = np.isin(rows["id"], analyzed(map(str.upper, COUNTRIES)).terms["id"])
    return rows, [words[term] for term in ids]


def bags(batch, ids):
    """A matrix of articles by the table's terms."""
    rows = np.minimum(np.searchsorted(ids, batch.terms["id"]), len(ids) - 1)
    known = (ids[rows] == batch.terms["id"]).astype(np.float32)
    matrix = sparse.csr_matrix((known, rows, batch.bounds.copy()), (len(batch), len(ids)))
    matrix.eliminate_zeros()
    return matrix


def sentences_of(batch, count):
    """Headlines, and the first sentences of bodies; no frame of words more than once."""
    found = {}
    for article in batch.articles:
        for text in [article.title, *re.split(r"(?<=\.)\s+(?=[A-Z])", article.body)[:7]]:
            if 4 < len(words := text.split()) < 32:
                found[tuple(words[:2]) if count < 20_000 else text] = " ".join(words)
    return random.Random(0).sample(sorted(found.values()), count)


def distil(words, frequency, sentences, targets):
    """Ridge regression towards a linear map of each word's own vector, the rarer the longer."""
    sizes = np.maximum(sentences.sum(1).A1, 1)
    means = sparse.diags(sizes**-0.5).astype(np.float32) @ sentences
    words = words * -np.log(8 * frequency + 2e-5)[:, None] / 8
    sums = means @ words
    prior = words @ np.linalg.solve(sums.T @ sums + 10 * np.eye(sums.shape[1]), sums.T @ targets)
    prior = prior.astype(np.float32)
    diagonal = (means.power(2).sum(0).A1 + 1)[:, None]

    def operator(function):
        def flat(values):
            return function(values.reshape(prior.shape)).ravel()

        return LinearOperator((prior.size, prior.size), flat, dtype=np.float32)

    normal = operator(lambda change: means.T @ (means @ change) + change)
    residual = (means.T @ (targets - means @ prior)).ravel()
    change, _ = cg(normal, residual, maxiter=12, M=operator(lambda change: change / diagonal))
    return prior + change.reshape(prior.shape)


def stories_by_fortnight(articles, names):
    fortnights = defaultdict(lambda: defaultdict(list))
    for row, (article, slug) in enumerate(zip(articles, map(slugs.words_of, names), strict=True)):
        if slugs.names_a_story(slug):
            package = slug[:3] if slug[0] in slugs.SPORTS | {"usa"} else slug[:2]
            fortnights[article.published_ms // (14 * DAY_MS)][package].append(row)
    stories = [[rows for rows in one.values() if len(rows) > 1] for one in fortnights.values()]
    return [one for one in stories if len(one) > PAIRS]


def tune(vectors, projection, headlines, fortnights):
    """Contrastive learning on pairs, with Adam for the projection and AdaGrad for the gains."""
    rng, own = random.Random(0), np.eye(PAIRS, dtype=bool)
    noise = np.random.default_rng(0)
    vectors = vectors / np.linalg.norm(vectors @ projection, axis=1).mean()
    gains, gain_squares = np.zeros(len(vectors), "f4"), np.full(len(vectors), 0.3, "f4")
    mean, square = np.zeros_like(projection), np.zeros_like(projection)
    for step in range(STEPS):
        stories = rng.choice(fortnights)
        chosen = rng.choices(range(len(stories)), [len(rows) ** 0.7 for rows in stories], k=PAIRS)
        bag = headlines[np.array([rng.sample(stories[story], 2) for story in chosen]).T.ravel()]
        used, columns = np.unique(bag.indices, return_inverse=True)
        kept = (noise.random(len(columns)) > DROPOUT).astype("f4")
        bag = sparse.csr_matrix((kept, columns, bag.indptr), (2 * PAIRS, len(used)))
        gain = np.exp(gains[used])[:, None]
        words = vectors[used] @ projection * gain
        sums = bag @ words
        lengths = np.linalg.norm(sums, axis=1, keepdims=True) + 1e-3
        units = sums / lengths
        odds = np.exp(SHARPNESS * units[:PAIRS] @ units[PAIRS:].T)
        odds[np.equal.outer(chosen, chosen) & ~own] = 0
        error = odds / odds.sum(0) + odds / odds.sum(1, keepdims=True) - 2 * own.astype("f4")
        slope = np.vstack([error @ units[PAIRS:], error.T @ units[:PAIRS]])
        slope = bag.T @ ((slope - units * (slope * units).sum(1, keepdims=True)) / lengths)
        gain_slope, slope = (slope * words).sum(1), vectors[used].T @ (slope * gain)
        gain_squares[used] += gain_slope**2
        gains[used] -= SALIENCE_RATE * gain_slope / np.sqrt(gain_squares[used])
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        rate = PROJECTION_RATE * min(1, (step + 1) / 50) * (1 - step / STEPS)
        projection = projection - rate * mean / (np.sqrt(square) + 1e-8)
    return vectors @ projection * np.exp(gains)[:, None]


def main():
    encoder = Encoder()
    articles, names = data.slugged_wire(data.WORD_MONTHS)
    rows = data.first_uses(articles)
    articles, names = [articles[row] for row in rows], [names[row] for row in rows]
    batches = {"slugged": ANALYZER.analyze(articles)}
    for name in data.WIRES:
        wire = data.wire(name)
        batches[name] = ANALYZER.analyze([wire[row] for row in data.first_uses(wire)])
    table, words = count_terms(batches, encoder.words)
    texts = [text for name in SOURCES for text in sentences_of(batches[name], SOURCES[name][1])]
    print(f"encoding {len(words):,} words and {len(texts):,} sentences", flush=True)
    targets = encoder.encode(texts)
    sentences = bags(analyzed(texts), table["id"])
    vectors = distil(encoder.encode(words), table["frequency"], sentences, targets)
    axes = np.linalg.eigh(targets.T @ targets)[1][:, ::-1][:, :VECTOR_SIZE]
    headlines = bags(batches["slugged"], table["id"])
    vectors = tune(vectors.astype("f4"), axes, headlines, stories_by_fortnight(articles, names))
    lengths = np.linalg.norm(vectors, axis=1)
    table["salience"] = lengths / np.median(lengths)
    table["vector"] = np.rint(unit(vectors) * VECTOR_LENGTH)
    np.save(TABLE_FILE, table)
    print(f"wrote {TABLE_FILE}")


if __name__ == "__main__":
    main()

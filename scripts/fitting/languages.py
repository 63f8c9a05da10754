"""Fit the networks that thread across languages. `make fit-languages` runs this.

They learn from the earlier part of languages-2022, and from altered copies of that. It has few
stories a day, so they also see busy English wires, disguised as if in several languages.
"""

import random
from collections import Counter, deque
from dataclasses import replace
from functools import partial
from itertools import chain, cycle

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.signature import ENCODERS, ENGLISH, MEANING_SIZE, NUMBER_SOUND
from newsloom.domain.terms import NAME, NUMBER
from newsloom.domain.vectors import unit
from newsloom.domain.word_table import VECTOR_LENGTH
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.multilingual import piece_table
from newsloom.preprocessor.multilingual.sentence_encoder import SentenceEncoder
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.fitting.examples import Examples, Labels
from newsloom.threader.fitting.labelled import Label, LabelledSet
from newsloom.threader.fitting.training import ALWAYS_ON, train
from newsloom.threader.kernel.languages.features import JOIN_DIRECTIONS, MERGE_DIRECTIONS
from newsloom.threader.kernel.languages.model import (
    CHOICE,
    JOIN,
    MERGE,
    MODEL_FILE,
    SAMPLE,
    SPLIT,
    STORED,
    THRESHOLDS,
    networks_of,
)
from newsloom.threader.kernel.state.layout import CANDIDATES, NONE, THREAD
from newsloom.threader.profile import Profile
from scripts.fitting import data, slugs

ROUNDS, REMEMBERED = 3, 2
DIRECTIONS = JOIN_DIRECTIONS, MERGE_DIRECTIONS, MERGE_DIRECTIONS
# By encoder: the least and greatest cosine of a disguised vector with its own, and the likeness
# of a retelling.
FIDELITY = {"default": (0.6, 0.9), "multilingual": (0.8, 0.97)}
RETELLING = {"default": 0.42, "multilingual": 0.63}
SURE_BY_TERMS = 1.5
NEEDED_ODDS = (-0.3, 0.5, -1.7)  # to join, to merge, and not to split
EAGERNESS = (0.0, 0.0, 1.5)
# Of two look-alikes: how many such copies, the cosine of their centres, and the names they share.
LOOK_ALIKES, ALIKE, SHARED_PERCENT = 3, (0.55, 0.85), 30
YOUNG_CHANNELS, YOUNG_WEIGHT = 30, 0.5
BUSY_WEIGHT = 0.35  # of each disguised wire, against 1 for all the copies of languages-2022


def english_sets():
    articles, names = data.slugged_wire(data.MODEL_MONTHS[1:2])
    slugged = LabelledSet("slugged", "thread", articles, slugs.labels_of(articles, names))
    return slugged.only(range(2000, 7000)), data.labelled_set("world-2020").only(range(2000))


def part_of(labelled, batch, rows):
    return labelled.only(rows), batch.take(np.array(rows, np.int64))


def altered_copies(labelled, batch, rng):
    """The set itself; with fewer languages, or with thinner stories; and as a new channel."""
    everything = range(len(batch))
    yield labelled, batch
    languages, stories = batch.signatures["language"].tolist(), [x.story for x in labelled.labels]
    for groups in (languages, stories) * 4:
        kept = {group: 0.05 + rng.random() ** 2 for group in dict.fromkeys(groups)}
        yield part_of(labelled, batch, [n for n in everything if rng.random() < kept[groups[n]]])
    for _ in range(16):
        yield part_of(
            labelled, batch, sorted(rng.sample(everything[rng.randrange(800) :][:300], 40))
        )


def as_paraphrases(labelled, batch):
    """All but English as one language, so that a follow-up there may share only its meaning."""
    signatures = batch.signatures.copy()
    signatures["language"] = signatures["language"] != ENGLISH
    return labelled, replace(batch, signatures=signatures)


def young_channels(labelled, batch, rng, count):
    """A few articles, most of them the only one of their story."""
    labelled_rows = [row for row, label in enumerate(labelled.labels) if label.story]
    for _ in range(count):
        start, rows, uses = rng.randrange(len(labelled_rows) - 300), [], Counter()
        for row in rng.sample(labelled_rows[start : start + 300], 100):
            uses[story := labelled.labels[row].story] += 1
            if uses[story] == 1 or (uses[story] == 2 and rng.random() < 0.3):
                rows.append(row)
        yield part_of(labelled, batch, sorted(rows[: rng.randrange(6, 30)]))


def unknown_language(count, rng):
    """Unrelated lines in a language that the encoder does not know, which all look alike to it."""
    syllables = [a + b for a in rng.sample("bcdfghklmnprstvwz", 12) for b in rng.sample("aeiou", 4)]

    def word():
        return "".join(rng.choices(syllables, k=rng.randrange(2, 5)))

    titles = (" ".join(word() for _ in range(rng.randrange(5, 10))) for _ in range(count))
    articles = [Article(title=title, published_ms=600_000 * n) for n, title in enumerate(titles)]
    labels = [Label(str(n), frozenset({str(n)})) for n in range(count)]
    return LabelledSet("unknown", "thread", articles, labels)


def with_look_alikes(labelled, batch, seed):
    """Some stories are made into two or three of one kind, as two air crashes or two prizes are.

    Each has a direction of its own, and its own for most of the names and numbers.
    """
    rng = np.random.default_rng(seed)
    stories = np.unique([label.story or "" for label in labelled.labels], return_inverse=True)[1]
    kinds = rng.integers(rng.choice([1, 2, 3], stories.max() + 1)[stories])
    salts, terms, signatures = kinds * (7919 + stories), batch.terms.copy(), batch.signatures.copy()
    sounds = signatures["sounds"].astype(np.int64)
    is_changed = (sounds > 0) & ((sounds + stories[:, None]) * 7919 % 101 > SHARED_PERCENT)
    changed = sounds & NUMBER_SOUND | 1 + (sounds + salts[:, None]) % (NUMBER_SOUND - 1)
    signatures["sounds"] = np.where(is_changed & (kinds[:, None] > 0), changed, sounds)
    is_changed = (terms["flags"] & (NAME | NUMBER) != 0) & (terms["id"] % 100 > SHARED_PERCENT)
    terms["id"] ^= (is_changed * np.repeat(salts, np.diff(batch.bounds))).astype(np.uint64)
    for story, kind in sorted(set(zip(stories[kinds > 0], kinds[kinds > 0], strict=True))):
        # A reflection moves the story's centre, and keeps its reports as close as they were.
        rows = (stories == story) & (kinds == kind)
        vectors = signatures["vector"][rows].astype(np.float32)
        centre = unit(vectors.mean(0, keepdims=True))
        elsewhere, kept = unit(rng.standard_normal(centre.shape)), rng.uniform(*ALIKE)
        normal = unit(centre - unit(kept * centre + np.sqrt(1 - kept**2) * elsewhere))
        signatures["vector"][rows] = np.rint(vectors - 2 * vectors @ normal.T * normal)
    labels = [
        Label(one.story and f"{one.story} {kind}", frozenset(f"{x} {kind}" for x in one.within))
        for one, kind in zip(labelled.labels, kinds, strict=True)
    ]
    return replace(labelled, labels=labels), replace(batch, terms=terms, signatures=signatures)


def disguised(batch, vectors, languages, fidelity, seed):
    """Each article is given one of `languages`, which share only numbers and some names."""
    rng = np.random.default_rng(seed)
    terms, signatures = batch.terms.copy(), batch.signatures.copy()
    signatures["language"] = chosen = rng.choice(languages, len(batch))
    of_terms = np.repeat(chosen, np.diff(batch.bounds)).astype(np.uint64)
    salts = of_terms * np.uint64(0x9E3779B97F4A7C15)
    is_same = (terms["flags"] & NAME != 0) & ((terms["id"] ^ salts) % np.uint64(5) < 2)
    terms["id"] ^= np.where(is_same | (terms["flags"] & NUMBER != 0), np.uint64(0), salts)
    sounds, salts = signatures["sounds"].astype(np.int64), 7919 * chosen[:, None]
    is_respelt = (sounds > 0) & (sounds < NUMBER_SOUND) & (salts * sounds % 101 > 70)
    signatures["sounds"] = np.where(is_respelt, 1 + (sounds + salts) % (NUMBER_SOUND - 1), sounds)
    for language in set(languages) - {ENGLISH}:
        # A language errs in the same way each time that it says the same thing.
        own, kept = unit(vectors[chosen == language].astype(np.float32)), rng.uniform(*fidelity)
        error = unit(own @ rng.standard_normal((MEANING_SIZE, MEANING_SIZE), np.float32))
        blend = unit(kept * own + np.sqrt(1 - kept**2) * error)
        signatures["vector"][chosen == language] = np.rint(VECTOR_LENGTH * blend)
    return replace(batch, terms=terms, signatures=signatures)


def wires_for(encoder, early, english, encode):
    """Each is a labelled set, its analysis, and its weight."""
    analyze, rng = Analyzer(encode=encode).analyze, random.Random(0)
    copies = list(altered_copies(early, analyze(early.articles), rng))
    copies += [with_look_alikes(*copies[0], seed) for seed in range(LOOK_ALIKES)]
    copies.append(paraphrased := as_paraphrases(*copies[0]))
    size = sum(len(batch) for _, batch in copies)
    wires = [(labelled, batch, 1 / size) for labelled, batch in copies]
    young = list(young_channels(*copies[0], rng, YOUNG_CHANNELS))
    young += young_channels(*paraphrased, rng, YOUNG_CHANNELS)
    for labelled in (unknown_language(count, rng) for count in (10, 10, 20, 20, 50, 200)):
        young.append((labelled, analyze(labelled.articles)))
    for labelled in english:
        batch = analyze(labelled.articles)
        vectors = batch.signatures["vector"]
        if not encode:
            vectors = piece_table.encode([article.title for article in labelled.articles])
        disguise = partial(disguised, batch, vectors, fidelity=FIDELITY[encoder])
        weight = BUSY_WEIGHT / (2 * sum(label.story is not None for label in labelled.labels))
        wires.append((labelled, disguise([ENGLISH, ENGLISH, 1, 2, 3, 4], seed=0), weight))
        wires.append((labelled, disguise([1], seed=1), weight))
        for _, disguised_batch, _ in wires[-2:]:
            young += young_channels(labelled, disguised_batch, rng, YOUNG_CHANNELS // 2)
    weight = YOUNG_WEIGHT / sum(len(batch) for _, batch in young)
    return wires + [(labelled, batch, weight) for labelled, batch in young]


def engine_with(model):
    engine = Engine(Profile.named())
    engine.state.languages.networks[:] = networks_of(model)
    for name in THRESHOLDS:
        engine.state.languages.scalars[name] = model[name]
    return engine


def examples_from(labelled, batch, weight, model):
    engine, labels = engine_with(model), Labels(labelled)
    columns = columns_of(replace(batch, terms=batch.terms.copy()))
    choice, choices = engine.state.languages.choices[0], np.zeros(len(batch), CHOICE)
    for row in range(len(batch)):
        choice["count"], choice["rival"] = 0, NONE
        choice["parts"]["sizes"] = 0
        engine.add(columns, row, row + 1)
        choices[row] = choice
    # These wires fit in the window, so no slot is used twice.
    parts = choices["parts"][choices["parts"]["sizes"][..., 0] > 0]
    members, sides = (
        engine.state.entries["added_sequence"][one["members"]]
        * (np.arange(SAMPLE) < one["sizes"][..., None])
        for one in (choices, parts)
    )
    splits = labels.agreement(THREAD, sides[:, 0].copy(), sides[:, 1].copy())
    members *= (np.arange(CANDIDATES) < choices["count"][:, None])[..., None]
    own = np.arange(1, len(batch) + 1).repeat(CANDIDATES)[:, None]
    joins = labels.agreement(THREAD, own, members.reshape(-1, SAMPLE)).reshape(-1, CANDIDATES)
    rows = np.flatnonzero(choices["rival"] != NONE)
    merges = labels.agreement(
        THREAD, *(members[rows, choices[x][rows]] for x in ("chosen", "rival"))
    )
    return (
        Examples.of(choices["features"], joins, weight),
        Examples.of(choices["merge_features"][rows, None], merges[:, None], weight),
        Examples.of(parts["features"][:, None], splits[:, None], weight),
    )


def first_guess(encoder):
    """A plain threshold, which makes enough mistakes to learn from."""
    model = np.zeros((), STORED)
    model["retelling"], model["sure_by_terms"] = RETELLING[encoder], SURE_BY_TERMS
    for row, names in ((JOIN, ("centre", "recent")), (MERGE, ("meaning", "sound"))):
        model["weights"][row, [list(DIRECTIONS[row]).index(name) for name in names], 0] = 7
    model["biases"][:, 0], model["outputs"][:, 0] = ALWAYS_ON, 1
    model["offset"] = -ALWAYS_ON - 12 * RETELLING[encoder]
    model["offset"][SPLIT] = 0  # never
    return model


def shifted(model, odds):
    model = model.copy()
    model["offset"] += odds * np.array([1, 1, 2], np.float32)
    return model


def fit(encoder, wires):
    model, rounds = first_guess(encoder), deque(maxlen=REMEMBERED)
    for _ in range(ROUNDS):
        # Some runs are too eager, so that it also sees threads that have gone wrong.
        trials = map(partial(shifted, model), cycle(EAGERNESS))
        rounds.append([examples_from(*wire, next(trials)) for wire in wires])
        for row, examples in enumerate(zip(*chain(*rounds), strict=True)):
            network = train(examples, list(DIRECTIONS[row].values()))
            model["weights"][row] = network["weights"][: len(JOIN_DIRECTIONS)]
            model["biases"][row], model["outputs"][row] = network["biases"], network["outputs"]
            model["offset"][row] = network["offset"] - NEEDED_ODDS[row]
    return model


def main():
    early, english = data.early_languages(), english_sets()
    models = [
        fit(encoder, wires_for(encoder, early, english, encode))
        for encoder, encode in zip(ENCODERS, (None, SentenceEncoder().encode), strict=True)
    ]
    np.save(MODEL_FILE, np.array(models))
    print(f"wrote {MODEL_FILE}")


if __name__ == "__main__":
    main()

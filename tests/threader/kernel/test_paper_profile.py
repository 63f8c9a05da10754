"""The 1998 method: its worked example, and its formulas stated naively."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from newsloom.contracts.articles_pb2 import Analysis, Article
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.terms import DIFFERENTIA, GENUS, TERM, TRAITS
from newsloom.threader.batch.run import thread_all
from newsloom.threader.profile import Profile

# From each article to the five after it, in thousandths.
SIMILARITIES = {
    1: [309, 239, 72, 131, 319],
    2: [159, 72, 131, 319, 197],
    3: [56, 103, 498, 103, 124],
    4: [186, 56, 46, 56, 46],
    5: [102, 85, 102, 128, 96],
    6: [154, 176, 206, 209],
    7: [308, 320, 323],
    8: [257, 279],
    9: [287],
}


def batch_of(bags):
    analyses = [
        Analysis(
            terms=np.array([(term, 0, 0, n, 0, 0) for term, n in bag.items()], TERM).tobytes(),
            traits=bytes(TRAITS.itemsize),
        )
        for bag in bags
    ]
    return AnalyzedBatch.of([Article(key=str(n)) for n in range(len(bags))], analyses)


def parents_in_the_example(child):
    """Each earlier article is one word, which the child has so often as to give the similarity."""
    window = range(max(1, child - 5), child)
    bag = {parent: 10 * SIMILARITIES[parent][child - parent - 1] for parent in window}
    rest = math.sqrt(10_000**2 - sum(count**2 for count in bag.values()))
    bag[99] = round(rest * math.log(5 / 2) / (1.5 * math.log(5)))
    bags = [{parent: 1} for parent in window] + [bag]
    arcs = thread_all([batch_of(bags)], Profile.named("paper")).arcs
    return {window[parent]: round(similarity, 3) for parent, _, similarity in arcs.tolist()}


def test_the_worked_example_gives_the_papers_arcs():
    assert {child: parents_in_the_example(child) for child in range(2, 11)} == {
        2: {1: 0.309},
        3: {1: 0.239},
        4: {},
        5: {4: 0.186},
        6: {3: 0.498, 2: 0.319},  # 1 ties with 2, and the newer wins
        7: {2: 0.197},
        8: {7: 0.308},
        9: {7: 0.320, 8: 0.257},
        10: {7: 0.323, 9: 0.287},
    }


def naive_weights(bags, k):
    vectors, differentia = [], []
    for n, bag in enumerate(bags):
        window = bags[max(0, n - k) : n]
        holders = {word: 1 + sum(word in other for other in window) for word in bag}
        differentia.append({word for word in bag if holders[word] == 1})
        vectors.append(
            {
                word: count
                / bag.total()
                * max(0, math.log(k / holders[word]))
                * (1.5 if word in differentia[n] else 1)
                for word, count in bag.items()
            }
        )
    return vectors, differentia


def cosine(one, other):
    dot = sum(weight * other.get(word, 0) for word, weight in one.items())
    return dot and dot / math.hypot(*one.values()) / math.hypot(*other.values())


@pytest.mark.parametrize("seed", range(40))
def test_the_engine_agrees_with_the_formulas(seed):
    rng = random.Random(seed)
    k, threshold = rng.choice([1, 2, 5, 9, 30]), rng.choice([0.18, 0.05, 0.4])
    limit = rng.choice([None, 1, 4])
    words = range(1, rng.choice([15, 60, 400]))
    bags = [Counter(rng.choices(words, k=rng.randrange(15))) for _ in range(80)]
    cut = rng.randrange(80)
    profile = Profile.named("paper", k, threshold, limit)
    found = thread_all([batch_of(bags[:cut]), batch_of(bags[cut:])], profile)

    vectors, differentia = naive_weights(bags, k)
    component = list(range(len(bags)))
    for n, vector in enumerate(vectors):
        terms = found.batch.terms_of(n)
        assert dict(terms[["id", "weight"]].tolist()) == pytest.approx(vector, rel=1e-5)
        assert set(terms["id"][terms["flags"] & DIFFERENTIA != 0].tolist()) == differentia[n]
        alike = {other: cosine(vector, vectors[other]) for other in range(max(0, n - k), n)}
        best = sorted((s for s in alike.values() if s > threshold), reverse=True)
        arcs = found.arcs[found.arcs["child"] == n]
        parents = arcs["parent"].tolist()
        assert arcs["similarity"] == pytest.approx(best[: limit or max(1, k // 2)], abs=1e-5)
        assert arcs["similarity"] == pytest.approx([alike[p] for p in parents], abs=1e-5)
        genus = {word for parent in parents for word in bags[parent].keys() & bags[n].keys()}
        assert set(terms["id"][terms["flags"] & GENUS != 0].tolist()) == genus
        joined = {component[parent] for parent in parents}
        component = [n if one in joined else one for one in component]
    pairs = set(zip(component, found.thread.tolist(), strict=True))
    assert len(pairs) == len(set(component)) == len(set(found.thread.tolist()))

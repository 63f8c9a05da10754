import random
from itertools import combinations, pairwise

import pytest

from newsloom.domain.graph import ThreadGraph

# The paper's ten articles on nuclear tests.
ARCS = [(1, 2), (1, 3), (2, 6), (3, 6), (4, 5), (2, 7), (7, 8), (7, 9), (8, 9), (7, 10), (9, 10)]
PAPER = ThreadGraph(range(1, 11), ARCS)


def test_degrees_of_the_worked_example():
    assert [PAPER.in_degree(n) for n in range(1, 11)] == [0, 1, 1, 0, 1, 2, 1, 1, 2, 2]
    assert [PAPER.out_degree(n) for n in range(1, 11)] == [2, 2, 1, 1, 0, 0, 3, 1, 1, 0]
    assert PAPER.index_nodes == [7]
    assert PAPER.reference_nodes == [6, 9, 10]


def test_paths_of_the_worked_example():
    assert PAPER.outline(1, 10) == [1, 2, 7, 10]
    assert PAPER.full_story(1, 10) == PAPER.main_stream == [1, 2, 7, 8, 9, 10]
    assert (PAPER.longest_through[7], PAPER.longest_through[6]) == (5, 2)
    assert PAPER.outline(3, 10) == PAPER.full_story(10, 1) == []


def test_topics_of_the_worked_example():
    assert PAPER.topics == [[1, 2, 3, 6], [7, 8, 9, 10]]


def test_topics_that_share_an_article_stay_apart():
    shape = ThreadGraph("abcde", ["ab", "bc", "ac", "cd", "de", "ce"])
    assert shape.topics == [list("abc"), list("cde")]


def test_a_line_has_no_index_or_reference_node():
    shape = ThreadGraph("abc", ["ab", "ab", "bc", "bz"])
    assert shape.index_nodes == shape.reference_nodes == shape.topics == []


def test_an_empty_thread_has_no_features():
    shape = ThreadGraph([], [])
    assert shape.main_stream == shape.topics == []


def test_a_circle_is_refused():
    with pytest.raises(ValueError, match="circle"):
        ThreadGraph("ab", ["ab", "ba"]).outline("a", "b")


def test_a_very_long_thread_needs_no_recursion():
    size = 20_000
    shape = ThreadGraph(range(size), [*pairwise(range(size)), (0, size - 1)])
    assert shape.main_stream == shape.topics[0] == list(range(size))
    assert shape.outline(0, size - 1) == [0, size - 1]


def every_path(articles, arcs):
    paths = [[article] for article in articles]
    for path in paths:
        paths.extend([*path, child] for parent, child in arcs if parent == path[-1])
    return paths


def pieces(nodes, arcs):
    groups = {node: frozenset([node]) for node in nodes}
    for one, other in arcs:
        if one in groups and other in groups:
            joined = groups[one] | groups[other]
            groups.update(dict.fromkeys(joined, joined))
    return len(set(groups.values()))


def every_topic(articles, arcs):
    sturdy = [
        set(subset)
        for size in range(3, len(articles) + 1)
        for subset in combinations(articles, size)
        if all(pieces(set(subset) - {cut}, arcs) == 1 for cut in subset)
    ]
    return sorted(sorted(one) for one in sturdy if not any(one < other for other in sturdy))


@pytest.mark.parametrize("seed", range(60))
def test_features_agree_with_brute_force(seed):
    chance = random.Random(seed)
    articles = list(range(chance.randint(1, 8)))
    density = chance.uniform(0.15, 0.6)
    arcs = [pair for pair in combinations(articles, 2) if chance.random() < density]
    # Articles of one publication time may be listed in any order.
    shape = ThreadGraph(chance.sample(articles, len(articles)), chance.sample(arcs, len(arcs)))
    paths = every_path(articles, arcs)

    assert shape.main_stream in paths
    assert len(shape.main_stream) == max(map(len, paths))
    for first in articles:
        through = [path for path in paths if first in path]
        assert shape.path_through(first) in through
        assert len(shape.path_through(first)) == max(map(len, through))
        assert shape.longest_through[first] == max(map(len, through)) - 1
        for last in articles:
            between = [path for path in paths if (path[0], path[-1]) == (first, last)] or [[]]
            for found, best in (
                (shape.outline(first, last), min),
                (shape.full_story(first, last), max),
            ):
                assert found in between
                assert len(found) == best(map(len, between))

    topics = every_topic(articles, arcs)
    assert sorted(map(sorted, shape.topics)) == topics

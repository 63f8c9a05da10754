from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.domain.errors import UserError
from newsloom.lattice.fca import closure
from newsloom.lattice.fca.concepts import build_lattice, pruned
from newsloom.lattice.fca.context import Context, read_context
from newsloom.lattice.fca.size_estimate import estimated_size
from newsloom.lattice.limits import Cancellation, Cancelled
from newsloom.lattice.ragged import grouped, ragged
from newsloom.runtime.errors import TooCostly

TERMS = 7
tables = st.lists(st.frozensets(st.integers(0, TERMS - 1)), max_size=14)


def context_of(rows, terms=TERMS):
    held = ragged(rows, [len(row) for row in rows])
    postings = grouped(held.values, held.owners(), terms)
    return Context([str(term) for term in range(terms)], len(rows), postings)


def closed_sets(rows, floor):
    every, found = frozenset(range(TERMS)), {}
    for size in range(TERMS + 1):
        for terms in combinations(every, size):
            holders = [n for n, row in enumerate(rows) if row.issuperset(terms)]
            if len(holders) >= floor:
                found[every.intersection(*(rows[n] for n in holders))] = holders
    return found


def covers(sets):
    pairs = [(a, b) for a in sets for b in sets if a < b]
    return {(a, b) for a, b in pairs if not any(a < between < b for between in sets)}


def sets_and_edges(lattice):
    sets = [frozenset(lattice.terms.at(n).tolist()) for n in range(len(lattice))]
    edges = [(sets[a], sets[b]) for a, b in lattice.edges.tolist()]
    assert len(set(sets)) == len(sets) and len(set(edges)) == len(edges)
    return sets, set(edges)


@settings(max_examples=300)
@given(tables, st.integers(0, 4))
def test_concepts_and_edges_are_those_of_brute_force_closure(rows, floor):
    lattice = build_lattice(context_of(rows), floor)
    sets, edges = sets_and_edges(lattice)
    holders = [list(lattice.context.holding(lattice.terms.at(n))) for n in range(len(sets))]
    assert dict(zip(sets, holders, strict=True)) == closed_sets(rows, floor)
    assert lattice.support.tolist() == sorted(map(len, holders), reverse=True)
    assert edges == covers(sets)


@given(tables, st.integers(1, 3))
def test_stability_is_the_margin_over_any_narrower_concept(rows, floor):
    lattice, every = build_lattice(context_of(rows), floor), closed_sets(rows, 0)
    for terms, stability in zip(sets_and_edges(lattice)[0], lattice.stability, strict=True):
        narrower = [len(holders) for other, holders in every.items() if other > terms]
        assert stability == len(every[terms]) - max([floor - 1, *narrower])


@given(tables, st.integers(0, 3), st.integers(0, 6))
def test_pruning_keeps_the_top_and_the_most_stable_with_their_own_covers(rows, least, keep):
    whole = build_lattice(context_of(rows))
    stability = dict(zip(sets_and_edges(whole)[0], whole.stability.tolist(), strict=True))
    sets, edges = sets_and_edges(pruned(whole, least, keep, Cancellation()))
    top, *others = stability
    stable = sorted((stability[s] for s in others if stability[s] >= least), reverse=True)
    assert sets[0] == top
    assert (
        sorted(map(stability.get, sets[1:]), reverse=True) == stable[: keep - 1 if keep else None]
    )
    assert edges == covers(sets)


@pytest.mark.parametrize(
    ("name", "floor", "concepts", "edges"),
    [
        ("planets_en.cxt", 0, 12, 18),
        ("bodiesofwater_en.cxt", 0, 12, 18),
        ("famous_animals_en.cxt", 0, 13, 21),
        ("livingbeings_en.cxt", 0, 19, 32),
        ("driveconcepts_en.cxt", 0, 24, 50),
        ("animals_en.cxt", 0, 35, 66),
        ("tealady.cxt", 0, 65, 148),
        ("music_en.cxt", 0, 163, 507),
        ("seasoningplanner_de.cxt", 0, 532, 1_593),
        ("reuters-top10.dat.gz", 0, 867, 4_007),
        ("reuters-top16.dat.gz", 1, 17_347, 102_521),
        ("reuters-top20.dat.gz", 1, 53_529, 329_784),
        ("reuters-top100.dat.gz", 96, 44_222, 162_329),
        ("mushroom.dat.gz", 0, 238_710, None),
    ],
)
def test_published_counts(shared, name, floor, concepts, edges):
    lattice = build_lattice(read_context(shared / "data/contexts" / name)[0], floor)
    assert len(lattice) == concepts
    assert edges in (None, len(lattice.edges))


def every_subset(terms):
    return context_of([set(range(terms)) - {term} for term in range(terms)], terms)


def test_a_lattice_that_would_explode_is_refused_by_naming_the_setting():
    with pytest.raises(TooCostly, match="min-support"):
        build_lattice(every_subset(60))
    assert len(build_lattice(every_subset(60), min_support=58)) == 1 + 60 + 60 * 59 // 2


def random_context(articles, terms, each):
    chance = np.random.default_rng(1)
    share = 1 / np.arange(1, terms + 1) / np.log(terms)
    rows = chance.random((articles, terms)) < each * share
    return context_of([np.flatnonzero(row).tolist() for row in rows], terms)


@pytest.mark.parametrize("floor", [1, 3, 20])
def test_the_estimate_is_near_the_size_and_refuses_no_lattice_that_fits(floor):
    context = random_context(1000, 300, 6)
    size, frequency = len(build_lattice(context, floor)), context.postings.sizes()
    by_rank = np.argsort(frequency, kind="stable")[np.count_nonzero(frequency < floor) :]
    assert 0.6 < estimated_size(context, by_rank, floor)[0] / size < 1.3
    assert len(build_lattice(context, floor, max_concepts=size)) == size


def test_a_hopeless_lattice_is_refused_without_a_search(monkeypatch):
    monkeypatch.delattr(closure, "search")
    with pytest.raises(TooCostly, match="min-support"):
        build_lattice(random_context(3000, 2000, 60))


def test_a_wide_context_is_searched_up_to_the_limit_on_terms():
    rows = [set(range(0, 3000, step)) for step in (2, 3, 5)]
    assert len(build_lattice(context_of(rows, 3000), 1)) == 7
    with pytest.raises(TooCostly, match="top-terms"):
        build_lattice(context_of([set(range(30_000))], 30_000))


def test_the_limit_is_exact():
    assert len(build_lattice(every_subset(5), 1, max_concepts=31)) == 31
    with pytest.raises(TooCostly):
        build_lattice(every_subset(5), 1, max_concepts=30)


def test_a_cancelled_search_stops():
    cancellation = Cancellation()
    cancellation.set()
    with pytest.raises(Cancelled):
        build_lattice(every_subset(60), cancellation=cancellation)


@pytest.mark.parametrize(
    "text",
    [
        "B\n\n2\n2\n\nant\nbee\nsmall\nflies\nX.\nXX\n",
        "\ufeffB\r\nInsects\r\n2\r\n2\r\nant\r\nbee\r\nsmall\r\nflies\r\nx.\r\nxx \r\n\r\n",
        "B\n1987\n2\n2\n\nant\nbee\nsmall\nflies\nX.\nXX",
    ],
)
def test_a_cxt_file_as_people_save_it(tmp_path, text):
    (tmp_path / "a.CXT").write_bytes(text.encode())
    context, names = read_context(tmp_path / "a.CXT")
    assert (names, context.terms) == (["ant", "bee"], ["small", "flies"])
    assert [context.postings.at(term).tolist() for term in (0, 1)] == [[0, 1], [1]]


def test_a_dat_row_may_be_empty_or_repeat_an_item(tmp_path):
    (tmp_path / "a.dat").write_text("10 2 2\n\n2,\t99999999999\n")
    context, names = read_context(tmp_path / "a.dat")
    assert (names, context.terms) == (["1", "2", "3"], ["2", "10", "99999999999"])
    assert list(context.holding(np.array([0]))) == [0, 2]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.cxt", b"", "empty"),
        ("a.cxt", b"2\n2\n", "a.cxt:1: .* begin"),
        ("a.cxt", b"B\n\n999999999\n2\n\nant\n", "counts"),
        ("a.cxt", b"B\n\n1\n2\n\nant\nsmall\nflies\nX?\n", "a.cxt:9: a row"),
        ("a.cxt", b"B\n\n1\n3\n\nant\na\nb\nc\nX?X\n", "a.cxt:10: a row"),
        ("a.dat", b"\xff\xfe1\x00", "UTF-8"),
        ("a.dat.gz", b"\x1f\x8b\x08 cut short", "a.dat.gz"),
    ],
)
def test_a_bad_context_names_its_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UserError, match=cause):
        read_context(tmp_path / name)

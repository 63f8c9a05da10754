import re
from collections import Counter
from contextlib import closing
from itertools import combinations, pairwise

import numpy as np
import pytest

from newsloom import sample
from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.errors import UserError
from newsloom.lattice.chains import requests
from newsloom.lattice.chains.best_path import POWER, STRIDES, paths_across, paths_in_lattice
from newsloom.lattice.chains.links import Links
from newsloom.lattice.ragged import ragged
from tests.lattice.wire import DAY, NEVER, ids, sample_stories, sample_wire

FERRY = [
    "Ferry Herald capsizes off Zeebrugge",
    "Divers search Zeebrugge ferry Herald for survivors",
    "Zeebrugge ferry Herald sailed with bow doors open",
    "Salvage crews right Herald ferry at Zeebrugge",
    "Inquiry blames owners of Zeebrugge ferry Herald",
]
NOISE = ["Coffee harvest", "Senate vote", "Copper mine", "Tennis final", "Opera opens", "Drought"]


def find(wire, *terms, **fields):
    request = pb.FindChainsRequest(scope=pb.Scope(terms=terms), **fields)
    return wire.queries.find_chains(request, NEVER).chains


def connect(wire, first, last):
    return wire.queries.connect(pb.ConnectRequest(first=first, last=last), NEVER)


def add_ferry(wire, odd_one=None, **fields):
    for number in range(30):
        wire.add(f"n{number}", f"{NOISE[number % 6]} {number}", day=20, routine=True)
    for day, title in enumerate(FERRY):
        wire.add(f"f{day}", title, day=day, **(fields if day == odd_one else {"thread": 99}))


def test_chains_are_different_stories_in_time_order_and_the_most_coherent_first(news):
    chains, stories = find(news), sample_stories()
    told = [Counter(map(stories.get, ids(chain))).most_common(1)[0][0] for chain in chains]
    assert len(set(told)) == len(told) >= 6
    assert [c.coherence for c in chains] == sorted((c.coherence for c in chains), reverse=True)
    for chain in chains:
        times = [step.article.published_ms for step in chain.steps]
        assert times == sorted(times) and times[-1] - times[0] >= 3 * DAY
        assert 5 <= len(times) <= 8


def test_a_chain_is_explained_in_the_articles_own_words(news):
    text = sample.ARTICLES.read_text(encoding="utf-8")
    for chain in find(news):
        assert chain.terms and chain.concept and all(step.shares for step in chain.steps[1:])
        adds = [word for step in chain.steps for word in step.adds]
        assert len(set(adds)) == len(adds) >= len(chain.steps)
        for word in (*chain.terms, *chain.concept, *adds):
            assert re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text)


def test_seed_words_in_any_form_choose_the_story(news):
    stories = sample_stories()
    chains = find(news, "STRIKING")
    assert chains and {stories[name] for name in ids(chains[0])} == {"port-strike"}
    assert list(map(ids, find(news, "strikes"))) == list(map(ids, chains))
    assert not find(news, "zanzibarite")


def test_a_concept_with_no_chain_says_so_and_offers_the_broader_ones(news):
    request = pb.FindChainsRequest(scope=pb.Scope(terms=["Halvik", "Skylark"]))
    found = news.queries.find_chains(request, NEVER)
    assert not found.chains and found.asked.terms == ["Halvik", "Skylark"]
    assert {" ".join(concept.terms) for concept in found.broader} == {"Halvik", "Skylark"}
    assert all(find(news, *concept.query) for concept in found.broader)


def test_every_chain_holds_only_articles_of_the_concept_asked_for(news):
    def browse(terms):
        request = pb.BrowseRequest(scope=pb.Scope(terms=terms), limit=200)
        return news.queries.browse(request, NEVER)

    steps = 0
    for story in browse([]).narrower[:4]:
        for concept in story, *browse(story.query).narrower[:3]:
            own = {article.id for article in browse(concept.query).articles}
            for chain in find(news, *concept.query):
                assert set(ids(chain)) <= own
                steps += len(chain.steps)
    assert steps > 20


@pytest.mark.parametrize(
    ("odd", "found"),
    [({"thread": 7}, True), ({"copy_of": "f0"}, False), ({"routine": True}, False)],
)
def test_a_chain_may_cross_threads_but_has_no_copy_or_routine_item(wire, odd, found):
    add_ferry(wire, 2, **odd)
    assert list(map(ids, find(wire))) == [["f0", "f1", "f2", "f3", "f4"]] * found


def test_like_events_in_different_countries_make_no_chain(wire):
    add_ferry(wire)
    places = ["Afghanistan", "Mexico", "Peru", "Japan", "Greece", "Nepal"]
    harms = ["kills ten", "topples homes", "cuts roads", "injures dozens", "shuts port", "is felt"]
    for day, (place, harm) in enumerate(zip(places, harms, strict=True)):
        wire.add(place, f"Strong earthquake in {place} {harm}", day=4 * day)
    assert not find(wire, "earthquake")


def test_a_step_that_moves_the_story_on_is_preferred_to_one_that_repeats(wire):
    add_ferry(wire)
    wire.add("again", f"{FERRY[1]} again", day=1.1, thread=99)
    (chain,) = find(wire, max_length=5)
    assert not {"f1", "again"} <= set(ids(chain))


def test_length_and_span_can_be_set(wire):
    add_ferry(wire)
    assert not find(wire, min_days=4.1)
    assert [len(chain.steps) for chain in find(wire, max_length=3)] == [3]


def test_an_article_killed_during_the_search_is_not_shown(tmp_path, monkeypatch):
    wire = sample_wire(tmp_path / "index")
    with closing(wire.index):
        victim, propose = ids(find(wire)[0])[2], requests.propose

        def propose_then_kill(*arguments):
            yield from propose(*arguments)
            wire.kill(victim)

        monkeypatch.setattr(requests, "propose", propose_then_kill)
        chains = find(wire)
        assert chains and not any(victim in ids(chain) for chain in chains)


def test_two_articles_are_connected_through_their_story_or_not_at_all(news):
    stories = sample_stories()
    storm, strike = ([n for n in stories if stories[n] == s] for s in ("storm", "port-strike"))
    chain = connect(news, strike[-1], strike[0]).chain
    assert (ids(chain)[0], ids(chain)[-1]) == (strike[0], strike[-1])
    assert len(chain.steps) > 2 and {stories[name] for name in ids(chain)} == {"port-strike"}
    assert not connect(news, strike[0], storm[1]).HasField("chain")


def test_neighbours_are_connected_directly(wire):
    add_ferry(wire)
    assert ids(connect(wire, "f0", "f1").chain) == ["f0", "f1"]


def test_one_story_is_connected_across_weeks_and_threads(wire):
    add_ferry(wire)
    wire.add("trial", "Trial opens over Zeebrugge disaster", day=90)
    wire.add("other", "Trial opens over copper mine", day=91)
    chain = connect(wire, "f0", "trial").chain
    assert (ids(chain)[0], ids(chain)[-1]) == ("f0", "trial")
    unrelated = connect(wire, "f0", "other")
    assert not unrelated.HasField("chain") and [end.id for end in unrelated.ends] == ["f0", "other"]


def random_links(seed, count):
    chance = np.random.default_rng(seed)
    earlier = np.tile(np.arange(count, dtype=np.int32), (count, 1))
    return Links(earlier, np.tril(chance.random((count, count)) + 0.1, -1))


def cheapest(links, paths):
    return min(paths, key=lambda p: sum(links.strength[b, a] ** -POWER for a, b in pairwise(p)))


@pytest.mark.parametrize("seed", range(10))
def test_paths_are_the_best_of_all_in_each_concept_and_difference(seed):
    links, broader, narrower = random_links(seed, 9), [0, 1, 2, 4, 5, 6, 7, 8], [1, 4, 5, 7]
    articles, edges = ragged([broader, narrower], [8, 4]), np.array([[0, 1]], np.int32)
    paths = paths_in_lattice(links, None, articles, edges, range(3, 4), NEVER)
    sets = (broader, narrower, sorted(set(broader) - set(narrower)))
    best = {cheapest(links, combinations(rows, 3)) for rows in sets}
    assert set(map(tuple, paths.rows[paths.strength > 0].tolist())) == best
    across = [[(0, *via, 8) for via in combinations(range(1, 8), n)] for n in range(3)]
    assert list(map(tuple, paths_across(links, 4))) == [cheapest(links, p) for p in across]


@pytest.mark.parametrize("seed", range(10))
def test_the_best_path_is_found_among_those_that_cover_the_span(seed):
    links, times = random_links(seed, 9), np.cumsum(np.random.default_rng(seed).random(9))
    strides = (times[:, None] - times[links.earlier]).astype(np.int64)
    everything, no_edges = ragged([range(9)], [9]), np.empty((0, 2), np.int32)
    paths = paths_in_lattice(links, strides, everything, no_edges, range(4, 5), NEVER)
    covering = [
        path
        for path in combinations(range(9), 4)
        if sum(strides[b, a] for a, b in pairwise(path)) >= STRIDES
    ]
    best = [list(cheapest(links, covering))] if covering else []
    assert paths.rows[paths.strength > 0].tolist() == best


def test_a_form_filled_in_each_day_is_no_story(wire):
    add_ferry(wire)
    for day, firm in enumerate(["Alder", "Birch", "Cedar", "Damson", "Elder", "Fig", "Gorse"]):
        title = f"{firm} to present at Oppenheimer annual dragon conference"
        wire.add(firm, title, day=day, thread=77)
    assert [ids(chain)[0] for chain in find(wire)] == ["f0"]


def test_further_episodes_of_a_story_come_only_after_the_distinct_ones(wire, monkeypatch):
    add_ferry(wire)
    later = ["sues", "trial opens", "captain testifies", "jury retires", "acquittal angers victims"]
    for day, title in enumerate(later):
        wire.add(f"g{day}", f"Zeebrugge Herald {title}", day=200 + day, thread=99)
    assert len(find(wire, top=100)) == 1
    monkeypatch.setattr(requests, "DISTINCT", 0)
    assert len(find(wire, top=100)) == 2
    assert len(find(wire, top=20)) == 1
    assert len(find(wire, "Zeebrugge", top=20)) == 2


@pytest.mark.parametrize(
    ("terms", "fields", "cause"),
    [
        ((), {"top": 1001}, "top may be at most"),
        ((), {"top_terms": 10**6}, "top-terms"),
        ((), {"min_length": 6, "max_length": 5}, "max-length"),
        ((), {"min_days": float("nan")}, "min-days"),
        (("the",), {}, "stop word"),
        (("storm",) * 33, {}, "terms"),
    ],
)
def test_a_bad_request_names_its_setting(news, terms, fields, cause):
    with pytest.raises(UserError, match=cause):
        find(news, *terms, **fields)


@pytest.mark.parametrize("profile", ["default", "paper"])
@pytest.mark.parametrize("terms", [[], ["coffee"]])
@pytest.mark.parametrize("titles", [[], ["the"] * 6])
def test_an_archive_with_no_terms_has_empty_answers(wire, profile, terms, titles):
    for day, title in enumerate(titles):
        wire.add(str(day), title, day)
    scope, queries = pb.Scope(profile=profile, terms=terms), wire.queries
    assert not queries.find_chains(pb.FindChainsRequest(scope=scope), NEVER).chains
    assert not queries.browse(pb.BrowseRequest(scope=scope), NEVER).narrower
    assert not any(t.tf for t in queries.list_terms(pb.ListTermsRequest(scope=scope), NEVER).terms)
    for name in ("", "svg", "plot", "xml"):
        request = pb.BuildLatticeRequest(scope=scope, format=name, articles=True)
        assert not queries.build_lattice(request, NEVER).edges

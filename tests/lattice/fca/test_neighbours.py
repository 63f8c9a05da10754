import json
import shlex

import numpy as np
import pytest
from lxml import etree

from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.errors import UserError
from newsloom.lattice.fca.concepts import build_lattice
from newsloom.lattice.fca.context import Context
from newsloom.lattice.fca.export import export
from newsloom.lattice.fca.hasse import lay_out
from newsloom.runtime.errors import TooCostly
from tests.lattice.fca.test_concepts import context_of, every_subset
from tests.lattice.wire import NEVER

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '</text><script>"\\\x00\x1b&'


def browse(queries, *terms, profile="", **fields):
    scope = pb.Scope(terms=terms, profile=profile)
    return queries.browse(pb.BrowseRequest(scope=scope, **fields), NEVER)


def described(concepts):
    return {" ".join(sorted(concept.terms)): concept.support for concept in concepts}


def test_a_set_of_terms_leads_to_its_concept_its_articles_and_its_covers(worked_example):
    found = browse(worked_example, "Schools", "student", profile="paper", limit=2, offset=1)
    assert described([found.concept]) == {"drug education school student": 4}
    assert [article.id for article in found.articles] == ["5", "2"]
    assert described(found.broader) == {"drug education school": 5, "drug student": 6}
    assert described(found.narrower) == {"drug education effect school student": 2}


def test_every_neighbour_can_be_browsed_in_turn(news):
    top = browse(news.queries)
    assert not top.broader and len(top.narrower) >= 5
    for narrower in top.narrower:
        below = browse(news.queries, *narrower.query)
        assert below.concept.support == narrower.support
        assert below.broader
        for neighbour in (*below.broader[:2], *below.narrower[:2]):
            assert browse(news.queries, *neighbour.query).concept.support == neighbour.support


def test_a_link_leads_to_its_own_term_however_the_spelling_would_be_read(wire):
    for day, (language, title) in enumerate(
        [("de", "Kiew: Gift im Hafen"), ("de", "Kiew findet Gift"), ("en", "Kiew gets a gift")]
        + [("fr", "Kiew: un hélicoptère, des morts"), ("fr", "Les morts de Kiew")]
        + [("en", "Kiew helicopter crashes"), ("no", "Helikopter styrter ved Kiew")] * 2
    ):
        wire.add(str(day), title, day, thread=1, language=language)
    found = browse(wire.queries)
    concepts = [*found.narrower, *(node.concept for node in found.nodes)]
    assert len(found.narrower) > 2
    for concept in concepts:
        assert browse(wire.queries, *concept.query).concept.support == concept.support


def test_no_two_nodes_of_a_diagram_have_one_name(news):
    for terms in [], ["storm"], ["Halvik", "minister"], ["strike", "port"]:
        nodes = browse(news.queries, *terms).nodes
        assert len({" + ".join(node.name) for node in nodes}) == len(nodes) > 3


def test_pages_repeat_and_miss_nothing_while_articles_come_and_go(wire):
    for number in range(7):
        wire.add(f"old{number}", "Ferry sinks", day=number // 3)
    listed, page = [], ""
    while page or not listed:
        found = browse(wire.queries, "ferry", limit=2, page=page)
        listed, page = listed + [article.id for article in found.articles], found.next_page
        wire.add(f"new{len(listed)}", "Ferry raised", day=9)
        wire.kill(listed[-1])
    assert listed == [f"old{number}" for number in reversed(range(7))]
    with pytest.raises(UserError, match="next_page"):
        browse(wire.queries, page="2")


def test_a_ticker_that_spells_a_stop_word_can_be_browsed(wire):
    wire.add("a", "Viacom <VIA> gets a bid")
    assert browse(wire.queries, "VIA").concept.support == 1


def test_the_diagram_runs_downwards_through_the_current_concept(news):
    found = browse(news.queries, "storm", "Wexmoor")
    assert [node.concept for node in found.nodes if node.current] == [found.concept]
    assert len({(node.x, node.y) for node in found.nodes}) == len(found.nodes) > 3
    for edge in found.edges:
        above, below = found.nodes[edge.broader], found.nodes[edge.narrower]
        assert above.y < below.y and set(above.concept.terms) < set(below.concept.terms)


def test_the_default_terms_name_stories_where_the_papers_are_the_commonest(wire):
    for number in range(40):
        story = (
            ["Zeebrugge", "Texaco"][number % 2] if number < 12 else f"firm{chr(97 + number % 26)}"
        )
        thread = 100 + number % 2 if number < 12 else 0
        wire.add(str(number), f"{story} million dollars million dollars", number, thread)
    chosen = {}
    for profile in ("default", "paper"):
        request = pb.BuildLatticeRequest(scope=pb.Scope(profile=profile), top_terms=2)
        concepts = wire.queries.build_lattice(request, NEVER).concepts
        chosen[profile] = {term for concept in concepts for term in concept.terms}
    assert chosen["default"] == {"Zeebrugge", "Texaco"}
    assert "dollars" in chosen["paper"]


def test_the_layout_untangles_edges():
    x, y = lay_out(7, np.array([[0, 1], [0, 2], [0, 3], [1, 6], [2, 5], [3, 4]], np.int32))
    assert x[[1, 2, 3]].tolist() == x[[6, 5, 4]].tolist()
    assert y.tolist() == [0, 0.5, 0.5, 0.5, 1, 1, 1]


@pytest.fixture
def written():
    plain = context_of([{0}, {0, 1}, {0, 2}], 3)
    lattice = build_lattice(Context([HOSTILE, "b", "c"], 3, plain.postings))
    return lambda name: "".join(export(lattice, name, [HOSTILE, "y", "z"]))


def test_json_and_xml_hold_the_same_lattice(written):
    as_json, as_xml = json.loads(written("json")), etree.fromstring(written("xml").encode())
    assert as_json["concepts"][0]["terms"] == [HOSTILE]
    assert sorted(c["articles"] for c in as_json["concepts"][1:]) == [[], ["y"], ["z"]]
    for concept, element in zip(as_json["concepts"], as_xml.iter("concept"), strict=True):
        assert element.xpath("extent/term/text()")[1:] == concept["terms"][1:]
        assert len(element.find("intent")) == concept["support"]
    edges = [{end: int(at) for end, at in edge.attrib.items()} for edge in as_xml.iter("edge")]
    assert edges == as_json["edges"] and len(edges) == 4


def test_terms_stay_text_in_every_picture(written):
    diagram = etree.fromstring(written("svg").encode())
    assert [len(diagram.findall(f".//{SVG}{tag}")) for tag in ("circle", "line")] == [4, 4]
    assert not diagram.findall(f".//{SVG}script")
    assert shlex.split(written("dot")).count("->") == 4
    assert "\x1b" not in written("text") + written("dot")


def test_the_plot_gives_each_extent_sizes_share(written):
    plot = etree.fromstring(written("plot").encode())
    assert [title.text for title in plot.iterfind(f"{SVG}circle/{SVG}title")] == [
        "1 of 3 terms: 25.0%",
        "2 of 3 terms: 50.0%",
        "3 of 3 terms: 25.0%",
    ]


def test_a_diagram_too_large_to_draw_is_refused():
    with pytest.raises(TooCostly, match="keep"):
        next(export(build_lattice(every_subset(11)), "svg", None))

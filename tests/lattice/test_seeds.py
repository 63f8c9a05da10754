"""Reading what was typed, and completing it. The text is model-written."""

from contextlib import closing

import pytest

from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.errors import UserError
from tests.lattice.wire import NEVER, Wire

NEWS = {
    "saudi": "Oil ministers meet in Saudi Arabia",
    "riyadh": "A Saudi court frees two writers",
    "states": "The United States expels an envoy",
    "us": "Storms cross the U.S. plains",
    "united": "Rivals are united as states vote",
    "juba": "Floods spread in South Sudan",
    "truce": "Rebels in South Sudan sign a truce",
    "kordofan": "Clashes shake South Kordofan, a region of Sudan",
    "rates": "Bank of England raises rates",
    "bonds": "Gilts rally as the Bank of England buys bonds",
    "branch": "A bank closes its branches in England",
    "war": "The war drags on in eastern Ukraine",
    "grain": "Ships take grain from Ukraine",
    "hama": "Shells fall on Hama",
    "hamas": "Envoys meet Hamas in Cairo",
    "aids": "A new drug slows AIDS",
    "aid": "Trucks bring aid to the camps",
    "turkey": "Voters in Turkey choose mayors",
    "caicos": "A hurricane nears the Turks and Caicos",
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    wire = Wire(tmp_path_factory.mktemp("seeds") / "index")
    with closing(wire.index):
        for day, (key, title) in enumerate(NEWS.items()):
            wire.add(key, title, day)
        yield wire.queries


def browse(queries, *terms):
    return queries.browse(pb.BrowseRequest(scope=pb.Scope(terms=terms)), NEVER)


def suggested(queries, typed, *terms):
    request = pb.SuggestTermsRequest(typed=typed, scope=pb.Scope(terms=terms))
    return list(queries.suggest_terms(request, NEVER).suggestions)


@pytest.mark.parametrize(
    ("typed", "seeds", "holders"),
    [
        ("Saudi Arabia", ["Saudi Arabia"], "saudi riyadh"),
        ("United States", ["United States"], "states us"),
        ("us", ["us"], "states us"),
        ("South Sudan", ["South Sudan"], "juba truce"),
        ("floods in south sudan", ["floods", "south sudan"], "juba"),
        ("Sudan, South", ["Sudan", "South"], "juba truce kordofan"),
        ("Bank of England", ["Bank of England"], "rates bonds"),
        ("war in Ukraine", ["war", "Ukraine"], "war"),
        ('"war in Ukraine"', ["war in Ukraine"], ""),
        ('"buy bonds"', ["buy bonds"], "bonds"),
        ("Hama", ["Hama"], "hama"),
        ("Hamas", ["Hamas"], "hamas"),
        ("hamas", ["hamas"], "hamas"),
        ("AIDS", ["AIDS"], "aids"),
        ("aid", ["aid"], "aid"),
        ("Turkey", ["Turkey"], "turkey"),
        ("Turks and Caicos", ["Turks and Caicos"], "caicos"),
    ],
)
def test_a_phrase_is_read_as_it_was_meant(world, typed, seeds, holders):
    found = browse(world, typed)
    assert [seed.word for seed in found.seeds] == seeds
    assert {article.key for article in found.articles} == set(holders.split())
    assert browse(world, *(seed.query for seed in found.seeds)).articles == found.articles


def test_a_phrase_is_one_term_of_a_lattice_and_of_a_listing(world):
    scope = pb.Scope(terms=["South Sudan", "the"])
    (term,) = world.list_terms(pb.ListTermsRequest(scope=scope), NEVER).terms
    assert (term.word, term.articles) == ("South Sudan", 2)
    request = pb.BuildLatticeRequest(scope=scope, min_support=2)
    top = world.build_lattice(request, NEVER).concepts[0]
    assert (top.terms, top.support) == (["South Sudan"], 2)


@pytest.mark.parametrize("typed", ["of the", '"', "!?"])
def test_nothing_to_look_for_is_an_error(world, typed):
    with pytest.raises(UserError, match="stop words"):
        browse(world, typed)


def test_suggestions_complete_words_and_names_from_the_concepts_own_articles(world):
    assert suggested(world, "south s") == ["South Sudan"]
    assert suggested(world, "Ham") == ["Hama", "Hamas"]
    assert suggested(world, "Ham", "Cairo") == ["Hamas"]
    assert suggested(world, "Ukraine gr") == ["Ukraine grain"]
    assert suggested(world, "bank of") == ["Bank of England"]
    assert suggested(world, "%") == suggested(world, "") == []


def test_a_killed_articles_words_are_neither_found_nor_suggested(wire):
    wire.add("a", "Police name a suspect", body="He is Casper Quorvane, they said.")
    assert suggested(wire.queries, "quor") == ["Quorvane"]
    assert browse(wire.queries, "Casper Quorvane").articles
    wire.kill("a")
    assert not suggested(wire.queries, "quor")
    assert not browse(wire.queries, "Casper Quorvane").articles

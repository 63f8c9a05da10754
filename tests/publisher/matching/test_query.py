"""What a query matches, asked both of the search index and of one article at a time."""

import random
from contextlib import closing

import pytest

from newsloom.domain.errors import UserError
from newsloom.publisher.matching.article_words import words_in
from newsloom.publisher.matching.parser import parse_query, parse_words
from newsloom.publisher.matching.query import match
from newsloom.publisher.matching.query_index import QueryIndex
from tests.publisher.wire import Wire

NEWS = {
    "midway": "Shoppers return to Target after breach",
    "opening": "Target cuts its profit target",
    "shouted": ("TARGET TO OPEN STORES", "Officials at Target said so."),
    "company": "Shoppers Flock To Target Corp Sale",
    "common": "Libya is not the target of military action",
    "common-opening": "Target of military action is unclear",
    "common-styled": "Rebels Target Oil Port In Night Raid",
    "common-shouted": "BANK MISSES INFLATION TARGET",
    "common-below": ("Target practice resumes", "The navy resumed target practice."),
    "hama": "Tanks enter Hama",
    "hamas": "Hamas rejects truce",
    "hamas-shouted": "HAMAS HOLDS RALLY",
    "aids": "New drug slows AIDS, says WHO",
    "aid": "Who will send the aid that we used?",
    "turkey": "Quake shakes Turkey as US helps",
    "turks": "Storm nears the Turks and Caicos",
    "gates": "Bill Gates funds NGOs",
    "gate": "Floods breach the gate as Libyans flee",
    "label": "ANALYSIS-Floods test the best buy for farmers",
    "chain": "Shoppers Desert Best Buy Stores",
}


def records_in(wire):
    """Of each article that is still published, by key."""
    with wire.archive.read("main") as snapshot:
        records = snapshot.records(range(wire.sequence + 1)).values()
    return {record.article.key: record for record in records}


@pytest.fixture(scope="module")
def newspaper(tmp_path_factory):
    wire = Wire(tmp_path_factory.mktemp("newspaper"))
    with closing(wire.archive):
        texts = {name: (text, "") if isinstance(text, str) else text for name, text in NEWS.items()}
        yield wire, {wire.add(title, body=body): name for name, (title, body) in texts.items()}


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("name:Target", "midway opening shouted company"),
        ("name:target NOT shoppers", "opening shouted"),
        ("target military", "common common-opening"),
        ('name:"Best Buy"', "chain"),
        ('"best buys"', "label chain"),
        ("name:WHO", "aids"),
        ("Hama", "hama"),
        ("hama", "hama"),
        ("Hamas", "hamas hamas-shouted"),
        ("hamas", "hamas hamas-shouted"),
        ('"enter hamas"', ""),
        ("AIDS", "aids"),
        ("aid", "aid"),
        ("Turkey", "turkey"),
        ("turks", "turks"),
        ("US", "turkey"),
        ("use", "aid"),
        ("Gates", "gates"),
        ("gate", "gate"),
        ("NGO", "gates"),
        ("libyan", "gate"),
        ("flooding", "gate label"),
        ("Floods", "gate label"),
        ("(hama OR turkey) NOT quake", "hama"),
        ("NOT truce hamas", "hamas-shouted"),
        ("floods AND (gate OR NOT farmers)", "gate"),
    ],
)
def test_what_a_query_finds(newspaper, query, names):
    wire, name_of = newspaper
    found = wire.found(query=query)
    assert {name_of[key] for key in found} == set(names.split())
    tree = parse_query(query)
    assert sorted(key for key, words in records_in(wire).items() if match(tree, words)) == found
    if query.isalpha():
        assert wire.found(query) == found


def test_the_words_that_matched_are_the_articles_own(wire):
    key = wire.add("Floods in Hama anger Hamas", body="The flood cut off Bill Gates's aid.")
    words = records_in(wire)[key]
    for query, matched in (
        ("flooding hama", ["Floods", "flood", "Hama"]),
        ('(name:"Bill Gates" OR (aid quake)) NOT sport', ["Bill Gates"]),
        ("hamas NOT (aid NOT cuts)", ["Hamas", "cut"]),
        ("hamas NOT aid", []),
    ):
        assert match(parse_query(query), words) == matched


def test_search_and_matching_agree(wire):
    chance = random.Random(16)
    vocabulary = """target targets Target TARGET Hama Hamas aid aids AIDS of the US U.S. used NGOs
        NGO Libyan Libyans Corp iPhone Genève geneve İz straße 東京 地震 भूकंप 747 co-op Gates's
        aid\ue0003 \u0301 . - \" \n""".split(" ")
    vocabulary = [word.strip("\n") or "\n" for word in vocabulary if word]

    def text(most):
        words = " ".join(chance.choices(vocabulary, k=chance.randint(1, most)))
        return chance.choice([str, str, str, str.upper, str.title])(words)

    def query(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice(['"{}"', 'name:"{}"']).format(text(2).replace('"', ""))
        parts = [chance.choice(["", "", "NOT "]) + query(depth - 1) for _ in range(3)]
        return (
            f"({chance.choice([' AND ', ' OR ', ' OR ', ' ']).join(parts[chance.randrange(2) :])})"
        )

    keys = [wire.add(text(8), body=text(20)) for _ in range(80)]
    for key in keys[:10]:
        wire.revise(key, title=text(8))
    for key in keys[5:15]:
        wire.kill(key)
    articles, telling = records_in(wire), 0
    read = words_in([record.SerializeToString() for record in articles.values()])
    for _ in range(500):
        field, parse, typed = chance.choice(
            [
                ("query", parse_query, query(3)),
                ("query", parse_query, query(1)),
                ("q", parse_words, text(3)),
            ]
        )
        try:
            tree = parse(typed)
        except UserError:
            continue
        matching = sorted(key for key, words in articles.items() if match(tree, words))
        assert wire.found(**{field: typed}) == matching, typed
        index = QueryIndex()
        index.add(1, tree)
        candidates = {list(articles)[place] for place in index.candidates(read)}
        assert candidates >= set(matching), typed
        assert not index.candidates(words_in([b""]))
        telling += 0 < len(matching) < len(articles)
    assert telling > 150


def test_the_deepest_and_the_longest_queries_run(news):
    deepest = 'ferry NOT "a b" OR NOT c (' * 10 + '"ferry marigold"' + ")" * 10
    assert news.found(query=f"rescued {deepest.replace('OR NOT c', 'OR c NOT')}") == ["k2"]
    assert news.found(query="rescued " + " ".join(f"NOT w{n}" for n in range(63))) == ["k2"]
    assert news.found(query='"' + " ".join(f"w{n}" for n in range(64)) + '"') == []

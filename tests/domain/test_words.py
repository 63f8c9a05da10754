import random
from dataclasses import replace

import numpy as np
import pytest

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.key_names import name_sample
from newsloom.domain.terms import DIFFERENTIA, GENUS
from newsloom.domain.words import Words
from newsloom.preprocessor.analyzer import Analyzer


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


def weighed(analyzer, *texts, flags=DIFFERENTIA):
    """Every term is flagged, and weighs more than those after it."""
    articles = [Article(title=t.partition("|")[0], body=t.partition("|")[2]) for t in texts]
    batch = analyzer.analyze(articles)
    batch.terms["weight"] = 1 / np.arange(1, len(batch.terms) + 1)
    batch.terms["flags"] |= flags
    return batch


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Troops kill bin Laden in New York", ["bin Laden", "New York", "Troops"]),
        ("Quake leaves 39 dead", ["39 dead", "Quake"]),
        ("Death toll rises to 154", ["Death toll rises to 154"]),
        ("Bank faces $5 million lawsuit", ["$5 million lawsuit", "Bank"]),
        ("Oil prices rise on supply fears", ["Oil prices", "supply fears"]),
        ("Storm nears Cuba|Havana Harbour is shut", ["Cuba", "Havana Harbour", "Storm"]),
        ("|It left the United\nStates for Hong\nKong", ["United States", "Hong Kong"]),
        ("|It met the Bank of England on Oct. 31", ["Bank of England"]),
        ("|LAGOS (Vale) - They came, and said no. Ann Okafor/Vale", []),
        ("|Rescuers found no survivors", ["no survivors", "Rescuers"]),
        ("東京地震", ["東京地震"]),
        ("", []),
    ],
)
def test_differentia_read_as_phrases(analyzer, text, phrases):
    assert Words(weighed(analyzer, text)).differentia() == [phrases]


@pytest.mark.parametrize("style", [str, str.upper, str.title])
def test_a_headline_reads_alike_in_any_case(analyzer, style):
    batch = weighed(analyzer, style("New explosion rocks stricken Japanese nuclear reactor"))
    (phrases,) = Words(batch).differentia()
    assert list(map(str.lower, phrases)) == ["new explosion", "stricken japanese nuclear reactor"]


@pytest.mark.parametrize(
    ("title", "verb", "phrase"),
    [
        ("New explosion rocks stricken reactor", 2, "New explosion"),
        ("Mubarak resigns", 1, "Mubarak resigns"),
    ],
)
def test_a_new_verb_is_never_shown_alone(analyzer, title, verb, phrase):
    batch = weighed(analyzer, title, flags=0)
    batch.terms["flags"][verb] |= DIFFERENTIA
    assert Words(batch).differentia() == [[phrase]]


def test_other_languages_put_names_and_figures_first(analyzer):
    title = "Le séisme ne fait pas 154 morts à Port-Vila en 2024"
    batch = analyzer.analyze([Article(title=title, language="fr")])
    batch.terms["weight"] = 1
    batch.terms["flags"] |= DIFFERENTIA
    assert Words(batch).differentia() == [["154 morts", "Port-Vila", "séisme"]]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("149 killed in quake", "Rescue ends with 154 killed", "154 killed (was 149)"),
        ("Quake kills 12", "Death toll rises to 154", "Death toll rises to 154 (was 12)"),
        ("Fire destroys 300 homes", "Fire destroys 1,200 homes", "1,200 homes (was 300)"),
        ("Key rate at 4%", "Key rate rises to 4.5%", "Key rate rises to 4.5% (was 4%)"),
        ("Shares rise 2%", "Shares fall 3%", "Shares fall 3%"),
        ("149 injured in quake", "154 killed in quake", "154 killed"),
        ("Twelve killed in quake", "12 killed in quake", "12 killed"),
        ("Fire near 300 homes", "Fire burns 200 homes, nears 300 homes", "200 homes"),
    ],
)
def test_a_changed_figure_comes_first_with_the_earlier_one(analyzer, old, new, shown):
    words = Words(weighed(analyzer, old, new))
    assert words.news([0], [1]).differentia[1][0] == shown
    assert words.differentia()[1][0] == shown.partition(" (was")[0]


def test_genus_is_as_much_of_a_phrase_as_both_ends_have(analyzer):
    batch = weighed(analyzer, "Japan shuts a nuclear reactor", "Japan shuts old nuclear reactors")
    assert Words(batch).genus([0], [1]) == [["Japan", "nuclear reactors"]]


def test_topic_words_are_differentia_that_recur_in_a_child(analyzer):
    batch = weighed(analyzer, "Oil spill closes Port Averil", "The spill spreads")
    assert Words(batch).news([0], [1]).topic_words == [["Oil spill"], []]


def test_the_paper_shows_every_keyword_by_weight(analyzer):
    batch = weighed(analyzer, "flood, storm, fire, quake", "storms, fires, floods, drought")
    batch.terms["weight"] = [5, 1, 0, 9, 2, 9, 1, 9]
    batch.terms["flags"][4:6] |= GENUS
    words = Words(batch, None)
    assert words.differentia()[0] == ["quake", "flood", "storm", "fire"]
    assert words.genus([0], [1]) == [["floods", "storms", "fires"]]
    assert words.inherited()[1] == ["fires", "storms"]
    assert words.news([0], [1]).topic_words == [["flood", "storm", "fire"], []]


def test_any_text_gives_its_own_words(analyzer):
    chance = random.Random(2)
    pieces = [
        *"$€£%'’.,-/<>&@\n 0",
        "É",
        "東",
        "U.S.",
        "not",
        "of",
        "3",
        "1,5",
        "killed",
        "Oct",
        "A",
    ]
    texts = [
        "".join(
            chance.choice(pieces) + chance.choice(["", " "]) for _ in range(chance.randrange(300))
        )
        for _ in range(200)
    ]
    batch = weighed(analyzer, *(f"{text[:40]}|{text[40:]}" for text in texts))
    for article in batch.articles:
        article.language = "en"
    words, rows = Words(batch), list(range(200))
    news, genus = words.news(rows[:-1], rows[1:]), words.genus(rows, rows)
    for article, *lists in zip(batch.articles, news.differentia, genus, strict=True):
        text = " ".join(f"{article.title} {article.body}".split())
        assert all(p and p.partition(" (was ")[0] in text for shown in lists for p in shown)


def test_key_names_never_come_from_a_stray(analyzer):
    batch = weighed(analyzer, *["A flood warning is lifted"] * 3, "Profits rise at Zorbek")
    assert Words(batch).key_names() == ["flood warning"]


def test_key_names_are_read_from_news_across_the_thread():
    sample = name_sample(range(100), range(10, 100))
    assert (len(sample), sample[0], sample[-1]) == (20, 10, 99)
    assert name_sample([3, 4], []) == [3, 4]


def test_key_names_are_whole_and_not_repeated(analyzer):
    batch = weighed(
        analyzer, "Raid kills bin Laden", "Pakistan knew of bin Laden", "BIN LADEN BURIED", "Rain"
    )
    batch.terms["weight"] = 1
    assert Words(batch).key_names([0, 1, 2]) == ["bin Laden"]
    assert Words(batch).key_names([3]) == ["Rain"]


def test_key_names_drop_offices_and_what_only_one_article_has(analyzer):
    said = "|It quoted Federal Reserve Bank President Gerald Corrigan"
    batch = weighed(analyzer, said, said, said, f"{said} in Tuvalu")
    batch.terms["weight"] = np.arange(1, len(batch.terms) + 1)
    assert Words(batch).key_names() == ["Gerald Corrigan"]


def test_nothing_gives_nothing():
    words = Words(AnalyzedBatch.of([], []))
    assert words.differentia() == words.genus([], []) == words.news([], []).topic_words == []
    assert words.key_names() == []


def test_terms_of_another_text_are_refused(analyzer):
    with pytest.raises(ValueError, match="do not fit"):
        Words(replace(weighed(analyzer, "a long headline"), articles=[Article()]))


def test_genus_agrees_with_sets(analyzer):
    chance = random.Random(1)
    vocabulary = [f"w{number}x" for number in range(60)]
    texts = [chance.sample(vocabulary, chance.randrange(40)) for _ in range(40)]
    batch = weighed(analyzer, *map(" ".join, texts))
    batch.terms["weight"] = [chance.randrange(4) for _ in batch.terms]
    weights = [
        dict(zip(text, batch.terms_of(row)["weight"], strict=True))
        for row, text in enumerate(texts)
    ]
    arcs = [(chance.randrange(40), chance.randrange(40)) for _ in range(300)]
    found = Words(batch, None).genus(*zip(*arcs, strict=True))
    for (parent, child), genus in zip(arcs, found, strict=True):
        score = {
            w: x * weights[parent][w] for w, x in weights[child].items() if w in weights[parent]
        }
        assert genus == sorted(score, key=lambda word: -score[word])


def test_several_threads_get_the_key_names_that_each_would_alone(analyzer):
    texts = ["Corrigan visits Lima", "Rain in Lima", "flood warning stays", "flood warning ends"]
    words = Words(weighed(analyzer, *texts, "Talks with Corrigan|Gerald Corrigan left Lima."))
    threads = [[0, 1], [], [2, 3], [0, 4], [1], [3, 0, 2]]
    rows = np.array([row for thread in threads for row in thread])
    together = words.key_names_of_each(rows, list(map(len, threads)))
    assert together == list(map(words.key_names, threads))
    assert together[:3] == [["Lima"], [], ["flood warning"]]

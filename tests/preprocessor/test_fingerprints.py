import random

import pytest

from newsloom.domain.terms import CAPITALS, DIGEST, SINCE_FORMAT_1, TABLE, TITLE_CASE

ITEMS = [
    "Rescuers reached the Tarn valley after floods cut roads near Albi.",
    "Voters in Peru chose Ana Rojas as mayor, early counts showed.",
    "The carmaker Voltra recalled trucks over faulty brakes in Ohio.",
    "Striking dockers at Hamburg accepted wage offers from Nordhafen.",
    "Astronomers in Chile spotted a comet beyond Saturn last night.",
]
STORY = [
    "Rescuers reached the Tarn valley after floods cut roads near Albi.",
    "The floods closed schools across the Tarn, officials in Albi said.",
    "Rescuers from Toulouse searched the valley for stranded drivers.",
    "Roads into Albi should reopen once the Tarn falls, engineers said.",
    "Forecasters in Toulouse expect more floods in the valley soon.",
]


@pytest.mark.parametrize(
    ("title", "body", "form"),
    [
        ("Floods cut roads in France", "\n\n".join(STORY), 0),
        ("FLOODS CUT 3 ROADS", "", CAPITALS),
        ("Floods Cut Roads in the South", "", TITLE_CASE),
        ("Barack Obama meets Vladimir Putin", "", 0),
        ("東京で地震", "", 0),
        ("", "Shr 34 cts vs 19 cts\nNet 807,000 vs 858,000\nRevs 12.1 mln vs 9.8 mln", TABLE),
        ("Morning summary", "\n\n".join(ITEMS), DIGEST),
        ("Morning summary", "\n".join(f"- {item}" for item in ITEMS), DIGEST),
    ],
)
def test_form(read, title, body, form):
    assert read(title, body).traits["form"] == form | SINCE_FORMAT_1


def test_the_headline_hash_keeps_words_and_order(read):
    titles = ["Dog bites man", "Man bites dog", "Dog bit man", "Dog bites a man", ""]
    hashes = [read(title, "Some text").traits["headline"] for title in titles]
    assert len(set(hashes)) == len(titles)
    assert hashes[-1] == 0
    assert read("DOG BITES MAN!").traits["headline"] == hashes[0]


def test_the_sketch_is_near_for_a_reprint_and_far_otherwise(read):
    chance = random.Random(2)
    text, other = (" ".join(f"w{chance.randrange(999)}" for _ in range(600)) for _ in range(2))

    def distance(body):
        return int(read("", text).traits["sketch"] ^ read("", body).traits["sketch"]).bit_count()

    assert distance(text.upper()) == 0
    assert distance(f"{text} Reporting by staff") <= 6
    assert distance(other) >= 20

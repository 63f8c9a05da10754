import pytest
from textblob.en import lexicon

from newsloom.domain.bundled import english_tags
from newsloom.domain.terms import IN_LEAD, IN_TITLE, NAME, NEGATION, NUMBER


def test_words_of_grammar_are_dropped_and_news_words_kept(read):
    assert read("The fire and the bill in a state").words == ["fire", "bill", "state"]


@pytest.mark.parametrize(
    "spellings",
    [
        ("flood", "floods", "Flooding", "FLOODED"),
        ("Russia", "Russian", "Russia's", "Russia’s", "RUSSIANS"),
        ("U.S.", "US", "United States", "U.S", "u.s.", "USA", "UNITED\nSTATES", "American"),
        ("U.N.", "UN", "United Nations"),
        ("Erdoğan", "Erdogan", "ERDOĞAN", "Erdog\u0306an"),
        ("O'Brien", "O’Brien", "O‘Brien", "O'BRIEN"),
        ("TWA", "<TWA>", "<TWA.N>"),
        ("1,000", "1000", "1000.0", "１０００", "$1,000"),
        ("2.6", "2.60", "2.6bn"),
        ("7", "seven", "7th", "٧"),
        ("not", "didn't", "WON’T", "cannot"),
        ("sell", "sold"),
        ("minister", "min\u00adister", "ｍｉｎｉｓｔｅｒ"),
    ],
)
def test_spellings_of_one_term_fall_together(read, spellings):
    ids = {tuple(read(spelling).ids) for spelling in spellings}
    assert len(ids) == 1
    assert len(ids.pop()) == 1


@pytest.mark.parametrize(
    ("one", "other"), [("2.6", "26"), ("2.6", "2.7"), ("-0.3", "0.3"), ("1,000", "1"), ("5G", "5")]
)
def test_different_numbers_stay_apart(read, one, other):
    assert read(one).ids != read(other).ids


def test_numbers_follow_the_language(read):
    assert read("1.000 2,5", language="de").ids == read("1,000 2.5").ids
    spaced = read("34 000, 1\u202f200\u00a0300,5 2023 100", language="fr")
    assert spaced.ids == read("34,000, 1,200,300.5 2023 100").ids


def test_a_number_is_spelled_with_what_it_counts(read):
    found = read("Storm left 39 dead on March 3, 2021 and cost £5 million, 4% of output")
    assert found.flagged(NUMBER) == ["39 dead", "March 3", "2021", "£5 million", "4%"]


def test_negations_are_terms(read):
    assert read("He didn't go, and never will").flagged(NEGATION) == ["didn't", "never"]


def test_a_flash_in_capitals_has_the_terms_of_its_story(read):
    title = "US says Russia's Gazprom won't cut gas by 2.5 pct"
    flash, story = read(title.upper()), read(title)
    assert flash.ids == story.ids
    assert flash.traits["headline"] == story.traits["headline"]


@pytest.mark.parametrize(
    ("title", "body", "names"),
    [
        ("Police question Smith", "Witnesses saw him. Officers left.", ["Smith"]),
        ("", "They met Mr. Brown at the IMF on Tuesday.", ["Brown", "IMF"]),
        ("Apple Cuts Phone Prices", "", []),
        ("Apple Cuts Phone Prices", "Buyers cheered as Apple cut prices.", ["Apple"]),
        ("APPLE <AAPL> CUTS PRICES", "Buyers cheered as Apple cut prices.", ["Apple", "AAPL"]),
        ("Fukushima Plant Leaks In Japan", "", ["Fukushima", "Japan"]),
        ("Troops kill bin Laden", "", ["bin", "Laden"]),
        ("Sales of the iPhone at AT&T slow", "", ["iPhone", "AT&T"]),
        ("WHO warns those who told us", "", ["WHO"]),
        ("", "A turkey dinner. READ MORE below", []),
    ],
)
def test_names_are_the_words_whose_capitals_say_something(read, title, body, names):
    assert read(title, body).flagged(NAME) == names


def test_the_most_readable_spelling_is_chosen(read):
    found = read("SMITH RAISES RATES", "Rates rose, as John Smith raised rates.")
    assert found.words == ["Smith", "raised", "rates", "rose", "John"]


def test_title_and_lead_are_told_apart(read):
    found = read("flood", "flood rain " + "the " * 48 + "drought")
    assert found.flagged(IN_TITLE) == ["flood"]
    assert found.flagged(IN_LEAD) == ["flood", "rain"]


def test_links_and_data_are_no_words(read):
    assert read("", f"Photos https://t.example/Ab3?x=1 {'Zm9v' * 40} online").words == [
        "Photos",
        "online",
    ]


def test_counts_saturate(read):
    found = read("go " * 70_000)
    assert found.terms["go"]["count"] == found.traits["title_words"] == 65_535
    assert found.traits["words"] == 70_000


def test_the_lexicon_is_the_one_that_textblob_itself_reads():
    assert english_tags() == dict(lexicon.items())

import pytest


def term(read, title, spelling, body="", **more):
    return int(read(title, body, **more).terms[spelling]["id"])


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Hamas", "Hama"),
        ("AIDS", "aid"),
        ("Aids", "aid"),
        ("Turks and Caicos", "Turkey"),
        ("Turks & Caicos", "Turks"),
        ("Indian Ocean", "India"),
        ("France", "francs"),
        ("Boeing", "BoE"),
        ("ISIS", "ISI"),
        ("MERS", "Mer"),
        ("Williams", "William"),
        ("Morales", "moral"),
        ("Manning", "man"),
        ("Gates", "gates"),
        ("Sessions", "session"),
        ("Skilling", "skill"),
        ("Marie", "Mary"),
        ("CARES", "care"),
    ],
)
def test_a_name_is_not_stemmed_into_another_word(read, name, other):
    assert term(read, f"A report on {name} is out", name) not in read(f"Of {other} it tells").ids


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Palestinians", "Palestinian"),
        ("Russia", "Russians"),
        ("Turks", "Turkey"),
        ("Democrats", "Democrat"),
        ("Tories", "Tory"),
        ("Olympics", "Olympic"),
        ("Houthis", "Houthi"),
        ("Sunnis", "Sunni"),
        ("Buddhists", "Buddhist"),
        ("Rohingyas", "Rohingya"),
        ("Uyghurs", "Uyghur"),
        ("Oscars", "Oscar"),
        ("IPOs", "IPO"),
        ("Ministers", "minister"),
        ("Elections", "elected"),
        ("euros", "Euro"),
        ("Mers", "MERS"),
        ("Aids", "AIDS"),
    ],
)
def test_plurals_peoples_and_ordinary_words_still_match(read, one, other):
    assert read(f"A report on {one} is out").ids == read(f"A report on {other} is out").ids


@pytest.mark.parametrize("name", ["Hamas", "Hama", "Boeing", "AIDS", "MERS", "Kerry", "Morales"])
def test_a_name_is_one_term_however_its_headline_is_written(read, name):
    expected = term(read, f"Talks on {name} end", name)
    for title in (f"{name} talks end", f"Talks On {name} End", f"Talks on {name}'s role end"):
        assert term(read, title, name) == expected
    assert expected in read(f"TALKS ON {name.upper()} END").ids
    assert expected in read(f"New UN {name} talks end").ids


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Gates's fund grows", ""),
        ("Gates says the fund will grow", ""),
        ("Gates Foundation plans to grow", ""),
        ("Gates Plans Bigger Fund", "It will grow, Bill Gates wrote."),
        ("GATES PLANS BIGGER FUND", "It will grow, Bill Gates wrote."),
    ],
)
def test_where_a_capital_says_nothing_grammar_or_the_body_tells_a_name(read, title, body):
    found = read(title, body).ids
    assert term(read, "A fund for Gates", "Gates") in found
    assert read("gate").ids[0] not in found


@pytest.mark.parametrize(
    "title", ["Banks cut jobs as rights expire", "Miners accused of fighting aids rivals"]
)
def test_a_capital_of_style_makes_no_name(read, title):
    assert read(title.title()).ids == read(title).ids == read(title.lower()).ids


def test_one_article_can_hold_the_name_and_the_word(read):
    assert read("Police met Gates at the gates").words == ["Police", "met", "Gates", "gates"]


def test_an_acronym_is_kept_whole_in_other_languages(read):
    acronym = term(read, "Informe sobre CASA hoy", "CASA", language="es")
    assert acronym not in read("las casas y los casos", language="es").ids


@pytest.mark.parametrize("profile", ["paper", "porter"])
def test_the_papers_stem_every_word(read, profile):
    assert read("Of AIDS and Hamas", profile=profile).ids == read("aid Hama", profile=profile).ids

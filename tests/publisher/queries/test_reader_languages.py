import pytest

from newsloom.client import Client
from newsloom.publisher.reader_languages import parse
from newsloom.threader.profile import Profile
from tests.multilingual import ROWS, TITLES
from tests.publisher.wire import Wire, serving

MAIN = "/v1/channels/main"
QUAKE = f"{MAIN}/threads/1"


@pytest.fixture
def served(tmp_path):
    wire = Wire(tmp_path, Profile.named())
    for row in ROWS:
        wire.add(row["title"], language=row["language"], source=row["source"])
    with serving(wire) as served:
        served.wire = wire
        yield served
    wire.archive.close()


def get(served, path, language="", **query):
    answer = served.http.get(path, params=query, headers={"Accept-Language": language})
    return answer.raise_for_status().json()


def titles_in(language):
    return {title for name, title in TITLES.items() if name.startswith(f"quake-{language}")}


@pytest.mark.parametrize(
    ("header", "languages"),
    [
        ("fr-CH, fr;q=0.9, en;q=0.8, *;q=0.5", ("fr", "en")),
        ("en;q=0.2,NB-no , de;q=0", ("no", "en")),
        ("fr;q=high, ;;, pt_BR", ("pt",)),
        ("", ()),
    ],
)
def test_the_header_is_read_by_its_weights(header, languages):
    assert parse(header) == languages


@pytest.mark.parametrize(
    ("asked", "given"), [("fr-CA", "fr"), ("ja, ar;q=0.5", "ar"), ("ja", "en"), ("", "en")]
)
def test_titles_digest_and_catch_up_are_in_the_readers_language(served, asked, given):
    thread = get(served, QUAKE, asked)["thread"]
    assert thread["languages"] == ["en", "fr", "de", "ru", "ar", "zh"]
    assert thread["language"] == given
    for order in ("top", "largest"):
        first = get(served, f"{MAIN}/threads", asked, order=order)["threads"][0]
        assert {thread["title"], first["title"], first["latest_title"]} <= titles_in(given)
    days = get(served, f"{QUAKE}/digest", asked)["days"]
    digest = {one["quote"]["title"] for day in days for one in day["developments"]}
    assert digest and digest <= titles_in(given)
    told = {one["text"] for one in get(served, f"{QUAKE}/catch-up", asked, after=0)["sentences"]}
    assert told and told <= titles_in(given)
    with Client(served.grpc_address, language=asked) as client:
        assert client.thread(1).thread.title == thread["title"]


def test_catching_up_tells_a_development_once_and_in_another_language_if_it_must(served):
    def told(language, after):
        news = get(served, f"{QUAKE}/catch-up", language, after=after)
        return [one["text"] for one in news["sentences"]]

    before = list(TITLES).index("quake-en2")
    assert told("fr", before) == [TITLES["quake-fr2"]]
    assert told("de", before) == told("en", before) == [TITLES["quake-en2"]]
    assert told("fr", before + 1) == []


def test_a_kill_takes_its_language_away(served):
    assert "ar" in get(served, "/v1/channels")["channels"][0]["languages"]
    assert get(served, QUAKE, "ar")["thread"]["title"] == TITLES["quake-ar"]
    served.wire.kill(f"k{list(TITLES).index('quake-ar') + 1}")
    thread = get(served, QUAKE, "ar")["thread"]
    assert "ar" not in thread["languages"] and thread["title"] in titles_in("en")
    assert "ar" not in get(served, "/v1/channels")["channels"][0]["languages"]


def test_an_editors_title_is_for_every_reader(served):
    served.wire.command(rename={"thread": 1, "title": "Chile"})
    assert get(served, QUAKE, "fr")["thread"]["title"] == "Chile"

import csv
import gc
import io
import json
import random
import subprocess
import sys
from collections import defaultdict
from datetime import date, datetime
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lxml import html

import newsloom
from newsloom.sample import ARTICLES
from tests.support import NEWSLOOM

ROWS = [json.loads(line) for line in ARTICLES.read_text().splitlines()]
FERRY = [
    {"id": 7, "title": "Ferry Marigold runs aground near Port Selby", "date": "2025-03-03T08:00"},
    {
        "id": 8,
        "title": "Ferry Marigold passengers rescued near Port Selby",
        "date": "2025-03-03T09:00",
    },
    {"id": 9, "title": "Norland Bank raises interest rates", "date": "2025-03-03T10:00"},
]
PLAIN = {"profile": "paper"}  # it links by plain cosine, so no test hangs on the fitted model


def printed(*arguments, rows=None):
    given = rows and "".join(f"{json.dumps(row)}\n" for row in rows).encode()
    return subprocess.check_output([*NEWSLOOM, *map(str, arguments)], input=given)


def column(articles, name):
    return [article[name] for article in articles]


def places(articles):
    return [(each["thread"], each["event"], each["parents"]) for each in articles]


@pytest.fixture(scope="module")
def threaded():
    return newsloom.thread(ROWS)


def test_it_gives_what_the_command_prints_in_the_order_of_the_input(threaded):
    lines = printed("thread", ARTICLES, "--format", "jsonl").splitlines()
    expected = {record["id"]: record for record in map(json.loads, lines)}
    assert threaded.articles == [expected[row["id"]] | row | {"left_out": None} for row in ROWS]
    distinct = list({row["published"]: row for row in ROWS}.values())
    shuffled = random.Random(1).sample(distinct, len(distinct))
    articles = newsloom.thread(iter(shuffled)).articles
    assert column(articles, "id") == column(shuffled, "id")
    assert sorted(articles, key=lambda each: each["id"]) == newsloom.thread(distinct).articles


def test_threads_have_titles_and_members(threaded):
    members = defaultdict(list)
    for article in threaded.articles:
        members[article["thread"]].append(article)
    assert len(threaded.threads) == len(members)
    for thread in threaded.threads:
        own = members[thread["id"]]
        assert thread["articles"] == column(own, "id")
        assert any(title.endswith(thread["title"]) for title in column(own, "title"))
        assert (thread["first"], thread["latest"]) == (own[0]["published"], own[-1]["published"])
    largest = threaded.threads[0]
    assert largest["reports"] == max(column(threaded.threads, "reports"))
    assert str(threaded).startswith(threaded.tree(largest["id"]))
    assert largest["title"] in repr(threaded)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_a_frame_gives_the_same(threaded, frame):
    dated = [row | {"published": datetime.fromisoformat(row["published"])} for row in ROWS]
    articles = newsloom.thread(frame(dated)).articles
    assert places(articles) == places(threaded.articles)
    assert column(articles, "published") == column(dated, "published")
    assert frame(articles).__class__ is frame


def test_missing_values_arrays_and_the_index_of_a_pandas_frame():
    frame = pd.DataFrame(FERRY).set_index("id")
    frame["date"] = pd.to_datetime(frame["date"]).dt.tz_localize("Europe/Paris")
    frame["body"], frame["source"] = np.nan, pd.array(["Post", pd.NA, pd.NA], "string")
    frame["updated"], frame["embargo"], frame[0] = pd.NaT, np.nan, 1.5
    frame["tags"] = [np.array(["sea"]), np.array(["sea", "rescue"]), np.array([])]
    result = newsloom.thread(frame, category="sea", **PLAIN)
    assert column(result.articles, "left_out") == [None, None, "filtered"]
    assert (result.articles[1]["parents"][0]["id"], result.articles[1][0]) == (7, 1.5)
    assert result.articles[0]["published"] == "2025-03-03T07:00:00Z"
    assert "nan" not in str(result).lower() and "<NA>" not in str(result)
    with pytest.raises(ValueError, match="more than one column named 'title'"):
        newsloom.thread(pd.concat([frame, frame["title"]], axis=1))


@pytest.mark.parametrize(
    "kind", [int, str, float, np.int32, lambda number: UUID(int=number), lambda number: (1, number)]
)
def test_ids_keep_their_type_wherever_they_appear(kind):
    rows = [
        {"doc_id": kind(row["id"]), "title": row["title"], "date": row["date"]} for row in FERRY
    ]
    result = newsloom.thread(rows, **PLAIN)
    first, second, _ = result.articles
    for id in (
        first["id"],
        first["doc_id"],
        second["parents"][0]["id"],
        result.threads[0]["articles"][0],
    ):
        assert id is rows[0]["doc_id"]


def test_rows_with_no_ids_go_by_their_numbers_and_no_column_is_lost():
    rows = [
        {"Overskrift": row["title"], "event": "mine", "date": row["date"]} for row in FERRY[::-1]
    ]
    before = json.dumps(rows)
    articles = newsloom.thread(rows, columns={"title": "Overskrift"}, **PLAIN).articles
    assert (column(articles, "id"), articles[1]["parents"][0]["id"]) == ([0, 1, 2], 2)
    assert column(articles, "input_event") == ["mine"] * 3
    assert column(articles, "title") == column(articles, "Overskrift")
    assert json.dumps(rows) == before


EVENTFUL = [
    *FERRY,
    FERRY[0],
    {"id": 9, "status": "canceled", "date": "2025-03-03T11:00"},
    {"id": 10, "title": "Zorblax merger agreed", "embargo_until": "2999-01-01T00:00Z"},
    {"id": 11, "title": "Harvest festival begins", "date": "the day after"},
]


def test_a_row_that_is_left_out_keeps_its_place_and_says_why():
    with pytest.warns(UserWarning, match="row 6: 'the day after' is not a date") as caught:
        result = newsloom.thread(EVENTFUL, **PLAIN)
    assert (caught[0].filename, len(result.problems)) == (__file__, 1)
    assert column(result.articles, "id") == column(EVENTFUL, "id")
    assert column(result.articles, "left_out") == [
        *(None, None, "withdrawn", "repeated", "withdrawn", "embargoed", "unreadable")
    ]
    assert column(result.articles, "thread") == [1, 1, None, 1, None, None, None]
    shown = f"{result.articles}{result.threads}{result}{result._repr_html_()}"
    assert "Norland" not in shown and "Zorblax" not in shown


def test_settings_are_the_commands(monkeypatch):
    def arcs(**settings):
        return sum(map(len, column(newsloom.thread(FERRY, **settings).articles, "parents")))

    monkeypatch.setenv("NEWSLOOM_THREADER_PROFILE", "paper")
    assert (arcs(), arcs(threshold=0.99), arcs(since=datetime(2025, 3, 3, 8, 30))) == (1, 0, 0)
    rows = [{"title": "Ferry aground", "date": "03/04/2025 12:00"}]
    result = newsloom.thread(rows, date_order="dmy", zone="Asia/Tokyo", until=date(2025, 4, 3))
    assert result.articles[0]["published"] == "2025-04-03T03:00:00Z"


@pytest.mark.parametrize(
    ("rows", "settings", "error", "message"),
    [
        ("news.csv", {}, TypeError, "a list of dicts"),
        (["Ferry aground"], {}, TypeError, "a row must be a dict"),
        ([{"Overskrift": "Ferry"}], {}, ValueError, "columns={'title': 'NAME'}"),
        ([{"title": "Ferry", "date": "03/04/2025"}], {}, ValueError, "date_order='dmy'"),
        (FERRY, {"window": "wide"}, ValueError, "^window"),
        (FERRY, {"zone": "Mars"}, ValueError, "not a time zone"),
    ],
)
def test_mistakes_are_explained_and_leave_the_process_as_it_was(rows, settings, error, message):
    before = gc.isenabled(), sys.getswitchinterval()
    with pytest.raises(error, match=message):
        newsloom.thread(rows, **settings)
    assert (gc.isenabled(), sys.getswitchinterval()) == before


def test_no_rows_give_no_results():
    for result in (
        newsloom.thread([]),
        newsloom.thread(pd.DataFrame()),
        newsloom.Threader().result(),
    ):
        assert (result.articles, result.threads, repr(result)) == (
            [],
            [],
            "0 articles in 0 threads",
        )
    assert newsloom.chains([]) == []


def test_a_notebook_shows_a_tree_whose_text_stays_text():
    source = "<img src=x onerror=alert(1)></pre>"
    rows = [row | {"title": f"{row['title']} & 1 < 2", "source": source} for row in FERRY]
    chains = newsloom.chains(
        [row | {"title": source + row["title"]} for row in FERRY], score=[[7, 8]]
    )
    for result in chains, newsloom.thread(rows, **PLAIN):
        page = html.fromstring(result._repr_html_())
        tags = {element.tag for element in page.iter()}
        assert tags == {"div", "p", "details", "summary", "b", "small", "pre"}
        assert FERRY[1]["title"] in page.findtext("details/pre")
    assert page.findtext("details/summary/b").endswith(" & 1 < 2")


def test_one_at_a_time_comes_to_the_same(threaded):
    threader = newsloom.Threader()
    for count, row in enumerate(ROWS, 1):
        added = threader.add(row)
        if count % 20 == 0:
            early = threader.result()
            now = threader.result().articles[-1]
            assert {name: now[name] for name in added if name != "parents"} | {
                "parents": added["parents"]
            } == added
            assert column(added["parents"], "id") == column(now["parents"], "id")
    assert threader.result().articles == threaded.articles
    assert len(early.articles) == 100
    again = [threader.add(row) for row in ROWS]
    assert column(again, "thread") == column(threaded.articles, "thread")


def test_one_at_a_time_obeys_kills_and_embargoes(monkeypatch):
    threader = newsloom.Threader(**PLAIN)
    added = [threader.add(row) for row in EVENTFUL[:-1]]
    assert column(added, "left_out") == [None, None, None, "repeated", "withdrawn", "embargoed"]
    assert column(added, "thread") == [1, 1, 3, 1, None, None]
    with pytest.raises(ValueError, match="is not a date"):
        threader.add(EVENTFUL[-1])
    monkeypatch.setattr("newsloom.app.library.threader.now_ms", lambda: 33 * 10**12)
    assert threader.add(FERRY[1] | {"title": f"{FERRY[1]['title']} at dawn"})["thread"] == 1
    assert column(threader.result().articles, "left_out") == [
        *(None, "repeated", "withdrawn", "repeated", "withdrawn", None, None)
    ]


def test_chains_are_the_commands_with_the_callers_rows():
    rows = [row | {"id": number, "desk": "home"} for number, row in enumerate(ROWS)]
    lines = printed("chains", "-", "--top", 3, "--format", "jsonl", rows=rows).splitlines()
    found = newsloom.chains(pd.DataFrame(rows), top=3)
    assert [(chain["articles"], chain["coherence"]) for chain in found] == [
        (list(map(int, chain["articles"])), chain["coherence"]) for chain in map(json.loads, lines)
    ]
    best = found[0]["articles"]
    assert column(found[0]["steps"], "body") == [rows[number]["body"] for number in best]
    assert newsloom.chains(rows, score=[best])[0]["articles"] == best
    (connected,) = newsloom.chains(rows, connect=(best[0], best[-1]))
    assert (connected["articles"][0], connected["articles"][-1]) == (best[0], best[-1])
    with pytest.raises(ValueError, match="only one of terms, connect and score"):
        newsloom.chains(FERRY, terms="ferry", connect=(7, 8))


def test_importing_loads_nothing_and_using_needs_no_frames():
    script = """if True:
        import sys
        before = set(sys.modules)
        import newsloom
        assert set(sys.modules) - before == {"newsloom"}
        newsloom.thread, newsloom.chains
        assert not {"pandas", "polars"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_csv_is_safe_in_a_spreadsheet():
    risky = {
        "id": "=1+1",
        "title": '@SUM(A1);=cmd|" Ferry Marigold, Port Selby café',
        "source": "-2\n+3",
    }
    table = printed(
        "thread", "-", "--format", "csv", "--profile", "paper", rows=[FERRY[0] | risky, *FERRY[1:]]
    )
    assert table.startswith(b"\xef\xbb\xbfid,")
    first, second, third = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (first["id"], first["source"], second["parents"]) == ("'=1+1", "'-2 +3", "'=1+1")
    assert first["title"] == "'@SUM(A1);'=cmd|\" Ferry Marigold, Port Selby café"
    assert first["thread_title"] == second["thread_title"] in (first["title"], second["title"])
    assert column([first, second, third], "thread_articles") == ["2", "2", "1"]

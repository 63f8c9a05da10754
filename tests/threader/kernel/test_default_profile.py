"""What the default profile promises, on small model-written wires."""

import random

import pytest

from newsloom.contracts.articles_pb2 import PRECISION_RECEIPT
from newsloom.domain.breaking import breaking_now
from newsloom.threader.profile import Profile
from tests.threader.wires import (
    FERRY,
    INQUIRY,
    OTHERS,
    SEARCH,
    Harness,
    analyzer,
    article,
    invented_word,
    noise,
    threaded,
)


def test_a_follow_up_joins_its_story_and_says_what_is_new_for_it():
    harness = Harness()
    harness.add(article("court", "Farmer cleared of manslaughter", "A jury acquitted a shepherd."))
    harness.add(article("ferry", *FERRY, 10), article("search", *SEARCH, 600))
    assert set(harness.arcs) == {("ferry", "search")}
    record = harness.records["search"]
    assert "manslaughter" in record.differentia  # old to the window, but new to the thread
    assert "Port Averil ferry" in record.genus[0]
    assert not set(record.genus) & set(record.differentia)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        FERRY,
        ("Passenger ferry capsizes off Port Averil", FERRY[1]),
        (FERRY[0], FERRY[1] + " Reporting by Lena Voss."),
    ],
    ids=["verbatim", "retitled", "with a byline"],
)
def test_a_reprint_is_a_copy_and_counts_once(title, body):
    harness = Harness()
    first = harness.add(article("ferry", *FERRY))[0].threads[0]
    again = harness.add(article("reprint", title, body, 5, source="Courier"))[0].threads[0]
    assert harness.places["reprint"]["copy_of"] == "ferry"
    assert harness.places["reprint"]["event"] == harness.places["ferry"]["event"]
    assert again == first


@pytest.mark.parametrize(
    ("old", "new", "shown"), [("12", "15", "15"), ("was arrested", "was not arrested", "not")]
)
def test_a_changed_fact_is_no_copy_and_shows_as_new(old, new, shown):
    harness = Harness()
    harness.add(
        article("ferry", *FERRY), article("b", *(text.replace(old, new) for text in FERRY), 5)
    )
    assert harness.places["b"]["copy_of"] == ""
    assert harness.places["b"]["event"] == harness.places["ferry"]["event"]
    assert any(shown in phrase.split() for phrase in harness.records["b"].differentia)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Tornau beats Averil in cup final", "Averil beats Tornau in cup final"),
        ("Blast at Tornau mill: 3 dead, 8 hurt", "Blast at Tornau mill: 8 dead, 3 hurt"),
        ("Tornau mayor will not resign", "Tornau mayor will resign"),
    ],
)
def test_the_same_words_saying_something_else_are_no_copy(one, other):
    assert threaded([article("a", one), article("b", other, minutes=1)]).copy_of[1] == -1


def test_an_original_that_arrives_after_its_reprints_takes_their_place():
    harness = Harness()
    harness.add(article("b", *FERRY, 10), article("c", *FERRY, 20), article("a", *FERRY, 0))
    assert {key: place["copy_of"] for key, place in harness.places.items()} == {
        "a": "",
        "b": "a",
        "c": "a",
    }
    assert harness.threads[harness.thread_of("a")].reports == 1


def test_a_late_article_becomes_a_parent():
    harness = Harness()
    harness.add(article("search", *SEARCH, 600), article("ferry", *FERRY, 0))
    assert set(harness.arcs) == {("ferry", "search")}


def test_a_story_outlives_a_busy_window():
    harness = Harness(Profile.named(window=30))
    harness.add(article("ferry", *FERRY), article("search", *SEARCH, 600), *noise(200, 700))
    harness.restart()
    harness.add(article("inquiry", *INQUIRY, 3000))
    assert harness.thread_of("inquiry") == harness.thread_of("ferry")
    assert len(harness.tables["window"]) <= 45


def test_a_thread_silent_past_the_horizon_is_let_go():
    harness = Harness(Profile.named(window=10))
    harness.add(article("ferry", *FERRY), article("search", *SEARCH, 600), *noise(20, 700))
    (update,) = harness.add(article("late", *OTHERS[0], 61 * 24 * 60))
    assert {"ferry", "search"} <= set(update.retired_keys)


def test_a_flash_in_capitals_joins_its_full_story():
    flash = article("flash", "FERRY CAPSIZES OFF PORT AVERIL - COASTGUARD")
    found = threaded([flash, *noise(20, 1), article("ferry", *FERRY, 30)])
    assert found.event[0] == found.event[-1]
    assert found.titles[found.thread[0]] == len(found.thread) - 1


def test_a_footer_links_nothing():
    footer = (
        " We use cookies to personalise content and adverts, provide social media features and "
        "analyse our traffic. Subscribe to the Courier newsletter for unlimited digital access. "
        "Copyright Northgate Media Group, all rights reserved."
    )
    wire = [article(f"a{n}", title, body + footer, n) for n, (title, body) in enumerate(OTHERS)]
    assert len(set(threaded(wire).thread)) == len(OTHERS)


def earnings(count, minutes_apart):
    rng = random.Random(count)
    for n in range(count):
        name, (a, b, c) = invented_word(rng).title(), rng.sample(range(2, 99), 3)
        yield article(
            f"e{n}",
            f"{name} Corp quarterly profit rises {a} percent",
            f"{name} Corp said net profit rose {a} percent in the fourth quarter to {b} million "
            f"dollars. Revenue was {c} million dollars, and the dividend is unchanged.",
            n * minutes_apart,
        )


def test_different_companies_earnings_are_different_threads_and_become_routine():
    found = threaded(list(earnings(60, 60)))
    assert len(set(found.thread)) == 60
    assert found.routine[-20:].all()


@pytest.mark.parametrize(
    "title",
    [
        "Northgate Income Trust - Net Asset Value(s)",
        "Verrin Holdings Declares Quarterly Cash Dividend",
        "Torvane Systems to Present at Harwick Technology Conference",
        "Averil Lines Announces First Quarter 2025 Financial Results",
        "TABLE-Tornau Steel 9-month group results",
        "Selby stocks - Factors to watch on March 4",
        "DIARY - Top economic events to April 9",
    ],
)
def test_a_routine_item_is_known_from_the_first(title):
    assert threaded([article("a", title)]).routine[0]


def test_news_of_companies_is_not_routine_and_takes_in_no_filing():
    titles = [
        "Averil Lines chief resigns after ferry disaster",
        "Averil Lines Declares Quarterly Cash Dividend",
        "Averil Lines names new chief after ferry disaster",
        "Tornau Steel to cut 900 jobs as profit collapses",
    ]
    found = threaded([article(str(n), title, minutes=n) for n, title in enumerate(titles)])
    assert found.routine.tolist() == [False, True, False, False]
    assert found.thread[0] == found.thread[2] != found.thread[1]


def test_a_daily_table_makes_no_thread():
    body = "Wheat 73,684 {0} Corn 12,900 {0} Oats 4,410 310 Barley 2,050 95 Rye 880 12"
    days = [article(f"d{n}", "Grain receipts", body.format(n + 40), 1440 * n) for n in range(30)]
    found = threaded(days)
    assert found.routine.all()
    assert len(set(found.thread)) == 30


def test_the_title_is_the_headline_that_speaks_for_the_whole_thread():
    aside = ("Port Averil ferry captain's lawyer quits", SEARCH[1] + " Her lawyer quit over fees.")
    texts = [aside, FERRY, SEARCH, INQUIRY]
    found = threaded([article(str(n), *text, 60 * n) for n, text in enumerate(texts)])
    assert len(set(found.thread)) == 1
    assert found.titles[found.thread[0]] != 0


def test_a_test_message_becomes_routine_but_a_widely_printed_story_does_not():
    tests = [article(f"t{n}", "This is a test of the wire", minutes=n * 720) for n in range(12)]
    assert threaded(tests).routine[-3:].all()
    prints = [article(f"p{n}", FERRY[0], minutes=n * 60, source=f"Outlet {n}") for n in range(30)]
    assert not threaded(prints).routine.any()


def test_a_digest_bridges_no_threads():
    items = [FERRY, *OTHERS]
    lines = "\n".join(f"- {title}. {body[:90]}" for title, body in items)
    wire = [article(f"a{n}", *item, n) for n, item in enumerate(items)]
    found = threaded(
        [*wire, article("digest", "News digest", lines, 10), article("b", *SEARCH, 99)]
    )
    assert len(set(found.thread[: len(items)])) == len(items)
    assert found.thread[-1] == found.thread[0]
    assert len(items) not in found.arcs["parent"]


def test_an_update_under_a_new_id_supersedes_its_predecessor():
    body = FERRY[1] + " Helicopters joined at dawn."
    update = article("b", "Ferry capsizes off Port Averil, 15 dead", body, 30, prefix="UPDATE 1")
    assert threaded([article("a", *FERRY), update]).superseded_by.tolist() == [1, -1]
    update.source = "Courier"
    assert threaded([article("a", *FERRY), update]).superseded_by.tolist() == [-1, -1]


def test_new_sources_make_a_story_break_faster_and_silence_ends_it():
    def score(sources):
        harness = Harness()
        reports = zip([FERRY, SEARCH, INQUIRY], sources, strict=True)
        updates = harness.add(
            *(article(f"a{n}", *text, n, source=s) for n, (text, s) in enumerate(reports))
        )
        return updates[-1].threads[0]

    one, many = score("AAA"), score("ABC")
    assert many.breaking > one.breaking > 0
    assert breaking_now(many.breaking, many.latest_ms, many.latest_ms + 86_400_000) < 0.001


def test_a_time_of_receipt_never_moves_the_clock():
    undated = article("b", *OTHERS[0], 9999, precision=PRECISION_RECEIPT)
    first, second = Harness().add(article("a", *FERRY), undated)
    assert second.clock_ms == first.clock_ms


@pytest.mark.parametrize(
    "titles",
    [
        [
            "Паром перевернулся у порта Аверил, погибли люди",
            "Водолазы обследуют перевернувшийся паром у порта Аверил",
            "Засуха сократила урожай оливок",
        ],
        ["阿维尔港附近渡轮倾覆多人遇难", "阿维尔港渡轮倾覆后潜水员搜寻遇难者", "干旱导致橄榄减产"],
        [
            "Feri yapinduka karibu na bandari ya Averil",
            "Wazamiaji watafuta miili katika feri bandari ya Averil",
            "Ukame wapunguza mavuno ya mizeituni",
        ],
    ],
    ids=["Russian", "Chinese", "Swahili"],
)
def test_a_story_is_followed_in_another_language_than_english(titles):
    first, second, other = threaded(
        [article(str(n), t, minutes=n) for n, t in enumerate(titles)]
    ).thread
    assert first == second != other


def test_match_says_where_a_draft_would_go_and_adds_nothing():
    harness, untouched = Harness(), Harness()
    for one in (harness, untouched):
        one.add(article("ferry", *FERRY), article("other", *OTHERS[0], 1))
    answer = harness.channel.match(analyzer().analyze([article("", *SEARCH, 600)]))
    assert answer.thread == harness.thread_of("ferry")
    assert [parent.key for parent in answer.parents] == ["ferry"]
    assert harness.channel.match(analyzer().analyze([article("", *OTHERS[1], 600)])).thread == 0
    assert harness.add(article("search", *SEARCH, 600)) == untouched.add(
        article("search", *SEARCH, 600)
    )


def test_a_rising_toll_is_one_story_and_not_routine():
    title = "Wexmoor flood death toll rises to {} as rescuers search"
    found = threaded([article(f"t{n}", title.format(5 + n), minutes=n * 30) for n in range(80)])
    assert len(set(found.thread)) == 1
    assert not found.routine.any()


@pytest.mark.parametrize("sidebar", ["FACTBOX-{}", "Timeline: {}", "{}?"])
def test_a_sidebar_does_not_title_its_story(sidebar):
    titles = [
        sidebar.format("Ferry capsizes off Port Averil"),
        "Ferry capsizes off Port Averil in a gale, killing twelve",
    ]
    found = threaded([*noise(20, -30), *(article(title, title) for title in titles)])
    assert found.thread[-1] == found.thread[-2]
    assert found.titles[found.thread[-1]] == len(found.thread) - 1

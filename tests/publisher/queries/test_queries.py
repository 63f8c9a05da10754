import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import PRECISION_DAY
from newsloom.domain.errors import UserError
from newsloom.publisher.documents.timeline import as_markdown
from newsloom.publisher.queries.sentences import sentences
from newsloom.runtime.errors import NotFound
from tests.publisher.wire import DAY_MS, FERRY, HOUR_MS, START_MS

Order = api.ListThreadsRequest


def listed(wire, **options):
    return [thread.id for thread in wire.publisher.list_threads(Order(**options)).threads]


def test_a_summary(news):
    thread = news.thread_of("k1").thread
    assert (thread.articles, thread.reports, thread.sources) == (3, 3, 2)
    assert thread.title in FERRY
    assert thread.latest_title == FERRY[2]
    assert "Marigold" in " ".join(thread.names)
    assert [span for span, count in enumerate(thread.sparkline) if count] == [0, 11, 23]


def test_threads_come_in_the_order_asked(news):
    assert listed(news) == [4, 1]
    assert listed(news, order=Order.ORDER_LARGEST) == [1, 4]
    assert listed(news, min_reports=3) == [1]
    older = {"id": 1, "breaking": 7, "latest_ms": START_MS}
    for score, order in ((2, [4, 1]), (1.5, [1, 4])):
        newer = {"id": 4, "breaking": score, "latest_ms": START_MS + 2 * HOUR_MS}
        news.restate(threads=[older, newer])
        assert listed(news, order=Order.ORDER_BREAKING) == order


def test_muted_and_routine_threads_are_off_the_list_but_searchable(news):
    news.command(mute={"thread": 4, "muted": True})
    places = [{"key": key, "thread": 1, "event": 1, "routine": True} for key in ("k1", "k2")]
    news.restate(placed=places)
    assert listed(news) == []
    assert (listed(news, include_routine=True), listed(news, include_muted=True)) == ([1], [4])
    assert news.found("norland") == ["k4", "k5"]


@pytest.mark.parametrize("order", Order.Order.values())
def test_pages_cover_each_thread_once_despite_ties(wire, order):
    wire.add(*"apples bridges candles dragons engines forests guitars".split(), published_ms=1)
    seen, page = [], ""
    while page or not seen:
        answer = wire.publisher.list_threads(Order(order=order, limit=2, page=page))
        seen, page = seen + [thread.id for thread in answer.threads], answer.next_page
    assert sorted(seen) == [1, 2, 3, 4, 5, 6, 7]


def test_a_thread_has_its_arcs_and_graph_features(news):
    whole = news.thread_of("k1")
    assert [article.key for article in whole.articles] == ["k1", "k2", "k3"]
    assert "Marigold" in " ".join(whole.articles[1].parents[0].genus)
    features = whole.features
    assert features.main_stream == features.full_story == ["k1", "k2", "k3"]
    assert features.outline == ["k1", "k3"]
    assert [topic.keys for topic in features.topics] == [["k1", "k2", "k3"]]
    assert (features.index_nodes, features.reference_nodes) == (["k1"], ["k3"])
    assert "Marigold" in " ".join(features.nodes[0].topic_words)
    between = news.publisher.get_thread(api.GetThreadRequest(thread=1, start="k2", end="k3"))
    assert between.features.full_story == ["k2", "k3"]
    with pytest.raises(NotFound):
        news.publisher.get_thread(api.GetThreadRequest(thread=1, start="k4"))


@pytest.mark.parametrize(
    ("asked", "keys"),
    [
        ({"q": "FERRIES selby"}, "123"),
        ({"q": '"marigold passengers"'}, "2"),
        ({"q": "“passengers marigold”"}, ""),
        ({"q": "ferry", "source": "coast post"}, "13"),
        ({"category": "Money"}, "45"),
        ({"q": "ferry", "since_ms": START_MS + 2 * HOUR_MS}, "23"),
        ({"until_ms": START_MS + 2 * HOUR_MS}, "1"),
        ({"q": "ferry", "since_ms": START_MS + 5 * DAY_MS}, ""),
        ({"q": "ferry OR bank"}, ""),
        ({"q": "ferry NOT rescued"}, ""),
        ({"q": "marig*"}, ""),
        ({"q": "title:ferry"}, ""),
        ({"q": '(ferry) -rescued ^"port'}, "2"),
        ({"q": "ferry'); DROP TABLE articles; --\0"}, ""),
    ],
)
def test_search(news, asked, keys):
    assert news.found(**asked) == [f"k{digit}" for digit in keys]


def test_no_text_is_taken_for_query_syntax(news):
    @given(st.text(st.sampled_from("\"'*^:(){}+-, \0aé東") | st.characters(codec="utf-8")))
    @settings(derandomize=True, deadline=None, database=None)
    def check(text):
        assert set(news.found(f"norland {text[:30]}")) <= {"k4", "k5"}

    check()


@pytest.mark.parametrize(
    ("title", "q"),
    [
        ("東京で大きな地震が発生", "地震"),
        ("Président réélu à Genève", "geneve"),
        ("น้ำท่วมกรุงเทพมหานคร", "กรุงเทพ"),
        ("दिल्ली में भूकंप", "भूकंप"),
        ("서울에서 지진이 발생했다", "지진"),
        ("Землетрясение в Чили", "чили"),
    ],
)
def test_search_in_other_scripts(news, title, q):
    assert [news.add(title)] == news.found(q)


@pytest.mark.parametrize("asked", [{}, {"q": "?!"}, {"q": "a-" * 70}, {"q": "a", "page": "nan_1"}])
def test_a_senseless_search_is_refused(news, asked):
    with pytest.raises(UserError):
        news.found(**asked)


def test_advisories_can_be_found(news):
    key = news.add("Advisory: our harvest story is withdrawn", advisory=True)
    assert news.found(advisory=True) == [key]
    assert news.thread_of(key).thread.advisory


@pytest.mark.parametrize(
    "name", ["k2", "id-2", "https://news.example/2", "http://www.news.example/2/?utm_source=x#top"]
)
def test_lookup_says_what_came_before_and_after(news, name):
    (found,) = news.publisher.lookup(api.LookupRequest(article=name)).found
    assert (found.article.key, found.origin.key, found.thread.id) == ("k2", "k1", 1)
    assert [article.key for article in (*found.came_from, *found.came_next)] == ["k1", "k3"]


@pytest.mark.parametrize(
    "expected",
    [
        [
            "The U.S. Navy paid 1.5 mln dlrs to J. Smith.",
            '"Why?" he asked.',
            "Acme Inc. Chief Lee left.",
        ],
        ['He said "No."', "She agreed!"],
        ["地震があった。", "被害はない。"],
    ],
)
def test_sentences(expected):
    assert list(sentences("\n".join(expected))) == expected


def test_a_csv_timeline_is_safe_in_a_spreadsheet(wire):
    titles = ["=1+1 flood", "+1 flood", "-1 flood", "@SUM(1) flood", "\t=1 flood", "flood;=1"]
    wire.add(*titles, source="=HYPERLINK(1)", precision=PRECISION_DAY, published_ms=0)
    asked = api.ExportTimelineRequest(search={"q": "flood"}, format="FORMAT_CSV")
    text = wire.publisher.export_timeline(asked).text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["published"] for row in rows] == ["1970-01-01"] * len(titles)
    assert rows[0]["title"] == "'=1+1 flood"
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)


def test_a_markdown_timeline_cites_each_report(news):
    lines = news.publisher.export_timeline(api.ExportTimelineRequest(thread=1)).text.splitlines()
    assert len(lines) == 5
    assert lines[2] == (
        f"- **2025-03-03 12:06 UTC** {FERRY[0]} — [Coast Post](https://news.example/1)"
    )


@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>&#!|~\n ", "<b>", "![a](b)", "&lt;", "a"])).map("".join)
)
@settings(derandomize=True, deadline=None, database=None)
def test_markdown_holds_no_markup_but_its_own(text):
    text = f"x{text}x"
    article = api.ThreadedArticle(key="k", title=text, source=text, url=f"https://a.example/{text}")
    blocks = MarkdownIt().enable("strikethrough").parse(as_markdown(text, [article]))
    heading, line = (block.children for block in blocks if block.type == "inline")
    assert [token.type for token in heading] == ["text"]
    marks = [token.type for token in line if token.type != "text"]
    assert marks == ["strong_open", "strong_close", "link_open", "link_close"]

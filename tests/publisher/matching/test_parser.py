import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.domain.errors import UserError
from newsloom.publisher.matching.parser import parse_query


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a b OR c", "(a AND b) OR c"),
        ("a OR b NOT c", "a OR (b AND NOT c)"),
        ("“a b”OR(c)", '"a b" OR c'),
        ("a & b - c", "a b c"),
        ('NAME: "Red Cross"', 'name:"Red Cross"'),
        ("a or b", '"a" "or" "b"'),
        ("10:30 https://a.example", '"10 30" "https a example"'),
    ],
)
def test_two_ways_to_write_one_query(typed, meant):
    assert parse_query(typed) == parse_query(meant)


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ("oil AND ▶(opec OR gas", "never closed"),
        ("oil▶) gas", "closes nothing"),
        ("▶) gas", "closes nothing"),
        ("oil ▶()", "holds no word"),
        ('oil ▶"price of', "never closed"),
        ('oil ▶""', "no word"),
        ("oil ▶AND", "after it"),
        ("oil ▶OR AND gas", "after it"),
        ("oil ▶NOT NOT gas", "after it"),
        ("(▶OR gas)", "before it"),
        ("▶NOT oil", "must narrow"),
        ("gas OR ▶NOT oil", "must narrow"),
        ("oil ▶-olive", "write NOT"),
        ("oil ▶-(olive)", "write NOT"),
        ("oil ▶|| gas", "write OR"),
        ("▶petro* price", "no wildcards"),
        ("▶title:oil", "only prefix"),
        ("oil ▶name:(a b)", "needs a word"),
        ("oil ▶name:", "needs a word"),
        ("(" * 10 + "▶(oil" + ")" * 11, "at most 10 deep"),
    ],
)
def test_a_mistake_is_pointed_at(marked, problem):
    with pytest.raises(UserError, match=problem) as refusal:
        parse_query(marked.replace("▶", ""))
    assert str(refusal.value).endswith(f"character {marked.index('▶') + 1}: {marked}")


@pytest.mark.parametrize(
    ("text", "limit"), [("(" * 10**6, "1,000 characters"), ("a " * 65, "64 words"), ("?", "letter")]
)
def test_limits(text, limit):
    with pytest.raises(UserError, match=limit):
        parse_query(text)


@given(
    st.lists(st.sampled_from([*'()"“-*:| \0é東a', "AND", " OR ", " NOT ", "name:"])).map("".join)
)
@settings(derandomize=True, deadline=None, database=None, max_examples=300)
def test_any_text_is_read_or_refused(text):
    try:
        assert parse_query(text)
    except UserError as refusal:
        assert "▶" in str(refusal) or "letter" in str(refusal)

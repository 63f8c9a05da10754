"""The checks of webhooks and watches must fail on each doctored delivery."""

import json

import pytest

from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.contracts.watches_pb2 import Alert
from scripts.chaos.deliveries import alert_faults, posting_faults, webhook_faults
from scripts.chaos.subscriber import Post, Watch
from scripts.chaos.wire import HELD, KILLED
from tests.chaos.results import Result

PUBLISHED = Result().published()
WATCH = Watch(("ferry",), destination="webhook")
LEAK = "posts with killed words after the kill"


def update(number, **changes):
    each = PUBLISHED.numbered["main"][number]
    data = {"sequence": number, "kind": ThreadUpdate.Kind.Name(each.kind), "key": each.key}
    articles = [a for a in PUBLISHED.written if a.key == each.key and number != 5][-1:]
    data["articles"] = [{"key": a.key, "title": a.title, "body": a.body} for a in articles]
    event = {"data": data | {"command_id": each.command_id} | changes}
    event["type"] = "newsloom.article.withdrawn" if number == 5 else ""
    return Post(f"update_x_{number}", json.dumps(event), True, True, {})


def updates(*numbers):
    return [each if isinstance(each, Post) else update(each) for each in numbers]


def test_every_update_in_order_passes_with_repeats_and_refusals():
    posts = updates(1, update(2)._replace(is_taken=False), 2, 3, 2, 3, 4, 5, 6)
    assert not webhook_faults(posts, "main", PUBLISHED)


@pytest.mark.parametrize(
    ("fault", "posts"),
    [
        ("updates never posted", updates(1, 3, 4, 5, 6)),
        ("updates never posted", updates(1, 2, 3, 4, 5)),
        ("updates never posted", updates(1, update(2)._replace(is_taken=False), 3, 4, 5, 6)),
        ("updates posted out of order", updates(2, 1, 3, 4, 5, 6)),
        ("updates posted under two ids", updates(*range(1, 7), update(6)._replace(id="u_6"))),
        ("posts that are not signed", updates(*range(1, 6), update(6)._replace(is_signed=False))),
        ("posts that are not their update", updates(*range(1, 6), update(6, kind="KIND_RESET"))),
        ("posts that are not their update", updates(update(1, articles=[]), *range(2, 7))),
        (
            "posts that are not their update",
            updates(
                update(1, articles=[{"key": "A", "title": "Title a", "body": ""}]), *range(2, 7)
            ),
        ),
        ("posts with held words", updates(*range(1, 6), update(6, threads=[HELD]))),
        (LEAK, updates(*range(1, 6), update(6, threads=[f"{KILLED}c"]))),
        (LEAK, updates(1, 2, update(3)._replace(applied={"main": 5}), 4, 5, 6)),
        (LEAK, updates(*range(1, 7), update(3)._replace(applied={"main": 6}))),
    ],
)
def test_each_fault_of_a_webhook_is_named(fault, posts):
    assert webhook_faults(posts, "main", PUBLISHED) == {fault: 1}


def alerts(*raised):
    return [
        Alert(sequence=number, key=key, kind=f"KIND_{kind}", update=update)
        for number, (key, kind, update) in enumerate(raised, 1)
    ]


A, B, C, KILL = ("A", "MATCH", 1), ("B", "MATCH", 4), ("C", "MATCH", 3), ("C", "WITHDRAWAL", 5)
ALERTS = alerts(A, C, B, KILL)


@pytest.mark.parametrize(
    "raised", [ALERTS, alerts(A, B), alerts(A, ("B", "MATCH", 2), ("B", "CORRECTION", 4))]
)
def test_alerts_pass_whenever_each_article_was_judged(raised):
    assert not alert_faults(WATCH, raised, PUBLISHED)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        ("alerts never raised", alerts(B)),
        ("alerts out of order", alerts(A, B)[::-1]),
        ("alerts on articles that do not match", alerts(A, B, ("D", "MATCH", 6))),
        ("articles alerted twice, or not followed up", alerts(A, A, B)),
        ("articles alerted twice, or not followed up", alerts(A, C, B)),
        ("articles alerted twice, or not followed up", alerts(A, B, KILL)),
        ("articles alerted twice, or not followed up", alerts(A, ("B", "MATCH", 2))),
    ],
)
def test_each_fault_of_a_watch_is_named(fault, raised):
    assert alert_faults(WATCH, raised, PUBLISHED) == {fault: 1}


def test_an_alert_needs_the_watchs_words_and_channel():
    for watch in Watch(("ferry", "tunnel")), Watch(("ferry",), channels=("world",)):
        assert alert_faults(watch, alerts(A), PUBLISHED) == {
            "alerts on articles that do not match": 1
        }


def alert(number, **changes):
    event = {"data": {"key": (ALERTS * 2)[number - 1].key} | changes}
    event["type"] = "newsloom.alert.withdrawal" if number == 4 else ""
    return Post(f"alert_x_{number}", json.dumps(event), True, True, {})


@pytest.mark.parametrize(
    ("fault", "numbers", "struck"),
    [
        (None, [1, 2, 2, 3, 4], 1),
        (None, [1, 2, 3, 1, 4], 1),
        (None, [alert(1)._replace(is_taken=False), 1, 2, 3, 4], 0),
        ("alerts never posted", [1, 2, 4], 0),
        ("posted alerts that no publisher lists", [1, 2, 3, 4, 5], 0),
        ("alerts posted out of order", [1, 3, 2, 4], 0),
        ("more repeated alerts than faults", [1, 1, 2, 2, 3, 3, 4, 4], 3),
        ("alerts posted again from further back", [1, 2, 3, 4, 2, 3, 4], 9),
        ("posts that are not signed", [1, 2, 3, alert(4)._replace(is_signed=False)], 0),
        ("posts that are not their alert", [1, 2, 3, alert(4, key="A")], 0),
        (LEAK, [1, alert(2, news=f"{KILLED}c")._replace(applied={"main": 5}), 3, 4], 0),
    ],
)
def test_each_alert_is_posted_once_apart_from_retries(fault, numbers, struck):
    posts = [each if isinstance(each, Post) else alert(each) for each in numbers]
    assert posting_faults(WATCH, ALERTS, posts, struck, PUBLISHED) == ({fault: 1} if fault else {})

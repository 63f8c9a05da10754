"""The graph at sizes and in shapes that no small wire gives, so the snapshots are made up."""

import random
from itertools import combinations

import pytest
from playwright.sync_api import expect

from newsloom.domain.graph import ThreadGraph
from tests.publisher.viewer.stories import largest

BOXES = """() => [...document.querySelectorAll(".box")].map((box) => {
  const { left, right, top, bottom } = box.getBoundingClientRect();
  return { key: box.dataset.key, left, right, top, bottom };
})"""


def snapshot(real, size, per_event=8):
    chance = random.Random(size)
    keys = [f"k{number}" for number in range(size)]
    parents = {
        key: {keys[max(0, n - 1 - int(chance.expovariate(0.3)))] for _ in range(min(n, n % 3 + 1))}
        for n, key in enumerate(keys)
    }
    shape = ThreadGraph(keys, [(parent, key) for key in keys for parent in sorted(parents[key])])
    articles = [
        real["articles"][n % len(real["articles"])]
        | {"key": key, "event": n // per_event, "copy_of": "", "superseded_by": ""}
        | {"published_ms": 1_741_000_000_000 + n * 1_000_000}
        | {
            "parents": [
                {"key": k, "similarity": 0.5, "genus": ["port"]} for k in shape.parents[key]
            ]
        }
        for n, key in enumerate(keys)
    ]
    features = real["features"] | {
        "nodes": [{"key": key, "topic_words": []} for key in keys],
        "main_stream": shape.main_stream,
        "topics": [{"keys": topic} for topic in shape.topics],
    }
    thread = real["thread"] | {"articles": size, "reports": size}
    return real | {"thread": thread, "articles": articles, "features": features}


@pytest.fixture
def show(page, newsroom):
    def show(size, query="", **shape):
        made = snapshot(largest(newsroom), size, **shape)
        page.route(f"**/threads/{made['thread']['id']}?*", lambda route: route.fulfill(json=made))
        page.goto(f"/#/main/thread/{made['thread']['id']}?view=graph&{query}")
        page.locator(".box").first.wait_for()
        return made

    return show


@pytest.mark.parametrize(("size", "width"), [(5, 1440), (500, 1440), (60, 800), (60, 360)])
def test_boxes_run_down_in_time_within_the_page_and_never_overlap(page, show, size, width):
    page.set_viewport_size({"width": width, "height": 800})
    made = show(size, "fold=none")
    boxes = page.evaluate(BOXES)
    assert [box["key"] for box in boxes] == [one["key"] for one in made["articles"]]
    assert [box["top"] for box in boxes] == sorted(box["top"] for box in boxes)
    assert all(box["left"] >= 0 and box["left"] + 180 < box["right"] <= width for box in boxes)
    for one, other in combinations(boxes, 2):
        beside = one["right"] < other["left"] or other["right"] < one["left"]
        assert beside or one["bottom"] < other["top"]
    by_key = {box["key"]: box for box in boxes}
    for child in made["articles"]:
        for parent in child["parents"]:
            assert by_key[parent["key"]]["bottom"] < by_key[child["key"]]["top"]
    assert len({by_key[key]["left"] for key in made["features"]["main_stream"]}) == 1


def test_hundreds_open_folded_into_events(page, show):
    show(480, per_event=30)
    expect(page.locator(".box")).to_have_count(16)
    page.get_by_role("button", name="+ 29 in this event").first.click()
    expect(page.locator(".box")).to_have_count(45)


def test_topics_fold(page, show):
    made = show(40, "fold=topics")
    keys = made["features"]["topics"][0]["keys"]
    fold = page.locator(f".box[data-key={keys[0]}] .unfold")
    expect(fold).to_have_text(f"+ {len(keys) - 1} in this topic")
    fold.click()
    expect(page.locator(f".box[data-key={keys[-1]}]")).to_be_attached()

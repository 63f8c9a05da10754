"""A thread's page follows its articles, and keeps the reader's place by mouse, keys and thumb."""

import re

import pytest
from playwright.sync_api import expect

from tests.publisher.viewer.stories import address, article, largest

FIRE = "Fire closes Garrow harbour tunnel in Saltby"
OTTERS = "Otters return to the Wendle marshes"
BODY = "A fire closed the Garrow harbour tunnel in Saltby, and police evacuated drivers."
SCROLLS = "() => ['.panel', '.panel .body'].map((part) => document.querySelector(part).scrollTop)"
SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def stories(newsroom, channel):
    """Two reports on a fire, and one on otters."""
    newsroom.push(
        channel,
        [
            article("fire", FIRE, body=BODY),
            article("lorries", f"{FIRE}, wrecks 12 lorries", 30, body=f"{BODY} Lorries burnt."),
            article("otters", OTTERS, 40),
        ],
    )
    return [newsroom.article(channel, name) for name in ("fire", "lorries", "otters")]


def test_a_link_follows_its_article(page, newsroom, channel, stories):
    fire, lorries, otters = stories
    panel = page.locator(".panel")
    page.goto(address(channel, lorries))
    expect(panel).to_contain_text("Lorries burnt")
    newsroom.command(channel, move={"key": lorries["key"], "to_thread": otters["thread"]})
    expect(panel.get_by_role("link", name="Open it in its new thread")).to_be_visible()
    page.reload()
    expect(page).to_have_url(re.compile(rf"/thread/{otters['thread']}\?"))
    expect(page.locator(".box.chosen")).to_contain_text("12 lorries")

    # Its old thread is now gone altogether.
    newsroom.command(channel, move={"key": fire["key"], "to_thread": otters["thread"]})
    page.goto(address(channel, fire))
    expect(panel.locator("h2")).to_have_text(FIRE)
    page.goto(f"/#/{channel}/thread/{fire['thread']}?view=full&end={lorries['key']}")
    expect(page.locator(".steps .headline").last).to_contain_text("12 lorries")

    newsroom.command(channel, kill={"key": lorries["key"]})
    page.goto(address(channel, lorries | {"thread": otters["thread"]}))
    expect(panel.locator("h2")).to_have_text("This article is no longer published")


@pytest.mark.parametrize("edit", ["merge", "move"])
def test_an_edit_shows_at_once_on_the_receiving_thread(page, newsroom, channel, stories, edit):
    """The move is made while the tab is hidden, and of an article that is newer than the page."""
    fire, _, other = stories
    page.goto(f"/#/{channel}/thread/{fire['thread']}")
    expect(page.get_by_role("status")).to_have_text("Live")
    if edit == "merge":
        newsroom.command(channel, merge={"absorbed": other["thread"], "survivor": fire["thread"]})
    else:
        page.evaluate(SET_HIDDEN, True)
        newsroom.push(channel, [article("opera", "Soprano cancels opera season", 50)])
        other = newsroom.article(channel, "opera")
        newsroom.command(channel, move={"key": other["key"], "to_thread": fire["thread"]})
        page.evaluate(SET_HIDDEN, False)
    expect(page.locator(".sheet")).to_contain_text(other["title"])
    expect(page.locator("button.news")).to_be_hidden()


def test_the_news_button_opens_what_came_and_not_the_latest(page, newsroom, channel, stories):
    page.goto(f"/#/{channel}/thread/{stories[0]['thread']}")
    expect(page.locator(".box")).to_have_count(2)
    late = article("late", f"{FIRE}, smoke chokes drivers", 10, body=f"{BODY} Smoke spread.")
    newsroom.push(channel, [late])
    page.get_by_role("button", name="1 new article").click()
    expect(page.locator(".panel h2")).to_have_text(late["title"])


def test_the_panel_stays_scrolled_through_a_correction_and_back(page, newsroom, channel):
    body = "\n\n".join(f"Crew {number} fought the fire in the tunnel." for number in range(40))
    newsroom.push(channel, [article("fire", FIRE, body=body)])
    page.set_viewport_size({"width": 1440, "height": 300})
    page.goto(address(channel, newsroom.article(channel, "fire")))
    text = page.locator(".panel .body")
    expect(text).to_contain_text("Crew 39")
    page.locator(".panel").evaluate("(panel) => panel.scrollTo(0, 20)")
    text.evaluate("(text) => text.scrollTo(0, 300)")
    newsroom.send(channel, [article("fire", FIRE, body=f"{body} Two were hurt.")])
    expect(text).to_contain_text("Two were hurt")
    assert page.evaluate(SCROLLS) == [20, 300]
    page.get_by_role("link", name="Feeds").click()
    expect(page.locator("h1")).to_have_text("Feeds")
    page.go_back()
    expect(text).to_contain_text("Two were hurt")
    assert page.evaluate(SCROLLS) == [20, 300]


def test_the_panel_is_one_key_from_the_chosen_article(page, newsroom):
    found = largest(newsroom)
    first = found["articles"][0]
    chosen, panel = page.locator(".box.chosen .stop"), page.locator(".panel")
    page.goto(address("main", first))
    expect(chosen).to_be_focused()
    for key, focused in (
        ("Tab", panel),
        ("Shift+Tab", chosen),
        ("a", panel),
        ("Tab", panel.get_by_role("button", name="Close", exact=True)),
        ("j", page.locator(".box .stop").nth(1)),
        ("Enter", chosen),
        ("Tab", panel),
        ("Escape", page.locator(".box .stop").nth(1)),
    ):
        page.keyboard.press(key)
        expect(focused).to_be_focused()
    page.keyboard.press("Enter")
    panel.get_by_role("button", name="Kill").focus()
    page.keyboard.press("Tab")
    expect(page.locator(".sheet :focus")).to_have_count(1)
    expect(chosen).not_to_be_focused()


def test_a_phones_sheet_leaves_the_chosen_article_in_view(page, newsroom):
    def is_clear():
        box, sheet = (page.locator(part).bounding_box() for part in (".box.chosen", ".panel"))
        return box["y"] >= 0 and box["y"] + box["height"] <= sheet["y"]

    found = largest(newsroom)
    page.set_viewport_size({"width": 390, "height": 740})
    page.goto(address("main", found["articles"][-1]))
    expect(page.locator(".panel .body p").first).not_to_have_class(re.compile("waiting"))
    assert is_clear()
    page.get_by_role("button", name="Close", exact=True).click()
    low = page.locator(".box .headline").nth(3)
    low.evaluate("(headline) => headline.scrollIntoView({ block: 'end' })")
    low.click()
    expect(page.locator(".panel .body p").first).not_to_have_class(re.compile("waiting"))
    assert is_clear()

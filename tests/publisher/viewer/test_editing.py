import re

import pytest
from playwright.sync_api import expect

from tests.publisher.viewer.stories import BRIDGE, STRIKE, address, article, titled


@pytest.fixture
def strike(page, newsroom, desk):
    """The page of one article of the strike."""
    found = titled(newsroom, desk, STRIKE)
    page.goto(address(desk, found))
    return found


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def pick_bridge(page, newsroom, desk):
    thread = titled(newsroom, desk, BRIDGE)["thread"]
    page.get_by_label("Find the thread").fill("collapses flooded")
    expect(page.get_by_role("radio")).to_have_count(1)
    page.get_by_role("radio").check()
    return thread


def test_rename_and_mute(page, strike):
    press(page, "Rename")
    page.keyboard.type("Dock dispute\n")
    expect(page.locator("h1")).to_have_text("Dock dispute")
    press(page, "Mute")
    expect(page.get_by_role("button", name="Unmute")).to_be_visible()
    page.get_by_role("link", name="Threads").click()
    page.get_by_role("link", name="Latest", exact=True).click()
    expect(page.locator(".front")).to_contain_text(BRIDGE)
    expect(page.locator(".front")).not_to_contain_text("Dock dispute")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Muted").check()
    expect(page.locator(".front")).to_contain_text("Dock dispute")


def test_merge_leads_old_links_to_the_survivor(page, newsroom, desk, strike):
    press(page, "Merge")
    survivor = pick_bridge(page, newsroom, desk)
    press(page.get_by_role("dialog"), "Merge")
    expect(page.get_by_text("Threads merged.")).to_be_visible()
    page.goto(address(desk, strike))
    expect(page).to_have_url(re.compile(rf"/thread/{survivor}\?"))
    expect(page.locator(".sheet")).to_contain_text(BRIDGE)
    expect(page.locator(".box.chosen")).to_contain_text(STRIKE)


def test_move(page, newsroom, desk, strike):
    press(page, "Move")
    target = pick_bridge(page, newsroom, desk)
    press(page.get_by_role("dialog"), "Move")
    page.get_by_role("link", name="Open its new thread").click()
    expect(page.locator(".sheet")).to_contain_text(BRIDGE)
    expect(page.locator(".sheet")).to_contain_text(STRIKE)
    assert titled(newsroom, desk, STRIKE)["thread"] == target


def test_split(page, newsroom, desk, strike):
    press(page, "Split from here")
    expect(page.get_by_role("checkbox", name=STRIKE)).to_be_checked()
    press(page.get_by_role("dialog"), "Split")
    page.get_by_role("link", name="Open the new thread").click()
    expect(page.locator(".box").first).to_contain_text(STRIKE)
    assert titled(newsroom, desk, STRIKE)["thread"] != strike["thread"]


def test_a_kill_must_be_confirmed(page, newsroom, desk, strike):
    press(page, "Kill")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert titled(newsroom, desk, STRIKE)["key"] == strike["key"]
    press(page, "Kill")
    press(page, "Kill the article")
    expect(page.get_by_text("Article killed.")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text(STRIKE)


def test_an_edit_that_comes_too_late_says_why(page, newsroom, desk, strike):
    press(page, "Move")
    pick_bridge(page, newsroom, desk)

    def kill_first(route):
        newsroom.command(desk, kill={"key": strike["key"]})
        route.continue_()

    page.route("**/commands", kill_first)
    press(page.get_by_role("dialog"), "Move")
    expect(page.get_by_text("there is no article").first).to_be_visible()
    expect(page.locator("body")).not_to_contain_text(STRIKE)


def test_a_kill_takes_its_headline_out_of_the_title_and_of_an_open_dialog(page, newsroom, desk):
    headline = "Quorbix held as Calder Bay strike shuts port"
    newsroom.push(desk, [article("libel", headline)])
    libel = newsroom.article(desk, "libel")
    strike = titled(newsroom, desk, STRIKE)
    if libel["thread"] != strike["thread"]:
        newsroom.command(desk, move={"key": libel["key"], "to_thread": strike["thread"]})
    newsroom.command(desk, rename={"thread": strike["thread"], "title": headline})
    page.goto(address(desk, strike))
    press(page, "Rename")
    expect(page.get_by_label("Title")).to_have_value(headline)
    newsroom.command(desk, kill={"key": libel["key"]})
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("body")).not_to_contain_text("Quorbix")
    assert "Quorbix" not in page.title()


def test_a_merge_says_what_becomes_of_names_and_mutes_and_can_be_undone(page, newsroom, desk):
    strike, bridge = (titled(newsroom, desk, title) for title in (STRIKE, BRIDGE))
    newsroom.command(desk, rename={"thread": strike["thread"], "title": "Dock dispute"})
    newsroom.command(desk, mute={"thread": bridge["thread"], "muted": True})
    page.goto(address(desk, strike))
    press(page, "Merge")
    pick_bridge(page, newsroom, desk)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("Muted", exact=True)).to_be_visible()
    expect(dialog).to_contain_text("back on the front page. It will take this thread's title")
    press(dialog, "Merge")
    expect(page).to_have_url(re.compile(rf"/thread/{bridge['thread']}\b"))
    expect(page.locator("h1")).to_have_text("Dock dispute")
    expect(page.get_by_role("button", name="Mute", exact=True)).to_be_visible()
    press(page, "Undo")
    expect(page).to_have_url(re.compile(rf"/thread/{strike['thread']}\b"))
    expect(page.locator(".sheet")).not_to_contain_text(BRIDGE)
    expect(page.locator("h1")).to_have_text("Dock dispute")


def test_the_picker_goes_by_links_and_titles_and_loses_killed_ones(page, newsroom, desk, strike):
    newsroom.push(desk, [article("libel", "Quorbix held over glassworks fraud")])
    libel, bridge = newsroom.article(desk, "libel"), titled(newsroom, desk, BRIDGE)
    newsroom.command(desk, rename={"thread": bridge["thread"], "title": "The great deluge"})
    press(page, "Move")
    field, choices = page.get_by_label("Find the thread"), page.get_by_role("radiogroup")
    field.fill(newsroom.url + address("main", bridge))
    expect(choices).to_contain_text("another channel")
    field.fill("Great delu")
    expect(choices).to_contain_text("The great deluge")
    field.fill(newsroom.url + address(desk, libel))
    expect(choices).not_to_contain_text("deluge")
    expect(choices).to_contain_text("Quorbix")
    newsroom.command(desk, kill={"key": libel["key"]})
    expect(page.get_by_role("dialog")).not_to_contain_text("Quorbix")


@pytest.mark.parametrize("is_live", [True, False])
def test_a_rename_opened_before_a_merge_spares_the_survivor(page, newsroom, desk, is_live):
    strike, bridge = (titled(newsroom, desk, title) for title in (STRIKE, BRIDGE))
    if not is_live:
        page.route("**/updates*", lambda route: route.abort())
    page.goto(address(desk, strike))
    press(page, "Rename")
    page.keyboard.type("Dock dispute")
    newsroom.command(desk, merge={"absorbed": strike["thread"], "survivor": bridge["thread"]})
    if is_live:
        expect(page.get_by_text("The edit was not made")).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)
    else:
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("merged into another")
    assert not newsroom.get(f"{desk}/threads/{bridge['thread']}")["thread"]["renamed"]


def test_back_closes_a_dialog(page, newsroom, desk, strike):
    page.goto(address(desk, titled(newsroom, desk, BRIDGE)))
    expect(page.locator(".sheet")).to_contain_text(BRIDGE)
    press(page, "Kill")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.locator(".sheet")).to_contain_text(STRIKE)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_history_is_live_and_undoes(page, newsroom, desk, strike):
    bridge = titled(newsroom, desk, BRIDGE)
    press(page, "History")
    expect(page.get_by_text("No edits yet")).to_be_visible()
    newsroom.command(desk, move={"key": strike["key"], "to_thread": bridge["thread"]})
    rows = page.locator(".edits > li")
    expect(rows.first).to_contain_text(f"Moved “{STRIKE}”")
    press(rows, "Undo")
    expect(rows).to_contain_text(["Undid: Moved", "Undone"])
    assert titled(newsroom, desk, STRIKE) == strike
    newsroom.command(desk, kill={"key": strike["key"]})
    expect(rows.first).to_contain_text("Killed an article")
    expect(page.locator("body")).not_to_contain_text(STRIKE)

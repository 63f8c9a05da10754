import re

from playwright.sync_api import expect

from tests.publisher.viewer.conftest import SAMPLE
from tests.publisher.viewer.stories import article, largest


def test_breaking_news_comes_first_with_its_activity_and_sources(page):
    page.goto("/")
    first = page.locator(".thread-row").first
    expect(page.locator(".breaking .thread-row").first).to_contain_text("hospital")
    expect(first).to_contain_text(re.compile(r"\d sources"))
    expect(first.get_by_role("img")).to_have_accessible_name(re.compile(r"\d+ articles over"))


def test_the_order_is_part_of_the_link(page, newsroom):
    page.goto("/")
    page.get_by_role("link", name="Largest").click()
    page.reload()
    title = largest(newsroom)["thread"]["title"]
    expect(page.locator(".thread-row .headline").first).to_have_text(title)


def test_an_empty_channel_says_what_to_do_and_fills_by_itself(page, newsroom, channel):
    page.goto(f"/#/{channel}")
    expect(page.get_by_text("newsloom run")).to_be_visible()
    newsroom.push(channel, [article("a", "Harbour tunnel opens to traffic")])
    expect(page.get_by_role("link", name="Harbour tunnel opens")).to_be_visible()


def test_channels_can_be_switched(page, newsroom, channel):
    newsroom.push(channel, [article("a", "Harbour tunnel opens to traffic")])
    page.goto("/")
    page.get_by_label("Channel").select_option(channel)
    expect(page.locator("main .headline")).to_have_text(["Harbour tunnel opens to traffic"])


def test_news_waits_though_nobody_has_scrolled_or_pointed(page, newsroom, desk):
    page.goto(f"/#/{desk}?order=latest")
    rows = page.locator("main li")
    expect(rows.first).to_be_visible()
    before = rows.all_inner_texts()
    newsroom.push(desk, [*SAMPLE[50:60], article("a", "Harbour tunnel opens to traffic")])
    expect(page.locator("button.news")).to_be_visible()
    assert rows.all_inner_texts() == before

    # An edit shows at once in its own row, and lets no news in with it.
    thread = int(page.locator(".thread-row").last.get_attribute("data-key"))
    newsroom.command(desk, rename={"thread": thread, "title": "Renamed"})
    expect(page.locator(".thread-row").last).to_contain_text("Renamed")
    assert len(set(rows.all_inner_texts()) - set(before)) == 1
    page.keyboard.press("n")
    expect(page.locator(".brief-row").first).to_contain_text("Harbour tunnel")


def test_top_stories_by_day_and_by_source(page, newsroom):
    def expect_top(**query):
        found = newsroom.get("main/threads", order="top", min_reports=2, **query)
        assert found["threads"] and not found["breaking"]
        titles = [thread["title"] for thread in found["threads"]]
        expect(page.locator(".thread-row .headline")).to_have_text(titles)
        expect(page.locator(".breaking")).to_be_hidden()

    page.goto("/")
    page.get_by_label("Day", exact=True).fill("2025-03-05")
    expect_top(since="2025-03-05T00:00-05:00", until="2025-03-06T00:00-05:00")
    page.get_by_label("The day before").click()
    day = {"since": "2025-03-04T00:00-05:00", "until": "2025-03-05T00:00-05:00"}
    expect_top(**day)
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Source").fill("meridian wire")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("day=2025-03-04&source=meridian"))
    expect_top(source="Meridian Wire", **day)
    page.get_by_label("Language").fill("ja")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Clear the day and the filters").click()
    expect(page.get_by_text("24 hours to")).to_be_visible()


def test_a_kill_does_not_wait(page, newsroom, desk):
    newsroom.push(desk, [article("a", "Harbour tunnel opens to traffic")])
    page.goto(f"/#/{desk}")
    page.get_by_role("link", name="Harbour tunnel").hover()
    newsroom.command(desk, kill={"key": newsroom.article(desk, "a")["key"]})
    expect(page.locator("main")).not_to_contain_text("Harbour tunnel")


def test_routine_items_are_off_until_asked_for(page, newsroom, channel):
    tests = [article(f"t{n}", "TEST MESSAGE PLEASE IGNORE", n * 240) for n in range(60)]
    newsroom.push(channel, [*tests, article("a", "Harbour tunnel opens to traffic", 15_000)])
    page.goto(f"/#/{channel}?order=latest")
    expect(page.locator("main")).to_contain_text("Harbour tunnel")
    expect(page.locator(".badge", has_text="Routine")).to_have_count(0)
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Routine").check()
    expect(page.locator(".badge", has_text="Routine").first).to_be_visible()


def test_a_bare_date_gets_no_hour_and_no_shift(page, newsroom, channel):
    newsroom.push(channel, [article("a", "Harbour tunnel opens", published="2025-03-20")])
    page.goto(f"/#/{channel}?day=2025-03-20")
    expect(page.locator(".brief-row .meta")).to_have_text("20 Mar")
    page.goto(f"/#/{channel}/thread/1")
    expect(page.locator(".panel time")).to_have_text("20 Mar 2025")


def test_the_keyboard_reaches_a_thread_and_a_search(page):
    page.goto("/")
    second = page.locator(".thread-row .headline").nth(1).get_attribute("href")
    for key in "jjjk":
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator(".thread h1")).to_be_visible()
    assert page.url.endswith(second)
    page.keyboard.press("2")
    expect(page.get_by_role("columnheader", name="Genus")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("otters\n")
    expect(page.locator(".result .headline")).to_have_text(re.compile("^Otters return"))

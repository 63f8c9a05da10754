import re

from playwright.sync_api import expect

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


def test_news_waits_while_someone_is_reading(page, newsroom, desk):
    page.goto(f"/#/{desk}")
    page.locator(".thread-row").nth(1).hover()
    before = page.locator("main li").all_inner_texts()
    newsroom.push(desk, [article("a", "Harbour tunnel opens to traffic")])
    expect(page.get_by_role("button", name="updated")).to_be_visible()
    assert page.locator("main li").all_inner_texts() == before
    page.keyboard.press("n")
    expect(page.locator(".brief-row").first).to_contain_text("Harbour tunnel")


def test_a_kill_does_not_wait(page, newsroom, desk):
    newsroom.push(desk, [article("a", "Harbour tunnel opens to traffic")])
    page.goto(f"/#/{desk}")
    page.get_by_role("link", name="Harbour tunnel").hover()
    newsroom.command(desk, kill={"key": newsroom.article(desk, "a")["key"]})
    expect(page.locator("main")).not_to_contain_text("Harbour tunnel")


def test_routine_items_are_off_until_asked_for(page, newsroom, channel):
    tests = [article(f"t{n}", "TEST MESSAGE PLEASE IGNORE", n * 240) for n in range(60)]
    newsroom.push(channel, [*tests, article("a", "Harbour tunnel opens to traffic", 15_000)])
    page.goto(f"/#/{channel}")
    expect(page.locator("main")).to_contain_text("Harbour tunnel")
    expect(page.locator(".badge", has_text="Routine")).to_have_count(0)
    page.get_by_label("Routine").check()
    expect(page.locator(".badge", has_text="Routine").first).to_be_visible()


def test_a_bare_date_gets_no_hour_and_no_shift(page, newsroom, channel):
    newsroom.push(channel, [article("a", "Harbour tunnel opens", published="2025-03-20")])
    page.goto(f"/#/{channel}/thread/1")
    expect(page.locator(".panel time")).to_have_text("20 Mar 2025")


def test_the_keyboard_reaches_a_thread_and_a_search(page):
    page.goto("/")
    second = page.locator(".thread-row .headline").nth(1).inner_text()
    for key in "jjjk":
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator(".thread h1")).to_have_text(second)
    page.keyboard.press("2")
    expect(page.get_by_role("columnheader", name="Genus")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("otters\n")
    expect(page.locator(".result .headline")).to_have_text(re.compile("^Otters return"))

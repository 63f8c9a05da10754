"""A big story's overview, and its articles in parts and pages."""

import re

import pytest
from playwright.sync_api import expect

from tests.publisher.big_story import headlines
from tests.publisher.viewer.stories import article, largest


@pytest.fixture
def big(newsroom, channel):
    """Pushes one thread of this many articles, and gives its snapshot."""

    def push(size):
        story = [
            article(f"q{n}", f"{title}, bulletin {n}", 20 * n, source="Coast Post")
            for n, (_, title) in enumerate(headlines(size))
        ]
        newsroom.push(channel, story)
        found = largest(newsroom, channel)
        for stray in newsroom.get(f"{channel}/threads", order="largest")["threads"][1:]:
            merge = {"absorbed": stray["id"], "survivor": found["thread"]["id"]}
            newsroom.command(channel, merge=merge)
        return largest(newsroom, channel)

    return push


def test_a_big_story_opens_on_its_overview_and_leads_to_its_parts(page, newsroom, channel, big):
    thread = big(150)["thread"]["id"]
    strands = newsroom.get(f"{channel}/threads/{thread}/strands")["strands"]
    days = newsroom.get(f"{channel}/threads/{thread}/digest", zone="America/New_York")["days"]
    page.goto(f"/#/{channel}/thread/{thread}")
    expect(page.locator(".strand .typical bdi")).to_have_text([one["title"] for one in strands])
    quotes = [one["quote"] for day in days for one in day["developments"]]
    expect(page.locator(".digest .headline")).to_have_text([one["title"] for one in quotes])
    expect(page.locator(".digest .source").first).to_contain_text("Coast Post")
    with page.expect_download() as download:
        page.locator(".digest").get_by_text("Markdown").click()
    assert all(one["title"] in download.value.path().read_text() for one in quotes)

    page.locator(".strand").nth(1).click()
    expect(page.locator(".part")).to_contain_text(f"{strands[1]['articles']} articles")
    page.get_by_role("link", name="Tree table").click()
    expect(page.locator(".tree tbody tr")).to_have_count(strands[1]["reports"])
    page.get_by_role("link", name="Overview").click()
    page.locator(".digest .headline").first.click()
    expect(page.locator(".part")).to_contain_text("20 Mar 2025")
    expect(page.locator(".panel h2")).to_have_text(quotes[0]["title"])
    expect(page.locator(".box.chosen")).to_be_in_viewport()

    page.goto(f"/#/{channel}/thread/{thread}?view=graph&strand=7")
    expect(page).to_have_url(re.compile(r"\?view=graph$"))
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".strand svg").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_news_waits_and_killed_words_leave_the_overview_at_once(page, newsroom, channel, big):
    thread = big(80)["thread"]["id"]
    newsroom.push(channel, [article("o0", "Zelmira ferry crews begin a strike")])
    neighbour = newsroom.article(channel, "o0")

    def related(route):
        """Which threads are related is the server's part, and has its own tests."""
        found = newsroom.get(f"{channel}/threads", order="largest", min_reports=1)["threads"]
        listed = [one for one in found if one["id"] == neighbour["thread"]]
        route.fulfill(json=route.fetch().json() | {"related": listed})

    page.route("**/related", related)
    page.goto(f"/#/{channel}/thread/{thread}")
    expect(page.get_by_role("complementary", name="Related threads")).to_contain_text("Zelmira")
    newsroom.push(channel, [article("late", "Ostrava earthquake: reactor meltdown cooling", 1_600)])
    page.get_by_role("button", name="1 new article").click()
    expect(page.locator(".thread-heading .meta")).to_contain_text("81 reports")

    typical = newsroom.get(f"{channel}/threads/{thread}/strands")["strands"][0]["typical"]
    quote = newsroom.get(f"{channel}/threads/{thread}/digest", zone="America/New_York")
    quote = quote["days"][0]["developments"][0]["quote"]
    for killed in {one["key"]: one for one in (neighbour, typical, quote)}.values():
        words = page.get_by_text(killed["title"], exact=True)
        newsroom.command(channel, kill={"key": killed["key"]})
        expect(words).to_have_count(0)
    expect(page.locator(".strand").first).to_be_visible()


def test_a_long_thread_comes_in_pages_and_links_cross_them(page, newsroom, channel, big):
    found = big(520)
    thread, articles = found["thread"]["id"], found["articles"]
    page.goto(f"/#/{channel}/thread/{thread}?view=tree")
    page.get_by_role("link", name="20 later articles").click()
    expect(page.get_by_role("link", name="500 earlier articles")).to_be_visible()

    by_key = {one["key"]: one["title"] for one in articles}
    steps = page.locator(".steps .headline")
    for tab, path in ("Outline", "outline"), ("Full story", "full_story"):
        page.get_by_role("link", name=tab).click()
        expect(steps).to_have_text(whole := [by_key[key] for key in found["features"][path]])
    assert page.locator(".ends select").first.locator("option").count() <= len(whole)
    page.locator(".ends select").last.select_option(found["features"]["full_story"][1])
    expect(steps).to_have_text(whole[:2])
    page.get_by_role("link", name="First to last").click()
    expect(steps).to_have_text(whole)

    early = {one["key"]: one for one in articles[:500]}
    child, parent = next(
        (one, early[arc["key"]])
        for one in articles[500:]
        for arc in one["parents"]
        if arc["key"] in early and len(one["parents"]) > 1 and not one["copy_of"]
    )
    page.goto(f"/#/{channel}/thread/{thread}?article={child['key']}")
    expect(page.locator(".box.chosen")).to_be_in_viewport()
    link = page.locator(".panel").get_by_role("button", name=parent["title"], exact=True)
    link.click()
    expect(page.locator(".box.chosen")).to_have_attribute("data-key", parent["key"])
    page.go_back()
    expect(link).to_be_visible()
    newsroom.command(channel, kill={"key": parent["key"]})
    expect(link).to_have_count(0)

    page.get_by_role("button", name="Split from here").click()
    reports = largest(newsroom, channel)["thread"]["reports"]
    expect(page.locator("dialog").get_by_role("checkbox")).to_have_count(reports)

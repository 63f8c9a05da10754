"""The search page: its counts, its filters, its export, and the reader's place in it."""

import csv

from playwright.sync_api import expect

from tests.publisher.viewer.stories import STRIKE, article, titled

FIRE = "Fire closes Garrow harbour tunnel in Saltby"
BODY = "A fire closed the Garrow harbour tunnel in Saltby, and police evacuated drivers."


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_words_and_filters_go_together_and_lead_to_the_article(page):
    words, source = page.get_by_role("searchbox"), page.get_by_label("Source")
    page.goto("/#/main/search?q=otters")
    source.fill("merid")
    expect(page.locator("#sources option")).to_have_attribute("value", "Meridian Wire")
    words.fill("portalis")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("h1")).to_have_text("Search: portalis")
    expect(source).to_have_value("Meridian Wire")

    page.get_by_label("From").fill("2025-03-04")
    page.get_by_label("To", exact=True).fill("2025-03-04")
    words.fill("name:Portalis NOT otters")
    words.press("Enter")
    expect(page.locator(".article-row")).to_have_count(1)
    page.locator(".article-row .headline").press("Enter")
    expect(page.locator(".box.chosen .stop")).to_contain_text("Last-ditch talks")
    expect(page.locator(".box.chosen .stop")).to_be_focused()

    words.fill("oil AND (gas")
    words.press("Enter")
    expect(page.locator("main")).to_contain_text("never closed; see character 9: oil AND ▶(gas")


def test_a_day_is_the_readers_own_and_the_export_is_what_she_sees(page, newsroom, channel):
    times = ["20T03:30", "20T04:30", "21T03:30", "21T04:30"]  # New York is four hours behind
    tides = [article(time, f"Tide {time}", published=f"2025-03-{time}Z") for time in times]
    newsroom.push(channel, [*tides, article("day", "Tide tables", published="2025-03-20")])
    page.goto(f"/#/{channel}/search?q=tide&since=2025-03-20&until=2025-03-20")
    expect(page.locator(".article-row time")).to_contain_text(["20 Mar"] * 3)
    shown = page.locator(".article-row .headline").all_inner_texts()
    assert sorted(shown) == ["Tide 20T04:30", "Tide 21T03:30", "Tide tables"]
    newsroom.push(channel, [article("later", "Tide floods the quay")])
    assert sorted(row["title"] for row in exported(page)) == sorted(shown)


def test_every_match_opens_and_stays_open_through_a_correction_and_back(page, newsroom, channel):
    newsroom.push(
        channel, [article(f"a{n}", f"{FIRE}, {n} hurt", n, body=BODY) for n in range(230)]
    )
    rows, more = page.locator(".article-row"), page.get_by_role("button", name="More matches")
    page.goto(f"/#/{channel}/search?q=garrow")
    expect(page.get_by_text("3 of 230 matches")).to_be_visible()
    expect(page.get_by_text("Export all 230")).to_be_visible()
    more.click()
    expect(page.get_by_text("200 of 230 matches")).to_be_visible()
    more.click()
    expect(rows).to_have_count(230)
    assert len(exported(page)) == 230

    row = rows.nth(210)
    row.scroll_into_view_if_needed()
    top = row.bounding_box()["y"]
    newsroom.send(channel, [article("a229", f"{FIRE}, all safe", 229, body=BODY)])
    expect(rows.first).to_contain_text("all safe")
    assert abs(row.bounding_box()["y"] - top) < 2
    row.locator(".headline").click()
    expect(page.locator(".panel h2")).to_contain_text("19 hurt")
    page.go_back()
    expect(rows).to_have_count(230)
    expect(row.locator(".headline")).to_be_focused()
    assert abs(row.bounding_box()["y"] - top) < 2


def test_a_killed_article_leaves_the_search_results(page, newsroom, desk):
    page.goto(f"/#/{desk}/search?q=walked+shuts")
    expect(page.locator("main")).to_contain_text(STRIKE)
    newsroom.command(desk, kill={"key": titled(newsroom, desk, STRIKE)["key"]})
    expect(page.get_by_text("Nothing matches")).to_be_visible()

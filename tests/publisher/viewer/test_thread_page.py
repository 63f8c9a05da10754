import re

from playwright.sync_api import expect

from tests.publisher.viewer.stories import FLOOD, address, article, largest, titled


def visit(page, found, query=""):
    page.goto(f"/#/main/thread/{found['thread']['id']}?{query}")


def titles(found, keys):
    by_key = {one["key"]: one["title"] for one in found["articles"]}
    return [by_key[key] for key in keys]


def test_the_graph_shows_the_main_stream_genus_and_topic_words(page, newsroom):
    found = largest(newsroom)
    features = found["features"]
    visit(page, found)
    expect(page.locator(".box")).to_have_count(found["thread"]["reports"])
    expect(page.locator(".box.main .headline")).to_have_text(titles(found, features["main_stream"]))
    node = next(node for node in features["nodes"] if node["topic_words"])
    bold = page.locator(f".box[data-key='{node['key']}'] b").first
    assert bold.inner_text() in node["topic_words"]
    last = next(one for one in found["articles"] if one["key"] == features["main_stream"][-1])
    [arc] = [one for one in last["parents"] if one["key"] == features["main_stream"][-2]]
    expect(page.locator(".genus.main").last).to_contain_text(arc["genus"][0])


def test_copies_unfold_and_events_fold(page, newsroom):
    flood = titled(newsroom, "main", FLOOD)
    summary = newsroom.get(f"main/threads/{flood['thread']}")["thread"]
    page.goto(address("main", flood))
    page.get_by_role("button", name="+ 1 copy").first.click()
    expect(page.locator(".box", has_text=FLOOD)).to_have_count(2)
    page.get_by_label("Events").check()
    page.goto(re.sub(r"article=[^&]+", "", page.url))
    expect(page.locator(".box")).to_have_count(summary["events"])


def test_a_chosen_article_shows_its_text_and_has_a_link(page, newsroom):
    found = largest(newsroom)
    first = newsroom.article("main", found["articles"][0]["id"])
    visit(page, found)
    page.locator(".box .headline").first.click()
    page.reload()
    expect(page.locator(".panel .body")).to_have_text(first["body"])
    expect(page.locator(".panel")).to_contain_text("Came next")
    assert page.locator(".panel a.outside").first.get_attribute("href") == first["url"]


def test_the_tree_table_lists_every_report(page, newsroom):
    found = largest(newsroom)
    visit(page, found, "view=tree")
    expect(page.locator("th")).to_have_text(["Differentia", "Genus", "Title"])
    expect(page.locator("tbody tr")).to_have_count(found["thread"]["reports"])


def test_outline_and_full_story_run_between_any_two(page, newsroom):
    found = largest(newsroom)
    features = found["features"]
    steps = page.locator(".steps .headline")
    visit(page, found, "view=outline")
    expect(steps).to_have_text(titles(found, features["outline"]))
    expect(page.locator(".ends select").last).to_have_value(features["outline"][-1])
    page.get_by_role("link", name="Full story").click()
    expect(steps).to_have_text(titles(found, features["full_story"]))
    page.locator(".ends select").last.select_option(features["full_story"][1])
    expect(steps).to_have_text(titles(found, features["full_story"][:2]))
    page.locator(".ends select").first.select_option(features["full_story"][2])
    expect(page.get_by_text("No path joins these two")).to_be_visible()


def test_catch_me_up_quotes_what_is_new(page, newsroom):
    found = largest(newsroom)
    news = newsroom.get(f"main/threads/{found['thread']['id']}/catch-up")
    visit(page, found, "view=new")
    expect(page.locator(".quote").first).to_contain_text(news["sentences"][0]["text"])
    page.get_by_label("Since").fill("2025-04-01T09:00")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text("Nothing new since 1 Apr 2025, 09:00")).to_be_visible()


def test_a_thread_exports_as_markdown(page, newsroom):
    found = largest(newsroom)
    visit(page, found)
    with page.expect_download() as download:
        page.get_by_role("button", name="Markdown").click()
    assert download.value.suggested_filename.endswith(".md")
    assert found["articles"][0]["url"] in download.value.path().read_text()


def test_a_new_article_is_offered_and_a_killed_one_goes_at_once(page, newsroom, channel):
    body = "A fire closed the Garrow harbour tunnel in Saltby, and police evacuated drivers."
    first = article("a", "Fire closes Garrow harbour tunnel in Saltby", body=body)
    later = f"{body} Firefighters later found 12 burnt lorries near the northern portal."
    second = article("b", "Garrow harbour tunnel fire in Saltby wrecks 12 lorries", 30, body=later)
    newsroom.push(channel, [first])
    page.goto(f"/#/{channel}/thread/1?view=new")
    expect(page.locator(".quote")).to_have_count(1)
    page.get_by_role("link", name="Graph").click()
    expect(page.locator(".box")).to_have_count(1)
    newsroom.push(channel, [second])
    offer = page.get_by_role("button", name="1 new article")
    expect(offer).to_be_visible()
    expect(page.locator(".box")).to_have_count(1)
    offer.click()
    expect(page.locator(".box.chosen")).to_contain_text("12 lorries")
    page.get_by_role("link", name="Catch me up").click()
    expect(page.locator(".quote")).to_have_text([re.compile("12 (burnt )?lorries")])
    newsroom.command(channel, kill={"key": newsroom.article(channel, "b")["key"]})
    expect(page.locator("main")).not_to_contain_text("lorries")

from playwright.sync_api import expect

from tests.gatherer.support import item, rss
from tests.publisher.viewer.conftest import SAMPLE
from tests.publisher.viewer.newsroom import running
from tests.publisher.viewer.stories import FLOOD, address, titled
from tests.support import wait_until


def test_the_diagram_leads_to_a_narrower_concept(page):
    page.goto("/#/main/lattice")
    expect(page.locator(".holders h2")).to_have_text("113 articles")
    expect(page.locator(".hasse path").first).to_be_attached()
    concept = page.locator(".concept:not([aria-current])").first
    support = concept.locator("small").inner_text()
    concept.click()
    expect(page.locator(".holders h2")).to_have_text(f"{support} articles")
    page.go_back()
    expect(page.locator(".holders h2")).to_have_text("113 articles")


def test_a_phrase_is_suggested_and_read_and_gives_its_chains(page):
    page.goto("/#/main/lattice")
    page.get_by_label("Add a word").fill("calder b")
    expect(page.locator("datalist option").first).to_have_attribute("value", "Calder Bay")
    page.get_by_label("Add a word").fill("the strike at Calder Bay")
    page.keyboard.press("Enter")
    expect(page.locator("form .chip")).to_have_text(["strike ×", "Calder Bay ×"])
    names = page.locator(".concept span").all_inner_texts()
    assert len(set(names)) == len(names) > 3
    expect(page.locator(".chain").first).to_contain_text("coherence")
    expect(page.locator(".chains")).to_contain_text("Unrelated articles score near 0")
    step = page.locator(".chain .headline").first
    title = step.inner_text()
    step.click()
    expect(page.locator(".panel h2")).to_have_text(title)


def test_a_concept_with_no_chain_offers_the_broader_one(page):
    page.goto("/#/main/lattice?terms=Wexmoor|reunited")
    expect(page.locator(".chains")).to_contain_text("No chain here")
    page.locator(".chains .chip").filter(has_text="Wexmoor").click()
    expect(page.locator(".chain").first).to_contain_text("Wexmoor")


def test_more_articles_takes_in_new_ones_and_back_keeps_the_place(page, newsroom, desk):
    page.goto(f"/#/{desk}/lattice")
    rows, chains = page.locator(".holders .headline"), page.locator(".chain")
    expect(rows).to_have_count(20)
    newsroom.push(desk, SAMPLE[50:53])
    wait_until(lambda: newsroom.get(f"{desk}/lattice/terms")["sequence"] == 53)
    page.get_by_role("button", name="More articles").click()
    expect(rows).to_have_count(43)
    titles = [one["title"] for one in newsroom.get(f"{desk}/lattice/browse", limit=43)["articles"]]
    expect(rows).to_have_text(titles)
    chains.nth(0).locator("summary").click()
    chains.nth(1).locator("summary").click()
    opened = chains.nth(1).locator(".headline").first.inner_text()
    rows.last.click()
    expect(page.locator(".panel h2")).to_have_text(titles[-1])
    page.go_back()
    expect(rows).to_have_text(titles)
    expect(rows.last).to_be_in_viewport()
    expect(page.locator(".chain[open]")).to_have_count(1)
    expect(page.locator(".chain[open]")).to_contain_text(opened)


def test_an_article_killed_while_chains_are_on_their_way_is_never_drawn(page, newsroom, desk):
    stale = newsroom.get(f"{desk}/chains", top=8)
    listed = {one["key"] for one in newsroom.get(f"{desk}/lattice/browse")["articles"]}
    steps = [step["article"] for step in stale["chains"][0]["steps"]]
    victim, held = next(one for one in steps if one["key"] not in listed), []
    page.route("**/chains?*", lambda route: held.append(route), times=1)
    page.goto(f"/#/{desk}/lattice")
    expect(page.locator(".chains")).to_contain_text("Looking for chains…")
    expect(page.locator("#connection")).to_have_text("Live")
    with page.expect_request("**/lattice/browse*"):
        newsroom.command(desk, kill={"key": victim["key"]})
    held[0].fulfill(json=stale)
    expect(page.locator(".chain").first).to_be_visible()
    assert victim["title"] not in page.locator("main").text_content()


def test_the_picker_counts_its_matches_and_an_unconnected_pair_is_shown(page, newsroom):
    first, matches = titled(newsroom, "main", FLOOD), newsroom.get("main/search", q="the")
    page.goto(f"/#/main/connect?first={first['key']}&q=the")
    rows, more = page.locator(".candidates > li"), page.get_by_role("button", name="More matches")
    expect(page.locator("main")).to_contain_text(f" of {matches['matches']} matches")
    while more.is_visible():
        shown = rows.count()
        more.click()
        expect(rows).not_to_have_count(shown)
    expect(rows).to_have_count(matches["matches"])
    other = rows.filter(has_text="Skylark").first
    title = other.locator(".headline").inner_text()
    other.get_by_role("link", name="Connect to this").click()
    expect(page.locator("main")).to_contain_text("Nothing connects them")
    expect(page.locator(".ends .headline")).to_have_text([FLOOD, title])


def test_two_articles_are_connected_from_the_panel(page, newsroom):
    page.goto(address("main", titled(newsroom, "main", FLOOD)))
    page.get_by_role("link", name="Connect to…").click()
    page.get_by_label("Words of the other article").fill('"Wexmoor reunited"')
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Connect to this").first.click()
    steps = page.locator(".chain .headline")
    expect(steps.first).to_have_text(FLOOD)
    expect(steps.last).to_contain_text("Wexmoor reunited")


def test_feed_health_counts_the_articles(page):
    page.goto("/#/main/feeds")
    row = page.get_by_role("row").filter(has_text="115")
    expect(row).to_contain_text("Healthy")


def test_a_gone_feed_is_resumed_then_warns_then_has_a_clean_row(page, site, tmp_path):
    whole = rss(item("cup"), item("ferry"))
    site.pages["/feed"] = (410, {}, b"")
    with running(tmp_path, site.url("/feed"), env={"NEWSLOOM_GATHERER_INTERVAL": "0.2"}) as other:
        page.clock.install()
        page.goto(f"{other.url}/#/main/feeds")
        row = page.locator("tbody tr")

        def refresh_until(text):
            wait_until(lambda: page.clock.fast_forward(5_000) or text in row.text_content())

        refresh_until("HTTP 410")
        site.pages["/feed"] = whole[:-60]
        row.get_by_role("button", name="Resume").click()
        expect(page.locator(".notice")).to_contain_text("Trying")
        refresh_until("Warning")
        expect(row.locator(".warning")).to_contain_text("not well-formed")
        site.pages["/feed"] = whole
        refresh_until("Healthy")
        expect(row.locator(".warning, .problem")).to_have_count(0)

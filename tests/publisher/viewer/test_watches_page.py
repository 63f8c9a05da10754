"""Making watches in the viewer, and seeing their alerts arrive."""

from playwright.sync_api import expect

from tests.publisher.viewer.stories import article

FIRE = "Fire closes <b>Garrow</b> harbour tunnel in Saltby"
UNREAD = "(link) => getComputedStyle(link, '::after').content"


def test_a_search_and_a_thread_are_watched(page, newsroom, channel):
    dialog, alerts = page.get_by_role("dialog"), page.locator(".alert")
    section = page.locator("#sections").get_by_role("link", name="Watches")
    newsroom.push(channel, [article("otters", "Otters return to the Wendle marshes")])
    page.goto(f"/#/{channel}/thread/1")
    page.get_by_role("button", name="Watch", exact=True).click()
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator(".notice")).to_contain_text(f"Watching Thread 1 of {channel}")

    page.goto(f"/#/{channel}/search?q=tunnel")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_role("button", name="Watch", exact=True).click()
    dialog.get_by_label("Query").fill("tunnel (fire")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("never closed")
    dialog.get_by_label("Query").fill("tunnels")
    dialog.get_by_label("Alert on").select_option("Every article")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_have_count(0)

    newsroom.push(channel, [article("fire", FIRE, 5)])
    page.reload()
    page.wait_for_function(f"(link) => ({UNREAD})(link) === '\"1\"'", arg=section.element_handle())
    section.click()
    expect(page.locator(".watch")).to_have_count(2)
    expect(alerts).to_contain_text("Matched tunnel")
    assert section.evaluate(UNREAD) == "none"

    newsroom.push(channel, [article("rail", "Rail tunnel to be dug under Wexmoor", 9)])
    expect(alerts.first).to_contain_text("Rail tunnel")
    newsroom.command(channel, kill={"key": newsroom.article(channel, "fire")["key"]})
    expect(alerts.first).to_contain_text("Do not use it")
    assert "Garrow" not in page.content()

    watch = page.locator(".watch", has_text="tunnels")
    watch.get_by_role("button", name="Change").click()
    dialog.get_by_label("Alert on").select_option("New stories")
    dialog.get_by_role("button", name="Save").click()
    expect(watch).to_contain_text("New stories")
    alerts.get_by_role("link", name="Rail tunnel").click()
    expect(page.locator(".panel h2")).to_contain_text("Rail tunnel")
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("Live")
    newsroom.http.delete("/v1/watches/tunnel").raise_for_status()
    expect(page.get_by_text("No alerts yet")).to_be_visible()
    page.locator(".watch").first.get_by_role("button", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.locator(".watch")).to_have_count(0)

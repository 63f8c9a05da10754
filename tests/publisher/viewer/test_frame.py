"""What holds on every page: safety, tokens, errors, themes and phones."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from scripts.local.process import spare_port
from tests.publisher.viewer.newsroom import running
from tests.publisher.viewer.stories import article, largest
from tests.publisher.wire import BANK, FERRY, Wire, serving

VIEWS = ["graph", "tree", "outline", "full", "new"]
# Escaped, so that it is still markup after the reader has cleaned it once.
HOSTILE = "Tunnel &lt;img src=x onerror=alert(1)&gt; &lt;script&gt;alert(2)&lt;/script&gt; fire"
MARKUP = "<img src=x onerror=alert(1)>"


def every_page(channel, thread, word):
    pages = ["", "/feeds", f"/search?q={word}", f"/lattice?terms={word}"]
    pages += [f"/thread/{thread}?view={view}" for view in VIEWS]
    return [f"/#/{channel}{page}" for page in pages]


def settle(page, address):
    page.evaluate("document.querySelector('main')?.setAttribute('aria-busy', 'true')")
    page.goto(address)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".waiting")).to_have_count(0)


def test_hostile_text_and_links_stay_inert(page, newsroom, channel):
    fields = {"body": f"{HOSTILE}.", "source": HOSTILE, "url": "javascript:alert(3)"}
    newsroom.push(channel, [article("a", HOSTILE, **fields)])
    newsroom.command(channel, rename={"thread": 1, "title": MARKUP})
    for address in every_page(channel, 1, "tunnel"):
        settle(page, address)
        if "feeds" not in address:
            expect(page.locator("main")).to_contain_text("alert(")
        assert page.locator("main :is(img, script), a[href^=javascript]").count() == 0
    expect(page.locator("h1")).to_have_text(MARKUP)


def test_a_hostile_link_is_inert_even_if_the_server_lets_it_by(page, newsroom):
    found = largest(newsroom)
    for one in found["articles"]:
        one |= {"url": "javascript:alert(1)", "title": MARKUP, "differentia": [MARKUP]}
    page.route(f"**/threads/{found['thread']['id']}?*", lambda route: route.fulfill(json=found))
    settle(page, f"/#/main/thread/{found['thread']['id']}")
    expect(page.locator(".panel h2")).to_have_text(MARKUP)
    assert page.locator("main img, a.outside").count() == 0


def test_no_page_is_wider_than_a_phone(page, newsroom):
    page.set_viewport_size({"width": 360, "height": 740})
    for address in every_page("main", largest(newsroom)["thread"]["id"], "Wexmoor"):
        settle(page, address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_dark_mode_follows_the_system_until_switched(page):
    dark, light = "rgb(20, 23, 27)", "rgb(250, 249, 246)"
    page.emulate_media(color_scheme="dark")
    settle(page, "/")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_role("button", name="Theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.parametrize("address", ["main/thread/99999", "main/nowhere", "main/%E0%A4"])
def test_a_dead_link_offers_the_front_page(page, address):
    page.goto(f"/#/{address}")
    page.get_by_role("link", name="Go to the front page").click()
    expect(page.locator(".thread-row").first).to_be_visible()


def test_a_server_that_is_away_can_be_tried_again(page):
    page.route("**/v1/**", lambda route: route.abort())
    page.goto("/")
    expect(page.get_by_text("Newsloom is not answering")).to_be_visible()
    page.unroute("**/v1/**")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".thread-row").first).to_be_visible()


def test_what_came_during_a_break_in_the_stream_is_shown(page, newsroom, channel):
    page.route("**/updates*", lambda route: route.abort())
    page.goto(f"/#/{channel}")
    expect(page.get_by_role("status")).to_have_text("Reconnecting")
    newsroom.push(channel, [article("a", "Harbour tunnel opens to traffic")])
    page.unroute("**/updates*")
    expect(page.get_by_role("link", name="Harbour tunnel")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("Live")


def test_a_token_is_checked_and_a_tab_clears_when_it_stops_working(page, tmp_path):
    def enter(button, token):
        page.get_by_role("button", name=button, exact=True).click()
        page.get_by_role("dialog").get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")

    editor, reader = "an-editors-long-test-token", "a-readers-long-test-token"
    env = {"NEWSLOOM_SERVER_TOKEN": editor, "NEWSLOOM_SERVER_READ_TOKEN": reader}
    with running(tmp_path, env=env) as guarded:
        guarded.http.headers["Authorization"] = f"Bearer {editor}"
        guarded.push("guarded", [article("a", "Harbour tunnel opens to traffic")])
        page.goto(f"{guarded.url}/#/guarded/thread/1")
        enter("Enter token", reader)
        expect(page.locator("h1")).to_have_text("Harbour tunnel opens to traffic")
        expect(page.get_by_role("status")).to_have_text("Live")
        expect(page.get_by_role("button", name="Kill")).to_have_count(0)

        enter("Token", "a-mistyped-token")
        expect(page.get_by_role("alert")).to_contain_text("That token was refused")
        page.reload()
        enter("Edit…", editor)
        page.get_by_role("button", name="Mute").click()
        page.get_by_role("button", name="Unmute").wait_for()
        page.get_by_role("button", name="Rename").click()

    # The server comes back on the same port, with another token.
    env = {"NEWSLOOM_SERVER_TOKEN": "the-next-long-test-token"}
    with running(tmp_path, env=env, port=guarded.http.base_url.port):
        expect(page.get_by_text("Your token no longer works")).to_be_visible()
        assert "Harbour" not in page.content()
        expect(page.locator("#connection")).to_be_empty()
        enter("Enter token", env["NEWSLOOM_SERVER_TOKEN"])
        expect(page.locator("h1")).to_have_text("Harbour tunnel opens to traffic")
        expect(page.get_by_role("status")).to_have_text("Live")


def test_a_stream_that_goes_silent_is_opened_again(page):
    page.clock.install()
    page.goto("/")
    expect(page.get_by_role("status")).to_have_text("Live")
    with page.expect_request("**/updates*"):
        page.clock.fast_forward(60_000)


@pytest.mark.parametrize("width", [320, 800])
def test_a_narrow_masthead_has_two_rows(page, width):
    page.set_viewport_size({"width": width, "height": 740})
    page.route("**/updates*", lambda route: route.abort())
    page.goto("/#/the-overnight-international-desk")
    expect(page.get_by_role("status")).to_have_text("Reconnecting")
    assert page.locator(".masthead").bounding_box()["height"] < 90
    assert page.locator("#search").bounding_box()["width"] > 120
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_page_is_drawn_again_when_a_restore_reuses_its_number(page, tmp_path):
    port = spare_port()
    for name, title in ("lost", FERRY[0]), ("restored", BANK[0]):
        wire = Wire(tmp_path / name)
        wire.add(title)
        with closing(wire.archive), serving(wire, port=port):
            if name == "lost":
                page.goto(f"http://127.0.0.1:{port}/#/main/thread/1")
            expect(page.locator("h1")).to_have_text(title)
            expect(page.get_by_role("status")).to_have_text("Live")


def test_every_section_shows_on_a_small_laptop(page):
    page.goto("/#/main/feeds")
    expect(page.locator("h1")).to_have_text("Feeds")
    for width in (900, 1240):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.locator("#sections").evaluate("(nav) => nav.scrollWidth <= nav.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_page_that_is_being_left_does_not_write_its_address_back(page):
    page.goto("/#/main/search")
    address = page.evaluate(
        """async () => {
            const { currentRoute, go, remember } = await import("./core/route.js");
            const left = currentRoute();
            go("#/main/feeds");
            remember(left, { q: "late" });
            return location.hash;
        }"""
    )
    assert address == "#/main/feeds"

from playwright.sync_api import expect

from tests.multilingual import ROWS, TITLES


def test_a_reader_chooses_a_language_and_arabic_runs_right_to_left(page, newsroom, channel):
    page.goto("/#/main")
    expect(page.locator(".thread-row").first).to_be_visible()
    expect(page.get_by_label("Read headlines in")).to_be_hidden()

    newsroom.push(channel, ROWS)
    page.goto(f"/#/{channel}")
    first = page.locator(".thread-row").first
    expect(first.locator(".headline")).to_contain_text("earthquake")
    expect(first).to_contain_text("6 languages")
    page.get_by_label("Read headlines in").select_option(label="Arabic")
    expect(first.locator(".headline")).to_have_text(TITLES["quake-ar"])

    first.locator(".headline").click()
    page.reload()
    expect(page.locator("h1")).to_have_text(TITLES["quake-ar"])
    expect(page.locator("h1")).to_have_css("direction", "rtl")
    expect(page.locator(".languages")).to_have_text(
        "English, French, German, Russian, Arabic, Chinese"
    )

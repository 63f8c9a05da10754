"""Retakes the manual's pictures of the bundled sample: `python -m scripts.screenshot`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from newsloom.sample import ARTICLES
from tests.publisher.viewer.newsroom import QUIET, chromium, running
from tests.publisher.viewer.stories import largest
from tests.support import ROOT


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        running(Path(folder), ARTICLES) as newsroom,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        page = browser.new_page(
            viewport={"width": 1360, "height": 504}, locale="en-GB", timezone_id="UTC"
        )
        page.goto(f"{newsroom.url}/#/main")
        page.locator(".running li").first.wait_for()
        page.get_by_text("Live", exact=True).wait_for()
        page.screenshot(path=ROOT / "docs" / "viewer.png")

        page.set_viewport_size({"width": 1360, "height": 1000})
        found = largest(newsroom)
        chosen = found["features"]["main_stream"][2]
        page.goto(f"{newsroom.url}/#/main/thread/{found['thread']['id']}")
        page.locator(f".box[data-key='{chosen}']").click(position={"x": 4, "y": 4})
        page.locator(".panel .body").wait_for()
        page.screenshot(path=ROOT / "docs" / "thread.png")


if __name__ == "__main__":
    main()

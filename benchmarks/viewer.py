"""A thread's graph features and XML, and the viewer's pages in Chromium."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from newsloom.domain.graph import ThreadGraph
from newsloom.domain.thread_xml import XmlArticle, thread_document
from newsloom.sample import ARTICLES
from tests.publisher.viewer.newsroom import QUIET, chromium, running
from tests.publisher.viewer.stories import largest
from tests.support import ROOT

WORLD = ROOT.parent / "shared/data/labelled/world-2020/articles.jsonl.gz"


def median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def every_feature(size: int, arcs: list[tuple[int, int]]) -> object:
    shape = ThreadGraph(range(size), arcs)
    ends = shape.main_stream[0], shape.main_stream[-1]
    return shape.outline(*ends), shape.full_story(*ends), shape.longest_through, shape.topics


def measure_threads() -> None:
    print(f"{'articles in the thread':<24}{'features, µs each':>20}{'XML, µs each':>16}")
    chance = random.Random(0)
    for size in 10, 500, 5_000, 50_000:
        arcs = [(max(0, n - chance.randint(1, 20)), n) for n in [*range(1, size)] * 2]
        words = ["Calder Bay", "strike", "2,400 dockers"]
        articles = [XmlArticle(f"d{n}", "", "A headline", words, words, ["d"]) for n in range(size)]
        features = median_ms(partial(every_feature, size, arcs))
        xml = median_ms(partial(thread_document, 1, articles))
        print(f"{size:<24,}{1000 * features / size:>20.1f}{1000 * xml / size:>16.1f}")


def open_page(page: Page, address: str) -> None:
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_function("() => document.querySelector('main').ariaBusy === 'false'")


def measure_pages(page: Page, name: str, wire: Path) -> None:
    with TemporaryDirectory() as folder, running(Path(folder), wire) as newsroom:
        thread = largest(newsroom)["thread"]
        pages = {
            "front page": "",
            "search": "/search?q=police",
            "lattice": "/lattice",
            f"graph of {thread['articles']}, unfolded": f"/thread/{thread['id']}?fold=none",
            f"tree table of {thread['articles']}": f"/thread/{thread['id']}?view=tree",
        }
        for label, path in pages.items():
            spent = median_ms(partial(open_page, page, f"{newsroom.url}/#/main{path}"))
            print(f"{name:<12}{label:<30}{spent:>8.0f} ms to load and draw")


def main() -> None:
    measure_threads()
    if not chromium():
        print("The pages were not timed: chromium is not on PATH.")
        return
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        measure_pages(page, "sample", ARTICLES)
        if WORLD.exists():
            measure_pages(page, "world-2020", WORLD)


if __name__ == "__main__":
    main()

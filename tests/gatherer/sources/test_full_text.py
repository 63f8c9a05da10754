import pytest

from tests.gatherer.support import STORIES, item, rss, running
from tests.support import wait_until


def page(name):
    title, lead = STORIES[name]
    more = "".join(
        f"<p>Paragraph {n} of the full report adds detail that no summary has room for.</p>"
        for n in range(8)
    )
    return (
        f"<html><head><title>{title}</title></head><body><nav><a href='/'>Front page</a></nav>"
        f"<article><h1>{title}</h1><p>{lead}</p>{more}</article></body></html>"
    ).encode()


@pytest.fixture
def feed(site):
    site.pages |= {f"/{name}": page(name) for name in STORIES}
    site.pages["/feed"] = rss(*(item(name, link=site.url(f"/{name}")) for name in STORIES))
    return {"url": site.url("/feed"), "full_text": True}


def full(gatherer):
    wait_until(lambda: len(gatherer.sent) == 3)
    return [each.id for each in gatherer.sent if "Paragraph 7" in each.body]


def test_each_page_is_fetched_once_and_makes_no_second_version(site, feed, tmp_path):
    with running(tmp_path, feed) as gatherer:
        assert full(gatherer) == list(STORIES)
        assert "Front page" not in gatherer.sent[0].body
    with running(tmp_path, feed) as gatherer:
        site.polled_again("/feed")
    assert gatherer.sent == []
    assert [site.hits[f"/{name}"] for name in [*STORIES, "robots.txt"]] == [1] * 4


def test_pages_are_left_alone_unless_asked_for(site, feed, tmp_path):
    with running(tmp_path, feed | {"full_text": False}) as gatherer:
        assert full(gatherer) == []
    assert set(site.hits) == {"/feed"}


def test_robots_txt_is_obeyed_even_after_a_redirect(site, feed, tmp_path):
    site.pages["/robots.txt"] = b"User-agent: newsloom\nDisallow: /c*p$\n"
    site.pages["/rates"] = (302, {"Location": "/cup"}, b"")
    with running(tmp_path, feed) as gatherer:
        assert full(gatherer) == ["ferry"]
    assert site.hits["/cup"] == 0


def test_a_failing_robots_txt_forbids_everything(site, feed, tmp_path):
    site.pages["/robots.txt"] = (503, {}, b"")
    with running(tmp_path, feed) as gatherer:
        assert full(gatherer) == []
    assert set(site.hits) == {"/feed", "/robots.txt"}


def test_a_page_that_fails_leaves_its_summary(site, feed, tmp_path):
    site.pages["/rates"] = (500, {}, b"")
    with running(tmp_path, feed) as gatherer:
        assert full(gatherer) == ["ferry", "cup"]
    assert gatherer.sent[1].body == STORIES["rates"][1]


@pytest.mark.parametrize(("robots", "delay"), [(b"User-agent: *\nCrawl-delay: 0.3", 0), (b"", 0.3)])
def test_one_hosts_pages_are_spaced_out(site, feed, tmp_path, robots, delay):
    site.pages["/robots.txt"] = robots
    with running(tmp_path, feed, host_delay=delay) as gatherer:
        assert full(gatherer) == list(STORIES)
    began = site.asked("/robots.txt")[0].at
    times = sorted(site.asked(f"/{name}")[0].at - began for name in STORIES)
    assert all(at >= 0.3 * number for number, at in enumerate(times))


@pytest.mark.parametrize("under_its_headline", [False, True])
def test_a_notice_in_place_of_the_story_leaves_the_summary(
    site, feed, tmp_path, under_its_headline
):
    notice = (
        "<p>We and our partners use cookies to store information on your device, to measure "
        "audiences and to show advertising that suits you.</p><p>You can refuse, or change your "
        "choices at any time, in the privacy settings at the foot of each page.</p>"
    )
    for name, (title, _) in STORIES.items():
        heading = title if under_its_headline else "Before you continue"
        site.pages[f"/{name}"] = f"<html><body><article><h1>{heading}</h1>{notice}".encode()
    with running(tmp_path, feed) as gatherer:
        full(gatherer)
    assert [each.body for each in gatherer.sent] == [summary for _, summary in STORIES.values()]


@pytest.mark.parametrize(
    ("heading", "text", "taken"),
    [
        ("{}", "Her brother had warned her about the autumn weather, she recalls.", True),
        ("Latest news", "Her brother had warned her about the autumn weather, she recalls.", False),
        ("{}", "We use cookies to measure audiences and to show you advertising.", False),
        ("{}", "Dieser Artikel ist nur mit einem Abonnement lesbar, das monatlich endet.", False),
    ],
)
def test_a_page_in_other_words_needs_the_items_headline_and_must_be_no_notice(
    site, feed, tmp_path, heading, text, taken
):
    paragraphs = "".join(f"<p>{text} Part {n} follows.</p>" for n in range(5))
    title = heading.format(STORIES["ferry"][0])
    site.pages["/ferry"] = f"<html><title>{title}</title><body><article>{paragraphs}".encode()
    with running(tmp_path, feed) as gatherer:
        full(gatherer)
    assert (text in gatherer.sent[0].body) == taken

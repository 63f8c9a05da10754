import pytest

from newsloom.contracts.articles_pb2 import (
    STATUS_CANCELED,
    STATUS_USABLE,
    STATUS_WITHHELD,
)
from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.contracts.identities_pb2 import Identity
from newsloom.gatherer.admission.decider import Admission
from newsloom.gatherer.formats import ReadOptions, read_bytes
from newsloom.gatherer.formats.json_output import json_lines
from tests.gatherer.admission.feeds import KINDS, LINK, Feed, kill
from tests.gatherer.support import DAY, HOUR, NOW, STORIES, story


def test_an_embargoed_article_is_held_and_then_released_once():
    feed = Feed()
    embargoed = story("ferry", embargo_until_ms=NOW + DAY, published_ms=NOW + DAY)
    assert feed.deliver(embargoed) == []
    assert feed.outcomes == [Receipt.OUTCOME_HELD]
    [sent] = feed.release(NOW + DAY)
    assert (sent.revision, sent.published_ms, sent.precision) == (1, NOW + DAY, 0)
    assert feed.holds == {}
    assert feed.deliver(embargoed, now=NOW + 2 * DAY) == []


def test_an_embargo_that_has_ended_holds_nothing():
    assert len(Feed().deliver(story("ferry", embargo_until_ms=NOW))) == 1


@pytest.mark.parametrize("status", [STATUS_CANCELED, STATUS_WITHHELD])
def test_a_kill_reaches_a_held_article(status):
    feed = Feed()
    embargoed = story("ferry", embargo_until_ms=NOW + DAY)
    feed.deliver(embargoed)
    feed.deliver(kill(status))
    assert feed.holds == {}
    assert feed.deliver(embargoed, now=NOW + 2 * DAY) == []


def test_a_new_version_may_move_or_lift_an_embargo():
    feed = Feed()
    feed.deliver(story("ferry", version="1", embargo_until_ms=NOW + HOUR))
    feed.deliver(story("ferry", version="2", embargo_until_ms=NOW + DAY))
    assert [held.embargo_until_ms for held in feed.holds.values()] == [NOW + DAY]
    assert len(feed.deliver(story("ferry", version="3", embargo_lifted=True))) == 1
    assert feed.holds == {}


def test_an_older_version_does_not_lift_an_embargo():
    feed = Feed("rss")
    feed.deliver(story("ferry", url=LINK, version="2", embargo_until_ms=NOW + DAY))
    assert feed.deliver(story("ferry", url=LINK, version="1")) == []
    assert len(feed.holds) == 1


def test_an_embargoed_version_waits_while_the_old_one_stays():
    feed = Feed()
    feed.deliver(story("ferry", version="1"))
    assert feed.deliver(story("cup", id="ferry", version="2", embargo_until_ms=NOW + DAY)) == []
    [sent] = feed.release(NOW + DAY)
    assert (sent.revision, sent.replaces) == (2, True)


def test_an_embargo_put_on_words_already_out_pulls_them_back():
    feed = Feed()
    feed.deliver(story("ferry"))
    [pulled] = feed.deliver(story("ferry", embargo_until_ms=NOW + DAY))
    [back] = feed.release(NOW + DAY)
    assert (pulled.status, pulled.title, back.revision) == (STATUS_WITHHELD, "", 3)


def test_an_open_embargo_is_held_unless_the_feed_opts_out():
    assert Feed().deliver(story("ferry", embargo_open=True)) == []
    [sent] = Feed(hold_open_embargoes=False).deliver(story("ferry", embargo_open=True))
    assert not sent.embargo_open
    assert Feed(hold_open_embargoes=False).deliver(story("ferry", embargo_until_ms=NOW + 1)) == []


EMBARGOES = [{"embargo_until_ms": NOW + DAY}, {"embargo_open": True}]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("embargo", EMBARGOES)
@pytest.mark.parametrize("status", [0, STATUS_USABLE])
@pytest.mark.parametrize("fix", [{"title": "Ferry aground"}, {"version": "2"}, {"id": "b"}, {}])
def test_a_version_that_only_omits_the_embargo_stays_under_it(kind, embargo, status, fix):
    feed = Feed(*kind)
    feed.deliver(story("ferry", status=status, **embargo))
    fixed = story("ferry", status=status, **fix)
    assert (feed.deliver(fixed), feed.outcomes) == ([], [Receipt.OUTCOME_HELD])
    [held] = feed.holds.values()
    assert held.title == fixed.title
    assert all(getattr(held, field) == value for field, value in embargo.items())


@pytest.mark.parametrize("embargo", EMBARGOES)
@pytest.mark.parametrize(
    "lift", [{"embargo_lifted": True}, {"embargo_until_ms": NOW}, {"status": STATUS_USABLE}]
)
def test_a_version_that_says_so_lifts_it_for_good(embargo, lift):
    feed = Feed()
    feed.deliver(story("ferry", **embargo))
    assert len(feed.deliver(story("ferry", title="Out", **lift))) == 1
    [later] = feed.deliver(story("ferry", title="Fixed"))
    assert (later.embargo_until_ms, feed.holds) == (0, {})


def test_an_embargo_outlasts_a_withholding():
    feed = Feed()
    feed.deliver(story("ferry", version="1", embargo_until_ms=NOW + DAY))
    feed.deliver(kill(STATUS_WITHHELD, version="2"))
    assert feed.deliver(story("ferry", version="3", status=STATUS_USABLE)) == []
    assert len(feed.release(NOW + DAY)) == 1


def test_a_retry_of_an_earlier_version_does_not_shorten_an_embargo():
    feed, first = Feed("", True), story("ferry", embargo_until_ms=NOW + HOUR)
    for each in [first, story("ferry", title="Fixed", embargo_until_ms=NOW + DAY), first]:
        feed.deliver(each)
    assert [held.embargo_until_ms for held in feed.holds.values()] == [NOW + DAY]


@pytest.mark.parametrize("together", [False, True])
def test_an_embargo_binds_a_later_version_that_overtook_it(together):
    feed, second = Feed(), story("ferry", title="Fixed", version="2")
    first = story("ferry", version="1", embargo_until_ms=NOW + DAY)
    for batch in [[second, first]] if together else [[second], [first], [second]]:
        feed.deliver(*batch)
    assert feed.served == []
    assert [each.title for each in feed.release(NOW + DAY)] == ["Fixed"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "change",
    [
        {"title": f"EMBARGOED: {story('ferry').title}"},
        {"title": "Not for use", "body": f"Embargoed until noon. {story('ferry').body}"},
        {"body": story("ferry").body.replace("forty", "fifty")},
        {"body": ""},
        {"published_ms": NOW - 2 * HOUR},
    ],
)
def test_an_embargo_pulls_back_a_story_that_is_out_in_other_words(kind, change):
    feed = Feed(*kind)
    feed.deliver(story("ferry", url=LINK))
    feed.deliver(story("ferry", url=LINK, embargo_until_ms=NOW + DAY, **change))
    assert (feed.served, feed.outcomes) == ([], [Receipt.OUTCOME_HELD])


def test_an_embargoed_version_that_is_mostly_new_leaves_the_old_one_up():
    feed, longer = Feed(), " ".join(story(name).body for name in STORIES)
    feed.deliver(story("ferry"))
    assert feed.deliver(story("ferry", body=longer, embargo_open=True)) == []


def test_an_embargo_is_judged_against_the_version_that_is_out():
    feed = Feed()
    feed.deliver(story("ferry", version="1"))
    feed.deliver(story("cup", id="ferry", version="2", embargo_open=True))
    assert len(feed.served) == 1
    feed.deliver(story("ferry", version="3"))
    assert feed.served == []


def test_in_newsml_g2_an_embargo_covers_every_version():
    feed = Feed("newsml-g2")
    feed.deliver(story("ferry", version="1"))
    feed.deliver(story("cup", id="ferry", version="2", embargo_open=True))
    assert feed.served == []


def test_a_wire_with_no_ids_lifts_an_open_embargo_by_sending_the_words_again():
    feed = Feed("anpa1312")
    feed.deliver(story("ferry", id="", embargo_open=True))
    assert len(feed.deliver(story("ferry", id="", published_ms=NOW))) == 1


def test_an_embargo_that_the_first_release_held_is_kept_too():
    feed = Feed()
    feed.deliver(story("ferry", embargo_open=True))
    [(key, packed)] = feed.stored.items()
    identity = Identity.FromString(packed)
    for field, _ in identity.ListFields():
        if field.number > 15:
            identity.ClearField(field.name)
    admission = Admission("wire", {key: identity.SerializeToString()})
    admission.migrate(feed.holds.values())
    feed.stored = admission.known.take_changes()
    assert feed.deliver(story("ferry", title="Fixed")) == []


UNTIL = "2200-01-01T00:00:00Z"
FLAT = '{"id": "a", "title": "%s"%s}'
CSV = "id,title,embargoed\na,%s,%s\n"
NINJS = '{"uri": "a", "headline": "%s", "type": "text"%s}'
G2 = """<newsItem guid="a"><contentMeta><headline>%s</headline></contentMeta>
<itemMeta>%s</itemMeta></newsItem>"""
NITF = """<nitf><body><hl1>%s</hl1></body><head><docdata %s<doc-id id-string="a"/>
<date.issue norm="20250101T100000Z"/></docdata></head></nitf>"""
NEWSML = """<NewsML><NewsItem><Identification><NewsIdentifier><PublicIdentifier>a
</PublicIdentifier><RevisionId>1</RevisionId></NewsIdentifier></Identification>
<NewsComponent><NewsLines><HeadLine>%s</HeadLine></NewsLines></NewsComponent>
<NewsManagement><Status FormalName="%s"/></NewsManagement></NewsItem></NewsML>"""


@pytest.mark.parametrize(
    ("form", "first", "second", "lifted"),
    [
        (FLAT, f', "embargo_until": "{UNTIL}"', "", False),
        (FLAT, f', "embargo_until": "{UNTIL}"', ', "embargo_until": null', False),
        (FLAT, f', "embargo_until": "{UNTIL}"', ', "embargo_open": false', False),
        (FLAT, f', "embargo_until": "{UNTIL}"', ', "embargo_until": false', False),
        (FLAT, f', "embargo_until": "{UNTIL}"', ', "embargoed": false', True),
        (FLAT, ', "embargoed": true', ', "embargo_lifted": true', True),
        (FLAT, ', "status": "embargoed"', "", False),
        (FLAT, ', "status": "embargoed"', ', "status": "usable"', True),
        (FLAT, ', "embargoed": true', ', "embargo": {"active": false}', True),
        (FLAT, ', "embargoed": true', ', "embargo": {"until": null, "notify": false}', False),
        (FLAT, ', "embargoed": true', ', "body": "Eds: The embargo has been lifted. Text."', True),
        (FLAT, ', "embargoed": true', ', "body": "Embargo lifted on Cuba, envoy says."', False),
        (CSV, "yes", "", False),
        *((CSV, "yes", no, True) for no in ("No", "FALSCH", "0")),
        (NINJS, f', "embargoed": "{UNTIL}"', "", True),
        (G2, f"<embargoed>{UNTIL}</embargoed>", "", True),
        (G2, f"<embargoed>{UNTIL}</embargoed>", "<embargoed/>", False),
        (NITF, f'><date.release norm="{UNTIL}"/>', ">", False),
        (
            NITF,
            f'><date.release norm="{UNTIL}"/>',
            '><date.release norm="20250101T100000Z"/>',
            True,
        ),
        (NITF, 'management-status="embargoed">', ">", False),
        (NITF, 'management-status="embargoed">', 'management-status="usable">', True),
        (NEWSML, "Embargoed", "Usable", True),
    ],
)
def test_each_format_lifts_an_embargo_in_its_own_way(form, first, second, lifted):
    def served(rewrite):
        feed = Feed("", True)
        for version in (("Ferry agrond", first), ("Ferry aground", second)):
            feed.deliver(*read_bytes(rewrite((form % version).encode()), "push", ReadOptions()))
        return feed.served

    def as_read_prints_it(data):
        return b"".join(json_lines(read_bytes(data, "push", ReadOptions())))

    assert served(bytes) == ["Ferry aground"] * lifted
    assert lifted or served(as_read_prints_it) == []


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("embargo", EMBARGOES)
@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("change", [{}, {"title": f"EMBARGOED: {story('ferry').title}"}])
def test_an_embargo_under_a_new_id_and_link_pulls_back_every_copy(kind, embargo, together, change):
    feed = Feed(*kind)
    rows = [
        story("cup", embargo_open=True),
        *(story("ferry", id=id, url=f"{LINK}/{id}", source=id) for id in "ab"),
        story("rates"),
        story("ferry", id="c", url=f"{LINK}/c", published_ms=NOW, **embargo | change),
    ]
    for batch in [rows] if together else [[row] for row in rows]:
        feed.deliver(*batch)
    for id in "ab":
        feed.deliver(story("ferry", id=id, url=f"{LINK}/{id}", source=id, version="2"))
    assert feed.served == [story("rates").title]
    feed.release(NOW + DAY)
    assert any("Skarvik" in title for title in feed.served)


def test_an_embargo_pulls_back_no_standing_item_or_story_with_its_stock_summary():
    feed, stock = Feed(), "We use cookies to improve your experience of this site. " * 2
    feed.deliver(story("rates", body="", published_ms=NOW - DAY), story("cup", body=stock))
    today = story("rates", id="today", body="", embargo_open=True)
    assert feed.deliver(today, story("ferry", body=stock, embargo_open=True)) == []


def test_copies_that_an_embargo_pulled_back_do_not_bar_its_lifting():
    feed = Feed("", True)
    feed.deliver(story("ferry", id="a"), story("ferry", id="b"))
    feed.deliver(story("ferry", id="c", title="EMBARGOED: Skarvik ferry", embargo_open=True))
    assert feed.served == []
    feed.deliver(story("ferry", id="c", embargo_lifted=True))
    assert feed.served == [story("ferry").title]

"""Versions, kills and embargoes as each agency format writes them."""

import json
import re

import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_USABLE, STATUS_WITHHELD
from newsloom.domain.zones import zone_named
from tests.gatherer.formats.samples import articles, ms, only, read, stories, written

NOON = "2030-01-02T12:00:00Z"


def g2(meta, content="<headline>A</headline>"):
    return (
        f'<newsItem guid="g" version="7"><itemMeta>{meta}</itemMeta>'
        f"<contentMeta>{content}</contentMeta></newsItem>"
    )


def newsml(management, component="<NewsLines><HeadLine>A</HeadLine></NewsLines>"):
    return (
        "<NewsML><NewsItem><Identification><NewsIdentifier><PublicIdentifier>urn:newsml:a:2024:g:7"
        f"</PublicIdentifier></NewsIdentifier></Identification><NewsManagement>{management}"
        f"</NewsManagement>{component and f'<NewsComponent>{component}</NewsComponent>'}"
        "</NewsItem></NewsML>"
    )


def nitf(attributes, docdata=""):
    return (
        f'<nitf><head><title>A</title><docdata {attributes}><doc-id id-string="g"/>'
        f'<date.issue norm="20240314T100000Z"/>{docdata}</docdata></head></nitf>'
    )


def ninjs(**fields):
    return json.dumps({"uri": "g", "headline": "A", **fields})


def ap(**fields):
    item = {"altids": {"itemid": "g"}, "headline": "A", "signals": ["newscontent"], **fields}
    return json.dumps({"data": {"item": item}})


def with_status(status):
    return [
        g2(f'<pubStatus qcode="stat:{status}"/>'),
        g2(f'<pubStatus uri="http://cv.iptc.org/newscodes/pubstatusg2/{status}"/>'),
        newsml(f'<Status FormalName="{status.title()}"/>'),
        nitf(f'management-status="{status}"'),
        ninjs(pubstatus=status),
        ninjs(pubStatus=status),
        ap(pubstatus=status),
    ]


@pytest.mark.parametrize(
    ("word", "status"),
    [("usable", STATUS_USABLE), ("withheld", STATUS_WITHHELD), ("canceled", STATUS_CANCELED)],
)
def test_status(word, status):
    for data in [*with_status(word), f"id,title,status\ng,A,{word}"]:
        assert only(data).status == status


def test_an_unknown_status_is_not_taken_for_usable():
    for data in with_status("pending"):
        found, (problem,) = read(data)
        assert found == []
        assert "status" in problem.cause


@pytest.mark.parametrize(
    "data",
    [
        g2('<pubStatus qcode="stat:canceled"/>', ""),
        newsml('<Status FormalName="Canceled"/>', ""),
        '{"uri": "g", "pubstatus": "canceled"}',
        '{"id": "g", "status": "canceled"}',
        '{"id": "g", "status": "canceled", "date": "garbled"}',
        json.dumps({"id": "g", "status": "canceled", "body": "a" * 600_000}),
    ],
    ids=range(6),
)
def test_a_kill_needs_nothing_but_an_id(data):
    (kill,), _ = read(data)
    assert (kill.id.rpartition(":")[2], kill.status, kill.body) == ("g", STATUS_CANCELED, "")


def embargoed_until(time):
    return [
        g2(f"<embargoed>{time}</embargoed>"),
        newsml(
            '<Status FormalName="Embargoed"/><StatusWillChange><FutureStatus FormalName="Usable"/>'
            f"<DateAndTime>{time}</DateAndTime></StatusWillChange>"
        ),
        nitf('management-status="embargoed"', f'<date.release norm="{time}"/>'),
        nitf("", f'<date.release norm="{time}"/>'),
        ninjs(embargoed=time),
        ninjs(embargoedUntil=time),
        ap(pubstatus="embargoed", embargoed=time),
        f"id,title,embargo\ng,A,{time}",
    ]


def test_embargo_with_a_time():
    for article in map(only, embargoed_until(NOON)):
        assert (article.embargo_until_ms, article.embargo_open) == (ms(NOON), False)


def test_an_embargo_to_a_day_ends_at_the_sources_midnight():
    article = only(ninjs(embargoed="2030-01-02"), zone=zone_named("America/New_York"))
    assert article.embargo_until_ms == ms("2030-01-02T05:00Z")


def test_an_unreadable_release_time_holds_the_item():
    for (article,), (problem,) in map(read, embargoed_until("after the speech")):
        assert article.embargo_open
        assert "embargoed with no release time" in problem.cause


def test_embargo_with_no_time():
    teletypes = [
        written("anpa1312", stories(1)).replace(b"Harbour,20", b"Harbour,HFR,20"),
        written("iptc7901", stories(1)).replace(b"\x02", b"\x02(Sperrfrist 14. Mai)\n"),
    ]
    for data in [g2("<embargoed/>"), ninjs(embargoed=True), *with_status("embargoed"), *teletypes]:
        assert only(data).embargo_open


def test_no_embargo():
    oil = written("iptc7901", stories(1)).replace("Café".encode(), b"Embargo on oil: embargoed")
    for data in [
        g2(""),
        nitf("", '<date.release norm="20240314T100000Z"/>'),
        ninjs(embargoed=None),
        oil,
    ]:
        article = only(data)
        assert (article.embargo_until_ms, article.embargo_open) == (0, False)


def test_nitf_may_kill_another_document():
    notice, kill = articles(nitf('management-doc-idref="old" management-idref-status="canceled"'))
    assert (notice.id, notice.status) == ("g", STATUS_USABLE)
    assert (kill.id, kill.status) == ("old", STATUS_CANCELED)


def test_versions_slugs_and_derivations():
    item = only(
        g2(
            f"<firstCreated>2024-03-14T10:00:00Z</firstCreated><versionCreated>{NOON}"
            '</versionCreated><link rel="irel:derivedFrom" residref="old"/>'
            '<link rel="irel:seeAlso" residref="photo"/>',
            '<headline role="x:sub">B</headline><headline>A</headline><slugline>PORT/</slugline>',
        )
    )
    assert (item.title, item.version, item.slug, item.derived_from) == ("A", "7", "PORT/", ["old"])
    assert (item.published_ms, item.revised_ms) == (ms("2024-03-14T10:00Z"), ms(NOON))
    item = only(newsml('<DerivedFrom NewsItem="urn:newsml:a:2024:old:2"/>'))
    assert (item.id, item.version) == ("urn:newsml:a:2024:g", "7")
    assert item.derived_from == ["urn:newsml:a:2024:old"]


def test_a_newsml_package_gives_the_items_that_it_encloses():
    inner = newsml("").removeprefix("<NewsML>").removesuffix("</NewsML>")
    assert only(newsml("", "<NewsLines><HeadLine>Top</HeadLine></NewsLines>" + inner)).title == "A"


def test_part_of_a_version_does_not_blank_the_whole():
    found, (problem,) = read(newsml(f"<FirstCreated>{NOON}</FirstCreated>", ""))
    assert found == []
    assert "only whole versions" in problem.cause


@pytest.mark.parametrize(
    "data",
    [
        g2('<itemClass qcode="ninat:picture"/>'),
        newsml("", '<NewsLines><HeadLine>A</HeadLine></NewsLines><ContentItem Href="a.jpg"/>'),
        ninjs(type="picture"),
        ap(type="video"),
    ],
)
def test_other_media_are_passed_over(data):
    assert articles(data) == []


def test_notes_that_are_not_for_publication_are_dropped():
    note = b"\n\nThe following information is not intended for publication\nTel 123\x03"
    assert only(written("iptc7901", stories(1)).replace(b"\x03", note)).body == stories(1)[0].body


def test_what_ap_sends_to_editors_alone_is_no_article_unless_it_kills():
    def advisory(meta):
        content = '<altId type="ap:itemId">g</altId><headline>A</headline>'
        return g2(f"<profile>Advisory</profile>{meta}", content)

    for data in (ap(signals=[]), ap(signals=["singlesource"], embargoed=NOON), advisory("")):
        assert articles(data) == []
    for data in (ap(signals=[], pubstatus="canceled"), advisory('<pubStatus qcode="s:canceled"/>')):
        assert only(data).status == STATUS_CANCELED
    assert only(advisory('<signal qcode="apsig:newscontent"/>')).status == STATUS_USABLE

    found, (problem,) = read(json.dumps({"altids": {"itemid": "g"}, "headline": "A"}))
    assert found == []
    assert "newscontent" in problem.cause


@pytest.mark.parametrize(
    "data",
    [
        "title,Embargo Date,Embargo Time\nA,2030-01-02,12:00",
        f"title,Embargo Time\nA,{NOON}",
        f"title,Embargo lifts (GMT)\nA,{NOON}",
        f"titel;Sperrfrist\nA;{NOON}",
        json.dumps({"title": "A", "embargo_until_ms": ms(NOON)}),
        json.dumps({"title": "A", "embargoUntilMs": str(ms(NOON))}),
    ],
)
def test_an_embargo_is_found_however_its_column_is_named(data):
    assert only(data).embargo_until_ms == ms(NOON)


def test_the_contracts_own_names_are_read():
    kill = only(json.dumps({"id": "g", "status": "STATUS_CANCELED", "revised_ms": ms(NOON)}))
    assert (kill.status, kill.revised_ms) == (STATUS_CANCELED, ms(NOON))
    plain = only(json.dumps({"title": "A", "publishedMs": ms(NOON), "embargoUntilMs": "0"}))
    assert (plain.published_ms, plain.embargo_until_ms, plain.embargo_open) == (ms(NOON), 0, False)


@pytest.mark.parametrize("word", ["retracted", "Unpublished", "deleted", "draft"])
def test_other_words_for_pulling_an_item_withhold_it(word):
    for data in (f"id,title,status\ng,A,{word}", ninjs(pubstatus=word)):
        assert only(data).status == STATUS_WITHHELD


def test_a_kill_counts_whatever_is_left_of_the_item():
    pictures = '<ContentItem Href="a.jpg"/>'
    for data in (
        ninjs(type="composite", pubstatus="canceled"),
        g2('<itemClass qcode="ninat:composite"/><pubStatus qcode="stat:canceled"/>'),
        newsml('<Status FormalName="Canceled"/>', pictures),
    ):
        assert only(data).status == STATUS_CANCELED


def test_an_embargo_sent_as_a_change_withholds_the_earlier_text():
    data = re.sub(
        "<NewsComponent.*</NewsComponent>", "", newsml('<Status FormalName="Embargoed"/>')
    )
    assert only(data).status == STATUS_WITHHELD


def test_a_ninjs_package_gives_its_texts_under_its_embargo():
    enclosed = {
        "main": {"uri": "a", "type": "text", "headline": "A", "body_text": "Text"},
        "related": {"uri": "b", "type": "text", "headline": "Only a link"},
    }
    article = only(ninjs(type="composite", embargoed=NOON, associations=enclosed))
    assert (article.id, article.embargo_until_ms) == ("a", ms(NOON))


def test_another_providers_itemid_does_not_make_it_aps():
    altids = {"itemid": "W-1"}
    story, kill = (
        only(ninjs(altids=altids, **more))
        for more in ({"body_text": "B"}, {"pubstatus": "canceled"})
    )
    assert (story.id, story.body, kill.id) == ("g", "B", "g")


@pytest.mark.parametrize(
    "data",
    [
        g2("<versionCreated/>", f"<contentCreated>{NOON}</contentCreated><headline>A</headline>"),
        g2("<versionCreated/>", f"<contentModified>{NOON}</contentModified><headline>A</headline>"),
        f"<newsMessage><header><sent>{NOON}</sent></header>{g2('')}</newsMessage>",
        ninjs(versioncreated="", contentcreated=NOON),
    ],
)
def test_an_item_is_dated_by_whatever_date_it_has(data):
    assert only(data).published_ms == ms(NOON)


@pytest.mark.parametrize(
    "text",
    [
        '<section class="genre-4 main"><p>Text</p></section><aside>Contacts</aside>',
        "<article><p>Text</p></article>",
    ],
)
def test_an_xhtml_header_is_no_part_of_the_body(text):
    html = f"<html><body><header><time>04.03.2025</time></header><h1>A</h1>{text}</body></html>"
    content = f"<contentSet><inlineXML>{html}</inlineXML></contentSet></newsItem>"
    assert only(g2("").replace("</newsItem>", content)).body == "Text"


@pytest.mark.parametrize("format", ["iptc7901", "anpa1312"])
@pytest.mark.parametrize("codes", [b"\x01", bytes([*range(1, 5), *range(0x11, 0x20)])])
def test_messages_are_read_without_their_control_codes(format, codes):
    data = written(format, stories(3))
    stripped = data.translate(None, codes)
    old_mac = stripped.replace(b"\r", b"").replace(b"\n", b"\r")
    assert articles(stripped) == articles(old_mac) == articles(data)

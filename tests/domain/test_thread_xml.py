import unicodedata
from dataclasses import replace

import pytest
from lxml import etree

from newsloom.domain.thread_xml import (
    XmlArticle,
    schema,
    thread_document,
    thread_element,
    threads_document,
)

SCHEMA = etree.XMLSchema(etree.fromstring(schema()))
FIRST = XmlArticle("d1", "https://example.org/1", "Tests", [], ["France", "test"], ["d2", "d3"])
SECOND = XmlArticle("d2", "https://example.org/2", "Protest", ["France"], ["protest"], [])
THIRD = replace(SECOND, id="d3")


def valid(document):
    root = etree.fromstring(document)
    SCHEMA.assertValid(root)
    return root


def test_an_article_lists_the_arcs_that_leave_it():
    thread = valid(thread_document(7, [FIRST, SECOND, THIRD]))
    assert (thread.tag, thread.attrib) == ("thread", {"id": "7"})
    assert thread[0].attrib == {"id": "d1", "HREF": "https://example.org/1"}
    assert [(part.tag, part.text or part.get("HREF")) for part in thread[0]] == [
        ("title", "Tests"),
        ("genus", None),
        ("diff", "France,test"),
        ("follows", "#d2"),
        ("follows", "#d3"),
    ]
    assert thread[1].findtext("genus") == "France"


@pytest.mark.parametrize("threads", [[], [(1, [SECOND]), (2, [THIRD])]])
def test_several_threads_share_one_root(threads):
    root = valid(b"".join(threads_document(thread_element(*each) for each in threads)))
    assert root.tag == "threads"
    assert [int(thread.get("id")) for thread in root] == [number for number, _ in threads]


def test_markup_stays_text():
    text = "</title><script>&amp; ]]> \"'"
    article = valid(thread_document(1, [XmlArticle(text, "", text, [text], [text], [])]))[0]
    assert [article.get("id"), *(part.text for part in article)] == [text] * 4


def test_every_character_gives_a_valid_document():
    text = "".join(map(chr, range(0x10400)))
    article = XmlArticle(text, f"http://{text}", text, [text], [text], [text])
    title = valid(thread_document(1, [article]))[0].findtext("title")
    assert "核" in title
    assert "\x9b" not in title


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JavaScript:x", "data:,x", "file:///x"])
def test_only_web_links_are_kept(url):
    assert valid(thread_document(1, [replace(SECOND, url=url)]))[0].get("HREF") == ""


def test_a_number_with_a_comma_stays_one_word():
    article = valid(thread_document(1, [replace(SECOND, differentia=["1,500", "jobs"])]))[0]
    words = article.findtext("diff").split(",")
    assert [unicodedata.normalize("NFKC", word) for word in words] == ["1,500", "jobs"]


def test_the_schema_refuses_a_repeated_article():
    assert not SCHEMA.validate(etree.fromstring(thread_document(1, [SECOND, SECOND])))

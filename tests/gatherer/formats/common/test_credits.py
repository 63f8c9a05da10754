import json

import pytest

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.gatherer.formats import ReadOptions
from newsloom.gatherer.formats.json_output import json_lines
from newsloom.gatherer.sources.push import delivery_of
from tests.gatherer.formats.samples import only

BASE, IMAGE = "https://news.example/world/feed", "https://news.example/world/a.jpg"
RSS = """<rss xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:m="http://search.yahoo.com/mrss/">
<channel><item><title>T</title>%s</item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://search.yahoo.com/mrss/">
<author><name>Desk</name></author><entry><title>T</title>%s</entry></feed>"""
NITF = "<nitf><body><body.head><hedline><hl1>T</hl1></hedline>%s</body.head>%s</body></nitf>"
G2 = """<newsMessage><itemSet><newsItem guid="a"><contentMeta><headline>T</headline>%s
</contentMeta></newsItem><newsItem guid="p"><itemMeta><itemClass qcode="ninat:picture"/>%s
</itemMeta><contentSet><remoteContent href="a.jpg"/></contentSet></newsItem></itemSet>
</newsMessage>"""
NEWSML = """<NewsML><NewsItem><NewsComponent><NewsLines><HeadLine>T</HeadLine><ByLine>By Ann Berg
</ByLine></NewsLines><ContentItem><DataContent>Text</DataContent></ContentItem><NewsComponent>
<ContentItem Href="a.jpg"><MediaType FormalName="Photo"/></ContentItem></NewsComponent>
</NewsComponent></NewsItem></NewsML>"""
SITEMAP = """<urlset xmlns:n="n" xmlns:i="i"><url><loc>https://news.example/1</loc><n:news>
<n:title>T</n:title></n:news><i:image><i:loc>a.jpg</i:loc></i:image></url></urlset>"""
PICTURE = {"type": "picture", "renditions": {"main": {"href": "a.jpg"}}}


def json_feed(**item):
    feed = {"version": "https://jsonfeed.org/version/1.1", "authors": [{"name": "Desk"}]}
    return json.dumps(feed | {"items": [{"id": "a", "title": "T"} | item]})


def ninjs(**item):
    return json.dumps({"uri": "a", "headline": "T"} | item)


@pytest.mark.parametrize(
    ("document", "author", "image"),
    [
        (RSS % '<author>a@news.example (Ann Berg)</author><enclosure url="a.jpg"/>', "Ann Berg", 1),
        (RSS % "<dc:creator>Ann</dc:creator><dc:creator>Bo</dc:creator>", "Ann, Bo", 0),
        (RSS % '<m:content url="s.jpg" width="9"/><m:content url="a.jpg" width="99"/>', "", 1),
        (RSS % '<m:content url="v" medium="video"><m:thumbnail url="a.jpg"/></m:content>', "", 1),
        (RSS % '<enclosure url="a.mp3" type="audio/mpeg"/>', "", 0),
        (RSS % '<m:thumbnail url="javascript:alert(1)"/><m:thumbnail url="a.jpg"/>', "", 1),
        (ATOM % '<link rel="enclosure" type="image/jpeg" href="a.jpg"/>', "Desk", 1),
        (ATOM % "<author><name>Ann</name><email>a@news.example</email></author>", "Ann", 0),
        (ATOM % '<m:group><m:thumbnail url="a.jpg"/></m:group>', "Desk", 1),
        (json_feed(image="a.jpg"), "Desk", 1),
        (json_feed(author={"name": "Ann"}, image="data:image/png;base64,AA"), "Ann", 0),
        (ninjs(byline="By Ann Berg", associations={"main": PICTURE}), "Ann Berg", 1),
        (
            ninjs(by="Von Ann Berg", associations=[PICTURE | {"pubStatus": "canceled"}]),
            "Ann Berg",
            0,
        ),
        (ninjs(associations=[PICTURE | {"embargoed": "2200-01-01T00:00:00Z"}]), "", 0),
        (NITF % ("<byline>By Ann Berg<byttl>Writer</byttl></byline>", ""), "Ann Berg", 0),
        (NITF % ("", '<media media-type="image"><media-reference source="a.jpg"/></media>'), "", 1),
        (G2 % ("<by>By Ann Berg</by>", ""), "Ann Berg", 1),
        (G2 % ("<creator><name>aberg</name></creator>", "<embargoed/>"), "", 0),
        (NEWSML, "Ann Berg", 1),
        (SITEMAP, "", 1),
        ('Author,Report desk\nTitle,Byline,Image URL\nT,"Berg, Ann",a.jpg\n', "Berg, Ann", 1),
        ("title,authors,image\nT,\"['Ann', 'Bo']\",NaN\n", "Ann, Bo", 0),
        ("title,author,image\nT\n", "", 0),
        ('{"title": "T", "author": {"name": "<b>Ann</b>"}, "image": {"url": "a.jpg"}}', "Ann", 1),
        ('{"title": "T", "author": 17, "image": false}', "", 0),
    ],
)
def test_author_and_image_are_read_and_can_be_read_again(document, author, image):
    article = only(document, base_url=BASE)
    for each in (article, only(b"".join(json_lines([article])))):
        assert (each.author, each.image_url) == (author, IMAGE * image)


def test_a_pushed_articles_author_and_image_are_cleaned_alike():
    pushed = Article(title="T", author="By \x1b[31mAnn\nBerg", image_url="file:///a.jpg")
    [article] = delivery_of(SubmitRequest(articles=[pushed]), ReadOptions()).articles
    assert (article.author, article.image_url) == ("Ann Berg", "")

import pytest

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.terms import SIDEBAR
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.title_labels import without_labels

HEADLINE = "Why our sea wall will not last"


@pytest.mark.parametrize(
    ("source", "form"),
    [
        ("Harbour Post", "Opinion | {} - The Harbour Post"),
        ("Harbour Post", "Harbour Post: {}"),
        ("Harbour Post", "{} - Harbour Post - Local Politics"),
        ("Harbour Post", "{} - Harbour Post - Coast Watch"),
        ("Harbour Post", "{} — Local Politics — HARBOUR POST"),
        ("Harbour Post", "{} | Coast Watch | Harbour Post"),
        ("Harbour Post", "Coast Watch » Harbour Post » {}"),
        ("Harbour Post", "[Harbour Post] {}"),
        ("Harbour Post", "{} (Harbour Post)"),
        ("Harbour Post", "{} · harbourpost.co.uk"),
        ("The Harbour Post - Front page", "{} :: Harbour Post"),
        ("www.harbour-post.example", "{} – The Harbour Post"),
        ("nytimes.com", "Opinion | {} - The New York Times"),
        ("bbc.co.uk", "{} - BBC News"),
        ("Köln Aktuell", "Köln Aktuell | {} | Meinung"),
        ("An aggregator", "{} - Vale Observer"),
        ("", "Opinion: {}"),
    ],
)
def test_labels_count_for_nothing(source, form):
    plain, labelled = (Article(title=t, source=source) for t in (HEADLINE, form.format(HEADLINE)))
    assert without_labels(labelled).strip() == HEADLINE.encode()
    assert without_labels(labelled).find(b"Why") == labelled.title.encode().find(b"Why")
    batch = Analyzer().analyze([plain, labelled])
    batch.traits["form"] |= SIDEBAR  # which "Opinion" is meant to set
    assert batch.traits[0] == batch.traits[1]
    assert batch.terms_of(0)["id"].tolist() == batch.terms_of(1)["id"].tolist()


@pytest.mark.parametrize(
    ("source", "title", "kept"),
    [
        ("Harwick Town", "Tickets for Brenton Rovers - Harwick Town", None),
        ("Harwick", "Brenton - Harwick", None),
        ("Harbour Post", "Brenton - Harwick Town - Harbour Post", "Brenton - Harwick Town"),
        ("Harbour Post", "Mayor unwell - Harbour Post - Local Politics", "Mayor unwell"),
        ("Harbour Post", "Flood - Harbour Post - Coast Watch", "Flood"),
        ("Harbour Post", "Japan: quake toll rises - Harbour Post", "Japan: quake toll rises"),
        ("Harbour Post", "Harbour Post wins award - judges", None),
        ("Harbour Post", "What voters care about most: health", None),
        ("Harbour Post", "Opinion | Harbour Post", None),
        ("Wire", "Oil demand to fall - IEA", None),
        ("Wire", "Quake hits northern Japan - Wire", "Quake hits northern Japan"),
    ],
)
def test_real_words_stay(source, title, kept):
    assert without_labels(Article(title=title, source=source)).decode().strip() == (kept or title)


def test_the_outlet_is_known_by_its_link_too():
    article = Article(title=f"{HEADLINE} - Quayside", url="https://news.quayside.example/1")
    assert without_labels(article).strip() == HEADLINE.encode()

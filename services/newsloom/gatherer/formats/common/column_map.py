"""Which of a table's columns, or a record's keys, holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

# Likeliest first, in lower case and without spaces or punctuation.
_NAMES = {
    "id": "id guid articleid storyid newsid itemid docid documentid uuid uid uri",
    "title": "title headline headlinetext articletitle newstitle webtitle heading titel titre "
    "titulo título titolo",
    "body": "body bodytext fulltext maintext articletext articlebody articlecontent text content "
    "contenttext bodyhtml contenthtml article story texte texto testo",
    "summary": "summary description abstract shortdescription snippet excerpt lead teaser",
    "published": "published publishedat publisheddate publishdate datepublished datepublish "
    "publicationdate pubdate publishedon publishedtime publishtime webpublicationdate "
    "firstcreated datetime date timestamp createdat created posted datum fecha ts publishedms",
    "time": "time",
    "url": "url link articleurl weburl permalink canonicalurl sourceurl href",
    "source": "source sourcename publication publisher outlet newspaper provider agency "
    "sourcedomain domain site",
    "author": "author authors byline authorname creator autor auteur",
    "image_url": "imageurl image imagelink urltoimage topimage thumbnail",
    "language": "language lang languagecode",
    "categories": "categories category section sectionname topics topic tags",
    "version": "version revision",
    "updated": "updated updatedat revised modified lastmodified datemodified versioncreated "
    "revisedms",
    "status": "pubstatus status",
    "embargo_until": "embargountil embargoeduntil embargodate embargountilms",
    "embargo_time": "embargotime",
    "embargo_open": "embargoopen",
    "embargo_lifted": "embargolifted",
    "acts_on": "actson",
    "precision": "precision",
    "slug": "slug slugline",
    "derived_from": "derivedfrom",
}
USUAL_NAMES = {field: names.split() for field, names in _NAMES.items()}
# Of a name in lower case and without punctuation.
_EMBARGO = re.compile(r"embargo|sperrfrist|^hold(?:forrelease|until)|^notbefore|publishbefore")
CONTAINERS = frozenset({"meta", "metadata", "attributes", "properties", "extra", "rights"})
TEXT_FIELDS = frozenset({"title", "body", "summary"})

_PUNCTUATION = re.compile(r"[\W_]+")
_REMARK = re.compile(r"\([^()]*\)")
_SOME_DATE = re.compile(r"(?<![a-z])(?:date|datetime|published|timestamp)(?![a-z])")
_ANOTHER_DATE = re.compile(r"updat|modif|embargo|expir|scrap|crawl|fetch|download|access|retriev")


def find_columns(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """Each field's place among `names`. A field in `chosen` is looked for under that name only.

    Further columns that may hold part of an embargo come as "PLACE/NAME".
    """
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        places.setdefault(bare_name(name), place)
    found = {
        field: names.index(name) if name in names else places[bare_name(name)]
        for field, name in chosen.items()
        if bare_name(name) in places
    }
    free = {name: place for name, place in places.items() if place not in found.values()}
    for field, usual in USUAL_NAMES.items():
        if field not in chosen and (match := next(filter(free.__contains__, usual), None)):
            found[field] = free[match]
    if "published" not in found and "published" not in chosen:
        dated = [
            place
            for place in free.values()
            if _SOME_DATE.search(name := names[place].lower()) and not _ANOTHER_DATE.search(name)
        ]
        if dated:
            found["published"] = dated[0]
        elif "time" in found:
            found["published"] = found.pop("time")
    # Under whatever names, no part of an embargo may be taken for a column that does not matter.
    taken = set(found.values())
    for place, name in enumerate(map(bare_name, names)):
        if place not in taken and may_hold_embargo(name):
            found[f"{place}/{name}"] = place
    return found


@lru_cache(maxsize=1024)
def may_hold_embargo(name: str) -> bool:
    name = bare_name(name)
    return name in CONTAINERS or _EMBARGO.search(name) is not None


def bare_name(name: str) -> str:
    return _PUNCTUATION.sub("", _REMARK.sub("", name[:200])).casefold()

import csv
import io

import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import PRECISION_DAY
from newsloom.domain.errors import UserError
from newsloom.publisher.settings import PublisherSettings
from tests.publisher.wire import DAY_MS, START_MS, bytes_in, serving
from tests.support import wait_until

BLAST = "Explosion tears roof off Ostrava reactor after earthquake"
ASIDES = [
    "Ostrava earthquake delays regional football cup final",
    "Ostrava museum checks paintings after the earthquake",
]


def digest(wire, **options):
    return wire.publisher.get_digest(api.GetDigestRequest(thread=1, **options))


def titles(wire, **options):
    days = digest(wire, **options).days
    return {day.day: [one.quote.title for one in day.developments] for day in days}


def test_the_most_reported_comes_first_and_is_not_told_twice(wire, script):
    script.add(ASIDES[0])
    blast = script.add(BLAST, hours=1, url="https://news.example/blast")
    script.add(BLAST, hours=2, copy_of=blast)
    script.add("Ostrava reactor roof torn off by explosion after earthquake", hours=3)
    script.add(ASIDES[1], hours=4)
    script.add(BLAST, hours=24)
    (day,) = digest(wire).days
    first, second = (one.quote for one in day.developments)
    assert (day.day, day.reports) == ("2025-03-03", 4)
    assert (first.title, first.source, first.url[-5:]) == (BLAST, "Coast Post", "blast")
    assert second.title in ASIDES


def test_a_new_figure_is_a_development_and_a_corrected_one_is_not(wire, script):
    toll = "Ostrava earthquake death toll rises to {} as rescuers dig".format
    script.add(toll(40))
    wrong = script.add(toll(900), hours=24)
    script.add(toll(900), hours=24.5, copy_of=wrong)
    script.add(toll(90), hours=25, superseding=wrong)
    assert titles(wire) == {"2025-03-03": [toll(40)], "2025-03-04": [toll(90)]}


def test_news_is_preferred_to_background(wire, script):
    background = script.add("FACTBOX-What the Ostrava earthquake did to the reactor")
    script.add("FACTBOX-What the Ostrava earthquake did to the reactor", copy_of=background)
    script.add(BLAST)
    assert titles(wire) == {"2025-03-03": [BLAST]}


def test_days_are_the_readers_but_a_date_alone_keeps_its_day(wire, script):
    script.add(BLAST, hours=14)
    midnight = (START_MS // DAY_MS + 3) * DAY_MS
    script.add(ASIDES[0], published_ms=midnight, precision=PRECISION_DAY)
    assert list(titles(wire)) == ["2025-03-04", "2025-03-06"]
    assert list(titles(wire, zone="America/Lima")) == ["2025-03-03", "2025-03-06"]
    for day, key in (("2025-03-03", "k1"), ("2025-03-06", "k2")):
        asked = api.GetThreadRequest(thread=1, day=day, zone="America/Lima")
        assert [one.key for one in wire.publisher.get_thread(asked).articles] == [key]
    with pytest.raises(UserError, match="not a time zone"):
        digest(wire, zone="../Mars")


def test_the_limit_keeps_the_most_important(wire, script):
    script.add(ASIDES[0])
    script.add(BLAST, hours=24, copy_of=script.add(BLAST, hours=24))
    script.add(ASIDES[1], hours=48)
    assert titles(wire, limit=1) == {"2025-03-04": [BLAST]}
    assert (digest(wire, limit=1).partial, digest(wire).partial) == (True, False)


def test_it_exports_like_the_timeline(wire, script):
    script.add(f"={BLAST} <b>", source="@Post")
    with serving(wire) as served:
        for format in ("markdown", "csv"):
            whole, short = (
                served.http.get(f"/v1/channels/main/threads/1/{what}?format={format}")
                for what in ("timeline", "digest")
            )
            assert short.content == whole.content
            assert short.content.decode("utf-8-sig") == served.client.digest(1, format=format).text
    assert "digest-1.csv" in short.headers["content-disposition"]
    (row,) = csv.DictReader(io.StringIO(short.text))
    assert (row["title"][:2], row["source"]) == ("'=", "'@Post")


def test_a_static_export_holds_a_big_threads_digest_until_a_kill(wire, script, tmp_path):
    script.story(49)
    key = script.add("Ostrava earthquake topples the Zelmira lighthouse", hours=200)
    folder = tmp_path / "site/channels/main/threads"
    with serving(wire, PublisherSettings(export=tmp_path / "site", export_url="https://a.example")):
        wait_until((folder / "1.digest.csv").exists)
        assert "Zelmira" in (folder / "1.digest.md").read_text()
        script.kill(key)
        wait_until(lambda: not list(folder.glob("*digest*")))
    assert b"zelmira" not in bytes_in(tmp_path / "site")


def test_other_news_from_before_the_story_broke_is_left_out(wire, script):
    script.add("Central bank names university professor to its board", hours=-72)
    foreshock = "Ostrava earthquake: reactor cooling checked, survivors in shelters"
    script.add(foreshock, hours=-48)
    script.story(60)
    assert next(iter(titles(wire).values())) == [foreshock]

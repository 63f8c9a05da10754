import random
from collections import Counter
from contextlib import closing
from dataclasses import replace

import orjson
import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive import Archive
from newsloom.publisher.proto_json import as_json
from newsloom.runtime.errors import NotFound
from tests.publisher.big_story import ANGLES, headlines
from tests.publisher.wire import compacted, desk_of, serving
from tests.support import wait_until


def strands(publisher):
    return publisher.list_strands(api.ListStrandsRequest(thread=1))


def members(publisher):
    return {
        article.key: strand.id
        for strand in strands(publisher).strands
        for article in publisher.get_thread(
            api.GetThreadRequest(thread=1, strand=strand.id)
        ).articles
    }


def test_a_thread_has_strands_from_its_fiftieth_report(wire, script):
    script.story(49)
    script.add("A reprint", copy_of="k1")
    assert not strands(wire.publisher).strands
    with pytest.raises(NotFound, match="no strand 7"):
        wire.publisher.get_thread(api.GetThreadRequest(thread=1, strand=7))
    script.story(50)
    found = members(wire.publisher)
    assert len(found) == 51
    assert found["k50"] == found["k1"]


def test_strands_part_the_angles_and_are_titled_in_their_own_words(wire, script):
    script.story(200)
    answer, found = strands(wire.publisher), members(wire.publisher)
    assert 4 <= len(answer.strands) <= 12
    chief_angles = set()
    for strand in answer.strands:
        angles = Counter(script.angles[key] for key in found if found[key] == strand.id)
        ((angle, reports),) = angles.most_common(1)
        chief_angles.add(angle)
        assert reports >= 0.9 * strand.reports
        assert strand.words
        assert set(" ".join(strand.words).split()) <= set(ANGLES[angle].split())
        assert strand.title == wire.article(strand.typical.key).title
        assert (found[strand.typical.key], strand.typical.source) == (strand.id, "Coast Post")
        assert sum(strand.activity) == strand.reports == angles.total()
        first = next(span for span, count in enumerate(strand.activity) if count)
        assert first == (strand.first_ms - answer.start_ms) // answer.span_ms
    assert chief_angles == set(ANGLES)


def test_strands_hold_steady_as_the_thread_grows_and_after_a_kill(wire, script):
    script.story(150)
    before = members(wire.publisher)
    script.story(300)
    grown = members(wire.publisher)
    assert sum(grown[key] == strand for key, strand in before.items()) >= 0.9 * len(before)
    script.kill("k3")
    # After a kill a strand may come back under another id, but it holds the same reports.
    moves = Counter((grown[key], strand) for key, strand in members(wire.publisher).items())
    assert sum(size for _, size in moves.most_common(len(set(grown.values())))) >= 0.9 * 300


def test_a_killed_or_corrected_title_goes_at_once(wire, script):
    script.story(80)
    first, second, *_ = strands(wire.publisher).strands
    script.kill(first.typical.key)
    corrected = Article(key=second.typical.key, title="Ostrava earthquake: a correction")
    script.update(corrected, kind=ThreadUpdate.KIND_ARTICLE_REVISED, key=corrected.key)
    for strand in strands(wire.publisher).strands:
        assert strand.title == wire.article(strand.typical.key).title


@pytest.mark.parametrize("seed", range(2))
def test_a_replica_gives_the_overview_of_one_that_was_asked_all_along(wire, script, tmp_path, seed):
    def overview(publisher):
        return strands(publisher), publisher.get_digest(api.GetDigestRequest(thread=1))

    chance = random.Random(seed)
    script.story(55)
    keys = list(script.angles)
    for _, title in headlines(40, seed + 1):
        key = keys.pop(chance.randrange(len(keys)))
        match chance.randrange(6):
            case 0:
                script.kill(key)
            case 1:
                revised = Article(key=key, title=title)
                script.update(revised, kind=ThreadUpdate.KIND_ARTICLE_REVISED, key=key)
            case 2:
                script.add(title, thread=(absorbed := script.next))
                script.update(threads_merged=[{"absorbed": absorbed, "survivor": 1}])
            case 3:
                script.add(title, copy_of=key, superseding=key)
                if chance.random() < 0.5:
                    script.kill(key)
            case _:
                script.add(title, hours=chance.uniform(0, 80), superseding=key)
        live = overview(wire.publisher)
    assert live[0].strands
    with closing(Archive(tmp_path / "replica")) as replica:
        replica.apply(compacted(script.log))
        assert overview(desk_of(replica)) == live


@pytest.mark.parametrize("title", ["", "The same words each time", "第{}报", "Word{}x"])
def test_reports_that_nothing_sets_apart_still_have_a_strand(wire, script, title):
    for number in range(61):
        script.add(title.format(number))
    assert sum(strand.reports for strand in strands(wire.publisher).strands) == 61
    assert wire.publisher.get_digest(api.GetDigestRequest(thread=1)).thread.reports == 61


def test_http_and_grpc_give_the_same_overview(wire, script):
    script.story(70)
    with serving(wire) as served:
        client = served.client
        strand = client.strands(1).strands[0].id
        for path, answer in (
            ("/strands", client.strands(1)),
            ("/digest?zone=Asia/Tokyo&limit=3", client.digest(1, "Asia/Tokyo", 3)),
            ("/related", client.related(1)),
            (f"?strand={strand}&limit=5", client.thread(1, strand=strand, limit=5)),
            ("?day=1999-01-01", client.thread(1, day="1999-01-01")),
        ):
            got = served.http.get(f"/v1/channels/main/threads/1{path}").json()
            assert got == orjson.loads(as_json(answer)), path


def test_a_strands_words_are_no_credits_units_or_verbs_and_leave_with_a_kill(wire, script):
    script.story(60)
    cargoes = "grain timber cement coal steel".split()
    keys = [
        script.add(f"Ostrava earthquake: source warns Zelmira {cargo} port lost 2 bln dlrs -Jiji")
        for cargo in cargoes * 3
    ]
    words = {word for strand in strands(wire.publisher).strands for word in strand.words}
    assert any("Zelmira" in word for word in words)
    assert words.isdisjoint({"source", "warns", "bln", "dlrs", "Jiji"})
    for key in keys:
        script.kill(key)
    assert "zelmira" not in str(strands(wire.publisher)).lower()


def test_a_huge_thread_is_worked_on_before_anyone_asks(wire, script):
    script.story(500)
    with wire.archive.read("main") as snapshot:
        cache, later = snapshot.cache, replace(snapshot.thread(1), changed=script.next)
    assert not cache.earlier("strands", later)
    with serving(wire):
        _, prepared = wait_until(lambda: cache.earlier("strands", later))
    assert prepared.strands == strands(wire.publisher).strands

import random
from contextlib import closing

import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import PRECISION_DAY, STATUS_WITHHELD
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Archive
from newsloom.runtime.errors import NotFound
from newsloom.threader.profile import Profile
from tests.publisher.wire import BANK, DAY_MS, FERRY, HOUR_MS, START_MS, Wire, compacted, desk_of

TOWED = "Ferry Marigold towed into Port Selby"
CHARGED = "Ferry Marigold captain charged in Port Selby"
RELEASED = "Norland Bank publishes interest rates minutes"
NEW, CORRECTED, JOINED = api.CatchUpResponse.Kind.values()[1:]


def catch_up(wire, thread=1, **asked):
    return wire.publisher.catch_up(api.CatchUpRequest(thread=thread, **asked))


def told(wire, after, thread=1):
    return [(one.key, one.kind) for one in catch_up(wire, thread, after=after).sentences]


def pages(call, request):
    while True:
        yield (page := call(request))
        if not page.next_page:
            return
        request.page = page.next_page


def channel(wire, after, **asked):
    request = api.CatchUpChannelRequest(after=after, **asked)
    return [one for page in pages(wire.publisher.catch_up_channel, request) for one in page.threads]


def test_a_report_dated_before_the_last_one_read_is_still_news(news):
    latest = news.articles["k3"].published_ms
    later = news.add(TOWED, published_ms=latest + 600_000)
    late = news.add(CHARGED, published_ms=latest - 120_000)
    assert told(news, 5) == [(late, NEW), (later, NEW)]
    assert told(news, news.sequence) == []


def test_a_wire_that_gives_only_dates(wire):
    day = {"published_ms": 20_000 * DAY_MS, "precision": PRECISION_DAY}
    wire.add(*FERRY, **day)
    assert told(wire, 2) == [("k3", NEW)]


def test_a_copy_is_counted_and_not_quoted(news):
    news.add(FERRY[2], language="en")
    answer = catch_up(news, after=5)
    assert (answer.arrived, len(answer.sentences)) == (1, 0)


def test_a_correction_is_told_whatever_its_date(news):
    news.revise("k1", title="Ferry Marigold runs aground off Port Selby")
    (sentence,) = catch_up(news, after=5).sentences
    assert (sentence.kind, sentence.title) == (CORRECTED, news.articles["k1"].title)
    assert told(news, news.sequence) == []
    anew = news.add(FERRY[1], prefix="CORRECTED", language="en")
    assert told(news, 6) == [(anew, CORRECTED)]


def test_a_later_version_stands_for_an_unread_one(news):
    first, second = news.add(TOWED), news.add(TOWED)
    news.restate(key=second, superseded_key=first)
    assert told(news, 5) == [(second, NEW)]


def test_a_kill_is_told_without_its_words(news):
    news.kill("k2")
    answer = catch_up(news, after=5)
    assert answer.withdrawn == ["k2"]
    assert "rescued" not in f"{answer} {channel(news, 0)}"
    assert not catch_up(news, after=6).withdrawn


def test_an_article_that_is_back_is_not_called_withdrawn(news):
    news.kill("k2", STATUS_WITHHELD)
    news.revise("k2", title=TOWED)
    assert not catch_up(news, after=5).withdrawn
    assert told(news, 5) == [("k2", NEW)]


def test_a_thread_that_kills_emptied_says_so(news):
    news.kill("k4")
    news.kill("k5")
    for answer in (catch_up(news, 4, after=5), *channel(news, 5)):
        assert (answer.thread, answer.withdrawn) == (api.ThreadSummary(id=4), ["k4", "k5"])
    for thread, after in (4, 7), (2, 0), (2**64 - 1, 0):
        with pytest.raises(NotFound):
            catch_up(news, thread, after=after)


def test_each_side_of_a_merge_has_missed_the_other(news):
    news.kill("k2")
    news.command(merge={"absorbed": 1, "survivor": 4})
    assert told(news, 5, thread=1) == [("k5", JOINED), ("k4", JOINED)]
    assert told(news, 5, thread=4) == [("k3", JOINED), ("k1", JOINED)]
    assert told(news, news.sequence, thread=1) == []
    (one,) = channel(news, 5, follow=[1])
    assert (one.thread.id, one.followed, one.withdrawn) == (4, [1], ["k2"])


def test_an_undone_merge_is_news_only_to_one_who_read_the_merged_thread(news):
    merge = news.command(merge={"absorbed": 4, "survivor": 1})
    news.undo(merge)
    assert channel(news, 5, follow=[1, 4]) == []
    (move,) = catch_up(news, after=merge.sequence).moved
    assert (move.to.id, move.keys) == (4, ["k4", "k5"])
    assert told(news, merge.sequence, thread=4) == []


def test_a_move_is_told_at_both_ends_and_not_once_it_is_reversed(news):
    news.command(move={"key": "k2", "to_thread": 4})
    (move,) = catch_up(news, after=5).moved
    assert (move.to.id, move.keys) == (4, ["k2"])
    assert told(news, 5, thread=4) == [("k2", JOINED)]
    news.command(move={"key": "k2", "to_thread": 1})
    assert channel(news, 5) == []


def test_pages_reach_every_report(wire):
    keys = [wire.add(f"{FERRY[0]} zed{chr(97 + n // 26)}{chr(97 + n % 26)}x") for n in range(120)]
    wire.gather(keys, 1)
    for start in {"after": 0}, {"since_ms": 0}:
        request = api.CatchUpRequest(thread=1, limit=50, **start)
        found = [
            one.key for page in pages(wire.publisher.catch_up, request) for one in page.sentences
        ]
        assert found == keys[::-1]


def test_followed_threads_come_first_then_kills_then_the_busiest(news):
    harvest, tunnel = news.add("Harvest festival begins"), news.add("Harbour tunnel floods")
    news.add(TOWED, CHARGED, RELEASED)
    news.kill(harvest)
    order = [one.thread.id for one in channel(news, 5, limit=1)]
    assert order[:2] == [6, 1] and set(order[2:]) == {4, news.article(tunnel).thread}
    assert [one.thread.id for one in channel(news, 5, follow=[4, 999])][:3] == [4, 6, 1]
    news.command(mute={"thread": 4, "muted": True})
    assert 4 not in [one.thread.id for one in channel(news, 5)]
    assert channel(news, 5, follow=[4])[0].thread.id == 4


def test_no_thread_is_skipped_when_news_comes_between_pages(news):
    request = api.CatchUpChannelRequest(after=0, limit=1)
    paging = pages(news.publisher.catch_up_channel, request)
    assert next(paging).threads[0].thread.id == 1
    news.add(*(f"{RELEASED} {word}" for word in ("early", "online", "abroad")))
    assert [page.threads[0].thread.id for page in paging] == [4]


def test_a_number_ahead_of_the_channel_gives_everything_and_says_so(news, monkeypatch):
    monkeypatch.setattr("newsloom.publisher.api.LAG_SECONDS", 0)
    answer = catch_up(news, after=2**64 - 1)
    assert answer.reset and len(answer.sentences) == 3


@pytest.mark.parametrize(
    "asked", [{}, {"after": 0, "page": "1_1"}, {"after": 0, "follow": range(201)}]
)
def test_a_senseless_request_is_refused(news, asked):
    with pytest.raises(UserError):
        news.publisher.catch_up_channel(api.CatchUpChannelRequest(**asked))


def test_after_and_since_do_not_go_together(news):
    with pytest.raises(UserError, match="not both"):
        catch_up(news, after=1, since_ms=0)


@pytest.mark.parametrize("seed", range(5))
def test_it_is_the_difference_between_then_and_now(news, tmp_path, seed):
    chance = random.Random(seed)

    def places():
        return {key: news.article(key).thread for key in news.found(since_ms=0)}

    moments, revised = [], {}
    for step in range(14):
        moments.append((news.sequence, now := places()))
        key, thread = chance.choice(list(now)), chance.choice(list(now.values()))
        match chance.choice(["add", "add", "revise", "kill", "move", "merge", "split"]):
            case "add":
                news.add(f"{chance.choice(FERRY + BANK)} zed{chr(97 + step)}x")
            case "revise":
                news.revise(key, body=f"Version {step}.")
                revised[key] = news.sequence
            case "kill" if len(now) > 2:
                news.kill(key)
            case "move" if now[key] != thread:
                news.command(move={"key": key, "to_thread": thread})
            case "merge" if now[key] != thread:
                news.command(merge={"absorbed": now[key], "survivor": thread})
            case "split" if list(now.values()).count(now[key]) > 1:
                news.command(split={"thread": now[key], "keys": [key]})
    now = places()
    with closing(Archive(tmp_path / "rebuilt")) as rebuilt:
        rebuilt.apply(compacted(news.log))
        for after, then in moments:
            for thread in set(then.values()):
                asked = api.CatchUpRequest(thread=thread, after=after, limit=200)
                answer = news.publisher.catch_up(asked)
                seen = {key for key in then if then[key] == thread}
                here = {key for key in now if now[key] == answer.thread.id}
                changed = {key for key in here if revised.get(key, 0) > after}
                assert {one.key for one in answer.sentences} == here - seen | changed
                assert {key for to in answer.moved for key in to.keys} == (seen & now.keys()) - here
                assert seen - now.keys() <= set(answer.withdrawn)
                assert now.keys().isdisjoint(answer.withdrawn)
                assert desk_of(rebuilt).catch_up(asked) == answer


def test_the_sentence_with_the_news_is_quoted_under_its_headline(tmp_path):
    background = "The ferry Marigold ran aground near Port Selby on Monday with 300 people aboard"
    news = "Police arrested its captain, Anton Reeve, on suspicion of drunkenness."
    wire = Wire(tmp_path, Profile.named("default"))
    with closing(wire.archive):
        wire.add(FERRY[0], body=f"{background}. Lifeboats were launched.", language="en")
        title = "Captain of grounded ferry Marigold arrested"
        wire.add(title, body=f"{background}, in thick fog. {news} He denies it.", language="en")
        latest, first = catch_up(wire, after=0).sentences
    assert (latest.title, latest.text) == (title, news)
    assert first.text == f"{background}."


def test_by_time_it_gives_current_whole_sentences_newest_first(news):
    said = "Divers led by Dr. Ames refloated the ferry Marigold at 5 p.m. on Monday."
    key = news.add(FERRY[0], body=f"By Ann Lee\n\n{said} The hull was cut sh...", source="Post")
    assert news.article(key).thread == 1
    news.restate(key=key, superseded_key="k3")
    asked = api.CatchUpRequest(thread=1, since_ms=START_MS + HOUR_MS)
    quoted = news.publisher.catch_up(asked).sentences
    assert [(one.text, one.source) for one in quoted] == [
        (said, "Post"),
        (FERRY[1], "Capital Wire"),
    ]
    asked.limit = 1
    assert news.publisher.catch_up(asked).partial


def test_it_passes_over_a_lead_that_says_nothing_new(news):
    news.add(FERRY[1], body=f"{FERRY[0]}. Salvors refloated the hull. Tugs towed it away.")
    quoted = news.publisher.catch_up(api.CatchUpRequest(thread=1)).sentences
    assert quoted[0].text == "Salvors refloated the hull."


def test_by_time_a_correction_to_an_older_article_is_news(news):
    now = START_MS + DAY_MS
    news.revise("k1", title="Ferry Marigold runs aground off Cape Selby", revised_ms=now)
    (quoted,) = news.publisher.catch_up(api.CatchUpRequest(thread=1, since_ms=now - 1)).sentences
    assert quoted.text.endswith("Cape Selby")


@pytest.mark.parametrize("read_first", [1, 4, 8])
def test_reading_a_big_threads_latest_first_changes_no_page(wire, script, monkeypatch, read_first):
    for number in range(12):
        script.add(f"Report {number % 9}", hours=number % 5)

    def every_page():
        return list(pages(wire.publisher.catch_up, api.CatchUpRequest(thread=1, limit=2)))

    expected = every_page()
    monkeypatch.setattr("newsloom.publisher.queries.catch_up.thread.READ_FIRST", read_first)
    assert every_page() == expected
    assert len(expected) > 3

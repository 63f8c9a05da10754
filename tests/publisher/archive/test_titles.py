"""An editor's title must not be where a withdrawn article's words live on."""

import random
from contextlib import closing

import pytest

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD
from newsloom.contracts.threader_pb2 import EditRequest
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Archive
from newsloom.publisher.edits.commands import command_for
from newsloom.publisher.edits.log_eraser import due
from tests.publisher.wire import (
    DAY_MS,
    FERRY,
    START_MS,
    Wire,
    bytes_in,
    compacted,
    desk_of,
    replay,
    serving,
    snapshot,
)
from tests.support import wait_until

LIBEL = "Zorblax Quintrell was drunk as ferry Marigold runs aground near Port Selby"
BODY = "Witnesses saw Vexmoor leave the bridge."


def rename(wire, thread, title):
    wire.command(rename={"thread": thread, "title": title})


def titles(publisher):
    return {t.id: t.title for t in snapshot(publisher).threads.values() if t.renamed}


def logged_titles(wire):
    return {entry.name.title for entry in compacted(wire.log)} - {""}


def remembered_titles(wire):
    return {command.title for command in wire.history()} - {""}


def erase(wire):
    for command in due(wire.archive):
        wire.Edit(EditRequest(command=command))
    assert not due(wire.archive)


def check_gone(wire, kept=None):
    """From what is served at once, then from the log and from any rebuild of it."""
    kept = kept or {}
    assert titles(wire.publisher) == kept
    assert not any(word in bytes_in(wire.folder) for word in (b"orblax", b"exmoor"))
    erase(wire)
    assert logged_titles(wire) == remembered_titles(wire) >= set(kept.values())
    assert not any(word in str(wire.history()) for word in ("orblax", "exmoor"))
    for name, log in (("whole", wire.log), ("compacted", compacted(wire.log))):
        with closing(Archive(wire.folder / name)) as rebuilt:
            rebuilt.apply(log)
            assert snapshot(desk_of(rebuilt)) == snapshot(wire.publisher)
            assert not due(rebuilt)


@pytest.fixture
def libel(news):
    key = news.add(LIBEL, body=BODY, language="en")
    assert news.article(key).thread == 1
    return key


@pytest.mark.parametrize("status", [STATUS_CANCELED, STATUS_WITHHELD])
@pytest.mark.parametrize(
    "title",
    [LIBEL, "ZORBLAX: the ferry affair", "Vexmoor leaves the bridge", "Drunk as ferry sank"],
)
def test_a_withdrawal_drops_a_title_that_quotes_it(news, libel, title, status):
    rename(news, 1, title)
    rename(news, 4, "Rates")
    follower, after = snapshot(news.publisher), news.sequence
    news.kill(libel, status)
    for update in replay(news.publisher, after):
        follower.apply(update)
    assert follower == snapshot(news.publisher)
    check_gone(news, {4: "Rates"})


@pytest.mark.parametrize("title", ["A night at sea", "Ferry Marigold", FERRY[0]])
def test_a_title_of_the_editors_words_or_of_published_ones_stays(news, libel, title):
    news.add("A night to remember", language="en")
    rename(news, 1, title)
    news.kill(libel)
    check_gone(news, {1: title})


def test_a_headline_of_common_words_is_a_quotation_too(news):
    key = news.add("Norland Bank governor rescued near Port Selby", language="en")
    rename(news, 4, "Governor rescued")
    news.kill(key)
    check_gone(news)


@pytest.mark.parametrize(
    ("headline", "title"),
    [("市長が収賄で逮捕される", "収賄で逮捕"), ("मंत्री गिरफ़्तार हुए", "मंत्री गिरफ़्तार")],
)
def test_other_scripts(news, headline, title):
    key = news.add(headline)
    rename(news, 1, title)
    news.kill("k5")
    assert titles(news.publisher) == {1: title}
    news.kill(key)
    check_gone(news)


def test_a_title_stays_while_a_reprint_does(news, libel):
    reprint = news.add(LIBEL, body=BODY, language="en")
    rename(news, 1, LIBEL)
    news.kill(libel)
    assert titles(news.publisher) == {1: LIBEL}
    news.kill(reprint)
    check_gone(news)


@pytest.mark.parametrize("title", [LIBEL, "Vexmoor"])
def test_a_title_from_an_earlier_version(news, libel, title):
    rename(news, 1, title)
    news.revise(libel, title="Ferry Marigold captain questioned", body="He said nothing.")
    news.revise(libel, title="Ferry Marigold captain released")
    assert titles(news.publisher) == {1: title}
    news.command(kill={"key": libel})
    check_gone(news)


def test_another_threads_title_that_shares_a_little_of_the_body_stays(news, libel):
    rename(news, 4, "Witnesses say that rates will rise")
    news.kill(libel)
    check_gone(news, {4: "Witnesses say that rates will rise"})


@pytest.mark.parametrize("title", [LIBEL, "The long Zorblax affair", "Vexmoor leaves the bridge"])
def test_a_title_on_another_thread_after_the_article_has_left_the_window(news, libel, title):
    rename(news, 4, title)
    news.add(*(f"Filler{number} item{number}" for number in range(60)))
    news.kill(libel)
    check_gone(news)


@pytest.mark.parametrize("revised", [False, True])
def test_a_title_sent_after_the_kill_is_refused(news, libel, revised):
    if revised:
        news.revise(libel, title="Ferry Marigold captain questioned")
    news.kill(libel)
    for title in (LIBEL, "The Zorblax ferry"):
        with pytest.raises(UserError, match="quotes an article that has been withdrawn"):
            rename(news, 1, title)
    rename(news, 1, FERRY[0])
    check_gone(news, {1: FERRY[0]})


def test_a_title_that_the_kill_overtook_is_never_shown(news, libel):
    with news.archive.read("main") as before:
        command = command_for(before, api.SendCommandRequest(rename={"thread": 1, "title": LIBEL}))
    news.kill(libel)
    news.Edit(EditRequest(command=command))
    check_gone(news)


def test_the_title_of_a_thread_that_is_gone_leaves_the_log(news, libel):
    alone = news.add("Vexmoor resigns")
    rename(news, news.article(alone).thread, "Vexmoor resigns")
    rename(news, 1, LIBEL)
    rename(news, 4, "Rates")
    news.command(merge={"absorbed": 1, "survivor": 4})
    news.kill(libel)
    news.kill(alone)
    check_gone(news, {4: "Rates"})


def test_a_later_title_is_not_erased(news, libel):
    rename(news, 1, LIBEL)
    news.kill(libel)
    rename(news, 1, "Grounding")
    check_gone(news, {1: "Grounding"})


def test_a_title_queued_just_before_an_erasure_outlives_it(news, libel):
    rename(news, 1, LIBEL)
    news.kill(libel)
    (erasure,) = due(news.archive)
    rename(news, 1, "Grounding")
    news.Edit(EditRequest(command=erasure))
    check_gone(news, {1: "Grounding"})


@pytest.mark.parametrize("title", [LIBEL, "Vexmoor"])
@pytest.mark.parametrize(
    "action",
    [{"rename": {"thread": 1, "title": "Grounding"}}, {"merge": {"absorbed": 1, "survivor": 4}}],
)
def test_an_undo_never_brings_back_a_title_that_quotes_a_killed_article(news, libel, title, action):
    rename(news, 1, title)
    edit = news.command(**action)
    news.kill(libel)
    assert news.undo(edit).rejection == ""
    check_gone(news)
    assert news.history()[-1].title_dropped


def test_an_expired_threads_title_stays_in_the_log_until_a_kill(tmp_path):
    wire = Wire(tmp_path, retention_days=2)
    with closing(wire.archive):
        key = wire.add(LIBEL)
        rename(wire, 1, LIBEL)
        wire.add(*["Harvest festival begins"] * 64, published_ms=START_MS + 10 * DAY_MS)
        erase(wire)
        assert (titles(wire.publisher), logged_titles(wire)) == ({}, {LIBEL})
        wire.kill(key)
        erase(wire)
        assert logged_titles(wire) == set()


def test_a_publisher_erases_it_from_the_log_unaided_even_after_a_restart(news, libel):
    rename(news, 1, LIBEL)
    news.kill(libel)
    news.archive.close()
    with closing(Archive(news.folder / "archive")) as news.archive, serving(news):
        wait_until(lambda: not logged_titles(news))


@pytest.mark.parametrize("seed", range(6))
def test_no_history_leaves_a_killed_word_in_a_title_however_it_is_batched(wire, seed):
    chance, words, living = random.Random(seed), {}, []
    for number in range(60):
        headline = f"{chance.choice(FERRY)} zq{number}x"
        threads = sorted(snapshot(wire.publisher).threads)
        match chance.choice("aaarrnnkm") if len(living) > 2 else "a":
            case "a":
                living.append(wire.add(headline))
                words[living[-1]] = [headline]
            case "r":
                wire.revise(key := chance.choice(living), title=headline)
                words[key].append(headline)
            case "n":
                key = chance.choice(sorted(words))
                try:
                    rename(wire, chance.choice(threads), chance.choice(words[key]))
                except UserError:
                    assert key not in living
            case "k":
                wire.kill(living.pop(chance.randrange(len(living))))
            case "m":
                wire.command(merge={"absorbed": threads[0], "survivor": threads[-1]})
        allowed = {title for key in living for title in words[key]}
        assert {*titles(wire.publisher).values(), *remembered_titles(wire)} <= allowed
    with closing(Archive(wire.folder / "at-once")) as other:
        other.apply(wire.log)
        assert replay(desk_of(other)) == replay(wire.publisher)
    check_gone(wire, titles(wire.publisher))

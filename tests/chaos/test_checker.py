"""The chaos run's checker must fail on each doctored result."""

import pytest

from newsloom.contracts.updates_pb2 import LogEntry
from scripts.chaos.checker import struck_in_flight
from scripts.chaos.wire import KILLED
from tests.chaos.results import NOW_MS, Result

DOCTORED = {}


def caught_as(*faults):
    return lambda doctor: DOCTORED.setdefault(doctor, set(faults))


def test_a_right_result_passes_even_with_an_update_delivered_twice():
    result = Result()
    result.entries.append(result.entries[-1])
    audit = result.audit()
    assert audit.passed and audit.once == 3
    assert audit.shown == {
        "main": {"A": ("Title a", "The ferry waits.", 1), "B": ("Title b", "The ferry sails.", 1)}
    }
    counted = {what: times for what, times in audit.exercised.items() if times}
    assert counted == {"pushed": 3, "revisions": 1, "kills": 1, "edits applied": 1}


def test_an_empty_result_fails():
    result = Result()
    result.sent, result.entries = [], []
    assert not result.audit().passed


@pytest.mark.parametrize("key", "ABC")  # as it stands, since revised, and since killed
@pytest.mark.parametrize("field", ["body", "title", "published_ms", "source", "feed", "channel"])
def test_an_emptied_field_of_any_version_fails(field, key):
    result = Result()
    result.words(key).ClearField(field)
    audit = result.audit()
    assert not audit.passed and audit.others == {"articles with the wrong text": 1}


@caught_as("lost")
def never_threaded(result):
    result.send("e")


@caught_as("lost")
def polled_and_never_threaded(result):
    del result.send("e")["key"]


@caught_as("lost", "ids that share a key")
def two_ids_given_one_key_and_one_never_threaded(result):
    result.send("e", key="A", title="Title a", body="The ferry waits.")


@caught_as("lost", "ids that share a key", "living articles' words lost")
def a_new_id_taken_for_a_revision(result):
    result.write(result.send("e", key="A"))
    result.update(kind="KIND_ARTICLE_REVISED", key="A")


@caught_as("ids with two keys")
def a_receipt_with_another_key(result):
    result.sent[0]["key"] = "Z"


@caught_as("doubled")
def threaded_twice(result):
    result.thread("a", body="The ferry waits.")


@caught_as("doubled", "ids with two keys")
def threaded_again_under_another_key(result):
    result.thread("a", key="Z")


@caught_as("gaps")
def a_number_skipped(result):
    result.sequence += 1
    result.thread("e")


@caught_as("clashes")
def a_number_used_again(result):
    result.sequence -= 1
    result.thread("e")


@caught_as("updates out of order")
def neighbours_swapped(result):
    result.entries[-2:] = reversed(result.entries[-2:])


@caught_as("updates in the wrong channel")
def an_update_of_another_channel(result):
    result.numbered(6).update.channel = "world"


@caught_as("records under the wrong key")
def an_update_that_compaction_would_replace(result):
    result.wrong_keys["main/update/6"] = "main/update/5"


@caught_as("updates with no words before them")
def a_revision_of_nothing(result):
    result.update(kind="KIND_ARTICLE_REVISED", key="A")


@caught_as("articles out of their feed's order")
def overtaken(result):
    result.sent[:2] = reversed(result.sent[:2])


@caught_as("articles that nobody sent")
def invented(result):
    del result.sent[0]


@caught_as("held or killed articles threaded")
def held_words_with_no_update(result):
    result.write(result.sent[4])


@caught_as("held or killed articles threaded")
def resent_under_a_new_id_and_threaded(result):
    result.thread("c-again", "resent", outcome="OUTCOME_OUTDATED")


@caught_as("receipts with the wrong outcome")
def resent_and_accepted(result):
    result.send("c", "resent")


@caught_as("receipts with the wrong outcome")
def refused_but_threaded(result):
    result.sent[0]["outcome"] = "OUTCOME_OUTDATED"


@caught_as("words written after their kill")
def killed_words_back_for_a_while(result):
    result.write(result.sent[2])
    result.kill("C")


@caught_as("kills that did not take")
def a_kill_with_no_tombstone(result):
    result.entries = [each for each in result.entries if not each.deleted_key]


@caught_as("kills that did not take")
def a_kill_with_no_update(result):
    result.numbered(5).update.kind = "KIND_COMMAND_REJECTED"


@caught_as("living articles withdrawn")
def withdrawn_though_nobody_killed_it(result):
    result.update(kind="KIND_ARTICLE_WITHDRAWN", key="A")


@caught_as("living articles' words lost")
def a_stray_tombstone(result):
    result.entries.append(LogEntry(channel="main", deleted_key="A"))


@caught_as("articles in no thread")
def added_nowhere(result):
    result.numbered(1).update.ClearField("placed")


@caught_as("embargoes broken")
def released_early(result):
    result.thread("e", "released", until_ms=NOW_MS + 1)


@caught_as("revisions lost or doubled")
def a_revision_lost(result):
    result.send("a", version=2)


@caught_as("edits not answered")
def an_edit_lost(result):
    result.sent.append({"command": "merge"})


@caught_as("edits answered twice")
def an_edit_that_seemed_to_fail_applied_twice(result):
    for _ in range(2):
        result.update(kind="KIND_COMMAND_APPLIED", command_id="merge")


@caught_as("edits undone twice")
def undone_twice(result):
    for name in "xy":
        result.update(kind="KIND_COMMAND_APPLIED", command_id=name, edit={"undoes": 6})


@caught_as("titles that the log should have lost")
def a_title_that_quotes_a_kill(result):
    result.entries.append(LogEntry(channel="main", name={"number": 6, "title": KILLED}))


@caught_as("splits that part no thread")
def a_split_that_moves_nothing(result):
    result.thread("e").threads_split.add(origin=1, started=7)


@caught_as("splits that part no thread")
def a_split_of_another_threads_article(result):
    update = result.thread("e")
    update.threads_split.add(origin=2, started=7)
    update.placed.add(key="A", thread=7)


@pytest.mark.parametrize("doctor", DOCTORED, ids=lambda doctor: doctor.__name__)
def test_each_doctored_result_fails_for_its_own_reason(doctor):
    doctor(result := Result())
    audit = result.audit()
    counts = {name for name in ("lost", "doubled", "gaps", "clashes") if getattr(audit, name)}
    assert not audit.passed and counts | set(audit.others) == DOCTORED[doctor]


def test_threads_follow_splits_and_merges():
    result = Result()
    update = result.thread("e")
    update.threads_split.add(origin=1, started=7)
    update.placed.add(key="A", thread=7)
    result.update(threads_merged=[{"absorbed": 1, "survivor": 2}])
    audit = result.audit()
    assert audit.passed and audit.exercised["automatic splits"] == 1
    assert {key: each.thread for key, each in audit.shown["main"].items()} == {
        "A": 7,
        "B": 2,
        "E": 2,
    }


def test_only_a_fault_between_a_push_and_its_update_is_on_work_in_flight():
    result = Result()
    assert struck_in_flight([800, 950, 1_100], result.sent, result.published()) == 1

"""The rest of the verdict must be able to fail too."""

import subprocess
import sys
from pathlib import Path

import pytest

from scripts.chaos import verdict
from scripts.chaos.outputs import Served
from scripts.chaos.run import Options, plan_of, unexercised
from scripts.chaos.wire import KEPT
from tests.chaos.results import Result
from tests.support import ROOT

AUDIT = Result().audit()
A, B = AUDIT.shown["main"].values()


def publisher(answer=KEPT, **articles):
    articles = articles or {"A": A, "B": B}
    return Served({"page": answer.encode()}, {"main": len(articles)}, {"main": articles})


def lattice(count):
    return Served({"terms": b""}, {"main": count}, {})


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        (publisher(), publisher(), None),
        (lattice(2), lattice(2), None),
        (publisher(), publisher(f"{KEPT}!"), "differ on page"),
        (*[publisher(A=A._replace(body=""), B=B)] * 2, "1 articles wrongly, such as A"),
        (*[publisher(A=A, B=B._replace(thread=2))] * 2, "1 articles wrongly, such as B"),
        (*[publisher(A=A, B=B, C=B)] * 2, "1 articles wrongly, such as C"),
        (*[publisher("")] * 2, "a leak would be missed"),
        (lattice(0), lattice(0), "has {'main': 0} articles"),
    ],
)
def test_replicas_fail_if_they_differ_or_are_wrong_alike(first, second, fault):
    found = verdict.differences({"one": first, "two": second}, AUDIT)
    assert fault in " ".join(found) if fault else not found


def test_compaction_may_drop_only_what_was_replaced():
    records = list(Result().records())
    compacted = [seen for seen in {each.key: each for each in records}.values() if seen.value]
    assert len(compacted) < len(records) and not verdict.kept_differently(records, compacted)
    assert verdict.kept_differently(records, compacted[:-1]) == 1
    assert verdict.kept_differently(records, [each for each in records if each.value]) == 1


def test_a_thread_that_died_in_a_running_service_fails(tmp_path):
    (log := tmp_path / "publisher.log").write_text(
        '{"logger": "newsloom.app", "message": "starting"}\n'
        '{"logger": "newsloom.gatherer", "message": "poll failed", "traceback": "..."}\n'
        "Exception in thread Thread-3:\n"
    )
    assert len(verdict.crashes([log])) == 2


def test_a_run_fails_if_it_left_a_feature_out_or_struck_an_idle_cluster():
    assert unexercised({"undos": 1, "alerts": 2}, 10, 9) == []
    assert unexercised({"undos": 0, "alerts": 2}, 10, 9) == ["never exercised: undos"]
    assert unexercised({"undos": 1}, 10, 4) == ["only 4 faults struck work in flight"]


def test_a_plan_has_each_kind_before_any_comes_again():
    plan = plan_of(Options(1, Path(), faults=7), "abc")
    assert len(plan) == 7 and sorted(plan[:3]) == sorted(plan[3:6]) == list("abc")


@pytest.mark.timeout(900)
@pytest.mark.usefixtures("kafka_address", "redis_url")  # they skip it where there are no servers
def test_the_run_fails_when_the_commit_order_is_broken(tmp_path):
    command = [sys.executable, "-m", "scripts.chaos", "--broken", "--folder", tmp_path / "chaos"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and not done.stderr
    last = done.stdout.splitlines()[-1]
    assert last.startswith("FAIL") and " gaps" in last and " 0 gaps" not in last

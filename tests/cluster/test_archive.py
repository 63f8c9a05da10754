"""Reloading, back-filling, expiry and rethreading, on the five services as processes."""

import json
import os
import signal
import subprocess
from datetime import UTC, datetime

from newsloom.sample import ARTICLES
from newsloom.threader.recovery import PublishedLog
from scripts.local.services import KINDS
from tests.app.embedded.test_reloading import drop, heard, settings
from tests.publisher.receiver import receiving
from tests.publisher.wire import compacted
from tests.support import NEWSLOOM, wait_until

MAIN = "/v1/channels/main"


def test_the_archive_is_managed_while_it_is_served(services, cluster, tmp_path):
    path = tmp_path / "newsloom.toml"
    path.write_text("[threader]\nwindow = 4")
    services.env |= {"NEWSLOOM_CONFIG": str(path), "NEWSLOOM_ARCHIVE_RETENTION_DAYS": "30"}
    gatherer, _, threader, _, publisher = everything = services.start(*KINDS)
    number = cluster.partition_of(cluster.topics.analyzed, b"main")

    def newsloom(*arguments):
        command = [*NEWSLOOM, *map(str, arguments)]
        env = os.environ | services.env
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=240)

    def get(path):
        status, body = publisher.get(f"{MAIN}/{path}")
        assert status == 200, body
        return json.loads(body)

    def exported():
        lines = newsloom("export", "--data", publisher.data).stdout.splitlines()
        return {each["id"]: each for each in map(json.loads, lines)}

    def with_words():
        log = compacted(list(PublishedLog(cluster, number).entries()))
        return {entry.article.article.id for entry in log}

    folder, now = tmp_path / "drop", datetime.now(UTC).isoformat()
    drop(folder, "Alpaca", published="2020-01-01T00:00:00Z")
    for each in range(40):
        drop(folder, f"Bison-{each}", published=now)
    with receiving() as receiver:
        path.write_text(path.read_text() + settings("drop", folder, receiver))
        for service in reversed(everything):
            service.send(signal.SIGHUP)
            wait_until(lambda service=service: "reload" in service.log.read_text(), 30)
        wait_until(lambda: heard(receiver, "Bison") and int(get("threads")["sequence"]) == 41, 60)

        newsloom("replay", "--backfill", "--to", gatherer.address, ARTICLES).check_returncode()
        wait_until(lambda: int(get("threads")["sequence"]) >= 41 + 115, 60)
        before = exported()
        assert len(before) == 40 + 115 and "Alpaca" not in before
        publisher.kill()  # so that it looks for expired articles at once
        publisher.start()
        publisher.wait_healthy()
        wait_until(lambda: "Alpaca" not in with_words(), 60)
        cursor = get("threads")["sequence"]

        path.write_text(path.read_text().replace("window = 4", "window = 300"))
        assert "stop every threader" in newsloom("rethread", "--cluster").stderr
        threader.stop()
        newsloom("rethread", "--cluster").check_returncode()
        threader.start()
        drop(folder, "Coyote", published=now)
        after = wait_until(lambda: "Coyote" in (found := exported()) and found, 90)

    assert after.keys() == {*before, "Coyote"}
    assert len({each["thread"] for each in after.values()}) < len(
        {each["thread"] for each in before.values()}
    )
    assert get(f"updates?after={cursor}")["reset"]
    assert all(service.healthy() for service in everything)

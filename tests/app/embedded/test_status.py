"""What `newsloom status` and the metrics say of a run."""

import json
import re
import subprocess

from prometheus_client.parser import text_string_to_metric_families

from newsloom.runtime.metrics import exposition
from scripts.local.process import spare_port
from tests.publisher.receiver import SECRET, receiving
from tests.support import NEWSLOOM, ROOT, wait_until


def status(*flags):
    return subprocess.run([*NEWSLOOM, "status", *flags], capture_output=True, text=True)


def readings(running, name):
    families = text_string_to_metric_families(running.http.get("/metrics").text)
    samples = (each for family in families for each in family.samples if each.name == name)
    return {tuple(sorted(each.labels.values())): each.value for each in samples}


def test_a_dead_feed_and_stuck_deliveries_are_named(embedded, site, tmp_path, monkeypatch):
    site.pages["/dead"] = (503, {}, b"")
    with receiving() as receiver:
        receiver.status = 500
        (tmp_path / "newsloom.toml").write_text(
            f"""
            [gatherer]
            allow_private = ["127.0.0.1/32"]
            feeds = [{{ name = "wire", url = "{site.url("/dead")}" }}]
            [publisher]
            webhooks = [{{ name = "desk", url = "{receiver.url}", secret = "{SECRET}" }}]
            """
        )
        running = embedded().caught_up()
        watch = {"name": "floods", "query": "floods", "notify": "article", "slack": receiver.url}
        running.http.post("/v1/watches", json=watch).raise_for_status()
        running.post("articles", {"id": "a", "title": "Floods hit Averil"})
        wait_until(lambda: readings(running, "newsloom_watch_stuck") == {("floods", "slack"): 1})
        wait_until(lambda: readings(running, "newsloom_webhook_failures")["desk", "main"])
        wait_until(lambda: ("failing", "main", "wire") in readings(running, "newsloom_feed_state"))

        monkeypatch.setenv("NEWSLOOM_SERVER_PORT", str(running.http.base_url.port))
        sick = status()
        assert sick.returncode == 1
        assert re.search(r"desk +main +failing +1\n", sick.stdout), sick.stdout + sick.stderr
        assert sick.stderr.splitlines() == [
            "newsloom: feed wire is failing",
            "newsloom: webhook desk is failing",
            "newsloom: watch floods cannot reach its slack",
        ]

        receiver.status = 200
        wait_until(lambda: not readings(running, "newsloom_watch_stuck"))
        wait_until(lambda: not readings(running, "newsloom_webhook_lag")["desk", "main"])
        found = json.loads(status("--url", str(running.http.base_url), "--format", "json").stdout)
    assert found["problems"] == ["feed wire is failing"]
    assert found["channels"] == [{"name": "main", "articles": 1, "threads": 1, "sequence": 1}]


def test_a_run_that_is_not_there_is_an_error():
    done = status("--port", str(spare_port()))
    assert done.returncode == 1 and "no run answers at http://127.0.0.1:" in done.stderr


def test_the_alert_rules_name_only_metrics_that_exist():
    rules = (ROOT / "deploy/prometheus/alerts.yml").read_text()
    known = re.findall(r"# TYPE (\w+)", exposition()[0].decode())
    assert set(re.findall(r"newsloom_\w+", rules)) - set(known) == set()

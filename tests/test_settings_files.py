"""The manual and the deployment files name settings that exist, with values that load."""

import pytest
import yaml
from typer.main import get_command

from newsloom.app.cli import build
from newsloom.runtime.settings.load import SECTIONS, load
from scripts.document_settings import MODELS, PAGE, page
from tests.support import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())


def load_all():
    return {section: load(MODELS[section], section) for section in SECTIONS}


def test_the_manual_lists_every_setting_and_command():
    text = PAGE.read_text(encoding="utf-8")
    assert text == page(), "run: python -m scripts.document_settings"
    assert {name.partition(".")[0] for name in MODELS} == set(SECTIONS)
    assert [name for name in get_command(build()).commands if f"| `{name}" not in text] == []


def test_compose_gives_settings_that_load(monkeypatch):
    for name, value in COMPOSE["x-environment"].items():
        monkeypatch.setenv(name, name if value.startswith("$") else value)
    monkeypatch.setenv("NEWSLOOM_CONFIG", str(ROOT / "deploy/newsloom.toml"))
    assert load_all()["publisher"].lattice == "lattice:8471"


def test_compose_publishes_on_loopback_only_and_checks_every_service():
    for service in COMPOSE["services"].values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        assert service["healthcheck"]["test"]


def test_compose_leaves_no_anonymous_volume_behind():
    for service in COMPOSE["services"].values():
        assert all(":" in volume for volume in service.get("volumes", []))
    assert "VOLUME" not in (ROOT / "deploy/Dockerfile").read_text()


def test_kubernetes_gives_settings_that_load(monkeypatch):
    monkeypatch.setenv("NEWSLOOM_CONFIG", str(ROOT / "deploy/kubernetes/newsloom.toml"))
    monkeypatch.setenv("NEWSLOOM_SERVER_TOKEN", "from-the-secret")
    assert load_all()["kafka"].servers == "kafka:9092"


@pytest.mark.parametrize("path", ["deploy/newsloom.toml", "deploy/kubernetes/newsloom.toml"])
def test_the_feed_shown_in_a_comment_loads(path, tmp_path, monkeypatch):
    example = "[[" + (ROOT / path).read_text().partition("# [[")[2].replace("# ", "")
    (tmp_path / "newsloom.toml").write_text(example)
    monkeypatch.chdir(tmp_path)
    assert len(load_all()["gatherer"].feeds) == 1

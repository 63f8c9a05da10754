"""Rewrite the tables at the end of docs/settings.md from the settings' own models."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from newsloom.app.embedded.folder import RunSettings
from newsloom.app.threading_settings import ThreaderSettings
from newsloom.gatherer.settings import FeedSettings, GathererSettings
from newsloom.lattice.settings import LatticeSettings
from newsloom.publisher.settings import PublisherSettings, Webhook
from newsloom.runtime.logs import LogSettings
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.settings.archive import ArchiveSettings
from newsloom.runtime.settings.cluster import InstallationSettings, KafkaSettings, RedisSettings

PAGE = Path(__file__).resolve().parent.parent / "docs/settings.md"
MARKER = "<!-- `python -m scripts.document_settings` writes the rest of this page. -->\n"
MODELS: dict[str, Any] = {
    "run": RunSettings,
    "server": ServerSettings,
    "log": LogSettings,
    "gatherer": GathererSettings,
    "gatherer.feeds": FeedSettings,
    "threader": ThreaderSettings,
    "archive": ArchiveSettings,
    "lattice": LatticeSettings,
    "publisher": PublisherSettings,
    "publisher.webhooks": Webhook,
    "cluster": InstallationSettings,
    "kafka": KafkaSettings,
    "redis": RedisSettings,
}


def spelled(default: object) -> str:
    if isinstance(default, SecretStr):
        default = default.get_secret_value()
    return "" if default in (None, (), {}, "") else f"`{json.dumps(default, default=str)}`"


def rows(model: Any) -> Iterator[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        yield name, "required" if field.is_required() else spelled(field.default), field.description


def page() -> str:
    lines = [PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER]
    for section, model in MODELS.items():
        heading = f"[[{section}]]" if "." in section else f"[{section}]"
        lines += [f"### `{heading}`", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {default} | {meaning} |" for name, default, meaning in rows(model)]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

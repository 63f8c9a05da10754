"""One log line per event, on standard error: JSON for machines, plain text on a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from newsloom.runtime.printable import printable
from newsloom.runtime.secret_masking import masked
from newsloom.runtime.settings.load import load
from newsloom.runtime.settings.validation import Section

_NOT_EXTRA = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = Field(
        "info",
        description="`debug`, `info`, `warning` or `error`. Libraries log only warnings and "
        "errors.",
    )
    format: Literal["auto", "json", "text"] = Field(
        "auto", description="`text` or `json`. `auto` is text on a terminal, and JSON elsewhere."
    )


def _fields(record: logging.LogRecord) -> dict[str, object]:
    return {
        name: value if isinstance(value, int | float | None) else masked(str(value))
        for name, value in vars(record).items()
        if name not in _NOT_EXTRA
    }


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": masked(record.getMessage()),
            **_fields(record),
        }
        if record.exc_info:
            line["traceback"] = masked(self.formatException(record.exc_info))
        return json.dumps(line)


class PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        words = [self.formatTime(record, "%H:%M:%S"), record.levelname.lower()]
        words += [masked(record.getMessage()), *(f"{k}={v}" for k, v in _fields(record).items())]
        lines = [" ".join(words)]
        if record.exc_info:
            lines += masked(self.formatException(record.exc_info)).splitlines()
        return "\n".join(map(printable, lines))


def configure() -> None:
    settings = load(LogSettings, "log")
    plain = settings.format == "text" or (settings.format == "auto" and sys.stderr.isatty())
    level = logging.getLevelNamesMapping()[settings.level.upper()]
    handler = logging.StreamHandler()
    handler.setFormatter(PlainLines() if plain else JsonLines())
    # Below a warning, libraries log whole requests and records, and so article text.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("newsloom").setLevel(level)
    logging.captureWarnings(True)

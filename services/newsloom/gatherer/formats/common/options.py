"""Options and limits for reading a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Literal

from newsloom.domain.errors import UserError
from newsloom.gatherer.formats.common.column_map import USUAL_NAMES

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Limits:
    article_bytes: int = 512 << 10
    # Whatever is held whole: an XML or JSON document, a line, a zip inside another archive.
    document_bytes: int = 64 << 20
    # A file may unpack to `document_bytes`, plus this many times its own size.
    expansion: int = 200
    # Archives and compression, one inside another.
    layers: int = 4
    # In a poll's answer or a push. Kept out of the repr, as `ReadOptions.charset` is.
    items: int | None = field(default=None, repr=False)


@dataclass(frozen=True)
class ReadOptions:
    zone: tzinfo = UTC  # of times that name none
    columns: Mapping[str, str] = field(default_factory=dict)  # our field, to the file's name for it
    date_order: DateOrder | None = None
    encoding: str | None = None
    outlet: str = ""  # the source of articles that name none
    base_url: str = ""
    limits: Limits = Limits()
    # From an HTTP header. Kept out of the repr, whose hash is stored for each file that is read.
    charset: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if unknown := sorted(self.columns.keys() - USUAL_NAMES.keys()):
            raise UserError(f"{unknown[0]!r} is not a field; choose from {', '.join(USUAL_NAMES)}")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise UserError(f"{self.encoding!r} is not a known text encoding") from None

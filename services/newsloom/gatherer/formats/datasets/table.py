"""Rows of cells under a header, from CSV or from a spreadsheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.column_map import TEXT_FIELDS
from newsloom.gatherer.formats.common.errors import BadFile, BadRecord, quoted
from newsloom.gatherer.formats.datasets.flat_records import build_function, no_text

LINES_ABOVE_HEADER = 30

_WHOLE_NUMBER = re.compile(r"\s*(\d+)\.0\s*")
_ROUNDED_NUMBER = re.compile(r"\s*\d[.,]\d+E\+\d\d\s*")
_UNITS = r"(?:rows?|records?|articles?|items?|results?|stories|entries|lines|headlines)"
_TOTAL = (
    r"(?:(?:grand|sub)\W?)?total(?:e|s|t)?|totaal|sum(?:me|a)?|count|gesamt|anzahl|итого|合计|合計"
)
# What a report adds under its rows. "Total buys Acme" is a headline.
_FOOTER = re.compile(
    rf"""\W*(?: (?:{_TOTAL}|{_UNITS}|number\ of)(?:\W+(?:{_TOTAL}|{_UNITS}|number|of))*[\W\d]*
                (?:{_UNITS}\W*)?
              | \d[\d,. ]*\ {_UNITS}(?:\ (?:exported|found|selected|returned|in\ total))?\W*
              | (?:report\ )?(?:exported|generated|printed|downloaded)(?::|\ (?:on|at|by)\b|\ \d).*
              | end\ of\ (?:report|export|file|list|data)\W* )""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_FOOTER = 80
# A row may end before these, and a report's own "Author" above the table is no header.
_OPTIONAL = frozenset({"author", "image_url"})


class Header(NamedTuple):
    line: int
    names: list[str]
    places: dict[str, int]
    separator: str = ""


def choose_header(candidates: Sequence[Header], chosen: Mapping[str, str]) -> Header:
    """The one with the most known names."""
    if not candidates:
        raise BadFile(f"the first {LINES_ABOVE_HEADER} lines are empty")
    top = [each for each in candidates if each.line == candidates[0].line]
    # Further down, a line that is only "Description" is more likely a heading in some README.
    lower = [each for each in candidates[len(top) :] if len(each.names) > 1]
    header = max(top + lower, key=lambda each: len(each.places.keys() - _OPTIONAL))
    if not header.places:
        header = max(top, key=lambda each: len(each.names))
        if len(header.names) < 2 or not "".join(header.names).isprintable():
            raise BadFile("not in a format that Newsloom reads")
    for field, name in chosen.items():
        if field not in header.places:
            raise BadFile(f"there is no column {quoted(name)} for the {field}", header.line)
    if not header.places.keys() & TEXT_FIELDS:
        raise BadFile(str(no_text(header.names)), header.line)
    return header


def read_rows(
    rows: Iterable[tuple[int, list[str] | BadRecord]],
    header: Header,
    builder: ArticleBuilder,
    unit: str = "line",
) -> Items:
    build_record = build_function(header.places, builder)
    width, needed = (
        len(header.names),
        max(at for field, at in header.places.items() if field not in _OPTIONAL) + 1,
    )
    id = header.places.get("id")
    # Only a row that lacks what every article of the table would have can be a footer.
    usual = header.places.get("published", header.places.get("url"))

    def build(row: list[str] | BadRecord) -> Article | None:
        if isinstance(row, BadRecord):
            raise row
        cells = "".join(row)
        if not cells or cells.isspace() or row == header.names or cells.startswith("```"):
            return None
        lacking = usual is None or usual >= len(row) or len(row[usual]) < 5
        if (
            lacking
            and len(cells) < _LONGEST_FOOTER
            and _FOOTER.fullmatch(" ".join(filter(None, row)))
        ):
            return None
        if len(row) < needed or "".join(row[width:]).strip():
            raise BadRecord(f"the row has {len(row)} cells, but the header has {width}")
        row += [""] * (width - len(row))
        if id is not None:
            row[id] = _identifier(row[id])
        return build_record(row)

    return builder.each(rows, build, unit)


def _identifier(cell: str) -> str:
    """Undoes what a spreadsheet does to a number. Once rounded, it identifies nothing."""
    if whole := _WHOLE_NUMBER.fullmatch(cell):
        return whole[1]
    return "" if _ROUNDED_NUMBER.fullmatch(cell) else cell

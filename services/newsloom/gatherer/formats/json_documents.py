"""Parsing JSON, and choosing the reader for a feed, a list of items or one item."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import orjson

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.agency import ap_media, ninjs
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.column_map import TEXT_FIELDS, find_columns
from newsloom.gatherer.formats.common.errors import BadFile, BadRecord, TooManyItems, quoted
from newsloom.gatherer.formats.common.fields import NO, Object, children, is_kill, string
from newsloom.gatherer.formats.common.options import Limits
from newsloom.gatherer.formats.common.streams import Stream
from newsloom.gatherer.formats.datasets.flat_records import build_function, no_text
from newsloom.gatherer.formats.feeds import jsonfeed

BuildArticle = Callable[[Any], Article | None]

# Each takes up to 100 bytes once parsed, however few it takes in the file.
MAX_VALUES = 4_000_000
# With more objects and lists than this, a poll's or a push's items are counted first.
_MANY_CONTAINERS = 100_000
_DEEPEST_LIST = 3  # of items, as in {"data": {"items": [...]}}
_TO_NEXT_BRACKET = re.compile(r"""(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"?)*+(.?)""", re.DOTALL)

_LIST_KEYS = (
    "articles",
    "items",
    "item",
    "data",
    "results",
    "docs",
    "entries",
    "stories",
    "news",
    "posts",
)


_MARKS_OF_ARTICLE = ({"body", "id"}, {"body", "url"}, {"body", "published"}, {"url", "published"})
_OUTCOME_KEY = re.compile(r"(?i)(?:http|error)?_?(?:status|code|status_?code)|errors?|ok|success")
_FAILURE = re.compile(r"(?i)[45]\d\d(?: .*)?|error|fail(?:ed|ure)?|unauthori[sz]ed|forbidden")


class BadJson(BadRecord):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def parse_json(text: str, limits: Limits) -> Any:
    if limits.items and text.count("{") + text.count("[") > _MANY_CONTAINERS:
        _check_items(text, limits.items)
    if len(text) > MAX_VALUES and sum(map(text.count, ",[{")) > MAX_VALUES:
        raise BadJson(f"over the limit of {MAX_VALUES:,} values for one document")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        strict = error
    # Exports from Python and JavaScript hold NaN and halved emoji, which only this parser takes.
    try:
        return json.loads(text.lstrip("\ufeff"), parse_constant=lambda _: None, strict=False)
    except json.JSONDecodeError as error:
        # This parser lets a string run over a line break, and so stumbles a line late.
        if text[strict.pos : strict.pos + 1] in ("\r", "\n") and strict.lineno == error.lineno - 1:
            raise BadJson("not valid JSON: a string is not closed", strict.lineno) from None
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise BadJson(f"not valid JSON: {cause} at column {error.colno}", error.lineno) from None
    except RecursionError:
        raise BadJson("the JSON is nested past the limit of 1,024 levels") from None
    except ValueError:
        raise BadJson("the JSON holds a number that is too long") from None


def _check_items(text: str, most: int) -> None:
    """Raises TooManyItems as soon as one of the outer lists has more than `most` members."""
    depth, members = 0, [0] * (_DEEPEST_LIST + 2)
    for found in _TO_NEXT_BRACKET.finditer(text):
        if found[1] in "]}":
            depth = max(depth - 1, 0)
        elif (depth := depth + 1) < len(members):
            members[depth - 1], members[depth] = members[depth - 1] + 1, 0
            if members[depth - 1] > most:
                raise TooManyItems(most)


def each_object(
    records: Iterable[tuple[int, Any]], builder: ArticleBuilder, as_lines: bool = False
) -> Items:
    """Builds numbered JSON values, or numbered lines that each spell one."""
    unseen = set(builder.options.columns)

    @lru_cache(maxsize=256)
    def build_function_for(*keys: str) -> BuildArticle:
        if ninjs.recognises(keys) and not builder.options.columns:
            return partial(ninjs.build, builder=builder)
        places = find_columns(keys, builder.options.columns)
        unseen.difference_update(places)
        build_record = build_function({field: keys[at] for field, at in places.items()}, builder)

        def build_kill(record: Any) -> Article:
            if "status" in places and is_kill(article := build_record(record)):
                return article
            raise no_text(list(keys))

        def build_unless_error(record: Any) -> Article:
            is_whole = any(places.keys() >= marks for marks in _MARKS_OF_ARTICLE)
            if not is_whole and (error := _error_in(record)):
                raise BadRecord(error)
            return build_record(record)

        if not places.keys() & TEXT_FIELDS:
            return build_kill
        return build_unless_error if any(map(_OUTCOME_KEY.fullmatch, keys)) else build_record

    def build(value: Any) -> Article | None:
        if as_lines:
            if value.isspace():
                return None
            value = parse_json(value, builder.options.limits)
        if type(value) is not dict:
            raise BadRecord("not a JSON object")
        return build_function_for(*value)(value)

    yield from builder.each(records, build, "line" if as_lines else "item")
    for field in sorted(unseen):
        name = quoted(builder.options.columns[field])
        yield builder.problem(None, f"no record has the key {name} for the {field}")


def read(stream: Stream, builder: ArticleBuilder) -> Items:
    try:
        value = parse_json(stream.text(builder.options.limits), builder.options.limits)
    except BadJson as fault:
        raise BadFile(f"{fault} (nothing in the document was read)", fault.line) from None
    return read_feed(value, builder) or _read_list([value], builder)


def read_feed(value: Any, builder: ArticleBuilder) -> Items | None:
    """The items of a value that holds many; None if it is itself one."""
    if isinstance(value, list):
        return _read_list(value, builder)
    if not isinstance(value, dict):
        return None
    if jsonfeed.recognises(value):
        return jsonfeed.read(value, builder)
    if ap_media.recognises(value):
        return ap_media.read(value, builder)
    own = find_columns(list(value), builder.options.columns).keys()
    for key in _LIST_KEYS:
        if value.get(key) == [] and not own & TEXT_FIELDS and not _error_in(value):
            return _read_list([], builder)
        if children(value, key) and not own & {"id", "body", "published"}:
            return _read_list(value[key], builder)
    return None


def _error_in(record: Object) -> str:
    """Servers send their errors with the status 200 too, in objects that have a title."""
    for key in filter(_OUTCOME_KEY.fullmatch, record):
        name, value = key.lower(), record[key]
        if name.startswith("err") and "code" not in name:
            failed = bool(value) and string(value).lower() not in NO - {""}
        elif name in ("ok", "success"):
            failed = value is False
        else:
            failed = _FAILURE.fullmatch(string(value)) is not None
        if failed:
            return f"an error message and no article: its {key} is {quoted(value)}"
    return ""


def _read_list(values: list[Any], builder: ArticleBuilder) -> Items:
    builder.document.format = "json"
    return each_object(enumerate(values, 1), builder)

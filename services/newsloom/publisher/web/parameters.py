"""Filling a request message from a URL and a body."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from starlette.requests import Request

from newsloom.domain.errors import UserError
from newsloom.domain.times import to_ms
from newsloom.runtime.errors import TooCostly

Asked = TypeVar("Asked", bound=Message)

MAX_BODY_BYTES = 16 << 20
MAX_JSON_BYTES = 4 << 20
_TRUTH = {"": True, "true": True, "1": True, "false": False, "0": False}


def parameters_of(descriptor: Any, within: tuple[str, ...] = ()) -> Iterator[tuple[str, Any, Any]]:
    """Each parameter's name, the path to its message, and its field. Nesting is flattened."""
    for field in descriptor.fields:
        if field.message_type is None:
            yield field.name.removesuffix("_ms"), within, field
        elif not field.is_repeated:
            yield from parameters_of(field.message_type, (*within, field.name))


def choices_of(field: Any) -> dict[str, int]:
    prefix = f"{field.enum_type.name.upper()}_"
    values = (value for value in field.enum_type.values if value.number)
    return {value.name.removeprefix(prefix).lower(): value.number for value in values}


def from_url(kind: type[Asked], request: Request, only: Collection[str] | None) -> Asked:
    asked = kind()
    known: dict[str, tuple[Any, Any]] = {}
    for name, within, field in parameters_of(kind.DESCRIPTOR):
        if only is None or name in only or name in request.path_params:
            known.setdefault(name, (within, field))
    given = set()
    for name, text in (*request.query_params.multi_items(), *request.path_params.items()):
        if name not in known:
            others = sorted(known.keys() - request.path_params.keys())
            raise UserError(f"there is no parameter {name!r}; try {', '.join(others) or 'none'}")
        within, field = known[name]
        if name in given and not field.is_repeated:
            raise UserError(f"{name} is given more than once, and takes one value")
        given.add(name)
        if not text and field.type != FieldDescriptor.TYPE_BOOL:
            continue
        message: Any = asked
        for step in within:
            message = getattr(message, step)
        try:
            if field.is_repeated:
                getattr(message, field.name).append(_value(field, str(text)))
            else:
                setattr(message, field.name, _value(field, str(text)))
        except (ValueError, KeyError, OverflowError, TypeError):
            raise UserError(f"{name} must be {_expected(field)}") from None
    return asked


async def from_body(kind: type[Asked], request: Request) -> Asked:
    for name in request.query_params:
        raise UserError(f"there is no parameter {name!r}; this call reads its JSON body")
    try:
        asked = json_format.Parse(await body_of(request, MAX_JSON_BYTES), kind())
    except (json_format.ParseError, UnicodeDecodeError) as error:
        raise UserError(f"the body is no {kind.__name__}: {str(error)[:300]}") from None
    asked.MergeFrom(kind(**request.path_params))
    return asked


async def body_of(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise TooCostly(f"the body is over {limit >> 20} MiB")
    return bytes(body)


def _value(field: Any, text: str) -> Any:
    if field.name.endswith("_ms"):
        return _time(text, day_included=field.name == "until_ms")
    if field.enum_type:
        return choices_of(field)[text.lower()]
    match field.type:
        case FieldDescriptor.TYPE_STRING:
            return text
        case FieldDescriptor.TYPE_BOOL:
            return _TRUTH[text.lower()]
        case FieldDescriptor.TYPE_DOUBLE:
            return float(text)
    return int(text)


def _time(text: str, day_included: bool) -> int:
    # Fewer digits are a year, a date or seconds, and would silently mean January 1970.
    if re.fullmatch(r"0|-?\d{11,}", text):
        return int(text)
    if re.fullmatch(r"\d{9,}", text):
        raise ValueError(text)
    # A plus sign that was not escaped arrives as a space.
    moment = datetime.fromisoformat(re.sub(r"(:\d\d(?:\.\d+)?) (?=\d\d)", r"\1+", text))
    if day_included and len(text) <= len("2000-01-01"):
        moment += timedelta(days=1)
    return to_ms(moment)


def _expected(field: Any) -> str:
    if field.name.endswith("_ms"):
        return "an ISO 8601 date or time, or milliseconds since 1970"
    if field.enum_type:
        return f"one of {', '.join(choices_of(field))}"
    if field.type == FieldDescriptor.TYPE_BOOL:
        return "true or false"
    return "a number" if field.type == FieldDescriptor.TYPE_DOUBLE else "a whole number, 0 or more"

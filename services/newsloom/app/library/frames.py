"""Dicts and data frames as records for the readers. Neither pandas nor Polars is imported."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

Row = dict[Any, Any]

AS_IT_IS = frozenset({str, int, bool, type(None)})
_MISSING = frozenset({"NAType", "NaTType"})  # of pandas


def rows_in(given: Any) -> list[Row]:
    if hasattr(given, "collect_schema"):  # Polars, lazy or not
        return list(given.lazy().collect().to_dicts())
    if hasattr(given, "itertuples"):
        return _pandas_rows(given)
    if isinstance(given, str | bytes | os.PathLike | Mapping) or not isinstance(given, Iterable):
        raise TypeError(
            f"rows must be a list of dicts, or a pandas or Polars frame, not {type(given).__name__}"
        )
    return list(map(as_row, given))


def as_row(given: Any) -> Row:
    if hasattr(given, "_asdict"):  # from `itertuples`
        return dict(given._asdict())
    if hasattr(given, "keys"):
        return dict(given)
    raise TypeError(f"a row must be a dict, such as {{'title': ...}}, not {type(given).__name__}")


def as_record(row: Row) -> dict[str, Any]:
    """With only such values as JSON could have held."""
    return {
        str(name): value if type(value) in AS_IT_IS else _plain(value)
        for name, value in row.items()
    }


def _pandas_rows(frame: Any) -> list[Row]:
    """A named index, such as the ids or the dates, counts as a column."""
    if levels := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(levels)
    names = list(frame.columns)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the frame has more than one column named {repeated[0]!r}")
    columns = (column.tolist() for _, column in frame.items())
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


def _plain(value: Any) -> Any:
    if type(value) in AS_IT_IS:
        return value
    if isinstance(value, Mapping):
        return as_record(dict(value))
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_plain, value))
    if hasattr(value, "tolist"):  # of numpy
        return _plain(str(value) if value.dtype.kind == "M" and value == value else value.tolist())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if type(value).__name__ in _MISSING:
        return None
    if isinstance(value, float):
        return None if value != value else value
    return str(value)

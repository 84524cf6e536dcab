"""A file's rows, whatever its layout, and the checks that need all of them at once."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

import attrs

from heedful_contrib import times

from .problems import invalid, warn


@attrs.frozen
class Row:
    """The fields that have a value, under names in lower case, and their *place*, such as "line 3"."""

    place: str
    fields: dict[str, Any]


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def row_of(place: str, pairs: Iterable[tuple[str, Any]]) -> Row:
    fields: dict[str, Any] = {}
    for heading, value in pairs:
        name = column_name(heading)
        if value is None or value == "" or (name in ("text", "memory") and str(value).isspace()):
            continue
        if name in fields:
            raise invalid(f"{place}: {name[:60]!r} is given twice; rename or remove one")
        fields[name] = value
    return Row(place, fields)


def with_text(rows: list[Row], has_text: Callable[[dict[str, Any]], bool], needed: str) -> list[Row]:
    """Leave out the rows with no text, and say how many. If that is all of them, say what is *needed*."""
    empty = [row for row in rows if not has_text(row.fields)]
    if empty and len(empty) == len(rows):
        fields = ", ".join(dict.fromkeys(name for row in rows for name in row.fields)) or "empty"
        raise invalid(f"{rows[0].place}: it has no text: its fields are {fields:.200}, but it needs {needed}")
    if empty:
        count = "1 row" if len(empty) == 1 else f"{len(empty):,} rows"
        warn(f"skipped {count} with no text, beginning at {empty[0].place}")
    return [row for row in rows if has_text(row.fields)]


def put_year_first(rows: list[Row], columns: Collection[str], order: str | None) -> None:
    """Rewrite the dates such as 3/4/25 in *columns*, going by *order* or else by what the file shows."""
    cells = [(row, name) for row in rows for name in columns if isinstance(row.fields.get(name), str)]
    order = order or times.date_order((row.place, row.fields[name]) for row, name in cells)
    for row, name in cells:
        row.fields[name] = times.year_first(row.fields[name], order)

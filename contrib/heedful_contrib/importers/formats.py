"""What the rows of each format mean, as facts and edges."""

import warnings
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import attrs
import msgspec

from heedful import HeedfulWarning
from heedful_contrib.times import localized

from .cells import tags_of
from .tables import Row, at, invalid

_FACT = ("text", "entity", "tags", "valid_from", "valid_to", "key", "thread", "metadata", "vector")
_ENDS = ("src", "rel", "dst")
_NOT_KEPT = ("id", "kind", "recorded_at", "revises", "source")  # The exporting memory's own bookkeeping.
COLUMNS = (*_FACT, *_ENDS)

Fields = dict[str, Any]


@attrs.frozen
class FactRow:
    """An *item* for `remember_many`, and the *id* by which the file's edges refer to it."""

    place: str
    item: Fields
    id: str | None = None


@attrs.frozen
class EdgeRow:
    place: str
    ends: tuple[Any, ...]
    provenance: str | None = None
    valid_from: Any = None


def detect(rows: list[Row]) -> str:
    first = rows[0].fields if rows else {}
    if "text" not in first and "memory" in first:
        return "mem0"
    if "text" not in first and first.get("type") in ("entity", "relation"):
        return "mcp"
    # A bare number is a time only where the format says in which unit.
    timed = (
        row.fields.get("recorded_at", row.fields.get("valid_from") if "kind" in row.fields else None)
        for row in rows
    )
    return "plugmem" if any(type(time) is int for time in timed) else "table"


def interpret(rows: list[Row], format: str) -> tuple[list[FactRow], list[EdgeRow]]:
    found: list[FactRow | EdgeRow] = []
    meaning = _MEANINGS.get(format, _table)
    for row in rows:
        with at(row.place):
            found += meaning(row.place, row.fields)
    if meaning is _table and (others := {name for row in rows for name in _other_columns(row.fields)}):
        warnings.warn(
            f"{', '.join(map(repr, sorted(others))):.200} went into metadata; "
            f"a fact's own columns are {', '.join(_FACT)}",
            HeedfulWarning,
            stacklevel=2,
        )
    return [r for r in found if isinstance(r, FactRow)], [r for r in found if isinstance(r, EdgeRow)]


def _table(place: str, fields: Fields) -> Iterator[FactRow | EdgeRow]:
    times = {name: _time(fields[name]) for name in ("valid_from", "valid_to") if name in fields}
    if _is_edge(fields):
        ends = tuple(_label(_required(fields, name)) for name in _ENDS)
        yield EdgeRow(place, ends, _as_text(fields.get("provenance")), times.get("valid_from"))
        return
    item: Fields = {name: fields[name] for name in _FACT if name in fields} | times
    item["text"] = _required(fields, "text")
    item |= {name: _label(item[name]) for name in ("entity", "key", "thread") if name in item}
    item["metadata"] = _metadata(item.get("metadata"), _other_columns(fields))
    if isinstance(item.get("tags"), str):
        item["tags"] = tags_of(item["tags"])
    if isinstance(item.get("vector"), str):
        item["vector"] = _decoded(item["vector"], "vector", "[0.6, 0.8]")
    yield FactRow(place, item, _as_text(fields.get("id")))


def _plugmem(place: str, fields: Fields) -> Iterator[FactRow | EdgeRow]:
    if fields.get("kind", "fact") not in ("fact", "edge"):
        raise invalid(f"its kind is {fields['kind']!r:.40}, where plugmem writes fact or edge")
    start = fields.get("valid_from", fields.get("recorded_at"))
    return _table(place, fields if start is None else fields | {"valid_from": _from_milliseconds(start)})


def _mem0(place: str, fields: Fields) -> Iterator[FactRow]:
    origin = ("id", "role", "agent_id", "run_id", "actor_id", "updated_at")
    item = {
        "text": _required(fields, "memory"),
        "entity": _label(fields.get("user_id", fields.get("agent_id"))),
        "tags": fields.get("categories"),
        "metadata": _metadata(fields.get("metadata"), {f"mem0_{name}": fields.get(name) for name in origin}),
        "valid_from": _time(fields.get("created_at")),
    }
    yield FactRow(place, item)


def _mcp(place: str, fields: Fields) -> Iterator[FactRow | EdgeRow]:
    if fields.get("type") == "relation":
        yield EdgeRow(place, tuple(_required(fields, name) for name in ("from", "relationtype", "to")))
        return
    observations, kind = fields.get("observations", []), fields.get("entitytype")
    if fields.get("type") != "entity" or not isinstance(observations, list):
        raise invalid("it is neither a relation, nor an entity with a list of observations")
    about = {"entity": _required(fields, "name"), "metadata": _metadata(None, {"entity_type": kind})}
    for text in observations or [f"type: {kind or 'entity'}"]:  # An entity exists only through a fact.
        yield FactRow(place, {"text": text, **about})


_MEANINGS: dict[str, Callable[[str, Fields], Iterator[FactRow | EdgeRow]]] = {
    "plugmem": _plugmem,
    "mem0": _mem0,
    "mcp": _mcp,
}


def _is_edge(fields: Fields) -> bool:
    return "text" not in fields and not fields.keys().isdisjoint(_ENDS)


def _other_columns(fields: Fields) -> Fields:
    if _is_edge(fields):
        return {}
    return {name: value for name, value in fields.items() if name not in _FACT and name not in _NOT_KEPT}


def _required(fields: Fields, name: str) -> Any:
    if name not in fields:
        raise invalid(f"it has no {name}; give it one, or remove the row")
    return fields[name]


def _label(value: object) -> object:
    return str(value) if type(value) is int else value


def _as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def _time(value: object) -> object:
    return localized(value) if isinstance(value, str) else value


def _from_milliseconds(value: Any) -> datetime:
    try:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=value)
    except (TypeError, OverflowError):
        raise invalid(f"{value!r:.40} is not a time in milliseconds since 1970") from None


def _decoded(cell: str, name: str, example: str) -> object:
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        raise invalid(f"{name} must be JSON, such as {example}") from None


def _metadata(own: object, more: Fields) -> Fields:
    """Metadata holds only strings, so any other value is kept as its JSON."""
    if isinstance(own, str):
        own = _decoded(own, "metadata", '{"from": "crm"}')
    if not isinstance(own, dict | None):
        raise invalid('metadata must be a JSON object, such as {"from": "crm"}')
    return {name: _as_text(value) for name, value in (more | (own or {})).items() if value is not None}

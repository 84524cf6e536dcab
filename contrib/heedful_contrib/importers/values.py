"""What a row becomes, and the conversions that the formats share."""

from collections.abc import Callable
from typing import Any

import attrs
import msgspec

from heedful_contrib.times import localized

from .problems import invalid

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


def by_letters(fields: Fields) -> Callable[[str], Any]:
    """A `get` for which `user_id` also finds what the file calls `userId`."""
    bare = {name.replace("_", ""): value for name, value in fields.items()}
    return lambda name: bare.get(name.replace("_", ""))


def required(fields: Fields, name: str) -> Any:
    if fields.get(name) is None:
        raise invalid(f"it has no {name}; give it one, or remove the row")
    return fields[name]


def label(value: object) -> object:
    return str(value) if type(value) is int else value


def as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def local_time(value: object) -> object:
    return localized(value) if isinstance(value, str) else value


def decoded(cell: str, name: str, example: str) -> object:
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        raise invalid(f"{name} must be JSON, such as {example}") from None


def metadata(own: object, more: Fields) -> Fields:
    """Metadata holds only strings, so any other value is kept as its JSON."""
    if isinstance(own, str):
        own = decoded(own, "metadata", '{"from": "crm"}')
    if not isinstance(own, dict | None):
        raise invalid('metadata must be a JSON object, such as {"from": "crm"}')
    return {name: as_text(value) for name, value in (more | (own or {})).items() if value is not None}

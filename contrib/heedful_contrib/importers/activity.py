"""A file of messages, as arguments for `notice`."""

import warnings
from collections.abc import Mapping
from typing import Any

import heedful
from heedful_contrib.times import localized

from . import tables

FORMATS = ("lines", "jsonl", "csv")
_COLUMNS = ("text", "actor", "at", "source_id", "thread", "source_kind", "event_kind", "visibility")


def read(file: tables.File, format: str | None, defaults: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every message, checked. *defaults* are further arguments of `notice`, which a row overrides."""
    with tables.opened(file) as lines:
        rows = tables.rows(file, lines, format, _COLUMNS, plain=True)
    messages = []
    # With its policy off, a memory checks a message and keeps nothing.
    with heedful.open("memory://", config={"policy": {"mode": "off"}}) as rehearsal:
        for number, row in enumerate(rows):
            with tables.at(row.place):
                messages.append(_message(row, number, defaults))
                rehearsal.observe(**messages[-1])
    if unknown := sorted({name for row in rows for name in row.fields}.difference(_COLUMNS)):
        warnings.warn(
            f"ignored {', '.join(map(repr, unknown)):.200}; the columns are {', '.join(_COLUMNS)}",
            heedful.HeedfulWarning,
            stacklevel=2,
        )
    return messages


def _message(row: tables.Row, number: int, defaults: Mapping[str, Any]) -> dict[str, Any]:
    message = {**defaults, **{name: row.fields[name] for name in _COLUMNS if name in row.fields}}
    if "text" not in message:
        raise tables.invalid("it has no text; give it some, or remove the row")
    for name in ("actor", "source_id", "thread"):
        if type(message.get(name)) is int:  # Chat exports number their people and messages.
            message[name] = str(message[name])
    if isinstance(message.get("at"), str):
        message["at"] = localized(message["at"])
    if message.get("request_id") is not None:
        message["request_id"] += f":{number}"
    return message

"""What the API returns, as builtins that any JSON encoder takes."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec

import heedful


def plain(value: object) -> Any:
    """Records become dicts; tuples and iterators, lists; and times, ISO 8601 text in UTC."""
    return msgspec.json.decode(to_json(value))


def to_json(value: object) -> bytes:
    """The same, as one line of JSON."""
    return msgspec.json.encode(value, enc_hook=_known)


def _known(value: object) -> object:
    if isinstance(value, heedful.Remembered):
        return {"id": value.id, "similar": value.similar, "degraded": value.degraded}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterator):
        return list(value)
    raise NotImplementedError(f"{type(value).__name__} has no JSON form")

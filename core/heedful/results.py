"""The base class of what the API returns, and the way from there to JSON."""

from collections.abc import Iterator
from typing import Any, ClassVar

import msgspec

from heedful.errors import HeedfulError


class Result(msgspec.Struct, frozen=True):
    """A struct that `dict()` accepts, which is how FastAPI encodes a class that it does not know."""

    __iter__: ClassVar[None] = None  # Otherwise `__getitem__` would make Python treat it as a sequence.

    def keys(self) -> tuple[str, ...]:
        return self.__struct_fields__

    def __getitem__(self, field: str) -> Any:
        if field not in self.__struct_fields__:
            raise KeyError(field)
        return getattr(self, field)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        """Lets a FastAPI route, or a pydantic model, name this class in an annotation."""
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(
            lambda value: msgspec.convert(value, cls),
            core_schema.any_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(to_json),
        )


def to_json(result: object) -> Any:
    """Turn anything that the API returns into plain dicts and lists, ready for `json.dumps`.

    Times become ISO 8601 text in UTC. An iterator, such as that of `export`, is read to its end.

    Raises:
        HeedfulError: `invalid_argument` if *result* holds an object that has no JSON form.
    """
    return msgspec.json.decode(msgspec.json.encode(result, enc_hook=_plain))


def _plain(value: object) -> object:
    if hasattr(value, "__fspath__"):  # A path.
        return value.__fspath__()
    if isinstance(value, Iterator):
        return list(value)
    raise HeedfulError("invalid_argument", f"a {type(value).__name__} has no JSON form")

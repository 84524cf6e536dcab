"""The declared types of a request's arguments, for a front end that receives them as text."""

from functools import cache

from msgspec import Struct, inspect


@cache
def fields_of(request: type[Struct]) -> dict[str, inspect.Field]:
    described = inspect.type_info(request)
    assert isinstance(described, inspect.StructType)
    return {field.name: field for field in described.fields}


def admits(field: inspect.Field, kind: type[inspect.Type]) -> bool:
    declared = field.type.type if isinstance(field.type, inspect.Metadata) else field.type
    choices = declared.types if isinstance(declared, inspect.UnionType) else (declared,)
    return any(isinstance(choice, kind) for choice in choices)


def is_choice(field: inspect.Field | None) -> bool:
    return field is not None and admits(field, inspect.LiteralType)


def is_fact_id(field: inspect.Field) -> bool:
    """Suggestions are numbered too, and "f3" must not be taken for suggestion 3."""
    return isinstance(field.type, inspect.Metadata) and "fact_id" in (field.type.extra or {})

"""Matches values against a search's filter, and namespaces against a listing's conditions."""

import operator
from collections.abc import Callable
from typing import Any

from langgraph.store.base import MatchCondition

import heedful


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """Compare two numbers as numbers, and two other strings as text, which puts ISO dates in order."""

    def test(value: Any, bound: Any) -> bool:
        try:
            return compare(float(value), float(bound))
        except (TypeError, ValueError, OverflowError):
            return isinstance(value, str) and isinstance(bound, str) and compare(value, bound)

    return test


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": _ordering(operator.gt),
    "$gte": _ordering(operator.ge),
    "$lt": _ordering(operator.lt),
    "$lte": _ordering(operator.le),
}


def has_fields(value: object, wanted: dict[str, Any]) -> bool:
    return isinstance(value, dict) and all(_fits(value.get(name), each) for name, each in wanted.items())


def _fits(value: object, wanted: object) -> bool:
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_fits, value, wanted))
    if not isinstance(wanted, dict):
        return value == wanted
    if not any(str(name).startswith("$") for name in wanted):
        return has_fields(value, wanted)
    if unknown := [name for name in wanted if name not in _OPERATORS]:
        raise heedful.HeedfulError(
            "invalid_argument", f"a filter has no operator {unknown[0]!r:.40}; use {', '.join(_OPERATORS)}"
        )
    return all(_OPERATORS[name](value, operand) for name, operand in wanted.items())


def meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    spare = len(namespace) - len(condition.path)
    labels = namespace[spare:] if condition.match_type == "suffix" else namespace
    return spare >= 0 and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=False)
    )

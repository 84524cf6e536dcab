"""One request's memory, person and fields."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from math import ceil
from typing import Any, Generic, TypeVar

import attrs

import heedful

T = TypeVar("T")


@attrs.frozen
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    last: int
    total: int


@attrs.frozen
class Visit:
    memory: heedful.Memory
    user: str | None
    fields: Mapping[str, Any]

    def text(self, name: str) -> str:
        return str(self.fields.get(name, "")).replace("\r\n", "\n")

    def optional(self, name: str) -> str | None:
        return self.text(name).strip() or None

    def names(self, name: str, separator: str) -> list[str]:
        return [each.strip() for each in self.text(name).split(separator) if each.strip()]

    def number(self, name: str) -> int:
        try:
            return int(self.text(name))
        except ValueError:
            raise heedful.HeedfulError("invalid_argument", f"{name} must be a whole number") from None

    def time(self, name: str) -> datetime | None:
        """The page shows every time in UTC, so one with no offset is read as that."""
        if (given := self.optional(name)) is None:
            return None
        try:
            time = datetime.fromisoformat(given)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            raise heedful.HeedfulError(
                "invalid_argument", f"{name} is not a time; write 2026-03-01 or 2026-03-01 09:30"
            ) from None

    def page(self, rows: Sequence[T], size: int) -> Page[T]:
        """Past the end is the last page, which is where a list that shrinks leaves its reader."""
        last = max(1, ceil(len(rows) / size))
        number = min(max(1, self.number("page")), last) if self.optional("page") else 1
        return Page(rows[(number - 1) * size : number * size], number, last, len(rows))

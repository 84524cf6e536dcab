"""What all requests share."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

import heedful
from heedful_contrib.requests.fields import fields_of, is_choice

T = TypeVar("T")

LONGEST_PAGE = 1000

OF_A_FACT = Meta(extra={"fact_id": True})  # Marks an id that MCP also takes as a block shows it: "f12".

FactId = Annotated[int, OF_A_FACT, Meta(description="The fact's id: 12 for [f12].")]
Text = Annotated[str, Meta(description="One statement that makes sense alone.")]
Entity = Annotated[str | None, Meta(description="Whom or what it is about.")]
Key = Annotated[str | None, Meta(description="A slot that holds one value per entity, such as 'home'.")]
Time = Annotated[str | None, Meta(description="ISO 8601: 2026-03-01, or 2026-03-01T09:30:00Z.")]
Vector = Annotated[list[float] | None, Meta(description="Used in place of the embedder's.")]
Visibility = Literal["private", "room", "public"]
RequestId = Annotated[str | None, Meta(description="Any unique text. With it, a repeated call writes once.")]
Limit = Annotated[int, Meta(ge=1, description=f"The most to return. A page holds at most {LONGEST_PAGE}.")]
Offset = Annotated[int, Meta(ge=0, description="How many to skip: the last page's `next_offset`.")]


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    verb: ClassVar[str]
    effect: ClassVar[Literal["reads", "adds", "removes"]]
    returns: ClassVar[type]
    caller_field: ClassVar[str | None] = None  # The argument that names who is asking, if there is one.

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        """Numbers and booleans may come as text, as in a URL or from a model, and a choice in any case."""
        fields = fields_of(cls)
        arguments = {
            name: value.lower() if isinstance(value, str) and is_choice(fields.get(name)) else value
            for name, value in arguments.items()
        }
        try:
            return msgspec.convert(arguments, cls, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            takes = ", ".join(cls.__struct_fields__) or "no argument"
            raise heedful.HeedfulError(
                "invalid_argument", f"{error!s:.300}; {cls.verb} takes {takes}"
            ) from None

    def run(self, memory: heedful.Memory) -> object:
        return self.call(memory)

    def run_as(self, user: str, memory: heedful.Memory) -> object:
        """Run it with *user* as its caller, whomever it names."""
        return (self if self.caller_field is None else replace(self, **{self.caller_field: user})).run(memory)

    def call(self, memory: heedful.Memory) -> Any:
        """What the Python verb returns. It takes no `limit` or `offset`, since `Paged` cuts the page."""
        arguments = {name: value for name, value in asdict(self).items() if name not in ("limit", "offset")}
        return getattr(memory, self.verb)(**arguments)


class Paged(Request, frozen=True, kw_only=True):
    limit: Limit = 100
    offset: Offset = 0

    def run(self, memory: heedful.Memory) -> object:
        return self.reply(self.call(memory))

    def reply(self, rows: list[T]) -> object:
        page, next_offset = self.page(rows)
        return self.returns(page, len(rows), next_offset)

    def page(self, rows: list[T]) -> tuple[list[T], int | None]:
        """The rows that were asked for, and the offset of the next page if there is one."""
        end = self.offset + min(self.limit, LONGEST_PAGE)
        return rows[self.offset : end], end if end < len(rows) else None


class Wrapped(Request, frozen=True):
    """For a verb that returns a bare value or list. MCP needs an object, and one can gain fields later."""

    def run(self, memory: heedful.Memory) -> object:
        return self.returns(self.call(memory))

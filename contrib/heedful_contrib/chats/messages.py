"""A message as every reader gives it, checked before anything is written."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Annotated, Any, Literal

import msgspec

import heedful
from heedful_contrib.importers.problems import invalid
from heedful_contrib.times import localized

Messages = Iterator[Mapping[str, Any]]
Name = Annotated[str, msgspec.Meta(max_length=256)]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_IN_MILLISECONDS = 1e11  # As seconds it is in the year 5138, and as milliseconds in 1973.
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_TEXT_PARTS = ("text", "input_text", "output_text")


class Message(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A turn for `notice_turns`, with its *thread*. One with no *content* is skipped, and counted.

    *at* is a datetime, a date or time as text, or seconds since 1970.
    """

    role: Literal["user", "assistant", "system", "tool"] = "user"
    content: str = ""
    name: Name | None = None
    at: Any = None
    id: Name | None = None
    thread: Name | None = None
    private: bool = False


def checked(fields: Mapping[str, Any], zone: tzinfo | None) -> Message:
    whole = {name: _whole(value) if isinstance(value, str) else value for name, value in fields.items()}
    message = msgspec.convert({name: value for name, value in whole.items() if value != ""}, Message)
    message.at = None if message.at is None else _moment(message.at, zone)
    return message


def role_of(given: str) -> str:
    """Our word for a role that another program has named."""
    role = given.strip().lower()
    return _ROLES.get(role, role)


def text_of(content: str | list[Any] | None) -> str:
    """The text of OpenAI's or Anthropic's content. Images, reasoning and tools' results are left out."""
    if not isinstance(content, list):
        return content or ""
    texts = (
        part.get("text") if isinstance(part, dict) and part.get("type", "text") in _TEXT_PARTS else part
        for part in content
    )
    return "\n".join(text for text in texts if isinstance(text, str) and text)


def _whole(text: str) -> str:
    """Exports cut texts in the middle of an emoji, and half of one cannot be stored."""
    return text.encode(errors="ignore").decode().strip()


def _moment(at: object, zone: tzinfo | None) -> datetime:
    try:
        if isinstance(at, str):
            at = localized(at, zone)
            at = heedful.parse_time(at) if isinstance(at, str) else at
            at = at if isinstance(at, datetime) else datetime.combine(at, time(), UTC)
        elif isinstance(at, int | float) and not isinstance(at, bool):
            at = _EPOCH + timedelta(seconds=at if at < _FIRST_IN_MILLISECONDS else at / 1000)
        if isinstance(at, datetime) and at.tzinfo:
            return at.astimezone(UTC)
    except (OverflowError, ValueError):
        pass
    raise invalid(f"{at!r:.40} is not a time; give ISO 8601 text, or seconds since 1970")

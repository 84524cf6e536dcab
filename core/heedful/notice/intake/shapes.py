"""Reads one turn in the shape of any SDK, without importing the SDK."""

import re
from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

from heedful import checks
from heedful.facts.times import EARLIEST, LATEST, SECOND, to_datetime, to_micros
from heedful.facts.typed_times import parse_time
from heedful.log.records import Role

_ROLES: dict[str, Role] = {
    "user": "user",
    "assistant": "assistant",
    "system": "system",
    "tool": "tool",
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "developer": "system",
    "function": "tool",
    "data": "tool",
}
_Fields = tuple[Role, str, str | None, datetime | None, str | None]
_TEXT_PARTS = ("text", "input_text", "output_text")
_TIME_FIELDS = ("at", "timestamp", "created_at", "createdAt")
_EPOCH_NUMBER = re.compile(r"\d{9,13}(\.\d+)?")
_FIRST_IN_MILLISECONDS = 1e11  # As seconds it is in the year 5138, and as milliseconds in 1973.


def read_turn(item: object, *, zone: tzinfo | None = None) -> dict[str, Any]:
    """Return a message of any SDK as a dict with `role`, `content`, `name`, `at` and `id`.

    `role` is user, assistant, system or tool. `content` is what was said, with a line break between text
    parts. Images, files, reasoning, tool calls and the tools' results that an SDK puts in a user's turn are
    left out, so it may be empty. `at` is a datetime in UTC. What the message lacks is None.

    Args:
        item: A message of OpenAI's Chat API, Anthropic or LangChain, any item of OpenAI's Responses API,
            a Gemini content or a Vercel `UIMessage`, as the SDK's object or as a mapping. Its time is in
            `at`, `timestamp`, `created_at` or `createdAt`: a datetime, a date, text that `parse_time`
            reads, or seconds or milliseconds since 1970.
        zone: The zone of a time that has no offset. Without it, such an `at` is refused, as by every
            verb, and such a time under another name is local.

    Raises:
        HeedfulError: `invalid_argument`, naming what cannot be read.
    """
    return dict(zip(("role", "content", "name", "at", "id"), fields_of(item, zone), strict=True))


def fields_of(item: object, zone: tzinfo | None = None) -> _Fields:
    """What `read_turn` returns, as a tuple."""
    if type(item) is dict and len(item) == 2:  # A history may have thousands, and nearly all are this plain.
        given, content = item.get("role"), item.get("content")
        if given in ("user", "assistant") and type(content) is str:
            return _ROLES[given], _storable(content), None, None, None
    fields = _fields(item)
    role = _role(fields)
    if role is None:
        return "tool", "", None, None, _label(fields, "id")
    content = fields.get("content")
    if not content and fields.get("parts") is not None:
        content = fields["parts"]
    if content is None and role == "user":
        raise checks.invalid("the turn has no content; give text, or a list of parts")
    if role == "user" and "lc_source" in _section(fields, "additional_kwargs"):
        role = "system"  # LangChain's middleware writes its summaries as human messages.
    return role, _storable(_text(content)), _label(fields, "name"), _time(fields, zone), _label(fields, "id")


def _fields(item: object) -> Mapping[str, Any]:
    """The message's own fields, taken out of the wrappers that LangChain puts around them."""
    if isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str):
        return {"role": item[0], "content": item[1]}
    fields = _mapping(item, "a turn must be a mapping such as {'role': 'user', 'content': ...}")
    if "role" in fields:
        return fields
    match fields:
        case {"lc": _, "id": [*_, str(kind)], "kwargs": Mapping() as inner}:  # From `dumpd`.
            return {"type": kind, **inner}
        case {"type": str(kind), "data": {"content": _} as inner}:  # From `message_to_dict`.
            return {**inner, "type": kind}
    return fields


def _role(fields: Mapping[str, Any]) -> Role | None:
    """None for an item that nobody said, such as a tool call of the Responses API."""
    role, kind = fields.get("role"), fields.get("type")
    if role is not None and role != "":
        return _ROLES[checks.one_of(role.strip() if isinstance(role, str) else role, "role", _ROLES)]
    if isinstance(kind, str) and kind not in ("message", "", *_TEXT_PARTS):
        return _ROLES.get(kind.lower().removesuffix("chunk").removesuffix("message"))
    present = {name for name, value in fields.items() if value is not None}
    if present == {"id"}:  # A reference to an item of the Responses API may omit its type.
        return None
    if present - {"role"} == {"parts"}:  # Gemini takes a content with no role as the user's.
        return "user"
    raise checks.invalid("the turn has no role; give one of user, assistant, system, tool")


def _text(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple):
        raise checks.invalid(f"content must be text or a list of parts, not {type(content).__name__}")
    return "\n".join(filter(None, (_part(part, f"part {number}") for number, part in enumerate(content))))


def _part(given: object, what: str) -> str:
    """Only text parts count. Gemini's parts have no type, and its reasoning is text marked as `thought`."""
    if isinstance(given, str):
        return given
    part = _mapping(given, f"{what} must be text or a mapping such as {{'type': 'text', 'text': ...}}")
    kind, text = part.get("type"), part.get("text")
    is_text = text is not None if kind is None else kind in _TEXT_PARTS
    if not is_text or part.get("thought"):
        return ""
    if not isinstance(text, str):
        raise checks.invalid(f"the text of {what} must be a string, not {type(text).__name__}")
    return text


def _label(fields: Mapping[str, Any], what: str) -> str | None:
    value = fields.get(what)
    if what == "id" and type(value) is int:
        return str(value)
    if value is not None and not isinstance(value, str):
        raise checks.invalid(f"{what} must be a string, not {type(value).__name__}")
    return _storable(value) if value and not value.isspace() else None


def _time(fields: Mapping[str, Any], zone: tzinfo | None) -> datetime | None:
    for name in _TIME_FIELDS:
        if value := fields.get(name):
            return _moment(value, name, zone)
    value = _section(fields, "metadata").get("createdAt")  # Where Vercel's manual puts it.
    return _moment(value, "metadata.createdAt", zone) if value else None


def _moment(value: object, what: str, zone: tzinfo | None) -> datetime:
    if isinstance(value, str):
        value = float(value) if _EPOCH_NUMBER.fullmatch(value) else parse_time(value, what)
    if isinstance(value, int | float) and not isinstance(value, bool):
        micros = value * (SECOND if value < _FIRST_IN_MILLISECONDS else SECOND // 1000)
        if not EARLIEST <= micros <= LATEST:
            raise checks.invalid(f"{what} is not a time; give ISO 8601 text, or seconds since 1970")
        return to_datetime(round(micros))
    if isinstance(value, datetime) and value.utcoffset() is None and (zone or what != "at"):
        try:
            value = value.replace(tzinfo=zone) if zone else value.astimezone()
        except (OverflowError, ValueError, OSError):
            raise checks.invalid(f"{what} is too early or too late to be a local time") from None
    return to_datetime(to_micros(value, what))


def _storable(text: str) -> str:
    """Programs cut texts in the middle of an emoji. Half of one cannot be stored, so it becomes U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _section(fields: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    section = fields.get(name)
    return section if section is not None and isinstance(section, Mapping) else {}


def _mapping(value: Any, rule: str) -> Mapping[str, Any]:
    if type(value) is dict or isinstance(value, Mapping):
        return value
    if hasattr(value, "model_dump"):  # The SDKs' own objects are Pydantic models.
        return dict(value.model_dump())
    raise checks.invalid(f"{rule}, not {type(value).__name__}")

"""A day of a Slack export. The channel is its folder's name, and `users.json` lies in the folder above."""

import re
from collections import Counter
from collections.abc import Mapping

import msgspec

from .files import ChatFile
from .messages import Messages

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
# Any other subtype is a notice of Slack's own, such as that someone joined.
_SAID = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_PRIVATE = ("groups.json", "mpims.json", "dms.json")


class _Profile(msgspec.Struct):
    real_name: str | None = None
    display_name: str | None = None
    name: str | None = None


class _User(_Profile, kw_only=True):
    id: str
    profile: _Profile | None = None


class _Channel(msgspec.Struct):
    id: str | None = None
    name: str | None = None


class _Message(msgspec.Struct):
    ts: str | float
    text: str | None = None
    user: str | None = None
    subtype: str | None = None
    bot_id: str | None = None
    thread_ts: str | float | None = None
    user_profile: _Profile | None = None


def read(file: ChatFile) -> Messages | None:
    is_slack = any("ts" in each and each.get("type") == "message" for each in file.sample)
    return _messages(file) if is_slack else None


def _messages(file: ChatFile) -> Messages:
    is_day = _DAY.fullmatch(file.path.stem) and file.path.parent.name
    channel = file.path.parent.name if is_day else file.title
    private = any(channel in file.index(name, _ids_and_names) for name in _PRIVATE)
    profiles = (msgspec.convert(record, _Message) for record in file.records())
    names = _distinct({each.user: each.user_profile for each in profiles if each.user and each.user_profile})
    names |= file.index("users.json", _names)
    for record in file.records():
        message = msgspec.convert(record, _Message)
        is_bot = message.bot_id or message.subtype == "bot_message" or message.user in ("USLACKBOT", None)
        yield {
            "role": "assistant" if is_bot else "user",
            "content": _plain(message.text or "", names) if message.subtype in _SAID else "",
            "name": names.get(message.user or "", message.user),
            "at": msgspec.convert(message.ts, float, strict=False),
            "id": f"{message.user or message.bot_id}:{message.ts}",
            "thread": f"{channel}/{message.thread_ts}" if message.thread_ts else channel,
            "private": private,
        }


def _ids_and_names(channels: list[object]) -> set[str | None]:
    return {label for each in msgspec.convert(channels, list[_Channel]) for label in (each.id, each.name)}


def _names(users: list[object]) -> dict[str, str]:
    profiles = {}
    for user in msgspec.convert(users, list[_User]):
        profile = user.profile or user
        profiles[user.id] = _Profile(user.real_name or profile.real_name, profile.display_name, user.name)
    return _distinct(profiles)


def _distinct(profiles: Mapping[str, _Profile]) -> dict[str, str]:
    """A name for each user id. Two people with the same name stay two, as `Sam Lee (sam2)`."""
    names = {id: each.real_name or each.display_name or each.name or id for id, each in profiles.items()}
    bearers = Counter(name.casefold() for name in names.values())
    return {
        id: name if bearers[name.casefold()] == 1 else f"{name} ({profiles[id].name or id})"
        for id, name in names.items()
    }


def _plain(text: str, names: Mapping[str, str]) -> str:
    """The text as Slack shows it: `<@U02BOB>` is a person, `<#C1|ops>` a channel and `<url|label>` a link."""

    def shown(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2]
        match target[0]:
            case "@":
                return names.get(target[1:]) or label or target[1:]
            case "#":
                return f"#{label or target[1:]}"
            case "!":
                return label or f"@{target[1:]}"
        is_address = label == target.split(":", 1)[-1].removeprefix("//")  # As in <mailto:a@b.c|a@b.c>.
        return label if is_address else f"{label} ({target})" if label and label != target else target

    return _MARKUP.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

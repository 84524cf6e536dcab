"""A chat exported from WhatsApp, whose lines begin in one of two ways, with the phone's own date format:

[14/03/2025, 11:12:43] Ada Byron: I live in Porto.
3/14/25, 11:12 AM - Ada Byron: I live in Porto.
"""

import re
from collections.abc import Iterator
from typing import Any

from heedful_contrib.times import year_first

from .files import ChatFile
from .messages import Messages

_MARK = "\u200e"  # An iPhone puts this before what WhatsApp wrote itself.
_INVISIBLE = "\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff"
_HALF = r"[ap]\.?\s?m\.?|上午|下午|午前|午後|오전|오후|ص|م"
_AFTERNOON = ("p", "下午", "午後", "오후", "م")
_START = re.compile(
    rf"[\s{_INVISIBLE}]{{0,8}}(?P<bracket>\[)?[{_INVISIBLE}]?"
    r"(?P<date>\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4})\.?[,،]?\s{1,2}(?:(?:klo|kl\.|à|um)\s)?"
    rf"(?:(?P<before>{_HALF})\s?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf"(?:\s?(?P<after>{_HALF}))?(?(bracket)\]\s?|(?:\s[-–]|:)\s)(?P<rest>.*)",
    re.IGNORECASE,
)
# A colon inside quotes follows no speaker, as in: Bo changed the subject to "Plan: B".
_SPEAKER = re.compile(r'((?:[^:"“”]|["“][^:"“”]*["”]){1,100}):\s?(.*)')
_NOT_SAID = re.compile(
    r"<[^<>]{1,200}>|null|\S+\.\w{2,4} \([^()]{1,40}\)|This message was deleted\.?"
    r"|You deleted this message\.?|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
)
_NOTE = re.compile(rf"{_MARK}<[^<>]{{1,200}}>$|<This message was edited>$")


def read(file: ChatFile) -> Messages | None:
    first = [line for line in file.beginning.splitlines() if line.strip()][:5]
    starts = [start for line in first if (start := _START.match(line))]
    # A log has times too, but no speakers. A chat may open with a few of WhatsApp's own notices.
    has_speaker = any(
        _SPEAKER.match(start["rest"]) for line in file.beginning.splitlines() if (start := _START.match(line))
    )
    return _messages(file) if starts and has_speaker else None


def _messages(file: ChatFile) -> Messages:
    order = file.date_order(start["date"] for line in file.lines() if (start := _START.match(line)))
    for line, start, more in _entries(file):
        file.line = line
        yield _message(start, more, order) | {"thread": file.title}


def _entries(file: ChatFile) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each message's line number, its first line, and the lines that continue it."""
    entry: tuple[int, re.Match[str], list[str]] | None = None
    for number, line in enumerate(file.lines(), 1):
        if start := _START.match(line):
            if entry:
                yield entry
            entry = number, start, []
        elif entry:
            entry[2].append(line)
    if entry:
        yield entry


def _message(start: re.Match[str], more: list[str], order: str) -> dict[str, Any]:
    if not (said := _SPEAKER.match(start["rest"])):
        return {}
    first = said[2].strip()
    if first.startswith(_MARK) or _NOT_SAID.fullmatch(first):  # Any further lines are a picture's caption.
        first = ""
    hour, half = int(start["hour"]), (start["before"] or start["after"] or "").lower()
    if half:
        hour = hour % 12 + (12 if half.startswith(_AFTERNOON) else 0)
    day = year_first(start["date"].replace(" ", ""), order)
    return {
        "content": _visible(_NOTE.sub("", "\n".join([first, *more]).rstrip())),
        "name": " ".join(_visible(said[1]).lstrip("~").split()),  # A tilde marks someone not in the contacts.
        "at": f"{day} {hour}:{int(start['minute']):02}:{int(start['second'] or 0):02}",
    }


def _visible(text: str) -> str:
    return re.sub(f"[{_INVISIBLE}]", "", text)

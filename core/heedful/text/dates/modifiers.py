"""The words that make one date of another: "two days before", "the end of", "the first week of"."""

from collections.abc import Callable
from typing import TypeVar

import attrs

from heedful.text.dates import vocabulary as v
from heedful.text.dates.days import DAY, Days, around, shift

Reader = TypeVar("Reader", bound=Callable[..., Days | None])
_SIDE = r"(before|prior to|preceding|after|following)"
_EARLIER = ("before", "prior to", "preceding", "ago")


@attrs.frozen
class Modifier:
    """*read* gets the days that follow the *pattern*, and its groups. It gives None if it cannot tell."""

    pattern: str
    read: Callable[..., Days | None]


MODIFIERS: list[Modifier] = []


def _modifier(pattern: str) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        MODIFIERS.append(Modifier(pattern, read))
        return read

    return register


@_modifier(rf"(?:the )?({v.WEEKDAY}|weekend) {_SIDE} ")
def _nearest(days: Days, name: str, side: str) -> Days:
    weekday = 6 if name == "weekend" else v.WEEKDAYS.index(name[:3])
    if side in _EARLIER:
        day = days.start - DAY * ((days.start.weekday() - weekday - 1) % 7 + 1)
    else:
        day = days.end + DAY * ((weekday - days.end.weekday()) % 7)
    return around(day, "weekend" if name == "weekend" else "day")


@_modifier(rf"(?:the )?({v.UNIT}|{v.TIME_OF_DAY}) {_SIDE} ")
def _adjoining(days: Days, unit: str, side: str) -> Days:
    unit = "day" if unit in v.TIME_OF_DAY else unit
    if side in _EARLIER:
        start, end = shift(days.start, unit, -1), days.start
    else:
        start, end = days.end, shift(days.end, unit, 1)
    return around(start) if end - start == DAY else Days(start, end)


@_modifier(rf"({v.COUNT}) ({v.UNIT})s? (before|prior to|after|from|ago(?= today| yesterday| tomorrow)) ")
def _shifted(days: Days, count: str, unit: str, side: str) -> Days:
    steps = -v.number(count) if side in _EARLIER else v.number(count)
    return attrs.evolve(
        days, start=shift(days.start, unit, steps), end=shift(days.end - DAY, unit, steps) + DAY
    )


@_modifier(rf"({v.VAGUE_COUNT} )?({v.UNIT})s {_SIDE} ")
def _shifted_vaguely(days: Days, few: str | None, unit: str, side: str) -> Days:
    if side in _EARLIER:
        return Days(shift(days.start, unit, -5), days.start)
    return Days(days.end, shift(days.end, unit, 5))


@_modifier(r"(early|mid|late)[- ](?:in )?")
@_modifier(r"(?:the )?(beginning|start|middle|end) of ")
def _third(days: Days, part: str) -> Days:
    third = DAY * ((days.end - days.start).days // 3)
    if not third:
        return days
    if part in ("early", "beginning", "start"):
        return Days(days.start, days.start + third)
    return (
        Days(days.end - third, days.end)
        if part in ("late", "end")
        else Days(days.start + third, days.end - third)
    )


@_modifier(rf"(?:the )?({v.ORDINAL}|last|final) ({v.WEEKDAY}|half|{v.UNIT}) (?:of|in) ")
@_modifier(rf"the (\d\d?)(?:st|nd|rd|th)() of (?!{v.MONTH})")
def _numbered(days: Days, place: str, unit: str) -> Days | None:
    """The first week of a month is its first seven days, and the last its last seven."""
    last, index, unit = place in ("last", "final"), v.number(place) - 1, unit or "day"
    if unit == "half":
        middle = days.start + (days.end - days.start) / 2
        return Days(middle, days.end) if last or index else Days(days.start, middle)
    if unit == "weekend" or (unit.endswith("day") and unit != "day"):
        found = _nearest(around(days.end if last else days.start - DAY), unit, "before" if last else "after")
        start, end = (shift(day, "week", index) for day in (found.start, found.end))
    elif last:
        start, end = shift(days.end, unit, -1), days.end
    else:
        start, end = shift(days.start, unit, index), shift(days.start, unit, index + 1)
    if start >= days.end:
        return None
    return around(start) if end - start == DAY else Days(start, end)


@_modifier(r"the week of ")
def _week_of(days: Days) -> Days | None:
    return around(days.start, "week") if days.unit == "day" else None


@_modifier(rf"(?:the )?{v.TIME_OF_DAY} of ")
def _same(days: Days) -> Days:
    return days

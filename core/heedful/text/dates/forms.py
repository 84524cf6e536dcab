"""The ways to name a date outright. Each is a pattern, and a function that gets the pattern's groups."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import TypeVar

import attrs

from heedful.text.dates import vocabulary as v
from heedful.text.dates.days import DAY, Days, Viewpoint, around, months_from, shift

Reader = TypeVar("Reader", bound=Callable[..., Days | None])
_STEPS = {"last": -1, "this": 0, "next": 1}
_OF_YEAR = rf"(?:(?:, ?| of |[- ])({v.YEAR}|'\d\d\b|(?:last|this|next) year\b))?"
_ON_WEEKDAY = rf"(?:(?:{v.WEEKDAY}|{v.SHORT_WEEKDAY}),? )?"
_DISTANCE = rf"(?:({v.COUNT})(?: ?- ?(?=\d)| or | to ))?({v.COUNT}|{v.VAGUE_COUNT}) ({v.UNIT})s?"
_UNTIL = r"(?: ?[-–] ?| (?:to|and|through|until|till) )"


@attrs.frozen
class Form:
    """A *weak* form is a date only after a word such as "in". *read* gives None if it cannot tell which."""

    pattern: str
    read: Callable[..., Days | None]
    weak: bool


FORMS: list[Form] = []  # Where two begin at one place, the earlier wins.


def _form(*patterns: str, weak: str | None = None) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        FORMS.extend(Form(pattern, read, pattern is weak) for pattern in (*patterns, weak) if pattern)
        return read

    return register


@_form(
    r"((?:1[89]|2[01])\d\d)[-/年](\d\d?)(?:[-/月](\d\d?))?(?!\d)",
    r"((?:1[89]|2[01])\d\d)\.(\d\d)\.(\d\d)(?!\.?\d)",
)
def _year_first(view: Viewpoint, year: str, month: str, day: str | None) -> Days:
    return around(date(int(year), int(month), int(day or 1)), "day" if day else "month")


@_form(rf"(\d\d?)([-/.])(\d\d?)[-/.]({v.YEAR})")
def _year_last(view: Viewpoint, first: str, separator: str, second: str, year: str) -> Days | None:
    """03/04/2024 is March in one country and April in another. Those who write dots put the day first."""
    day, month = int(first), int(second)
    if separator != "." and day != month and max(day, month) <= 12:
        return None
    return around(date(int(year), month, day) if month <= 12 else date(int(year), day, month))


@_form(
    rf"{_ON_WEEKDAY}(?:the )?({v.DAY_NUMBER})(?:{_UNTIL}(?:the )?({v.DAY_NUMBER}))?(?: of |[- ])"
    rf"(?!may (?:be|have|not|need|also|or)\b)({v.MONTH})\.?{_OF_YEAR}"
)
def _day_first(view: Viewpoint, day: str, last_day: str | None, month: str, year: str | None) -> Days:
    return _month_first(view, month, day, last_day, year)


@_form(
    rf"{_ON_WEEKDAY}({v.MONTH})\.? (?:the )?({v.DAY_NUMBER})"
    rf"(?:{_UNTIL}(?:the )?({v.DAY_NUMBER})(?! (?:of )?{v.MONTH}))?{_OF_YEAR}"
)
def _month_first(view: Viewpoint, month: str, day: str, last_day: str | None, year: str | None) -> Days:
    def of(number: int) -> Days:
        start = date(number, v.MONTHS.index(month[:3]) + 1, v.number(day))
        if last_day is None or v.number(last_day) < start.day:
            return around(start)
        return Days(start, start.replace(day=v.number(last_day)) + DAY)

    return _yearly(view, of, None, year)


@_form(
    rf"({v.WHICH}) ({v.MONTH})()(?! ?\d)",
    rf"()({v.MONTH})\.?(?:, ?| of | )({v.YEAR}|'\d\d\b|(?:last|this|next) year\b)",
    r"()(january|february|july|september|october|november|december)()\b",
    weak=rf"()({v.MONTH})()(?!'s)",
)
def _month(view: Viewpoint, which: str, month: str, year: str) -> Days:
    return _yearly(
        view, lambda number: months_from(date(number, v.MONTHS.index(month[:3]) + 1, 1), 1), which, year
    )


@_form(
    rf"({v.WHICH}) ({v.SEASON})()(?! (?:of )?\d)",
    rf"(?:the )?()({v.SEASON})(?: of | )({v.YEAR}|(?:last|this|next) year\b)",
    weak=rf"(?:the )?()({v.SEASON})()",
)
def _season(view: Viewpoint, which: str, season: str, year: str) -> Days:
    return _yearly(view, lambda number: months_from(date(number, v.SEASONS[season], 1), 3), which, year)


@_form(rf"q([1-4])\b{_OF_YEAR}")
def _quarter(view: Viewpoint, quarter: str, year: str | None) -> Days:
    return _yearly(view, lambda number: months_from(date(number, 3 * int(quarter) - 2, 1), 3), None, year)


@_form(rf"({v.WHICH}) ({v.HOLIDAY})()", rf"()({v.HOLIDAY}) ({v.YEAR})", weak=rf"()({v.HOLIDAY})()")
def _holiday(view: Viewpoint, which: str, name: str, year: str) -> Days:
    return _yearly(view, lambda number: around(date(number, *v.HOLIDAYS[name.replace("'", "")])), which, year)


@_form(r"(?:the )?((?:19|20)\d0)'?s\b", r"the '?([3-9]0)'?s\b")
def _decade(view: Viewpoint, year: str) -> Days:
    return around(date(int(year) + 1900 * (len(year) == 2), 1, 1), "decade")


@_form(weak=rf"({v.YEAR})")
def _year(view: Viewpoint, year: str) -> Days:
    return around(date(int(year), 1, 1), "year")


@_form(rf"(today|tonight|this {v.TIME_OF_DAY}|yesterday|last night|tomorrow|tmrw?)(?: {v.TIME_OF_DAY})?\b")
def _named_day(view: Viewpoint, name: str) -> Days:
    days = {"yesterday": -1, "last night": -1, "tomorrow": 1, "tmr": 1, "tmrw": 1}.get(name, 0)
    return around(view.today + days * DAY)


@_form(rf"({v.WEEKDAY}),? (?:of )?(last|this|next) week\b")
def _weekday_of_week(view: Viewpoint, weekday: str, which: str) -> Days:
    monday = around(shift(view.today, "week", _STEPS[which]), "week").start
    return around(monday + DAY * v.WEEKDAYS.index(weekday[:3]))


@_form(rf"(last|this|next) week,? (?:on )?({v.WEEKDAY})")
def _week_then_weekday(view: Viewpoint, which: str, weekday: str) -> Days | None:
    return _weekday_of_week(view, weekday, which)


@_form(rf"({v.WHICH}) ({v.WEEKDAY}|{v.SHORT_WEEKDAY})", rf"()({v.WEEKDAY})", weak=rf"()({v.SHORT_WEEKDAY})")
def _weekday(view: Viewpoint, which: str, weekday: str) -> Days:
    """On a Monday, "on Monday" is another one than today."""
    day = around(view.near, "week").start + DAY * v.WEEKDAYS.index(weekday[:3])
    days = [day + DAY * 7 * weeks for weeks in range(-2, 3)]
    return view.choose([around(each) for each in days if which or each != view.today], v.which(which or None))


@_form(rf"(?:the )?({v.UNIT}) (before last|after next)\b(?! (?:{v.UNIT}|{v.WEEKDAY}|{v.MONTH}|{v.SEASON}))")
def _next_but_one(view: Viewpoint, unit: str, side: str) -> Days:
    return around(shift(view.today, unit, -2 if side == "before last" else 2), unit)


@_form(
    rf"(?:the )?(last|past|previous|next|coming) ({v.COUNT}|{v.VAGUE_COUNT}) ({v.UNIT}|hour)s\b",
    r"(?:the )?(past)() (day|week|fortnight|month|year|decade)\b",
)
def _window(view: Viewpoint, which: str, count: str, unit: str) -> Days:
    length = 4 if count.endswith(("few", "several")) else v.number(count)
    length = -length if v.which(which) == "last" else length
    other = (view.now + timedelta(hours=length)).date() if unit == "hour" else shift(view.today, unit, length)
    return Days(min(other, view.today), max(other, view.today) + DAY)


@_form(rf"({v.WHICH}) (weekend|week|month|quarter|year)\b")
def _calendar(view: Viewpoint, which: str, unit: str) -> Days:
    if unit == "weekend" and which.endswith("coming"):
        return around(view.today, unit)
    return around(shift(view.today, unit, _STEPS[v.which(which) or "this"]), unit)


@_form(r"(?:the )?(rest of (?:the|this)|all) (weekend|week|month|year)\b(?![ -](?:round|long))")
def _current(view: Viewpoint, part: str, unit: str) -> Days:
    days = around(view.today, unit)
    return days if part == "all" else Days(max(days.start, view.today), days.end)


@_form(
    r"(?:(?<=until )|(?<=till )|(?<=til )|(?<=by ))(?:the )?end of (?:the )?(week|month|quarter|year)\b"
    r"(?! (?:of|in which|when|that|before|after)\b)"
)
def _last_day(view: Viewpoint, unit: str) -> Days:
    """Only as a deadline, since "I am paid at the end of the month" means every month."""
    return around(around(view.today, unit).end - DAY)


@_form(weak=r"(?:the )?(weekend)\b")
def _weekend(view: Viewpoint, unit: str) -> Days:
    return view.choose(around(shift(view.near, unit, weeks), unit) for weeks in (-1, 0, 1))


@_form(rf"{_DISTANCE} (ago|back|from now)\b(?! today)", rf"in {_DISTANCE}\b(?! and a half)()")
def _distant(view: Viewpoint, least: str | None, count: str, unit: str, side: str) -> Days | None:
    if not side and view.prefer == "past":  # "I built it in two weeks" says how long it took.
        return None
    counts = (2, 5) if count.endswith(("few", "several")) else (v.number(least or count), v.number(count))
    days = sorted(shift(view.today, unit, -each if side in ("ago", "back") else each) for each in counts)
    first, last = (around(day, "year" if unit == "decade" else unit) for day in days)
    return first if first == last else Days(first.start, last.end)


@_form(rf"({v.COUNT}|{v.VAGUE_COUNT}) (hour|minute|min)s? ago\b")
def _hours_ago(view: Viewpoint, count: str, unit: str) -> Days:
    return around((view.now - timedelta(minutes=v.number(count) * (60 if unit == "hour" else 1))).date())


@_form(weak=r"the (\d\d?)(?:st|nd|rd|th)(?= *(?:[^\w ]|$|(?:at|and|to|for|with|so|but|in|until|i|we)\b))")
def _day_of_month(view: Viewpoint, day: str) -> Days:
    months = (shift(view.near.replace(day=1), "month", count) for count in range(-2, 3))
    days = [month + DAY * (int(day) - 1) for month in months]
    return view.choose(around(each) for each in days if each.day == int(day))


def _yearly(view: Viewpoint, of: Callable[[int], Days], which: str | None, year: str | None) -> Days:
    """The days *of* the *year* that is named, or else of the one that is meant."""
    if not year:
        options = []
        for number in view.years():
            with suppress(ValueError):  # Most years have no 29 February.
                options.append(of(number))
        return view.choose(options, v.which(which or None))
    if year.endswith("year"):
        return of(view.today.year + _STEPS[year.split()[0]])
    if year[0] == "'":
        ahead = (int(year[1:]) - view.today.year) % 100
        return of(view.today.year + (ahead if ahead <= 10 else ahead - 100))
    return of(int(year))

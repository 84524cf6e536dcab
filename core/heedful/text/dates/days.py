"""Spans of whole days, and the calendar's arithmetic."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from operator import attrgetter
from typing import Literal

import attrs

Unit = Literal["day", "week", "month", "season", "year", "range"]
Prefer = Literal["past", "future"] | None

DAY = timedelta(1)
_start = attrgetter("start")
_DAYS_IN = {"day": 1, "night": 1, "week": 7, "weekend": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}


@attrs.frozen
class Days:
    """From *start* until just before *end*. They are *floating* if the words left their year or week open."""

    start: date
    end: date
    unit: Unit = "range"
    floating: bool = False


@attrs.frozen(kw_only=True)
class Viewpoint:
    """When the words were said. A floating date is placed by the day *near*, on the side to *prefer*."""

    now: datetime
    near: date
    prefer: Prefer

    @property
    def today(self) -> date:
        return self.now.date()

    def choose(self, options: Iterable[Days], which: str | None = None) -> Days:
        """The one of a recurring date's *options* that is meant. *which* is "last", "next" or "this"."""
        today, near = self.today, self.near
        if which == "last":
            return max((each for each in options if each.end <= today), key=_start)
        if which == "next":
            return min((each for each in options if each.start > today), key=_start)
        if which is None and self.prefer == "past":
            chosen = max((each for each in options if each.start <= near), key=_start)
        elif self.prefer == "future":
            chosen = min((each for each in options if each.end > near), key=_start)
        else:
            chosen = min(options, key=lambda each: max(each.start - near, near - each.end + DAY))
        return attrs.evolve(chosen, floating=which is None)

    def years(self) -> range:
        """Enough years around today to hold the last and the next 29 February."""
        return range(self.near.year - 4, self.near.year + 5)


def shift(day: date, unit: str, count: int) -> date:
    if unit in _DAYS_IN:
        return day + DAY * _DAYS_IN[unit] * count
    year, month = divmod(day.year * 12 + day.month - 1 + _MONTHS_IN[unit] * count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def around(day: date, unit: str = "day") -> Days:
    """The calendar *unit* that holds *day*. A week begins on Monday, and ends with its weekend."""
    if unit in ("day", "night"):
        return Days(day, day + DAY, "day")
    if unit in _DAYS_IN:
        monday = day - DAY * day.weekday()
        if unit == "weekend":
            return Days(monday + 5 * DAY, monday + 7 * DAY)
        return Days(monday, monday + 7 * DAY, "week")
    months = _MONTHS_IN[unit]
    year, month = divmod((day.year * 12 + day.month - 1) // months * months, 12)
    return months_from(date(year, month + 1, 1), months)


def months_from(start: date, months: int) -> Days:
    units: dict[int, Unit] = {1: "month", 3: "season", 12: "year"}
    return Days(start, shift(start, "month", months), units.get(months, "range"))

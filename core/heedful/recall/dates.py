"""The spans of time that a query names: "in May 2023", "on 2024-03-05", "last week"."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from heedful.facts.times import DAY

Span = tuple[int, int]

_EPOCH = date(1970, 1, 1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS_AGO = {"today": 0, "tonight": 0, "yesterday": 1, "last night": 1}
_MOST_SPANS = 8

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_YEAR = r"(?:1[89]|2[01])\d\d"
_ORDINAL = r"(?:st|nd|rd|th)?\b"
_UNIT = "day|week|month|year"
_COUNT = rf"\d{{1,3}}|an?|{'|'.join(_COUNTS)}"
_DATE = rf"""(?xa)(?<![a-z0-9])(?:
      (?P<iso_year>{_YEAR})[-/年](?P<iso_month>\d\d?)(?:[-/月](?P<iso_day>\d\d?))?(?!\d)
    | (?:(?P<lead>in|during|since|of|last|early|late)\ )?
      (?:(?P<day_before>\d\d?){_ORDINAL}\ (?:of\ )?)?
      (?P<month>{_MONTH})\.?
      (?:\ (?P<day_after>\d\d?){_ORDINAL})?
      (?:(?:,\ ?|\ of\ |\ )(?P<month_year>{_YEAR})\b)?
    | (?P<year>{_YEAR})(?![a-z0-9])
    | (?P<named_day>{"|".join(_DAYS_AGO)})\b
    | (?:last|on)\ (?P<weekday>{"|".join(_WEEKDAYS)})\b
    | (?P<which>last|this)\ (?P<period>weekend|week|month|year)\b
    | (?:last|past)\ (?:(?P<recent_count>{_COUNT})\ )?(?P<recent_unit>{_UNIT})s?\b
    | (?P<ago_count>{_COUNT})\ (?P<ago_unit>{_UNIT})s?\ ago\b
    )"""  # Slow to compile, so left until needed.
# Every date has a digit or one of these, and most queries have neither.
_HINT = re.compile(rf"\d|day|night|week|month|year|{'|'.join(_MONTHS)}")


def spans_named(query: str, now: int) -> list[Span]:
    """Half-open spans of whole UTC days. A date with no year is the latest one up to *now*."""
    query = query.lower()
    if not _HINT.search(query):
        return []
    return list(dict.fromkeys(_spans(" ".join(query.split()), now)))[:_MOST_SPANS]


def without_dates(query: str) -> str:
    return re.sub(_DATE, " ", " ".join(query.lower().split()))


def _spans(query: str, now: int) -> Iterator[Span]:
    today = _EPOCH + timedelta(days=now // DAY)
    for match in re.finditer(_DATE, query):
        try:
            days = _days(match, today)
        except (ValueError, OverflowError):  # "31 June" is only words.
            continue
        if days:
            yield (days[0] - _EPOCH).days * DAY, (days[1] - _EPOCH).days * DAY


def _days(match: re.Match[str], today: date) -> tuple[date, date] | None:
    if match["iso_year"]:
        day = date(int(match["iso_year"]), int(match["iso_month"]), int(match["iso_day"] or 1))
        return _period("day" if match["iso_day"] else "month", day)
    if match["month"]:
        return _written_date(match, today)
    if match["year"]:
        return _period("year", date(int(match["year"]), 1, 1))
    if match["named_day"]:
        return _period("day", today, _DAYS_AGO[match["named_day"]])
    if match["weekday"]:
        return _period("day", today, (today.weekday() - _WEEKDAYS.index(match["weekday"]) - 1) % 7 + 1)
    if match["period"]:
        return _period(match["period"], today, int(match["which"] == "last"))
    if match["recent_unit"]:
        length = {"day": 1, "week": 7, "month": 30, "year": 365}[match["recent_unit"]]
        return today - timedelta(length * _count(match["recent_count"])), today + timedelta(1)
    return _period(match["ago_unit"], today, _count(match["ago_count"]))


def _written_date(match: re.Match[str], today: date) -> tuple[date, date] | None:
    number, year = match["day_before"] or match["day_after"], match["month_year"]
    if not (number or year or match["lead"]):  # Alone, "may" and "April" are seldom months.
        return None
    day = date(int(year or today.year), _MONTHS.index(match["month"][:3]) + 1, int(number or 1))
    if not year and day > today:
        day = day.replace(year=day.year - 1)
    return _period("day" if number else "month", day)


def _count(word: str | None) -> int:
    if word in _COUNTS:
        return _COUNTS.index(word) + 1
    return int(word) if word and word.isdigit() else 1


def _period(unit: str, day: date, back: int = 0) -> tuple[date, date]:
    """The calendar *unit* that holds *day*, or the one *back* before it."""
    if unit == "year":
        return date(day.year - back, 1, 1), date(day.year - back + 1, 1, 1)
    if unit == "month":
        month = day.year * 12 + day.month - 1 - back
        return date(month // 12, month % 12 + 1, 1), date((month + 1) // 12, (month + 1) % 12 + 1, 1)
    if unit == "day":
        return day - timedelta(back), day - timedelta(back - 1)
    monday = day - timedelta(day.weekday() + 7 * back)
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(7)

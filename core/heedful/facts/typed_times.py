"""Reading one date or time as a person or a spreadsheet writes it."""

import re
from datetime import date, datetime

from heedful.checks import invalid

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split()  # noqa: SIM905
_WEEKDAY = r"(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:ST|ND|RD|TH|\.)?"
_MONTH = r"(?P<month>[A-Z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4})"
_CLOCK = (
    r"(?:(?:T|,? (?:AT )?)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)"
    r"(?: ?(?P<half>[AP])\.?M\.?)?(?: ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?)?"
)
# In each of these, the day cannot be mistaken for the month.
_SPELLINGS = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_CLOCK}",
    rf"{_WEEKDAY}{_DAY}(?: OF)?[-/ ]{_MONTH},?[-/ ]{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}{_CLOCK}",
)


def parse_time(text: str, what: str = "the time") -> date:
    """Read *text* as every verb reads a time: ISO 8601, `2024/03/05`, `5 Mar 2024` or `March 5, 2024`.

    The result is a `datetime` if the text has a time of day, and is naive if the text has no offset.

    Raises:
        HeedfulError: `invalid_argument`, naming *what*. `3/5/2024` is refused, since it can be read two ways.
    """
    typed = " ".join(text.upper().split())
    try:
        try:
            return _from_iso(typed)
        except ValueError:
            return _from_iso(_as_iso(typed))
    except ValueError:
        raise invalid(
            f"{what} cannot be read as a date or time: {text!r:.60}; "
            "write it as 5 Mar 2026, or in ISO 8601 as 2026-03-05 or 2026-03-05T09:30:00Z"
        ) from None


def _from_iso(text: str) -> date:
    return date.fromisoformat(text) if len(text) <= len("2026-03-01") else datetime.fromisoformat(text)


def _as_iso(text: str) -> str:
    found = next(filter(None, (re.fullmatch(spelling, text) for spelling in _SPELLINGS)), None)
    if found is None:
        raise ValueError
    month = found["month"]
    if not month.isdigit():
        [month] = (number for number, name in enumerate(_MONTHS, 1) if name.startswith(month))
    day = f"{found['year']}-{int(month):02}-{int(found['day']):02}"
    if found["hour"] is None:
        return day
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "P" else 0)
    zone = "Z" if found["zone"] in ("UTC", "GMT") else found["zone"] or ""
    return f"{day}T{hour:02}{found['rest']}{zone}"

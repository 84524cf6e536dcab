"""Times as a person types them, and as files hold them."""

import re
from collections.abc import Iterable
from datetime import datetime, tzinfo

import heedful

DATE_ORDERS = ("dmy", "mdy", "ymd")
_IN_FIGURES = re.compile(r"\s*(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)(.*)", re.DOTALL)


def localized(text: str, zone: tzinfo | None = None) -> datetime | str:
    """A time of day with no offset is in *zone*, or else local. All else is left for the API to read."""
    try:
        moment = heedful.parse_time(text)
        if isinstance(moment, datetime) and moment.tzinfo is None:
            return moment.replace(tzinfo=zone) if zone else moment.astimezone()
    except (heedful.HeedfulError, ValueError, OverflowError, OSError):
        pass
    return text


def is_in_figures(text: str) -> bool:
    """Whether it begins with a date such as 3/4/25, whose order has to be settled."""
    return bool(_IN_FIGURES.match(text))


def date_order(dates: Iterable[tuple[str, str]]) -> str:
    """Whether a file puts the day or the month first in dates such as 3/4/25. Each comes after its place.

    A figure over 12 settles it for the whole file. Where none does, or two disagree, it is an error.
    """
    proofs: dict[str, str] = {}
    doubt = None
    for place, text in dates:
        if found := _IN_FIGURES.match(text):
            first, second = int(found[1]), int(found[2])
            where = f"{place}: {text[: found.end(3)].strip()}"
            if (first > 12) != (second > 12):
                proofs.setdefault("dmy" if first > 12 else "mdy", where)
            elif first < 13 and first != second:
                doubt = doubt or where
    if len(proofs) > 1:
        problem = f"{proofs['dmy']} has the day first, but {proofs['mdy']} has the month first; correct one"
    elif doubt and not proofs:
        problem = (
            f"{doubt} is ambiguous, and no date in the file shows whether the day or the month comes first; "
            "say which with --date-order dmy or --date-order mdy, or write the dates in ISO 8601"
        )
    else:
        return next(iter(proofs), "dmy")
    raise heedful.HeedfulError("invalid_argument", problem)


def year_first(text: str, order: str) -> str:
    """Rewrite a date such as 3/4/25, whose figures are in *order*, so that the API reads it."""
    if not (found := _IN_FIGURES.match(text)):
        return text
    figures = dict(zip(order, map(int, found.groups()[:3]), strict=True))
    year = figures["y"]
    if year < 100:  # The same rule as strptime's %y.
        year += 2000 if year < 69 else 1900
    return f"{year}/{figures['m']}/{figures['d']}{found[4]}"

"""The spans of time that a query asks about: "in May 2023", "since Monday", "before last week"."""

import re
from datetime import UTC, tzinfo

from heedful.facts.times import DAY, EARLIEST, LATEST, to_datetime, to_micros
from heedful.text import dates

Span = tuple[int, int]

_MOST_SPANS = 8
_ANY_DAY = 20_000 * DAY  # Which words name a date hardly depends on the day.
_ASKS_OF_PAST = re.compile(r"\b(?:did|was|were|had)\b", re.IGNORECASE)
_ASKS_OF_FUTURE = re.compile(
    r"\b(?:will|going to|coming|upcoming|due|plan(?:s|ned)?|scheduled)\b", re.IGNORECASE
)


def spans_named(query: str, now: int, zone: tzinfo = UTC) -> list[Span]:
    """Half-open spans of whole days in *zone*.

    A date such as "Friday" is the last one, unless the query asks of the future.
    """
    periods = _periods(query, now, zone)
    return list(dict.fromkeys(_span(period, now) for period in periods))[:_MOST_SPANS] if periods else []


def without_dates(query: str) -> str:
    """The query in lower case, less the words that name dates."""
    for period in reversed(_periods(query, _ANY_DAY, UTC)):
        query = f"{query[: period.first]} {query[period.last :]}"
    return " ".join(query.lower().split())


def _periods(query: str, now: int, zone: tzinfo) -> list[dates.Period]:
    if not (dates.may_be_in(query) and EARLIEST + 400 * DAY < now < LATEST - 400 * DAY):
        return []
    local = to_datetime(now).astimezone(zone)
    ahead = _ASKS_OF_FUTURE.search(query) and not _ASKS_OF_PAST.search(query)
    return dates.find(query, local, prefer="future" if ahead else "past")


def _span(period: dates.Period, now: int) -> Span:
    start, end = to_micros(period.start, "a date"), to_micros(period.end, "a date")
    match period.lead:
        case "since":
            return start, max(end, now + 1)
        case "after":
            return end, LATEST
        case "before":
            return EARLIEST, start
        case "until" | "till" | "til":
            return EARLIEST, end
    return start, end

"""The one reader of dates in English text, for queries and for the extractor."""

import re
from datetime import datetime
from typing import TYPE_CHECKING

import attrs

from heedful.text.dates import vocabulary as v

if TYPE_CHECKING:
    from heedful.text.dates.days import Prefer, Unit

# Every date has one of these, and most texts have none.
_HINT_PARTS = (
    *("day", "night", "week", "month", "quarter", "year", "decade", "ago", "morning", "afternoon", "evening"),
    *("tomorrow", "tmr", "christmas", "halloween", *"0123456789"),
)
_HINT_WORDS = re.compile(rf"\b(?=[adfjmnostw])(?:{v.MONTH}|{v.SHORT_WEEKDAY}|{v.SEASON})", re.ASCII)


@attrs.frozen(kw_only=True)
class Period:
    """Whole days, from *start* until just before *end*, named by `text[first:last]`.

    *lead* is the word before the phrase that says how to take it, such as "since" or "until".
    """

    start: datetime
    end: datetime
    unit: "Unit"
    first: int
    last: int
    lead: str | None


def find(text: str, now: datetime, *, prefer: "Prefer" = None) -> list[Period]:
    """The periods that *text* names, in the time zone of *now*.

    A date such as "Friday" or "5 March" is the nearest one, on the side of *now* to *prefer*.
    """
    if not may_be_in(text):
        return []
    from heedful.text.dates.phrases import periods  # Imported late, to keep opening quick.

    return periods(text, now, prefer)


def may_be_in(text: str) -> bool:
    """A quick test, which most texts fail."""
    text = text.lower()
    return any(map(text.__contains__, _HINT_PARTS)) or _HINT_WORDS.search(text) is not None

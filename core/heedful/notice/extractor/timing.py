"""What the dates in a statement mean: when it became true, when it stops, or when it happens."""

import re
from datetime import datetime, timedelta
from typing import Literal, TypedDict

from heedful.notice.extractor.drafts import Draft
from heedful.text import dates
from heedful.text.dates import vocabulary

_UNTIL = re.compile(r"(?i)\b(?:until|till?|untill|through|thru|up to) (?:the )?(?:end of )?$")
_SINCE = re.compile(r"(?i)\b(?:since|from|as of|starting|beginning|effective)(?: on| in| from)? (?:the )?$")
_HABIT = re.compile(r"(?i)\b(?:every|each) (?:other )?$")
_AHEAD = re.compile(
    r"(?i)\b(?:will|gonna|going to|next|tomorrow|due|starts?|begins?"
    r"|(?:start|mov|join|leav|switch|relocat)ing)\b|['’]ll\b"
)
_RESCHEDULED = re.compile(r"(?i)\b(?:to|is now|now on|now due|until|for) (?:the )?$")
_WEEKDAY = re.compile(r"(?i)(?:on )?\w+days?")
_HAS_BEEN = re.compile(r"(?i)\bbeen\b|\b(?:have|has|ive)\b \w+(?:ed|n|ad)\b|['’]ve\b")
_DURATION = re.compile(
    r"(?i)\bfor (?:the next |another |about |over |almost |nearly |the (?:past|last) )?"
    rf"({vocabulary.COUNT}|another|next) (day|week|month|year)s?\b"
)
_DAYS = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}


class Times(TypedDict, total=False):
    valid_from: datetime
    valid_to: datetime
    occurs_at: datetime


def times(draft: Draft, now: datetime) -> Times:
    text, kind = draft.text, draft.kind
    if draft.slot in ("birthday", "age") or (kind == "rule" and "until" not in text):
        return {}
    ahead = kind in ("plan", "stay") or (kind != "past" and bool(_AHEAD.search(text)))
    prefer: Literal["past", "future"] = "future" if ahead or kind == "fact" else "past"
    found = _lasting(draft, now)
    for period in [] if found else dates.find(text, now, prefer=prefer):
        before = text[: period.first]
        written = text[period.first : period.last]
        lead = before + re.sub(r"(?i)^((?:until|till|through|since|from) )?.*", r"\1", written)
        if period.unit == "range" and kind != "past":
            found |= {"valid_from": period.start, "valid_to": period.end}
        elif kind == "change" and draft.key is None and _RESCHEDULED.search(before):
            if not _WEEKDAY.fullmatch(written) or not written.endswith("s"):
                found.setdefault("occurs_at", _again(text, period, now, "future").start)
        elif _UNTIL.search(lead):
            found["valid_to"] = _again(text, period, now, "past" if kind == "past" else "future").end
        elif _SINCE.search(lead):
            found["valid_from"] = _again(
                text, period, now, "past" if "since" in lead.lower() else "future"
            ).start
        elif kind == "stay":
            found.setdefault("valid_to", period.end)
            if period.start > now:
                found["valid_from"] = period.start
        elif not _HABIT.search(before) and not (kind == "fact" and _WEEKDAY.fullmatch(written)):
            found.setdefault("occurs_at", period.start)
            if kind in ("change", "end", "past") and (period.start <= now or kind != "past"):
                found.setdefault("valid_from", period.start)
    if "valid_to" in found and found["valid_to"] <= found.get("valid_from", now):
        del found["valid_to"]
    return found


def _again(text: str, period: dates.Period, now: datetime, prefer: Literal["past", "future"]) -> dates.Period:
    """The same words, read in the direction that the word before them calls for."""
    return next((each for each in dates.find(text, now, prefer=prefer) if each.first == period.first), period)


def _lasting(draft: Draft, now: datetime) -> Times:
    """ "For six weeks" runs from now. "I have been vegan for six years" runs up to now."""
    found = _DURATION.search(draft.text)
    if not found:
        return {}
    count = vocabulary.number(found[1].lower())
    if count > 100:
        return {}
    length = timedelta(days=round(count * _DAYS[found[2].lower()]))
    if _HAS_BEEN.search(draft.text):
        return {"valid_from": now - length}
    return (
        {"valid_to": now + length}
        if draft.kind == "stay" and not dates.find(draft.text.replace(found[0], ""), now)
        else {}
    )

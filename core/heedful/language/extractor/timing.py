"""What the dates in a statement mean: when it became true, when it stops, or when it happens."""

import re
from datetime import datetime, timedelta
from typing import TypedDict

from heedful.language.extractor.claims import Claim
from heedful.text import dates
from heedful.text.dates.days import Prefer
from heedful.text.dates.vocabulary import COUNT, number

_UNTIL = re.compile(
    r"(?i)\b(?:until|till?|untill|through|thru|up to|back|ends?|expires?)"
    r"(?: on| in)? (?:the )?(?:end of )?(?:the )?$"
)
_SINCE = re.compile(r"(?i)\b(?:since|from|as of|starting|beginning|effective)(?: on| in| from)? (?:the )?$")
_AHEAD = re.compile(
    r"(?i)\b(?:will|gonna|going to|due|starts?|begins?|(?:start|mov|join|leav)ing)\b|['’]ll\b"
)
_STARTS = re.compile(
    r"(?i)\b(?:i|we|im|i['’]m) (?:am |will |are )?(?:start|begin|join)(?:n?ing)? (?:at|as|with|work|my|a)\b"
)
_MOVED = re.compile(r"(?i)\b(?:to|now|now on|now due|is) (?:the )?$")
_DELAYED = re.compile(r"(?i)\b(?:delayed|postponed|pushed|put off)\b")
_NO_EVENT = re.compile(r"(?i)\w+days?|this (?:month|quarter|year)|today")
_PAST_TENSE = re.compile(
    r"(?i)\b(?:was|were|had|went|bought|left|got|began|took|quit|(?<!is )(?<!re )\w+[^e]ed)\b"
)
_HAS_BEEN = re.compile(r"(?i)\bbeen\b|\b(?:have|has|ive)\b \w+(?:ed|n|ad)\b|['’]ve\b")
_DURATION = re.compile(
    r"(?ai)\b(?:for|since) (?:the next |another |about |over |almost |nearly |the (?:past|last) )?"
    rf"({COUNT}|another|next) (?:more )?(day|week|fortnight|month|year)s?\b(?! ago)"
)
_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30.44, "year": 365.25}
_LONGEST_EVENT = timedelta(days=60)  # What went on for longer was a state, which is over.


class Times(TypedDict, total=False):
    valid_from: datetime
    valid_to: datetime
    occurs_at: datetime


def times(claim: Claim, now: datetime) -> Times:
    text, span, kind = claim.words, claim.span, claim.kind
    if span.key[0] in ("birthday", "age") or (kind == "rule" and "until" not in text):
        return {}
    kind = span.likeliest("fact", "past", "plan", "stay") if kind in ("fix", "news") else kind
    is_change = span.chance("new") > 0.5
    found: Times = {}
    if duration := _DURATION.search(text):
        text = text.replace(duration[0], " " * len(duration[0]))
    periods = dates.find(text, now, prefer=_direction(text, kind))
    # "The Q3 review is on July 9" is on the day that it names.
    for period in sorted(periods, key=lambda each: each.unit != "day"):
        found = _meaning(kind, is_change, text, period, now) | found
    if "occurs_at" in found and kind == "plan" and (claim.key or _STARTS.search(text)):
        found.setdefault("valid_from", found["occurs_at"])
    if duration and (count := number(duration[1].lower())) <= 100:
        length = timedelta(days=round(count * _DAYS[duration[2].lower()]))
        if _HAS_BEEN.search(text) or duration[0].lower().startswith("since"):
            found.setdefault("valid_from", now - length)
        elif kind == "stay" or "next" in duration[0]:
            found["valid_to"] = found.get("valid_from", now) + length
    if "valid_to" in found and found["valid_to"] <= found.get("valid_from", now):
        del found["valid_to"]
    return found


def _direction(text: str, kind: str) -> Prefer:
    if kind in ("plan", "stay") or (kind != "past" and _AHEAD.search(text)):
        return "future"
    return "past" if kind == "past" or _PAST_TENSE.search(text) else "future"


def _meaning(kind: str, is_change: bool, text: str, period: dates.Period, now: datetime) -> Times:
    def read(prefer: Prefer) -> dates.Period:
        """The same words, in the direction that the word before them calls for."""
        again = dates.find(text, now, prefer=prefer)
        return next((each for each in again if each.first == period.first), period)

    before, written = text[max(0, period.first - 60) : period.first], text[period.first : period.last]
    if until := _UNTIL.search(before):
        if _DELAYED.search(before):
            return {"occurs_at": read("future").start}
        if kind == "stay" or not until[0].lower().startswith(("back", "end", "expire")):
            return {"valid_to": read("past" if kind == "past" else "future").end}
    is_short = period.end - period.start < _LONGEST_EVENT
    is_between = period.unit == "range" and re.search(r"[-–—]| (?:to|and|until|till|through|thru) ", written)
    if is_between and is_change and is_short:  # "It moved from 3 May to 5 May."
        return {"occurs_at": read("future").end - timedelta(days=1)}
    if is_between:
        is_event = kind in ("past", "plan") and is_short
        return (
            {"occurs_at": period.start} if is_event else {"valid_from": period.start, "valid_to": period.end}
        )
    if is_change and _MOVED.search(before):
        return {"occurs_at": read("future").start}
    if since := _SINCE.search(before):
        start = read("past" if "since" in since[0].lower() else _direction(text, kind)).start
        return {"valid_from": start, "occurs_at": start} if kind == "plan" else {"valid_from": start}
    if kind == "stay":
        return (
            {"valid_to": period.end, "valid_from": period.start}
            if period.start > now
            else {"valid_to": period.end}
        )
    if kind in ("fact", "rule") and not is_change and _NO_EVENT.fullmatch(written):  # "Bin day is Tuesday."
        return {}
    begins = kind == "end" or (is_change and kind != "plan") or (kind != "plan" and period.start <= now)
    return {"occurs_at": period.start, "valid_from": period.start} if begins else {"occurs_at": period.start}

"""Reads the phrases that name dates.

A phrase is a form such as "5 March", after any modifiers such as "the week before". Two may make a
range. A phrase that is understood only in part gives nothing, since the part would be another date.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import cache

import attrs

from heedful.text.dates import Period
from heedful.text.dates.days import Days, Prefer, Viewpoint
from heedful.text.dates.forms import FORMS
from heedful.text.dates.modifiers import MODIFIERS

_MOST_MODIFIERS = 3
_LEAD = (
    r"\b(in|on|at|of|for|by|over|during|around|since|from|between|before|after|until|till|til|through"
    r"|starting|year) $"
)
_JOIN = r" ?[-–—] ?| (?:to|until|till|through|thru) "
# What comes before or after a date, and makes it none, or another one.
_SPOILS_BEFORE = (
    r"(?:\b(?:every|each|half|hundred|black|good|cyber|easter|palm|ash)"
    r"|\b(?:not|except|besides|excluding|other than)(?: on| in| for)?"
    r") $|[$€£#]$|\d[.,:/]$"
)
_OWN_LAST = r"\b(?:my|your|his|her|our|their) (?:last|next)$"  # "In my last year at school".
_NUMBER_BEFORE = (
    r"(?:\b(?:port|room|flight|version|number|no\.?|ext|unit|apt|suite|id|ticket|order|pin|code) |[-_/.])$"
)
_NUMBER_AFTER = r"[-_/.,:]\d|%| (?!was|is|has|as|does)(?:\w+[^\Wsu]s|people|[km][gmlb]|usd|eur|gbp|k)\b"


@attrs.frozen
class _Phrase:
    """The words up to *stop*. Their *days* are None if they cannot be read."""

    days: Days | None
    stop: int


def periods(text: str, now: datetime, prefer: Prefer) -> list[Period]:
    return list(_periods(_plain(text), Viewpoint(now=now, near=now.date(), prefer=prefer)))


def _plain(text: str) -> str:
    """The text as the patterns read it, with the same offsets. An accented letter is still a letter."""
    text = re.sub("[À-ÖØ-öø-ɏ]", "x", text).replace("’", "'")
    return re.sub(r"[^\S ]", " ", text.lower())


def _periods(text: str, view: Viewpoint) -> Iterator[Period]:
    at = 0
    while found := _beginning().search(text, at):
        first = found.start()
        before = text[max(0, first - 24) : first]
        lead = match[1] if (match := re.search(_LEAD, before)) else None
        phrase = _range(text, first, view, lead)
        at = first + 1 if phrase is None else phrase.stop
        if phrase and phrase.days and not _is_spoiled(before, text[first : phrase.stop], text[at : at + 24]):
            start, end = (
                datetime.combine(day, time(), view.now.tzinfo) for day in (phrase.days.start, phrase.days.end)
            )
            yield Period(start=start, end=end, unit=phrase.days.unit, first=first, last=at, lead=lead)


def _is_spoiled(before: str, phrase: str, after: str) -> bool:
    if phrase.isdigit() and (re.search(_NUMBER_BEFORE, before) or re.match(_NUMBER_AFTER, after)):
        return True
    return bool(re.search(_SPOILS_BEFORE, before) or re.search(_OWN_LAST, before + phrase[:4]))


def _range(text: str, first: int, view: Viewpoint, lead: str | None) -> _Phrase | None:
    """A phrase, and a second one if the two make a range. The one that has a year lends it to the other."""
    left = _phrase(text, first, view, led=True)
    join = left and _compiled(f"{_JOIN}| and " if lead == "between" else _JOIN).match(text, left.stop)
    right = join and _phrase(text, join.end(), view, led=True)
    if not (left and join and right):
        # "An email from April" names a person. A year needs no lead, unless it is far from today.
        recent = (
            left
            and left.days
            and left.days.unit == "year"
            and -70 < left.days.start.year - view.today.year < 10
        )
        return left if recent or lead not in (None, "from", "for") else _phrase(text, first, view, led=False)
    stop = right.stop
    if left.days and right.days and left.days.floating:
        left = (
            _phrase(text, first, attrs.evolve(view, near=right.days.start, prefer="past"), led=True) or left
        )
    elif left.days and right.days:
        later = attrs.evolve(view, near=left.days.start, prefer="future")
        right = _phrase(text, join.end(), later, led=True) if right.days.floating else right
    if left.days and right and right.days and left.days.start < right.days.end:
        return _Phrase(Days(left.days.start, right.days.end), stop)
    return _Phrase(None, stop)


def _phrase(text: str, at: int, view: Viewpoint, *, led: bool, depth: int = 0) -> _Phrase | None:
    """The phrase that begins *at* this offset, if one does. Only one that is *led* may be a weak form."""
    modified = _modified(text, at, view, depth)
    if modified and modified.days:
        return modified
    for form in FORMS:
        if (led or not form.weak) and (match := _compiled(form.pattern).match(text, at)):
            if modified and modified.stop > match.end():
                break
            return _Phrase(_attempt(form.read, view, *match.groups()), match.end())
    return modified


def _modified(text: str, at: int, view: Viewpoint, depth: int) -> _Phrase | None:
    for modifier in MODIFIERS:
        if match := _compiled(modifier.pattern).match(text, at):
            if depth == _MOST_MODIFIERS:
                return _Phrase(None, len(text))
            inner = _phrase(text, match.end(), view, led=True, depth=depth + 1)
            if inner is None or inner.days is None:  # As in "the last week of school".
                return inner or _Phrase(None, match.end())
            days = _attempt(modifier.read, inner.days, *match.groups())
            return _Phrase(days and attrs.evolve(days, floating=inner.days.floating), inner.stop)
    return None


def _attempt(read: Callable[..., Days | None], *arguments: object) -> Days | None:
    try:
        return read(*arguments)
    except (ValueError, OverflowError):  # There is no 31 June, and no year 10000.
        return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compiling them all takes longer than opening a memory, so each waits until it is needed."""
    return re.compile(pattern, re.ASCII)


@cache
def _beginning() -> re.Pattern[str]:
    patterns = [each.pattern for each in MODIFIERS] + [each.pattern for each in FORMS]
    return _compiled(rf"(?<!\w)(?=\w)(?:{'|'.join(patterns)})")

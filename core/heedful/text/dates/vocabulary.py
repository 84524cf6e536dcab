"""The English words of dates, as patterns, and what each stands for."""

import re

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # North of the equator.
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "new years eve": (12, 31),
    "new years day": (1, 1),
    "halloween": (10, 31),
    "valentines day": (2, 14),
}

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_FIRSTS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_TENTHS = "tenth|eleventh|twelfth|thirteenth|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth"
_VALUES = {
    word: first + step * place
    for words, first, step in [
        (f"{_ONES}|{_TEENS}", 1, 1),
        (f"{_FIRSTS}|{_TENTHS}", 1, 1),
        (_TENS, 20, 10),
        ("twentieth|thirtieth", 20, 10),
        ("couple", 2, 0),
    ]
    for place, word in enumerate(words.split("|"))
}

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
SHORT_WEEKDAY = r"(?:mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)\b"
SEASON = rf"(?:{'|'.join(SEASONS)})\b"
HOLIDAY = rf"(?:{'|'.join(HOLIDAYS).replace('s ', chr(39) + '?s ')})\b"
YEAR = r"(?:1[89]|2[01])\d\d\b"
ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[- ])?(?:{_FIRSTS})|{_TENTHS}|twentieth|thirtieth)\b"
DAY_NUMBER = rf"(?:{ORDINAL}|\d\d?\b(?![:.,]\d| ?[ap]m\b))"
COUNT = rf"(?:\d{{1,3}}|(?:{_TENS})(?:[- ](?:{_ONES}))?|{_TEENS}|{_ONES}|(?:a )?couple(?: of)?|an?)\b"
VAGUE_COUNT = r"(?:(?:a )?few|several)"
UNIT = r"(?:day|night|weekend|week|fortnight|month|quarter|year|decade)"
WHICH = r"(?:(?:this )?(?:past|coming)|last|previous|next|upcoming|this)"
TIME_OF_DAY = r"(?:morning|afternoon|evening|night)"


def number(words: str) -> int:
    """The value of a `COUNT` or a `DAY_NUMBER`."""
    if digits := re.match(r"\d+", words):
        return int(digits[0])
    return sum(_VALUES.get(word, 0) for word in re.split("[- ]", words)) or 1


def which(words: str | None) -> str | None:
    """A `WHICH` as "last", "next" or "this"."""
    same = {"past": "last", "previous": "last", "coming": "next", "upcoming": "next"}
    return words and same.get(words.split()[-1], words)

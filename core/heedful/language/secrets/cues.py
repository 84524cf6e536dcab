"""Secrets that are only hinted at, as in "the lockbox opens with 4471": odd words near a cue."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache

import attrs

from heedful.language.secrets.harmless import is_harmless
from heedful.language.secrets.labels import PASSWORD
from heedful.language.secrets.shapes import Span

_OTHER_CODES = "zip post postal area error status exit promo discount dress source country tax course"
_NOT_OTHER = "".join(rf"(?<!{word} )" for word in _OTHER_CODES.split())
# Digits in groups count as one word.
_CLOSING = r"""\"”'’`,.;:?)\]"""
_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_SPELLED = rf"(?i:\b{_DIGIT}(?:,?[ -]{_DIGIT}){{3,15}}\b)"
_GROUPS = r"[#*]?\d+(?:[ -]\d+){1,8}[#*]?(?![^\s,.;?!)])"
WORD = rf"{_SPELLED}|{_GROUPS}|[\w#$*@%^&](?:[{_CLOSING}]*+[^\s{_CLOSING}])*+"


def _is_password(word: str) -> bool:
    """Letters with digits or symbols, or a chain of words."""
    if word.isalpha() or len(word) < 5:
        return _is_code(word)
    mixed = re.search(r"[^\W\d_]", word) and re.search(r"\d|\w!\w|\w[$#@*%^]", word)
    is_chain = re.fullmatch(r"\w{3,}(?:[-_.]\w{3,}){2,}", word)
    return bool(mixed or is_chain) or _is_code(word)


def _is_code(word: str) -> bool:
    digits = sum(map(str.isdigit, word))
    is_mixed = digits >= 2 and len(word) >= 6 and " " not in word
    return digits >= 4 or is_mixed or (" " in word and re.fullmatch(_SPELLED, word) is not None)


def _is_short_code(word: str) -> bool:
    return bool(re.fullmatch(r"\d{3,4}|(?:0\d|1[012])/[23]\d", word))


def _is_long_number(word: str) -> bool:
    return sum(map(str.isdigit, word)) >= 5 and len(word) >= 6


@attrs.frozen
class _Cue:
    """A word that *fits* is a secret from *back* words before the *pattern* to *ahead* words after it.

    So it is in an answer to the pattern, if that has at most *answer* words.
    """

    pattern: str
    fits: Callable[[str], bool]
    back: int
    ahead: int
    answer: int = 4


_LOGINS = (
    r"log(?:s|ged|ging)?[ -]?(?:in|on)(?:to|s)?|sign(?:s|ed|ing)?[ -]?in(?:to)?|cred(?:ential)?s|user ?name"
    r"|wi-?fi|(?:api|access|secret|private|licen[cs]e|product|ssh|encryption|recovery) ?keys?|tokens?"
    r"|(?:client|app|webhook|signing) secret"
    r"|(?:key|secret)(?: is|:| for|['’]s)|(?:the|my|our|his|her|their|new|and) pass"
    r"|(?:admin|root) ?/"
)
_LOCKS = (
    rf"(?=code){_NOT_OTHER}codes?(?= ?[:=#\d?]| (?:we|you|that|is|was|are|for|to|on|they|it|should)\b|['’]s)"
    r"|(?:entry|access|verification|building|security|backup|recovery) codes?|pins?|puk|otp|2fa"
    r"|combo|combination|(?:lock|key) ?(?:box|safe|pad|code)|padlock|(?:un)?locks?|locker"
    r"|(?:the|our|my|hotel|gun) safe|(?:dis)?arms?|buzzer|opens with|garage|gate|door|alarm|voicemail"
    r"|(?:punch|key|type)(?:e?d)? in|(?:to get|[gl]ets? (?:you|me)) in(?:to)?"
)
_SHORT_CODES = r"cv[vc]2?|security code|on the back|exp(?:iry|ires)?|pin|combo|combination|(?:pad|bike )lock"
_DOCUMENTS = (
    r"ssn|ss#|social(?: security)?|passport|licen[cs]e|(?:national|tax|citizen|personal|resident|my) id"
    r"|id (?:number|card|no)|identity|(?:national|social|health) insurance|(?:member|policy) (?:number|id)"
    r"|(?:ni|tax|tax file) number|nino|nhs|medicare|aadhaa?r|sin|tfn|i?tin|ein|utr|ni[ef]|dni|cpf|bsn|pesel"
    r"|pan|nric|acc(?:oun)?t|routing|sort code|iban|card|visa|amex|mastercard|debit|checking"
)
_CUES = [
    _Cue(PASSWORD, _is_password, back=8, ahead=20, answer=30),
    _Cue(_LOGINS, _is_password, back=3, ahead=10),
    _Cue(_LOCKS, _is_code, back=6, ahead=9),
    _Cue(_SHORT_CODES, _is_short_code, back=1, ahead=4, answer=1),
    _Cue(_DOCUMENTS, _is_long_number, back=3, ahead=7),
]


def may_be_in(text: str) -> bool:
    """A quick test, which most texts fail."""
    return _any_cue().search(text.lower()) is not None


def find(text: str, before: str) -> Iterator[Span]:
    words = list(re.finditer(WORD, text))
    starts = [word.start() for word in words]
    for cue in _CUES:
        pattern = re.compile(rf"(?i)\b(?:{cue.pattern})(?!\w)")
        places = [bisect_right(starts, found.end() - 1) - 1 for found in pattern.finditer(text)]
        if len(words) <= cue.answer and pattern.search(before):
            places.append(0)
        near = {n for at in places for n in range(max(0, at - cue.back), min(len(words), at + cue.ahead + 1))}
        yield from (words[n].span() for n in near if cue.fits(words[n][0]) and not is_harmless(words[n]))


@cache
def _any_cue() -> re.Pattern[str]:
    return re.compile(rf"\b(?=\w)(?:{'|'.join(cue.pattern for cue in _CUES)})(?!\w)")

"""What an assistant should remember: what speakers say of themselves that lasts, and what is decided."""

import re
from collections.abc import Sequence

from heedful.notice.classifier.hedges import asserted
from heedful.notice.classifier.model import KEYS

_LIKELY = 0.5
_LIKELY_UNOWNED = 0.9  # For a personal fact in which the speaker does not appear: "Big fan of jazz".
_SUBJECT = re.compile(r"\b(?:i|im|my|me|we|our|decided|agreed)\b")

# The plainest wordings do not wait for the model, which unfamiliar words around them can sway.
_DECIDED = re.compile(r"\b(?:decided|agreed)(?: not)? (?:to|on|upon|that|against) \S")
_DENIED = re.compile(r"(?:n't|\b(?:not|never|no|nobody|none|neither|be))\b[^,;:]*$")
_TOLD = re.compile(r"\bi(?:'?m| am) (?:\w+ )?allergic to \w|\bi prefer (?!(?:not|it|this|that|yours?)\b)\w")

# A wrong key would offer to revise a fact that still holds, so the words must bear the model out.
_SURE_OF_KEY = 0.6
_KEY_WORDS = {
    "home": r"liv|mov|locat|migrat|based|settl|resid|stay|home|address|house|place|flat|apartment|rent|left",
    "employer": r"\b(?:at|for|with|join|employ|hire|company|firm)",
    "birthday": r"\b(?:birth|bday|born)",
    "timezone": r"time|zone|\b(?:tz|utc|gmt|[a-z]{1,2}[sde]t)\b",
    "pronouns": r"pronoun|\w/\w",
    "email": r"\w@\w",
    "phone": r"\d\d\d",
    "name": r"name|call|go by|known as|\b(?:i'?m|i am) \w+(?:$|[^\w ])",
}


def judge(folded: str, chances: Sequence[float]) -> tuple[str | None, str | None]:
    """The signal of a sentence and the slot that it fills, given the model's *chances*."""
    signal, key = _by_model(folded, chances)
    if not key and _is_decided(folded):
        return "decision", None
    if not signal and (told := _TOLD.search(folded)) and asserted(folded, told.start()):
        return "personal_fact", None
    return signal, key


def _is_decided(folded: str) -> bool:
    found = "ed " in folded and _DECIDED.search(folded)
    if not found:
        return False
    return not _DENIED.search(folded[: found.start()][-60:]) and asserted(folded, found.start())


def _by_model(folded: str, chances: Sequence[float]) -> tuple[str | None, str | None]:
    if not chances or chances[0] > 1 - _LIKELY or " " not in folded:
        return None, None
    none, decision, _, *keyed = chances
    subjects = [subject.start() for subject in _SUBJECT.finditer(folded)]
    if not any(asserted(folded, start) for start in subjects[:4] or [0]):
        return None, None
    if decision > (1 - none) / 2:
        return "decision", None
    if not subjects and 1 - none < _LIKELY_UNOWNED:
        return None, None
    chance, key = max(zip(keyed, KEYS, strict=True))
    is_plain = chance > _SURE_OF_KEY and re.search(_KEY_WORDS.get(key, ""), folded)
    return "personal_fact", key if is_plain else None

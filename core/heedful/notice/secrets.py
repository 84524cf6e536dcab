"""Masking passwords, keys, codes and identity numbers, before a text is stored or sent anywhere."""

import re

MASK = "[secret]"

_NAMED = r"(?i)\b((?:password|passcode|pin|api key|token|ssn|door code)(?: is|:|=)\s*)[^\s,]+"
_SHAPED = r"\b\d{3}-\d\d-\d{4}\b|\b(?:\d{4}[ -]?){3}\d{4}\b"


def mask(text: str) -> str:
    """*text*, with `MASK` in the place of each secret."""
    return re.sub(_SHAPED, MASK, re.sub(_NAMED, rf"\1{MASK}", text))

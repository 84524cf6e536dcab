"""Words made of words: PayrollService, e-mail, 10.0.1.5, and those with a preposition attached."""

import re
from functools import reduce
from string import digits

from heedful.text.folding import is_unspaced, split

_WORD = re.compile(r"[^\W_]+")
_RUN = re.compile(r"[^\W_]+(?:[-‐‑_.:/@][^\W_]+)*")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_MOST_PARTS = 8

# Each prefix, and the fewest letters that must follow it. A short word often only seems to have one.
_PREFIXES = {
    "HEBREW": {
        conjunction + relative + particle: 2 if particle in ("ה", "ב") else 3
        for conjunction in ("", "ו")
        for relative in ("", "ש", "כש")
        for particle in ("", "ה", "ב", "ל", "כ", "מ", "מה")
    },
    "ARABIC": {
        conjunction + particle: 3
        for conjunction in ("", "و", "ف")
        for particle in ("", "ب", "ل", "ال", "بال", "كال", "لل")
    },
}


def other_spellings(chunk: str, *, with_parts: bool = True) -> list[str]:
    """The other folded words that *chunk*, which has no space, may be written as.

    They are its parts, each two neighbours joined, which tells their order, and the whole.
    """
    if chunk.isalpha() and chunk[1:].islower():
        return []
    found: list[str] = []
    for run in _RUN.findall(chunk):
        if run.isascii() and run.isalnum() and run[1:] == run[1:].lower():  # No joint, and no hump.
            continue
        parts = split(_WORD.sub(_with_spaces, run))[:_MOST_PARTS]
        if len(parts) > 1 and not any(map(is_unspaced, parts)):
            found += [*(parts if with_parts else ()), *map(join, parts, parts[1:]), reduce(join, parts)]
    written = set(split(chunk)) if found else ()
    return [word for word in dict.fromkeys(found) if word not in written]


def join(first: str, second: str) -> str:
    """Numbers keep a dot between them, so that 1.12 is not 11.2."""
    return f"{first}.{second}" if first[-1].isdigit() and second[0].isdigit() else first + second


def without_prefixes(word: str, script: str) -> list[str]:
    """What *word* may be, less the particles that Hebrew and Arabic write as a part of it."""
    prefixes = _PREFIXES.get(script, {})
    return [
        word[length:]
        for length in range(1, 5)
        if len(word) - length >= prefixes.get(word[:length], len(word))
    ]


def _with_spaces(word: re.Match[str]) -> str:
    """A word in camelCase, taken apart. A code such as xQ7zK stays whole."""
    parts = _HUMP.split(word[0])
    is_code = any(len(part) == 1 for part in parts[1:]) or not word[0].rstrip(digits).isalpha()
    return word[0] if is_code else " ".join(parts)

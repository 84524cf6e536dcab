"""Cutting text into words, in a form that is blind to case, width and Unicode form."""

import re
import unicodedata
from functools import cache

from heedful.text.caches import Memo

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANGUL = "\u1100-\u11ff\uac00-\ud7af"
KANA = "\u3040-\u30ff\u31f0-\u31ff"
UNSPACED_ALPHABETS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar, Khmer.
UNSPACED = HAN + HANGUL + KANA + UNSPACED_ALPHABETS

# Marks that writers leave out at will: Hebrew and Arabic vowels, the tatweel, variation selectors.
_OPTIONAL = re.compile("[\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\ufe00-\ufe0f\u20e3]")
_VARIANTS = {"’": "'", "ʼ": "'", "\u200b": " ", "ё": "е"} | dict.fromkeys("\u0622\u0623\u0625", "\u0627")
_LONGEST_WORD = 64


def _fold_character(code: int) -> str:
    character = chr(code)
    category = unicodedata.category(character)
    if character in _VARIANTS or character in "'+#":
        return _VARIANTS.get(character, character)
    if category == "Cf" or (category[0] != "P" and _OPTIONAL.match(character)):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "So":  # An emoji is a word.
        return f" {character} "
    return character if category[0] in "LMN" else " "


_CHARACTERS = Memo(_fold_character, 16_384)


@cache
def _word_pattern(ascii_only: bool) -> re.Pattern[str]:
    """It reads what `_fold_character` left, where all but spaces and '+# belongs to some word.

    The ranges of the unspaced scripts take longer to compile than a memory takes to open.
    """
    unspaced = HAN[0] if ascii_only else UNSPACED
    letter = rf"[^ '+#{unspaced}]"
    return re.compile(
        rf"[a-z](?:\+\+|[+#](?!{letter}))"  # C++, C# and A+ are not C and A.
        rf"|[a-z]+n't(?!{letter})"
        rf"|(?<=[^ '])'(?:s|m|d|re|ve|ll)(?!{letter})"
        rf"|{letter}+"
        rf"|[{unspaced}]+"
    )


def split(text: str) -> list[str]:
    """The folded words of *text*, accents kept. A run of an unspaced script counts as one."""
    if text.isascii():
        text = text.lower()
        if text.isalnum():
            return [text[:_LONGEST_WORD]]
    else:
        # NFKC would turn the sign into letters of the word before it.
        text = unicodedata.normalize("NFKC", text.replace("™", " ")).casefold()
        text = unicodedata.normalize("NFKC", text.replace("i\u0307", "i"))
    text = text.translate(_CHARACTERS)
    plain = text.isascii() and not ("'" in text or "+" in text or "#" in text)
    found: list[str] = text.split() if plain else _word_pattern(text.isascii()).findall(text)
    if len(text) > _LONGEST_WORD and max(map(len, found), default=0) > _LONGEST_WORD:
        return [word if is_unspaced(word) else word[:_LONGEST_WORD] for word in found]
    return found


def begins_in(script: str, word: str) -> bool:
    """*script* holds ranges of characters, which are compiled only once a word needs them."""
    return not word.isascii() and _script_pattern(script).match(word) is not None


def is_unspaced(word: str) -> bool:
    return not word.isascii() and begins_in(UNSPACED, word)


@cache
def _script_pattern(script: str) -> re.Pattern[str]:
    return re.compile(f"[{script}]")


def characters(run: str) -> list[str]:
    """The characters of *run* as a reader sees them: each with its combining marks."""
    found: list[str] = []
    for character in run:
        if found and unicodedata.category(character)[0] == "M":
            found[-1] += character
        else:
            found.append(character)
    return found


def grams(units: list[str], size: int) -> list[str]:
    return ["".join(units[start : start + size]) for start in range(len(units) - size + 1)]

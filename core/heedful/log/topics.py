"""The digest by which a dismissed statement is known again, even after its text is erased.

Stored dismissals hold these digests, so the way in which a statement is cut into words here never
changes. It is apart from the search's own tokenizer, which is free to improve.
"""

import re
import unicodedata

from heedful.log.codec import digest
from heedful.text.caches import Memo

_UNSPACED = (
    "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af\u1100-\u11ff\uac00-\ud7af"
    "\u3040-\u30ff\u31f0-\u31ff\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
)
_LETTER = rf"[^ '+#{_UNSPACED}]"
_WORD = (
    rf"[a-z](?:\+\+|[+#](?!{_LETTER}))|[a-z]+n't(?!{_LETTER})|(?<=[^ '])'(?:s|m|d|re|ve|ll)(?!{_LETTER})"
    rf"|{_LETTER}+|([{_UNSPACED}]+)"
)
_SILENT = "[\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\ufe00-\ufe0f\u20e3]"
_READ_AS = dict(zip("'+#’ʼ\u200bё\u0622\u0623\u0625", "'+#'' е\u0627\u0627\u0627", strict=True))


def statement_topic(subject: str | None, text: str) -> str:
    return "statement#" + digest(subject and _plain(subject), _words(text) or text)[:16]


def _plain(word: str) -> str:
    word = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", word).casefold())
    word = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", word).translate(str.maketrans("øłđħı’", "oldhi'"))
    return " ".join(unicodedata.normalize("NFC", word).lower().split())


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text.replace("™", " ")).casefold()
    text = unicodedata.normalize("NFKC", text.replace("i\u0307", "i"))
    text = text.translate(_read_characters)
    words = []
    for word in re.finditer(_WORD, text):
        if word[1]:
            words += _pairs(word[1])
        else:
            words.append(word[0][:64] if word[0].isascii() else _plain(word[0][:64]))
    return words


def _read_as(code: int) -> str:
    category = unicodedata.category(character := chr(code))
    if character in _READ_AS:
        return _READ_AS[character]
    if category == "Cf" or (category[0] != "P" and re.match(_SILENT, character)):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    return f" {character} " if category == "So" else character if category[0] in "LMN" else " "


_read_characters = Memo(_read_as, 4096)


def _pairs(run: str) -> list[str]:
    """Each two neighbouring characters of a script without spaces, with their combining marks."""
    starts = [at for at, each in enumerate(run) if not at or unicodedata.category(each)[0] != "M"]
    return [run[start:stop] for start, stop in zip(starts, [*starts, None][2:], strict=False)] or [run]

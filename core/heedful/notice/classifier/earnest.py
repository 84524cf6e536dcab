"""Tells what is meant from what is joked or supposed. Patterns read folded text."""

import re
from collections.abc import Sequence

from heedful.notice.classifier.patterns import either
from heedful.notice.classifier.prose import Sentence

_OPENING = either(r"""
    what if, imagine, suppose, supposing, pretend, let's (?:say|pretend|imagine|suppose), say (?:i|we),
    if only, i wish (?:i|we), if (?:i|we) (?:were|won|had a|lived), if (?:i|we) \w+ed\b.{1,80}(?:would|'d),
    would .{1,80} if (?:i|we) \w+ed, knock\W+knock, why did the \w+ cross, what do you call
""")
_FANCY = either(
    "hypothetically, in an? (?:perfect|ideal) world, walks? into a bar, i dream(?:t|ed) (?:that|i|we)"
)
_PLAY = re.compile(rf"^(?:(?:ok|okay|so|but|and|now|just),? )?{_OPENING}\b|\b{_FANCY}\b")
_KIDDING = re.compile(r"\b(?:(?:just|only|i'm) (?:kidding|joking)|jk|j/k)\b|^(?:kidding|joking)\W*$| /s$")
_HEDGE = either("""
    if, unless, whether, maybe, perhaps, wish, hope, hopefully, assuming, until, once, someday, doubt,
    not sure, not true, never said, (?:he|she|they) (?:said|says|thinks?)
""")
_DOUBT = re.compile(rf"\b{_HEDGE}\b[^,;:]*$|^(?:if|unless)\b(?! you)")
_ASKING = re.compile(
    r"(?:do|does|did|have|has|had|am|are|is|was|were|should|would|wh\w+|how)(?:n't)?\b(?! you know)"
)


def meant(sentences: Sequence[Sentence]) -> list[bool]:
    """For each sentence, whether it is in earnest. A bare "just kidding" takes back the one before it."""
    verdicts: list[bool] = []
    for sentence in sentences:
        kidding = _KIDDING.search(sentence.folded)
        if kidding and verdicts and len(sentence.folded) - len(kidding[0]) < 12:
            verdicts[-1] = False
        verdicts.append(not kidding and not _PLAY.search(sentence.folded))
    return verdicts


def asserted(folded: str, start: int) -> bool:
    """Whether a sentence states what begins at *start*, and does not ask, doubt or quote it."""
    before = folded[:start]
    quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    asked = folded.endswith("?") and (_ASKING.match(folded) or "," not in folded[start:])
    return not (quoted or asked or _DOUBT.search(before[-120:]))

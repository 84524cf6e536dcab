"""Makes messages out of the labelled clauses, joined and typed in the many ways that people do.

In a clause, @ stands for a person's name, % for an organization and ^ for a place. NEW and OLD are the
right and the wrong value in a correction.
"""

import re
from pathlib import Path

import attrs
import numpy as np

from contrib.training import phrasebook
from heedful.notice.extractor import quotations
from heedful.notice.extractor.model import KEPT, NAMES, PLACES

FOLDER = Path(__file__).parent / "clauses"
_BLANK = re.compile(r"(?<![\w{])@(?!\w)|(?<=\{)@(?!\w)|(?<!\d)%|\^|\bNEW\b|\bOLD\b")
_BLANKS = {
    "@": ("person", "{@first|@person|@public}"),
    "%": ("organization", "{@org|@firm|@brand}"),
    "^": ("place", "{@town|@place}"),
    "NEW": ("new", "{@thing_named}"),
    "OLD": ("old", "{@thing_named}"),
}
_NAMED = re.compile(r"<(\d)([^>]*)>")
_QUESTION = re.compile(
    r"(?i)(?:wh(?:at|ich|ere|y)|who (?:is your|do)|when(?:'s| is| do)|how"
    r"|any|is|are|am|can|could|would|should|do(?:es)? (?!not))\b"
)
_SUBJECTS = (
    ("start_after_be", re.compile(r"(?:I'm|I am) "), re.compile(r"(?:I'm|I am) (?=\w)")),
    ("start_at_verb", re.compile(r"(?i)(?:I|we)\b"), re.compile(r"(?i)(?:I|we) (?=\w)")),
    ("start_at_verb", re.compile(r"(?i)s?he\b|my |<1"), re.compile(r"(?i)(?:s?he|<1[^>]*>) (?=\w)")),
)
_SHORT_FORMS = {
    "you": "u",
    "your": "ur",
    "with": "w",
    "please": "pls",
    "because": "bc",
    "and": "n",
    "are": "r",
}
_LONG_FORMS = {"I'm": "I am", "I've": "I have", "don't": "do not", "we're": "we are", "it's": "it is"}


@attrs.frozen
class Line:
    """A labelled clause with its choices still open. It is of one of *kinds*, and fills one of *slots*."""

    text: str
    kinds: tuple[str, ...]
    slots: tuple[str, ...]


@attrs.frozen
class Message:
    """Words, with an index into PLACES and NAMES for each, and the span of words that each line became."""

    words: list[str]
    tags: np.ndarray
    clauses: list[tuple[range, Line]]


def lines():
    """The extractor's own clauses, whose headings are a kind and perhaps a slot."""
    found = []
    for path in sorted(set(FOLDER.glob("*.txt")) - {FOLDER / "fillers.txt"}):
        for heading, text in phrasebook.read(path.stem, FOLDER):
            kind, _, slot = heading.partition("_")
            kinds = ("change", "rule") if slot == "rule" else (kind,)
            found.append(Line(text, kinds, ("none" if slot in ("", "rule") else slot,)))
    return found


class Composer:
    def __init__(self, random, lines, names):
        fillers = {"public": names}
        for heading, line in phrasebook.read("fillers", FOLDER):
            fillers.setdefault(heading, []).extend(line.split("|"))
        self._random, self._write, self._lines = random, phrasebook.Writer(random, **fillers).write, lines
        # A line with more choices stands for more clauses.
        weights = np.array([(line.text.count("|") + line.text.count("{@") + 2) ** 0.6 for line in lines])
        self._shares = np.cumsum(weights / weights.sum())

    def message(self):
        """One sentence of one to four clauses."""
        parts, before = [], ""
        for number in range(self._random.choice([1, 1, 2, 2, 3, 4])):
            line = self._line(like=parts[-1][3] if parts else None)
            text = " ".join(self._write(_BLANK.sub(self._fill, line.text)).split()).replace(" '", "'")
            joint = self._joint(parts[-1][3]) if number else ""
            place, shortened = (
                self._without_subject(before, text) if joint in (",", " and") else ("start", text)
            )
            lead = self._lead(line) if place == "start" else ""
            parts.append((f"{joint} {lead} " if lead else f"{joint} ", shortened, place, line))
            before = text
        return self._typed(parts, self._ending(before, parts[-1][3]))

    def _line(self, like):
        """What is worth keeping tends to come in runs."""
        line = self._lines[np.searchsorted(self._shares, self._random.random())]
        if like and like.kinds[0] in KEPT and line.kinds[0] not in KEPT and self._chance(0.4):
            return self._line(like)
        return self._line(like) if like and line.kinds[0] in ("value", "ask", "yes") else line

    def _fill(self, blank):
        name, choices = _BLANKS[blank[0]]
        value = self._write(choices)
        return f"<{NAMES.index(name)}{value.lower() if self._chance(0.1) else value}>"

    def _joint(self, after):
        if self._chance(0.7 if after.kinds[0] == "paste" else 0.03):
            return ":"
        joint = "" if self._chance(0.1) else self._write("{@joint}")
        return joint if joint[:1] in ",;." else f" {joint}"

    def _without_subject(self, before, text):
        for place, first, second in _SUBJECTS:
            if first.match(before) and (subject := second.match(text)) and self._chance(0.6):
                return place, text[subject.end() :]
        return "start", text

    def _lead(self, line):
        if line.kinds[0] in ("fact", "rule", "plan") and self._chance(0.06):
            return self._write("{@reminder}")
        return self._write("{@lead}") if self._chance(0.15) else ""

    def _ending(self, last, line):
        if line.kinds[0] == "ask" or (line.kinds[0] in ("none", "paste") and _QUESTION.match(last)):
            return "?" if self._chance(0.8) else ""
        tail = self._write("{@tail}") if self._chance(0.08) else ""
        return (tail if tail[:1] in "," else f" {tail}") + self._write("{.|.|.|.|!|!!|||}")

    def _typed(self, parts, ending):
        casual, foreign = self._chance(0.35), self._chance(0.1)
        text, marks, bounds = "", [], []
        for lead, clause, place, line in parts:
            begins = len(text)
            text += lead
            marks += [(PLACES.index("filler"), 0)] * len(lead)
            start = len(text)
            clause = (
                " ".join(filter(None, (self._word(word, casual, foreign) for word in clause.split())))
                or clause
            )
            for number, piece in enumerate(re.split(r"(<\d[^>]*>)", clause)):
                name, piece = _NAMED.fullmatch(piece).groups() if number % 2 else (0, piece)
                text += piece
                marks += [(0, int(name))] * len(piece)
            marks[start] = (PLACES.index(place), marks[start][1])
            bounds.append((begins, line))
        text += ending
        marks += [(PLACES.index("filler"), 0)] * len(ending)
        text = text.lower() if casual and text.isascii() else text[:1] + text[1:2].upper() + text[2:]
        read = quotations.read(text)
        real = [at for at, word in enumerate(read.words) if word]
        tags = np.full((len(read.words), 2), (PLACES.index("filler"), 0))
        tags[real] = np.array([marks[read.starts[at]] for at in real], int).reshape(-1, 2)
        clauses = []
        for (begins, line), (ends, _) in zip(bounds, [*bounds[1:], (len(text), None)], strict=True):
            if inside := [at for at in real if begins <= read.starts[at] < ends]:
                clauses.append((range(inside[0], inside[-1] + 1), line))
        return Message(read.words, tags, clauses)

    def _word(self, word, casual, foreign):
        if casual and self._chance(0.7):
            word = _SHORT_FORMS.get(word, word) if self._chance(0.3) else word.replace("'", "")
        elif foreign and word in ("a", "an", "the") and self._chance(0.7):
            return ""
        elif foreign or self._chance(0.15):
            word = _LONG_FORMS.get(word, word)
        if len(word) > 4 and word.isalpha() and self._chance(0.015):
            at = self._random.integers(1, len(word) - 2)
            return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        return word

    def _chance(self, share):
        return self._random.random() < share

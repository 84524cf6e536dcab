"""Writes a stored text on one line: whole, or cut to the sentences that best fit a query."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from heedful.text.words import Analyzer

Span = tuple[str, int, int]  # A kind such as "pasted", and where in the text it begins and ends.
CUT = "…"

_BREAK = " ⏎ "
_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
# What Unicode says to show as nothing. One joiner may stand between two letters that are not Latin, where
# Persian, the scripts of India and emoji need it.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164"
    r"\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_JOINABLE = r"[^\x00-\u05ff\u2000-\u20ff]"
_STRAY_JOINER = re.compile(rf"[\u200c\u200d](?:(?<!{_JOINABLE}.)|(?!{_JOINABLE}))")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d\d\d[.!?])\s+|\n\s*|(?<=[。！？])")
_TO_NEXT, _TO_LAST = 0.5, 0.2  # What a sentence lends to its neighbours. An answer often follows its heading.
_STATED = 0.5  # What a sentence gains by being a stored fact.


def inert(text: str) -> str:
    """*text* with no line break, terminal control or invisible character."""
    if not text.isascii():
        text = _STRAY_JOINER.sub("", _INVISIBLE.sub("", text))
    return text if text.isprintable() else _CONTROLS.sub(" ", _BREAKS.sub(_BREAK, text))


class Sought(msgspec.Struct, frozen=True):
    """The terms of a query, stop words aside."""

    analyzer: Analyzer
    terms: dict[str, float]


class Passage(msgspec.Struct, frozen=True):
    """A text, the *spans* of it that are not its speaker's own word, and the facts that it *states*."""

    text: str
    spans: Sequence[Span] = ()
    states: Sequence[str] = ()

    @property
    def size(self) -> int:
        return len(self.text.encode())

    def whole(self) -> str:
        if not self.spans:
            return inert(self.text.strip())
        return self._written(list(pairwise(sorted({0, len(self.text), *self._edges()}))))

    def excerpt(self, sought: Sought, size: int) -> str:
        """The best sentences in their order, within about *size* bytes, with a mark at each gap."""
        if self.size <= size:
            return self.whole()
        pieces = list(self._pieces(size))
        texts = [self.text[start:end] for start, end in pieces]
        scores = self._scores(texts, sought)
        chosen: list[tuple[int, int]] = []
        for place in sorted(range(len(pieces)), key=lambda place: -scores[place]):
            if (cost := len(texts[place].encode()) + len(CUT.encode())) <= size or not chosen:
                chosen.append(pieces[place])
                size -= cost
        return self._written(sorted(chosen))

    def _edges(self) -> Iterator[int]:
        return (min(edge, len(self.text)) for _, *edges in self.spans for edge in edges)

    def _pieces(self, size: int) -> Iterator[tuple[int, int]]:
        """The sentences. One that is larger than *size* is split, between words where it has any."""
        text = self.text
        ends = {0, len(text), *self._edges(), *(end.end() for end in _SENTENCE_END.finditer(text))}
        for start, end in pairwise(sorted(ends)):
            if len(text[start:end].encode()) > size:
                step = max(1, (end - start) * size // len(text[start:end].encode()) // 2)
                while end - start > step:
                    stop = text.rfind(" ", start + step // 2, start + step) + 1 or start + step
                    yield start, stop
                    start = stop
            yield start, end

    def _scores(self, texts: list[str], sought: Sought) -> list[float]:
        """A word of the query counts for less, the more sentences have it."""
        shared = [sought.terms.keys() & sought.analyzer.document(text) for text in texts]
        counts = Counter(term for terms in shared for term in terms)
        own = [
            sum(sought.terms[term] / counts[term] ** 0.5 for term in sorted(terms))
            + _STATED * any(text.strip() in fact for fact in self.states)
            for text, terms in zip(texts, shared, strict=True)
        ]
        around = zip([0, *own], own, [*own[1:], 0], strict=False)
        return [score + _TO_NEXT * last + _TO_LAST * following for last, score, following in around]

    def _written(self, pieces: list[tuple[int, int]]) -> str:
        runs: list[tuple[str | None, str]] = []
        reached = 0
        for start, end in pieces:
            kind = next((kind for kind, first, last in self.spans if first <= start < last), None)
            text = (f"{CUT} " if start > reached else "") + self.text[start:end]
            if runs and runs[-1][0] == kind:
                text = runs.pop()[1] + text
            runs.append((kind, text))
            reached = end
        framed = (text.strip(" ") if kind is None else _framed(kind, text) for kind, text in runs)
        return inert(" ".join(framed).strip()) + (f" {CUT}" if reached < len(self.text) else "")


def _framed(kind: str, text: str) -> str:
    """Square brackets inside become round, so that a pasted text cannot close its own mark."""
    return f"[{kind}: {text.strip().replace('[', '(').replace(']', ')')}]"

"""Cuts a turn into sentences and whole statements, and says what the encoder takes each to be."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.language.classifier import prose
from heedful.language.extractor import markup
from heedful.language.extractor.markup import Range
from heedful.language.secrets import MASK
from heedful.ports import Encoder, Tags
from heedful.text.ordinary import GRAMMAR

KEPT = ("fact", "rule", "past", "plan", "stay", "end", "fix", "news")
_SHOWN_OF_A_BLOCK = 4  # The characters at either end of a marked-up block that the encoder reads.
_JOINS = {"and", "but", "so", "n", "because", "since", "plus", "also", "though", "which", "cos", "bc"}
_SURELY_NOT = 0.25  # The chance of being kept, below which a part of a sentence may be left out.
_LONGEST = 30  # In words. A doubtful part does not join a statement past this length.
# A part that begins so tells more of what came before it.
_GOES_ON = re.compile(
    r"(?i)(?:(?:and|but|so|n) )?(?:which|who|whose|where|because|like|that|thats|it|its|they|theyre"
    r"|not|with|\w+ (?:\w+ )?(?:them|those|it))\b"
)
_HAS_SUBJECT = re.compile(
    r"(?i)(?:\S+ ){0,3}?(?:i|im|ive|my|we|our|shes?|hes?|his|her|is|are|has|\w+['’]s"
    r"|always|never|don['’]?t)\b"
)
_NEW_CLAUSE = re.compile(r"(?i)(?:,| and| but) (?=(?:i|im|my|we|our)\b)")
_OPENING = re.compile(
    r"(?i)(?:(?:and|but|so|n|because|plus|oh|also|btw|remember that),? +|[\s,;:–—•)-]+(?!\d)|\* )*+"
)
_CLOSING = re.compile(
    r"(?i)(?:[\s,;:–—(-]|\b(?:dna|tub|os|n) )*+"
)  # It is matched against the reversed text.


@attrs.frozen(kw_only=True)
class Span:
    """The words at `start:end` of a turn. Their *subject* is whom they are about, if they name one."""

    text: str
    start: int
    end: int
    subject: str | None
    _chances: Mapping[str, float]  # By label.

    def chance(self, label: str) -> float:
        return self._chances[label]

    def chance_of(self, *kinds: str) -> float:
        return sum([self._chances["kind:" + kind] for kind in kinds])

    def likeliest(self, *kinds: str) -> str:
        return max(kinds, key=lambda kind: self._chances["kind:" + kind])

    @cached_property
    def key(self) -> tuple[str, float]:
        """The likeliest key, and its chance."""
        label = max((each for each in self._chances if each.startswith("key:")), key=self.chance)
        return label.removeprefix("key:"), self._chances[label]

    def agreement(self, other: "Span", head: str) -> float:
        """How far the two have the same "key" or "topic", from 0 to 1. To have none is no agreement."""
        labels = (each for each in self._chances if each.startswith(head + ":") and each != head + ":none")
        return sum(math.sqrt(self._chances[label] * other._chances[label]) for label in labels)


@attrs.frozen(kw_only=True)
class Reading:
    """A turn's *spans*, its marked-up *blocks*, and the chance that it is in another language."""

    spans: list[Span]
    blocks: list[Range]
    foreign: float


def read(
    encoder: Encoder,
    text: str,
    speaker: str | None,
    earlier: str = "",
    reply: str = "",
    playing: bool = False,
) -> Reading:
    blocks = [(0, len(text))] if markup.announces_a_paste(earlier) else markup.blocks(text, speaker)
    own = blanked(prose.blank_tags(text), blocks)
    if not any(map(str.isalnum, own)):
        return Reading(spans=[], blocks=blocks, foreign=0)
    insides = [(start + _SHOWN_OF_A_BLOCK, end - _SHOWN_OF_A_BLOCK) for start, end in blocks]
    tags = encoder.tag(blanked(text, insides), earlier, reply, playing=playing)
    quotations = markup.quotations(own)
    unquoted = blanked(own, quotations, '"')
    # Only the speaker's own words are judged, and signs have no tags.
    rows = [row for row, (start, _) in enumerate(tags.words) if unquoted[start].isalnum()]
    starts = [tags.words[row][0] for row in rows]
    chances = tags.chances[rows]
    spans = []
    for start, end in _sentences(unquoted):
        first, stop = bisect_left(starts, start), bisect_left(starts, end)
        if first == stop:
            continue
        cuts = [first, *_cuts(unquoted, starts, range(first + 1, stop), chances, tags, encoder), stop]
        if MASK in own[start:end]:  # What holds a secret is dropped, so the rest is set apart from it.
            cuts = sorted(
                {*cuts, *(bisect_left(starts, at.end()) for at in _NEW_CLAUSE.finditer(unquoted, start, end))}
            )
        places = [start, *(_word_start(own, starts[at]) for at in cuts[1:-1]), end]
        bounds = [0]
        for at in range(1, len(cuts) - 1):
            left, right = chances[cuts[bounds[-1]] : cuts[at]], chances[cuts[at] : cuts[at + 1]]
            has_secret = MASK in own[places[at - 1] : places[at + 1]]
            if has_secret or _are_apart(
                left[-_LONGEST:], right, own[places[at] : places[at + 1]], tags.labels
            ):
                bounds.append(at)
        for first, stop in pairwise([*bounds, len(cuts) - 1]):
            spans.append(_span(own, places[first], places[stop], tags, rows[cuts[first] : cuts[stop]]))
    foreign = float(chances[:, tags.labels["kind:foreign"]].mean()) if rows else 0
    english = {word for word in own.lower().split() if len(word) > 2} & GRAMMAR
    if len(english) >= max(2, len(rows) / 4):  # English with a foreign name in it.
        foreign = 0
    quoted = [(start, end) for start, end in quotations if own.count(" ", start, end) > 5]
    return Reading(
        spans=[span for span in spans if span.text], blocks=sorted(blocks + quoted), foreign=foreign
    )


def whole(encoder: Encoder, text: str) -> Span:
    """A stored fact as one span."""
    text = text[:300] if any(map(str.isalnum, text[:300])) else "nothing"
    tags = encoder.tag(text)
    return _span(
        text, 0, len(text), tags, [row for row, (start, _) in enumerate(tags.words) if text[start].isalnum()]
    )


def blanked(text: str, ranges: Sequence[Range], filler: str = "\n") -> str:
    """*text* with *filler* over each of the ordered *ranges*, so that offsets still hold."""
    parts, done = [], 0
    for start, end in ranges:
        if start < end:
            parts += [text[done:start], filler * (end - start)]
            done = end
    return "".join([*parts, text[done:]])


def _sentences(text: str) -> Iterator[Range]:
    """A line that ends in a colon stays with the short items that are listed under it."""
    listed = re.sub(
        r"(?<=:)(?:\n[-*•] [^\n.?!]{1,40}(?=\n|$))++", lambda items: items[0].replace("\n", " "), text
    )
    return pairwise([0, *(stop.end() for stop in prose.BREAK.finditer(listed)), len(text)])


def _cuts(
    text: str,
    starts: Sequence[int],
    inside: range,
    chances: NDArray[np.float32],
    tags: Tags,
    encoder: Encoder,
) -> Iterator[int]:
    """The words at which a sentence is cut. Less is needed at a comma or a conjunction."""
    cut, thresholds = chances[inside.start : inside.stop, tags.labels["cut"]], encoder.thresholds
    for at in (inside.start + np.flatnonzero(cut > thresholds["cut_at_a_pause"])).tolist():
        gap = text[starts[at - 1] : starts[at]]
        if not gap[-1].isspace() and " " not in gap:  # Inside an address, or a word such as "don't".
            continue
        following = text[starts[at] : starts[at] + 9].partition(" ")[0]
        pauses = re.search(r"[,;:(–—]| - ", gap) or not _JOINS.isdisjoint(
            (gap.strip().lower(), following.lower())
        )
        if pauses or cut[at - inside.start] > thresholds["cut"]:
            yield at


def _are_apart(
    left: NDArray[np.float32], right: NDArray[np.float32], text: str, labels: Mapping[str, int]
) -> bool:
    """Whether a cut leaves no fragment. *text* is the words of *right*."""
    kept = [labels[f"kind:{kind}"] for kind in KEPT]
    before, after = left.mean(0), right.mean(0)
    keeps = float(before[kept].sum()), float(after[kept].sum())
    asks = [labels[f"kind:{kind}"] for kind in ("undo", "forget", "hush", "stop")]
    if min(keeps) < _SURELY_NOT or max(before[asks].sum(), after[asks].sum()) > 0.4:
        return True
    if min(keeps) < 0.5 or len(left) < 3:  # A doubtful part stays with the statement beside it.
        return len(right) > _LONGEST or len(left) == _LONGEST
    is_other_kind = before[kept].argmax() != after[kept].argmax() and after[labels["leans"]] < 0.5
    is_whole = _HAS_SUBJECT.match(text) and right[0, labels["cut"]] > 0.4
    return len(right) > 1 and not _GOES_ON.match(text) and bool(is_other_kind or is_whole)


def _word_start(text: str, at: int) -> int:
    """A sign such as "$" stays with the word that it stands before."""
    while at and text[at - 1] in "$€£#@*(+~.":
        at -= 1
    return at


def _span(text: str, start: int, end: int, tags: Tags, rows: Sequence[int]) -> Span:
    opening, closing = _OPENING.match(text, start, end), _CLOSING.match(text[start:end][::-1])
    assert opening and closing
    start, end = opening.end(), end - closing.end()
    chances = tags.chances[rows]
    return Span(
        text=" ".join(text[start:end].split()),
        start=start,
        end=end,
        subject=_subject(
            text, [tags.words[row] for row in rows], chances[:, tags.labels["subject"]].tolist()
        ),
        chances=dict(zip(tags.labels, chances.mean(0).tolist(), strict=True)),
    )


def _subject(text: str, words: Sequence[Range], chances: Sequence[float]) -> str | None:
    """The likeliest word of a name, with the words beside it that belong to the name too."""
    first = last = max(range(len(words)), key=chances.__getitem__)
    if chances[first] < 0.5:
        return None

    def continues(at: int, left: int) -> bool:
        gap = text[words[left][1] : words[left + 1][0]]
        is_capital = all(text[words[each][0]].isupper() for each in (left, left + 1))
        return gap in (" ", "-", ". ", " & ", "'", "’") and chances[at] > (0.1 if is_capital else 0.5)

    while first and continues(first - 1, first - 1):
        first -= 1
    while last + 1 < len(words) and continues(last + 1, last):
        last += 1
    name = text[words[first][0] : words[last][1]]
    others = {text[start:end] for (start, end), chance in zip(words, chances, strict=True) if chance > 0.5}
    return re.sub("['’]s$", "", name)[:100] if all(each in name for each in others) else None

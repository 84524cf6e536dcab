"""Cuts messages into clauses, and has the model say what each one is."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import attrs
import msgspec

from heedful.notice.classifier import prose
from heedful.notice.extractor import model, quotations
from heedful.notice.extractor.model import KEPT, KINDS, NAMES, PLACES, SLOTS

_INSIDE, _START, _FILLER = (PLACES.index(place) for place in ("inside", "start", "filler"))
_WORDY = re.compile(r'[\w"*$€£#@(]')
_ENTITY = re.compile(r"&#?\w{2,8};")


class Clause(msgspec.Struct, kw_only=True):
    """The words at `message[start:end]`, less the *lead* that joins them to what came before."""

    message: str
    start: int
    end: int
    lead: str  # In lower case, such as ", and also".
    sentence: int
    place: str  # One of PLACES, which tells whether its subject is left out.
    names: dict[str, list[str]]  # For each of NAMES that it holds, the words.
    kind: str = "none"
    certainty: float = 0  # The chance of that kind.
    worth: float = 0  # The chance that it is of any kind in KEPT.
    kept_as: str = "fact"  # The likeliest of those kinds.
    slot: str | None = None

    @property
    def text(self) -> str:
        return " ".join(self.message[self.start : self.end].split())


@attrs.frozen(kw_only=True)
class _Tagged:
    """One message, whose first word is at *offset* among the words of all."""

    message: str
    read: prose.Prose
    offset: int
    places: Sequence[int]
    names: Sequence[int]


def read(messages: Sequence[str]) -> list[list[Clause]]:
    """The clauses of each message. The networks run once for all of them."""
    messages = [
        prose.without_tags(_ENTITY.sub(lambda found: html.unescape(found[0]), each)) for each in messages
    ]
    texts = [quotations.read(message) for message in messages]
    words = [word for text in texts for word in text.words]
    if not words:
        return [[] for _ in messages]
    trained, encoded = model.load(), model.encode(words)
    places, names = trained.tags(encoded)
    found: list[list[Clause]] = []
    spans: list[range] = []
    offset = 0
    for message, text in zip(messages, texts, strict=True):
        stop = offset + len(text.words)
        tagged = _Tagged(
            message=message, read=text, offset=offset, places=places[offset:stop], names=names[offset:stop]
        )
        cut = list(_cut(tagged))
        found.append([clause for clause, _ in cut])
        spans += [span for _, span in cut]
        offset = stop
    if spans:
        kinds, slots = trained.chances(encoded, spans)
        every = (clause for clauses in found for clause in clauses)
        for clause, of_kinds, of_slots in zip(every, kinds.tolist(), slots.tolist(), strict=True):
            _label(clause, of_kinds, of_slots)
    return found


def whole(text: str) -> Clause | None:
    """*text* as one clause that is worth keeping, however the model would cut and judge it."""
    [parts] = read([text])
    if not parts:
        return None
    clause = max(parts, key=lambda part: part.worth)
    clause.start, clause.end, clause.sentence, clause.place = 0, len(clause.message), -1, "start"
    clause.kind, clause.worth = clause.kept_as, 1
    clause.names = {name: words for part in parts for name, words in part.names.items()}
    return clause


def _label(clause: Clause, kinds: list[float], slots: list[float]) -> None:
    kept = kinds[: len(KEPT)]
    clause.worth, clause.kept_as = sum(kept), KEPT[kept.index(max(kept))]
    clause.certainty = max(kinds)
    clause.kind = KINDS[kinds.index(clause.certainty)]
    if (chance := max(slots)) > 0.5 and chance != slots[0]:
        clause.slot = SLOTS[slots.index(chance)]


def _cut(tagged: _Tagged) -> Iterator[tuple[Clause, range]]:
    """Each clause, with the span of words that the model judges: its lead, itself and any closing words."""
    words, places, text = tagged.read.words, tagged.places, tagged.read
    for number, sentence in enumerate(text.sentences):
        first, stop = sentence.first + 1, sentence.stop - 1
        content = [at for at in range(first, stop) if places[at] != _FILLER and _WORDY.match(words[at])]
        content = content or [at for at in range(first, stop) if _WORDY.match(words[at])]
        # A clause begins at a word that is tagged so, unless that word is the end of one such as "can't".
        starts = [
            at
            for at in content[1:]
            if places[at] not in (_INSIDE, _FILLER) and not words[at - 1][-1] in "'’("
        ]
        for start, following in pairwise([*content[:1], *starts, stop]):
            last = following - 1
            while last > start and (places[last] == _FILLER or words[last] in ",;:.!?-–—"):
                last -= 1
            clause = Clause(
                message=tagged.message,
                start=text.starts[start],
                end=text.ends[last],
                lead=prose.lower_case(tagged.message[text.starts[first] : text.starts[start]]).strip(),
                sentence=number,
                place=PLACES[places[start] if places[start] not in (_INSIDE, _FILLER) else _START],
                names=_names(tagged, range(start, last + 1)),
            )
            judged = range(tagged.offset + first, tagged.offset + (stop if following == stop else last + 1))
            yield clause, judged
            first = last + 1


def _names(tagged: _Tagged, span: range) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    if any(tagged.names[span.start : span.stop]):
        for tag, group in groupby(span, tagged.names.__getitem__):
            run = list(group)
            name = tagged.message[tagged.read.starts[run[0]] : tagged.read.ends[run[-1]]].strip(" ,.*'’")
            if tag and name:
                found.setdefault(NAMES[tag], []).append(" ".join(name.split()))
    return found

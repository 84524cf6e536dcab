"""Joins words into names, by the model's chances, the rules on capitals and what the memory knows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from heedful.notice.classifier import lexicon, words
from heedful.notice.classifier.capitals import COINED, Capitals, is_foreign
from heedful.notice.classifier.model import KINDS, Model, Rows
from heedful.notice.classifier.prose import Prose, Sentence
from heedful.notice.finding import Mention
from heedful.text.names import mention_key

_LIKELY = 0.4
_LONGEST = 100  # In characters.


class Names:
    """The names in one text."""

    def __init__(self, model: Model, prose: Prose, rows: Rows) -> None:
        self._prose, self._words, self._traits = prose, prose.words, model.lexicon.traits
        self._capitals = Capitals(model.lexicon, prose.words)
        self._tags = model.tags(rows)
        self._begins, self._continues = self._tags.sum(axis=2).T.tolist()

    def find(
        self, sentence: Sentence, known: Sequence[tuple[str, int, int]], *, topical: bool
    ) -> list[Mention]:
        """Those in a sentence, in order."""
        inside = range(sentence.first + 1, sentence.stop - 1)
        plain = self._capitals.plain_names(inside, topical=topical)
        found = []
        for run in filter(None, map(self._trimmed, self._runs(inside, plain))):
            by_rule = not plain.isdisjoint(run)
            if by_rule or self._is_credible(run):
                start, end = self._prose.starts[run[0]], self._prose.ends[run[-1]]
                found.append(_mention(self._prose.text[start:end], self._kind(run, by_rule), start, end))
        return self._with_known(found, known) if known else found

    def _runs(self, inside: range, plain: set[int]) -> Iterator[range]:
        run = range(0)
        for at in inside:
            begins, continues = self._begins[at], self._continues[at]
            touches = run.stop == at and self._prose.ends[at] - self._prose.starts[run.start] <= _LONGEST
            sure = at in plain or (touches and self._completes(at))
            # In "Ann and Globex" and "the Nova team", the model tends to run on.
            runs_on = (self._words[at] == "and" and at + 1 in plain) or (
                at - 1 in plain and self._words[at].islower() and not self._words[at + 1].istitle()
            )
            if not sure and (begins + continues < _LIKELY or runs_on or self._capitals.is_no_name(at)):
                continue
            if touches and (continues > begins or (sure and not self._words[at - 1].islower())):
                run = range(run.start, at + 1)
            else:
                yield run
                run = range(at, at + 1)
        yield run

    def _completes(self, at: int) -> bool:
        """Whether it is a legal form, or the rest of a name such as Coca-Cola."""
        return self._words[at].lower() in words.LEGAL_FORMS or self._links(at) or self._links(at - 1)

    def _links(self, at: int) -> bool:
        start, text = self._prose.starts[at], self._prose.text
        return self._words[at] == "-" and text[start - 1].isalnum() and text[start + 1 : start + 2].isupper()

    def _trimmed(self, run: range) -> range:
        def dangles(word: str) -> bool:
            return (
                not word[0].isalnum() or word in words.FUNCTION or word in ("Is", "Are", "Has", "Does", "Did")
            )

        while run and dangles(self._words[run[0]]):
            run = run[1:]
        while run and dangles(self._words[run[-1]]):
            run = run[:-1]
        return run

    def _is_credible(self, run: range) -> bool:
        """Whether the model is sure enough of each word and both ends, and a lone word can be a name."""
        links = [self._continues[at] for at in run[1:] if not self._completes(at)]
        if (
            min(self._begins[run[0]], 1 - self._continues[run.stop] * self._words[run.stop].isalnum(), *links)
            < _LIKELY
        ):
            return False
        word = self._words[run[0]]
        lower = word.lower()
        ordinary = lower in words.LEGAL_FORMS or lower.removesuffix("s") in words.PEOPLES or word == "The"
        return len(run) > 1 or not (ordinary or len(word) == 1 or word.isdigit())

    def _kind(self, run: range, by_rule: bool) -> str:
        """The model's guess, but a name that a rule found and no dictionary has is a company's."""
        first, last = self._words[run[0]], self._words[run[-1]].lower()
        if len(run) > 1 and (last in words.LEGAL_FORMS or last in words.TRADES):
            return "organization"
        chances = self._tags[run[0]].sum(axis=0).tolist()
        chance, kind = max(zip(chances, KINDS, strict=True))
        traits = self._traits(first)
        if is_foreign(first):
            return "other" if traits & lexicon.WEB == lexicon.WEB_CAPITAL else "organization"
        if by_rule and not traits & lexicon.PROPER:
            return kind if chance > 0.7 and not COINED.fullmatch(first) else "organization"
        return kind if chance > 0.4 or kind == "person" else "other"

    def _with_known(self, found: list[Mention], known: Sequence[tuple[str, int, int]]) -> list[Mention]:
        """A known name replaces what it overlaps, unless it is only a part of a longer name."""
        starts, ends = [other.start for other in found], [other.end for other in found]
        kept, added = set(found), []
        for name, start, end in known:
            first, last = (bisect_right(self._prose.starts, at) - 1 for at in (start, end - 1))
            overlaps = found[bisect_right(ends, start) : bisect_left(starts, end)]
            if overlaps and _is_part(name, start, end, overlaps[0]):
                continue
            if self._is_grammar(first, self._prose.text[start:end]) and not overlaps:
                continue
            kept.difference_update(overlaps)
            added.append(_mention(name, self._kind(range(first, last + 1), True), start, end))
        return sorted([*kept, *added], key=lambda mention: mention.start)

    def _is_grammar(self, at: int, written: str) -> bool:
        """As "will" and "It" are, though the memory knows a Will and an IT."""
        plainly = written.islower() or written == "I" or (written.istitle() and self._capitals.opens(at))
        return plainly and written.lower() in words.FUNCTION


def _mention(name: str, kind: str, start: int, end: int) -> Mention:
    return Mention(name=name, key=mention_key(name), kind=kind, start=start, end=end)


def _is_part(name: str, start: int, end: int, whole: Mention) -> bool:
    within = whole.start <= start and end <= whole.end and end - start < whole.end - whole.start
    return within and whole.key != mention_key(name)

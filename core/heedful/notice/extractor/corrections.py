"""Applies what a speaker takes back or puts right, to this turn's drafts or to what they said before."""

import re
from collections.abc import Callable, Iterator

import attrs

from heedful.notice.extractor import changes, rewording, slots
from heedful.notice.extractor.clauses import Clause
from heedful.notice.extractor.drafts import Draft
from heedful.notice.extractor.earlier import Earlier, Said, subject_of
from heedful.notice.extractor.terms import LIGHT, likeness, terms

_HESITATES = re.compile(r"(?i)\b(?:actually|sorry|wait|oops|no|i meant?)\b")
_NOT_THAT = re.compile(r"(?i),? \(?not ((?:[\w:'’-]+ ?){1,4})\)?$")
_WITHDRAWS = re.compile(r"(?i)\b(?:scratch|strike) that")
_ADDS = re.compile(r"(?i)\b(?:also|too|as well|forgot)\b")
_FITS, _ALIKE, _SURE = 0.3, 0.4, 0.6


@attrs.define(kw_only=True)
class Corrections:
    """Follows one turn, and changes its *drafts* in place. *redraft* reads a text as if just said."""

    _drafts: list[Draft]
    _earlier: Earlier
    _redraft: Callable[[str], Draft | None]
    _cue: Clause | None = None  # A clause such as "my mistake", whose correction is yet to come.
    _old: str | None = None

    def takes(self, clause: Clause) -> bool:
        """Whether the clause is a correction or a retraction, which is then applied."""
        if clause.kind == "undo" and clause.certainty > _SURE:
            self._undo(clause)
            return True
        if clause.kind != "fix" and not (self._cue and clause.worth < 0.5):
            return False
        old = next(iter(clause.names.get("old", ())), self._old)
        new = next(iter(clause.names.get("new", ())), clause.text if clause.kind == "value" else None)
        if new and self._put(new, old, clause):
            self._cue = self._old = None
        elif clause.kind == "fix":
            self._cue, self._old = clause, old
            return clause.worth < 0.2
        return True

    def restates(self, draft: Draft) -> bool:
        """Whether a whole statement corrects an earlier one. If so, it is put among the drafts."""
        denied = _NOT_THAT.search(draft.text)
        old = denied[1] if denied else self._old
        hesitates = _HESITATES.search(draft.clause.message, 0, min(draft.clause.start + 9, 40))
        if not (old or self._cue or hesitates) or _ADDS.search(f"{draft.clause.lead} {draft.text}"):
            return False
        text = draft.text[: denied.start()] if denied else draft.text
        new = terms(text).keys()
        for own in reversed(self._drafts if self._cue else ()):
            if own.action != "ends" and (new & terms(own.text) or (own.slot and own.slot == draft.slot)):
                draft.action, draft.target = own.action, own.target
                self._drafts[self._drafts.index(own)] = draft
                self._cue = self._old = None
                return True
        said = self._holding(old) if old else None
        if not said and (self._cue or hesitates) and draft.kind not in ("change", "end"):
            said = self._restated(draft)
        if not said:
            return False
        draft.text = text
        if old and len(fresh := new - said.terms.keys()) == 1:  # "Not nephew, he is my grandson."
            reworded = rewording.replaced(said.source.text, old, terms(text)[fresh.pop()])
            draft = (self._redraft(reworded) if reworded else None) or draft
        self._correct(said, draft)
        self._cue = self._old = None
        return True

    def finish(self) -> None:
        """ "Scratch that", with nothing in its place, takes it back."""
        if self._cue and _WITHDRAWS.search(self._cue.text):
            self._withdraw_last(self._cue)

    def _holding(self, old: str) -> Said | None:
        stems = terms(old).keys()
        return next((said for said in self._earlier.sharing(stems) if stems <= said.terms.keys()), None)

    def _restated(self, draft: Draft) -> Said | None:
        new = terms(draft.text)
        recent = [said for turn in self._earlier.lately() for said in turn if said.terms.keys() - new]
        if not self._cue:
            return next((said for said in recent if changes.is_restated(draft, said)), None)

        def closeness(said: Said) -> float:
            shared = new.keys() & said.terms
            same_slot = bool(draft.slot) and draft.slot == said.slot
            alike = likeness(
                [new[stem] for stem in new.keys() - shared],
                [said.terms[stem] for stem in said.terms.keys() - shared],
            )
            same_subject = subject_of(draft) == said.subject
            return (
                len(shared - LIGHT) + 0.3 * len(shared & LIGHT) + same_slot + alike - 0.3 * (not same_subject)
            )

        best = max(recent or self._earlier.sharing(new.keys() - LIGHT), key=closeness, default=None)
        return best if best and closeness(best) > (_ALIKE if recent else 2) else None

    def _put(self, new: str, old: str | None, clause: Clause) -> bool:
        """Puts the value *new* where it fits best."""
        hints = terms(clause.message[:2000]).keys() - terms(new).keys() - LIGHT
        best: tuple[float, str, Draft | Said | None] = (_FITS, "", None)
        for distance, each in self._candidates(old, hints):
            text = each.text if isinstance(each, Draft) else each.source.text
            exact = rewording.replaced(text, old, new) if old else None
            score, reworded = (3, exact) if exact else (0, text) if old else rewording.fitted(text, new)
            if score and isinstance(each, Said):
                score += 0.3 * len(hints & each.terms.keys()) - 0.15 * distance
            best = max(best, (score, reworded, each), key=lambda fit: fit[0])
        _, reworded, target = best
        if not target or not (draft := self._redraft(reworded)):
            return False
        if isinstance(target, Said):
            self._correct(target, draft)
        else:
            draft.action, draft.target = target.action, target.target
            self._drafts[self._drafts.index(target)] = draft
        return True

    def _candidates(self, old: str | None, hints: set[str]) -> Iterator[tuple[int, Draft | Said]]:
        """What a bare value may correct, with how many turns back it was said."""
        yield from ((0, draft) for draft in reversed(self._drafts) if draft.action != "ends")
        # With no word to go by, "I meant Spanish" can only be about the turn just before.
        for distance, turn in enumerate(self._earlier.lately()):
            yield from ((distance, said) for said in turn if not distance or hints & said.terms.keys())
        if old and (said := self._holding(old)):
            yield 3, said

    def _correct(self, said: Said, draft: Draft) -> None:
        draft.action, draft.target, said.is_open = "corrects", said.reference, False
        if "always" in said.source.tags and not said.slot and not slots.is_allergy(said.source.text, None):
            draft.kind = "rule"
        self._drafts.append(draft)

    def _undo(self, clause: Clause) -> None:
        named = terms(clause.text).keys() - LIGHT
        own = [draft for draft in self._drafts if named & terms(draft.text).keys()]
        before = self._earlier.sharing(named)
        most = max((len(named & said.terms.keys()) for said in before), default=0)
        if own:
            self._drafts[:] = [draft for draft in self._drafts if draft not in own]
        elif before:
            for said in before:
                if len(named & said.terms.keys()) == most:
                    self._end(said, clause, implied=2 * most < len(named))
        elif about := re.search(r"(?i)\babout (?!me\b)(.+)|\b(?:actually|really) (\w.+)", clause.text):
            words = list(terms(about[0]).values())
            recent = [said for turn in self._earlier.lately() for said in turn]
            nearest = max(recent, key=lambda said: likeness(words, said.terms.values()), default=None)
            if nearest:
                self._end(nearest, clause, implied=likeness(words, nearest.terms.values()) < _ALIKE)
        else:
            self._withdraw_last(clause)

    def _withdraw_last(self, clause: Clause) -> None:
        if self._drafts:
            last = self._drafts[-1].clause.sentence
            self._drafts[:] = [
                draft for draft in self._drafts if draft.clause.sentence != last or draft.action == "ends"
            ]
        elif clause.start < 40:  # After other words, "just kidding" is about those.
            for said in next(iter(self._earlier.lately()), ()):
                self._end(said, clause, implied=False)

    def _end(self, said: Said, clause: Clause, *, implied: bool) -> None:
        said.is_open = implied
        self._drafts.append(
            Draft(
                text=clause.text,
                clause=clause,
                kind="end",
                action="ends",
                target=said.reference,
                implied=implied,
            )
        )

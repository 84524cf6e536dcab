"""Finds what a statement replaces. Ending a true fact is the worst mistake, so doubt ends nothing."""

import re
from collections.abc import Iterator

import msgspec

from heedful.notice.extractor import slots
from heedful.notice.extractor.drafts import Draft
from heedful.notice.extractor.earlier import Earlier, Said, subject_of
from heedful.notice.extractor.terms import LIGHT, likeness, sort_of, terms

_FORMER = re.compile(
    r"(?i)\b(?:(?:switch|mov|chang|migrat|went|gone|over)\w* (?:\w+ )?from|instead of|rather than|no more"
    r"|replac\w+|swapp\w+|traded(?: in)?) (.+?)(?= (?:to|with|for|as|now)\b|[,;]|$)"
)
_DUTY = re.compile(
    r"(?i)\b(?:handl|own|lead|responsib|in charge|t(?:ook|ak\w+) over|contact|manag"
    r"|run|suppl|cover|our\b|the\b)"
)
_ONLY_DENIES = re.compile(r"(?i)\b(?:not|no longer|no more)\b|n['’]?t\b")
_QUOTED = re.compile(r"""(?<!\w)["“'‘]\w""")
_WORKPLACE = frozenset(terms("company team department another firm project resigned retired here job"))
_ALIKE = 0.45


def apply(draft: Draft, earlier: Earlier) -> list[Draft]:
    """Sets what *draft* replaces. It returns a further draft for each other fact that the same words end."""
    found = list(_by_slot(draft, earlier))
    if not found and draft.kind == "end":
        found = list(_ended(draft, earlier))
    elif not found and draft.kind == "change":
        found = list(_replaced(draft, earlier))
    if not found:
        return []
    (first, is_plain), *others = found
    draft.target, draft.implied = first.reference, not is_plain
    # "I quit smoking" is worth keeping, while "I don't smoke any more" only ends a fact.
    draft.action = (
        "ends" if draft.kind == "end" and is_plain and _ONLY_DENIES.search(draft.text) else "revises"
    )
    if draft.kind == "change" and "always" in first.source.tags and not first.slot:
        draft.kind = "rule"
    for said, is_plain in found:
        said.is_open = not is_plain
    return [ending(draft, said) for said, is_plain in others if is_plain]


def ending(draft: Draft, said: Said) -> Draft:
    return msgspec.structs.replace(
        draft, action="ends", target=said.reference, key=None, links=(), implied=False
    )


def is_restated(draft: Draft, said: Said) -> bool:
    """Whether the two speak of one thing, and give it different values: "standup is at 9" and "is at 10"."""
    new, old = terms(draft.text), said.terms
    names = terms(f"{subject_of(draft)} {said.subject}").keys()
    shared = (new.keys() & old) - LIGHT - names
    if not shared or not old.keys() - new or slots.is_allergy(said.source.text, said.slot):
        return False
    if subject_of(draft) != said.subject:  # A duty passes from one person to another. A hobby does not.
        return bool(
            _DUTY.search(draft.text) and _DUTY.search(said.source.text) and _have_rival_values(draft, said)
        )
    if all(sort_of(new[stem]) in ("number", "weekday", "month") for stem in shared):
        return False
    opens_both = (
        next(iter(new)) in shared
        and next(iter(old)) in shared
        and not re.match(r"(?i)(?:i|we)\b", draft.text)
    )
    most = len(shared) >= 2 and len(shared) >= 0.6 * min(len(new), len(old))
    return (
        most or _have_rival_values(draft, said) or (opens_both and len(shared) * 2 >= min(len(new), len(old)))
    )


def _have_rival_values(draft: Draft, said: Said) -> bool:
    def sorts(own: dict[str, str], other: dict[str, str], text: str) -> set[str | None]:
        found = {sort_of(own[stem]) for stem in own.keys() - other} - {None}
        dated = {"date"} if found & {"ordinal", "month", "weekday"} else set()
        return found | dated | ({"quotation"} if _QUOTED.search(text) else set())

    new = terms(draft.text)
    return bool(sorts(new, said.terms, draft.text) & sorts(said.terms, new, said.source.text))


def _by_slot(draft: Draft, earlier: Earlier) -> Iterator[tuple[Said, bool]]:
    if not draft.key or not draft.slot:
        return
    is_change = draft.kind == "change"
    rivals = earlier.filling(subject_of(draft), draft.slot if is_change else draft.key, read=is_change)
    new = terms(draft.text).keys()
    if any(new == said.terms.keys() for said in rivals):
        return
    if rivals and draft.key in slots.PLURAL and not is_change:
        draft.key = None
        yield rivals[0], False
        return
    keyed = [said for said in rivals if said.source.key == draft.key]
    for said in sorted(rivals, key=lambda said: said not in keyed):
        yield said, bool(said.source.key) or len(rivals) == 1


def _ended(draft: Draft, earlier: Earlier) -> Iterator[tuple[Said, bool]]:
    subject = subject_of(draft)
    own = terms(draft.text)
    name = terms(subject).keys()
    named = {stem for stem in own.keys() - name - _WORKPLACE if sort_of(own[stem]) not in ("number", "month")}
    telling = named - LIGHT or named
    candidates = [
        said for said in earlier.sharing(telling) if said.subject in (subject, *map(str.lower, own.values()))
    ]
    if not slots.is_allergy(draft.text, None):
        candidates = [said for said in candidates if not slots.is_allergy(said.source.text, said.slot)]
    if candidates:
        best = max(candidates, key=lambda said: (len(named & said.terms.keys()), -len(said.terms)))
        shared = telling & best.terms.keys()
        has_name = any(sort_of(own[stem]) == "name" for stem in shared)
        yield (
            best,
            has_name
            or (2 * len(shared) >= len(telling) and 4 * len(shared) >= len(best.terms.keys() - LIGHT - name)),
        )
    elif draft.slot and (rivals := earlier.filling(subject, draft.slot, read=True)):
        # "I quit my job" names no employer, and so means the known one. "I left Acme" may mean another.
        yield rivals[0], len(rivals) == 1 and not any(sort_of(own[stem]) == "name" for stem in telling)
    elif not telling and name and (about := earlier.sharing(name)):
        yield about[0], len(about) == 1 and bool(_DUTY.search(about[0].source.text))
    else:
        yield from _alike(draft, earlier)


def _replaced(draft: Draft, earlier: Earlier) -> Iterator[tuple[Said, bool]]:
    former = _FORMER.search(draft.text)
    if former and (named := terms(former[1]).keys() - LIGHT):
        holding = [
            said for said in earlier.sharing(named) if 2 * len(named & said.terms.keys()) >= len(named)
        ]
        holding = [said for said in holding if said.subject in (subject_of(draft), former[1].lower())]
        if holding := [said for said in holding if not slots.is_allergy(said.source.text, said.slot)]:
            yield min(holding, key=lambda said: len(said.terms)), True
            return
    new = terms(draft.text).keys()
    if restated := [said for said in earlier.sharing(new - LIGHT) if is_restated(draft, said)]:
        yield max(restated, key=lambda said: len(new & said.terms) / len(new | said.terms)), True
    else:
        yield from _alike(draft, earlier)


def _alike(draft: Draft, earlier: Earlier) -> Iterator[tuple[Said, bool]]:
    """The fact that is nearest in meaning, for a person to judge."""
    new = [
        word for stem, word in terms(draft.text).items() if stem not in LIGHT and sort_of(word) != "number"
    ]
    best, found = _ALIKE, None
    for said in earlier.newest():
        if said.subject == subject_of(draft) and not slots.is_allergy(said.source.text, said.slot):
            score = likeness(new, [word for stem, word in said.terms.items() if stem not in LIGHT])
            best, found = (score, said) if score > best else (best, found)
    if found:
        yield found, False

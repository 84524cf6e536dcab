"""What no remark may end, however alike the two may seem to the matcher."""

import re

from heedful.notice.extractor import slots
from heedful.notice.extractor.claims import Claim
from heedful.notice.extractor.earlier import Said
from heedful.notice.extractor.matching import denies
from heedful.notice.extractor.terms import LIGHT, sort_of, terms

_HISTORY = re.compile(r"(?i)\b(?:grew up|born|raised|used to|studied|lived|worked|originally)\b")
_ADDS = re.compile(r"(?i)\b(?:also|too|as well|another|second)\b")
_CLEARS_ALLERGY = re.compile(r"(?i)allerg|\b(?:fine|ok|okay|safe)\b")


def may_replace(claim: Claim, said: Said) -> bool:
    """What has happened stays true, and what adds or repeats replaces nothing."""
    assert said.clause
    text = said.source.text
    if said.clause.kept_as == "end" or claim.kind == "past" or _HISTORY.search(text):
        return False
    if slots.is_allergy(text, said.slot) and not (claim.kind == "end" and _CLEARS_ALLERGY.search(claim.text)):
        return False
    is_own = claim.text[:2] in ("I ", "i ", "I'")
    if is_own and said.subject and terms(said.subject).keys().isdisjoint(claim.terms) and said.entity == "":
        return False
    if claim.kind == "end":
        names = [stem for stem, word in claim.terms.items() if sort_of(word) == "name"]
        if claim.subject and claim.subject.name and terms(claim.about).keys().isdisjoint(said.terms):
            return False
        return (
            not names
            or not said.terms.keys().isdisjoint(names)
            or not any(map(_is_name, said.terms.values()))
        )
    new = terms(" ".join(claim.clause.names.get("new", ()))).keys() - LIGHT
    is_known = claim.terms.keys() <= said.terms.keys() or (
        "old" in claim.clause.names and new and new <= said.terms.keys() and _lacks_old(claim, said)
    )
    return not (is_known and denies(claim.text) == denies(text)) and not _ADDS.search(claim.text)


def is_one_of_several(claim: Claim, said: Said) -> bool:
    """Whether the remark is about one item of a list, whose others would end with it."""
    named = [re.escape(said.terms[stem]) for stem in claim.terms.keys() & said.terms if stem not in LIGHT]
    item = rf"\b(?:{'|'.join(named)})\b"
    listed = re.search(rf"{item}(?:,| and| or) \w|(?:,| and| or) (?:an? )?{item}", said.source.text)
    return bool(named and listed and said.terms.keys() - claim.terms.keys() - LIGHT) and not said.source.key


def _lacks_old(claim: Claim, said: Said) -> bool:
    return terms(" ".join(claim.clause.names["old"])).keys().isdisjoint(said.terms)


def _is_name(word: str) -> bool:
    return sort_of(word) == "name"

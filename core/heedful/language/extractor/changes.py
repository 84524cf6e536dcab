"""Finds the fact that a statement replaces or corrects. Ending a true fact is the worst mistake."""

import re
from collections.abc import Sequence

from heedful.language.extractor import matching, rewording
from heedful.language.extractor.claims import Change, Claim, Known
from heedful.language.extractor.matching import nearest
from heedful.language.extractor.terms import terms
from heedful.ports import Encoder

# People often have two of these, so a second value replaces the first only if it is told as a change.
_PLURAL = ("occupation", "car", "diet", "handset", "editor", "bank")
_NAMED = ("home", "employer", "manager", "name")
_ALIKE, _SAME_MATTER = 0.4, 0.62  # Cosines.
_COMPARED = 2  # Each fact that is compared closely costs a pass of the encoder.
_FEELING = re.compile(
    r"(?i)\b(?:(?P<against>hates?|dislikes?|detests?|loathes?|can['’]?t stand"
    r"|not|never|no|stop|\w+n['’]t|dont|doesnt)"
    r"|likes?|loves?|enjoys?|adores?)\b"
)
_NOT_DONE = re.compile(
    r"(?i)\b(?:ha(?:ve|s)n['’]?t|didn['’]?t|(?:have|has|did) not|never|almost|nearly) (?:\w+ )?"
    r"(?:left|leave|quit|moved?|sold|sell|stop|switch|chang|cancel|g[ai]ve)"
)
_ATTRIBUTE = re.compile(r"(?i)(?:my|our|the|\w+['’]s) ([\w' -]{2,40}?) (?:is|are) (?:now )?(.+)")


def replaced(claim: Claim, known: Sequence[Known], encoder: Encoder) -> Change | None:
    """The fact that *claim* outdates. Its key is taken away if that would end a fact that may still hold."""
    if _NOT_DONE.search(claim.words):
        claim.key = None
        return None
    rivals = [each for each in reversed(known) if claim.has_subject_of(each)]
    ended, chance = claim.span.key
    key = ended if claim.kind == "end" and chance > 0.5 else claim.key
    if key and (holder := next((each for each in rivals if each.key == key), None)):
        change = _by_key(claim, holder)
        if not change or change.implied:
            claim.key = None
    elif claim.span.chance("also") > 0.5 or claim.kind == "stay":
        return None
    else:
        change = _by_form(claim, rivals) or (
            _by_meaning(claim, known[::-1], encoder) if claim.is_change else None
        )
    return change and Change(change.target, change.implied or not claim.certain)


def corrected(claim: Claim, known: Sequence[Known], encoder: Encoder) -> tuple[Change, str | None] | None:
    """The fact that a correction means, and that fact in corrected words if they are plain."""
    fresh = [each for each in reversed(known) if each.fresh]
    sharing = [each for each in reversed(known) if each.matter & claim.matter]
    for among in fresh, sharing:
        if found := reworded(among, claim.words):
            return Change(found[0], False), found[1]
    keyed = [each for each in known if claim.key and each.key == claim.key and claim.has_subject_of(each)]
    options = keyed or [each for each in sharing if each.fresh] or fresh or sharing
    if not options:
        return None
    cosine, target = nearest(claim.text, options, encoder)[0]
    if not (keyed or target.fresh or cosine > _ALIKE):
        return None
    is_plain = (
        keyed or cosine > (_ALIKE if target.fresh else _SAME_MATTER) or (len(options) == 1 and target.fresh)
    )
    return Change(target, not is_plain), None


def reworded(facts: Sequence[Known], correction: str) -> tuple[Known, str] | None:
    """The one fact that a correction fits, and its new words. A new name is the last resort."""
    fitting = [(each, text) for each in facts if (text := rewording.corrected(each.text, correction))]
    if len(fitting) > 1:
        fitting = [
            (each, text)
            for each, text in fitting
            if (each.entity or "") not in each.text or (each.entity or "") in text
        ]
    return fitting[0] if len(fitting) == 1 else None


def _by_key(claim: Claim, holder: Known) -> Change | None:
    if claim.kind == "end":
        names_another = claim.values and holder.values and not claim.matter & holder.matter
        is_vague = holder.key in _PLURAL and not claim.matter & holder.matter
        return Change(holder, bool(names_another or is_vague or holder.says_several))
    repeated = holder.values.keys() & claim.values.keys() - matching.left_behind(claim)
    if holder.matter <= claim.matter and not matching.left_behind(claim) & holder.matter:
        return None  # It says the same again, and perhaps more.
    if not claim.is_change and (claim.key in _PLURAL or (repeated and claim.key in _NAMED)):
        return None
    lacks_value = claim.key in _NAMED and holder.values and not claim.values and not claim.is_change
    return Change(holder, bool(lacks_value or holder.says_several))


def _by_form(claim: Claim, rivals: Sequence[Known]) -> Change | None:
    """The opposite of a fact, or another value for "my favourite band"."""
    stance, attribute = _stance(claim.words), _attribute(claim.words)
    for each in rivals:
        if not each.matter & claim.matter:
            continue
        other = _stance(each.words)
        if stance[0] and stance[0] == other[0] and stance[1] != other[1]:
            return Change(each, False)
        if claim.is_change and _is_moved(each, claim):
            return Change(each, each.says_several)
        old = _attribute(each.words)
        if attribute and old and attribute[0] == old[0] and attribute[1] != old[1]:
            is_one_of = "favourite" in claim.words or "favorite" in claim.words
            if is_one_of or set(claim.values.values()) & set(each.values.values()):
                return Change(each, each.says_several or not (is_one_of or claim.is_change))
    return None


def _is_moved(old: Known, claim: Claim) -> bool:
    """Whether a change repeats all that a fact is about, with another number or date."""
    was, now = ({stem for stem, sort in each.values.items() if sort != "name"} for each in (old, claim))
    return bool(was and now - was) and len(old.matter - was) > 1 and old.matter - was <= claim.matter


def _stance(text: str) -> tuple[set[str], bool]:
    """What a statement is for or against, and whether it is against."""
    is_against = any(each["against"] for each in _FEELING.finditer(text))
    return set(terms(_FEELING.sub("", text))), is_against


def _attribute(text: str) -> tuple[set[str], set[str]] | None:
    parts = _ATTRIBUTE.match(text)
    return (named, set(terms(parts[2]))) if parts and (named := set(terms(parts[1]))) else None


def _by_meaning(claim: Claim, known: Sequence[Known], encoder: Encoder) -> Change | None:
    """The likeliest to be outdated of the facts that are nearest in meaning, or that share words."""
    left = matching.left_behind(claim)
    options = [
        each
        for each in known
        if claim.has_subject_of(each)
        or claim.names(each)
        or each.names(claim)
        or (left & each.matter and " me " in claim.words)
    ]
    if not options:
        return None
    near = nearest(claim.text, sorted(options, key=lambda each: not each.matter & claim.matter), encoder)
    near.sort(
        key=lambda each: -each[0] - 0.15 * bool(each[1].matter & claim.matter) - bool(left & each[1].matter)
    )
    chances = [
        (matching.chance(claim, each, cosine, encoder), each)
        for cosine, each in near[:_COMPARED]
        if cosine > 0.15
    ]
    chance, target = max(
        chances, key=lambda each: each[0] + 0.3 * bool(left & each[1].matter), default=(0, None)
    )
    if not target or chance < encoder.thresholds["change_possible"]:
        return None
    shared = target.matter & claim.matter
    # A change that names what it leaves behind, or an end that names most of a fact, says so plainly.
    is_named = shared == claim.matter or "name" in map(target.values.get, shared)
    ends_it = claim.span.chance_of("end") > 0.7 and is_named and 3 * len(shared) >= len(target.matter) > 0
    is_plain = (left & shared or ends_it) and not _FEELING.search(target.words)
    is_another_allergy = "allerg" in target.terms and not shared - {"allerg"}
    is_sure = (is_plain or chance > encoder.thresholds["change"]) and not is_another_allergy
    return Change(target, not is_sure or target.says_several)

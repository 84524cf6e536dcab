"""The key and the tags of a statement. A wrong key would end a true fact, so the words must suit it."""

import re

from heedful.notice.classifier.personal_facts import suits
from heedful.notice.extractor.drafts import Draft

# People often have two of these, so a second value replaces the first only if it is told as a change.
PLURAL = ("occupation", "car", "diet", "manager", "status")
_IDENTITY = ("name", "pronouns", "occupation", "job")
_ALLERGY = re.compile(r"(?i)\ballerg|anaphyla")
_ADDS = re.compile(r"(?i)\b(?:also|too|as well|second|side|another|other|used to|weekends?|volunteer\w*)\b")
_NOW = re.compile(r"(?i)\b(?:now|currently|these days)\b")
_PLACE = re.compile(r"\b(?:in|to|of|near|outside) [A-Z]|\baddress\b")


def key(draft: Draft) -> str | None:
    """The slot that only this statement can fill for its entity."""
    if draft.slot in (None, "allergy") or draft.kind not in ("fact", "change"):
        return None
    if draft.subject and not draft.subject.name:  # It is filed under the speaker, and is not about them.
        return None
    if draft.subject and draft.slot in ("name", "manager"):
        return None
    if _ADDS.search(f"{draft.clause.lead} {draft.text}") and draft.slot in (
        "employer",
        "job",
        "home",
        *PLURAL,
    ):
        return None
    if draft.slot == "home":
        return "home" if "place" in draft.clause.names or _PLACE.search(draft.text) else None
    slot = "employer" if draft.slot == "job" else draft.slot
    return slot if slot and (draft.subject and slot == "age" or suits(slot, draft.text.lower())) else None


def share_out(drafts: list[Draft]) -> None:
    """Gives a turn's drafts their keys. Of two that fill one slot, the first wins, or one that says "now"."""
    taken = set()
    for draft in sorted(drafts, key=lambda draft: not _NOW.search(draft.text)):
        draft.key = None if draft.action == "ends" else key(draft)
        if (draft.subject, draft.key) in taken:
            draft.key = None
        taken.add((draft.subject, draft.key))


def tags(draft: Draft) -> tuple[str, ...]:
    """Allergies, standing instructions and who the speaker is bear on every answer."""
    if draft.kind == "end":
        return ()
    is_identity = draft.slot in _IDENTITY and not draft.subject
    return ("always",) if draft.kind == "rule" or is_identity or is_allergy(draft.text, draft.slot) else ()


def is_allergy(text: str, slot: str | None) -> bool:
    return slot == "allergy" or bool(_ALLERGY.search(text))

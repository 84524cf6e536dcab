"""Joins a clause to the statement before it, where it could not stand alone."""

import re

from heedful.notice.extractor.clauses import Clause
from heedful.notice.extractor.drafts import Draft

_LEANS_BACK = re.compile(r"(?i)(?:it|its|that|thats|this|which|they|theyre|there|these|those|both)\b")
_LONGEST = 400


def completes(clause: Clause, last: Draft) -> bool:
    """Whether a clause that is worth nothing alone is the rest of a list or of an instruction."""
    if clause.sentence != last.clause.sentence or not _is_next(clause, last):
        return False
    if last.kind == "rule":
        return clause.kind in ("none", "value") and clause.lead in ("and", ", and", "or")
    return clause.kind == "value"


def continues(draft: Draft, last: Draft, *, between_people: bool) -> bool:
    """People tell each other a story over several clauses, which is found best in one piece."""
    if not _is_next(draft.clause, last) or draft.key or draft.action or draft.links:
        return False
    if between_people and not last.key and not last.action and draft.subject is last.subject:
        return draft.slot != "allergy" and last.slot != "allergy" and "stay" not in (draft.kind, last.kind)
    return not draft.subject and bool(_LEANS_BACK.match(draft.text))


def join(last: Draft, clause: Clause) -> None:
    last.text += re.sub(r"\s+", " ", clause.message[last.clause.end : clause.end])
    last.clause = clause


def _is_next(clause: Clause, last: Draft) -> bool:
    gap = clause.start - last.clause.end
    near = clause.message is last.clause.message and 0 <= gap <= len(clause.lead) + 4
    return near and last.action != "ends" and len(last.text) + clause.end - clause.start < _LONGEST

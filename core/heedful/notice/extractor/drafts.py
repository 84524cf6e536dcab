"""A statement while it is being worked out."""

import re

import msgspec

from heedful.notice.extraction import Link, Statement
from heedful.notice.extractor.clauses import Clause
from heedful.notice.extractor.people import About, Person

_AS_A = re.compile(r"(?i)^(?:as|being) (?=an? )")
_REMINDER = re.compile(
    r"(?i)^(?:(?:please|just|also) )?(?:remember|note|(?:keep|bear) in mind|don['’]?t forget)"
    r"(?: that|[,:])? (?!to\b)"
)


class Draft(msgspec.Struct, kw_only=True):
    text: str
    clause: Clause  # The last of its clauses.
    kind: str  # One of KEPT.
    slot: str | None = None
    subject: Person | None = None
    links: tuple[Link, ...] = ()
    key: str | None = None
    action: str | None = None  # "revises", "corrects" or "ends".
    target: int | Statement | None = None
    implied: bool = False


def draft_of(clause: Clause, about: About) -> Draft:
    text = _AS_A.sub("I am ", _REMINDER.sub("", about.text))
    return Draft(
        text=text,
        clause=clause,
        kind=clause.kept_as,
        slot=clause.slot,
        subject=about.subject,
        links=about.links,
    )


def is_reminder(clause: Clause) -> bool:
    """Whether the speaker asks for it to be remembered."""
    asks = "remember" in clause.lead or "mind" in clause.lead or clause.text[:1] in "rRpPjJnNkKbBdDaA"
    if not asks or clause.message.startswith("?", clause.end):
        return False
    return bool(_REMINDER.match(f"{clause.lead.lstrip(',- ')} {clause.text}".lstrip())) and " " in clause.text

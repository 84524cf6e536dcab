"""Resolving which fact or open suggestion a candidate's change is made to, as things stand at the commit."""

import attrs
from msgspec.structs import replace

from heedful.facts import acting, slots
from heedful.facts.batch import Version
from heedful.facts.columns import NONE
from heedful.facts.drafts import Draft
from heedful.language.sameness import says_the_same
from heedful.log.records import Message, ProposalRecord
from heedful.notice.gates.privacy import Viewer
from heedful.notice.gates.rules import open_on
from heedful.notice.reading.candidates import Candidate
from heedful.notice.transaction import Transaction

Target = tuple[int | None, int | None]  # A fact, or else a suggestion.


@attrs.frozen
class _Said:
    """What a fact or an open suggestion says, who said it and when, and when it begins."""

    text: str
    entity: str | None
    actor: str | None
    at: int
    start: int


def resolve(tx: Transaction, message: Message, candidate: Candidate) -> Candidate | None:
    """The candidate with its change aimed at what is there now, or None if it ends what is not."""
    target, follows = current(tx, candidate.target, candidate.follows)
    change, implied = candidate.change, candidate.implied
    if target is not None and not tx.facts.shows(tx.facts.version_of(target), message.audience):
        target = None
    if target is None and follows is None:
        if change == "ends":
            return None
        change = None
    # What has an end, such as a week in Tokyo, takes no slot.
    takes_slot = candidate.key is not None and candidate.valid_to is None
    may_replace = takes_slot and (change is None or (implied and change == "revises"))
    if may_replace and (holder := _holder(tx, message, candidate)) != (None, None):
        (target, follows), change, implied = holder, "revises", False
    unchanged = replace(candidate, change=None, target=None, follows=None, implied=False)
    if change is None:
        return unchanged
    old = _said(tx, target, follows)
    if change == "revises" and says_the_same(old.text, candidate.text):
        return unchanged
    # Was it said before the other, as in an old chat that is read late? A plan may be called off.
    is_older = message.at < old.at and not (old.start > tx.now and candidate.change and not candidate.implied)
    if change == "revises" and is_older and candidate.valid_from is None:
        return unchanged if takes_slot else replace(unchanged, valid_to=old.start)
    is_doubtful = change == "ends" and is_older and follows is None
    implied = implied or is_doubtful or not is_theirs(tx, message.actor, old.actor, old.entity)
    if target is not None:
        implied = implied or is_anothers_instruction(tx, message.actor, tx.facts.version_of(target))
    if target is not None and message.audience:  # One user's chat does not change what all of them share.
        implied = implied or not tx.facts.is_theirs(tx.facts.version_of(target), message.audience)
    return replace(candidate, change=change, target=target, follows=follows, implied=implied)


def current(tx: Transaction, target: int | None, follows: int | None) -> Target:
    """The suggestion *follows* while it is open, and else the fact that it became, or *target*."""
    if follows is not None:
        record = tx.suggestions.get(follows)
        if record is not None and record.standing == "open":
            return None, follows
        target = None if record is None else record.fact
    return None if target is None or tx.facts.version(target) is None else target, None


def is_theirs(tx: Transaction, speaker: str | None, actor: str | None, entity: str | None) -> bool:
    """One speaker's word does not settle what another *actor* said, unless it was said of that speaker."""
    same = tx.tables.aliases.names.same
    return actor is None or same(speaker or "", actor) or same(speaker or "", entity or actor)


def is_anothers_instruction(tx: Transaction, speaker: str | None, version: Version) -> bool:
    """Whether it is a standing instruction for someone else, which the *speaker*'s word does not change."""
    fact = version.payload
    if speaker is None or fact.entity is None or tx.tables.aliases.names.same(speaker, version.speaker or ""):
        return False
    as_stored = Draft("", fact.entity, tags=fact.tags, private_to=fact.private_to)
    return acting.instructs_another(tx.knowledge, as_stored, speaker)


def _holder(tx: Transaction, message: Message, candidate: Candidate) -> Target:
    """The speaker's newest suggestion for the slot or, with none, the fact that holds it."""
    assert candidate.key is not None
    slot = ProposalRecord.slot(candidate.subject, candidate.key)
    for id in reversed(open_on(tx, slot, Viewer.of(message))):
        if _said(tx, None, id).actor == message.actor:
            return None, id
    rivals = slots.rivals(
        tx.facts, candidate.subject, candidate.key, message.actor, message.audience, message.at
    )
    holders = [id for id, each in rivals.items() if each.stop > message.at and each.successor == NONE]
    return max(holders, key=lambda id: rivals[id].said, default=None), None


def _said(tx: Transaction, target: int | None, follows: int | None) -> _Said:
    if follows is not None:
        proposal, message = tx.proposals[follows], tx.heard[tx.suggestions[follows].activity].message
        start = message.at if proposal.valid_from is None else proposal.valid_from
        return _Said(proposal.text, proposal.entity, message.actor, message.at, start)
    version = None if target is None else tx.facts.version(target)
    assert version is not None
    fact = version.payload
    return _Said(
        fact.text, fact.entity, fact.source.actor if fact.source else None, version.said[0], version.start
    )

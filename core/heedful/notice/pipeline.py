"""From a turn that has been read to its facts, all within one commit.

    admit ─► [queue] ─► read ─► resolve the target ─► gates ─► quota ─► commit ─► review ─► fact

`intake` admits and queues, and `reading` makes the candidates, both with no lock held. The rest is here.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from heedful.facts.times import LATEST
from heedful.language.extraction import Mark
from heedful.log.records import (
    NOT_OFFERED,
    HeardRecord,
    Message,
    OutcomeRecord,
    ProposalRecord,
    SourceRecord,
    SuggestionRecord,
    TurnRecord,
)
from heedful.notice.gates import rules, targets
from heedful.notice.gates.privacy import owner_digest
from heedful.notice.gates.quota import REVIEW_TAKES
from heedful.notice.gates.targets import Target
from heedful.notice.inbox import approve, review
from heedful.notice.intake import context, deliveries, frames, kept
from heedful.notice.intake.context import Held
from heedful.notice.ports import Rules
from heedful.notice.reading.candidates import Candidate, Reading, with_signal
from heedful.notice.transaction import Transaction

# Who settles a new suggestion: a person, the rules in this very commit, or a plugin after it.
Reviewed = Literal["person", "rules", "plugin"]
_MOST_SPANS = 256  # A stored finding is cut to this many of each kind, so that it fits a line of a dump.


def settle_turns(
    tx: Transaction, turns: Mapping[int, Held], reading: Reading, by: Reviewed, keep_days: float | None
) -> None:
    """Keep and hold one conversation's *turns*, by their number in *reading*, and settle their candidates."""
    taken = {
        number: _take(tx, *held, reading.marks.get(number, []), keep_days) for number, held in turns.items()
    }
    if turns:
        held = [(turns[number][0], turn) for number, turn in taken.items() if turn and not turn.repeat]
        context.hold(tx, next(iter(turns.values()))[1].conversation, held)
    became: dict[int, Target] = {}  # What each statement made or repeated, for those that cite it.
    for number, (id, turn) in turns.items():
        turn, is_used = taken[number] or turn, False
        for place, candidate in enumerate(reading.candidates.get(number, ())):
            if candidate.earlier is not None:
                target, follows = became.get(candidate.earlier, (None, None))
                candidate = replace(candidate, target=target, follows=follows)
            made = _settle_candidate(tx, id, turn, replace(candidate, kept=turn.kept), by, is_first=not place)
            if candidate.number is not None:
                became[candidate.number] = made
            is_used |= made != (None, None)
        if turn.alone and not is_used and not deliveries.is_known(tx.tables, turn.message):
            tx.seen.drop(id)  # An edit would have nothing to replace, and a busy room must stay small.


def _take(
    tx: Transaction, id: int, turn: TurnRecord, marks: Sequence[Mark], keep_days: float | None
) -> TurnRecord | None:
    """The turn as it may be stored, or None if it is off the record."""
    speaker = frames.follow(tx, turn, marks)
    if speaker.off_record:
        tx.facts_to_forget += [] if turn.kept is None else [turn.kept]  # Format 2 kept a turn unread.
        return None
    if kept.is_keepable(turn):
        turn = replace(turn, kept=tx.facts.add(kept.draft(id, turn, keep_days, tx.now)))
    frames.mark_kept(tx, turn, marks, speaker)
    return turn


def _settle_candidate(
    tx: Transaction, id: int, turn: TurnRecord, candidate: Candidate, by: Reviewed, *, is_first: bool
) -> Target:
    """A message that came alone is the evidence for its first candidate. Each other is its own evidence."""
    message, resolved = turn.message, targets.resolve(tx, turn.message, candidate)
    if turn.repeat and (resolved is None or resolved.change is None):
        return None, None  # A retry may bring a value back, but nothing that was forgotten.
    is_whole = turn.alone and is_first
    if not is_whole or candidate.reason == "off_record":
        message = replace(message, text=candidate.text)
    digests = deliveries.digests(turn.message) if is_whole else (None, None)
    candidate = resolved or replace(candidate, reason="")
    return settle(tx, id if is_whole else tx.new_activity(), message, candidate, by, digests)


def settle(
    tx: Transaction,
    id: int,
    message: Message,
    candidate: Candidate,
    by: Reviewed,
    digests: tuple[str | None, str | None],
) -> Target:
    """Put a candidate to the gates. Return the fact that it repeats, or the suggestion that it backs."""
    decision, finding = rules.judge(tx, message, candidate), candidate.finding
    status, reason, made, backs = decision.status, decision.reason, None, decision.joins
    if decision.proposal is not None:
        made = tx.suggestions.next_id
        backs += (made,)
    if candidate.number is not None:
        finding = with_signal(finding, candidate, message.text)
    finding = replace(
        finding, entities=finding.entities[:_MOST_SPANS], evidence=finding.evidence[:_MOST_SPANS]
    )
    tx.heard[id] = HeardRecord(message, finding, backs)
    if made is not None and decision.proposal is not None:
        if not _suggest(tx, made, id, decision.proposal, by):
            status, reason = "suppressed", "room_quota_exceeded"
    elif decision.known is not None and message.owner is None:
        tx.sources[id] = SourceRecord(replace(message, text=candidate.text), decision.known, candidate.kept)
    elif len(backs) == 1 and _has_waited(tx, backs[0], candidate.text):
        made = backs[0]
        status, reason = ("noteworthy", None) if made in tx.offered else ("suppressed", "room_quota_exceeded")
    if reason == "room_quota_exceeded":
        digests = digests[0], None  # It may be delivered again, to learn whether it is offered now.
    tx.outcomes[id] = OutcomeRecord(tx.now, status, reason, made, *digests, owner_digest(message.owner))
    tx.settled.append((id, tx.outcomes[id]))
    return decision.known, backs[-1] if backs else None


def _suggest(tx: Transaction, id: int, activity: int, proposal: ProposalRecord, by: Reviewed) -> bool:
    """Make the suggestion, and hand it to whoever settles it. Return False if the quota makes it wait."""
    record = SuggestionRecord(activity, NOT_OFFERED, owner_digest(tx.heard[activity].message.owner))
    tx.suggestions[id], tx.proposals[id] = record, proposal
    is_sure = proposal.change == "ends" and not proposal.implied
    if is_sure and proposal.retracted and proposal.follows is not None:
        approve.withdraw(tx, id)  # No fact is made or ended, so no one need approve.
        return True
    # Forgetting follows in a commit of its own, which sees all that this one stores.
    must_forget = is_sure and proposal.forget
    if not must_forget and (by == "person" or record.owner is not None):
        return tx.offer(id, record)
    tx.suggestions[id] = replace(record, review_by=min(tx.now + REVIEW_TAKES, LATEST))
    if by != "rules" or must_forget or review.waits_for(tx.tables, proposal) is not None:
        return True
    review.apply(tx, id, Rules.verdict(proposal.kind), Rules.approved_by)
    return tx.suggestions[id].standing != "open" or tx.suggestions[id].created_at != NOT_OFFERED


def _has_waited(tx: Transaction, id: int, text: str) -> bool:
    """Whether the suggestion *id* says *text*, and was waiting for the quota before this commit."""
    record = tx.tables.suggestions.rows.get(id)
    is_waiting = record is not None and record.created_at == NOT_OFFERED and record.review_by is None
    return is_waiting and tx.proposals[id].text == text

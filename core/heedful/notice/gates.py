"""Settling one activity: the gates that may stop what it would propose."""

import msgspec
from msgspec.structs import replace

from heedful.checks import MAX_NAME_LENGTH, MAX_TEXT_BYTES
from heedful.facts import similar
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import HOUR, PRESENT
from heedful.log.events import Event
from heedful.log.records import (
    Activity,
    HeardRecord,
    OutcomeRecord,
    ProposalRecord,
    Status,
    SuggestionRecord,
)
from heedful.notice.candidate import Candidate
from heedful.notice.finding import Finding, Mention
from heedful.notice.intake import delivery_digest, origin_of, owner_digest, settled_as
from heedful.notice.tables import Tables
from heedful.notice.values import Policy
from heedful.text.names import mention_key, phrase_keys

_MOST_ENTITIES = 64
_MOST_SPANS = 256  # Of each kind in a stored finding, so that any record fits a line of a dump.


class _Verdict(msgspec.Struct):
    status: Status
    reason: str | None = None
    joins: tuple[int, ...] = ()
    proposal: ProposalRecord | None = None


def settle(
    tables: Tables,
    knowledge: Knowledge,
    policy: Policy,
    id: int,
    activity: Activity,
    finding: Finding,
    candidate: Candidate,
    now: int,
) -> tuple[list[Event], tuple[int, OutcomeRecord]]:
    owner = owner_digest(activity.owner)
    earlier = settled_as(tables, activity)
    if earlier is not None:
        return [], (earlier, OutcomeRecord(now, "ignored", "already_delivered", None, None, None, owner))
    events = [tables.pending.drop_event(id, now)] if id in tables.pending.rows else []
    if policy.mode == "off":
        outcome = OutcomeRecord(now, "suppressed", "policy_off", None, None, None, owner)
        return [*events, tables.outcomes.put_event(id, outcome, now)], (id, outcome)
    verdict = _judge(tables, knowledge, policy, activity, finding, candidate, now)
    suggestion, backs = None, verdict.joins
    if verdict.proposal is not None:
        suggestion = tables.suggestions.next_id
        backs += (suggestion,)
        events.append(tables.suggestions.put_event(suggestion, SuggestionRecord(id, now, owner), now))
        events.append(tables.proposals.put_event(suggestion, verdict.proposal, now))
    # What only the quota stopped may be delivered again, when there is room.
    delivery = None if verdict.reason == "room_quota_exceeded" else delivery_digest(activity)
    outcome = OutcomeRecord(
        now, verdict.status, verdict.reason, suggestion, origin_of(activity), delivery, owner
    )
    kept = replace(finding, entities=finding.entities[:_MOST_SPANS], evidence=finding.evidence[:_MOST_SPANS])
    events.append(tables.heard.put_event(id, HeardRecord(activity, kept, backs), now))
    return [*events, tables.outcomes.put_event(id, outcome, now)], (id, outcome)


def _judge(
    tables: Tables,
    knowledge: Knowledge,
    policy: Policy,
    activity: Activity,
    finding: Finding,
    candidate: Candidate,
    now: int,
) -> _Verdict:
    owner = owner_digest(activity.owner)
    mentions = _distinct(finding.entities)
    named = [*mentions, mention_key(candidate.subject)] if candidate.subject else list(mentions)
    watchlist = set(map(mention_key, policy.watchlist))
    watched = [key for key in named if key in watchlist]
    topics = [candidate.topic] if candidate.by_statement else list(mentions)
    if not topics and finding.signals:
        topics = _familiar(tables, activity.text, owner)

    if not topics or not (candidate.by_statement or finding.signals or watched):
        return _Verdict("ignored")
    if not set(policy.disabled_signals).isdisjoint(finding.signals):
        return _Verdict("suppressed", "signal_disabled")
    if policy.mode == "approved_watchlist_only":
        if not watched:
            return _Verdict("suppressed", "not_on_watchlist")
        topics = topics if candidate.by_statement else watched

    rivals = {topic: open_on(tables, topic, owner) for topic in topics}
    joins = tuple(sorted({id for ids in rivals.values() for id in ids}))
    topics = [topic for topic in topics if not rivals[topic]]
    if not topics:
        return _Verdict("suppressed", "duplicate_entity", joins)
    if _quota_reached(tables, policy, owner, now):
        return _Verdict("suppressed", "room_quota_exceeded", joins)
    topics = [topic for topic in topics if not is_dismissed(tables, topic, owner)]
    if not topics:
        return _Verdict("suppressed", "previously_dismissed", joins)
    live = knowledge.facts.mask(PRESENT, now)
    if candidate.subject is not None:
        live = knowledge.facts.about(live, [candidate.subject])
    if any(similar.holds(knowledge, said, live) for said in {candidate.text, activity.text[:MAX_TEXT_BYTES]}):
        return _Verdict("suppressed", "already_known", joins)

    entities = tuple(mentions.values() if candidate.by_statement else (mentions[topic] for topic in topics))
    if candidate.by_statement:
        subject = candidate.subject or candidate.speaker
    else:
        subject = min(entities, key=lambda each: each.kind == "place").name  # A place is only the setting.
    proposal = ProposalRecord(candidate.text, subject, candidate.key, entities, tuple(topics), candidate.tags)
    return _Verdict("noteworthy", None, joins, proposal)


def open_on(tables: Tables, topic: str, owner: str | None) -> list[int]:
    """The open suggestions on a topic: the shared ones, or one owner's private ones."""
    suggestions = tables.suggestions.rows
    return [
        id
        for id in tables.proposals.find(topic)
        if suggestions[id].standing == "open" and suggestions[id].owner == owner
    ]


def is_dismissed(tables: Tables, topic: str, owner: str | None) -> bool:
    return any(tables.dismissals.rows[id].owner in (None, owner) for id in tables.dismissals.find(topic))


def _familiar(tables: Tables, text: str, owner: str | None) -> list[str]:
    """The open or dismissed entities in a text where the classifier saw no name, as in lower case.

    The gates stop every one of these, so a common word that is also a name makes no suggestion.
    """
    topics = {
        topic
        for topic in phrase_keys(text)
        if open_on(tables, topic, owner) or is_dismissed(tables, topic, owner)
    }
    return sorted(topics)


def _quota_reached(tables: Tables, policy: Policy, owner: str | None, now: int) -> bool:
    made = tables.suggestions.rows.values()
    cap = policy.max_suggestions_per_hour
    return (
        len(made) >= cap and sum(s.created_at > now - HOUR and s.owner in (None, owner) for s in made) >= cap
    )


def _distinct(entities: tuple[Mention, ...]) -> dict[str, Mention]:
    first: dict[str, Mention] = {}
    for mention in entities:
        if len(first) < _MOST_ENTITIES and len(mention.name) <= MAX_NAME_LENGTH:
            first.setdefault(mention.key, mention)
    return first

"""Settling one activity: the gates that may stop what it would propose."""

import attrs
from msgspec.structs import replace

from heedful.checks import MAX_NAME_LENGTH, MAX_TEXT_BYTES
from heedful.facts import similar, skew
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
from heedful.notice.intake import delivery_digest, origin_of, settled_as
from heedful.notice.privacy import Viewer, owner_digest
from heedful.notice.tables import Tables
from heedful.notice.values import Policy
from heedful.text.names import mention_key, phrase_keys

_MOST_ENTITIES = 64
_MOST_SPANS = 256  # A stored finding is cut to this many of each kind, so that it fits a line of a dump.


@attrs.frozen(kw_only=True)
class _Ruling:
    """What the gates decided. The activity becomes evidence for the open suggestions that it *joins*."""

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
    ruling = _judge(tables, knowledge, policy, activity, finding, candidate, now)
    suggestion, backs = None, ruling.joins
    if ruling.proposal is not None:
        suggestion = tables.suggestions.next_id
        backs += (suggestion,)
        events.append(tables.suggestions.put_event(suggestion, SuggestionRecord(id, now, owner), now))
        events.append(tables.proposals.put_event(suggestion, ruling.proposal, now))
    # What only the quota stopped may be delivered again, when the quota allows.
    delivery = None if ruling.reason == "room_quota_exceeded" else delivery_digest(activity)
    outcome = OutcomeRecord(
        now, ruling.status, ruling.reason, suggestion, origin_of(activity), delivery, owner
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
) -> _Ruling:
    owner = Viewer.named(activity.owner)
    mentions = _distinct(finding.entities)
    named = [*mentions, mention_key(candidate.subject)] if candidate.subject else list(mentions)
    watchlist = set(map(mention_key, policy.watchlist))
    watched = [key for key in named if key in watchlist]
    topics = [candidate.topic] if candidate.by_statement else list(mentions)
    if not topics and finding.signals:
        topics = _familiar(tables, activity.text, owner)

    if not topics or not (candidate.by_statement or finding.signals or watched):
        return _Ruling(status="ignored")
    if not set(policy.disabled_signals).isdisjoint(finding.signals):
        return _Ruling(status="suppressed", reason="signal_disabled")
    if policy.mode == "approved_watchlist_only":
        if not watched:
            return _Ruling(status="suppressed", reason="not_on_watchlist")
        topics = topics if candidate.by_statement else watched

    rivals = {topic: open_on(tables, topic, owner) for topic in topics}
    joins = tuple(sorted({id for ids in rivals.values() for id in ids}))
    topics = [topic for topic in topics if not rivals[topic]]
    if not topics:
        return _Ruling(status="suppressed", reason="duplicate_entity", joins=joins)
    if _quota_reached(tables, policy, owner, now):
        return _Ruling(status="suppressed", reason="room_quota_exceeded", joins=joins)
    topics = [topic for topic in topics if not is_dismissed(tables, topic, owner)]
    if not topics:
        return _Ruling(status="suppressed", reason="previously_dismissed", joins=joins)
    live = knowledge.facts.mask(PRESENT, now)
    if candidate.subject is not None:
        live = knowledge.facts.about(live, [candidate.subject])
    if any(similar.holds(knowledge, said, live) for said in {candidate.text, activity.text[:MAX_TEXT_BYTES]}):
        return _Ruling(status="suppressed", reason="already_known", joins=joins)

    entities = tuple(mentions.values() if candidate.by_statement else (mentions[topic] for topic in topics))
    if candidate.by_statement:
        subject = candidate.subject or candidate.speaker
    else:
        subject = min(entities, key=lambda each: each.kind == "place").name  # Places come last.
    proposal = ProposalRecord(candidate.text, subject, candidate.key, entities, tuple(topics), candidate.tags)
    return _Ruling(status="noteworthy", joins=joins, proposal=proposal)


def open_on(tables: Tables, topic: str, owner: Viewer) -> list[int]:
    """The open suggestions on a topic: the shared ones, or one owner's private ones."""
    suggestions = tables.suggestions.rows
    return [
        id
        for id in tables.proposals.find(topic)
        if suggestions[id].standing == "open" and owner.owns(suggestions[id])
    ]


def is_dismissed(tables: Tables, topic: str, owner: Viewer) -> bool:
    return any(owner.sees(tables.dismissals.rows[id]) for id in tables.dismissals.find(topic))


def _familiar(tables: Tables, text: str, owner: Viewer) -> list[str]:
    """The open or dismissed entities in a text where the classifier saw no name, as in lower case.

    The gates stop every one of these, so a common word that is also a name makes no suggestion.
    """
    topics = {
        topic
        for topic in phrase_keys(text)
        if open_on(tables, topic, owner) or is_dismissed(tables, topic, owner)
    }
    return sorted(topics)


def _quota_reached(tables: Tables, policy: Policy, owner: Viewer, now: int) -> bool:
    made = tables.suggestions.rows.values()
    cap = policy.max_suggestions_per_hour
    return (
        len(made) >= cap
        and sum(skew.is_within(s.created_at, HOUR, now) and owner.sees(s) for s in made) >= cap
    )


def _distinct(entities: tuple[Mention, ...]) -> dict[str, Mention]:
    first: dict[str, Mention] = {}
    for mention in entities:
        if len(first) < _MOST_ENTITIES and len(mention.name) <= MAX_NAME_LENGTH:
            first.setdefault(mention.key, mention)
    return first

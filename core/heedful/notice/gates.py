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
from heedful.notice.finding import Finding, Mention
from heedful.notice.intake import delivery_digest, origin_of, owner_digest, settled_as
from heedful.notice.pitch import Pitch
from heedful.notice.room import Room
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
    room: Room,
    knowledge: Knowledge,
    policy: Policy,
    id: int,
    activity: Activity,
    finding: Finding,
    pitch: Pitch,
    now: int,
) -> tuple[list[Event], tuple[int, OutcomeRecord]]:
    owner = owner_digest(activity.owner)
    earlier = settled_as(room, activity)
    if earlier is not None:
        return [], (earlier, OutcomeRecord(now, "ignored", "already_delivered", None, None, None, owner))
    events = [room.pending.drop_event(id, now)] if id in room.pending.rows else []
    if policy.mode == "off":
        outcome = OutcomeRecord(now, "suppressed", "policy_off", None, None, None, owner)
        return [*events, room.outcomes.put_event(id, outcome, now)], (id, outcome)
    verdict = _judge(room, knowledge, policy, activity, finding, pitch, now)
    suggestion, backs = None, verdict.joins
    if verdict.proposal is not None:
        suggestion = room.suggestions.next_id
        backs += (suggestion,)
        events.append(room.suggestions.put_event(suggestion, SuggestionRecord(id, now, owner), now))
        events.append(room.proposals.put_event(suggestion, verdict.proposal, now))
    # What only the quota stopped may be delivered again, when there is room.
    delivery = None if verdict.reason == "room_quota_exceeded" else delivery_digest(activity)
    outcome = OutcomeRecord(
        now, verdict.status, verdict.reason, suggestion, origin_of(activity), delivery, owner
    )
    kept = replace(finding, entities=finding.entities[:_MOST_SPANS], evidence=finding.evidence[:_MOST_SPANS])
    events.append(room.heard.put_event(id, HeardRecord(activity, kept, backs), now))
    return [*events, room.outcomes.put_event(id, outcome, now)], (id, outcome)


def _judge(
    room: Room,
    knowledge: Knowledge,
    policy: Policy,
    activity: Activity,
    finding: Finding,
    pitch: Pitch,
    now: int,
) -> _Verdict:
    owner = owner_digest(activity.owner)
    mentions = _distinct(finding.entities)
    named = [*mentions, mention_key(pitch.subject)] if pitch.subject else list(mentions)
    watchlist = set(map(mention_key, policy.watchlist))
    watched = [key for key in named if key in watchlist]
    topics = [pitch.topic] if pitch.by_statement else list(mentions)
    if not topics and finding.signals:
        topics = _familiar(room, activity.text, owner)

    if not topics or not (pitch.by_statement or finding.signals or watched):
        return _Verdict("ignored")
    if not set(policy.disabled_signals).isdisjoint(finding.signals):
        return _Verdict("suppressed", "signal_disabled")
    if policy.mode == "approved_watchlist_only":
        if not watched:
            return _Verdict("suppressed", "not_on_watchlist")
        topics = topics if pitch.by_statement else watched

    rivals = {topic: open_on(room, topic, owner) for topic in topics}
    joins = tuple(sorted({id for ids in rivals.values() for id in ids}))
    topics = [topic for topic in topics if not rivals[topic]]
    if not topics:
        return _Verdict("suppressed", "duplicate_entity", joins)
    if _quota_reached(room, policy, owner, now):
        return _Verdict("suppressed", "room_quota_exceeded", joins)
    topics = [topic for topic in topics if not is_dismissed(room, topic, owner)]
    if not topics:
        return _Verdict("suppressed", "previously_dismissed", joins)
    live = knowledge.facts.mask(PRESENT, now)
    if pitch.subject is not None:
        live = knowledge.facts.about(live, [pitch.subject])
    if any(similar.holds(knowledge, said, live) for said in {pitch.text, activity.text[:MAX_TEXT_BYTES]}):
        return _Verdict("suppressed", "already_known", joins)

    entities = tuple(mentions.values() if pitch.by_statement else (mentions[topic] for topic in topics))
    if pitch.by_statement:
        subject = pitch.subject or pitch.speaker
    else:
        subject = min(entities, key=lambda each: each.kind == "place").name  # A place is only the setting.
    proposal = ProposalRecord(pitch.text, subject, pitch.key, entities, tuple(topics), pitch.tags)
    return _Verdict("noteworthy", None, joins, proposal)


def open_on(room: Room, topic: str, owner: str | None) -> list[int]:
    """The open suggestions on a topic: the shared ones, or one owner's private ones."""
    suggestions = room.suggestions.rows
    return [
        id
        for id in room.proposals.find(topic)
        if suggestions[id].standing == "open" and suggestions[id].owner == owner
    ]


def is_dismissed(room: Room, topic: str, owner: str | None) -> bool:
    return any(room.dismissals.rows[id].owner in (None, owner) for id in room.dismissals.find(topic))


def _familiar(room: Room, text: str, owner: str | None) -> list[str]:
    """The open or dismissed entities in a text where the classifier saw no name, as in lower case.

    The gates stop every one of these, so a common word that is also a name makes no suggestion.
    """
    topics = {
        topic
        for topic in phrase_keys(text)
        if open_on(room, topic, owner) or is_dismissed(room, topic, owner)
    }
    return sorted(topics)


def _quota_reached(room: Room, policy: Policy, owner: str | None, now: int) -> bool:
    made = room.suggestions.rows.values()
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

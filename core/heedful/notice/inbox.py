"""What a person does with suggestions: approving, dismissing, and taking that back."""

from collections.abc import Mapping

from msgspec.structs import replace

from heedful.errors import HeedfulError
from heedful.facts import decide
from heedful.facts.drafts import Draft
from heedful.facts.knowledge import Knowledge
from heedful.log.events import Event, Source
from heedful.log.records import DismissalRecord, Standing, SuggestionRecord
from heedful.notice.gates import is_dismissed, open_on
from heedful.notice.intake import owner_digest
from heedful.notice.room import Room
from heedful.text.names import mention_key


def require(room: Room, id: int, by: str | None, *standings: Standing) -> SuggestionRecord:
    """To anyone else, a private suggestion is not there."""
    record = room.suggestions.rows.get(id)
    if record is None or record.owner not in (None, owner_digest(by)):
        raise HeedfulError("not_found", f"there is no suggestion {id}; the inbox lists the open ones")
    if record.standing not in standings:
        raise HeedfulError("conflict", f"suggestion {id} is already {record.standing}")
    return record


def proposed_text(room: Room, id: int, by: str | None) -> str | None:
    """None unless the suggestion is open, and *by* may see it."""
    record = room.suggestions.rows.get(id)
    is_open = record is not None and record.standing == "open" and record.owner in (None, owner_digest(by))
    return room.proposals.rows[id].text if is_open else None


def approve(
    room: Room, knowledge: Knowledge, id: int, by: str | None, edit: Draft, revises: int | None, now: int
) -> list[Event]:
    """What *edit* leaves out comes from the fact that is revised, and then from the suggestion."""
    record = require(room, id, by, "open")
    proposal, activity = room.proposals.rows[id], room.heard.rows[record.activity].activity
    old = knowledge.facts.fact(revises) if revises is not None and revises in knowledge.facts else None
    # What it revises may have been stored while it waited in the inbox, and cannot end before it begins.
    start = activity.at if old is None else max(activity.at, knowledge.facts.valid_from.values.item(old.id))
    draft = replace(
        edit,
        entity=edit.entity or (old and old.entity) or proposal.entity,
        key=(old and old.key) or proposal.key,
        tags=(proposal.tags or None) if edit.tags is None else edit.tags,
        thread=activity.thread,
        valid_from=start,
        source=Source(record.activity, id, activity.actor, activity.source_kind, activity.source_id, by),
    )
    events = (
        decide.remember(knowledge, [draft], now)
        if revises is None
        else decide.revise(knowledge, revises, draft, now)
    )
    approved = replace(record, standing="approved", settled_at=now, fact=len(knowledge.facts))
    return [*events, room.suggestions.put_event(id, approved, now)]


def dismiss(room: Room, id: int, by: str | None, now: int) -> list[Event]:
    record = require(room, id, by, "open", "dismissed")
    if record.standing == "dismissed":
        return []
    proposal = room.proposals.rows[id]
    names = {mention.key: mention.name for mention in proposal.entities}
    topics = {topic: names.get(topic, topic) for topic in proposal.topics}
    return [_closed(room, id, now), *_silenced(room, topics, by, record.owner, id, now)]


def dismiss_entity(room: Room, name: str, by: str | None, now: int) -> list[Event]:
    """A suggestion that is about something else too stays open."""
    topic = mention_key(name)
    events = _silenced(room, {topic: name}, by, None, None, now)
    for owner in dict.fromkeys((None, owner_digest(by))):
        for id in open_on(room, topic, owner):
            if all(
                other == topic or is_dismissed(room, other, owner) for other in room.proposals.rows[id].topics
            ):
                events.append(_closed(room, id, now))
    return events


def undismiss(room: Room, name: str, by: str | None, now: int) -> list[Event]:
    return [
        room.dismissals.drop_event(id, now)
        for id in room.dismissals.find(mention_key(name))
        if room.dismissals.rows[id].owner in (None, owner_digest(by))
    ]


def reopen(room: Room, id: int, by: str | None, now: int) -> list[Event]:
    record = require(room, id, by, "open", "dismissed")
    if record.standing == "open":
        return []
    proposal = room.proposals.rows.get(id)
    if proposal is None:
        raise HeedfulError(
            "not_found", f"the text of suggestion {id} is erased; undismiss its entities instead"
        )
    rivals = [rival for topic in proposal.topics for rival in open_on(room, topic, record.owner)]
    if rivals:
        raise HeedfulError("conflict", f"suggestion {rivals[0]} is open on the same subject; settle that one")
    lifted = [each for each, dismissal in room.dismissals.in_order() if dismissal.suggestion == id]
    return [
        room.suggestions.put_event(id, replace(record, standing="open", settled_at=None), now),
        *(room.dismissals.drop_event(each, now) for each in lifted),
    ]


def _closed(room: Room, id: int, now: int) -> Event:
    dismissed = replace(room.suggestions.rows[id], standing="dismissed", settled_at=now)
    return room.suggestions.put_event(id, dismissed, now)


def _silenced(
    room: Room, names: Mapping[str, str], by: str | None, owner: str | None, suggestion: int | None, now: int
) -> list[Event]:
    fresh = [topic for topic in names if not is_dismissed(room, topic, owner)]
    return [
        room.dismissals.put_event(id, DismissalRecord(topic, names[topic], by, now, owner, suggestion), now)
        for id, topic in enumerate(fresh, room.dismissals.next_id)
    ]

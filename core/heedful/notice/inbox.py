"""What a person does with suggestions: approving, dismissing, and taking that back."""

from collections.abc import Mapping

from msgspec.structs import replace

from heedful.errors import HeedfulError
from heedful.facts import decide
from heedful.facts.drafts import Draft
from heedful.facts.knowledge import Knowledge
from heedful.log.events import Event, Source
from heedful.log.records import DismissalRecord, Standing, SuggestionRecord
from heedful.notice import origins
from heedful.notice.gates import is_dismissed, open_on
from heedful.notice.privacy import PUBLIC, Viewer
from heedful.notice.tables import Tables
from heedful.text.names import mention_key


def require(tables: Tables, id: int, by: str | None, *standings: Standing) -> SuggestionRecord:
    """The suggestion, which must have one of *standings*. Another person's private one is `not_found`."""
    record = tables.suggestions.rows.get(id)
    if record is None or not Viewer.named(by).sees(record):
        raise HeedfulError("not_found", f"there is no suggestion {id}; the inbox lists the open ones")
    if record.standing not in standings:
        raise HeedfulError("conflict", f"suggestion {id} is already {record.standing}")
    return record


def proposed_text(tables: Tables, id: int, by: str | None) -> str | None:
    """None unless the suggestion is open, and *by* may see it."""
    record = tables.suggestions.rows.get(id)
    is_open = record is not None and record.standing == "open" and Viewer.named(by).sees(record)
    return tables.proposals.rows[id].text if is_open else None


def approve(
    tables: Tables, knowledge: Knowledge, id: int, by: str | None, edit: Draft, revises: int | None, now: int
) -> list[Event]:
    """What *edit* leaves out comes from the fact that is revised, and then from the suggestion."""
    record = require(tables, id, by, "open")
    proposal, activity = tables.proposals.rows[id], tables.heard.rows[record.activity].activity
    old = knowledge.facts.fact(revises) if revises is not None and revises in knowledge.facts else None
    # The revised fact may be newer than the suggestion, and a fact cannot end before it begins.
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
    return [*events, tables.suggestions.put_event(id, approved, now)]


def dismiss(tables: Tables, id: int, by: str | None, now: int) -> list[Event]:
    record = require(tables, id, by, "open", "dismissed")
    if record.standing == "dismissed":
        return []
    proposal = tables.proposals.rows[id]
    names = {mention.key: mention.name for mention in proposal.entities}
    topics = {topic: names.get(topic, topic) for topic in proposal.topics}
    silenced = _silenced(tables, topics, by, Viewer(digest=record.owner), id, now)
    if silenced and not names.keys().isdisjoint(topics):
        silenced += origins.recorded(id, tables.heard.rows[record.activity].activity)
    return [_closed(tables, id, now), *silenced]


def dismiss_entity(tables: Tables, name: str, by: str | None, now: int) -> list[Event]:
    """Silence a name and close its suggestions, except those that are about something else too."""
    topic = mention_key(name)
    events = _silenced(tables, {topic: name}, by, PUBLIC, None, now)
    for owner in dict.fromkeys((PUBLIC, Viewer.named(by))):
        for id in open_on(tables, topic, owner):
            if all(
                other == topic or is_dismissed(tables, other, owner)
                for other in tables.proposals.rows[id].topics
            ):
                events.append(_closed(tables, id, now))
    return events


def undismiss(tables: Tables, name: str, by: str | None, now: int) -> list[Event]:
    return [
        tables.dismissals.drop_event(id, now)
        for id in tables.dismissals.find(mention_key(name))
        if Viewer.named(by).sees(tables.dismissals.rows[id])
    ]


def reopen(tables: Tables, id: int, by: str | None, now: int) -> list[Event]:
    record = require(tables, id, by, "open", "dismissed")
    if record.standing == "open":
        return []
    proposal = tables.proposals.rows.get(id)
    if proposal is None:
        raise HeedfulError(
            "not_found", f"the text of suggestion {id} is erased; undismiss its entities instead"
        )
    owner = Viewer(digest=record.owner)
    rivals = [rival for topic in proposal.topics for rival in open_on(tables, topic, owner)]
    if rivals:
        raise HeedfulError("conflict", f"suggestion {rivals[0]} is open on the same subject; settle that one")
    lifted = [each for each, dismissal in tables.dismissals.in_order() if dismissal.suggestion == id]
    return [
        tables.suggestions.put_event(id, replace(record, standing="open", settled_at=None), now),
        *(tables.dismissals.drop_event(each, now) for each in lifted),
    ]


def _closed(tables: Tables, id: int, now: int) -> Event:
    dismissed = replace(tables.suggestions.rows[id], standing="dismissed", settled_at=now)
    return tables.suggestions.put_event(id, dismissed, now)


def _silenced(
    tables: Tables,
    names: Mapping[str, str],
    by: str | None,
    owner: Viewer,
    suggestion: int | None,
    now: int,
) -> list[Event]:
    fresh = [topic for topic in names if not is_dismissed(tables, topic, owner)]
    return [
        tables.dismissals.put_event(
            id, DismissalRecord(topic, names[topic], by, now, owner.digest, suggestion), now
        )
        for id, topic in enumerate(fresh, tables.dismissals.next_id)
    ]

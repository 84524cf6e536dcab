"""The verbs by which a person acts on suggestions."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from heedful import checks
from heedful.errors import HeedfulError
from heedful.facts.drafts import draft
from heedful.facts.values import Remembered
from heedful.log.events import Event
from heedful.log.requests import request
from heedful.notice import inbox, views
from heedful.notice.tables import Tables
from heedful.notice.values import Dismissal, Suggestion
from heedful.shell.sync.session import Session
from heedful.shell.verbs.storing import similar_to, store_facts
from heedful.state import State

Subject = TypeVar("Subject", int, str)


def suggestions(session: Session, viewer: str | None) -> list[Suggestion]:
    viewer = checks.optional_name(viewer, "viewer")
    return session.read(lambda state, now: views.inbox(state.tables, state.knowledge, viewer, now))


def approve(
    session: Session,
    id: int,
    *,
    by: str | None,
    text: str | None,
    entity: str | None,
    tags: Iterable[str] | None,
    revises: int | None,
    request_id: str | None,
) -> Remembered:
    id, by = checks.whole(id, "id"), checks.optional_name(by, "by")
    revised = None if revises is None else checks.whole(revises, "revises")
    session.require_writable()
    proposed = session.read(lambda state, _: inbox.proposed_text(state.tables, id, by))
    # With nothing proposed, it is settled already or is not there, and `events` says which.
    edit = draft((proposed or "unused") if text is None else text, entity, tags=tags)

    def events(state: State, now: int) -> list[Event] | int:
        fact = inbox.require(state.tables, id, by, "open", "approved").fact
        if fact is not None:
            return fact
        if proposed is None:
            raise HeedfulError("conflict", f"suggestion {id} changed while it was being approved; try again")
        return inbox.approve(state.tables, state.knowledge, id, by, edit, revised, now)

    asked = request(request_id, "approve", id, by, text and edit.text, edit.entity, edit.tags, revised)
    fact, degraded = store_facts(session, [] if proposed is None else [edit], events, asked)
    return Remembered(fact, similar_to(session, fact), degraded)


def dismiss(session: Session, id: int, by: str | None, request_id: str | None) -> None:
    _act(session, inbox.dismiss, "dismiss", checks.whole(id, "id"), by, request_id)


def reopen(session: Session, id: int, by: str | None, request_id: str | None) -> None:
    _act(session, inbox.reopen, "reopen", checks.whole(id, "id"), by, request_id)


def dismiss_entity(session: Session, name: str, by: str | None, request_id: str | None) -> None:
    _act(session, inbox.dismiss_entity, "dismiss_entity", checks.name(name, "name"), by, request_id)


def undismiss(session: Session, name: str, by: str | None, request_id: str | None) -> bool:
    return _act(session, inbox.undismiss, "undismiss", checks.name(name, "name"), by, request_id)


def dismissals(session: Session, viewer: str | None) -> list[Dismissal]:
    viewer = checks.optional_name(viewer, "viewer")
    return session.read(lambda state, _: views.dismissals(state.tables, viewer))


def _act(
    session: Session,
    rule: Callable[[Tables, Subject, str | None, int], list[Event]],
    verb: str,
    subject: Subject,
    by: str | None,
    request_id: str | None,
) -> bool:
    """Return whether it changed anything."""
    by = checks.optional_name(by, "by")

    def decide(state: State, now: int) -> tuple[list[Event], bool]:
        events = rule(state.tables, subject, by, now)
        return events, bool(events)

    return session.write(decide, request(request_id, verb, subject, by))

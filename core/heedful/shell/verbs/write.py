"""The verbs that change facts and edges."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from heedful import checks
from heedful.errors import HeedfulError
from heedful.facts import acting, decide
from heedful.facts.drafts import Draft
from heedful.facts.times import When, optional_micros
from heedful.facts.values import Remembered
from heedful.log.events import EdgePayload, Event
from heedful.log.requests import request
from heedful.shell.late import Late
from heedful.shell.sync.session import Session
from heedful.shell.verbs.storing import similar_to, store_fact, store_facts
from heedful.state import State
from heedful.text.names import identity_key

if TYPE_CHECKING:
    from heedful.people import erasing
    from heedful.upkeep import forgetting
else:
    erasing, forgetting = Late("heedful.people.erasing"), Late("heedful.upkeep.forgetting")


def remember(
    session: Session, fact: Draft, replace: bool, user: str | None, request_id: str | None
) -> Remembered:
    def events(state: State, now: int) -> list[Event]:
        acting.require_own_instruction(state.knowledge, fact, user)
        if replace:
            return decide.take_slot(state.knowledge, fact, user, now)
        return decide.remember(state.knowledge, [fact], now)

    arguments = None if request_id is None else fact.arguments()
    return store_fact(session, fact, events, user, request(request_id, "remember", arguments, bool(replace)))


def remember_many(
    session: Session, facts: list[Draft], user: str | None, request_id: str | None
) -> list[Remembered]:
    arguments = None if request_id is None else [fact.arguments() for fact in facts]
    first, degraded = store_facts(
        session,
        facts,
        lambda state, now: decide.remember(state.knowledge, facts, now),
        request(request_id, "remember_many", arguments),
    )
    similar = partial(similar_to, session, user)
    return [Remembered(id, similar, degraded) for id in range(first, first + len(facts))]


def revise(session: Session, id: int, fact: Draft, user: str | None, request_id: str | None) -> Remembered:
    id = checks.whole(id, "id")
    return store_fact(
        session,
        fact,
        lambda state, now: decide.revise(
            state.knowledge, id, acting.successor_of(state.knowledge, id, fact, user), now
        ),
        user,
        request(request_id, "revise", id, fact.arguments()),
    )


def correct(
    session: Session, id: int, given: Draft, by: str | None, user: str | None, request_id: str | None
) -> Remembered:
    id, fact = checks.whole(id, "id"), acting.signed(given, checks.optional_name(by, "by"))
    return store_fact(
        session,
        fact,
        lambda state, now: decide.correct(
            state.knowledge, id, acting.successor_of(state.knowledge, id, fact, user), now
        ),
        user,
        request(request_id, "correct", id, fact.arguments()),
    )


def end(session: Session, id: int, at: When | None, user: str | None, request_id: str | None) -> None:
    id, moment = checks.whole(id, "id"), optional_micros(at, "at")

    def close(state: State, now: int) -> tuple[list[Event], None]:
        acting.require_changeable(state.knowledge, id, user)
        return decide.end(state.knowledge, id, moment, now), None

    session.write(close, request(request_id, "end", id, moment))


def undo_end(session: Session, id: int, user: str | None, request_id: str | None) -> bool:
    id = checks.whole(id, "id")

    def undo(state: State, now: int) -> tuple[list[Event], bool]:
        acting.require_changeable(state.knowledge, id, user)
        events = decide.undo_end(state.knowledge, id, now)
        return events, bool(events)

    return session.write(undo, request(request_id, "undo_end", id))


def forget(session: Session, id: int, history: bool, user: str | None, request_id: str | None) -> bool:
    id = checks.whole(id, "id")
    count = session.write(
        lambda state, now: forgetting.fact(state, id, history, user, now),
        request(request_id, "forget", id, bool(history)),
    )
    return count > 0


def forget_entity(session: Session, name: str, request_id: str | None) -> int:
    return _forget_by(session, erasing.forget_entity, "forget_entity", checks.name(name, "name"), request_id)


def forget_actor(session: Session, actor: str, request_id: str | None) -> int:
    return _forget_by(session, erasing.forget_actor, "forget_actor", checks.name(actor, "actor"), request_id)


def link(
    session: Session,
    ends: EdgePayload,
    provenance: int | None,
    valid_from: When | None,
    user: str | None,
    request_id: str | None,
) -> int:
    start = optional_micros(valid_from, "valid_from")
    fact = None if provenance is None else checks.whole(provenance, "provenance")

    def make(state: State, now: int) -> tuple[list[Event], int]:
        if fact is not None and not state.knowledge.facts.shows(fact, user):
            raise HeedfulError("not_found", f"there is no fact {fact}; it never existed, or was forgotten")
        return decide.link(state.knowledge, ends, fact, start, now)

    return session.write(make, request(request_id, "link", ends, fact, start))


def unlink(session: Session, ends: EdgePayload, user: str | None, request_id: str | None) -> bool:
    def close(state: State, now: int) -> tuple[list[Event], bool]:
        events = decide.unlink(state.knowledge, ends, user, now)
        return events, bool(events)

    return session.write(close, request(request_id, "unlink", ends))


def edge(src: object, rel: object, dst: object, user: str | None) -> EdgePayload:
    names = checks.name(src, "src"), checks.name(rel, "rel"), checks.name(dst, "dst")
    return EdgePayload(*names, identity_key(user) if user else None)


def _forget_by(
    session: Session,
    rule: Callable[[State, str, int], tuple[list[Event], int]],
    verb: str,
    name: str,
    request_id: str | None,
) -> int:
    return session.write(lambda state, now: rule(state, name, now), request(request_id, verb, name))

"""The verbs that list, confirm and reject links to later statements. *user* is whom the handle acts for."""

import numpy as np

from heedful import checks
from heedful.errors import HeedfulError
from heedful.facts import acting
from heedful.facts.times import PRESENT
from heedful.language.sameness import says_the_same
from heedful.log.events import EVERYONE, Event
from heedful.log.requests import request
from heedful.recall import filters, outdating
from heedful.recall.question import Question
from heedful.recall.search import Search
from heedful.recall.values import Outdating
from heedful.shell.sync.session import Session
from heedful.shell.verbs import encoding
from heedful.state import State

_AT_ONCE = 16  # So many facts are looked at each time that the lock is taken.
_MOST_LOOKED_AT = 1024


def outdated(session: Session, id: int | None, user: str | None) -> list[Outdating]:
    def newest(state: State, now: int) -> list[int]:
        facts = state.knowledge.facts
        ids: list[int] = np.flatnonzero(facts.audience.limit(facts.mask(PRESENT, now), user)).tolist()
        return ids[-_MOST_LOOKED_AT:]

    ids = session.read(newest) if id is None else [checks.whole(id, "id")]
    parts = (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
    links = [link for part in parts for link in _links(session, part, user)]
    links = [link for link in links if not says_the_same(link.fact.text, link.later.text)]
    return sorted(links, key=lambda link: -link.score)


def settle(session: Session, id: int, user: str | None, request_id: str | None, *, confirms: bool) -> None:
    session.require_writable()
    id = checks.whole(id, "id")
    links = _links(session, [id], user)

    def decide(state: State, now: int) -> tuple[list[Event], None]:
        facts = state.knowledge.facts
        if not (links and id in facts and (later := links[0].later.id) in facts):
            raise HeedfulError("not_found", f"no later statement is linked to fact {id}; see `outdated`")
        acting.require_changeable(state.knowledge, id, user)
        if confirms:
            return outdating.confirm(state.knowledge, id, later, now), None
        return outdating.reject(state.tables, id, later, now), None

    session.write(decide, request(request_id, "confirm_outdated" if confirms else "reject_outdated", id))


def _links(session: Session, ids: list[int], user: str | None) -> list[Outdating]:
    question = Question(
        user=user or None, shared_only=user == EVERYONE, turns=True, ahead=True, k=1, token_budget=None
    )

    def look(state: State, now: int) -> list[Outdating]:
        knowledge, settings = state.knowledge, session.environment.settings.recall
        search = Search(
            knowledge=knowledge, tables=state.tables, question=question, settings=settings, now=now
        )
        facts, mask = knowledge.facts, filters.passing(search, ())
        standing = [id for id in ids if id in facts and mask[id] and not facts.turn.values[id]]
        links = outdating.Links(search, mask).later(standing)
        return [Outdating(facts.fact(id), facts.fact(later), score) for id, (later, score) in links.items()]

    return encoding.read(session, look)

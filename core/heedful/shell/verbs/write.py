"""The verbs that change facts and edges."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from heedful import checks
from heedful.facts import decide
from heedful.facts.drafts import draft, drafts
from heedful.facts.times import When, optional_micros
from heedful.facts.values import Remembered
from heedful.log.events import EdgePayload, Event
from heedful.shell.sync.session import request
from heedful.shell.verbs.storing import Handle
from heedful.state import State
from heedful.upkeep import forgetting


class Writing(Handle):
    def remember(
        self,
        text: str,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        vector: ArrayLike | None = None,
        replace: bool = False,
        request_id: str | None = None,
    ) -> Remembered:
        """Store a fact. With *replace*, it revises the fact that holds the entity's *key*."""
        fact = draft(text, entity, key, thread, tags, metadata, valid_from, valid_to, vector)

        def events(state: State, now: int) -> list[Event]:
            if replace:
                return decide.take_slot(state.knowledge, fact, now)
            return decide.remember(state.knowledge, [fact], now)

        return self._store_fact(fact, events, request(request_id, "remember", fact, bool(replace)))

    def remember_many(
        self, items: Iterable[Mapping[str, Any]], *, request_id: str | None = None
    ) -> list[Remembered]:
        """Store all of *items* or none. Each has the fields of `remember`."""
        facts = drafts(items)
        first, degraded = self._store_facts(
            facts,
            lambda state, now: decide.remember(state.knowledge, facts, now),
            request(request_id, "remember_many", facts),
        )
        similar = self._similar
        return [Remembered(id, similar, degraded) for id in range(first, first + len(facts))]

    def revise(
        self,
        id: int,
        text: str,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        vector: ArrayLike | None = None,
        request_id: str | None = None,
    ) -> Remembered:
        """The world changed: close the fact where its successor begins. Fields not given are inherited."""
        id = checks.whole(id, "id")
        fact = draft(text, entity, key, thread, tags, metadata, valid_from, valid_to, vector)
        return self._store_fact(
            fact,
            lambda state, now: decide.revise(state.knowledge, id, fact, now),
            request(request_id, "revise", id, fact),
        )

    def correct(
        self,
        id: int,
        text: str,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        vector: ArrayLike | None = None,
        request_id: str | None = None,
    ) -> Remembered:
        """We were wrong: the successor takes over the fact's interval. Fields not given are inherited."""
        id = checks.whole(id, "id")
        fact = draft(text, entity, key, thread, tags, metadata, valid_from, valid_to, vector)
        return self._store_fact(
            fact,
            lambda state, now: decide.correct(state.knowledge, id, fact, now),
            request(request_id, "correct", id, fact),
        )

    def end(self, id: int, at: When | None = None, *, request_id: str | None = None) -> None:
        """The fact stopped being true, now or *at* that time, and nothing replaces it."""
        id, moment = checks.whole(id, "id"), optional_micros(at, "at")
        self._session.write(
            lambda state, now: (
                decide.end(state.knowledge, id, now if moment is None else moment, now),
                None,
            ),
            request(request_id, "end", id, moment),
        )

    def forget(self, id: int, *, history: bool = False, request_id: str | None = None) -> bool:
        """Hide the fact, or its whole *history*, from every query. Return whether it was there.

        The next `maintain` erases it.
        """
        id = checks.whole(id, "id")
        return (
            self._session.write(
                lambda state, now: forgetting.fact(state, id, history, now),
                request(request_id, "forget", id, bool(history)),
            )
            > 0
        )

    def forget_entity(self, name: str, *, request_id: str | None = None) -> int:
        """Forget an entity's facts and edges, and all activity that names it. Return how many facts went."""
        return self._forget(forgetting.entity, "forget_entity", checks.name(name, "name"), request_id)

    def forget_actor(self, actor: str, *, request_id: str | None = None) -> int:
        """Forget a person's activity and all that came of it. Return how many facts went."""
        return self._forget(forgetting.actor, "forget_actor", checks.name(actor, "actor"), request_id)

    def forget_source(self, source_id: str, *, request_id: str | None = None) -> int:
        """Forget a message and all that came of it. Return how many facts went."""
        return self._forget(
            forgetting.source, "forget_source", checks.name(source_id, "source_id"), request_id
        )

    def link(
        self,
        src: str,
        rel: str,
        dst: str,
        *,
        provenance: int | None = None,
        valid_from: When | None = None,
        request_id: str | None = None,
    ) -> int:
        """Link two entities, on the word of the fact *provenance*. Return the open version's id."""
        ends, start = _ends(src, rel, dst), optional_micros(valid_from, "valid_from")
        fact = None if provenance is None else checks.whole(provenance, "provenance")
        return self._session.write(
            lambda state, now: decide.link(state.knowledge, ends, fact, start, now),
            request(request_id, "link", ends, fact, start),
        )

    def unlink(self, src: str, rel: str, dst: str, *, request_id: str | None = None) -> bool:
        """Close a link. Return whether one was open."""
        ends = _ends(src, rel, dst)

        def close(state: State, now: int) -> tuple[list[Event], bool]:
            events = decide.unlink(state.knowledge, ends, now)
            return events, bool(events)

        return self._session.write(close, request(request_id, "unlink", ends))

    def _forget(
        self,
        rule: Callable[[State, str, int], tuple[list[Event], int]],
        verb: str,
        name: str,
        request_id: str | None,
    ) -> int:
        return self._session.write(lambda state, now: rule(state, name, now), request(request_id, verb, name))


def _ends(src: object, rel: object, dst: object) -> EdgePayload:
    return EdgePayload(checks.name(src, "src"), checks.name(rel, "rel"), checks.name(dst, "dst"))

"""Random histories of facts and edges, held to the naive model after every step."""

import random
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from heedful import Edge, Fact, HeedfulError
from heedful_conformance.memories import START, Memories
from heedful_conformance.memory_model import NEVER, Model, Refused, Row
from heedful_conformance.store_scope import OpenStore, Scope

_SPELLINGS = {"Kim": "kim", "KIM": "kim", "José": "josé", "JOSÉ": "josé", "Ann": "ann"}

entities = st.sampled_from(list(_SPELLINGS))
links = st.tuples(entities, st.sampled_from(["knows", "hires"]), entities)
# Times are whole seconds from now, so that they often fall on the very edge of an interval.
offsets = st.none() | st.integers(-6, 3)
ages = st.integers(0, 5)  # How many facts back from the newest.


class MemoryMachine(RuleBasedStateMachine):
    def __init__(self, open_store: OpenStore) -> None:
        super().__init__()
        self.scope = Scope(open_store)
        self.memories = Memories(self.scope)
        self.memory, self.laggard = self.memories.open(), self.memories.open()
        self.model = Model(START)
        self.chance = random.Random(0)
        self.past_answers: list[tuple[dict[str, Any], list[Row], list[Row]]] = []

    def teardown(self) -> None:
        try:
            self.memories.close()
        finally:
            self.scope.close()

    @rule(entity=st.none() | entities, key=st.sampled_from([None, "city"]), start=offsets, end=offsets)
    def remember(self, entity: str | None, key: str | None, start: int | None, end: int | None) -> None:
        text, since, until = self._text(), self._time(start), self._time(end and end + 6)
        self._both(
            lambda: self.model.remember(text, (_key(entity), key), since, until),
            lambda: self.memory.remember(text, entity=entity, key=key, valid_from=since, valid_to=until).id,
        )

    @rule(entity=entities, start=offsets)
    def replace(self, entity: str, start: int | None) -> None:
        text, since = self._text(), self._time(start)
        self._both(
            lambda: self.model.take_slot(text, (_key(entity), "city"), since),
            lambda: self.memory.remember(text, entity=entity, key="city", valid_from=since, replace=True).id,
        )

    @rule(age=ages, start=offsets)
    def revise(self, age: int, start: int | None) -> None:
        id, text, since = self._id(age), self._text(), self._time(start)
        self._both(
            lambda: self.model.revise(id, text, since),
            lambda: self.memory.revise(id, text, valid_from=since).id,
        )

    @rule(age=ages)
    def correct(self, age: int) -> None:
        id, text = self._id(age), self._text()
        self._both(lambda: self.model.correct(id, text), lambda: self.memory.correct(id, text).id)

    @rule(age=ages, offset=offsets)
    def end(self, age: int, offset: int | None) -> None:
        id, at = self._id(age), self._time(offset)
        self._both(lambda: self.model.end(id, at), lambda: self.memory.end(id, at))

    @rule(ends=links, age=st.none() | ages, start=offsets)
    def link(self, ends: tuple[str, str, str], age: int | None, start: int | None) -> None:
        provenance, since = None if age is None else self._id(age), self._time(start)
        self._both(
            lambda: self.model.link(_keys(*ends), provenance, since),
            lambda: self.memory.link(*ends, provenance=provenance, valid_from=since),
        )

    @rule(ends=links, age=ages, relink=st.booleans())
    def unlink(self, ends: tuple[str, str, str], age: int, relink: bool) -> None:
        if edges := self.memory.edges(closed=True):
            edge = edges[-1 - age % len(edges)]
            ends = edge.src, edge.rel, edge.dst
        if relink:
            self.link(ends, age or None, None)
        else:
            self._both(lambda: self.model.unlink(_keys(*ends)), lambda: self.memory.unlink(*ends))

    @rule(age=ages, history=st.booleans())
    def forget(self, age: int, history: bool) -> None:
        id = self._id(age)
        self._both(lambda: self.model.forget(id, history), lambda: self.memory.forget(id, history=history))

    @rule(entity=entities)
    def forget_entity(self, entity: str) -> None:
        self._both(
            lambda: self.model.forget_entity(_SPELLINGS[entity]), lambda: self.memory.forget_entity(entity)
        )

    @rule(step=st.sampled_from(["maintain", "checkpoint", "verify"]))
    def upkeep(self, step: str) -> None:
        getattr(self.memory, step)()

    @rule(reopen=st.booleans())
    def change_handles(self, reopen: bool) -> None:
        self.memory, self.laggard = self.laggard, self.memory
        if reopen:
            self.memory.close()
            self.memory = self.memories.open()

    @invariant()
    def every_row_of_the_two_clocks_table_agrees(self) -> None:
        # The clock mostly runs on, but may also stand still or be set back.
        self.model.clock = self.memories.clock.turn(seconds=self.chance.choice([2, 1, 1, 1, 0, -1]))
        valid, known = (self.model.now + timedelta(seconds=self.chance.randint(-8, 2)) for _ in range(2))
        rows: list[dict[str, Any]] = [
            {},
            {"valid_at": valid},
            {"known_at": known},
            {"valid_at": valid, "known_at": known},
            {"as_of": valid},
            {"recorded_between": (min(valid, known), max(valid, known))},
        ]
        rows.append(self.chance.choice(rows) | {"closed": True})
        for times in rows:
            facts, edges = self._recalled(times)
            assert facts == self.model.facts.answer(self.model.now, **times), times
            assert edges == self.model.edges.answer(self.model.now, **times), times
            if "known_at" in times and known < (self.model.last_record or known):
                self.past_answers.append((times, facts, edges))
        times = self.chance.choice(rows)
        listed = _facts(self.memory.facts(**times)), _edges(self.memory.edges(**times))
        assert listed == self._recalled(times), times

    @invariant()
    def what_was_known_never_changes(self) -> None:
        if self.past_answers:
            times, facts, edges = self.chance.choice(self.past_answers)
            assert self._recalled(times) == (
                [row for row in facts if row.id not in self.model.facts.forgotten],
                [row for row in edges if row.id not in self.model.edges.forgotten],
            ), times

    @invariant()
    def a_history_is_the_chain_less_what_was_forgotten(self) -> None:
        id = self._id(self.chance.randrange(6))
        chain = sorted(self.model.chain(id) - self.model.facts.forgotten)
        assert [fact.id for fact in self.memory.history(id)] == chain

    def _both(self, expected: Callable[[], object], actual: Callable[[], object]) -> None:
        try:
            result = expected()
        except Refused as refusal:
            self.model.roll_back()
            with pytest.raises(HeedfulError) as caught:
                actual()
            assert caught.value.code == str(refusal)
        else:
            self.model.commit()
            assert actual() == result

    def _recalled(self, times: dict[str, Any]) -> tuple[list[Row], list[Row]]:
        found = self.memory.recall("fact", entities=list(_SPELLINGS), k=1000, token_budget=None, **times)
        return _facts(found.facts), _edges(found.edges)

    def _text(self) -> str:
        return f"fact {len(self.model.facts.rows)}"

    def _time(self, offset: int | None) -> datetime | None:
        return None if offset is None else self.model.now + timedelta(seconds=offset)

    def _id(self, age: int) -> int:
        return max(0, len(self.model.facts.rows) - 1 - age)


def _key(entity: str | None) -> str | None:
    return entity and _SPELLINGS[entity]


def _keys(src: str, rel: str, dst: str) -> tuple[str, ...]:
    return _SPELLINGS[src], rel, _SPELLINGS[dst]


def _clocks(row: Fact | Edge) -> tuple[datetime, datetime, datetime]:
    return row.valid_from, row.valid_to or NEVER, row.recorded_at


def _facts(facts: Iterable[Fact]) -> list[Row]:
    rows = [Row(f.id, (_key(f.entity), f.key), *_clocks(f), f.revises, f.text) for f in facts]
    return sorted(rows, key=lambda row: row.id)


def _edges(edges: Iterable[Edge]) -> list[Row]:
    rows = [Row(e.id, _keys(e.src, e.rel, e.dst), *_clocks(e), e.provenance) for e in edges]
    return sorted(rows, key=lambda row: row.id)

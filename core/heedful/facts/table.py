"""The facts of one memory, in columns."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from zlib import crc32

import msgspec
import numpy as np
from msgspec.structs import astuple, replace

from heedful.facts.audience import Audience, private_to
from heedful.facts.columns import NONE, Column, Heap, Postings, load_columns, optional, save_columns
from heedful.facts.entities import Entities
from heedful.facts.labels import Labels
from heedful.facts.timeline import Timeline
from heedful.facts.times import FOREVER, Times, to_datetime
from heedful.facts.values import Fact
from heedful.log.events import EVERYONE, FactEvent, FactPayload, Source, Stated
from heedful.log.snapshot import nest, part
from heedful.ports import Arrays, Ids, Mask
from heedful.text.names import identity_key


class _Body(msgspec.Struct, array_like=True, gc=False):
    """The fields of a fact that nothing filters by, encoded together."""

    text: str
    tags: tuple[str, ...]
    metadata: dict[str, str] | None
    source: Source | None


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Body).decode
_ERASED = FactPayload("")
Built = TypeVar("Built", bound=Fact)


def _hashed(source_id: str | None) -> int:
    return 0 if source_id is None else crc32(source_id.encode()) | 1


def hashed_name(name: str | None) -> int:
    """What the column of speakers holds for *name*."""
    return _hashed(name and identity_key(name))


class FactTable(Timeline):
    def __init__(self, entities: Entities) -> None:
        super().__init__()
        self.entities = entities
        self.tags, self.keys, self.threads = Labels(), Labels(), Labels()
        self.audience = Audience(entities.aliases)
        self.entity = Column(np.int32)
        self.key = Column(np.int32)
        self.thread = Column(np.int32)
        # A fact's neighbours in its thread, among those not forgotten. A kept turn's neighbours are turns.
        self.before = Column(np.int32)
        self.after = Column(np.int32)
        self.sourced = Column(np.bool_)
        self.turn = Column(np.bool_)
        self.occurs_at = Column(np.int64)  # FOREVER where there is none.
        self.said_at = Column(np.int64)  # Its valid_from, unless it was said at another time.
        self._message = Column(np.uint32)  # A hash of its source's id, or 0.
        self.activity = Column(np.int32)  # The message in which it was noticed or said, or NONE.
        self.speaker = Column(
            np.uint32
        )  # A hash of who said it or was answered, or 0. It is only for ranking.
        self.reply = Column(np.bool_)  # Whether it is a kept turn of the assistant's.
        self.origin = Column(np.int32)  # The kept turn in which a fact was said, or that a reply answers.
        self.by_entity, self.by_tag = Postings(), Postings()
        self._thread_end = Column(np.int32)  # For each thread, its last fact and then its last turn.
        self._bodies = Heap()
        ids = self.entity, self.key, self.thread, self.before, self.after, self.activity, self.origin
        self._blanks = [  # What a row holds where its fact says nothing, and once that is forgotten.
            *((column, NONE) for column in ids),
            *((column, 0) for column in (self.sourced, self._message, self.speaker, self.reply)),
            (self.occurs_at, FOREVER),
        ]

    def add(self, events: Sequence[FactEvent]) -> None:
        first, count = len(self), len(events)
        self._add_rows(events)
        self.said_at.extend(self.valid_from.values[first:])
        self.turn.fill(count, False)
        for column, blank in self._blanks:
            column.fill(count, blank)
        users, bodies = [], []
        for event in events:
            fact = event.payload or _ERASED
            self._file(event.skeleton, fact)
            users.append(private_to(fact, is_turn=event.skeleton.turn))
            bodies.append(_encode((fact.text, fact.tags, fact.metadata, fact.source)))
        self.audience.add(users)
        self._bodies.extend(bodies)

    def _file(self, stated: Stated, fact: FactPayload) -> None:
        """Fill in the blank row of a new fact."""
        id, turn = stated.id, stated.turn
        if turn:
            self.turn[id], self.listed[id] = True, False
        if fact.entity is not None:
            self.entity[id] = entity = self.entities.use(fact.entity)
            self.by_entity.add(entity, id)
        if fact.key is not None:
            self.key[id] = self.keys.use(fact.key)
        if fact.thread is not None:
            self.thread[id] = thread = self.threads.use(fact.thread)
            self._join_thread(id, thread)
        for tag in fact.tags:
            self.by_tag.add(self.tags.use(tag), id)
        if fact.occurs_at is not None:
            self.occurs_at[id] = fact.occurs_at
        if fact.said_at is not None:
            self.said_at[id] = fact.said_at
        if fact.source is not None:
            self._file_source(id, fact.source, turn)

    def _file_source(self, id: int, source: Source, turn: bool) -> None:
        self.sourced[id], self._message[id] = True, _hashed(source.source_id)
        self.speaker[id] = hashed_name(source.actor)
        if source.activity is not None and (turn or source.suggestion is not None):
            self.activity[id] = source.activity
        if turn and source.source_kind == "assistant":
            self.reply[id], self.origin[id] = True, self._answered(id)
        elif source.turn is not None:
            self.origin[id] = source.turn

    def _answered(self, id: int) -> int:
        """The user's turn before the reply *id*. With no thread, it is one of the same commit."""
        before = self.before.values.item(id)
        if self.thread.values[id] == NONE:
            first = self.recorded_before(self.recorded_at.values.item(id))
            before = next((each for each in range(id - 1, first - 1, -1) if self.turn.values[each]), NONE)
        return (
            int(self.origin.values[before]) if before != NONE and self.reply.values[before] else int(before)
        )

    def hide(self, id: int) -> None:
        super().hide(id)
        self.audience.hide(id)
        if self.thread.values[id] != NONE:
            self._leave_thread(id)
        for tag in self.body(id).tags:
            self.tags.release(self.tags.numbers[tag])
        for labels, column in (
            (self.entities, self.entity),
            (self.keys, self.key),
            (self.threads, self.thread),
        ):
            labels.release(column.values.item(id))
        for column, blank in self._blanks:
            column[id] = blank
        self.said_at[id] = self.valid_from.values[id]
        self._bodies.wipe(id)

    def shows(self, id: int, user: str | None) -> bool:
        """Whether the fact *id* is there, and *user* may see it."""
        return id in self and self.audience.shows(id, user)

    def from_message(self, source_id: str) -> list[int]:
        """The facts and kept turns whose source has this id."""
        ids = np.flatnonzero(self._message.values == _hashed(source_id)).tolist()
        return [id for id in ids if (source := self.body(id).source) and source.source_id == source_id]

    def body(self, id: int) -> _Body:
        return _decode(self._bodies[id])

    def payload(self, id: int) -> FactPayload:
        body, occurs_at = self.body(id), self.occurs_at.values.item(id)
        said_at = self.said_at.values.item(id)
        return FactPayload(
            body.text,
            self.entities.name(self.entity.values.item(id)),
            self.keys.name(self.key.values.item(id)),
            self.threads.name(self.thread.values.item(id)),
            body.tags,
            body.metadata or None,
            body.source,
            None if occurs_at == FOREVER else occurs_at,
            None if said_at == self.valid_from.values[id] else said_at,
            self.audience.of(id) or (None if body.source is None else EVERYONE),
        )

    def fact(self, id: int) -> Fact:
        return self.marked(self.take([id])[0])

    def marked(self, fact: Fact) -> Fact:
        """`take` leaves *corrected* unset, since a query finds only what was believed."""
        return fact if self.believed.values[fact.id] else replace(fact, corrected=True)

    def take(self, ids: Ids | Sequence[int], known: int | None = None) -> list[Fact]:
        """The facts with these *ids*, as they stood at the time *known*."""
        return self.build(Fact, np.asarray(ids), known) if len(ids) else []

    def build(self, kind: type[Built], ids: Ids, known: int | None, *more: Iterable[Any]) -> list[Built]:
        """A *kind* of `Fact` for each of *ids*. *more* has a column for each field that the kind adds."""
        built = list(map(kind, *self._fields(ids, known), *more))
        times, turns = self.occurs_at.values[ids].tolist(), self.turn.values[ids].tolist()
        users = self.audience.take(ids)
        if times.count(FOREVER) < len(times) or any(turns) or any(users):
            return [
                replace(
                    each, occurs_at=None if time == FOREVER else to_datetime(time), turn=turn, private_to=user
                )
                for each, time, turn, user in zip(built, times, turns, users, strict=True)
            ]
        return built

    def turns(self, times: Times, now: int) -> Mask:
        """The kept turns that had been said and recorded by *times*. One expires at its valid_to."""
        starts = self.valid_from.values
        said = self.has_come(starts, now) if times.valid is None else starts <= times.valid
        mask: Mask = self.turn.values & self.kept.values & said & (self.valid_to.values > now)
        if times.known is not None:
            mask[self.recorded_before(times.known + 1) :] = False
        return self._recorded(mask, times)

    def next_expiry(self) -> int | None:
        """When the first of the kept turns expires."""
        soonest = int(self.valid_to.values.min(where=self.turn.values & self.kept.values, initial=FOREVER))
        return None if soonest == FOREVER else soonest

    def turns_of(self, thread: str) -> Ids:
        """The kept turns of a thread."""
        number = self.threads.numbers.get(thread)
        if number is None:
            return np.empty(0, np.intp)
        return np.flatnonzero((self.thread.values == number) & self.turn.values)

    def _fields(self, ids: Ids, known: int | None) -> list[Iterable[Any]]:
        """One column for each field of `Fact`. Reading by column is over twice as fast as row by row."""
        texts, tags, metadata, sources = zip(*map(astuple, map(_decode, self._bodies.take(ids))), strict=True)
        return [
            ids.tolist(),
            texts,
            self.entities.take(self.entity.values[ids]),
            self.keys.take(self.key.values[ids]),
            self.threads.take(self.thread.values[ids]),
            tags,
            [each or {} for each in metadata],
            *self.clocks(ids, known),
            optional(self.revises.values[ids]),
            sources,
        ]

    def tagged(self, mask: Mask, tags: Iterable[str]) -> Mask:
        """The facts in *mask* that have all of *tags*."""
        for tag in tags:
            number = self.tags.numbers.get(tag)
            mask = np.zeros_like(mask) if number is None else mask & self.by_tag.mask(number, len(self))
        return mask

    def about(self, mask: Mask, names: Iterable[str]) -> Mask:
        """The facts in *mask* that are filed under any of *names*."""
        return self.of(mask, [number for name in names for number in self.entities.numbers_of(name)])

    def of(self, mask: Mask, entities: Sequence[int]) -> Mask:
        """The facts in *mask* that are filed under any of the entities with these numbers."""
        members = np.zeros(len(mask), np.bool_)
        if entities:
            members[np.concatenate([self.by_entity[entity] for entity in entities], dtype=np.intp)] = True
        members &= mask
        return members

    def save(self) -> Arrays:
        kept = self.kept.values
        return nest(
            columns=save_columns(self),
            audience=self.audience.save(),
            tags=self.tags.save(),
            keys=self.keys.save(),
            threads=self.threads.save(),
            by_entity=self.by_entity.save(kept),
            by_tag=self.by_tag.save(kept),
            bodies=self._bodies.save(kept),
        )

    def load(self, arrays: Arrays) -> None:
        load_columns(self, part(arrays, "columns"))
        self.audience.load(part(arrays, "audience"))
        self.tags.load(part(arrays, "tags"))
        self.keys.load(part(arrays, "keys"))
        self.threads.load(part(arrays, "threads"))
        self.by_entity.load(part(arrays, "by_entity"))
        self.by_tag.load(part(arrays, "by_tag"))
        self._bodies.load(part(arrays, "bodies"))

    def _join_thread(self, id: int, thread: int) -> None:
        if 2 * thread == len(self._thread_end.values):
            self._thread_end.extend([NONE, NONE])
        end = self._end_of_thread(id)
        last = self._thread_end.values.item(end)
        if last != NONE:
            self.before[id], self.after[last] = last, id
        self._thread_end[end] = id

    def _leave_thread(self, id: int) -> None:
        before, after = self.before.values.item(id), self.after.values.item(id)
        if before != NONE:
            self.after[before] = after
        if after != NONE:
            self.before[after] = before
        else:
            self._thread_end[self._end_of_thread(id)] = before
        self.before[id] = self.after[id] = NONE

    def _end_of_thread(self, id: int) -> int:
        return int(2 * self.thread.values.item(id) + self.turn.values.item(id))

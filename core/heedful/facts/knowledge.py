"""All that recall reads: facts, edges, entities and their indexes."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import attrs
import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.edges import EdgeTable
from heedful.facts.encodings import WIDTH, EncodingIndex, Encodings
from heedful.facts.entities import Entities
from heedful.facts.sketches import Sketches
from heedful.facts.table import FactTable
from heedful.facts.vectors import Space
from heedful.log.events import Embedded, EventOf, FactEvent, Modelled, VectorEvent, VectorPayload
from heedful.log.snapshot import nest, pack, part, unpack
from heedful.ports import Arrays, Ids, TextIndex, VectorIndex
from heedful.text.aliases import Aliases
from heedful.text.words import Analyzer, halves, sketch, words

_REINDEX_BATCH = 20_000
_MOST_UNINDEXED = 64  # Indexing so many takes a few milliseconds.
Cache = TypeVar("Cache")


@attrs.frozen(kw_only=True)
class Indexing:
    """The analyzer and indexes of this process. Other processes on the same memory may use others."""

    analyzer: Analyzer
    text_index: Callable[[], TextIndex]
    vector_index: Callable[[int], VectorIndex]
    encoding_index: Callable[[int], EncodingIndex]


def _labels(entity: str | None, tags: tuple[str, ...]) -> str | None:
    """The words that find a fact, beside those of its text."""
    return " ".join((entity or "", *tags)) if tags else entity


class Knowledge:
    def __init__(self, indexing: Indexing, aliases: Aliases) -> None:
        self._indexing = indexing
        self.analyzer = indexing.analyzer
        self.entities = Entities(aliases)
        self.facts = FactTable(self.entities)
        self.edges = EdgeTable(self.entities, self.facts.audience)
        self._text_index = indexing.text_index()
        self._unindexed: list[int] = []
        self._sketches = Sketches()
        self.space: Space | None = None  # The one that recall uses; `space.index` ranks by cosine.
        self.staged: Space | None = None  # One that re-embedding is filling.
        self.encodings = Encodings(self.facts, indexing.encoding_index(WIDTH))
        self.reindexed = False  # Whether the text index was rebuilt because the snapshot held another kind.
        self._caches: dict[Callable[[], Any], Any] = {}

    def derived(self, kind: Callable[[], Cache]) -> Cache:
        """This memory's cache of that *kind*. It is never saved, and is dropped at any forgetting."""
        if kind not in self._caches:
            self._caches[kind] = kind()
        cache: Cache = self._caches[kind]
        return cache

    @property
    def spaces(self) -> list[Space]:
        return [space for space in (self.space, self.staged) if space is not None]

    @property
    def text_index(self) -> TextIndex:
        """A write leaves the indexing of a few facts to whoever next needs the index."""
        if ids := self._unindexed:
            self._text_index.add(ids, [self.terms(id) for id in ids])
            self._unindexed = []
        return self._text_index

    @text_index.setter
    def text_index(self, index: TextIndex) -> None:
        self._text_index, self._unindexed = index, []

    @property
    def sketches(self) -> Sketches:
        """A write leaves these too to whoever next needs them."""
        self._sketch_until(len(self.facts))
        return self._sketches

    def add_facts(self, events: Sequence[FactEvent]) -> None:
        first = len(self.facts)
        self.facts.add(events)
        facts = {event.skeleton.id: event.payload for event in events if event.payload is not None}
        if not facts or len(self._unindexed) + len(facts) <= _MOST_UNINDEXED:
            self._unindexed += facts
            return
        labels = [_labels(fact.entity, fact.tags) for fact in facts.values()]
        documents, found = self.analyzer.read([fact.text for fact in facts.values()], labels)
        self.text_index.add(list(facts), documents)
        sketches = np.zeros((len(events), 2), np.uint64)
        sketches[self.facts.kept.values[first:]] = found
        self._sketch_until(first)
        self._sketches.add(sketches)

    def add_vectors(self, events: Sequence[EventOf[Embedded, VectorPayload]]) -> None:
        by_number = {space.number: space for space in self.spaces}
        batches: dict[int, list[VectorEvent]] = {}
        for event in events:
            if event.skeleton.fact >= len(self.facts):
                raise ValueError(f"a vector names the unknown fact {event.skeleton.fact}")
            batches.setdefault(event.skeleton.space, []).append(event)
        for number, batch in batches.items():
            by_number[number].add(sorted(batch, key=lambda event: event.skeleton.fact))

    def model(self, event: Modelled) -> list[int]:
        """Open or switch to a space. Return the log positions of the vectors that this makes useless."""
        before = self.spaces
        space = next((space for space in before if space.number == event.space), None)
        space = space or self._new_space(event.space, event.model, event.dim)
        self.space, self.staged = (space, None) if event.active else (self.space, space)
        return [position for old in before if old not in self.spaces for position in old.positions()]

    def forget(self, facts: Sequence[int], edges: Sequence[int]) -> list[int]:
        """Hide these facts and edges. Return the log positions of the entries that must now be erased."""
        kept = sorted({id for id in facts if id in self.facts})
        self._caches.clear()
        if kept:
            self.text_index.remove(kept, [self.terms(id) for id in kept])
        for id in kept:
            self.facts.hide(id)
            self.sketches.remove(id)
        for id in edges:
            if id in self.edges:
                self.edges.hide(id)
        return [
            *self.facts.position.values[list(facts)].tolist(),
            *self.edges.position.values[list(edges)].tolist(),
            *(position for space in self.spaces for position in space.remove(sorted(set(facts)))),
            *self.encodings.remove(sorted(set(facts))),
        ]

    def of_entity(self, entity: str | None) -> Ids:
        """The rows that are filed under any name of *entity* or, with None, under no one."""
        if entity is None:
            return np.flatnonzero((self.facts.entity.values == NONE) & self.facts.kept.values)
        ids = self.facts.by_entity.union(self.entities.numbers_of(entity, exact=True))
        kept: Ids = ids[self.facts.kept.values[ids]].astype(np.intp)
        return kept

    def in_slot(self, entity: str | None, key: str) -> Ids:
        """The facts of *entity* that have *key*, whatever their times."""
        slot = self.facts.keys.numbers.get(key)
        if slot is None:
            return np.empty(0, np.intp)
        ids = self.of_entity(entity)
        keyed: Ids = ids[self.facts.key.values[ids] == slot]
        return keyed

    def terms(self, id: int) -> list[str]:
        body, entity = self.facts.body(id), self.entities.name(self.facts.entity.values.item(id))
        return self.analyzer.document(body.text, _labels(entity, body.tags))

    def build_text_index(self) -> TextIndex:
        index = self._indexing.text_index()
        kept = np.flatnonzero(self.facts.kept.values)
        for start in range(0, len(kept), _REINDEX_BATCH):
            ids = kept[start : start + _REINDEX_BATCH].tolist()
            index.add(ids, [self.terms(id) for id in ids])
        return index

    def save(self) -> Arrays:
        spaces = {"space": self.space, "staged": self.staged}
        described = {
            role: (space.number, space.model, space.dim, space.index.fingerprint)
            for role, space in spaces.items()
            if space is not None
        }
        return nest(
            made_by={"text": pack(self._text_fingerprint), "spaces": pack(described)},
            entities=self.entities.save(),
            facts=self.facts.save(),
            edges=self.edges.save(),
            text=self.text_index.save(),
            sketches=self.sketches.save(),
            encodings=self.encodings.stored.save(),
            **{role: space.save() for role, space in spaces.items() if space is not None},
        )

    def load(self, arrays: Arrays) -> bool:
        """Return False if another kind of index saved the vectors. The caller must then replay the log."""
        spaces = {}
        for role, (number, model, dim, fingerprint) in unpack(arrays["made_by.spaces"]).items():
            spaces[role] = self._new_space(number, model, dim)
            if spaces[role].index.fingerprint != fingerprint:
                return False
            spaces[role].load(part(arrays, role))
        self.space, self.staged = spaces.get("space"), spaces.get("staged")
        self.entities.load(part(arrays, "entities"))
        self.facts.load(part(arrays, "facts"))
        self.edges.load(part(arrays, "edges"))
        self.encodings.stored.load(part(arrays, "encodings"))
        if unpack(arrays["made_by.text"]) == self._text_fingerprint:
            self.text_index.load(part(arrays, "text"))
            self._sketches.load(part(arrays, "sketches"))
        else:
            self.text_index, self.reindexed = self.build_text_index(), True
        return True

    def _sketch_until(self, stop: int) -> None:
        if ids := range(len(self._sketches), stop):
            texts = (self.facts.body(id).text if id in self.facts else "" for id in ids)
            self._sketches.add(halves(map(sketch, map(words, texts))))

    @property
    def _text_fingerprint(self) -> str:
        return f"{self.analyzer.fingerprint}; tags; {self.text_index.fingerprint}"

    def _new_space(self, number: int, model: str | None, dim: int) -> Space:
        return Space(number=number, model=model, dim=dim, index=self._indexing.vector_index(dim))

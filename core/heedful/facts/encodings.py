"""What the built-in encoder made of facts and kept turns. They are apart from an embedder's vectors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from heedful.facts.columns import NONE
from heedful.facts.table import FactTable
from heedful.facts.vectors import Space
from heedful.log.events import Encoded, Event, VectorEvent, VectorPayload
from heedful.ports import Ids, Mask, Scores, Vector, VectorIndex

Vectors = NDArray[np.float32]
WIDTH = 384

READ = 600  # Characters. More would cost time, and only blur a vector.
_MOST_UNSTORED = 4096


def clipped(text: str, most: int = READ) -> str:
    """*text*, or the two ends of a long one. By default it is what the encoder reads."""
    text = text.strip()
    return text if len(text) <= most else f"{text[: 2 * most // 3 - 1]} {text[-most // 3 :]}"


class EncodingIndex(VectorIndex, Protocol):
    """The "flat" index. It saves time by not looking for vectors that are further than the *least* cosine."""

    def search(self, query: Vectors, mask: Mask, limit: int, least: float = -1) -> tuple[Ids, Scores]: ...


class Encodings:
    """Those that are *stored* in the log, and those that a query needed and only this process has."""

    def __init__(self, facts: FactTable, index: EncodingIndex) -> None:
        self._facts, self._index = facts, index
        self.stored = Space(number=0, model=None, dim=WIDTH, index=index)
        self._unstored: dict[int, Vector] = {}

    @property
    def in_use(self) -> bool:
        """Whether the memory holds a conversation, or this process has asked it for a block."""
        return bool(
            self._unstored or len(self.stored.held.values) or (self._facts.activity.values != NONE).any()
        )

    @property
    def has_unstored(self) -> bool:
        return bool(self._unstored)

    def held(self) -> Mask:
        """Which rows have a stored one."""
        held = np.zeros(len(self._facts), np.bool_)
        held[: len(self.stored.held.values)] = self.stored.held.values
        return held

    def get(self, ids: Sequence[int]) -> dict[int, Vector]:
        """The encodings of those of *ids* that have one."""
        stored = [id for id in ids if id in self.stored]
        found = dict(zip(stored, self.stored.index.get(stored), strict=True)) if stored else {}
        return {id: self._unstored[id] for id in ids if id in self._unstored} | found

    def nearest(self, vector: Vectors, mask: Mask, limit: int, least: float = -1) -> Ids:
        """Those with a cosine of at *least* so much, the nearest first."""
        ids, cosines = self._index.search(vector, mask, limit, least)
        near: Ids = ids[cosines >= least]
        return near

    def texts(self, ids: Iterable[int]) -> dict[int, str]:
        """What the encoder must read, for those of *ids* that are still there."""
        return {id: clipped(self._facts.body(id).text) for id in ids if id in self._facts}

    def lacking(self, most: int | None) -> list[int]:
        """The newest rows that have none stored. The assistant's turns need none."""
        facts = self._facts
        wanting = facts.kept.values & ~facts.reply.values & ~self.held()
        ids: list[int] = np.flatnonzero(wanting)[::-1][:most].tolist()
        return ids

    def hold(self, ids: Iterable[int], by_text: Mapping[str, Vector]) -> None:
        """Keep these in RAM. A row may have been forgotten or encoded while the encoder ran."""
        if len(self._unstored) > _MOST_UNSTORED:
            self._unstored = {}
        for id, text in self.texts(ids).items():
            if text in by_text and id not in self.stored:
                self._unstored[id] = by_text[text]

    def unstored_events(self, most: int) -> list[Event]:
        """The events that store what is held in RAM, so that no other process need encode it again."""
        return list(encoded_events(islice(self._unstored.items(), most)))

    def add(self, events: Sequence[VectorEvent]) -> None:
        if any(event.skeleton.fact >= len(self._facts) for event in events):
            raise ValueError("an encoding names an unknown fact")
        self.stored.add(sorted(events, key=lambda event: event.skeleton.fact))
        for event in events:
            self._unstored.pop(event.skeleton.fact, None)

    def remove(self, ids: Sequence[int]) -> list[int]:
        """Drop the encodings of *ids*, and return their positions in the log."""
        for id in ids:
            self._unstored.pop(id, None)
        return self.stored.remove(ids)


def encoded_events(vectors: Iterable[tuple[int, Vector]]) -> Iterator[Event]:
    return (Event(Encoded(id), VectorPayload(vector.scale), vector.codes) for id, vector in vectors)

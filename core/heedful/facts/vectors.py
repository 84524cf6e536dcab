"""Vectors: checking and quantizing them, and the space that holds one model's."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from heedful.checks import MAX_DIMENSIONS, invalid, too_large
from heedful.facts.columns import Column, load_columns, save_columns
from heedful.log.events import VectorEvent
from heedful.log.snapshot import nest, part
from heedful.ports import Arrays, Vector, VectorIndex


def quantize(values: Any) -> Vector:
    """The direction of *values*, in int8."""
    return quantize_rows(_checked(values)[None])[0]


def quantize_rows(values: ArrayLike) -> list[Vector]:
    rows = np.asarray(values, np.float64)
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    if not peaks.max() < np.inf:
        raise invalid("the vector holds NaN or an infinity; give finite numbers")
    codes = np.rint(rows / np.where(peaks, peaks, 1) * 127)
    scales = (float(np.float32(square and square**-0.5)) for square in np.vecdot(codes, codes).tolist())
    return list(map(Vector, map(bytes, codes.astype(np.int8)), scales))


def unit(vector: Vector) -> NDArray[np.float32]:
    return np.frombuffer(vector.codes, np.int8) * np.float32(vector.scale)


def _checked(values: Any) -> NDArray[Any]:
    try:
        if len(values) > MAX_DIMENSIONS:
            raise too_large("the vector", f"{MAX_DIMENSIONS} dimensions")
        row = np.asarray(values)
    except (TypeError, ValueError):
        row = np.empty(0)
    if row.ndim != 1 or not row.size or row.dtype.kind not in "fiu":
        raise invalid("a vector must be a flat list of numbers, with at least one")
    return row


@attrs.define(kw_only=True, eq=False, slots=False)  # `save_columns` reads vars().
class Space:
    """The vectors of one *model*, which is None if callers brought their own."""

    number: int
    model: str | None
    dim: int
    index: VectorIndex
    # These are indexed by fact id, and end at the last fact that has a vector.
    position: Column = attrs.field(init=False, factory=lambda: Column(np.int64))
    held: Column = attrs.field(init=False, factory=lambda: Column(np.bool_))

    def __contains__(self, fact: int) -> bool:
        return fact < len(self.held.values) and self.held.values.item(fact)

    def add(self, events: Sequence[VectorEvent]) -> None:
        facts = [event.skeleton.fact for event in events]
        missing = max(0, max(facts) + 1 - len(self.held.values))
        self.position.fill(missing, 0)
        self.held.fill(missing, False)
        if self.position.values[facts].any() or facts != sorted(set(facts)):
            raise ValueError("a fact has two vectors")
        self.position[facts] = [event.position for event in events]
        whole = [(event, event.payload.scale) for event in events if event.payload is not None]
        if any(len(event.vector) != self.dim for event, _ in whole):
            raise ValueError(f"a vector's length is not {self.dim}")
        if whole:
            facts = [event.skeleton.fact for event, _ in whole]
            self.held[facts] = True
            self.index.add(facts, [Vector(event.vector, scale) for event, scale in whole])

    def remove(self, facts: Sequence[int]) -> list[int]:
        """Drop the vectors of *facts*, and return their positions in the log."""
        facts = [fact for fact in facts if fact < len(self.held.values) and self.position.values[fact]]
        held = [fact for fact in facts if fact in self]
        if held:
            self.index.remove(held, self.index.get(held))
            self.held[held] = False
        return [self.position.values.item(fact) for fact in facts]

    def positions(self) -> list[int]:
        positions: list[int] = self.position.values[self.position.values > 0].tolist()
        return positions

    def save(self) -> Arrays:
        return nest(columns=save_columns(self), index=self.index.save())

    def load(self, arrays: Arrays) -> None:
        load_columns(self, part(arrays, "columns"))
        self.index.load(part(arrays, "index"))

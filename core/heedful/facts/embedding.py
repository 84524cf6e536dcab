"""Which vectors a memory takes, and the events that store them."""

from collections.abc import Iterable

import attrs
import numpy as np

from heedful.checks import invalid
from heedful.errors import HeedfulError
from heedful.facts.knowledge import Knowledge
from heedful.facts.vectors import Space
from heedful.log.events import Embedded, Event, Modelled, VectorPayload
from heedful.ports import Vector

_REMEDY = 'or re-embed the memory with maintain("reembed")'


@attrs.frozen(kw_only=True)
class Model:
    """What this process expects: its embedder's *name*, and `[engine].dim`."""

    name: str | None
    dim: int | None


def require_model(knowledge: Knowledge, model: Model) -> None:
    space = knowledge.space
    if space is None:
        return
    if model.dim not in (None, space.dim):
        raise HeedfulError(
            "config", f"[engine].dim is {model.dim}, but this memory has {space.dim}; set it back, {_REMEDY}"
        )
    if model.name not in (None, space.model) and not _is_empty(space):
        origin = "were given by callers" if space.model is None else f"come from {space.model}"
        raise HeedfulError(
            "embedder",
            f"this memory's vectors {origin}, not from {model.name}; use the same again, {_REMEDY}",
        )


def required_dim(knowledge: Knowledge, model: Model) -> int | None:
    """The length that this model's vectors must have here, if that is settled."""
    require_model(knowledge, model)
    space = knowledge.space
    binding = space is not None and (None in (space.model, model.name) or space.model == model.name)
    return space.dim if space is not None and binding else model.dim


def require_length(knowledge: Knowledge, model: Model, vector: Vector) -> None:
    _require_length(vector, required_dim(knowledge, model) or len(vector.codes))


def attach(knowledge: Knowledge, model: Model, vectors: dict[int, Vector]) -> list[Event]:
    """Store *vectors*, by fact id, in the space that recall uses, which is created if there is none."""
    if not vectors:
        return []
    require_model(knowledge, model)
    space = knowledge.space
    if space is not None and model.name in (None, space.model):
        return _embedded(space.number, space.dim, vectors)
    dim = required_dim(knowledge, model) or len(next(iter(vectors.values())).codes)
    number = _next_number(knowledge)
    return [Event(Modelled(number, model.name, dim, active=True)), *_embedded(number, dim, vectors)]


def stage(knowledge: Knowledge, name: str, dim: int) -> tuple[list[Event], int]:
    """Open the space that re-embedding fills, or go on with one that was left unfinished."""
    staged = knowledge.staged
    if staged is not None and (staged.model, staged.dim) == (name, dim):
        return [], staged.number
    number = _next_number(knowledge)
    return [Event(Modelled(number, name, dim, active=False))], number


def staged(knowledge: Knowledge, number: int) -> Space:
    for space in knowledge.spaces:
        if space.number == number:
            return space
    raise HeedfulError("conflict", "another process began re-embedding with another model; let it finish")


def fill(knowledge: Knowledge, space: Space, vectors: dict[int, Vector]) -> list[Event]:
    return _embedded(space.number, space.dim, still_lacking(knowledge, space, vectors))


def switch(space: Space) -> list[Event]:
    return [Event(Modelled(space.number, space.model, space.dim, active=True))]


def lacking(knowledge: Knowledge, space: Space | None, limit: int | None = None) -> list[int]:
    """The first facts that have no vector in *space*."""
    wanting = knowledge.facts.kept.values.copy()
    if space is not None:
        wanting[: len(space.held.values)] &= ~space.held.values
    ids: list[int] = np.flatnonzero(wanting)[:limit].tolist()
    return ids


def texts(knowledge: Knowledge, ids: Iterable[int]) -> dict[int, str]:
    return {id: knowledge.facts.body(id).text for id in ids if id in knowledge.facts}


def still_lacking(knowledge: Knowledge, space: Space | None, vectors: dict[int, Vector]) -> dict[int, Vector]:
    """Drop each vector whose fact was forgotten, or was given a vector, while the embedder ran."""
    return {id: vector for id, vector in vectors.items() if id in knowledge.facts and id not in (space or ())}


def _is_empty(space: Space) -> bool:
    return not space.held.values.any()


def _next_number(knowledge: Knowledge) -> int:
    return max((space.number for space in knowledge.spaces), default=-1) + 1


def _embedded(space: int, dim: int, vectors: dict[int, Vector]) -> list[Event]:
    for vector in vectors.values():
        _require_length(vector, dim)
    return list(vector_events(space, vectors.items()))


def vector_events(space: int, vectors: Iterable[tuple[int, Vector]]) -> Iterable[Event]:
    return (Event(Embedded(id, space), VectorPayload(vector.scale), vector.codes) for id, vector in vectors)


def _require_length(vector: Vector, dim: int) -> None:
    if len(vector.codes) != dim:
        raise invalid(f"the vector has {len(vector.codes)} dimensions, but this memory's have {dim}")

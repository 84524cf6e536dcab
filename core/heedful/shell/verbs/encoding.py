"""Running the built-in encoder. It is never called with a lock held."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from heedful.facts.encodings import clipped
from heedful.facts.vectors import quantize_rows
from heedful.ports import Vector
from heedful.recall.statements import Unencoded
from heedful.shell.sync.session import Session
from heedful.state import State

T = TypeVar("T")


def encode(session: Session, texts: Iterable[str]) -> dict[str, Vector]:
    """The encoding of each text, under what is read of it. With no texts the encoder is not loaded."""
    distinct = list(dict.fromkeys(map(clipped, texts)))
    vectors = quantize_rows(session.environment.encoder.vectors(distinct)) if distinct else []
    return dict(zip(distinct, vectors, strict=True))


def read(session: Session, look: Callable[[State, int], T]) -> T:
    """As `Session.read`. If *look* needs rows that are not encoded, they are, and it is called again."""
    ids: list[int] = []
    made: dict[str, Vector] = {}

    def look_with(state: State, now: int) -> T:
        state.knowledge.encodings.hold(ids, made)
        return look(state, now)

    # Only the first round catches up, so that a busy writer elsewhere cannot keep this from ending.
    reading = session.read
    while True:
        try:
            return reading(look_with)
        except Unencoded as lacking:
            ids += lacking.texts
            made |= encode(session, lacking.texts.values())
            reading = session.peek

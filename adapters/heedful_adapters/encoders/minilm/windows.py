"""Lays a turn out as the tagger reads it: in windows, each beside a little of what surrounds it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heedful_adapters.encoders.minilm import tokens

Floats = NDArray[np.float32]
Trunk = Callable[[Sequence[int]], Floats]

WINDOW = 254  # The most tokens that the model was trained on, less its two marks.
AROUND = 400  # The characters that are read, at most, of the end of an earlier turn.
SEGMENTS = EARLIER, REPLY, OPENING, BEFORE, CLOSING, TURN, PLAYED_TURN = range(7)
SHAPES = 24
_MARK, _PIECE = 20, 21  # The shapes of the two marks, and of a word's later pieces.
_BESIDE = 24  # The tokens that are taken from each surrounding text.
_WHOLE = 62  # A text this short is encoded whole, since its states are probably cached.


class Layout:
    """A turn's words, and the tokens that stand for them. *firsts* has the first token of each word."""

    def __init__(self, text: str) -> None:
        self.words: list[tuple[int, int]] = []
        self.firsts: list[int] = []
        self.ids: list[int] = []
        self._shapes: list[int] = []
        done = 0
        for start, end, pieces in tokens.words(text):
            self.words.append((start, end))
            self.firsts.append(len(self.ids))
            self.ids += pieces
            self._shapes += [_shape(text[start:end], text[done:start]), *[_PIECE] * (len(pieces) - 1)]
            done = end

    @property
    def windows(self) -> range:
        """The first token of each window."""
        return range(0, len(self.ids), WINDOW)

    def inputs(self, at: int, trunk: Trunk, earlier: str, reply: str, playing: bool) -> dict[str, Any]:
        """What the tagger is given for the window that begins *at* this token."""
        stop = at + WINDOW
        beside = [(segment, trunk(ids)[1:-1][-_BESIDE:]) for segment, ids in self._around(at, earlier, reply)]
        parts = [(PLAYED_TURN if playing else TURN, trunk(self.ids[at:stop])), *beside]
        return {
            "states": np.concatenate([states for _, states in parts]),
            "segments": np.concatenate([np.full(len(states), kind, np.int64) for kind, states in parts]),
            "shapes": np.array([_MARK, *self._shapes[at:stop], _MARK], np.int64),
        }

    def _around(self, at: int, earlier: str, reply: str) -> Iterator[tuple[int, list[int]]]:
        for segment, text in (EARLIER, earlier), (REPLY, reply):
            if ids := [each for _, _, pieces in tokens.words(text[-AROUND:]) for each in pieces]:
                yield segment, ids if len(ids) <= _WHOLE else ids[-_BESIDE:]
        if at:
            yield OPENING, self.ids[:_BESIDE]
            yield BEFORE, self.ids[at - _BESIDE : at]
        if at + WINDOW < len(self.ids):
            yield CLOSING, self.ids[-_BESIDE:]


def _shape(word: str, gap: str) -> int:
    """The capitals and the white space, which the word pieces do not show."""
    case = 0 if word.islower() else 1 if word.istitle() else 2 if word.isupper() else 3 + word.isdigit()
    return 4 * case + (1 + min(gap.count("\n"), 2) if gap else 0)

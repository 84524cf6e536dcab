"""The trained part: two small convolutional networks, one for names and one for requests."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from heedful.notice.classifier.lexicon import COLUMNS, Lexicon

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]

KINDS = ("person", "organization", "place", "product", "other")
PHRASES = 65521
_HOPELESS = -1.0  # Log odds from the phrases that the slower network seldom overturns.
_GROUP = 8  # Words in one matrix product. A larger one wakes BLAS's threads, which costs more than it saves.
_BLOCK = 4096  # Words at a time, which bounds the memory that a long text takes.


class Network:
    """Sums a row of each table for a word, then mixes each word with its neighbours, layer by layer."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._columns = np.array([n for n in range(COLUMNS) if f"table{n}" in weights])
        tables = [weights[f"table{n}"] for n in self._columns]
        self._table = np.concatenate(tables)
        self._offsets = np.cumsum([0, *map(len, tables[:-1])])[:, None]
        depth = sum(name.startswith("layer") for name in weights)
        self._layers = [(weights[f"layer{n}"], weights[f"bias{n}"]) for n in range(depth)]
        self._output, self._bias = weights["output"], weights["bias"]

    def states(self, rows: Rows) -> Floats:
        state: Floats = self._table.take(rows.T[self._columns] + self._offsets, axis=0).sum(axis=0)
        for depth, (weights, bias) in enumerate(self._layers):
            wide = windows(state, spare=-len(rows) % _GROUP).reshape(-1, _GROUP, len(weights))
            change = np.maximum((wide @ weights).reshape(-1, len(bias))[: len(rows)] + bias, 0)
            state = state + change if depth else change
        return state

    def scores(self, states: Floats) -> Floats:
        return states @ self._output + self._bias


class Model(msgspec.Struct, frozen=True):
    lexicon: Lexicon
    names: Network
    requests: Network
    phrases: Floats

    def tags(self, rows: Rows) -> Floats:
        """For each word, the chance that it begins `[:, 0]` or continues `[:, 1]` a name of each kind."""
        blocks = [self.names.states(rows[at : at + _BLOCK]) for at in range(0, len(rows), _BLOCK)]
        chances = softmax(np.concatenate([self.names.scores(block) for block in blocks]))
        return chances[:, 1:].reshape(-1, 2, len(KINDS))

    def request_odds(self, rows: Rows) -> float:
        """The log odds that a sentence asks for or proposes an action: the mean of two opinions."""
        linear: float = self.phrases.take(phrases(rows)).sum().item() / len(rows) ** 0.5
        if linear < _HOPELESS:
            return linear
        network: float = self.requests.scores(self.requests.states(rows).max(axis=0)).item()
        return (linear + network) / 2


def windows(state: Floats, spare: int = 0) -> Floats:
    """Each word's state between those of its two neighbours, then *spare* lines to fill a group."""
    count, width = state.shape
    wide = np.zeros((count + spare, 3 * width), np.float32)
    wide[1:count, :width], wide[:count, width:-width], wide[: count - 1, -width:] = (
        state[:-1],
        state,
        state[1:],
    )
    return wide


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def phrases(rows: Rows) -> NDArray[np.int64]:
    """A hash of every run of up to three words, and of every pair with one or two words between."""
    ones = rows[:, 0].astype(np.int64) + 1
    twos = ones[:-1] * 40009 + ones[1:]
    threes = twos[:-1] * 40009 + ones[2:]
    gapped = [ones[:-gap] * 30011 + ones[gap:] for gap in (2, 3)]
    return np.concatenate((ones, twos, threes, *gapped)) % PHRASES


@cache
def load() -> Model:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as arrays:
        return unpack(dict(arrays))


def unpack(arrays: Mapping[str, NDArray[Any]]) -> Model:
    def lines(name: str) -> Sequence[str]:
        return arrays[name].tobytes().decode().split("\n")

    def floats(name: str) -> Floats:
        scaled: Floats = arrays[name] * arrays[f"{name}.scale"]
        return scaled

    def network(prefix: str) -> Network:
        names = [name for name in arrays if name.startswith(prefix) and not name.endswith(".scale")]
        return Network({name.removeprefix(prefix): floats(name) for name in names})

    traits = dict(zip(lines("words"), arrays["traits"].tolist(), strict=True))
    lexicon = Lexicon(lines("pieces"), lines("capitals"), traits)
    return Model(lexicon, network("names."), network("requests."), floats("phrases"))

"""Three small heads on the encoder's vectors. `contrib/training/topics/train.py` fits them.

They tell what a statement is about, whether it tells of a change, and what a request needs to know.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from zlib import crc32

import numpy as np

from heedful.facts.encodings import WIDTH, Vectors

SAFETY = ("health", "medicine")
_BUCKETS, _A_WORD = 1024, 0.25


def of_statements(vectors: Vectors, wordings: Sequence[Sequence[str]]) -> tuple[Vectors, Vectors]:
    """For each statement, the roots of its topics' probabilities, and the logarithm of that of a change."""
    change = _probabilities("change", with_words(vectors, wordings))[:, 1]
    return np.sqrt(_probabilities("topic", vectors)[:, 1:]), np.log(change)


def with_words(vectors: Vectors, wordings: Sequence[Sequence[str]]) -> Vectors:
    """Each vector with its text's words hashed in, since a vector hardly shows a "now" or an "instead"."""
    rows = np.zeros((len(vectors), WIDTH + _BUCKETS), np.float32)
    rows[:, :WIDTH] = vectors
    starts = zip(range(WIDTH, rows.size, WIDTH + _BUCKETS), wordings, strict=True)
    rows.put([start + crc32(word.encode()) % _BUCKETS for start, words in starts for word in words], _A_WORD)
    return rows


def of_request(vector: Vectors) -> Vectors:
    """The roots of the probabilities of the topics that a request needs, as far as they are above chance."""
    shares = _probabilities("need", vector[None])[0, 1:]
    roots: Vectors = np.sqrt(np.maximum(shares - 2 / len(shares), 0))
    return roots


def names() -> list[str]:
    """The topics, in the order of their probabilities. The heads' first class, which is left out, is none."""
    topics: list[str] = _weights()["topics"].tolist()[1:]
    return topics


def _probabilities(head: str, vectors: Vectors) -> Vectors:
    weights = _weights()[head]
    odds = np.exp(np.vecdot(vectors[:, None], weights[:, :-1]) + weights[:, -1])
    shares: Vectors = odds / odds.sum(axis=1, keepdims=True)
    return shares


@cache
def _weights() -> dict[str, Vectors]:
    with files(__package__).joinpath("topics.npz").open("rb") as file, np.load(file) as arrays:
        # They were saved by columns, and a product along scattered rows takes several times as long.
        return {name: np.ascontiguousarray(weights) for name, weights in arrays.items()}

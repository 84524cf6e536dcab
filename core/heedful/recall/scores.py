"""Facts with scores, as they pass from one step of a recall to the next."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from heedful.ports import Ids, Mask

Floats = NDArray[np.floating[Any]]


class Scored(msgspec.Struct, frozen=True, gc=False):
    """Distinct *ids*, in any order, with positive *scores*."""

    ids: Ids
    scores: Floats

    def at(self, pool: Ids) -> Floats:
        """The score of each of *pool*, which ascends and has all of `ids`; 0 for the others."""
        scores = np.zeros(len(pool))
        scores[pool.searchsorted(self.ids)] = self.scores
        return scores


NOTHING = Scored(np.empty(0, np.intp), np.empty(0))


def union(parts: Sequence[Ids]) -> Ids:
    """Every id once, ascending. It is several times as fast as `np.unique` on a few hundred."""
    ids = np.concatenate(parts, dtype=np.intp)
    ids.sort()
    first = np.ones(len(ids), np.bool_)
    np.not_equal(ids[1:], ids[:-1], out=first[1:])
    return ids[first]


def among(ids: Ids, others: Ids) -> Mask:
    """Which of the ascending *ids* are in *others*. It is several times as fast as `np.isin`."""
    found = np.zeros(len(ids) + 1, np.bool_)
    places = ids.searchsorted(others)
    if len(ids):
        found[places[ids.take(places, mode="clip") == others]] = True
    return found[:-1]


def best_first(ids: Ids, scores: Floats) -> NDArray[np.intp]:
    """The order of *ids* by falling score, and then by id."""
    return np.lexsort((ids, -scores))


def ranks(ids: Ids, scores: Floats) -> NDArray[np.intp]:
    """The place of each of *ids* in that order, from 1."""
    return best_first(ids, scores).argsort() + 1


class Pool(msgspec.Struct, frozen=True, kw_only=True):
    """Scored candidates, and what explains each score. Every array runs parallel to *ids*."""

    ids: Ids
    scores: Floats
    parts: dict[str, Floats]  # What each source adds: 0 for a fact that it did not find.
    factors: dict[str, Floats] = {}  # The boosts that the scores were multiplied by.
    unfused: dict[str, Floats] | None = None  # Each source's own scores, if the parts would rank otherwise.

"""Cosine over int8 vectors: all of them when few, a shortlist when many."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Arrays, Ids, Mask, Scores, Vector
from heedful_adapters.indexes.flat.prefilter import shortlist
from heedful_adapters.indexes.flat.vectors import Vectors
from heedful_adapters.indexes.ranking import best

EXACT_UP_TO = 4096


class FlatIndex:
    def __init__(self, dim: int) -> None:
        self.fingerprint = f"int8/1 dim={dim}"
        self._vectors = Vectors(dim)

    def add(self, ids: Sequence[int], items: Sequence[Vector]) -> None:
        self._vectors.add(ids, items)

    def remove(self, ids: Sequence[int], items: Sequence[Vector]) -> None:
        self._vectors.remove(ids)

    def get(self, ids: Sequence[int]) -> Sequence[Vector]:
        return self._vectors.get(ids)

    def search(
        self, query: NDArray[np.float32], mask: Mask, limit: int, least: float = -1
    ) -> tuple[Ids, Scores]:
        """Among many vectors, it may miss those whose cosine is under *least*."""
        present = self._vectors.present[: len(mask)]
        return best(*self._candidates(query, mask[: len(present)] & present, limit, least), limit)

    def score(self, query: NDArray[np.float32], ids: Ids) -> Scores:
        held = self._vectors.holds(ids)
        scores = np.zeros(len(ids))
        scores[held] = self._vectors.cosines(query, ids[held])
        return scores

    def optimize(self) -> None:
        """Free the memory of removed vectors."""
        self._vectors.load(self._vectors.save())

    def save(self) -> Arrays:
        return self._vectors.save()

    def load(self, arrays: Arrays) -> None:
        self._vectors.load(arrays)

    def _candidates(
        self, query: NDArray[np.float32], allowed: Mask, limit: int, least: float
    ) -> tuple[Ids, Scores]:
        if np.count_nonzero(allowed) > max(EXACT_UP_TO, 4 * limit):
            return shortlist(self._vectors, query, allowed, limit, least)
        ids = allowed.nonzero()[0]
        return ids, self._vectors.cosines(query, ids)

"""Cosine over int8 vectors, by scanning them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Arrays, Ids, Mask, Scores, Vector
from heedful_adapters.indexes.ranking import best


class FlatIndex:
    def __init__(self, dim: int) -> None:
        self.fingerprint = f"int8/0 dim={dim}"
        self._dim = dim
        self._vectors: dict[int, Vector] = {}

    def add(self, ids: Sequence[int], items: Sequence[Vector]) -> None:
        self._vectors.update(zip(ids, items, strict=True))

    def remove(self, ids: Sequence[int], items: Sequence[Vector]) -> None:
        for id_ in ids:
            del self._vectors[id_]

    def get(self, ids: Sequence[int]) -> Sequence[Vector]:
        return [self._vectors[id_] for id_ in ids]

    def search(self, query: NDArray[np.float32], mask: Mask, limit: int) -> tuple[Ids, Scores]:
        ids = np.array(sorted(self._vectors), np.int64)
        ids = ids[mask[ids]]
        return best(ids, self.score(query, ids), limit)

    def score(self, query: NDArray[np.float32], ids: Ids) -> Scores:
        absent = Vector(bytes(self._dim), 0.0)
        vectors = [self._vectors.get(id_, absent) for id_ in ids.tolist()]
        codes = np.frombuffer(b"".join(v.codes for v in vectors), np.int8).reshape(-1, self._dim)
        scores: Scores = (codes * query).sum(axis=1) * np.array([v.scale for v in vectors])
        return scores

    def optimize(self) -> None:
        pass

    def save(self) -> Arrays:
        ids = sorted(self._vectors)
        return {
            "ids": np.array(ids, np.int64),
            "codes": np.frombuffer(b"".join(v.codes for v in self.get(ids)), np.int8),
            "scales": np.array([v.scale for v in self.get(ids)], np.float64),
        }

    def load(self, arrays: Arrays) -> None:
        rows = zip(arrays["codes"].reshape(-1, self._dim), arrays["scales"].tolist(), strict=True)
        self.add(arrays["ids"].tolist(), [Vector(codes.tobytes(), scale) for codes, scale in rows])

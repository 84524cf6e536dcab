"""BM25, scored term by term."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from heedful.ports import Arrays, Ids, Mask, Scores
from heedful_adapters.indexes.ranking import best


class Bm25Index:
    fingerprint = "bm25/0"

    def __init__(self, k1: float, b: float) -> None:
        self._k1, self._b = k1, b
        self._postings: dict[str, dict[int, int]] = {}
        self._lengths: dict[int, int] = {}
        self._total = 0

    def add(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        for id_, terms in zip(ids, items, strict=True):
            for term, count in Counter(terms).items():
                self._postings.setdefault(term, {})[id_] = count
                self._lengths[id_] = len(terms)
            self._total += len(terms)

    def remove(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        for id_, terms in zip(ids, items, strict=True):
            self._total -= self._lengths.pop(id_, 0)
            for term in set(terms):
                del self._postings[term][id_]
                if not self._postings[term]:
                    del self._postings[term]

    def _scores(self, query: Mapping[str, float]) -> dict[int, float]:
        scores: dict[int, float] = {}
        size, k1, b = len(self._lengths), self._k1, self._b
        for term, weight in sorted(query.items()):
            postings = self._postings.get(term, {})
            weight *= (k1 + 1) * math.log(1 + (size - len(postings) + 0.5) / (len(postings) + 0.5))
            for id_, count in postings.items():
                norm = k1 * (1 - b + b * self._lengths[id_] * size / self._total)
                scores[id_] = scores.get(id_, 0.0) + weight * count / (count + norm)
        return scores

    def search(self, query: Mapping[str, float], mask: Mask, limit: int) -> tuple[Ids, Scores]:
        scores = self._scores(query)
        ids = sorted(id_ for id_ in scores if mask[id_])
        return best(np.array(ids, np.int64), np.array([scores[id_] for id_ in ids]), limit)

    def score(self, query: Mapping[str, float], ids: Ids) -> Scores:
        scores = self._scores(query)
        return np.array([scores.get(id_, 0.0) for id_ in ids.tolist()])

    def optimize(self) -> None:
        pass

    def save(self) -> Arrays:
        terms = sorted(self._postings)
        rows = [(row, *pair) for row, term in enumerate(terms) for pair in self._postings[term].items()]
        return {
            "terms": np.frombuffer("\n".join(terms).encode(), np.uint8),
            "postings": np.array(rows, np.int32).ravel(),
        }

    def load(self, arrays: Arrays) -> None:
        terms = arrays["terms"].tobytes().decode().split("\n")
        for row, id_, count in arrays["postings"].reshape(-1, 3).tolist():
            self._postings.setdefault(terms[row], {})[id_] = count
            self._lengths[id_] = self._lengths.get(id_, 0) + count
            self._total += count

"""The BM25 index: postings, fact lengths, and the statistics that follow them."""

from collections.abc import Mapping, Sequence

import numpy as np

from heedful import HeedfulError
from heedful.ports import Arrays, Documents, Ids, Mask, Scores
from heedful_adapters.indexes.bm25.columns import Columns, Norm
from heedful_adapters.indexes.bm25.postings import ID_BITS, Postings
from heedful_adapters.indexes.bm25.query import Query

LARGE_BATCH = 2000


class Bm25Index:
    fingerprint = "bm25/1"  # Only counts are saved, so k1 and b are free to change.

    def __init__(self, k1: float, b: float) -> None:
        self._k1, self._b = k1, b
        self._postings = Postings()
        self._columns: Columns | None = None
        self._lengths = np.zeros(1, np.uint32)  # By id, with at least one place to spare.
        self._size = 0
        self._total_length = 0

    def add(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        if not len(ids):
            return
        if ids[-1] + 1 >= len(self._lengths):
            self._grow(int(ids[-1]) + 1)
        self._size += len(ids)
        if len(ids) >= LARGE_BATCH:
            return self._add_many(ids, Documents.of(items))
        items = list(items)
        self._postings.add(ids, items)
        for id_, terms in zip(ids, items, strict=True):
            self._lengths[id_] = len(terms)
            self._total_length += len(terms)
            if self._columns:
                self._columns.add(id_, terms)

    def remove(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        self._postings.remove(ids, items)
        for id_, terms in zip(ids, items, strict=True):
            if terms:  # A save leaves out the lengths of trailing empty items.
                self._lengths[id_] = 0
            self._total_length -= len(terms)
            if self._columns:
                self._columns.remove(id_, terms)
        self._size -= len(ids)

    def search(self, query: Mapping[str, float], mask: Mask, limit: int) -> tuple[Ids, Scores]:
        return self._prepare(query if limit else {}).search(mask, limit)

    def score(self, query: Mapping[str, float], ids: Ids) -> Scores:
        return self._prepare(query).score(ids)

    def optimize(self) -> None:
        """Pack the postings, which frees the memory that each changed term holds."""
        self.load(self.save())

    def save(self) -> Arrays:
        lengths = np.trim_zeros(self._lengths, "b").copy()
        return {**self._postings.save(), "lengths": lengths, "size": np.array([self._size], np.int64)}

    def load(self, arrays: Arrays) -> None:
        self._postings = Postings(arrays)
        self._lengths = arrays["lengths"]
        self._grow(len(self._lengths))
        self._size = int(arrays["size"][0])
        self._total_length = int(self._lengths.sum())

    def _add_many(self, ids: Sequence[int], documents: Documents) -> None:
        self._postings.add_many(ids, documents)
        self._lengths[np.asarray(ids)] = documents.lengths
        self._total_length += int(documents.lengths.sum())
        self._columns = None  # Quicker made again than updated.

    def _grow(self, needed: int) -> None:
        if needed > 2**ID_BITS:
            raise HeedfulError(
                "limit_exceeded", f"The bm25 index takes {2**ID_BITS:,} facts. Put more in another memory."
            )
        capacity = min(needed + needed // 8 + 1024, 2**ID_BITS + 1)
        self._lengths = np.concatenate([self._lengths, np.zeros(capacity - len(self._lengths), np.uint32)])
        self._columns = None

    def _prepare(self, weights: Mapping[str, float]) -> Query:
        k1, b = self._k1, self._b
        # The base is never quite zero, so that a count of zero saturates to 0 and not to 0/0.
        norm = Norm(k1 * (1 - b) + 1e-30, k1 * b * self._size / (self._total_length or 1))
        if self._columns is None or not self._columns.suits(norm):
            self._columns = Columns(self._postings, self._lengths, norm)
        return Query(weights, self._postings, self._columns, self._lengths, size=self._size, k1=k1, norm=norm)

"""Each of our indexes passes the kit, and the kit fails broken ones."""

import numpy as np
import pytest

from heedful.settings import Settings
from heedful_adapters.indexes import bm25, flat, hnsw, whoosh
from heedful_adapters.indexes.bm25.index import Bm25Index
from heedful_adapters.indexes.flat.index import FlatIndex
from heedful_conformance import TextIndexSuite, VectorIndexSuite
from tests.support.vectors import needs


class TestBm25(TextIndexSuite):
    def create(self):
        return bm25.heedful_text_indexes()["bm25"](Settings())


class TestWhoosh(TextIndexSuite):
    def create(self):
        needs("whoosh")
        return whoosh.heedful_text_indexes()["whoosh"](Settings())


class TestFlat(VectorIndexSuite):
    def create(self, dim):
        return flat.heedful_vector_indexes()["flat"](Settings(), dim)


class TestAuto(VectorIndexSuite):
    def create(self, dim):
        return hnsw.heedful_vector_indexes()["auto"](Settings(), dim)


class TestHnswWithAGraphAtAnySize(VectorIndexSuite):
    def create(self, dim):
        needs("hnswlib")
        from heedful_adapters.indexes.hnsw.index import HnswIndex

        return HnswIndex(dim, takes_over_at=50)


class CutsBeforeTheMask(Bm25Index):
    def search(self, query, mask, limit):
        ids, scores = super().search(query, np.ones_like(mask), limit)
        return ids[mask[ids]], scores[mask[ids]]


class CountsRemovedItems(Bm25Index):
    def remove(self, ids, items):
        super().remove(ids, items)
        self._size += len(ids)


class SavesRemovedTerms(Bm25Index):
    removed = b""

    def remove(self, ids, items):
        super().remove(ids, items)
        self.removed += " ".join(items[0]).encode()

    def save(self):
        return {**super().save(), "removed": np.frombuffer(self.removed, np.uint8)}


class IgnoresWeights(Bm25Index):
    def search(self, query, mask, limit):
        return super().search(dict.fromkeys(query, 1.0), mask, limit)


class RanksByDistance(FlatIndex):
    def search(self, query, mask, limit):
        ids, scores = super().search(-query, mask, limit)
        return ids, 1 + scores


class SavesRemovedVectors(FlatIndex):
    def remove(self, ids, items):
        pass


@pytest.mark.parametrize(
    ("broken", "promise"),
    [
        (CutsBeforeTheMask, "the_mask_applies_before_any_cut"),
        (CountsRemovedItems, "removed_items_leave_answers_and_statistics"),
        (SavesRemovedTerms, "nothing_removed_is_in_a_save"),
        (IgnoresWeights, "a_query_weighs_terms"),
        (RanksByDistance, "it_finds_most_of_the_true_top_ten_among_many"),
        (SavesRemovedVectors, "nothing_removed_is_in_a_save"),
    ],
)
def test_the_kit_catches_a_broken_index(broken, promise):
    if issubclass(broken, Bm25Index):
        suite = TextIndexSuite()
        suite.create = lambda: broken(1.2, 0.75)
    else:
        suite = VectorIndexSuite()
        suite.create = broken
    with pytest.raises(AssertionError):
        getattr(suite, f"test_{promise}")()

"""The shortlist and the graph, against exact cosine."""

import sys
import tracemalloc

import numpy as np
import pytest

from heedful import HeedfulError
from heedful.settings import Settings
from heedful_adapters.indexes import hnsw
from heedful_adapters.indexes.flat.index import FlatIndex
from tests.support.vectors import clustered, mapped, needs, stored, top_ten_found, unit

SIZE = 6000
EVERYTHING = np.ones(SIZE, bool)
SHAPES = {
    "clustered": lambda rng, n: clustered(n, 384),
    "no clusters": lambda rng, n: rng.standard_normal((n, 128)),
    "few dimensions": lambda rng, n: rng.standard_normal((n, 12)),
    "off centre": lambda rng, n: clustered(n, 384) + unit(rng.standard_normal(384)),
    "all positive": lambda rng, n: rng.random((n, 64)) ** 2,
    "sparse": lambda rng, n: rng.random((n, 256)) * (rng.random((n, 256)) < 0.06),
}


def filled(index, vectors):
    index.add(range(len(vectors)), stored(vectors))
    return index


def reloaded(index, into):
    into.load(mapped(index.save()))
    return into


def graph_index(dim=32):
    needs("hnswlib")
    from heedful_adapters.indexes.hnsw.index import HnswIndex

    return HnswIndex(dim, takes_over_at=2000)


def test_a_small_index_scores_all_at_once_exactly_as_it_scores_a_few():
    vectors = clustered(700, 384)
    index = reloaded(filled(FlatIndex(384), vectors[:400]), FlatIndex(384))
    query = unit(vectors[0] + vectors[500]).astype(np.float32)
    for change in (
        lambda: None,
        lambda: index.add(range(400, 700), stored(vectors[400:])),
        lambda: index.remove(range(100), stored(vectors[:100])),
        index.optimize,
    ):
        change()
        ids, scores = index.search(query, np.ones(700, bool), 700)
        assert scores.tolist() == [index.score(query, ids[n : n + 1]).item() for n in range(len(ids))]
    assert sorted(ids) == list(range(100, 700))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shortlist_holds_the_true_top_ten(shape):
    rng = np.random.default_rng(0)
    queries, vectors = np.split(unit(SHAPES[shape](rng, 12_040)), [40])
    index = filled(FlatIndex(vectors.shape[1]), vectors)
    for share in (1, 0.5, 0.01):
        assert top_ten_found(index, vectors, queries, rng.random(len(vectors)) < share) >= 0.95


def test_a_shortlist_fills_the_limit_and_does_not_depend_on_history():
    vectors = clustered(SIZE, 96)
    items, pieced = stored(vectors), FlatIndex(96)
    pieced.add(range(1, SIZE, 2), items[1::2])
    pieced = reloaded(pieced, FlatIndex(96))
    pieced.add([*range(0, SIZE, 2), 3 * SIZE], items[::2] + items[:1])
    pieced.remove([3 * SIZE], items[:1])
    whole = filled(FlatIndex(96), vectors)
    for query, limit in zip(vectors, (1, 10, 128, 1000, SIZE), strict=False):
        ids, scores = pieced.search(query, np.ones(4 * SIZE, bool), limit)
        assert len(ids) == limit
        assert np.array_equal((ids, scores), whole.search(query, EVERYTHING, limit))
        assert np.array_equal(scores, whole.score(query, ids))


def test_many_copies_of_one_vector_come_by_id():
    vectors = clustered(1, 96).repeat(SIZE, axis=0)
    assert filled(FlatIndex(96), vectors).search(vectors[0], EVERYTHING, 3)[0].tolist() == [0, 1, 2]


def test_loading_and_adding_do_not_copy_the_codes():
    vectors = clustered(SIZE, 384)
    saved, index = mapped(filled(FlatIndex(384), vectors).save()), FlatIndex(384)
    tracemalloc.start()
    index.load(saved)
    index.add([SIZE], stored(vectors[:1]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < saved["codes"].nbytes / 3


def test_a_save_after_a_removal_is_that_of_an_index_that_never_held_it():
    vectors = clustered(50, 96)
    index, never = reloaded(filled(FlatIndex(96), vectors), FlatIndex(96)), FlatIndex(96)
    index.remove([7, 49], stored(vectors[[7, 49]]))
    kept = [id_ for id_ in range(49) if id_ != 7]
    never.add(kept, stored(vectors[kept]))
    assert {k: v.tobytes() for k, v in index.save().items()} == {
        k: v.tobytes() for k, v in never.save().items()
    }


class TestGraph:
    queries, vectors = np.split(clustered(SIZE + 30, 32), [30])

    @pytest.fixture(scope="class")
    @classmethod
    def saved(cls):
        index = filled(graph_index(), cls.vectors[:5000])
        index.optimize()
        return mapped(index.save())

    @pytest.fixture
    def index(self, saved):
        index = graph_index()
        index.load(saved)
        index.add(range(5000, SIZE), stored(self.vectors[5000:]))
        return index

    def check(self, index, mask=EVERYTHING, live=EVERYTHING):
        assert index._walk(self.queries[0], mask & live, 128) is not None
        assert top_ten_found(index, self.vectors * live[:, None], self.queries, mask) >= 0.95
        ids = index.search(self.queries[0], mask, 128)[0]
        assert (mask & live)[ids].sum() == len(set(ids)) == 128

    def test_it_answers_for_what_it_holds_and_a_scan_for_the_rest(self, index):
        self.check(index)
        self.check(index, np.arange(SIZE) % 4 > 0)
        index.optimize()
        assert len(index.save()["graph_ids"]) == SIZE
        self.check(index)

    def test_a_loaded_graph_is_put_together_only_for_a_process_that_keeps_searching(self, index):
        index.search(self.queries[0], EVERYTHING, 128)
        assert index._native is None
        assert top_ten_found(index, self.vectors, self.queries.repeat(2, axis=0), EVERYTHING) >= 0.95
        assert index._native is not None

    def test_a_narrow_filter_is_scanned(self, index):
        assert top_ten_found(index, self.vectors, self.queries, np.arange(SIZE) % 100 == 0) >= 0.95

    def test_a_filter_that_hides_the_neighbourhood_still_fills_the_limit(self, index):
        far = self.vectors @ self.queries[0] < 0.1
        ids, scores = index.search(self.queries[0], far, 128)
        assert far[ids].sum() == 128
        assert scores[:10] == pytest.approx(np.sort(self.vectors[far] @ self.queries[0])[:-11:-1], abs=0.01)

    def test_removed_nodes_leave_the_saved_graph_and_the_rest_still_works(self, index, saved):
        live = np.arange(SIZE) % 15 > 0
        live[saved["graph_ids"][saved["graph_levels"].argmax()]] = False  # Where every walk starts.
        live[4999:] = False
        self.check(index)
        index.remove(np.flatnonzero(~live).tolist(), stored(self.vectors[~live]))
        after = index.save()
        assert sorted(after["graph_ids"]) == np.flatnonzero(live[:5000]).tolist()
        assert after["graph_ground"].max() < len(after["graph_ids"])
        self.check(index, live=live)
        index.optimize()
        index = reloaded(index, graph_index())
        self.check(index, live=live)
        index.add(range(SIZE, SIZE + 200), stored(-self.vectors[:200]))
        index.optimize()
        assert index.search(-self.vectors[5], np.ones(SIZE + 200, bool), 1)[0].tolist() == [SIZE + 5]

    def test_a_worn_graph_is_dropped_and_built_again(self, index):
        live = np.arange(SIZE) % 3 > 0
        index.remove(np.flatnonzero(~live).tolist(), stored(self.vectors[~live]))
        assert "graph_ids" not in index.save()
        index.optimize()
        self.check(index, live=live)

    def test_flat_and_hnsw_load_each_other(self, index):
        flat = reloaded(index, FlatIndex(32))
        assert flat.fingerprint == index.fingerprint != FlatIndex(33).fingerprint
        for each in (flat, reloaded(flat, graph_index())):
            assert each.get(range(SIZE)) == stored(self.vectors)

    def test_vectors_with_no_clusters_get_a_wider_walk_or_a_scan(self):
        queries, vectors = np.split(unit(np.random.default_rng(0).standard_normal((SIZE + 30, 192))), [30])
        index = filled(graph_index(192), vectors)
        index.optimize()
        assert top_ten_found(index, vectors, queries, EVERYTHING) >= 0.95


def test_without_hnswlib_auto_is_flat_and_hnsw_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "hnswlib", None)
    for module in ("index", "graph"):
        monkeypatch.delitem(sys.modules, f"{hnsw.__name__}.{module}", raising=False)
    factories = hnsw.heedful_vector_indexes()
    assert type(factories["auto"](Settings(), 8)) is FlatIndex
    with pytest.raises(HeedfulError, match=r"heedful\[hnsw\]"):
        factories["hnsw"](Settings(), 8)

"""The flat index, with a graph over the vectors that were there at the last `optimize`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Arrays, Ids, Mask, Scores, Vector
from heedful_adapters.indexes.flat.index import FlatIndex
from heedful_adapters.indexes.hnsw.graph import Graph, empty_native, extend
from heedful_adapters.indexes.ranking import best

TAKES_OVER_AT = 120_000  # The two measure level at 100,000 vectors of 384 dimensions.
BREADTHS = (128, 256, 512)
WANTED_RECALL = 0.98
PROBES = 100
SCANS_FIRST = 32  # Rebuilding a loaded graph costs many scans, so a short-lived process only scans.
MAX_WEAR = 0.1  # The share of its nodes that a graph may lose and still be trusted.
MIN_ALLOWED = 0.5  # Under a narrower filter most of a walk is wasted.


class HnswIndex(FlatIndex):
    """It saves what the flat index saves and the graph besides, so each loads the other's arrays."""

    def __init__(self, dim: int, takes_over_at: int = TAKES_OVER_AT) -> None:
        super().__init__(dim)
        self._takes_over_at = takes_over_at
        self._searches = 0
        self._native: Any = None
        self._drop_graph()

    def remove(self, ids: Sequence[int], items: Sequence[Vector]) -> None:
        super().remove(ids, items)
        places = np.array(ids, np.intp)
        self._lost += int(self._linked[places[places < len(self._linked)]].sum())
        if self._lost > MAX_WEAR * len(self._linked_ids()):
            self._drop_graph()

    def optimize(self) -> None:
        """Link the vectors that the graph lacks, and measure how wide a walk must be to be right."""
        super().optimize()
        ids = self._vectors.present.nonzero()[0]
        if len(ids) < self._takes_over_at:
            return self._drop_graph()
        new = np.setdiff1d(ids, self._linked_ids(), assume_unique=True)
        if not len(new):
            return
        graph = self._live_graph()
        native = graph.native(self._vectors) if graph else empty_native(self._vectors.dim)
        # A linked vector is easier to find than a query is, so the probes are linked last.
        count = 0 if graph and len(new) < PROBES else min(PROBES, len(ids) // 2)
        probes = np.random.default_rng(0).choice(new, count, replace=False)
        extend(native, self._vectors, np.setdiff1d(new, probes, assume_unique=True))
        breadth = self._needed_breadth(native, probes) if count else self._breadth
        extend(native, self._vectors, probes)
        self._set_graph(Graph.of(native), breadth, self._lost)
        self._native = native if breadth else None

    def save(self) -> Arrays:
        if (graph := self._live_graph()) is None:
            return super().save()
        return {
            **super().save(),
            **graph.save(),
            "graph_state": np.array([self._breadth, self._lost], np.int64),
        }

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        if "graph_state" in arrays:
            self._set_graph(Graph.load(arrays), *arrays["graph_state"].tolist())

    def _candidates(
        self, query: NDArray[np.float32], allowed: Mask, limit: int, least: float
    ) -> tuple[Ids, Scores]:
        self._searches += 1
        worthwhile = self._native is not None or self._searches > SCANS_FIRST
        walked = self._walk(query, allowed, limit) if worthwhile else None
        if walked is None:
            return super()._candidates(query, allowed, limit, least)
        rest = allowed.copy()
        rest[: len(self._linked)] &= ~self._linked[: len(rest)]
        ids, scores = super()._candidates(query, rest, limit, least)
        return np.concatenate([walked, ids]), np.concatenate([self._vectors.cosines(query, walked), scores])

    def _walk(self, query: NDArray[np.float32], allowed: Mask, limit: int) -> Ids | None:
        """At least *limit* allowed ids from the graph, or None where a scan does better."""
        if self._graph is None or not self._breadth:
            return None
        size = len(self._graph.ids)
        share = np.count_nonzero(allowed[: len(self._linked)] & self._linked[: len(allowed)]) / size
        if share < MIN_ALLOWED:
            return None
        if self._native is None:
            self._native = self._graph.within(self._vectors).native(self._vectors)
        wanted = int(limit * 1.25 / share) + 8
        ids = _nearest(self._native, query, wanted, int(self._breadth / share))
        ids = ids[ids < len(allowed)]
        ids = ids[allowed[ids]]
        return ids if len(ids) >= limit else None

    def _needed_breadth(self, native: Any, probes: Ids) -> int:
        """The narrowest walk that finds the true top ten of *probes*, or 0 if none does."""
        others = self._vectors.present.copy()
        others[probes] = False
        ids = others.nonzero()[0]
        queries = self._vectors.floats(probes)
        truths = [best(ids, self._vectors.cosines(query, ids), 10)[1][-1] for query in queries]
        for breadth in BREADTHS:
            found = sum(
                np.count_nonzero(self._vectors.cosines(query, _nearest(native, query, 10, breadth)) >= tenth)
                for query, tenth in zip(queries, truths, strict=True)
            )
            if found >= WANTED_RECALL * 10 * len(probes):
                return breadth
        return 0

    def _linked_ids(self) -> Ids:
        return self._graph.ids if self._graph else np.zeros(0, np.uint32)

    def _live_graph(self) -> Graph | None:
        return self._graph.within(self._vectors) if self._graph else None

    def _set_graph(self, graph: Graph | None, breadth: int, lost: int) -> None:
        self._graph, self._breadth, self._lost = graph, breadth, lost
        self._native = None
        self._linked = np.zeros(len(self._vectors.present), np.bool_)
        self._linked[self._linked_ids()] = True

    def _drop_graph(self) -> None:
        self._set_graph(None, 0, 0)


def _nearest(native: Any, query: NDArray[np.float32], count: int, breadth: int) -> Ids:
    native.set_ef(breadth)
    try:
        ids: Ids = native.knn_query(query, k=count, num_threads=1)[0][0].astype(np.int64)
    except RuntimeError:  # Fewer than *count* nodes can be reached.
        return np.zeros(0, np.int64)
    return ids

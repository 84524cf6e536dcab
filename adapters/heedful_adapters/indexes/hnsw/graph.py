"""A graph as plain arrays, and the way to and from hnswlib's own.

hnswlib keeps a float copy of each vector and never lets go of a deleted one, and its state is meant for
pickle. So only the links are kept, and its index is put together from them and the stored vectors.
That state is private to hnswlib, which is why pyproject.toml sets an upper bound on its version.
"""

from typing import Any, Self

import attrs
import hnswlib
import numpy as np
from numpy.typing import NDArray

from heedful.ports import Arrays, Ids, Mask
from heedful_adapters.indexes.flat.vectors import Vectors

LINKS = 16
BUILD_BREADTH = 100
_CHUNK = 4096

Links = NDArray[np.uint32]  # A row is the number of links, then the nodes that they lead to.


@attrs.frozen(eq=False)
class Graph:
    ids: NDArray[np.uint32]  # By node.
    levels: NDArray[np.int32]  # By node: how many layers it has above the ground.
    ground: Links  # A row a node.
    upper: Links  # A row a level, node after node.

    @classmethod
    def of(cls, native: Any) -> Self:
        state = native.__getstate__()[0]
        size = state["cur_element_count"]
        nodes = state["data_level0"].view(_node_layout(native.dim))[:size]
        upper = state["link_lists"].view(np.uint32).reshape(-1, 1 + LINKS)
        ids = nodes["id"].astype(np.uint32)
        return cls(ids, state["element_levels"][:size].copy(), nodes["links"].copy(), upper.copy())

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        ground = arrays["graph_ground"].reshape(-1, 1 + 2 * LINKS)
        upper = arrays["graph_upper"].reshape(-1, 1 + LINKS)
        return cls(arrays["graph_ids"], arrays["graph_levels"], ground, upper)

    def save(self) -> Arrays:
        return {f"graph_{name}": values.ravel() for name, values in attrs.asdict(self).items()}

    def within(self, vectors: Vectors) -> "Graph":
        """The graph of the nodes still in *vectors*, with no trace of the others."""
        kept = vectors.holds(self.ids)
        if kept.all():
            return self
        ground, upper = self.ground[kept], self.upper[kept.repeat(self.levels)]
        return Graph(self.ids[kept], self.levels[kept], _relinked(ground, kept), _relinked(upper, kept))

    def native(self, vectors: Vectors) -> Any:
        """hnswlib's index for this graph, which has a node or more, all of them in *vectors*."""
        size = len(self.ids)
        nodes = np.empty(size, _node_layout(vectors.dim))
        nodes["links"], nodes["id"] = self.ground, self.ids
        for start in range(0, size, _CHUNK):
            nodes["vector"][start : start + _CHUNK] = vectors.floats(self.ids[start : start + _CHUNK])
        state = empty_native(vectors.dim).__getstate__()[0] | {
            "max_elements": size,
            "cur_element_count": size,
            "ep_added": True,
            "max_level": int(self.levels.max()),
            "enterpoint_node": int(self.levels.argmax()),
            "label_lookup_external": self.ids.astype(np.uint64),
            "label_lookup_internal": np.arange(size, dtype=np.uint32),
            "element_levels": self.levels,
            "data_level0": nodes.view(np.int8),
            "link_lists": self.upper.ravel().view(np.int8),
        }
        return hnswlib.Index(state)


def empty_native(dim: int) -> Any:
    native = hnswlib.Index("ip", dim)
    native.init_index(1, M=LINKS, ef_construction=BUILD_BREADTH)
    return native


def extend(native: Any, vectors: Vectors, ids: Ids) -> None:
    native.resize_index(max(1, native.element_count + len(ids)))
    for start in range(0, len(ids), _CHUNK):
        native.add_items(vectors.floats(ids[start : start + _CHUNK]), ids[start : start + _CHUNK])


def _node_layout(dim: int) -> np.dtype[np.void]:
    return np.dtype([("links", np.uint32, 1 + 2 * LINKS), ("vector", np.float32, (dim,)), ("id", np.uint64)])


def _relinked(rows: Links, kept: Mask) -> Links:
    """The *rows* without their links to dropped nodes, and with the other nodes numbered afresh."""
    counts, targets = rows[:, :1], rows[:, 1:]
    slots = np.arange(targets.shape[1])
    stays = (slots < counts) & kept.take(targets, mode="clip")
    relinked = np.zeros_like(rows)
    relinked[:, 0] = stays.sum(axis=1)
    relinked[:, 1:][slots < relinked[:, :1]] = (kept.cumsum() - 1)[targets[stays]]
    return relinked

"""The stored vectors: int8 codes, with a scale and sign bits for each id."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Arrays, Ids, Mask, Scores, Vector

_CHUNK_CELLS = 2**17  # As float32 this stays in the cache, and is too little for BLAS to start threads.
_FEW_CELLS = 2**21  # Up to this many, the codes are also kept as float32, which takes 8 MB.


class Vectors:
    """Saved codes stay where they are, mapped. Added ones follow them in a buffer of their own."""

    def __init__(self, dim: int) -> None:
        self.dim = dim
        self._saved = np.zeros((0, dim), np.int8)
        self._added = bytearray()
        # These go by id, with spare capacity.
        self.present = np.zeros(0, np.bool_)
        self.signs = np.zeros((math.ceil(dim / 64), 0), np.uint64)
        self._rows = np.zeros(0, np.uint32)
        self._scales = np.zeros(0, np.float64)
        self._borrowed = False
        self._all_floats: NDArray[np.float32] | None = None

    def add(self, ids: Sequence[int], items: Sequence[Vector]) -> None:
        if not len(ids):
            return
        if self._borrowed or ids[-1] >= len(self.present):
            self._grow(int(ids[-1]) + 1)
        places = np.array(ids)
        codes = b"".join([item.codes for item in items])
        self.signs[:, places] = sign_words(np.frombuffer(codes, np.int8).reshape(len(ids), self.dim)).T
        self._scales[places] = [item.scale for item in items]
        first = len(self._saved) + len(self._added) // self.dim
        self._rows[places] = np.arange(first, first + len(ids))
        self._added += codes
        self._all_floats = None
        self.present[places] = True

    def remove(self, ids: Sequence[int]) -> None:
        if self._borrowed:
            self._grow(0)
        places = np.array(ids, np.intp)
        self.present[places] = self._scales[places] = self.signs[:, places] = 0

    def get(self, ids: Sequence[int]) -> list[Vector]:
        places = np.array(ids, np.intp)
        return list(map(Vector, map(bytes, self._codes(places)), self._scales[places].tolist()))

    def floats(self, ids: Ids) -> NDArray[np.float32]:
        return np.multiply(self._codes(ids), self._scales[ids, None], dtype=np.float32)

    def holds(self, ids: Ids) -> Mask:
        held = ids < len(self.present)
        held[held] = self.present[ids[held]]
        return held

    def cosines(self, query: NDArray[np.float32], ids: Ids) -> Scores:
        """The query's cosine to each of *ids*, the same to the last bit however they are grouped.

        BLAS sums in an order of its own. So the query is rounded to whole numbers, small enough that
        float32 holds every partial sum exactly. That moves a cosine far less than the int8 codes do.
        """
        steps = 2**24 / (128 * math.sqrt(self.dim)) - math.sqrt(self.dim)
        whole = np.rint(query * steps).astype(np.float32)
        return self._products(whole, ids) * self._scales.take(ids) / steps

    def save(self) -> Arrays:
        ids = self.present.nonzero()[0]
        end = ids[-1] + 1 if len(ids) else 0
        return {
            "codes": (self._saved if self._borrowed else self._codes(ids)).ravel(),
            "present": self.present[:end].astype(np.uint8),
            "scales": self._scales[:end].copy(),
            "signs": self.signs[:, :end].flatten(),
        }

    def load(self, arrays: Arrays) -> None:
        self._saved = arrays["codes"].reshape(-1, self.dim)
        self._added, self._all_floats = bytearray(), None
        self.present = arrays["present"].view(np.bool_)
        self.signs = arrays["signs"].reshape(len(self.signs), len(self.present))
        self._rows = self.present.cumsum(dtype=np.uint32) - self.present
        self._scales = arrays["scales"]
        self._borrowed = True

    def _products(self, query: NDArray[np.float32], ids: Ids) -> Scores:
        step, cells = _CHUNK_CELLS // self.dim, self._saved.size + len(self._added)
        if 0 < cells <= min(_FEW_CELLS, 2 * len(ids) * self.dim):
            if self._all_floats is None:
                added = np.frombuffer(self._added, np.int8).reshape(-1, self.dim)
                self._all_floats = np.concatenate((self._saved, added), dtype=np.float32)
            rows = self._all_floats
            every = [rows[start : start + step] @ query for start in range(0, len(rows), step)]
            return np.concatenate(every).take(self._rows.take(ids))
        products = np.empty(len(ids))
        for start in range(0, len(ids), step):
            products[start : start + step] = self._codes(ids[start : start + step]).astype(np.float32) @ query
        return products

    def _codes(self, ids: Ids) -> NDArray[np.int8]:
        rows = self._rows.take(ids)
        if not self._added:
            return self._saved.take(rows, axis=0)
        if not len(self._saved):
            return self._added_codes(rows)
        codes = self._saved.take(rows, axis=0, mode="clip")
        added = (rows >= len(self._saved)).nonzero()[0]
        codes[added] = self._added_codes(rows[added] - len(self._saved))
        return codes

    def _added_codes(self, rows: Ids) -> NDArray[np.int8]:
        # No view is kept: a buffer that is viewed cannot grow.
        return np.frombuffer(self._added, np.int8).reshape(-1, self.dim).take(rows, axis=0)

    def _grow(self, needed: int) -> None:
        capacity = max(needed, len(self.present)) * 9 // 8 + 256
        self.present, self.signs = _widened(self.present, capacity), _widened(self.signs, capacity)
        self._rows, self._scales = _widened(self._rows, capacity), _widened(self._scales, capacity)
        self._borrowed = False


def sign_words(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    """For each row, one bit a component that says whether it is positive."""
    bits = np.packbits(vectors > 0, axis=1)
    return _widened(bits, math.ceil(bits.shape[1] / 8) * 8).view(np.uint64)


def _widened(values: NDArray[Any], width: int) -> NDArray[Any]:
    wider = np.zeros((*values.shape[:-1], width), values.dtype)
    wider[..., : values.shape[-1]] = values
    return wider

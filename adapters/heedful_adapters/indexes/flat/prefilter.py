"""Scoring only the vectors whose signs mostly agree with the query's.

How well signs foretell a cosine depends on the data, so the shortlist is not of a fixed size. It widens
until it reaches well past the agreement of the best vectors found. Where signs say little (few
dimensions, no clusters, every component positive) it grows toward a full scan: slower, and still right.
"""

import math

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Ids, Mask, Scores
from heedful_adapters.indexes.flat.vectors import Vectors, sign_words
from heedful_adapters.indexes.ranking import best, floor_under

SHORTLIST = 256
DEVIATIONS = 2.25
_PIECE = 2**14  # Ids at a time, so that the work stays in the cache.
_GAUGE = slice(4, 10)  # The ranks that show how far down a top ten may lie; the first few may be twins.


def shortlist(
    vectors: Vectors, query: NDArray[np.float32], allowed: Mask, limit: int, least: float
) -> tuple[Ids, Scores]:
    """At least *limit* of the *allowed* ids, of which there are many more, with their cosines.

    It does not widen for those whose cosine is under *least*.
    """
    lowest = _lowest_likely([round(1 + vectors.dim * (1 - math.acos(least) / math.pi))], vectors.dim)
    agreement = _agreement(vectors, query, allowed)
    size = max(SHORTLIST, 2 * limit)
    ids = (agreement >= max(1, math.ceil(floor_under(agreement, size)))).nonzero()[0]
    agreed = agreement.take(ids)
    floor = int(np.sort(agreed, kind="stable")[-size])
    ids = ids[agreed >= floor]
    scores = vectors.cosines(query, ids)
    while True:
        gauge = agreement.take(best(ids, scores, _GAUGE.stop)[0][_GAUGE]).tolist()
        wanted = max(lowest, _lowest_likely(gauge, vectors.dim))
        if wanted >= floor:
            return ids, scores
        more = ((agreement >= wanted) & (agreement < floor)).nonzero()[0]
        ids, scores = np.concatenate([ids, more]), np.concatenate([scores, vectors.cosines(query, more)])
        floor = wanted


def _agreement(vectors: Vectors, query: NDArray[np.float32], allowed: Mask) -> NDArray[np.uint16]:
    """By id, one more than the number of signs shared with the query; 0 where it is not allowed."""
    agreement = np.full(len(allowed), vectors.dim + 1, np.uint16)
    signs, words = vectors.signs[:, : len(allowed)], sign_words(query[None]).T
    for start in range(0, len(allowed), _PIECE):
        differing = np.bitwise_count(signs[:, start : start + _PIECE] ^ words)
        agreement[start : start + _PIECE] -= differing.sum(axis=0, dtype=np.uint16)
    agreement *= allowed
    return agreement


def _lowest_likely(agreements: list[int], dim: int) -> int:
    """The least agreement to expect of a vector that is as near as those with these *agreements*."""
    mean = sum(agreements) / len(agreements)
    seen = sum((agreement - mean) ** 2 for agreement in agreements) / len(agreements)
    binomial = mean * (1 - mean / (dim + 2))
    return max(1, int(mean - DEVIATIONS * math.sqrt(max(seen, binomial))))

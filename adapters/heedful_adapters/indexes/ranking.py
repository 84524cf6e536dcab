"""The order that every index answers in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Ids, Scores


def best(ids: Ids, scores: Scores, limit: int) -> tuple[Ids, Scores]:
    """The first *limit* of *ids*, by score and then by id."""
    if 0 < 2 * limit < len(ids):
        kept = (scores >= floor_under(scores, limit)).nonzero()[0]
        ids, scores = ids.take(kept), scores.take(kept)
    order = np.lexsort((ids, -scores))[:limit]
    return ids.take(order), scores.take(order)


def floor_under(values: NDArray[Any], k: int) -> float:
    """A number that at least *k* of *values* reach, and not many more. There are at least *k*."""
    groups = max(4 * k, 512)
    if len(values) >= 4 * groups:  # The largest of each group will do, and is far quicker to find.
        values = values[: len(values) - len(values) % groups].reshape(-1, groups).max(axis=0)
    rough = values.astype(np.float32)
    rough.partition(-k)
    kth = float(rough[-k])
    return kth - abs(kth) * 2**-22 - 2**-126  # Allows for the rounding to 32 bits.

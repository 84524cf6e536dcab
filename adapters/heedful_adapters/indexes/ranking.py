"""The order that every index answers in."""

import numpy as np

from heedful.ports import Ids, Scores


def best(ids: Ids, scores: Scores, limit: int) -> tuple[Ids, Scores]:
    """The first *limit* of ascending *ids*, by score and then by id."""
    if 0 < 2 * limit < len(ids):
        kept = (scores >= np.partition(scores, -limit)[-limit]).nonzero()[0]
        ids, scores = ids.take(kept), scores.take(kept)
    order = (-scores).argsort(kind="stable")[:limit]
    return ids.take(order), scores.take(order)

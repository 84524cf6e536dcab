"""The semantic source: facts whose vectors point the query's way."""

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Mask, VectorIndex
from heedful.recall.scores import NOTHING, Scored

# A very short query has a low cosine even with its answer. So when fewer facts than this are above
# the floor, the floor is lowered to admit up to this many.
_GUESSES = 2
_CLEAR_LEAD = 0.2  # The nearest fact scores a full 1 only if its cosine is this far above the floor.
_LEAST_LEAD = 0.01
_MERE_MENTION = 0.3
_MOST_REGAINED = 2.0


def nearest(index: VectorIndex, vector: NDArray[np.float32], mask: Mask, limit: int, floor: float) -> Scored:
    """The nearest facts with a cosine above *floor*, scored by their lead over the rest."""
    ids, cosines = index.search(vector, mask, limit)
    if not len(ids):
        return NOTHING
    count = int(np.count_nonzero(cosines > floor))
    if count == limit:  # This model gives unrelated texts a high cosine, so measure from the last.
        floor = float(cosines[-1])
    elif count < _GUESSES:
        floor = min(floor, max(floor / 3, float(cosines[0]) * 0.4))
        count = int(np.count_nonzero(cosines[:_GUESSES] > floor))
    leads = cosines[:count].astype(np.float64) - (floor - _LEAST_LEAD)
    return Scored(ids[:count].astype(np.intp, copy=False), leads / leads.max(initial=_CLEAR_LEAD))


def discount(near: Scored, strangers: Mask) -> Scored:
    """Lower the scores of *strangers*, and scale all scores up so that the best stays as it was.

    A name in a query draws its vector toward any text that mentions the name, whatever it says.
    """
    if not strangers.any():
        return near
    scores = np.where(strangers, _MERE_MENTION * near.scores, near.scores)
    return Scored(near.ids, scores * min(_MOST_REGAINED, near.scores.max() / scores.max()))

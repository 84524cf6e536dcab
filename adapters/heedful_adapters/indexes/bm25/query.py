"""Scoring one query, exactly, while reading as little as it can.

Rare terms name the candidates, and frequent terms add their share from columns. Facts that hold only
frequent terms are looked at only when one of them could still be among the best.

Each term's share is rounded up to a whole number of small units. Whole numbers sum alike in any
order, so a score is the same to the last bit whichever path computed it.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Ids, Mask, Scores
from heedful_adapters.indexes.bm25.columns import Column, Columns, Norm, contenders
from heedful_adapters.indexes.bm25.postings import COUNT_BITS, ID_BITS, MAX_COUNT, Postings, TermPostings
from heedful_adapters.indexes.ranking import floor_under

FREQUENT_SHARE = 1 / 40
FREQUENT_FLOOR = 512
MAX_FREQUENT_TERMS = 16
FEW_ALLOWED = 2048
_SHARE_BITS = 63 - ID_BITS
# These are arrays, since numpy takes as long to convert a Python number as to work on a thousand.
_COUNT_SHIFT, _COUNT_MASK = np.array(COUNT_BITS), np.array(MAX_COUNT)
_SHARE_SHIFT, _SHARE_MASK = np.array(_SHARE_BITS), np.array(2**_SHARE_BITS - 1)
_ID_SHIFT, _ID_MASK = np.array(ID_BITS), np.array(2**ID_BITS - 1)
_CELL_COUNT_MASK = np.array(MAX_COUNT, np.uint16)

Units = NDArray[np.int64]


class Query:
    def __init__(
        self,
        weights: Mapping[str, float],
        postings: Postings,
        columns: Columns,
        lengths: NDArray[np.uint32],
        *,
        size: int,
        k1: float,
        norm: Norm,
    ) -> None:
        self._lengths = lengths
        self._norm = norm
        terms = []
        total = 0.0
        for term, weight in weights.items():
            if weight > 0 and (found := postings.of(term)):
                weight = float(weight) * (k1 + 1) * math.log((size + 1) / (len(found) + 0.5))
                terms.append((len(found), term, weight, found))
                total += weight
        self._unit = unit = math.ldexp(2.0, math.frexp(total)[1] - _SHARE_BITS)  # So that sums fit too.

        self._columns: list[Column] = []
        self._column_weights: list[float] = []
        self._rare: list[TermPostings] = []
        self._rare_weights: list[float] = []
        many = max(FREQUENT_FLOOR, size * FREQUENT_SHARE)
        terms.sort(reverse=True)
        for holders, term, weight, found in terms:
            if holders > many and len(self._columns) < MAX_FREQUENT_TERMS:
                self._columns.append(columns.of(term))
                self._column_weights.append(weight / unit)
            else:
                self._rare.append(found)
                self._rare_weights.append(weight / unit)

    def search(self, mask: Mask, limit: int) -> tuple[Ids, Scores]:
        ids, scores = self._rare_scores(mask)
        if self._columns:
            ids, scores = self._with_frequent_terms(ids, scores, mask[: len(self._lengths)], limit)
        # Score and id in one number, which sorts several times as fast as the two apart.
        keys = ids - (scores << _ID_SHIFT)
        if len(keys) > 2 * limit:
            keys.partition(limit)
            keys = keys[:limit]
        keys.sort()
        keys = keys[:limit]
        return keys & _ID_MASK, (keys >> _ID_SHIFT).astype(np.float64) * -self._unit

    def score(self, ids: Ids) -> Scores:
        ids = np.minimum(ids, len(self._lengths) - 1, dtype=np.intp)  # No fact has the last place.
        scores = self._frequent_scores(ids) if self._columns else np.zeros(len(ids), np.int64)
        if self._rare:
            mask = np.zeros(len(self._lengths), np.bool_)
            mask[ids] = True
            matched, rare_scores = self._rare_scores(mask)
            if len(matched):
                places = matched[:-1].searchsorted(ids)
                scores += rare_scores[places] * (matched[places] == ids)
        return scores.astype(np.float64) * self._unit

    def _with_frequent_terms(self, ids: Ids, scores: Units, mask: Mask, limit: int) -> tuple[Ids, Units]:
        reach = sum(self._column_weights) + len(self._columns)  # The most that they can add.
        floor = floor_under(scores, limit) if len(ids) >= limit else 0.0
        if floor > reach:
            close = (scores >= floor - reach).nonzero()[0]
            ids = ids[close]
            return ids, scores[close] + self._frequent_scores(ids)

        if np.count_nonzero(mask) <= max(FEW_ALLOWED, limit):
            others = mask.copy()
        else:
            others = contenders(self._columns, self._column_weights, mask, limit)
        others[ids] = False
        ids = np.concatenate([ids, others.nonzero()[0]])
        totals = self._frequent_scores(ids)
        totals[: len(scores)] += scores
        return (ids, totals) if totals.all() else (ids[totals > 0], totals[totals > 0])

    def _rare_scores(self, mask: Mask) -> tuple[Ids, Units]:
        """The allowed ids that hold a rare term, ascending, and what those terms give them."""
        postings = np.frombuffer(b"".join(self._rare), np.uint32).astype(np.int64)
        weights = np.array(self._rare_weights).repeat(list(map(len, self._rare)))
        ids = postings >> _COUNT_SHIFT
        if len(allowed := mask.take(ids).nonzero()[0]) < len(ids):
            ids, postings, weights = ids.take(allowed), postings.take(allowed), weights.take(allowed)
        shares = _shares(postings & _COUNT_MASK, self._norms(ids), weights)
        if len(self._rare) == 1 or not len(ids):
            return ids, shares

        # One sort of id and share together brings each fact's shares side by side.
        keys = ids << _SHARE_SHIFT
        keys |= shares
        keys.sort(kind="stable")  # Merges the terms' ascending runs.
        ids = keys >> _SHARE_SHIFT
        keys &= _SHARE_MASK
        last = np.empty(len(ids), np.bool_)
        last[-1] = True
        np.not_equal(ids[1:], ids[:-1], out=last[:-1])
        ends = last.nonzero()[0]
        running = keys.cumsum().take(ends)
        scores = running.copy()
        scores[1:] -= running[:-1]
        return ids.take(ends), scores

    def _frequent_scores(self, ids: Ids) -> Units:
        norms, scores = self._norms(ids), np.zeros(len(ids), np.int64)
        for column, weight in zip(self._columns, self._column_weights, strict=True):
            scores += _shares(column.take(ids) & _CELL_COUNT_MASK, norms, weight)
        return scores

    def _norms(self, ids: Ids) -> Scores:
        norms = self._lengths.take(ids).astype(np.float64)
        norms *= self._norm.slope
        norms += self._norm.base
        return norms


def _shares(counts: NDArray[Any], norms: Scores, weights: Scores | float) -> Units:
    shares = counts.astype(np.float64)
    shares /= shares + norms
    shares *= weights
    return np.ceil(shares, out=shares).astype(np.int64)

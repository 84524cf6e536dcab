"""The lexical source: facts that share words with the query."""

from collections.abc import Callable

import numpy as np

from heedful.facts.knowledge import Knowledge
from heedful.ports import Ids, Mask
from heedful.recall.scores import NOTHING, Floats, Scored
from heedful.text.words import STOP_WEIGHT


class Lexical:
    """One query's search. Stop words order what other words find, and find facts only when alone."""

    def __init__(self, knowledge: Knowledge, query: str, mask: Mask, limit: int) -> None:
        self._index, self._analyzer, self._limit = knowledge.text_index, knowledge.analyzer, limit
        self.terms: dict[str, float] = {}
        stop_words: dict[str, float] = {}
        for term, weight in self._analyzer.query(query).items():
            (self.terms if weight > STOP_WEIGHT else stop_words)[term] = weight
        self._content, self._stop_words = (self.terms, stop_words) if self.terms else (stop_words, {})
        self.ids, self._scores = self._index.search(self._content, mask, limit)

    @property
    def cut(self) -> bool:
        """Whether more facts may match than the search offered."""
        return len(self.ids) >= self._limit

    def could_rise(self, boost: float, k: int, boosts_of: Callable[[Ids], Floats]) -> bool:
        """Whether a fact past the limit could reach the best *k*, if its score were multiplied by *boost*."""
        boosted = self._scores * boosts_of(self.ids)
        return int(np.count_nonzero(boosted >= self._scores[self._limit - 1] * boost)) < k

    def look_among(self, mask: Mask) -> None:
        """Take in the best of *mask* too, however they rank among all facts."""
        mask[self.ids] = False
        ids, scores = self._index.search(self._content, mask, self._limit)
        self.ids, self._scores = np.concatenate((self.ids, ids)), np.concatenate((self._scores, scores))

    def matches_any(self, text: str) -> bool:
        """Whether a fact that was found has a word of *text*, stop words aside."""
        terms = {term: weight for term, weight in self._analyzer.query(text).items() if weight > STOP_WEIGHT}
        return bool(self._index.score(terms, self.ids).any())

    def scores_of(self, ids: Ids) -> Floats:
        """Those of rows of the mask, less the stop words' share. A search that was not cut has them all."""
        if self.cut:
            return self._index.score(self._content, ids)
        known = dict(zip(self.ids.tolist(), self._scores.tolist(), strict=True))
        return np.array([known.get(id, 0.0) for id in ids.tolist()])

    def found(self, best: float = 1.0) -> Scored:
        """The facts found, scaled so that the first scores *best*."""
        ids: Ids = self.ids.astype(np.intp, copy=False)
        if not len(ids):
            return NOTHING
        scores = self._scores.astype(np.float64)
        if self._stop_words:
            scores += self._index.score(self._stop_words, ids)
        scores *= best / scores[scores.argmax()]
        return Scored(ids, scores)

"""Compares a query's words with facts' words, through the table of word vectors."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from heedful.ports import Ids
from heedful.recall.learned.query import Word
from heedful.recall.learned.reading import END, Texts
from heedful.recall.scores import Floats
from heedful.text import word_table

_PADDING = 25.0  # As if each fact had one more rare word, so that a fact of one word does not score too much.
_PIECE = 192  # Rows at a time. BLAS multiplies small matrices where they lie, and starts no threads.
_MANY_FACTS = 50  # Fewer say little about what is usual.


class Meanings:
    """The words of some facts, with their vectors. Each is looked up once, however many facts have it."""

    def __init__(self, texts: Texts) -> None:
        counts = np.bincount(texts.words)
        present = np.flatnonzero(counts > 0)
        places = np.empty(len(counts), np.intp)
        places[present] = np.arange(len(present))
        self._words = places.take(texts.words)
        self._runs = np.concatenate(([0], np.flatnonzero(texts.words == END) + 1))
        self._starts = self._runs[:-1:2]  # Where each fact's words start.
        # A word's vector is its row times its scale. Scaling the products instead saves a pass over the rows.
        self._rows, self._scales = word_table.unscaled(present)
        self._scales[END] = 0

        facts, holders = len(self._starts), counts[present].astype(np.float32)
        self._idf = np.maximum(np.log((facts + 1) / (holders + 0.5)), 0)
        self._weights = self._idf * self._scales
        self._lengths = np.sqrt(self._per_fact(self._idf**2) + _PADDING)
        # What all the facts are about tells none from another, so it is taken out of each direction.
        self._usual = _unit((holders * self._weights) @ self._rows) * min(1, facts / _MANY_FACTS) ** 0.5
        self._toward_usual = self._rows @ self._usual * self._scales

    def cosines(self, words: Sequence[Word]) -> Floats:
        """A row for each of *words*, with its cosine with each word of the facts."""
        ours, rows = np.ascontiguousarray(_vectors_of(words).T), self._rows
        products = [rows[start : start + _PIECE] @ ours for start in range(0, len(rows), _PIECE)]
        return np.multiply(np.concatenate(products).T, self._scales, order="C")

    def nearest(self, cosines: Floats) -> tuple[Floats, Floats]:
        """Each row's best cosine in each fact's statements, and in its questions."""
        best = np.maximum.reduceat(cosines.take(self._words, axis=1), self._runs[:-1], axis=1)
        return best[:, ::2], best[:, 1::2]

    def topic(self, words: Sequence[Word], cosines: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """How near the weighted sum of *words* is to each fact as a whole, and to its most telling word."""
        direction = weights @ _vectors_of(words)
        shares = weights @ cosines - self._toward_usual * (direction @ self._usual)
        shares = (shares * self._idf / _length(direction)).take(self._words)
        telling = np.maximum.reduceat(shares, self._starts) / (self._idf.max() + 1e-9)
        return np.add.reduceat(shares, self._starts) / self._lengths, telling

    def likeness(self, rows: Ids) -> Floats:
        """How near each fact is to the facts at *rows*, taken together."""
        direction = np.zeros(word_table.DIMENSIONS, np.float32)
        for row in rows.tolist():
            words = self._words[self._runs[2 * row] : self._runs[2 * row + 2]]
            direction += self._weights[words] @ self._rows[words] / self._lengths[row]
        direction = _unit(direction)
        direction -= self._usual * (direction @ self._usual)
        likeness: Floats = self._per_fact(self._rows @ direction * self._weights) / self._lengths
        return likeness

    @cached_property
    def new_words(self) -> Floats:
        """How many of each fact's words no fact before it has."""
        first = np.full(len(self._rows), len(self._words))
        np.minimum.at(first, self._words, np.arange(len(self._words)))
        is_first = np.zeros(len(self._words), np.float32)
        is_first[first[END + 1 :]] = 1
        return np.add.reduceat(is_first, self._starts)

    def _per_fact(self, by_word: Floats) -> Floats:
        return np.add.reduceat(by_word.take(self._words), self._starts)


def _vectors_of(words: Sequence[Word]) -> Floats:
    vectors = word_table.take(np.array([word.number or 0 for word in words]))
    vectors[[word.number is None for word in words]] = 0
    return vectors


def _length(vector: Floats) -> float:
    return math.sqrt(vector @ vector) + 1e-9


def _unit(vector: Floats) -> Floats:
    return vector / _length(vector)

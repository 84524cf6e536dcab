"""Compares a query's words with facts' words, through the table of word vectors."""

import attrs
import numpy as np

from heedful.recall.learned.query import Word
from heedful.recall.learned.reading import END, Texts
from heedful.recall.scores import Floats
from heedful.text import word_table

_PADDING = 25.0  # As if each fact had one more rare word, so that a fact of one word does not score too much.


@attrs.frozen(kw_only=True)
class Meaning:
    """*stated* and *asked* have a row for each word of the query, and a column for each fact.

    They hold the word's best cosine with a word of the fact's statements, and of its questions.
    *whole* is about the cosine between all of the query and all of a fact.
    """

    stated: Floats
    asked: Floats
    whole: Floats


def compare(words: list[Word], weights: Floats, texts: Texts) -> Meaning:
    """*weights* says how much each of *words* counts in the whole."""
    counts = np.bincount(texts.words)
    present = np.flatnonzero(counts > 0)  # Each word is compared once, however many facts have it.
    places = np.empty(len(counts), np.intp)
    places[present] = np.arange(len(present))
    tokens = places.take(texts.words)
    runs = np.concatenate(([0], np.flatnonzero(texts.words == END)[:-1] + 1))

    theirs = word_table.take(present)
    theirs[END] = 0
    ours = word_table.take(np.array([word.number or 0 for word in words]))
    ours[[word.number is None for word in words]] = 0
    idf = np.log((len(runs) / 2 + 1) / (counts[present] + 0.5)).clip(0).astype(np.float32)
    # What all the facts are about tells none from another, so that direction is taken out of the query.
    usual = _unit((counts[present] * idf).astype(np.float32) @ theirs)
    topic = weights.astype(np.float32) @ ours
    topic = _unit(topic - usual * (topic @ usual) * min(1, len(runs) / 100))

    cosines = theirs @ np.vstack((ours, topic)).T
    per_token = np.ascontiguousarray(cosines[:, :-1].T).take(tokens, axis=1)
    best = np.maximum.reduceat(per_token, runs, axis=1)
    lengths = np.sqrt(np.add.reduceat((idf**2).take(tokens), runs[::2]) + _PADDING)
    whole = np.add.reduceat((cosines[:, -1] * idf).take(tokens), runs[::2]) / lengths
    return Meaning(stated=best[:, ::2], asked=best[:, 1::2], whole=whole)


def _unit(vector: Floats) -> Floats:
    return vector / (np.sqrt(vector @ vector) + 1e-9)

"""What ranking and linking know of each statement, which is a fact or a user's kept turn."""

from collections.abc import Callable, Mapping, Sequence
from zlib import crc32

import attrs
import numpy as np

from heedful.facts.columns import NONE, Column
from heedful.facts.encodings import WIDTH, Vectors
from heedful.facts.knowledge import Knowledge
from heedful.ports import Ids, Mask, Vector
from heedful.recall import topics
from heedful.recall.scores import union
from heedful.recall.temporal import newest
from heedful.text.languages import STOP_WORDS
from heedful.text.words import words

_BUCKETS = 256
_STEM = 5
_MOST_CACHED = 8192
# Up to so many statements, all are compared: of those that are stored encoded, and of those that are not.
ALL_ENCODED, ALL_UNENCODED = 512, 256
NEWEST = 32  # Of more, so many of the newest are.
LARGE = 10_000  # Past so many unencoded rows, or facts of one load, a call looks at less.


class Unencoded(Exception):
    """These *texts*, by id, must be encoded first. That is done with no lock held."""

    def __init__(self, texts: dict[int, str]) -> None:
        self.texts = texts


@attrs.frozen(kw_only=True)
class Statements:
    """Arrays that run parallel to *ids*."""

    ids: Ids
    _rows: Vectors

    @property
    def vectors(self) -> Vectors:
        return self._rows[:, :WIDTH]

    @property
    def topics(self) -> Vectors:
        return self._rows[:, WIDTH : -_BUCKETS - 1]

    @property
    def change(self) -> Vectors:
        """The logarithm of the probability that it tells of a change."""
        return self._rows[:, -1]

    def take(self, places: Ids | slice) -> "Statements":
        return Statements(ids=self.ids[places], rows=self._rows[places])

    def likeness(self, others: "Statements", topic: float, word: float) -> Vectors:
        """A row for each: its cosines with the *others*, plus these shares of the topics and the words."""
        own = self._rows[:, :-1].copy()
        own[:, WIDTH:-_BUCKETS] *= topic
        own[:, -_BUCKETS:] *= word
        products: Vectors = np.vecdot(own[:, None], others._rows[:, :-1])  # Unlike `@`, it starts no threads.
        return products


@attrs.define
class _Cache:
    places: Column = attrs.Factory(lambda: Column(np.int32))  # By id. The first row is never used.
    rows: Vectors = attrs.Factory(lambda: _rows({}, {}))
    used: int = 1

    def add(self, ids: list[int], rows: Vectors) -> None:
        start, self.used = self.used, self.used + len(ids)
        if self.used > len(self.rows):
            self.rows = np.concatenate((self.rows[:start], np.zeros((self.used, rows.shape[1]), np.float32)))
        self.rows[start : self.used] = rows
        self.places[ids] = range(start, self.used)


def read(knowledge: Knowledge, ids: Ids) -> Statements:
    """Raises `Unencoded` if the encoder has yet to read any of *ids*."""
    cache = knowledge.derived(_Cache)
    if cache.used > _MOST_CACHED:
        cache.places[:], cache.used = 0, 1
    cache.places.fill(len(knowledge.facts) - len(cache.places.values), 0)
    if new := ids[cache.places.values[ids] == 0].tolist():
        texts = knowledge.encodings.texts(new)
        known = knowledge.encodings.get(new)
        if lacking := {id: text for id, text in texts.items() if id not in known}:
            raise Unencoded(lacking)
        cache.add(list(texts), _rows(texts, known))
    return Statements(ids=ids, rows=cache.rows.take(cache.places.values[ids], axis=0))


def spoken(knowledge: Knowledge, mask: Mask) -> Mask:
    """The statements among the rows of *mask*."""
    own: Mask = mask & ~knowledge.facts.reply.values
    return own


def are_few(mask: Mask) -> bool:
    """Whether all these statements are compared, encoded or not."""
    return int(np.count_nonzero(mask)) <= ALL_UNENCODED


def newest_unencoded(knowledge: Knowledge, mask: Mask, unencoded: Mask) -> Ids:
    """Each turn stores the encodings of these, so the next takes others, until all are encoded.

    In a large memory that would slow thousands of turns, so there they must be among the newest of all.
    """
    if np.count_nonzero(unencoded) <= LARGE:
        return newest(unencoded, NEWEST)
    is_written = knowledge.facts.activity.values == NONE
    ids = union([newest(mask, NEWEST), newest(mask & is_written, NEWEST)])
    own: Ids = ids[unencoded[ids]]
    return own


def chosen(mask: Mask, most: int, pick: Callable[[Mask], list[Ids]]) -> list[Ids]:
    """All of *mask* if that is at most so many, and else those that *pick* gives. It bounds a call's cost."""
    return [mask.nonzero()[0]] if np.count_nonzero(mask) <= most else pick(mask)


def _rows(texts: Mapping[int, str], known: Mapping[int, Vector]) -> Vectors:
    codes = np.frombuffer(b"".join(known[id].codes for id in texts), np.int8).reshape(-1, WIDTH)
    vectors = codes * np.array([known[id].scale for id in texts], np.float32)[:, None]
    wordings = list(map(words, texts.values()))
    about, change = topics.of_statements(vectors, wordings)
    return np.concatenate((vectors, about, _bags(wordings), change[:, None]), axis=1)


def _bags(wordings: Sequence[Sequence[str]]) -> Vectors:
    """A vector of about unit length for each, into which the starts of its words are hashed."""
    places, shares = [], []
    for row, wording in enumerate(wordings):
        own = sorted({word[:_STEM] for word in wording if word not in STOP_WORDS["english"]})
        for hashed in map(crc32, map(str.encode, own)):
            places.append(row * _BUCKETS + hashed % _BUCKETS)
            shares.append((1 if hashed & _BUCKETS else -1) / len(own) ** 0.5)
    return np.bincount(places, shares, len(wordings) * _BUCKETS).astype(np.float32).reshape(-1, _BUCKETS)

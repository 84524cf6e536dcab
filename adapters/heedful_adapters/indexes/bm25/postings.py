"""Which facts hold each term, and how often.

A posting is one uint32: a fact's id, then the term's count in the low bits. A term's postings ascend.
They are read from the saved arrays until the term changes, and from then on grow in an array of
their own. So there are no segments, and nothing to merge before a save.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Arrays, Documents

TermPostings: TypeAlias = "array[int] | memoryview"

COUNT_BITS = 6
MAX_COUNT = 2**COUNT_BITS - 1
ID_BITS = 32 - COUNT_BITS

_COMMON = 128  # A term with more postings is looked up only once.
_NOTHING = np.zeros(0, np.uint32)
_NO_POSTINGS = _NOTHING.data
_START = np.zeros(1, np.uint32)
_EMPTY: Arrays = {
    "hashes": _NOTHING,  # Of the terms, ascending.
    "rows": _NOTHING,  # The row of each hash. Row r runs from starts[r] to starts[r + 1].
    "text": np.zeros(0, np.uint8),
    "text_starts": _START,
    "postings": _NOTHING,
    "posting_starts": _START,
}


class Postings:
    def __init__(self, saved: Arrays = _EMPTY) -> None:
        self._saved = {name: saved[name] for name in _EMPTY}
        # A memoryview is several times as quick as an ndarray at one item a time.
        self._hashes, self._rows, self._text, self._text_starts, self._postings, self._starts = (
            np.require(values, requirements=["C", "A"]).data for values in self._saved.values()
        )
        self._common: dict[str, memoryview] = {}
        self._changed: dict[str, array[int]] = {}
        self._replaced_rows: list[int] = []

    def of(self, term: str) -> TermPostings:
        """The term's postings. Keep no numpy view of them: an array that is viewed cannot grow."""
        if (changed := self._changed.get(term)) is not None:
            return changed
        if (saved := self._common.get(term)) is None:
            if (row := self._row(term)) is None:
                return _NO_POSTINGS
            saved = self._slice(row)
            if len(saved) > _COMMON:
                self._common[term] = saved
        return saved

    def add(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        changed = self._changed.get
        for id_, terms in zip(ids, items, strict=True):
            once = int(id_) << COUNT_BITS | 1
            for term in terms:
                postings = changed(term)
                if not postings:
                    self._writable(term).append(once)
                elif postings[-1] < once:
                    postings.append(once)
                elif postings[-1] & MAX_COUNT < MAX_COUNT:
                    postings[-1] += 1

    def remove(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        holders = defaultdict(list)
        for id_, terms in zip(ids, items, strict=True):
            for term in set(terms):
                holders[term].append(int(id_) << COUNT_BITS)
        for term, gone in holders.items():
            postings = self._writable(term)
            places = [bisect_left(postings, posting) for posting in gone]
            if len(places) == 1:
                del postings[places[0]]
            else:
                self._changed[term] = array("I", np.delete(postings, places).tobytes())

    def save(self) -> Arrays:
        """The saved rows that still hold, and then a row for each changed term that is in use."""
        saved = self._saved
        if not self._changed:
            return saved
        terms = [term.encode() for term, postings in self._changed.items() if postings]
        lists = [postings for postings in self._changed.values() if postings]
        kept = np.ones(len(self._rows), np.bool_)
        kept[self._replaced_rows] = False

        hash_of_row = np.empty_like(saved["hashes"])
        hash_of_row[saved["rows"]] = saved["hashes"]
        hashes = np.concatenate([hash_of_row[kept], np.fromiter(map(crc32, terms), np.uint32)])
        rows = hashes.argsort().astype(np.uint32)
        text, text_starts = _rewrite(saved["text"], saved["text_starts"], kept, terms)
        postings, posting_starts = _rewrite(saved["postings"], saved["posting_starts"], kept, lists)
        return dict(
            zip(_EMPTY, (hashes[rows], rows, text, text_starts, postings, posting_starts), strict=True)
        )

    def add_many(self, ids: Sequence[int], documents: Documents) -> None:
        """Sort the batch by term and id, so that each term's postings are appended in one go."""
        keys = documents.numbers << ID_BITS | np.repeat(ids, documents.lengths)
        keys, counts = np.unique(keys, return_counts=True)
        starts = keys.searchsorted(np.arange(len(documents.vocabulary) + 1) << ID_BITS) * 4
        # Narrowing to 32 bits sheds the term's number.
        postings = (keys << COUNT_BITS | counts.clip(max=MAX_COUNT)).astype(np.uint32).tobytes()
        for term, (start, end) in zip(documents.vocabulary, pairwise(starts.tolist()), strict=True):
            self._writable(term).frombytes(postings[start:end])

    def _row(self, term: str) -> int | None:
        if not self._hashes:
            return None
        text = term.encode()
        wanted = crc32(text)
        place = bisect_left(self._hashes, wanted)
        while place < len(self._hashes) and self._hashes[place] == wanted:
            row = self._rows[place]
            if self._text[self._text_starts[row] : self._text_starts[row + 1]] == text:
                return row
            place += 1
        return None

    def _slice(self, row: int) -> memoryview:
        return self._postings[self._starts[row] : self._starts[row + 1]]

    def _writable(self, term: str) -> "array[int]":
        postings = self._changed.get(term)
        if postings is None:
            postings = self._changed[term] = array("I")
            row = self._row(term)
            if row is not None:
                postings.frombytes(self._slice(row).cast("B"))
                self._replaced_rows.append(row)
        return postings


def _rewrite(
    values: NDArray[Any], starts: NDArray[Any], kept: NDArray[np.bool_], added: "Sequence[bytes | array[int]]"
) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The *kept* rows of a ragged array followed by the *added* ones, and where each starts."""
    sizes = np.diff(starts)
    joined = np.frombuffer(b"".join([values[kept.repeat(sizes)].data, *added]), values.dtype)
    new_sizes = np.concatenate([_START, sizes[kept], np.fromiter(map(len, added), np.uint32)])
    return joined, new_sizes.cumsum(dtype=np.uint32)

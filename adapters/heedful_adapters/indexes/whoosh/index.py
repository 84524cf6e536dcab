"""BM25 over a whoosh index that lives in memory.

whoosh's files hold pickles and keep deleted words until a merge, so they are never saved: a save is each
fact's terms, indexed again by the first search after a load. Its statistics count deleted documents
too, so the scores use those of the live facts.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from whoosh.fields import KEYWORD, STORED, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.scoring import bm25

from heedful.ports import Arrays, Ids, Mask, Scores
from heedful_adapters.indexes.ranking import best


class _MemoryOnly(RamStorage):  # type: ignore[misc]
    def temp_storage(self, name: str | None = None) -> RamStorage:
        """Writers would otherwise spill words into a temporary folder that all processes share."""
        return RamStorage()


class WhooshIndex:
    fingerprint = "whoosh/1"

    def __init__(self, k1: float, b: float) -> None:
        self._k1, self._b = k1, b
        self._texts: dict[int, str] = {}
        self._lengths: dict[int, int] = {}
        self._total_length = 0
        self._start_afresh()

    def add(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        for id_, terms in zip(map(int, ids), items, strict=True):
            self._texts[id_] = " ".join(terms)
            self._lengths[id_] = len(terms)
            self._total_length += len(terms)
            self._unwritten.append(id_)

    def remove(self, ids: Sequence[int], items: Sequence[Sequence[str]]) -> None:
        for id_ in ids:
            del self._texts[id_]
            self._total_length -= self._lengths.pop(id_)

    def search(self, query: Mapping[str, float], mask: Mask, limit: int) -> tuple[Ids, Scores]:
        scores = self._scores(query)
        ids = [id_ for id_ in scores if mask[id_]]
        return best(np.array(ids, np.int64), np.array([scores[id_] for id_ in ids]), limit)

    def score(self, query: Mapping[str, float], ids: Ids) -> Scores:
        scores = self._scores(query)
        return np.array([scores.get(id_, 0.0) for id_ in ids.tolist()])

    def optimize(self) -> None:
        self._start_afresh()
        self._write()

    def save(self) -> Arrays:
        text = "\n".join(self._texts.values()).encode()
        return {"ids": np.array(list(self._texts), np.int64), "text": np.frombuffer(text, np.uint8)}

    def load(self, arrays: Arrays) -> None:
        if ids := arrays["ids"].tolist():
            self.add(ids, [line.split() for line in arrays["text"].tobytes().decode().split("\n")])

    def _start_afresh(self) -> None:
        schema = Schema(id=STORED, terms=KEYWORD)
        self._index = _MemoryOnly().create_index(schema)
        self._reader = self._index.reader()
        self._unwritten = list(self._texts)

    def _write(self) -> None:
        """A commit is slow, so added facts wait for the next search."""
        with self._index.writer(limitmb=2**20) as writer:  # No limit: past one, it sorts on disk.
            for id_ in self._unwritten:
                if id_ in self._texts:
                    writer.add_document(id=id_, terms=self._texts[id_])
        self._unwritten = []
        self._reader = self._index.reader()

    def _scores(self, query: Mapping[str, float]) -> Mapping[int, float]:
        if self._unwritten:
            self._write()
        size = len(self._texts)
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in sorted(query.items()):  # One order, so one rounding.
            counts = self._counts(term) if weight > 0 else {}
            rarity = math.log(1 + (size - len(counts) + 0.5) / (len(counts) + 0.5))
            for id_, count in counts.items():
                length, average = self._lengths[id_], self._total_length / size
                scores[id_] += weight * bm25(rarity, count, length, average, self._b, self._k1)
        return scores

    def _counts(self, term: str) -> dict[int, int]:
        if ("terms", term) not in self._reader:
            return {}
        found = self._reader.postings("terms", term).items_as("frequency")
        counts = {self._reader.stored_fields(number)["id"]: count for number, count in found}
        return {id_: count for id_, count in counts.items() if id_ in self._texts}

"""The promises of `TextIndex` and `VectorIndex`, a test each."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np
import pytest
from numpy.typing import NDArray

from heedful.ports import Arrays, Ids, Index, Mask, Scores, TextIndex, Vector, VectorIndex

SIZE = 120
EVERYTHING = np.ones(SIZE, np.bool_)
EVERYTHING.flags.writeable = False
Answer = list[tuple[int, float]]
Item = TypeVar("Item")
Query = TypeVar("Query")


class _IndexSuite(Generic[Item, Query]):
    """What both kinds of index promise. The collections are small enough for any index to be exact."""

    def _empty(self) -> Index[Item, Query]:
        raise NotImplementedError

    def _items(self) -> list[Item]:
        raise NotImplementedError

    def _queries(self) -> list[Query]:
        raise NotImplementedError

    def _traces(self, item: Item) -> list[bytes]:
        """Bytes that would give away the first of the items."""
        raise NotImplementedError

    def _holding(self, ids: Iterable[int] = range(SIZE)) -> Index[Item, Query]:
        index, items, ids = self._empty(), self._items(), list(ids)
        index.add(ids, [items[id_] for id_ in ids])
        return index

    def _answers(self, index: Index[Item, Query], mask: Mask = EVERYTHING, limit: int = SIZE) -> list[Answer]:
        return [_pairs(*index.search(query, mask, limit)) for query in self._queries()]

    def _reloaded(self, index: Index[Item, Query]) -> Index[Item, Query]:
        loaded = self._empty()
        loaded.load(_read_only(index.save()))
        return loaded

    def test_an_empty_index_finds_nothing(self) -> None:
        for index in (self._empty(), self._reloaded(self._empty()), self._holding([])):
            index.optimize()
            assert not any(self._answers(index))
            assert not any(self._answers(index, EVERYTHING[:0]))

    def test_search_gives_the_best_first_and_then_by_id(self) -> None:
        answers = self._answers(self._holding())
        assert all(answers)
        for answer in answers:
            assert answer == sorted(answer, key=lambda pair: (-pair[1], pair[0]))
            assert len(dict(answer)) == len(answer)

    def test_search_gives_the_best_limit_ids(self) -> None:
        index = self._holding()
        for limit in (1, 7, 10 * SIZE):
            assert self._answers(index, limit=limit) == [answer[:limit] for answer in self._answers(index)]

    def test_a_tie_at_the_cut_goes_to_the_lower_id(self) -> None:
        index = self._empty()
        index.add(list(range(SIZE)), self._items()[:1] * SIZE)
        assert index.search(self._queries()[0], EVERYTHING, 5)[0].tolist() == [0, 1, 2, 3, 4]

    def test_the_mask_applies_before_any_cut(self) -> None:
        index = self._holding()
        for query, answer in zip(self._queries(), self._answers(index), strict=True):
            worst = answer[-3:]
            mask = np.isin(np.arange(SIZE), list(dict(worst)))
            assert _pairs(*index.search(query, mask, 2)) == worst[:2]
        assert not any(self._answers(index, ~EVERYTHING))

    def test_the_mask_may_reach_past_the_last_id(self) -> None:
        index = self._holding()
        assert self._answers(index, np.ones(100 * SIZE, np.bool_)) == self._answers(index)

    def test_score_is_as_search_gives_it_in_any_order(self) -> None:
        index = self._holding()
        ids = np.random.default_rng(0).permutation(SIZE)
        for query, answer in zip(self._queries(), self._answers(index), strict=True):
            for some in (ids, ids[:1], ids[:0]):
                assert index.score(query, some).tolist() == [dict(answer).get(id_, 0) for id_ in some]

    def test_score_is_zero_for_an_id_that_is_not_in_it(self) -> None:
        index = self._holding([0, 2])
        index.remove([0], self._items()[:1])
        assert index.score(self._queries()[0], np.array([0, 1, 3, 10**6])).tolist() == [0, 0, 0, 0]

    def test_answers_do_not_depend_on_batching(self) -> None:
        index = self._empty()
        for id_, item in enumerate(self._items()):
            index.add([id_], [item])
            if id_ % 25 == 0:
                assert self._answers(index) == self._answers(self._holding(range(id_ + 1)))
        assert self._answers(index) == self._answers(self._holding())

    def test_removed_items_leave_answers_and_statistics(self) -> None:
        index = self._holding()
        before = self._answers(index)
        index.remove(list(range(0, SIZE, 2)), self._items()[::2])
        assert before != self._answers(index) == self._answers(self._holding(range(1, SIZE, 2)))
        index.remove(list(range(1, SIZE, 2)), self._items()[1::2])
        assert not any(self._answers(index))
        assert not any(self._answers(self._reloaded(index)))

    def test_answers_do_not_depend_on_optimizing(self) -> None:
        index = self._holding()
        index.optimize()
        assert self._answers(index) == self._answers(self._holding())

    def test_load_restores_what_was_saved_from_read_only_arrays(self) -> None:
        index = self._holding()
        assert self._answers(self._reloaded(self._reloaded(index))) == self._answers(index)

    def test_answers_depend_only_on_the_items_now_in_it(self) -> None:
        index, items, chance = self._empty(), self._items(), random.Random(0)
        held: list[int] = []
        for start in range(0, SIZE, 6):
            index.add(list(range(start, start + 6)), items[start : start + 6])
            held += range(start, start + 6)
            for step in chance.choices(["remove", "optimize", "reload"], k=2):
                if step == "remove":
                    gone = held.pop(chance.randrange(len(held)))
                    index.remove([gone], [items[gone]])
                elif step == "optimize":
                    index.optimize()
                else:
                    index = self._reloaded(index)
            assert self._answers(index) == self._answers(self._holding(held))

    def test_a_save_is_plain_numeric_arrays(self) -> None:
        for name, values in self._holding().save().items():
            assert isinstance(name, str)
            assert values.dtype.kind in "biuf"

    def test_nothing_removed_is_in_a_save(self) -> None:
        optimized = self._holding()
        optimized.optimize()
        for index in (self._holding(), self._reloaded(optimized), optimized):
            index.remove([0], self._items()[:1])
            saved = b"".join(values.tobytes() for values in index.save().values())
            assert not [trace for trace in self._traces(self._items()[0]) if trace in saved]

    def test_the_fingerprint_does_not_depend_on_the_items(self) -> None:
        assert isinstance(self._empty().fingerprint, str)
        assert self._holding().fingerprint == self._empty().fingerprint != ""


class TextIndexSuite(_IndexSuite[Sequence[str], Mapping[str, float]]):
    """Subclass it as `Test…` and write `create`."""

    def create(self) -> TextIndex:
        """A new, empty index."""
        raise NotImplementedError

    def _empty(self) -> TextIndex:
        return self.create()

    def _items(self) -> list[Sequence[str]]:
        chance = random.Random(0)
        words, odds = [f"w{rank}" for rank in range(40)], [1 / rank for rank in range(1, 41)]
        return [["quetzalcoatl", "w0"], *(chance.choices(words, odds, k=n % 12) for n in range(1, SIZE))]

    def _queries(self) -> list[Mapping[str, float]]:
        return [{"w0": 1.0}, {"w9": 1.0, "w1": 0.1, "absent": 1.0}, {f"w{n}": 1 / n for n in range(1, 30)}]

    def _traces(self, item: Sequence[str]) -> list[bytes]:
        return [item[0].encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-32-le")]

    def test_scores_are_positive_and_only_items_that_share_a_term_are_found(self) -> None:
        index = self._holding()
        for query, answer in zip(self._queries(), self._answers(index), strict=True):
            sharing = {id_ for id_, terms in enumerate(self._items()) if query.keys() & set(terms)}
            assert dict(answer).keys() == sharing
            assert min(dict(answer).values()) > 0
        assert _pairs(*index.search({}, EVERYTHING, 5)) == []

    def test_a_query_weighs_terms(self) -> None:
        index = self.create()
        index.add([0, 1, 2], [["tea"], ["coffee"], ["water"]])
        assert index.search({"tea": 1.0, "coffee": 0.1}, EVERYTHING, 5)[0].tolist() == [0, 1]
        assert index.search({"tea": 0.1, "coffee": 1.0}, EVERYTHING, 5)[0].tolist() == [1, 0]

    def test_repeats_of_a_term_count(self) -> None:
        index = self.create()
        index.add([0, 1, 2], [["tea", "milk"], ["tea", "tea"], ["water"] * 1000])
        assert index.search({"tea": 1.0}, EVERYTHING, 5)[0].tolist() == [1, 0]
        assert index.search({"water": 1.0}, EVERYTHING, 5)[0].tolist() == [2]

    def test_a_term_is_anything_without_white_space_or_nul(self) -> None:
        terms = ["c", "C", "c++", "c#", "a:b", "a,b", "*", '"', "OR", "the", "鸭", "москв", "🦆", "x" * 2000]
        index = self.create()
        index.add(list(range(len(terms))), [[term] for term in terms])
        for each in (index, self._reloaded(index)):
            for id_, term in enumerate(terms):
                assert each.search({term: 1.0}, EVERYTHING, 5)[0].tolist() == [id_]


class VectorIndexSuite(_IndexSuite[Vector, NDArray[np.float32]]):
    """Subclass it as `Test…` and write `create`."""

    def create(self, dim: int) -> VectorIndex:
        """A new, empty index for vectors of *dim* dimensions."""
        raise NotImplementedError

    def _empty(self) -> VectorIndex:
        return self.create(48)

    def _items(self) -> list[Vector]:
        return _stored(_units(SIZE, 48))

    def _queries(self) -> list[NDArray[np.float32]]:
        return list(_units(3, 48, seed=1))

    def _traces(self, item: Vector) -> list[bytes]:
        floats = np.frombuffer(item.codes, np.int8) * item.scale
        return [item.codes, floats.tobytes(), floats.astype(np.float32).tobytes()]

    @pytest.mark.parametrize("dim", [1, 3, 65, 8192])
    def test_it_ranks_by_cosine(self, dim: int) -> None:
        index, vectors, query = self.create(dim), _units(SIZE, dim), _units(1, dim, seed=1)[0]
        index.add(list(range(SIZE)), _stored(vectors))
        ids, scores = index.search(query, EVERYTHING, SIZE)
        assert len(ids) == SIZE
        assert scores == pytest.approx(vectors[ids] @ query, abs=0.01)

    def test_it_finds_most_of_the_true_top_ten_among_many(self) -> None:
        size, chance = 6000, np.random.default_rng(0)
        vectors = _units(size + 30, 48) + _units(60, 48, seed=1)[chance.integers(0, 60, size + 30)]
        queries, vectors = np.split(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), [30])
        index = self.create(48)
        index.add(list(range(size)), _stored(vectors))
        index.optimize()
        for mask in (np.ones(size, np.bool_), chance.random(size) < 0.01):
            truths = np.argsort(np.where(mask, -queries @ vectors.T, 2))[:, :10]
            found = [index.search(query, mask, 10)[0] for query in queries]
            assert np.mean([np.isin(truth, ids) for truth, ids in zip(truths, found, strict=True)]) >= 0.95

    def test_ids_may_be_filled_in_below_those_already_added(self) -> None:
        index = self._reloaded(self._holding(range(1, SIZE, 2)))
        index.add(list(range(0, SIZE, 2)), self._items()[::2])
        assert self._answers(index) == self._answers(self._reloaded(index)) == self._answers(self._holding())

    def test_get_gives_vectors_exactly_as_they_were_added(self) -> None:
        index, items = self._empty(), self._items()
        index.load(_read_only(self._holding(range(5, 50)).save()))
        index.add([2, 70], [items[2], items[70]])
        assert list(index.get([70, 9, 2])) == [items[70], items[9], items[2]]
        assert list(index.get([])) == []


def _pairs(ids: Ids, scores: Scores) -> Answer:
    return list(zip(ids.tolist(), scores.tolist(), strict=True))


def _read_only(arrays: Arrays) -> Arrays:
    return {name: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape) for name, a in arrays.items()}


def _units(count: int, dim: int, seed: int = 0) -> NDArray[np.float32]:
    vectors = np.random.default_rng(seed).standard_normal((count, dim), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def _stored(vectors: NDArray[np.float32]) -> list[Vector]:
    scales = (np.abs(vectors).max(axis=1) / 127).tolist()
    return [Vector(np.rint(v / s).astype(np.int8).tobytes(), s) for v, s in zip(vectors, scales, strict=True)]

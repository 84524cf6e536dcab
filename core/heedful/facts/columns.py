"""Growing containers that load from a mapped snapshot without copying it."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from heedful.ports import Arrays, Ids, Mask

NONE = -1  # In a column of ids.
_MASKS_KEPT = 16


class Column:
    """An array that grows. A change may replace *values*, so do not keep it or write to it directly."""

    __slots__ = ("_buffer", "_is_mapped", "values")

    def __init__(self, dtype: DTypeLike) -> None:
        self.values: NDArray[Any] = np.empty(0, dtype)
        self._buffer, self._is_mapped = self.values, False

    def load(self, values: NDArray[Any]) -> None:
        self.values = self._buffer = values
        self._is_mapped = not values.flags.writeable

    def extend(self, items: Sequence[Any] | NDArray[Any]) -> None:
        self.fill(len(items), items[0] if len(items) == 1 else items)  # One number is set faster than a list.

    def fill(self, count: int, value: Any) -> None:
        """Add *count* rows that hold *value*."""
        start = len(self.values)
        stop = start + count
        if stop > len(self._buffer):
            self._move(stop + stop // 4 + 16)
        if count:
            self._buffer[start if count == 1 else slice(start, stop)] = value
            self.values = self._buffer[:stop]

    def __setitem__(self, where: Any, value: Any) -> None:
        if self._is_mapped:
            self._move(len(self.values) + len(self.values) // 4)
        self.values[where] = value

    def _move(self, size: int) -> None:
        self._buffer, self._is_mapped = np.empty(size, self.values.dtype), False
        self._buffer[: len(self.values)] = self.values
        self.values = self._buffer[: len(self.values)]


def optional(ids: NDArray[np.int32]) -> list[int | None]:
    return [None if id == NONE else id for id in ids.tolist()]


def save_columns(owner: object) -> dict[str, NDArray[Any]]:
    """Every `Column` attribute of *owner*, whose class must therefore not use slots."""
    return {name: value.values for name, value in vars(owner).items() if isinstance(value, Column)}


def load_columns(owner: object, arrays: Arrays) -> None:
    for name, value in vars(owner).items():
        if isinstance(value, Column):
            value.load(arrays[name])


class Heap:
    """Byte strings by number."""

    def __init__(self) -> None:
        self._saved = memoryview(b"")
        self._tail = bytearray()
        self._bounds = Column(np.int64)
        self._bounds.extend([0])

    def extend(self, items: Sequence[bytes]) -> None:
        bounds = accumulate(map(len, items), initial=len(self._saved) + len(self._tail))
        self._bounds.extend(list(bounds)[1:])
        self._tail += b"".join(items)

    def __getitem__(self, number: int) -> bytearray | memoryview:
        bound = self._bounds.values.item
        start, stop, saved = bound(number), bound(number + 1), len(self._saved)
        return self._saved[start:stop] if start < saved else self._tail[start - saved : stop - saved]

    def wipe(self, number: int) -> None:
        """Overwrite an item, unless it is in the mapped snapshot, which is the store's to erase."""
        start, stop = (self._bounds.values.item(at) - len(self._saved) for at in (number, number + 1))
        if start >= 0:
            self._tail[start:stop] = bytes(stop - start)

    def take(self, numbers: Ids) -> list[bytearray | memoryview]:
        bounds, saved, tail, split = self._bounds.values, self._saved, self._tail, len(self._saved)
        return [
            saved[start:stop] if start < split else tail[start - split : stop - split]
            for start, stop in zip(bounds[numbers].tolist(), bounds[1:][numbers].tolist(), strict=True)
        ]

    def save(self, keep: Mask) -> Arrays:
        """Items that *keep* leaves out are saved as empty strings, so that the others keep their numbers."""
        data = np.frombuffer(b"".join((self._saved, self._tail)), np.uint8)
        sizes = np.diff(self._bounds.values)
        if sizes[~keep].any():
            data = data[np.repeat(keep, sizes)]
        return {"data": data, "bounds": np.concatenate(([0], np.cumsum(sizes * keep)))}

    def load(self, arrays: Arrays) -> None:
        self._saved = arrays["data"].data
        self._bounds.load(arrays["bounds"])


class Postings:
    """For each label's number, the ascending ids that have it. Forgotten ids stay until it is saved."""

    def __init__(self) -> None:
        self._bounds: NDArray[np.int64] = np.zeros(1, np.int64)
        self._saved: NDArray[np.int32] = np.empty(0, np.int32)
        self._tails: dict[int, array[int]] = defaultdict(partial(array, "i"))
        self._masks: dict[int, Column] = {}

    def add(self, label: int, id: int) -> None:
        self._tails[label].append(id)

    def __getitem__(self, label: int) -> NDArray[np.int32]:
        bound = self._bounds.item
        saved = (
            self._saved[bound(label) : bound(label + 1)] if label + 1 < len(self._bounds) else self._saved[:0]
        )
        tail = self._tails.get(label)
        return saved if tail is None else np.concatenate((saved, np.frombuffer(tail, np.int32)))

    def union(self, labels: Sequence[int]) -> NDArray[np.int32]:
        """The ascending ids that have any of *labels*."""
        if len(labels) == 1:
            return self[labels[0]]
        return np.unique(np.concatenate([self._saved[:0], *map(self.__getitem__, labels)]))

    def mask(self, label: int, size: int) -> Mask:
        """Which of the *size* ids so far have *label*. The array is shared: do not change it."""
        mask = self._masks[label] = self._masks.pop(label) if label in self._masks else Column(np.bool_)
        if len(self._masks) > _MASKS_KEPT:
            del self._masks[next(iter(self._masks))]  # The least recently used.
        if (covered := len(mask.values)) < size:
            ids = self[label]
            mask.fill(size - covered, False)
            mask[ids[ids.searchsorted(np.int32(covered)) :].astype(np.intp)] = True
        return mask.values

    def save(self, keep: Mask) -> Arrays:
        sizes = [len(tail) for tail in self._tails.values()]
        labels = np.concatenate(
            (
                np.repeat(np.arange(len(self._bounds) - 1), np.diff(self._bounds)),
                np.repeat(np.array(list(self._tails), np.int64), sizes),
            )
        )
        ids = np.concatenate((self._saved, np.frombuffer(b"".join(self._tails.values()), np.int32)))
        labels, ids = labels[keep[ids]], ids[keep[ids]]
        bounds = np.concatenate(([0], np.cumsum(np.bincount(labels))))
        return {"bounds": bounds, "ids": ids[np.argsort(labels, kind="stable")]}

    def load(self, arrays: Arrays) -> None:
        self._bounds, self._saved = arrays["bounds"], arrays["ids"]

"""Snapshots as files, one a log, of which the large are mapped when loaded."""

import mmap
import os
import struct
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from weakref import WeakSet

import attrs

from heedful import files
from heedful.ports import Head
from heedful_adapters.stores.local import paths

_STAMP = struct.Struct("<16s32sQ8x")  # 64 bytes, so that the arrays behind it stay aligned.
_ABANDONED_AFTER_SECONDS = 600

# Each mapping holds a file descriptor, so only a few are made, and only where reading would be slow.
_LEAST_MAPPED_BYTES = 1 << 20
_MOST_MAPPED = 32
_mapped: WeakSet[mmap.mmap] = WeakSet()


@attrs.frozen
class SnapshotFiles:
    """Keeps log NAME's snapshot in *stem*`NAME.snapshot`, stamped with its log's id and erasures.

    A file is replaced or removed but never changed, so a mapped view stays valid.
    """

    _stem: str
    _head_of: Callable[[str], Head | None]

    def save(
        self,
        name: str,
        head: Head,
        chunks: Iterable[bytes | memoryview],
        lock: AbstractContextManager[object],
    ) -> bool:
        """Take *lock*, which erasers hold too, only to begin the draft and to put it in place."""
        stamp = _stamp(head)
        self._remove_abandoned_drafts(name)
        with ExitStack() as cleanup:
            with lock:
                if stamp != self._current_stamp(name):
                    return False
                # Made under the lock, so that any later erasure finds it and removes it.
                draft = cleanup.enter_context(files.Draft(self._path(name)))
            draft.file.write(stamp)
            draft.file.writelines(chunks)
            draft.finish()
            with lock:
                if stamp != self._current_stamp(name) or not os.path.exists(draft.path):
                    return False
                draft.publish()
                return True

    def load(self, name: str) -> memoryview | None:
        try:
            with open(self._path(name), "rb", buffering=0) as file:
                if file.read(_STAMP.size) != self._current_stamp(name):
                    return None
                # Windows could neither replace nor erase a mapped file.
                small = os.fstat(file.fileno()).st_size < _LEAST_MAPPED_BYTES
                if paths.WINDOWS or small or len(_mapped) >= _MOST_MAPPED:
                    return memoryview(file.read())
                _mapped.add(mapping := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                return memoryview(mapping)[_STAMP.size :]
        except FileNotFoundError:
            return None

    def remove(self, name: str) -> None:
        """Remove the snapshot and every draft of one. The caller holds the lock."""
        for path in (self._path(name), *self._drafts(name)):
            files.remove(path)
        paths.sync_folder(os.path.dirname(self._stem))

    def _path(self, name: str) -> str:
        return f"{self._stem}{name}.snapshot"

    def _drafts(self, name: str) -> list[str]:
        folder, snapshot = os.path.split(self._path(name))
        return [os.path.join(folder, file) for file in os.listdir(folder) if file.startswith(f"{snapshot}-")]

    def _remove_abandoned_drafts(self, name: str) -> None:
        for draft in self._drafts(name):
            with suppress(FileNotFoundError):
                if time.time() - os.path.getmtime(draft) > _ABANDONED_AFTER_SECONDS:
                    os.unlink(draft)

    def _current_stamp(self, name: str) -> bytes | None:
        head = self._head_of(name)
        return _stamp(head) if head else None


def _stamp(head: Head) -> bytes:
    return _STAMP.pack(b"heedful cache 1\n", head.log_id.encode(), head.erasures)

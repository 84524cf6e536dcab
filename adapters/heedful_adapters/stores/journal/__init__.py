"""`journal:///folder`: a checksummed, append-only file for each log."""

from collections.abc import Mapping

from heedful import hookimpl
from heedful.hooks import StoreFactory
from heedful.ports import MemoryStore, StoreOptions


@hookimpl
def heedful_stores() -> Mapping[str, StoreFactory]:
    return {"journal": _open}


def _open(url: str, options: StoreOptions) -> MemoryStore:
    from heedful_adapters.stores.journal.store import JournalStore

    return JournalStore(url, options)

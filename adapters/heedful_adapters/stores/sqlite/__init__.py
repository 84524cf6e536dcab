"""A bare path or `sqlite:///path`: the default store, one SQLite file."""

from collections.abc import Mapping

from heedful import hookimpl
from heedful.hooks import StoreFactory
from heedful.ports import MemoryStore, StoreOptions


@hookimpl
def heedful_stores() -> Mapping[str, StoreFactory]:
    return {"sqlite": _open}


def _open(url: str, options: StoreOptions) -> MemoryStore:
    from heedful_adapters.stores.sqlite.store import SQLiteStore

    return SQLiteStore(url, options)

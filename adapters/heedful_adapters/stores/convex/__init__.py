"""Logs in a Convex deployment, kept by the TypeScript functions that `write_functions` installs."""

from collections.abc import Mapping

import heedful
from heedful.hooks import Installer, StoreFactory
from heedful.ports import MemoryStore, StoreOptions

from .install import write_functions

__all__ = ["open_store", "write_functions"]


@heedful.hookimpl
def heedful_stores() -> Mapping[str, StoreFactory]:
    return {"convex+https": open_store, "convex+http": open_store}


@heedful.hookimpl
def heedful_installers() -> Mapping[str, Installer]:
    return {"convex": write_functions}


def open_store(url: str, options: StoreOptions) -> MemoryStore:
    try:
        from .deployment import Deployment
        from .store import ConvexStore
    except ImportError as error:
        raise heedful.missing_extra("convex", "A Convex URL") from error

    return ConvexStore(Deployment(url, options.timeout), options)

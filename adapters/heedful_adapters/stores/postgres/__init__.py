"""Logs in Postgres tables, from a libpq URL or the user's own SQLAlchemy `Engine`."""

import sys
from collections.abc import Mapping

import heedful
from heedful.hooks import StoreFactory
from heedful.ports import MemoryStore, StoreOptions


@heedful.hookimpl
def heedful_stores() -> Mapping[str, StoreFactory]:
    return {"postgresql": open_store, "postgres": open_store}


@heedful.hookimpl
def heedful_store_for(target: object, options: StoreOptions) -> MemoryStore | None:
    # Whoever holds an Engine has imported SQLAlchemy, so nobody else pays for that import.
    engine_type = getattr(sys.modules.get("sqlalchemy"), "Engine", None)
    if engine_type is None or not isinstance(target, engine_type):
        return None
    from .database import Database
    from .store import PostgresStore

    return PostgresStore(Database.borrowing(target, options.timeout), options)


def open_store(url: str, options: StoreOptions) -> MemoryStore:
    try:
        from .database import Database
        from .engine import engine_for, without_secrets
        from .store import PostgresStore
    except ImportError as error:
        raise heedful.missing_extra("postgres", "A Postgres URL") from error

    engine = engine_for(url, options.timeout)
    return PostgresStore(Database(engine, without_secrets(url), options.timeout, owned=True), options)

"""Serves `heedful.open("lmdb:///folder")`."""

import heedful


@heedful.hookimpl
def heedful_stores():
    return {"lmdb": open_store}


def open_store(url, options):
    from heedful_lmdb.store import LMDBStore  # The driver loads only for those who use it.

    return LMDBStore(url.removeprefix("lmdb://"), options)

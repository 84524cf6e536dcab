"""The two stores on local files, opened here or in another process."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from importlib import import_module

import pytest

from heedful import HeedfulError
from heedful.ports import StoreOptions

KINDS = ["sqlite", "journal"]
only_sqlite = pytest.mark.parametrize("site", ["sqlite"], indirect=True)
only_journal = pytest.mark.parametrize("site", ["journal"], indirect=True)

_PRELUDE = """
import os, sys
from heedful import HeedfulError
from heedful.ports import Entry, StoreOptions
from heedful_adapters.stores.{kind} import heedful_stores
def open_store(**options):
    return heedful_stores()[{kind!r}]({url!r}, StoreOptions(**options))
"""


class Site:
    """A folder that holds one store and nothing else."""

    def __init__(self, kind, folder):
        self.kind = kind
        self.folder = folder
        self.path = folder / "store"
        self.log_file = self.path if kind == "sqlite" else self.path / "a.journal"
        self.url = f"{kind}:///{self.path}"
        self._handles = []
        self._processes = []

    def open(self, url=None, **options):
        factory = import_module(f"heedful_adapters.stores.{self.kind}").heedful_stores()[self.kind]
        self._handles.append(factory(url or self.url, StoreOptions(**options)))
        return self._handles[-1]

    def start(self, script):
        """Run *script* in a process of its own, where `open_store(**options)` opens this store."""
        command = [sys.executable, "-uc", _PRELUDE.format(kind=self.kind, url=self.url) + script]
        self._processes.append(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        return self._processes[-1]

    def run(self, script):
        process = self.start(script)
        output, _ = process.communicate()
        assert process.returncode == 0
        return output.split()

    def close(self):
        while self._handles:
            self._handles.pop().close()
        while self._processes:
            with self._processes.pop() as process:
                process.kill()


def code_of(call, *arguments, **options):
    with pytest.raises(HeedfulError) as failure:
        call(*arguments, **options)
    return failure.value.code


def back_up_sqlite(path, name):
    """The kit's `back_up`, through SQLite's backup API."""
    copy = sqlite3.connect(":memory:")
    with closing(sqlite3.connect(path)) as db:
        db.backup(copy)

    def put_back():
        with closing(copy), closing(sqlite3.connect(path)) as db:
            copy.backup(db)

    return put_back


def back_up_journal(folder, name):
    file = folder / f"{name}.journal"
    return partial(file.write_bytes, file.read_bytes())

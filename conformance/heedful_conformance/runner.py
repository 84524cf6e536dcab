"""Running the suites against a backend, given only its URL."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import msgspec

import heedful
from heedful.ports import StoreOptions
from heedful_conformance.store_scope import OpenStore

TARGET_VARIABLE = "HEEDFUL_CONFORMANCE_TARGET"


class Target(msgspec.Struct, frozen=True):
    """What `run` tells the tests."""

    url: str
    location: str
    single_process: bool
    search_files: str | None
    search_command: str | None


def run(
    url: str,
    pytest_args: Sequence[str] = (),
    *,
    single_process: bool = False,
    search_files: str | None = None,
    search_command: str | None = None,
) -> int:
    """Run `StoreSuite` and `BehaviourSuite` on the store at *url*, and return pytest's exit status.

    Args:
        url: The store. One that cannot be opened raises the `HeedfulError` that `heedful.open` would.
        pytest_args: Further arguments for pytest.
        single_process: The store serves one process at a time, so no processes race.
        search_files: The file or folder to search for erased bytes. By default, the store's `location`.
        search_command: A shell command that prints all that the backend holds, to search that.
    """
    with closing(heedful.open_store(url, config={})) as store:
        target = Target(url, store.location, single_process, search_files, search_command)
    if search_files is not None and not os.path.exists(search_files):
        raise heedful.HeedfulError("not_found", f"there is no file or folder {search_files} to search")
    kit = Path(__file__).parent
    # None of the working directory's pytest settings apply, and nothing is left in it.
    isolation = ["-c", os.devnull, f"--rootdir={kit}", "--noconftest", "-p", "no:cacheprovider"]
    brief = ["--tb=short", "-ra"]  # A long traceback shows arguments, and so a password in the URL.
    command = [sys.executable, "-P", "-m", "pytest", str(kit / "live.py"), *isolation, *brief, *pytest_args]
    with TemporaryDirectory() as scratch:
        variables = {
            TARGET_VARIABLE: msgspec.json.encode(target).decode(),
            "HYPOTHESIS_STORAGE_DIRECTORY": scratch,
        }
        return subprocess.run(command, env=os.environ | variables, check=False).returncode


def is_shared(url: str) -> bool:
    """Whether opening *url* twice reaches the same store."""
    return _scheme(url) != "memory"


def opener(url: str) -> OpenStore:
    """The `open_store` of the suites, from the installed plugin that claims *url*."""
    scheme = _scheme(url)
    *_, plugin = (plugin for plugin in heedful.plugins() if scheme in plugin.provides.get("stores", ()))
    open_store = partial(resolve_name(plugin.module).heedful_stores()[scheme], url)
    if is_shared(url):
        return open_store
    only = open_store(StoreOptions())
    return lambda options: only


def _scheme(url: str) -> str:
    return url.partition("://")[0].lower() if "://" in url else "sqlite"

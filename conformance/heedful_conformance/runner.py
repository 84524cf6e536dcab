"""Running the suites against a backend, given only its URL."""

import os
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import heedful
from heedful.ports import StoreOptions
from heedful_conformance.store_scope import OpenStore

URL_VARIABLE = "HEEDFUL_CONFORMANCE_URL"


def run(url: str, pytest_args: Sequence[str] = ()) -> int:
    """Run `StoreSuite` and `BehaviourSuite` on the store at *url*, and return pytest's exit status.

    A URL that cannot be opened raises the `HeedfulError` that `heedful.open` would.
    """
    with heedful.Workspace(url, config={}) as workspace:
        workspace.list()
    kit = Path(__file__).parent
    # None of the working directory's pytest settings apply, and nothing is left in it.
    isolation = ["-c", os.devnull, f"--rootdir={kit}", "--noconftest", "-p", "no:cacheprovider"]
    brief = ["--tb=short", "-ra"]  # A long traceback shows arguments, and so a password in the URL.
    command = [sys.executable, "-P", "-m", "pytest", str(kit / "live.py"), *isolation, *brief, *pytest_args]
    with TemporaryDirectory() as scratch:
        variables = {URL_VARIABLE: url, "HYPOTHESIS_STORAGE_DIRECTORY": scratch}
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
